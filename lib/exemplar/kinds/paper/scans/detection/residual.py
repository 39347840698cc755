"""What is transformed: the bare paper's differences from its surroundings, and the outline of that bare paper."""

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.scans.detection.sheet import Bytes, Sheet
from exemplar.kinds.paper.scans.detection.spectrum import STRIP, Spectrum, Transform, blank_canvas

NEIGHBOURHOOD_MM = 1.0
MOST_SPREADS = 3  # beyond this a difference is a speck, or a faint stroke that the mask let through


def transform_sheet(sheet: Sheet) -> Spectrum:
    """Each bare pixel is held against its bare neighbours only.

    Merely blanking the ink would cut holes in the paper's coarse cloudiness, and their edges would bury faint marks.
    """
    side = 2 * max(1, round(NEIGHBOURHOOD_MM / 2 / sheet.pitch)) + 1
    height, width = sheet.pixels.shape
    canvas = blank_canvas(height, width)
    residual = canvas[:height, :width]
    _subtract_neighbours(sheet, side, out=residual)
    bare = cv2.resize(sheet.clear[::3, ::3] * np.uint8(255), sheet.taper.shape[::-1], interpolation=cv2.INTER_AREA)
    weights = (sheet.taper * bare / 255).astype(np.float32)
    cell, scales = height // len(weights), sheet.taper / sheet.light
    limit = MOST_SPREADS * _spread(residual, sheet, scales)
    # In transmitted light the paper's own clouds are far stronger than any banding.
    bands = _banding(residual, sheet.clear) if sheet.reflected else None
    bare_share, cells = np.float32(weights.sum() / sheet.taper.sum()), max(1, STRIP // cell)
    for first in range(0, len(scales), cells):
        lines, start = np.s_[first * cell : (first + cells) * cell], max(0, first - 1)
        strip, near = residual[lines], scales[start : first + cells + 1]
        if bands:  # bands run on evenly under the ink, so that print cannot throw them off the axes
            strip -= (sheet.clear[lines] - bare_share) * (bands[0] + bands[1][lines])
        strip *= cv2.resize(near, (width, len(near) * cell))[(first - start) * cell :][: len(strip)]
        np.clip(strip, -limit, limit, out=strip)
    return Spectrum(sheet, Transform.of(canvas, sheet.pitch), side, weights)


def transform_mask(sheet: Sheet) -> Transform:
    """Of the bare paper's outline, as shares of all the bare paper."""
    factor = 2 if sheet.pitch < 0.1 else 1
    height, width = (side // factor for side in sheet.pixels.shape)
    clear = cv2.resize(sheet.clear * np.uint8(255), (width, height), interpolation=cv2.INTER_AREA)
    canvas = blank_canvas(height, width)
    taper = sheet.taper / (cv2.mean(clear)[0] * float(sheet.taper.mean()) * clear.size)
    cv2.resize(taper, (width, height), dst=canvas[:height, :width])
    canvas[:height, :width] *= clear
    return Transform.of(canvas, sheet.pitch * factor)


def _subtract_neighbours(sheet: Sheet, side: int, *, out: NDArray[np.float32]) -> None:
    depth = cv2.CV_16U if side**2 <= 257 else cv2.CV_32F  # sums in 16 bits are faster, where they fit
    for top in range(0, len(out), STRIP):
        start = max(0, top - side // 2)
        pixels, clear = (each[start : top + STRIP + side // 2] for each in (sheet.pixels, sheet.clear))
        total, count = (cv2.boxFilter(each, depth, (side, side), normalize=False) for each in (pixels * clear, clear))
        inner = np.s_[top - start : top - start + STRIP]
        means = cv2.divide(total[inner], count[inner], dtype=cv2.CV_32F)
        cv2.subtract(pixels[inner], means, dst=out[top : top + STRIP], mask=clear[inner], dtype=cv2.CV_32F)


def _spread(residual: NDArray[np.float32], sheet: Sheet, scales: NDArray[np.float32]) -> float:
    """The standard deviation of the scaled differences. The stride is prime, so that it samples no grid."""
    sample = residual[::7, ::7]
    return float((sample * cv2.resize(scales, sample.shape[::-1]))[sheet.clear[::7, ::7] > 0].std())


def _banding(residual: NDArray[np.float32], clear: Bytes) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The mean of the bare paper in each column (1, width) and each row (height, 1)."""
    columns, rows = (
        # A mean of few pixels is mostly noise, and is shrunk.
        residual.sum(axis, keepdims=True) / (cv2.reduce(clear, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S) + 20)
        for axis in (0, 1)
    )
    return columns.astype(np.float32), rows.astype(np.float32)
