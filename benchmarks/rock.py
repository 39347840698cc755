"""Speed of the Gabor features, and accuracy on photographs that are turned and lit anew.

python benchmarks/rock.py speed
python benchmarks/rock.py turned FOLDER [--method NAME]     # a subfolder a depth, named in metres
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor_kernel

from exemplar.kinds.rock.example.simulate import Bed, simulate_rock
from exemplar.kinds.rock.kind import Rock
from exemplar.kinds.rock.methods.gabor import FREQUENCIES, LEVELS, ORIENTATIONS, TILES, gabor_features
from exemplar.learning import weights
from exemplar.learning.splits import folds
from exemplar.options import settle
from exemplar.records import SEED, File, Finding, HeldReferences, Measurement, quiet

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


def turned(folder: Path, name: str) -> None:
    kind, rng = Rock(), np.random.default_rng(SEED)
    method = kind.method(name)
    settings = settle((*kind.options, *method.options), {})
    for needed in method.weights(settings):
        weights.fetch(needed)
    extractor = method.extractor(settings)
    assert extractor is not None

    def measure(path: Path, columns: dict[str, str]) -> Measurement:
        each = Measurement(path.name, {"file": File(path.name, path)}, columns)
        each = replace(each, features=kind.describe(each))
        return replace(each, features={**each.features, **extractor.run(each)})

    def turn(image: Image.Image) -> Image.Image:
        return image.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, expand=bool(rng.integers(2)))

    def relight(image: Image.Image) -> Image.Image:
        slope = 1 + np.linspace(-1, 1, image.width)[:, None] * rng.uniform(-0.2, 0.2)
        lamp = rng.uniform(0.7, 1.2) * rng.uniform(0.9, 1.1, 3) * slope
        levels = (np.asarray(image) / 255) ** rng.uniform(0.85, 1.18) * lamp
        return Image.fromarray((np.clip(levels, 0, 1) * 255).round().astype(np.uint8))

    paths = sorted(folder.glob("*/*"))
    references = [measure(path, {"label": path.parent.name, "depth_unit": "m"}) for path in paths]
    changes = {"as taken": lambda image: image, "turned": turn, "turned and relit": lambda image: turn(relight(image))}
    tallies: dict[str, Counter[str]] = {change: Counter() for change in changes}
    with tempfile.TemporaryDirectory() as scratch:
        for train, test in folds([each.label for each in references], np.arange(len(paths)), 5):
            held = HeldReferences([references[index] for index in train])
            model = method.fit(held, settings, quiet)
            for index in test:
                for change, apply in changes.items():
                    path = Path(scratch) / f"{index}-{change}.png"
                    apply(Image.open(paths[index]).convert("RGB")).save(path, compress_level=1)
                    [finding] = method.examine(model, [measure(path, {})], held, settings)
                    assert isinstance(finding, Finding)
                    right = finding.candidates[0].label == references[index].label
                    tallies[change].update([finding.verdict if right or finding.verdict != "match" else "wrong match"])
                    tallies[change]["right"] += right
    columns = ("right", "match", "wrong match", "inconclusive", "no match")
    print(f"{f'{name}, of {len(paths)}':24}", *(f"{column:>13}" for column in columns))
    for change, tally in tallies.items():
        print(f"{change:24}", *(f"{tally[column]:13}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed")
    accuracy = commands.add_parser("turned")
    accuracy.add_argument("folder", type=Path)
    accuracy.add_argument("--method", default=Rock().default_method, choices=Rock.methods)
    arguments = parser.parse_args()
    if arguments.command == "speed":
        speed()
    else:
        turned(arguments.folder, arguments.method)


if __name__ == "__main__":
    main()
