"""Simulated scans with known marks, in transmitted or reflected light.

The figures for reflected light follow real office paper on a flatbed: nearly white, partly clipped, with faint marks.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import fft

DPI = 200
SIDE_MM = 128
FLOC_MM = 4.0
FLATBED_DPI = 300
FLATBED_SIDE_MM = 96
WHITE_LEVEL = 253
FLATBED = {"level": WHITE_LEVEL, "noise": 0.5, "banding": 0.0006}
GRAIN = 0.017
SURFACE_CONTRASTS = (0.0012, 0.0002)  # of the strongest mark and the faintest
BAND_PIXELS, STREAK_PIXELS = 10.7, 6.3
_WORDS = "the parties agree that this simulated contract shall bind each of them until payment is made in full"


def lattice_marks(first: ArrayLike, second: ArrayLike, *, seed: int, count: int = 16) -> NDArray[np.float64]:
    """Marks of the fabric whose lattice has these two wave vectors, strongest first. The seed sets which are strong."""
    orders = np.mgrid[:9, -8:9].reshape(2, -1).T[9:]
    points = orders @ np.array([first, second], float)
    frequencies = np.hypot(*points.T)
    strengths = np.random.default_rng(seed).lognormal(0, 0.6, len(points)) / frequencies
    strengths[(frequencies < 1 / 3) | (frequencies > 1 / 0.22)] = 0
    return np.asarray(points[np.argsort(-strengths)[: min(count, np.count_nonzero(strengths))]])


def simulate_sheet(
    points: ArrayLike,
    *,
    seed: int,
    contrasts: ArrayLike | None = None,
    size_mm: tuple[float, float] = (SIDE_MM, SIDE_MM),
    dpi: float = DPI,
    floc: float = 0.06,
    reflected: bool = False,
) -> NDArray[np.float32]:
    """The light that a blank sheet lets through or reflects, around 1. `points` are wave vectors, strongest first.

    `floc` is the contrast of the clouds of fibre that show in transmitted light.
    """
    random = np.random.default_rng(seed)
    waves = np.asarray(points, dtype=float).reshape(-1, 2)
    x, y = (np.arange(round(side * dpi / 25.4)) * 25.4 / dpi for side in size_mm)
    fx, fy = fft.rfftfreq(len(x), 25.4 / dpi), fft.fftfreq(len(y), 25.4 / dpi)
    squares = np.add.outer(fy**2, fx**2).astype(np.float32)
    if reflected:  # the lamp lies along x, so it shades the slopes that face up and down the page
        shape = np.sqrt(0.15 + (fy**2).astype(np.float32)[:, None] / (squares + 0.01)) / (1 + squares / 16)
        usual = np.geomspace(*SURFACE_CONTRASTS, len(waves))
    else:
        shape = (1 + FLOC_MM**2 * squares) ** -0.75
        usual = np.append(0.02, np.linspace(0.007, 0.004, len(waves)))[: len(waves)]
    light = fft.irfft2(fft.rfft2(random.standard_normal((len(y), len(x)), np.float32)) * shape, (len(y), len(x)))
    light *= GRAIN * dpi / 300 if reflected else floc / light.std()
    phasors = np.asarray(usual if contrasts is None else contrasts) * np.exp(2j * np.pi * random.random(len(waves)))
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


def simulate_scan(
    light: NDArray[np.float32], *, seed: int, level: float = 150, noise: float = 2, banding: float = 0
) -> Image.Image:
    """What a scanner makes of that light. `banding` is the contrast of its sensor's streaks and its motor's bands."""
    random = np.random.default_rng([seed, 1])
    grain = random.standard_normal(light.shape, np.float32)
    rows, columns = (np.arange(side) for side in light.shape)
    bands = np.cos(2 * np.pi * rows / BAND_PIXELS) + 0.3 * random.standard_normal(len(rows))
    streaks = np.cos(2 * np.pi * columns / STREAK_PIXELS) + random.standard_normal(len(columns))
    falloff = 0.1 if level < WHITE_LEVEL - 20 else 0.004  # a scanner evens out its own lamp, but not a light panel
    lamp = np.outer(
        *(
            ((1 - falloff * np.linspace(-1, 1, len(each)) ** 2) * (1 + banding * each)).astype(np.float32)
            for each in (bands, streaks)
        )
    )
    return Image.fromarray((level * light * lamp + noise * grain).round().clip(0, 255).astype(np.uint8))


def write_scan(
    path: Path,
    points: ArrayLike,
    *,
    seed: int,
    printed: bool = False,
    turn_deg: float = 0,
    mirrored: bool = False,
    reflected: bool = False,
) -> None:
    """A scan in the format of the path's ending. The sheet is laid face down if `mirrored`, then turned."""
    waves = np.asarray(points, dtype=float).reshape(-1, 2) @ [-1 if mirrored else 1, 1j]
    waves = waves * np.exp(1j * np.radians(turn_deg))
    page = _page(np.column_stack([waves.real, waves.imag]), seed, printed=printed, reflected=reflected)
    page.save(path, **_saving(reflected))


def write_document(path: Path, pages: Sequence[ArrayLike], *, seed: int, reflected: bool = False) -> None:
    """A PDF with a printed scan for each set of marks."""
    first, *rest = (_page(each, seed + number, printed=True, reflected=reflected) for number, each in enumerate(pages))
    undated = {"creationDate": None, "modDate": None}  # so that one seed gives one file
    first.save(path, "PDF", save_all=True, append_images=rest, **_saving(reflected), **undated)


def _page(points: ArrayLike, seed: int, *, printed: bool, reflected: bool) -> Image.Image:
    dpi, side = (FLATBED_DPI, FLATBED_SIDE_MM) if reflected else (DPI, SIDE_MM)
    light = simulate_sheet(points, seed=seed, dpi=dpi, size_mm=(side, side), reflected=reflected)
    if printed:
        light *= 1 - 0.85 * simulate_type((light.shape[1], light.shape[0]), seed=seed, dpi=dpi)
    return simulate_scan(light, seed=seed, **FLATBED) if reflected else simulate_scan(light, seed=seed)


def _saving(reflected: bool) -> dict[str, Any]:
    return {"dpi": (FLATBED_DPI,) * 2, "quality": 92} if reflected else {"dpi": (DPI, DPI), "quality": 85}
