"""Speed of the wood methods, and the default's accuracy on altered and on simulated images.

python benchmarks/wood.py speed TASK [--model NAME]    # CPU time to a usable model, against an epoch of fine-tuning
python benchmarks/wood.py altered TASK [--count N]     # held-out references, turned, stained, blurred and magnified
python benchmarks/wood.py trees [--side PIXELS]        # simulated grey micrographs, with whole trees held out
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from exemplar.kinds.wood.example.simulate import Anatomy, section
from exemplar.kinds.wood.kind import Wood
from exemplar.kinds.wood.methods.finetune import Finetune
from exemplar.kinds.wood.methods.frozen import Frozen
from exemplar.learning import weights
from exemplar.learning.splits import folds, specimen_groups
from exemplar.options import settle
from exemplar.records import SEED, File, Finding, HeldReferences, Measurement, Model, quiet

SETTINGS = settle(Frozen.options, {})


def middle(image: Image.Image, share: float) -> Image.Image:
    left, top = (round(side * (1 - share) / 2) for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top))


def stained(image: Image.Image) -> Image.Image:
    lamp = np.linspace(0.55, 1, image.height)[:, None, None]
    return Image.fromarray((255 * (np.asarray(image) / 255) ** (0.6, 1.5, 1) * lamp).astype(np.uint8))


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "as taken": lambda image: image,
    "turned 30 degrees, corners cut off": lambda image: middle(image.rotate(30, Image.Resampling.BICUBIC), 0.73),
    "stained and lit from one side": stained,
    "blurred by 1.5 pixels": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "magnified twice, unstated": lambda image: middle(image, 0.5).resize(image.size),
}


def given(path: Path, **columns: str) -> Measurement:
    return Measurement(path.name, {"file": File(path.name, path)}, columns)


def embedded(measurement: Measurement) -> Measurement:
    features = {**Wood().describe(measurement), **Frozen().extractor(SETTINGS).run(measurement)}
    return replace(measurement, features=features)


def task_references(task: Path) -> list[Measurement]:
    with (task / "reference.csv").open(newline="", encoding="utf-8") as stream:
        return [given(task / row.pop("file"), **row) for row in csv.DictReader(stream)]


def report(name: str, model: Model, references: HeldReferences, questioned: Sequence[tuple[Measurement, str]]) -> None:
    answers = Frozen().examine(model, [each for each, _ in questioned], references, SETTINGS)
    findings = [each for each in answers if isinstance(each, Finding)]
    right = np.array([each.candidates[0].label == truth for each, (_, truth) in zip(findings, questioned, strict=True)])
    match = np.array([each.verdict == "match" for each in findings])
    shares = (right, match & right, match & ~right, [each.verdict == "no match" for each in findings])
    print(f"{name:36}{len(right):7}", *(f"{np.mean(each):12.2f}" for each in shares))


def heading() -> None:
    print(f"{'':36} images", *(f"{each:>12}" for each in ("top1", "right match", "wrong match", "no match")))


def speed(task: Path, model: str | None) -> None:
    measurements, start = task_references(task), time.process_time()
    Frozen().fit(HeldReferences([embedded(each) for each in measurements]), SETTINGS, quiet)
    print(f"frozen, {len(measurements)} images to a model: {time.process_time() - start:.0f} CPU seconds")
    settings = settle(Finetune.options, {"model": model, "epochs": 1, "augment": False})
    weights.fetch(settings["model"])
    times: list[float] = []
    Finetune().fit(HeldReferences(measurements), settings, lambda *_: times.append(time.process_time()))
    print(f"{settings['model']}, an epoch without copies: {times[-1] - times[0]:.0f} CPU seconds")


def altered(task: Path, count: int, folder: Path) -> None:
    measurements = task_references(task)
    train, test = folds([each.label for each in measurements], specimen_groups(measurements)[0], 5)[0]
    references = HeldReferences([embedded(measurements[index]) for index in train])
    model = Frozen().fit(references, SETTINGS, quiet)
    heading()
    for name, change in CHANGES.items():
        questioned = []
        for index in test[:count]:
            change(Image.open(measurements[index].file.path).convert("RGB")).save(path := folder / f"{index}.png")
            questioned.append((embedded(given(path)), measurements[index].label))
        report(name, model, references, questioned)


def trees(side: int, folder: Path) -> None:
    """Eight genera of two species; four of the sixteen are strangers. Three trees are references, two questioned."""
    rng, path = np.random.default_rng(SEED), folder / "section.png"
    held: list[Measurement] = []
    known: list[tuple[Measurement, str]] = []
    strangers: list[tuple[Measurement, str]] = []
    for genus in range(8):
        bands, rings = rng.choice([0, 150, 300]), rng.choice([0, 1])
        kin = Anatomy(
            rng.uniform(60, 200), rng.uniform(8, 40), rng.uniform(100, 400), rng.uniform(10, 60), bands, rings
        )
        for number in (0, 1):
            species, label, stranger = kin.of_a_tree(rng, 0.25), f"{genus}.{number}", genus % 2 and number
            for tree in range(3 if stranger else 0, 5):
                anatomy = species.of_a_tree(rng)
                for _ in range(2 if tree < 3 else 1):
                    Image.fromarray(section(anatomy, rng, side=side, um_per_px=2700 / side)).save(path)
                    if tree < 3:
                        held.append(embedded(given(path, label=label, specimen=str(tree))))
                    else:
                        (strangers if stranger else known).append((embedded(given(path)), label))
    references = HeldReferences(held)
    model = Frozen().fit(references, SETTINGS, quiet)
    heading()
    report("simulated: other trees", model, references, known)
    report("simulated: absent relatives", model, references, strangers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("speed", "altered", "trees"))
    parser.add_argument("task", type=Path, nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--side", type=int, default=600)
    options = parser.parse_args()
    if options.what != "trees" and not options.task:
        parser.error("give a task folder")
    weights.fetch(SETTINGS["backbone"])
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "speed":
            speed(options.task, options.model)
        elif options.what == "altered":
            altered(options.task, options.count, Path(folder))
        else:
            trees(options.side, Path(folder))


if __name__ == "__main__":
    main()
