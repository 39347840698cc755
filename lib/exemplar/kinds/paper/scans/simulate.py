"""Simulated scans in transmitted light, with known marks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import fft

DPI = 200
SIDE_MM = 128
_WORDS = "the parties agree that this simulated contract shall bind each of them until payment is made in full"


def simulate_sheet(
    points: ArrayLike,
    *,
    seed: int,
    contrasts: ArrayLike | None = None,
    size_mm: tuple[float, float] = (SIDE_MM, SIDE_MM),
    dpi: float = DPI,
    floc: float = 0.06,
    floc_mm: float = 4.0,
) -> NDArray[np.float32]:
    """The light that a blank sheet lets through, around 1. `points` are wave vectors per mm, strongest first."""
    random = np.random.default_rng(seed)
    waves = np.asarray(points, dtype=float).reshape(-1, 2)
    x, y = (np.arange(round(side * dpi / 25.4)) * 25.4 / dpi for side in size_mm)
    fx, fy = fft.rfftfreq(len(x), 25.4 / dpi), fft.fftfreq(len(y), 25.4 / dpi)
    shape = (1 + floc_mm**2 * np.add.outer(fy**2, fx**2).astype(np.float32)) ** -0.75
    light = fft.irfft2(fft.rfft2(random.standard_normal((len(y), len(x)), np.float32)) * shape, (len(y), len(x)))
    light *= floc / light.std()
    if contrasts is None:
        contrasts = [0.02, *np.linspace(0.007, 0.004, len(waves))][: len(waves)]
    phasors = np.asarray(contrasts) * np.exp(2j * np.pi * random.random(len(waves)))
    down, across = np.exp(-2j * np.pi * np.outer(y, waves[:, 1])), np.exp(2j * np.pi * np.outer(waves[:, 0], x))
    light += 1 + ((down * phasors).astype(np.complex64) @ across.astype(np.complex64)).real
    return light


def simulate_type(size: tuple[int, int], *, seed: int, dpi: float = DPI) -> NDArray[np.float32]:
    """Lines of type on a page of this width and height, as ink from 0 to 1."""
    random, per_mm = np.random.default_rng(seed), dpi / 25.4
    page = Image.new("L", size)
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(3.7 * per_mm)
    for top in np.arange(8 * per_mm, size[1] - 12 * per_mm, 5.6 * per_mm):
        words = list(random.choice(_WORDS.split(), round(size[0] / per_mm / 8)))
        while draw.textlength(" ".join(words), font) > size[0] - 16 * per_mm:
            words.pop()
        draw.text((8 * per_mm, top), " ".join(words), 255, font)
    return np.divide(np.asarray(page.filter(ImageFilter.GaussianBlur(0.05 * per_mm))), 255, dtype=np.float32)


def simulate_scan(light: NDArray[np.float32], *, seed: int, level: float = 150, noise: float = 2) -> Image.Image:
    """What a scanner with an uneven lamp and a noisy sensor makes of that light."""
    lamp = np.outer(*(1 - 0.1 * np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in light.shape))
    grain = np.random.default_rng([seed, 1]).standard_normal(light.shape, np.float32)
    return Image.fromarray((level * light * lamp + noise * grain).round().clip(0, 255).astype(np.uint8))


def write_scan(
    path: Path, points: ArrayLike, *, seed: int, printed: bool = False, turn_deg: float = 0, mirrored: bool = False
) -> None:
    """A scan in the format of the path's ending. The sheet is laid face down if `mirrored`, then turned."""
    waves = np.asarray(points, dtype=float).reshape(-1, 2) @ [-1 if mirrored else 1, 1j]
    waves = waves * np.exp(1j * np.radians(turn_deg))
    _page(np.column_stack([waves.real, waves.imag]), seed, printed=printed).save(path, dpi=(DPI, DPI), quality=85)


def write_document(path: Path, pages: Sequence[ArrayLike], *, seed: int) -> None:
    """A PDF with a printed scan for each set of marks."""
    first, *rest = (_page(points, seed + number, printed=True) for number, points in enumerate(pages))
    undated = {"creationDate": None, "modDate": None}  # so that one seed gives one file
    first.save(path, "PDF", save_all=True, append_images=rest, dpi=(DPI, DPI), quality=85, **undated)


def _page(points: ArrayLike, seed: int, *, printed: bool) -> Image.Image:
    light = simulate_sheet(points, seed=seed)
    if printed:
        light *= 1 - 0.85 * simulate_type((light.shape[1], light.shape[0]), seed=seed)
    return simulate_scan(light, seed=seed)
