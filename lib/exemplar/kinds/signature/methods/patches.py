"""Patches along the pen's path, each described by the directions of the strokes around it and their pressure."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.reading.writing import Points, Writing, turning

# These were tuned on the calibration writers, with `benchmarks/signature.py score`.
SIZE = 47.5  # canvas pixels: the geometric mean of the deviations across and down
FARTHEST = 4.5  # deviations; stray ink beyond is left off the canvas
STEP = 8  # canvas pixels between patches
CELL, CELLS = 17, 3  # a patch is 3 by 3 cells of 17 pixels
DIRECTIONS = 8
POWER = 0.25  # lets a light stroke count nearly as much as a dense tangle
PRESSURE_WEIGHT = 2
SHORTEST_PATH, FEWEST_PATCHES = 4.0, 64  # about one calibration signature in a hundred has less; the path in radii
BORDER = CELL * CELLS // 2 + 4
SHAPE = CELLS * CELLS * DIRECTIONS  # the values of a vector that describe shape; as many for pressure follow


@dataclass(frozen=True)
class Patches:
    places: Points  # from the signature's centre, in units of `SIZE`
    vectors: NDArray[np.float32]
    origins: Points  # the same places in the pixels of the ink

    def quarter_turned(self, quarters: int) -> "Patches":
        """Anticlockwise. Cells and directions only change places, so nothing is drawn again."""
        cells = np.rot90(self.vectors.reshape(-1, 2, CELLS, CELLS, DIRECTIONS), quarters, axes=(2, 3))
        vectors = np.roll(cells, quarters * DIRECTIONS // 2, axis=4).reshape(self.vectors.shape)
        return replace(self, places=self.places @ turning(90 * quarters), vectors=vectors)


@lru_cache(maxsize=512)
def patches(writing: Writing, turn: float) -> Patches:
    """The path is drawn again with one pen at one size, so neither the real pen nor the resolution shows."""
    centre = writing.strokes.mean(axis=0)
    points = (writing.strokes - centre) @ turning(turn)
    deviation = points.std(axis=0)
    deviation = np.maximum(deviation, deviation.max() / 20)
    scale = SIZE / float(np.sqrt(deviation.prod()))
    kept = (np.abs(points) < FARTHEST * deviation).all(axis=1)
    points = points[kept] * scale
    corner = np.floor(points.min(axis=0) / STEP) * STEP - BORDER
    canvas, pressed = _drawn(points - corner, writing.pressure[kept])
    places = _along(canvas)
    strokes, pressures = _histograms(canvas, pressed, places)
    shape = unit(strokes**POWER)
    vectors = np.hstack([shape, PRESSURE_WEIGHT * shape * pressures / (strokes + 1e-3)])
    return Patches((places + corner) / SIZE, vectors, ((places + corner) / scale) @ turning(-turn) + centre)


def is_simple(writing: Writing) -> bool:
    """Whether it is hardly more than a line or a ring."""
    return len(writing.strokes) < SHORTEST_PATH * writing.radius or len(patches(writing, 0).places) < FEWEST_PATCHES


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), dtype=np.float32)


def _drawn(points: Points, pressure: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The path with one pen, and at half that resolution the mean pressure near each pixel."""
    width, height = np.ceil((points.max(axis=0) + BORDER) / 2).astype(int)
    fine = np.zeros((4 * height, 4 * width), np.uint8)
    columns, rows = (2 * points).astype(int).T
    fine[rows, columns] = 255
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    drawn = cv2.resize(cv2.dilate(fine, pen), (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    count, total = (
        cv2.GaussianBlur(
            np.bincount(rows // 4 * width + columns // 4, each, height * width).reshape(height, -1), (0, 0), 0.7
        )
        for each in (np.isfinite(pressure), np.nan_to_num(pressure))
    )
    return np.divide(drawn, 255, dtype=np.float32), np.divide(total, count + 1e-3, dtype=np.float32)


def _along(canvas: NDArray[np.float32]) -> Points:
    """The middle of the ink in each square of a grid, where the square holds enough."""
    rows, columns = np.divmod(np.flatnonzero(canvas > 0.5), canvas.shape[1])
    squares = rows // STEP * canvas.shape[1] + columns // STEP
    counts = np.bincount(squares)
    full = counts >= min(STEP, counts.max())
    sums = np.column_stack([np.bincount(squares, columns)[full], np.bincount(squares, rows)[full]])
    return (sums / counts[full, None]).astype(np.float32)


def _histograms(canvas: NDArray[np.float32], pressed: NDArray[np.float32], places: Points) -> NDArray[np.float32]:
    """For each patch, the edges in each cell and direction; and the same with each edge weighted by its pressure."""
    smooth = cv2.GaussianBlur(canvas, (0, 0), 0.9)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    strength = cv2.magnitude(across, down)
    rows, columns = np.divmod(np.flatnonzero(strength > 0.05), canvas.shape[1])
    angle, weight = np.arctan2(down[rows, columns], across[rows, columns]) / np.pi * DIRECTIONS, strength[rows, columns]
    lower = np.floor(angle).astype(int)
    # Cells are broad, so a third of the resolution is enough. An edge is shared between its two nearest directions.
    shape = canvas.shape[0] // 3 + 1, canvas.shape[1] // 3 + 1, 2 * DIRECTIONS
    pixel = (rows // 3 * shape[1] + columns // 3) * shape[2]
    bins = np.array([pixel + lower % DIRECTIONS, pixel + (lower + 1) % DIRECTIONS])
    shares = weight * np.array([1 - angle + lower, angle - lower])
    weights = np.concatenate([shares, shares * pressed[rows // 2, columns // 2]])
    maps = np.bincount(np.concatenate([bins, bins + DIRECTIONS]).ravel(), weights.ravel(), int(np.prod(shape)))
    pooled = cv2.GaussianBlur(maps.astype(np.float32).reshape(shape), (0, 0), CELL / 6)
    offsets = (np.arange(CELLS) - (CELLS - 1) / 2) * CELL
    x, y = ((places[:, :, None] + offsets + 0.5) / 3).astype(int).transpose(1, 0, 2)
    cells = pooled[y[:, :, None], x[:, None, :]].reshape(len(places), -1, 2, DIRECTIONS)
    return cells.transpose(2, 0, 1, 3).reshape(2, len(places), SHAPE).astype(np.float32)
