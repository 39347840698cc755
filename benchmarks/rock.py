"""Speed of the Gabor features, and how often the intervals hold.

python benchmarks/rock.py speed
python benchmarks/rock.py intervals TASK [--method NAME]    # with the true depth sampled and left out, and for trays
python benchmarks/rock.py turned FOLDER [--method NAME]     # turned, lit anew or magnified; a subfolder a depth in m
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from photographs import Bench, heading, report, truth_of
from PIL import Image
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor_kernel

from exemplar.evidence.rounds import folds
from exemplar.evidence.training import Training
from exemplar.kinds.rock.example.simulate import Bed, simulate_rock
from exemplar.kinds.rock.kind import Rock
from exemplar.kinds.rock.methods.gabor import FREQUENCIES, LEVELS, ORIENTATIONS, TILES, gabor_features
from exemplar.records import SEED, Finding, Measurement

ROUNDS, TRAY = 5, 3
Array = NDArray[np.float32]


def plain_loop(tiles: Array) -> Array:
    """OpenCV's filter2D and scikit-image's graycoprops, a filter and a tile at a time."""
    rows = []
    kernels = [gabor_kernel(frequency, angle) for frequency in FREQUENCIES for angle in ORIENTATIONS]
    parts = [(kernel.real.astype(np.float32), kernel.imag.astype(np.float32)) for kernel in kernels]
    for tile in tiles:
        centred = tile - tile.mean()
        for real, imaginary in parts:
            response = cv2.magnitude(cv2.filter2D(centred, -1, real), cv2.filter2D(centred, -1, imaginary))
            levels = (response * ((LEVELS - 1e-5) / response.max())).astype(np.uint8)
            matrix = graycomatrix(levels, [1], [0], LEVELS, symmetric=True, normed=True)
            properties = [graycoprops(matrix, name)[0, 0] for name in ("contrast", "homogeneity", "ASM", "correlation")]
            rows.append([response.mean(), response.std(), *properties])
    return np.array(rows, np.float32).reshape(len(tiles), len(kernels), -1)


def speed() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(SEED)
    tiles = np.array([simulate_rock(Bed(5), rng, size=(128, 128)).mean(axis=2) for _ in range(TILES)])

    def seconds(function: Callable[[Array], Array]) -> float:
        start = time.process_time()
        function(tiles)
        return time.process_time() - start

    ours, loop = np.min([(seconds(gabor_features), seconds(plain_loop)) for _ in range(5)], axis=0)
    print("84 x 12 x 6 features, simulated tiles of 128 px, CPU seconds, best of 5")
    print(f"filter2D and graycoprops  {loop:.3f}\nExemplar                  {ours:.3f}  ({loop / ours:.1f} times)")


def placed(name: str, findings: Sequence[Finding], truth: Sequence[str]) -> None:
    spans = [each.details["intervals_m"] for each in findings]
    held = [any(top <= float(depth) <= base for top, base in own) for own, depth in zip(spans, truth, strict=True)]
    report(name, findings, truth, np.mean(held), np.mean([np.diff(own).sum() for own in spans]))


def intervals(
    bench: Bench, references: Sequence[Measurement], items: Sequence[Measurement], truth: Sequence[str]
) -> None:
    heading("coverage", "width (m)")
    bench.fit(references)
    placed("the true depth sampled", findings := bench.examine(items), truth)
    thirds(findings, truth)
    shuffled = np.random.default_rng(SEED).permutation(len(items))
    for name, order in (("trays of one depth", np.argsort(truth, kind="stable")), ("trays of any depths", shuffled)):
        trays = [replace(items[row], columns={"specimen": str(place // TRAY)}) for place, row in enumerate(order)]
        wholes = [each.combined or each for each in bench.examine(trays)]
        placed(f"{name}, for each piece", wholes, np.take(truth, order).tolist())
        print(f"  {np.mean(['several depths' in each.checks for each in wholes]):.0%} said to be from several depths")
    placed("the true depth left out", *left_out(bench, references, items, truth))


def thirds(findings: Sequence[Finding], truth: Sequence[str]) -> None:
    """Whether a probability by formation means what it says, with the well cut into three made-up formations."""
    depths, stated, right = np.array(truth, float), [], []
    tops = np.linspace(depths.min(), depths.max(), 4)[1:3]
    for finding, depth in zip(findings, depths, strict=True):
        if len(cells := np.array(finding.details["probabilities_m"])):
            shares = np.bincount(np.searchsorted(tops, cells[:, :2].mean(axis=1)), cells[:, 2])
            stated.append(shares.max())
            right.append(shares.argmax() == np.searchsorted(tops, depth))
    print(f"  the likeliest third of the well was given {np.mean(stated):.0%}, and was right for {np.mean(right):.0%}")


def left_out(
    bench: Bench, references: Sequence[Measurement], items: Sequence[Measurement], truth: Sequence[str]
) -> tuple[list[Finding], list[str]]:
    depths, findings, answers = sorted(set(truth), key=float), list[Finding](), list[str]()
    for out in (depths[turn::ROUNDS] for turn in range(min(ROUNDS, len(depths)))):
        bench.fit([each for each in references if each.label not in out])
        findings += bench.examine([each for each, depth in zip(items, truth, strict=True) if depth in out])
        answers += [depth for depth in truth if depth in out]
    return findings, answers


def turned(bench: Bench, folder: Path) -> None:
    rng = np.random.default_rng(SEED)

    def turn(image: Image.Image) -> Image.Image:
        return image.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, expand=bool(rng.integers(2)))

    def relight(image: Image.Image) -> Image.Image:
        slope = 1 + np.linspace(-1, 1, image.width)[:, None] * rng.uniform(-0.2, 0.2)
        lamp = rng.uniform(0.7, 1.2) * rng.uniform(0.9, 1.1, 3) * slope
        levels = (np.asarray(image) / 255) ** rng.uniform(0.85, 1.18) * lamp
        return Image.fromarray((np.clip(levels, 0, 1) * 255).round().astype(np.uint8))

    def magnify(image: Image.Image) -> Image.Image:
        return image.resize(image.size, box=(0, 0, image.width / 2, image.height / 2))

    references = [bench.measure(path, label=path.parent.name, depth_unit="m") for path in sorted(folder.glob("*/*"))]
    changes = {"as taken": lambda image: image, "turned": turn, "turned and relit": lambda image: turn(relight(image))}
    changes["magnified twice"] = magnify
    training, truth = Training.of(references), list[str]()
    findings: dict[str, list[Finding]] = {change: [] for change in changes}
    with tempfile.TemporaryDirectory() as scratch:
        for train, test in folds(training.y, training.groups, ROUNDS):
            bench.fit(training.only(train).measurements)
            for each in training.only(test).measurements:
                truth.append(each.label)
                for change, apply in changes.items():
                    path = Path(scratch) / f"{len(truth)}-{change}.png"
                    apply(Image.open(each.file.path).convert("RGB")).save(path, compress_level=1)
                    findings[change] += bench.examine([bench.measure(path)])
    heading("coverage", "width (m)")
    for change, found in findings.items():
        placed(change, found, truth)
    placed("the true depth left out", *left_out(bench, references, references, [each.label for each in references]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed")
    for name in ("intervals", "turned"):
        accuracy = commands.add_parser(name)
        accuracy.add_argument("folder", type=Path)
        accuracy.add_argument("--method", choices=Rock.methods)
    arguments = parser.parse_args()
    if arguments.command == "speed":
        speed()
    elif arguments.command == "turned":
        turned(Bench("rock", arguments.method), arguments.folder)
    else:
        bench, task = Bench("rock", arguments.method), arguments.folder
        intervals(bench, bench.task(task, "reference"), bench.task(task, "questioned"), truth_of(task))


if __name__ == "__main__":
    main()
