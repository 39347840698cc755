"""The pen's path through the ink, and how hard the pen pressed along it."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.reading.ink import Mask

NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)  # anticlockwise from the east
PRESSURE_BLUR = 2.0  # pixels; a broad stroke then counts as a dark one, so black and white scans show pressure too
TONES, SAME_TONE = 200, 4  # steps up to the darkest stroke, and within how many two tones are about equal


def centre_lines(ink: Mask) -> NDArray[np.int16]:
    """A row of x and y for each pixel that thinning leaves. The ink must not touch the edge.

    This is algorithm A1 of Guo and Hall (1989), doi:10.1145/62065.62074. Importing scikit-image for it would take
    longer than a whole finding.
    """
    lines, before = ink.copy(), -1
    while before != (before := cv2.countNonZero(lines)):
        for kept in _thinning_tables():
            cv2.bitwise_and(lines, cv2.LUT(cv2.filter2D(lines, -1, NEIGHBOUR_BITS), kept), lines)
    return np.column_stack(np.divmod(np.flatnonzero(lines.view(bool)), lines.shape[1])[::-1]).astype(np.int16)


@cache
def _thinning_tables() -> list[Mask]:
    """For each of the two passes, whether a pixel with these neighbours stays."""
    bits = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    sides, corners = bits[::2], bits[1::2]
    next_sides = np.roll(sides, -1, axis=0)
    crossings = (~sides & (corners | next_sides)).sum(axis=0)
    neighbours = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    spare = (crossings == 1) & (neighbours >= 2) & (neighbours <= 3)
    passes = ((each[1] | each[2] | ~each[7]) & each[0] for each in (bits, np.roll(bits, 4, axis=0)))
    return [(~spare | waits).astype(np.uint8) for waits in passes]


def pressure_along(lines: NDArray[np.int16], darkness: NDArray[Any], hidden: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Each point's rank in darkness within this signature, from 1 to 255, so the ink's own tone does not show.

    A point that is `hidden`, since print lay there too, gets 0.
    """
    tones = cv2.GaussianBlur(darkness, (0, 0), PRESSURE_BLUR)[lines[:, 1], lines[:, 0]].clip(0)
    steps = np.rint(tones / tones.max() * TONES).astype(int)
    # Tones that are about equal share their rank, or the noise of an even line would be read as pressure.
    above = 0.5 + 0.5 * np.tanh((np.arange(TONES + 1)[:, None] - np.arange(TONES + 1)) / SAME_TONE)
    ranks = above @ np.bincount(steps[~hidden], minlength=TONES + 1) / max(1, (~hidden).sum())
    return np.where(hidden, 0, 1 + np.rint(254 * ranks[steps])).astype(np.uint8)
