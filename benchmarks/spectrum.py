"""Accuracy, speed and memory of the spectrum kind.

python benchmarks/spectrum.py speed              # the default against a grid-searched SVC; simulated spectra
python benchmarks/spectrum.py memory FOLDER      # writes, reads and removes a simulated 2 GB cube there
python benchmarks/spectrum.py task TASK          # every method on a scoring task
python benchmarks/spectrum.py data FOLDER        # poplar on two instruments, seal inks, shuffled labels
"""

import argparse
import csv
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Examination
from exemplar.kinds.spectrum.example import simulate
from exemplar.kinds.spectrum.kind import Spectrum
from exemplar.options import settle
from exemplar.records import File, Finding, HeldReferences, Measurement, quiet

KIND = Spectrum()
UNITS = {"x_unit": "nm", "quantity": "reflectance"}
HEADINGS = "top1  right_match  wrong_match  unknown_match"


def load(path: Path, **columns: str) -> list[Measurement]:
    files = {role: File(each.name, each) for role, each in KIND.gather(path).items()}
    measurements = []
    for number, each in enumerate(KIND.read(Measurement(path.name, files, columns)), 1):
        if isinstance(each, InputError):
            raise each
        features = each.features or KIND.describe(each)
        measurements.append(replace(each, features=features, id=number, content=features["y"].tobytes().hex()))
    return measurements


def examine(name: str, references: Sequence[Measurement], questioned: Sequence[Measurement]) -> Examination:
    method, held = KIND.method(name), HeldReferences(references)
    settings = settle(method.options, {})
    model = method.fit(held, settings, quiet)
    findings = [each for each in method.examine(model, questioned, held, settings) if isinstance(each, Finding)]
    return Examination(name, model, settings, held, questioned, findings)


def figures(findings: Sequence[Finding], truth: Sequence[str]) -> str:
    """An empty truth is an item of no known source."""
    known = np.array(truth) != ""
    right = np.array([each.candidates[0].label == label for each, label in zip(findings, truth, strict=True)])
    match = np.array([each.verdict == "match" for each in findings])
    shares = right[known], (match & right)[known], match & ~right, match[~known]
    return "  ".join(f"{each.mean():<11.3f}" if len(each) else f"{'-':<11}" for each in shares)


def validate(name: str, references: Sequence[Measurement]) -> str:
    method = KIND.method(name)
    split, trials = KIND.trials(method, HeldReferences(references), settle(method.options, {}), quiet)
    return f"{figures([each.finding for each in trials], [each.truth or '' for each in trials])}  by {split}"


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


def task(folder: Path, methods: Sequence[str]) -> None:
    with (folder / "truth.csv").open(newline="") as stream:
        truth = [row["truth"] for row in csv.DictReader(stream)]
    references, questioned = load(folder / "reference.csv"), load(folder / "questioned.csv")
    print(f"{'':14}{HEADINGS}")
    for name in methods:
        print(f"{name:14}{figures(examine(name, references, questioned).findings, truth)}")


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
    return figures(findings, truth)


def data(folder: Path, methods: Sequence[str]) -> None:
    asd, phazir = (
        load(folder / f"poplar-{name}.csv", x_unit="nm", quantity="absorbance") for name in ("asd", "phazir")
    )
    asd = list({each.content: each for each in asd}.values())
    inks = load(folder / "seal-ink-ftir.csv", x_unit="cm-1", quantity="absorbance")
    labels = np.random.default_rng(0).permutation([each.label for each in inks])
    shuffled = [replace(each, columns={**each.columns, "label": str(x)}) for each, x in zip(inks, labels, strict=True)]
    print(f"Naming the commonest ink every time gives {max(Counter(labels).values()) / len(labels):.3f}")
    print(f"{'':40}{HEADINGS}")
    for name in methods:
        for title, references in (("poplar ASD", asd), ("seal inks", inks), ("inks, shuffled labels", shuffled)):
            print(f"{name:14}{title:26}{validate(name, references)}")
        print(f"{name:14}{'inks, three references':26}{three_references(name, inks)}")
        findings = examine(name, asd, phazir).findings
        verdicts = dict(Counter(each.verdict for each in findings))
        print(f"{name:14}{'Phazir against ASD':26}{figures(findings, [each.label for each in phazir])}  {verdicts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=("speed", "memory", "task", "data"))
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--method", action="append", choices=list(KIND.methods))
    options = parser.parse_args()
    if options.check == "speed":
        speed()
    elif options.check == "memory":
        memory(options.folder)
    else:
        {"task": task, "data": data}[options.check](options.folder, options.method or list(KIND.methods))


if __name__ == "__main__":
    main()
