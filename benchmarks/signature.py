"""Errors and cost of the signature methods on task folders, and the derivation of the shipped calibration.

    python benchmarks/signature.py score TASK... [--method NAME] [--references N]
    python benchmarks/signature.py robustness TASK...
    python benchmarks/signature.py calibrate CEDAR_TRAIN HINDI_TRAIN [--write]

A task folder holds reference.csv, questioned.csv and truth.csv. Calibrate only on writers who are never scored.
"""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy.ndimage import gaussian_filter, map_coordinates

from exemplar.kinds.signature.calibration import REFERENCE_COUNTS, calibrate
from exemplar.kinds.signature.directions import StrokeDirections
from exemplar.kinds.signature.harris import METRICS, HarrisKnn
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.writers import by_writer, writer_of
from exemplar.kinds.signature.writing import is_genuine
from exemplar.learning.likelihood import cllr, equal_error_rate
from exemplar.options import settle
from exemplar.records import File, Finding, HeldReferences, Measurement, quiet

KIND = Signature()
ORIGIN = (
    "{} writers in the public sets CEDAR (Kalera et al. 2004; Latin script) and BHSig260 (Pal et al. 2016; Devanagari)"
)
ALTERED = 60  # signatures of a task that each alteration is tried on


def measured(path: Path, columns: dict[str, str]) -> Measurement:
    given = Measurement(path.name, {"file": File(path.name, path)}, columns)
    return replace(given, features=KIND.describe(given))


def read_task(task: Path, most: int | None = None) -> tuple[list[Measurement], list[Measurement]]:
    """References, and questioned signatures with the truth in their `genuine` column, which no method reads."""

    def rows(name: str) -> list[dict[str, str]]:
        with (task / f"{name}.csv").open(newline="") as stream:
            return list(csv.DictReader(stream))

    def read(row: dict[str, str], truth: str) -> Measurement:
        columns = {"label": f"{task.name} {row['label']}", "genuine": "yes" if truth == "genuine" else "no"}
        return measured(task / row["file"], columns)

    asked = list(zip(rows("questioned"), rows("truth"), strict=True))[:most]
    questioned = [read(row, known["truth"]) for row, known in asked]
    return [read(row, "genuine") for row in rows("reference")], questioned


def examine(name: str, references: Sequence[Measurement], questioned: Sequence[Measurement]) -> list[Finding]:
    method, held = KIND.method(name), HeldReferences(references)
    settings = settle((*KIND.options, *method.options), {})
    answers = method.examine(method.fit(held, settings, quiet), questioned, held, settings)
    return [answer for answer in answers if isinstance(answer, Finding)]


def score(task: Path, methods: Sequence[str], counts: Sequence[int]) -> None:
    start = time.process_time()
    references, questioned = read_task(task)
    reading = (time.process_time() - start) / (len(references) + len(questioned))
    genuine = np.array([is_genuine(each) for each in questioned])
    for method in methods:
        for count in counts:
            start = time.process_time()
            used = [each for own in by_writer(references).values() for each in own[:count]]
            findings = examine(method, used, questioned)
            verdicts = np.array([each.verdict for each in findings])
            scores, ratios = (np.array([f.details[name] for f in findings], float) for name in ("score", "log10_lr"))
            copies, rated = np.array([bool(each.details["copy_of"]) for each in findings]), ~np.isnan(ratios)
            print(
                f"{task.name:22} {method:10} references {count}",
                f"eer {equal_error_rate(scores[genuine], scores[~genuine]):.3f}",
                f"(without {copies.sum()} copies",
                f"{equal_error_rate(scores[genuine & ~copies], scores[~genuine & ~copies]):.3f})",
                f"forgeries_accepted {(verdicts[~genuine] == 'match').mean():.3f}",
                f"genuine_rejected {(verdicts[genuine] == 'no match').mean():.3f}",
                f"inconclusive {(verdicts == 'inconclusive').mean():.3f}",
                f"cllr {cllr(ratios[genuine & rated], ratios[~genuine & rated]):.3f}",
                f"CPU ms: read {1000 * reading:.0f} examine {1000 * (time.process_time() - start) / len(findings):.0f}",
            )


def scaled(image: Image.Image, factor: float) -> Image.Image:
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.Resampling.LANCZOS)


def turned(image: Image.Image, degrees: float) -> Image.Image:
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def ruled(image: Image.Image) -> Image.Image:
    page = ImageOps.expand(image, 60, 255)
    for y in range(40, page.height, 95):
        ImageDraw.Draw(page).line((0, y, page.width, y + 5), 60, 3)
    return page


def traced(image: Image.Image) -> Image.Image:
    """A simulated tracing: the hand strays by 0.13 mm each way, and the sheet lies askew."""
    pixels = np.asarray(image)
    stray = gaussian_filter(np.random.default_rng(0).normal(size=(2, *pixels.shape)), (0, 15, 15))
    moved = map_coordinates(pixels, np.indices(pixels.shape) + 1.5 * stray / stray.std(), order=1, cval=255)
    return turned(Image.fromarray(moved), 3)


ALTERATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "blue on grey": lambda image: ImageOps.colorize(image, (50, 80, 190), (190, 190, 190)),
    "600 dpi": lambda image: scaled(image, 2),
    "150 dpi": lambda image: scaled(image, 0.5),
    "broader pen": lambda image: image.filter(ImageFilter.MinFilter(3)),
    "turned 10 degrees": lambda image: turned(image, 10),
    "ruled paper": ruled,
}


def robustness(task: Path) -> None:
    """Simulated changes to real signatures, at 300 dpi."""
    references, questioned = read_task(task, ALTERED)

    def altered(originals: Sequence[Measurement], alter: Callable[[Image.Image], Image.Image]) -> list[Finding]:
        with tempfile.TemporaryDirectory() as folder:
            for each in originals:
                alter(Image.open(each.file.path).convert("L")).save(Path(folder, each.item), compress_level=1)
            return examine("strokes", references, [measured(Path(folder, m.item), dict(m.columns)) for m in originals])

    before = examine("strokes", references, questioned)
    for name, alter in ALTERATIONS.items():
        pairs = list(zip(before, altered(questioned, alter), strict=True))
        shifts = [after.details["score"] - first.details["score"] for first, after in pairs]
        print(
            f"{task.name:22} {name:18} same verdict {sum(a.verdict == b.verdict for a, b in pairs)} of {len(pairs)}",
            f"reversed {sum({a.verdict, b.verdict} == {'match', 'no match'} for a, b in pairs)}",
            f"score shift {np.mean(shifts):+.3f} (deviation {np.std(shifts):.3f})",
        )
    tracings = altered(references[:ALTERED], traced)
    print(f"{task.name:22} tracings noticed {sum(bool(f.details['copy_of']) for f in tracings)} of {len(tracings)}")


def derive(tasks: Sequence[Path], *, write: bool) -> None:
    signatures = [each for task in tasks for part in read_task(task) for each in part]
    writers = [writer_of(label, own) for label, own in by_writer(signatures).items()]
    shipped = {}
    for method, settings in [(StrokeDirections(), {}), *((HarrisKnn(), {"distance": name}) for name in METRICS)]:
        found = calibrate(writers, lambda known: method.profile(known, settings), REFERENCE_COUNTS, quiet)  # noqa: B023
        assert found is not None
        shipped[method.shipped_name(settings)] = {
            "origin": ORIGIN.format(len(found["writers"])),
            "genuine": found["genuine"],
            "forged": found["forged"],
            "scales": {n: {k: round(v, 3) for k, v in scale.items()} for n, scale in found["scales"].items()},
        }
    text = json.dumps(shipped, indent=2)
    print(text)
    if write:
        Path(str(files("exemplar.kinds.signature") / "shipped.json")).write_text(text + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("score", "robustness", "calibrate"))
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--method", nargs="+", default=list(KIND.methods))
    parser.add_argument("--references", type=int, nargs="+", default=[8], help="how many of each writer's to use")
    parser.add_argument("--write", action="store_true", help="replace the shipped calibration")
    options = parser.parse_args()
    if options.job == "calibrate":
        derive(options.tasks, write=options.write)
        return
    for task in options.tasks:
        if options.job == "score":
            score(task, options.method, options.references)
        else:
            robustness(task)


if __name__ == "__main__":
    main()
