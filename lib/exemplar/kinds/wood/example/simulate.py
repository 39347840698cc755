"""Simulated transverse sections: vessels, rays, bands of parenchyma and growth rings among fibres."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

DRAWN_UM = 3.0  # a pixel, before any shrinking


@dataclass(frozen=True)
class Anatomy:
    """Lengths are in micrometres."""

    vessel: float  # diameter
    vessels_mm2: float
    ray_step: float
    ray_width: float
    band_step: float  # between tangential bands of parenchyma; 0 for none
    ring_porosity: float  # 0 for vessels of one size, 1 for large ones in the early wood only
    fibre: float = 18  # diameter

    def of_a_tree(self, rng: np.random.Generator, spread: float = 0.08) -> "Anatomy":
        return Anatomy(*(value * rng.lognormal(0, spread) for value in astuple(self)))


def section(anatomy: Anatomy, rng: np.random.Generator, *, side: int = 300, um_per_px: float = 6) -> NDArray[np.uint8]:
    """A grey image by transmitted light, with the rays nearly upright and its own exposure and noise."""
    drawn_um = min(DRAWN_UM, um_per_px)
    size, extent = round(side * um_per_px / drawn_um), side * um_per_px

    def wobble(knots: int) -> NDArray[np.float32]:
        noise = rng.standard_normal((knots, knots), np.float32)
        return np.asarray(cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC))

    down, across = np.mgrid[:size, :size].astype(np.float32) * drawn_um
    slant, ring, start = rng.uniform(-0.15, 0.15), rng.uniform(900, 1400), rng.uniform(0, 2000)
    x, y = across + slant * down + 15 * wobble(4) + start, down - slant * across + 25 * wobble(5) + start
    season, rough = y % ring / ring, max(2, round(extent / 40))
    cells = np.sin(np.pi * x / anatomy.fibre + wobble(rough)) * np.sin(np.pi * y / anatomy.fibre + wobble(rough))
    image = 0.5 - 0.2 * season**3 + 0.3 * (np.abs(cells) - 0.4)
    if anatomy.band_step:
        image += 0.22 * ((y + 8 * wobble(14)) % anatomy.band_step < 40)
    image[(x + 0.3 * anatomy.ray_step * np.sin(x / anatomy.ray_step * 2.4)) % anatomy.ray_step < anatomy.ray_width] = (
        0.25
    )
    for column, row in rng.integers(0, size, (rng.poisson(anatomy.vessels_mm2 * (extent / 1000) ** 2), 2)).tolist():
        late = min(anatomy.ring_porosity, 1) * min(3 * season[row, column], 1)
        radius = anatomy.vessel / 2 / drawn_um * (1 - 0.75 * late) * rng.uniform(0.75, 1.2)
        for grown, level in ((2, 0.15), (0, 0.95)):
            axes = round(0.85 * radius) + grown, round(1.15 * radius) + grown
            cv2.ellipse(image, (column, row), axes, 0, 0, 360, level, -1)
    image = cv2.resize(image * (1 + 0.05 * wobble(3)), (side, side), interpolation=cv2.INTER_AREA)
    image = image * rng.uniform(0.8, 1.05) + rng.normal(0, 0.015, image.shape)
    return (np.clip(image, 0, 1) * 255).astype(np.uint8)
