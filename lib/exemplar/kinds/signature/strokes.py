"""Patches along the pen's path, each described by the directions of the strokes around it."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.writing import Points, Writing, turning

SIZE = 47.5  # canvas pixels: the geometric mean of the deviations across and down
FARTHEST = 4.5  # deviations; stray ink beyond is left off the canvas
STEP = 8  # canvas pixels between patches
CELL, CELLS = 13, 4  # a patch is 4 by 4 cells of 13 pixels
DIRECTIONS = 8
POWER = 0.3  # lets a light stroke count nearly as much as a dense tangle
SHORTEST_PATH, FEWEST_PATCHES = 4.0, 64  # about one calibration signature in a hundred has less; the path in radii
BORDER = 2 * CELL + 4


@dataclass(frozen=True)
class Patches:
    places: Points  # from the signature's centre, in units of `SIZE`
    vectors: NDArray[np.float32]  # of unit length
    origins: Points  # the same places in the pixels of the ink


@lru_cache(maxsize=512)
def patches(writing: Writing, turn: float) -> Patches:
    """The path is drawn again with one pen at one size, so neither the real pen nor the resolution shows."""
    centre = writing.strokes.mean(axis=0)
    points = (writing.strokes - centre) @ turning(turn)
    deviation = points.std(axis=0)
    deviation = np.maximum(deviation, deviation.max() / 20)
    scale = SIZE / float(np.sqrt(deviation.prod()))
    points = points[(np.abs(points) < FARTHEST * deviation).all(axis=1)] * scale
    corner = np.floor(points.min(axis=0) / STEP) * STEP - BORDER
    canvas = _drawn(points - corner)
    places = _along(canvas)
    origins = ((places + corner) / scale) @ turning(-turn) + centre
    return Patches((places + corner) / SIZE, unit(_histograms(canvas, places) ** POWER), origins)


def is_simple(writing: Writing) -> bool:
    """Whether it is hardly more than a line or a ring."""
    return len(writing.strokes) < SHORTEST_PATH * writing.radius or len(patches(writing, 0).places) < FEWEST_PATCHES


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), dtype=np.float32)


def _drawn(points: Points) -> NDArray[np.float32]:
    width, height = 2 * np.ceil((points.max(axis=0) + BORDER) / 2).astype(int)
    fine = np.zeros((2 * height, 2 * width), np.uint8)
    columns, rows = (2 * points).astype(int).T
    fine[rows, columns] = 255
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    drawn = cv2.resize(cv2.dilate(fine, pen), (width, height), interpolation=cv2.INTER_AREA)
    return np.divide(drawn, 255, dtype=np.float32)


def _along(canvas: NDArray[np.float32]) -> Points:
    """The middle of the ink in each square of a grid, where the square holds enough."""
    rows, columns = np.nonzero(canvas > 0.5)
    squares = rows // STEP * canvas.shape[1] + columns // STEP
    counts = np.bincount(squares)
    full = counts >= min(STEP, counts.max())
    sums = np.column_stack([np.bincount(squares, columns)[full], np.bincount(squares, rows)[full]])
    return (sums / counts[full, None]).astype(np.float32)


def _histograms(canvas: NDArray[np.float32], places: Points) -> NDArray[np.float32]:
    smooth = cv2.GaussianBlur(canvas, (0, 0), 0.9)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    strength = cv2.magnitude(across, down)
    rows, columns = np.nonzero(strength > 0.05)
    angle, weight = np.arctan2(down[rows, columns], across[rows, columns]) / np.pi * DIRECTIONS, strength[rows, columns]
    lower = np.floor(angle).astype(int)
    # Cells are broad, so half the resolution is enough. An edge is shared between its two nearest directions.
    shape = canvas.shape[0] // 2, canvas.shape[1] // 2, DIRECTIONS
    pixel = (rows // 2 * shape[1] + columns // 2) * DIRECTIONS
    maps = np.bincount(
        np.concatenate([pixel + lower % DIRECTIONS, pixel + (lower + 1) % DIRECTIONS]),
        np.concatenate([weight * (1 - angle + lower), weight * (angle - lower)]),
        minlength=int(np.prod(shape)),
    )
    pooled = cv2.GaussianBlur(maps.astype(np.float32).reshape(shape), (0, 0), CELL / 4)
    offsets = (np.arange(CELLS) - (CELLS - 1) / 2) * CELL
    x, y = ((places[:, :, None] + offsets) / 2 + 0.25).astype(int).transpose(1, 0, 2)
    return pooled[y[:, :, None], x[:, None, :]].reshape(len(places), -1).astype(np.float32)
