"""How often the suggested box is the signature on real letters, and the training of the networks that suggest it.

    python benchmarks/signature_letters.py score LETTERS [--names 4567]
    python benchmarks/signature_letters.py train LETTERS TASK... [--write]

LETTERS holds Tobacco800's pages in train/ and their boxes in train_xml/. Pages whose names start with 0 to 3 are
trained on, with simulated contracts that bear the signatures of each TASK. Those from 4 to 7 are only scored.
"""

import argparse
import json
import time
import warnings
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from exemplar.errors import InputError
from exemplar.kinds.signature.example.simulate import signed, slip
from exemplar.kinds.signature.reading.locating import Layout
from exemplar.kinds.signature.reading.marks import Table, shared_areas
from exemplar.kinds.signature.reading.page import describe
from exemplar.records import File, Measurement

TRAINED_ON, CONTRACTS, FOLDS = "0123", 140, 4
WORDS = "the of and to in by this shall party agreement date payment notice tenant within any Section 12. (a) Date:"
Page = tuple[np.ndarray, Table]  # grey levels, and the boxes of its signatures


def letters(folder: Path, names: str) -> Iterator[tuple[Path, Table]]:
    for path in sorted(folder.glob(f"train/[{names}]*.tif")):
        zones = ElementTree.parse(folder / "train_xml" / f"{path.stem}.xml").iterfind(".//*[@gedi_type='DLSignature']")
        boxes = np.reshape(
            [[float(zone.attrib[n]) for n in ("col", "row", "width", "height")] for zone in zones], (-1, 4)
        )
        yield path, np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def contract(rng: np.random.Generator, signatures: Sequence[Path]) -> Page:
    """A clean printed page, signed anywhere below its text. One in six is unsigned."""
    page = Image.new("L", (1130, 1600), 255)
    draw, size, words = ImageDraw.Draw(page), int(rng.integers(15, 27)), WORDS.split()
    font, end = ImageFont.load_default(size), int(rng.choice([210, rng.integers(250, 1200)], p=[0.15, 0.85]))
    draw.text((110, 90), " ".join(rng.choice(words, 3)).title(), 0, ImageFont.load_default(size * rng.uniform(1, 2.5)))
    for y in range(200, end, round(size * rng.uniform(1.3, 2.5))):
        draw.text((110, y), " ".join(rng.choice(words, 330 // size)), 0, font)
    real = rng.random() < 0.8
    ink = (Image.open(rng.choice(signatures)) if real else slip(signed(rng.integers(100, 999), 0))).convert("L")
    ink = ink.crop(ink.point(lambda level: 255 * (level < 190)).getbbox())
    ink.thumbnail((rng.integers(170, 520), rng.integers(90, 230)), Image.Resampling.LANCZOS)
    left, top = int(rng.integers(100, 1080 - ink.width)), int(rng.integers(end + 20, 1540 - ink.height))
    line = top + ink.height * rng.uniform(0.7, 1.2)
    if rng.random() < 0.6:
        draw.line((left - 30, line, left + ink.width + 80, line), 0, 2)
    for place in ((left, line + size), (left - 8 * size, line - size)):
        if rng.random() < 0.4:
            draw.text(place, " ".join(rng.choice(words, 2)).title(), 0, font)
    box = left, top, left + ink.width, top + ink.height
    if rng.random() < 1 / 6:
        return np.asarray(page), np.empty((0, 4))
    page.paste(ImageChops.darker(page.crop(box), ink), box)
    return np.asarray(page), np.array([box], float)


def area(boxes: Table) -> Table:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def overlaps(boxes: Table, truth: Table) -> Table:
    """Intersection over union, with the signature that each box fits best."""
    shared = shared_areas(boxes, truth)
    return (shared / (area(boxes)[:, None] + area(truth) - shared)).max(axis=1, initial=0)


def score(folder: Path, names: str) -> None:
    rows, start = [], time.process_time()
    for path, truth in letters(folder, names):
        try:
            found = describe(Measurement(path.name, {"file": File(path.name, path)}))
        except InputError:
            rows.append((len(truth) > 0, False, False, False))
        else:
            rows.append((len(truth) > 0, overlaps(found["region"][None], truth)[0] >= 0.5, True, not found["doubtful"]))
    signed_, right, found_any, sure = np.array(rows).T
    print(f"signed pages {signed_.sum()}: right box {right.sum()} ({right[signed_].mean():.3f})")
    print(f"  not doubtful {(sure & signed_).sum()}, of which right {(sure & right).sum()}")
    print(f"unsigned pages {(~signed_).sum()}: a box {found_any[~signed_].sum()}, not doubtful {sure[~signed_].sum()}")
    print(f"CPU ms a page {1000 * (time.process_time() - start) / len(rows):.0f}")


def fitted(rows: Sequence[tuple[Table, Table]], hidden: int, penalty: float, epochs: int) -> Pipeline:
    network = MLPClassifier((hidden,), alpha=penalty, max_iter=epochs, learning_rate_init=0.004, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(StandardScaler(), network).fit(*map(np.concatenate, zip(*rows, strict=True)))


def layers(pipeline: Pipeline) -> list[list[object]]:
    """The network's weights and biases, with the scaling folded into its first layer."""
    scaler, network = pipeline
    first = network.coefs_[0] / scaler.scale_[:, None]
    parts = [first, network.intercepts_[0] - scaler.mean_ @ first], [network.coefs_[1], network.intercepts_[1]]
    return [[part.round(3).tolist() for part in layer] for layer in parts]


def train(pages: Iterator[Page]) -> dict[str, object]:
    rng, marked, of_marks = np.random.default_rng(0), [], []
    for levels, truth in pages:
        if (layout := Layout(levels)).is_page:
            marks, zoom = layout.marks(), layout.zoom
            inside = shared_areas(marks.boxes, truth * zoom).max(axis=1, initial=0) > 0.7 * area(marks.boxes)
            inside &= ~marks.typed
            # Small letters are many and alike, so few of them are kept.
            sizes = (marks.boxes[:, 2:] - marks.boxes[:, :2]).max(axis=1) / marks.letter
            kept = inside | (rng.random(len(sizes)) < np.clip((sizes / 3) ** 2, 0.1, 1) / 2)
            marked.append((marks, truth * zoom))
            of_marks.append((marks.features[kept], inside[kept]))
    of_boxes = []
    for fold in range(FOLDS):  # the second network learns from ratings of pages that the first did not see
        rating = fitted([each for n, each in enumerate(of_marks) if n % FOLDS != fold], 32, 0.05, 25)
        for marks, truth in marked[fold::FOLDS]:
            boxes, features = marks.groups(rating.predict_proba(marks.features)[:, 1])
            of_boxes.append((features, overlaps(boxes, truth) > 0.6))
    return {"marks": layers(fitted(of_marks, 32, 0.05, 25)), "boxes": layers(fitted(of_boxes, 16, 1.5, 150))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("score", "train"))
    parser.add_argument("letters", type=Path)
    parser.add_argument("tasks", type=Path, nargs="*")
    parser.add_argument("--names", default="4567", help="the first characters of the pages to score")
    parser.add_argument("--write", action="store_true", help="replace the shipped networks")
    options = parser.parse_args()
    if options.job == "score":
        score(options.letters, options.names)
        return
    rng, signatures = (
        np.random.default_rng(0),
        [path for task in options.tasks for path in sorted(task.glob("files/*"))],
    )
    contracts = (contract(rng, signatures) for _ in range(CONTRACTS))
    real = ((np.asarray(Image.open(path).convert("L")), truth) for path, truth in letters(options.letters, TRAINED_ON))
    networks = train(page for pages in (real, contracts) for page in pages)
    if options.write:
        path = Path(str(files("exemplar.kinds.signature.reading") / "locator.json"))
        path.write_text(json.dumps(networks, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
