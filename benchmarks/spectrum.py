"""Accuracy, speed and memory of the spectrum kind.

python benchmarks/spectrum.py speed              # the default against a grid-searched SVC; simulated spectra
python benchmarks/spectrum.py memory FOLDER      # writes, reads and removes a simulated 2 GB cube there
python benchmarks/spectrum.py data FOLDER        # poplar on two instruments, seal inks, shuffled labels, compare
"""

import argparse
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from promises import rates

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer, Engine, engine_for
from exemplar.evidence.validation import cross_validate
from exemplar.kinds.spectrum.example import simulate
from exemplar.kinds.spectrum.kind import Spectrum
from exemplar.kinds.tasks.examining import Examination
from exemplar.lab.measuring import content_of
from exemplar.options import settle
from exemplar.records import File, Finding, HeldReferences, Measurement, quiet

KIND = Spectrum()
UNITS = {"x_unit": "nm", "quantity": "reflectance"}


def load(path: Path, **columns: str) -> list[Measurement]:
    files = {role: File(each.name, each) for role, each in KIND.gather(path).items()}
    measurements = []
    for number, each in enumerate(KIND.read(Measurement(path.name, files, columns)), 1):
        if isinstance(each, InputError):
            raise each
        each = replace(each, features=each.features or KIND.describe(each), id=number)
        measurements.append(replace(each, content=content_of(KIND, each)))
    return list({each.content: each for each in measurements}.values())


def engine(name: str) -> Engine[Any, Any]:
    return engine_for(KIND, KIND.method(name), settle(KIND.method(name).options, {}))


def examine(name: str, references: Sequence[Measurement], questioned: Sequence[Measurement]) -> Examination:
    own, held = engine(name), HeldReferences(references)
    answers = own.examine(own.fit(references, quiet), "identify", list(map(KIND.blind, questioned)), held, quiet)
    return Examination(name, own.settings, held, [each for each in answers if isinstance(each, Answer)])


def validate(name: str, references: Sequence[Measurement]) -> str:
    split, trials = cross_validate(engine(name), references, quiet)
    return f"{rates([each.finding for each in trials], [each.truth or '' for each in trials])}  by {split}"


def simulated(sources: int, each: int, x: np.typing.NDArray[np.float64]) -> list[Measurement]:
    rng = np.random.default_rng(0)
    return [
        Measurement("", columns=UNITS | {"label": f"Simulated {source}"}, features={"x": x, "y": y})
        for source in range(sources)
        for y in simulate(source, each, rng, x)
    ]


def speed() -> None:
    from sklearn.model_selection import GridSearchCV
    from sklearn.preprocessing import scale
    from sklearn.svm import SVC

    references = simulated(20, 50, np.linspace(400, 1000, 1050))
    start = time.process_time()
    examine("discriminant", references, [])
    ours = time.process_time() - start
    x, labels = scale([each.features["y"] for each in references]), [each.label for each in references]
    start = time.process_time()
    GridSearchCV(SVC(probability=True), {"C": [1, 10, 100], "gamma": [1e-4, 1e-3, 1e-2]}, cv=5).fit(x, labels)
    theirs = time.process_time() - start
    print(f"CPU seconds, 1,000 x 1,050: default {ours:.1f}, grid-searched SVC {theirs:.1f}, ratio {ours / theirs:.2f}")


def memory(folder: Path) -> None:
    lines, samples, x = 3700, 900, np.linspace(400, 1000, 300)
    references, rng = simulated(6, 5, x), np.random.default_rng(0)
    line = (10_000 * references[0].features["y"][:, None] + rng.normal(0, 20, (len(x), samples))).astype("<u2")
    for interleave in ("bil", "bsq"):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = Path(scratch) / "simulated.raw"
            with path.open("wb") as stream:
                for part in [line] * lines if interleave == "bil" else (np.tile(band, lines) for band in line):
                    part.tofile(stream)
            path.with_suffix(".hdr").write_text(
                f"ENVI\nlines = {lines}\nsamples = {samples}\nbands = {len(x)}\ndata type = 12\nbyte order = 0\n"
                f"interleave = {interleave}\nwavelength = {{{', '.join(map(str, x))}}}\n"
            )
            start = time.process_time()
            cube = load(path, **UNITS)
            read = time.process_time() - start
            KIND.exhibits(examine("discriminant", references, cube), 0)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB
            print(
                f"{interleave}, {path.stat().st_size / 1e9:.1f} GB: mean in {read:.1f} CPU seconds, "
                f"preview and map in {time.process_time() - start - read:.1f}, peak {peak:.0f} MB"
            )


def three_references(name: str, spectra: Sequence[Measurement]) -> str:
    """The first three spectra of each source are its references, and each fifth of the sources is unknown in turn."""
    labels = sorted({each.label for each in spectra})
    findings: list[Finding] = []
    truth: list[str] = []
    for turn in range(5):
        known = [label for label in labels if label not in labels[turn::5]]
        references = [each for label in known for each in [own for own in spectra if own.label == label][:3]]
        questioned = [each for each in spectra if each.id not in {own.id for own in references}]
        findings += examine(name, references, questioned).findings
        truth += [each.label if each.label in known else "" for each in questioned]
    return rates(findings, truth)


def second_instrument(name: str, asd: Sequence[Measurement], phazir: Sequence[Measurement]) -> str:
    """Ten pieces, drawn at random twenty times, are among the references on both instruments."""
    findings, truth, rng = list[Finding](), list[str](), np.random.default_rng(0)
    for _ in range(20):
        both = rng.permutation(sorted({each.specimen for each in asd}))[:10]
        others = [each for each in phazir if each.specimen not in both]
        findings += examine(name, [*asd, *(each for each in phazir if each.specimen in both)], others).findings
        truth += [each.label for each in others]
    return f"{rates(findings, truth)}  one species {np.mean([len(each.shortlist) == 1 for each in findings]):.3f}"


def comparisons(spectra: Sequence[Measurement]) -> None:
    """Pairs of one source and of two: three readings of each, or one of each with a collection for the scale."""
    sources = [[each for each in spectra if each.label == label] for label in sorted({each.label for each in spectra})]
    collection, rng = HeldReferences([each for own in sources for each in own[:3]]), np.random.default_rng(0)
    counts = {
        name: Counter[str]() for name in ("replicates, one", "replicates, two", "collection, one", "collection, two")
    }
    for _ in range(300):
        first, second = (sources[each] for each in rng.permutation(len(sources))[:2])
        a, b = ([own[each] for each in rng.permutation(len(own))] for own in (first, second))
        for name, others in (("one", a[3:6]), ("two", b[:3])):
            named = [
                replace(each, columns={**each.columns, "specimen": str(n // 3)})
                for n, each in enumerate(a[:3] + others)
            ]
            counts[f"replicates, {name}"][KIND.compare(named).verdict] += 1
        a, b = ([own[3 + each] for each in rng.permutation(len(own) - 3)] for own in (first, second))
        for name, other in (("one", a[1]), ("two", b[0])):
            counts[f"collection, {name}"][KIND.compare([a[0], other], collection).verdict] += 1
    for name, found in counts.items():
        print(
            f"compare by {name} source:", "  ".join(f"{verdict} {n / 300:.3f}" for verdict, n in sorted(found.items()))
        )


def data(folder: Path, methods: Sequence[str]) -> None:
    asd, phazir = (
        load(folder / f"poplar-{name}.csv", x_unit="nm", quantity="absorbance") for name in ("asd", "phazir")
    )
    inks = load(folder / "seal-ink-ftir.csv", x_unit="cm-1", quantity="absorbance")
    labels = np.random.default_rng(0).permutation([each.label for each in inks])
    shuffled = [replace(each, columns={**each.columns, "label": str(x)}) for each, x in zip(inks, labels, strict=True)]
    for name in methods:
        for title, references in (("poplar ASD", asd), ("seal inks", inks), ("inks, shuffled labels", shuffled)):
            print(f"{name:14}{title:26}{validate(name, references)}")
        print(f"{name:14}{'inks, three references':26}{three_references(name, inks)}")
        findings = examine(name, asd, phazir).findings
        print(f"{name:14}{'Phazir against ASD':26}{rates(findings, [each.label for each in phazir])}")
        print(f"{name:14}{'ten pieces on both':26}{second_instrument(name, asd, phazir)}")
    comparisons(inks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=("speed", "memory", "data"))
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--method", action="append", choices=list(KIND.methods))
    options = parser.parse_args()
    if options.check == "speed":
        speed()
    elif options.check == "memory":
        memory(options.folder)
    else:
        data(options.folder, options.method or list(KIND.methods))


if __name__ == "__main__":
    main()
