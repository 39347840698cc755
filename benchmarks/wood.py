"""Speed of the wood methods, and the default's accuracy on altered, copied, foreign and simulated images.

python benchmarks/wood.py speed TASK [--model NAME]    # CPU time to a usable model, against an epoch of fine-tuning
python benchmarks/wood.py later TASK                   # CPU time of a later finding of one image, by command
python benchmarks/wood.py altered TASK                 # held-out references, turned, stained, blurred and magnified
python benchmarks/wood.py camera TASK                  # some of another camera's images added to the references
python benchmarks/wood.py copies TASK                  # fingerprints of copies, and of distinct images
python benchmarks/wood.py trees [--side PIXELS]        # simulated grey micrographs, with whole trees held out
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from photographs import Bench, heading, report, rows, truth_of
from PIL import Image, ImageFilter
from scipy.spatial.distance import pdist

from exemplar.evidence.rounds import folds
from exemplar.evidence.training import Training
from exemplar.kinds.fingerprints import TOLERANCE, texture_fingerprint
from exemplar.kinds.wood.example.simulate import Anatomy, section
from exemplar.records import SEED, Finding, Measurement

DRAWS = 3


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


def speed(task: Path, model: str | None) -> None:
    frozen, start = Bench("wood"), time.process_time()
    frozen.fit(references := frozen.task(task, "reference"))
    print(f"frozen, {len(references)} images to a model: {time.process_time() - start:.0f} CPU seconds")
    tuned, times = Bench("wood", "finetune", model=model, epochs=1, augment=False), list[float]()
    tuned.engine.fit(references, lambda *_: times.append(time.process_time()), measured=False)
    print(f"{tuned.settings['model']}, an epoch without copies: {times[-1] - times[0]:.0f} CPU seconds")


def later(task: Path, home: Path) -> None:
    def seconds(*arguments: object) -> float:
        before, command = os.times(), [sys.executable, "-m", "exemplar", *map(str, arguments)]
        subprocess.run(command, env=os.environ | {"EXEMPLAR_HOME": str(home)}, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    seconds("add", "task", task / "reference.csv", "--kind", "wood")
    times = [seconds("identify", "task", task / row["file"]) for row in rows(task / "questioned.csv")[:6]]
    print(f"the first finding {times[0]:.1f}, a later one {np.median(times[1:]):.2f} CPU seconds")


def altered(bench: Bench, references: Sequence[Measurement], folder: Path) -> None:
    training = Training.of(references)
    train, test = folds(training.y, training.groups, 5)[0]
    bench.fit(training.only(train).measurements)
    held_out = training.only(test).measurements
    heading()
    for name, change in CHANGES.items():
        for number, each in enumerate(held_out):
            change(Image.open(each.file.path).convert("RGB")).save(folder / f"{number}.png")
        findings = bench.examine([bench.measure(folder / f"{number}.png") for number in range(len(held_out))])
        report(name, findings, [each.label for each in held_out])


def camera(bench: Bench, references: Sequence[Measurement], items: Sequence[Measurement], truth: Sequence[str]) -> None:
    """Questioned images of the species in turn become references, and the rest are examined."""

    def stated(each: Measurement, instrument: str, **columns: str) -> Measurement:
        return replace(each, columns={**each.columns, "instrument": instrument, **columns})

    rng, labels = np.random.default_rng(SEED), np.array(truth)
    species = sorted(set(truth) - {""})
    heading()
    for count in (0, 3, 6, 9, len(species), 2 * len(species), 3 * len(species)):
        found: dict[bool, list[tuple[Finding, str]]] = {True: [], False: []}
        for _ in range(DRAWS if count else 1):
            queues = [rng.permutation(np.flatnonzero(labels == each)).tolist() for each in rng.permutation(species)]
            added = [queue[turn] for turn in range(3) for queue in queues if turn < len(queue)][:count]
            second = [stated(items[row], "second", label=truth[row]) for row in added]
            bench.fit([*(stated(each, "first") for each in references), *second])
            rest = [row for row, label in enumerate(truth) if label and row not in added]
            for row, finding in zip(rest, bench.examine([stated(items[row], "second") for row in rest]), strict=True):
                found[truth[row] in labels[added]].append((finding, truth[row]))
        for bridged, pairs in found.items():
            if pairs:
                report(f"{count} added; species {'with' if bridged else 'without'} one", *zip(*pairs, strict=True))


def copies(task: Path) -> None:
    def saved(image: Image.Image, share: float, quality: int) -> Image.Image:
        image.resize([round(side * share) for side in image.size]).save(stream := io.BytesIO(), "JPEG", quality=quality)
        return Image.open(stream)

    images = [Image.open(task / row["file"]).convert("L") for row in rows(task / "reference.csv")]
    originals = np.array([texture_fingerprint(np.asarray(each)) for each in images])
    print(f"tolerance {TOLERANCE}; the nearest distinct images differ by {pdist(originals, 'chebyshev').min():.2f}")
    for share, quality in ((1, 90), (1, 50), (0.5, 75), (0.37, 75), (1.5, 75)):
        apart = np.abs(originals - [texture_fingerprint(np.asarray(saved(each, share, quality))) for each in images])
        known = (apart.max(axis=1) <= TOLERANCE).mean()
        print(f"resized by {share}, JPEG {quality}: {known:.1%} known, the farthest at {apart.max():.2f}")


def trees(side: int, folder: Path) -> None:
    """Eight genera of two species; four of the sixteen are strangers. Three trees are references, two questioned."""
    bench, rng, path = Bench("wood"), np.random.default_rng(SEED), folder / "section.png"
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
                        held.append(bench.measure(path, label=label, specimen=str(tree)))
                    else:
                        (strangers if stranger else known).append((bench.measure(path), label))
    bench.fit(held)
    heading()
    for name, pairs in (("simulated: other trees", known), ("simulated: absent relatives", strangers)):
        report(name, bench.examine([each for each, _ in pairs]), [label for _, label in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("speed", "later", "altered", "camera", "copies", "trees"))
    parser.add_argument("task", type=Path, nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--side", type=int, default=600)
    options = parser.parse_args()
    if options.what != "trees" and not options.task:
        parser.error("give a task folder")
    bench, task = Bench("wood"), options.task
    with tempfile.TemporaryDirectory() as folder:
        match options.what:
            case "speed":
                speed(task, options.model)
            case "later":
                later(task, Path(folder))
            case "altered":
                altered(bench, bench.task(task, "reference"), Path(folder))
            case "camera":
                camera(bench, bench.task(task, "reference"), bench.task(task, "questioned"), truth_of(task))
            case "copies":
                copies(task)
            case "trees":
                trees(options.side, Path(folder))


if __name__ == "__main__":
    main()
