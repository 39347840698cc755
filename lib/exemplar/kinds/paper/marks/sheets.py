"""Measurements as sets of marks, in the sensor's bins. A sensor's ranks play no part in matching."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.marks import BIN, Floats, is_scan
from exemplar.kinds.paper.marks.align import Bools, Ints, Rows, Waves, squared_gaps, to_waves
from exemplar.records import Features

MOST_MARKS = 8  # of a scan; the weaker are mostly harmonics, which would count the same evidence many times
STRONG_MARKS = 5
SENSOR_BAND = (36.0, 128.0)  # bins: steps from 3.5 to 1 mm
NEIGHBOURS = 1.6  # bins: a sensor lists one peak twice when it straddles two bins
STEP_ROUNDING_MM = 0.003  # the standard error of a step printed to two decimals


@dataclass(frozen=True)
class Sheets(Rows):
    marks: Waves  # (n, m), padded with NaN
    variance: Floats  # (n, m): of measuring, along each axis
    band: Floats  # (n, 2): the frequencies that could be seen
    scanned: Bools  # (n,)
    ranks: Ints  # (n, m): where each mark stood in its measurement, from 0
    flipped: Bools  # (n,): the row is the mirror image of its measurement

    @property
    def faint(self) -> Bools:
        """(n, m): a scan's weaker marks, which come and go between sheets of one paper."""
        return self.scanned[:, None] & (self.ranks >= STRONG_MARKS)


def pad(rows: Sequence[NDArray[Any]], fill: complex) -> NDArray[Any]:
    """Rows of unequal length as one array, at least one wide."""
    lengths = np.array([len(row) for row in rows])
    table = np.full((len(rows), max(1, lengths.max())), fill)
    table[np.arange(table.shape[1]) < lengths[:, None]] = np.concatenate(rows)
    return table


def to_sheets(features: Sequence[Features]) -> Sheets:
    """A reading, its mirror image and any reordering of its ranks give the very same marks."""
    scanned = np.array([is_scan(each) for each in features])
    kept = [_strongest(each["points"]) if is_scan(each) else np.arange(len(each["points"])) for each in features]
    chosen = list(zip(features, kept, strict=True))
    marks = pad([to_waves(each["points"][ranks]) for each, ranks in chosen], complex(np.nan))
    sigma = pad([each["sigma"][ranks] if is_scan(each) else np.empty(0) for each, ranks in chosen], 0.0) / BIN
    variance = np.zeros(marks.shape)
    variance[:, : sigma.shape[1]] = sigma**2

    marks = _upper(np.round(marks / BIN, 6))
    face_down = np.round(np.nansum(marks.real * marks.imag**3, axis=1, keepdims=True), 1) < 0
    marks = _upper(np.where(face_down, marks.conj(), marks))
    order = np.argsort(marks, axis=1)
    marks, variance = np.take_along_axis(marks, order, axis=1), np.take_along_axis(variance, order, axis=1)

    marks[~scanned] = _merge_neighbours(marks[~scanned])
    radius = np.nan_to_num(np.abs(marks), nan=SENSOR_BAND[0] + 2)
    variance[~scanned] = 1 / 12 + (STEP_ROUNDING_MM * BIN * radius[~scanned] ** 2) ** 2 / 2
    band = np.column_stack(
        [np.minimum(radius.min(axis=1) - 2, SENSOR_BAND[0]), np.maximum(radius.max(axis=1) + 2, SENSOR_BAND[1])]
    )
    for row in np.flatnonzero(scanned).tolist():
        band[row] = features[row]["band"] / BIN
    return Sheets(marks, variance, band, scanned, np.take_along_axis(pad(kept, 0), order, axis=1), face_down[:, 0])


def _strongest(points: Floats) -> Ints:
    """The ranks of a scan's strongest marks, and of the strongest that a sensor could see too."""
    radius = np.hypot(*points.T) / BIN
    sensed = (radius >= SENSOR_BAND[0]) & (radius <= SENSOR_BAND[1])
    return np.flatnonzero((np.arange(len(points)) < MOST_MARKS) | (sensed & (sensed.cumsum() <= STRONG_MARKS)))


def _upper(marks: Waves) -> Waves:
    return np.where((marks.imag < 0) | ((marks.imag == 0) & (marks.real < 0)), -marks, marks) + 0j


def _merge_neighbours(marks: Waves) -> Waves:
    near = squared_gaps(marks, marks) <= NEIGHBOURS**2
    # A mark and its negative have one square, so squares can be averaged across the ends of the axis.
    merged = np.sqrt((near * np.nan_to_num(marks**2)[:, None, :]).sum(axis=2) / np.maximum(near.sum(axis=2), 1))
    # The sensor lists the weave mark half a bin off its axis on either face, which says nothing of the sheet.
    merged = np.where(np.abs(merged.imag) < 0.75, merged.real, merged)
    return np.where(np.tril(near, -1).any(axis=2) | np.isnan(marks), np.nan, merged)
