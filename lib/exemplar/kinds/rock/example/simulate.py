"""A simulated well: grainy beds that change with depth, two of which are nearly alike."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from exemplar.kinds.base import Example
from exemplar.kinds.pictures import to_image
from exemplar.kinds.rock.surface import Pixels
from exemplar.records import SEED

SIZE = (144, 256)
SPECIMENS = 4


@dataclass(frozen=True)
class Bed:
    grain: float  # pixels across
    layering: float = 0.0  # the strength of its laminae
    dark: float = 0.05  # the share of dark grains
    colour: tuple[float, float, float] = (0.55, 0.53, 0.5)


SAND, SHALE, CHALK = (0.68, 0.6, 0.46), (0.36, 0.38, 0.4), (0.75, 0.74, 0.7)
LITHOLOGIES = {SAND: "sandstone", SHALE: "shale", Bed.colour: "conglomerate", CHALK: "chalk"}
FORMATIONS = ("Simulated Upper Sand", "Simulated Middle Shale", "Simulated Lower Beds")
BEDS = {
    2400: Bed(11, colour=SAND),
    2410: Bed(8, colour=SAND),
    2420: Bed(5.5, dark=0.1, colour=SAND),
    2430: Bed(2.1, 0.25, colour=SHALE),
    2440: Bed(3.5, 0.1, 0.2, SHALE),
    2450: Bed(7, dark=0.3),
    2460: Bed(15, dark=0.2),
    2470: Bed(2.9, 0.25, colour=SHALE),
    2480: Bed(3.5, dark=0.01, colour=CHALK),
}
BETWEEN = Bed(2.45, 0.25, colour=SHALE)


def simulate_rock(bed: Bed, rng: np.random.Generator, *, size: tuple[int, int] = SIZE, degrees: float = 0) -> Pixels:
    """A photograph of a new piece of this bed, with its laminae turned by `degrees`."""
    seeds = rng.random(size) < 1 / (bed.grain * rng.uniform(0.95, 1.05)) ** 2
    nearest = tuple(ndimage.distance_transform_edt(~seeds, return_distances=False, return_indices=True))
    shades = (rng.normal(1, 0.12, size) * np.where(rng.random(size) < bed.dark, 0.45, 1))[nearest]
    rows, columns = np.indices(size)
    across = rows * np.cos(np.radians(degrees)) + columns * np.sin(np.radians(degrees)) + sum(size)
    laminae = ndimage.gaussian_filter1d(rng.normal(0, 2.5, 2 * sum(size)), 2)
    shades = shades * (1 + bed.layering * np.interp(across, np.arange(len(laminae)), laminae))
    pixels = ndimage.gaussian_filter(shades, 0.7)[..., None] * bed.colour * rng.uniform(0.9, 1.1)
    return np.clip(pixels + rng.normal(0, 0.008, pixels.shape), 0, 1).astype(np.float32)


def write_example(folder: Path) -> Example:
    rng, references = np.random.default_rng(SEED), folder / "simulated-cuttings"
    references.mkdir()
    rows = ["file,specimen,depth_m,lithology,formation,note"]
    for depth, bed in BEDS.items():
        notes = f"{LITHOLOGIES[bed.colour]},{FORMATIONS[(depth > 2425) + (depth > 2445)]}"
        for number in range(1, SPECIMENS + 1):
            name = f"simulated_{depth}m_{number:02}.png"
            to_image(simulate_rock(bed, rng)).save(references / name)
            rows.append(f"{name},{depth}-{number},{depth},{notes},simulated")
    (references / "references.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    stripes = np.indices(SIZE).sum(axis=0) // 16 % 2 * 0.5 + 0.2
    pictures: dict[str, Image.Image] = {
        "A simulated caving from 2450 m, in dim light": to_image(0.7 * simulate_rock(BEDS[2450], rng)),
        "A simulated shale between those at 2430 and 2470 m": to_image(simulate_rock(BETWEEN, rng, degrees=35)),
        "A simulated scrap of painted metal": to_image(
            stripes[..., None] * (1, 0.8, 0.2) + rng.normal(0, 0.01, (*SIZE, 3))
        ),
    }
    questioned = {
        caption: folder / f"simulated-caving-{letter}.png" for caption, letter in zip(pictures, "abc", strict=True)
    }
    for caption, picture in pictures.items():
        picture.save(questioned[caption])
    return Example(references / "references.csv", questioned)
