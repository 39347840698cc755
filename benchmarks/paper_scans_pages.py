"""Varied simulated pages with known marks, for paper_scans.py."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from exemplar.kinds.paper.scans.simulate import lattice_marks, simulate_scan, simulate_sheet

STYLES = ("type", "monospaced", "table", "handwriting", "stamp", "both faces", "tint", "ruler", "back only")
LETTERS = list("eeeeetttaaaooiinnsshhrrdlcumwfgypbvk0123TA,.") + [" "] * 8


def fabric(random):
    """Wave vectors a - b, a, b, a + b and one more at a random turn, with their contrasts."""
    a, b = np.exp(1j * np.radians(random.uniform([125, 44], [136, 55]))) / random.uniform(1.4, 1.9, 2)
    extra = np.exp(1j * np.radians(random.uniform(10, 35))) / random.uniform(0.4, 1.3)
    waves = np.array([a - b, a, b, a + b, extra]) * 1j ** random.integers(2) * np.exp(1j * random.normal(0, 0.03))
    return np.column_stack([waves.real, waves.imag]), random.uniform([8, 3, 2, 1.6, 1.6], [22, 6, 4, 3.5, 3]) / 1000


def surface(random):
    """A whole lattice, laid within a few degrees of square, with the contrasts that reflected light gives it."""
    a, b = np.exp(1j * np.radians(random.uniform([35, 120], [60, 150]))) / random.uniform(0.7, 1.4, 2)
    points = lattice_marks((a.real, a.imag), (b.real, b.imag), seed=random.integers(2**31), count=10)
    return points, np.geomspace(random.uniform(4e-4, 13e-4), 2e-4, len(points))


def write_page(path, points, contrasts, *, style, seed, dpi, size_mm=(128, 128), reflected=False, fonts=()):
    """A scan of a sheet with these marks. `style` is one of STYLES, or "blank"."""
    random = np.random.default_rng([seed, 2])
    floc = random.uniform(0.04, 0.07)
    light = simulate_sheet(
        points, seed=seed, contrasts=contrasts, size_mm=size_mm, dpi=dpi, floc=floc, reflected=reflected
    )
    if style not in ("blank", "back only"):
        light *= 1 - random.uniform(0.6, 0.92) * _ink(light.shape, style, dpi, random, fonts)
    if style in ("both faces", "back only"):
        back = cv2.GaussianBlur(_ink(light.shape, "type", dpi, random, fonts)[:, ::-1], (0, 0), 0.15 * dpi / 25.4)
        light *= 1 - random.uniform(*((0.01, 0.08) if reflected else (0.1, 0.7))) * back
    if style == "ruler":
        light = _on_the_bed(light, dpi / 25.4, 1.02 if reflected else random.uniform(1.3, 2))
    for side, shape in zip(light.shape, [(-1, 1), (1, -1)], strict=True):  # bands at any period along both axes
        wave = np.cos(2 * np.pi * np.arange(side) / random.uniform(3, 30), dtype=np.float32)
        light *= 1 + float(random.choice([0, 0.001, 0.006])) * wave.reshape(shape)
    level, noise = random.uniform(*(([235, 0.4], [256, 1.5]) if reflected else ([110, 0.7], [190, 3])))
    scan = simulate_scan(light, seed=seed, level=level, noise=noise, banding=random.choice([0, 0.001, 0.003]))
    if quality := int(random.choice([0, 75, 85, 95, 0 if reflected and len(points) else 50])):
        scan.save(stream := io.BytesIO(), "JPEG", quality=quality, dpi=(dpi, dpi))
        path.write_bytes(stream.getvalue())
    else:
        scan.save(path, "TIFF", dpi=(dpi, dpi))


def _ink(shape, style, dpi, random, fonts: Sequence[Path]):
    mm, page = dpi / 25.4, Image.new("L", shape[::-1])
    draw, size = ImageDraw.Draw(page), random.uniform(2.8, 4.6) * mm
    font = ImageFont.truetype(random.choice(fonts), size) if fonts else ImageFont.load_default(size)
    leading = size * random.uniform(1.15, 2) * (1.4 if style in ("table", "handwriting") else 1)
    left, right = 8 * mm, page.width - 8 * mm
    for top in np.arange(6 * mm, page.height - 10 * mm, leading):
        text = "".join(random.choice(LETTERS, int((right - left) / size / 0.55)))
        if style == "monospaced":
            for place, letter in zip(np.arange(left, right, 0.6 * size), text, strict=False):
                draw.text((place, top), letter, 255, font, "ma")
        elif style == "handwriting":
            time = np.arange(0, (right - left) / mm, 0.05)
            phase = np.cumsum(np.interp(time, time[::40], random.uniform(0.08, 0.2, len(time[::40]))))
            height = np.interp(time, time[::40], random.uniform(0.3, 2.5, len(time[::40]))) * np.sin(phase)
            line = np.column_stack([left + mm * (time + 0.7 * np.cos(phase) - 0.4 * height), top + mm * height])
            draw.line(line.ravel().tolist(), 220, max(1, round(0.35 * mm)))
            draw.line([0, top + 2 * mm, page.width, top + 2 * mm], 40, max(1, round(0.15 * mm)))
        else:
            draw.text((left, top), text, 255, font)
        if style == "table":
            draw.line([left, top, right, top], 255, max(1, round(0.2 * mm)))
    if style == "table":
        for place in np.arange(left, right, random.uniform(5, 25) * mm):
            draw.line([place, 6 * mm, place, page.height - 8 * mm], 255, max(1, round(0.2 * mm)))
    ink = np.asarray(page, np.float32) / 255
    y, x = (each.astype(np.float32) / mm for each in np.ogrid[: shape[0], : shape[1]])
    if style == "stamp":
        radius = np.hypot(x - 80, y - 70)
        ink = np.maximum(ink, random.uniform(0.15, 0.6) * ((radius < 20) & (radius % 2.5 < 0.6)))
    if style == "tint":  # a shaded box, printed as a screen of dots
        screen = np.cos((x + y) * (turns := random.uniform(8, 18))) + np.cos((x - y) * turns) > 1.3
        ink = np.maximum(ink, screen & (abs(x - 64) < 50) & (abs(y - 40) < 12))
    skew = cv2.getRotationMatrix2D((shape[1] / 2, shape[0] / 2), random.choice([0, random.normal(0, 1.5)]), 1)
    ink = cv2.warpAffine(ink.astype(np.float32), skew, shape[::-1])
    return cv2.GaussianBlur(ink, (0, 0), random.uniform(0.03, 0.09) * mm)


def _on_the_bed(light, mm, bed):
    """The sheet in a bright margin, beside a ruler with a tick every millimetre."""
    framed = np.pad(light, round(18 * mm), constant_values=bed)
    for tick in np.arange(5 * mm, len(framed) - 5 * mm, mm):
        framed[round(tick) : round(tick + 0.25 * mm), round(6 * mm) : round(14 * mm)] = 0.1
    return framed
