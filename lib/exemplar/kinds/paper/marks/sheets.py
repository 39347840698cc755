"""Measurements as sets of marks, in the sensor's bins. A sensor's ranks play no part in matching."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from exemplar.kinds.paper.marks import BIN, Floats, is_scan
from exemplar.kinds.paper.marks.align import Bools, Ints, Rows, Waves, pad, squared_gaps, to_waves
from exemplar.records import Features

MOST_MARKS = 24  # of a scan; the weaker add time and no evidence
MOST_SENSED = 5  # further marks of a scan, among those that a sensor could see too
SENSOR_BAND = (36.0, 128.0)  # bins: steps from 3.5 to 1 mm
NEIGHBOURS = 1.6  # bins: a sensor lists one peak twice when it straddles two bins
STEP_ROUNDING_MM = 0.003  # the standard error of a step printed to two decimals
LEVELS = np.geomspace(32, 1024, 11)  # the frequencies, in bins, at which a scan's noise level is kept


class Light(IntEnum):
    """How a sheet was measured. A sensor looks through it, as a light table does; reflected light sees one face."""

    SENSOR = 0
    TRANSMITTED = 1
    REFLECTED = 2


@dataclass(frozen=True)
class Marks(Rows):
    """Sets of marks, and what the measurements behind each set could have shown."""

    marks: Waves  # (n, m), padded with NaN
    variance: Floats  # (n, m): of each mark's position, along each axis
    strength: Floats  # (n, m): logarithms; 0 for a sensor
    band: Floats  # (n, 2): the frequencies that could be seen
    faintest: Floats  # (n, LEVELS): the logarithm of the least strength that could be seen
    light: Ints  # (n,)

    @property
    def scanned(self) -> Bools:
        return self.light != Light.SENSOR


@dataclass(frozen=True)
class Sheets(Marks):
    ranks: Ints  # (n, m): where each mark stood in its measurement, from 0
    flipped: Bools  # (n,): the row is the mirror image of its measurement


def light_of(features: Features) -> Light:
    if not is_scan(features):
        return Light.SENSOR
    return Light.REFLECTED if features.get("reflected") else Light.TRANSMITTED


def to_sheets(features: Sequence[Features]) -> Sheets:
    """A reading, its mirror image and any reordering of its ranks give the very same marks."""
    scans = {row: _strongest(each["points"]) for row, each in enumerate(features) if is_scan(each)}
    light = np.full(len(features), Light.SENSOR.value)
    light[list(scans)] = [light_of(features[row]) for row in scans]
    points = [each["points"][scans[row]] if row in scans else each["points"] for row, each in enumerate(features)]
    marks = to_waves(pad(points, np.nan)) / BIN
    ranks = np.tile(np.arange(marks.shape[1]), (len(marks), 1))
    variance, strength = np.ones(marks.shape), np.zeros(marks.shape)
    band, faintest = np.zeros((len(marks), 2)), np.zeros((len(marks), len(LEVELS)))
    for row, kept in scans.items():
        scan, columns = features[row], slice(len(kept))
        ranks[row, columns], band[row] = kept, scan["band"] / BIN
        variance[row, columns] = (scan["sigma"][kept] / BIN) ** 2
        # Contrast depends on the lamp and the scanner, so strengths count against the scan's own strongest marks.
        own, least = np.log(scan["strength"][kept]), np.log(scan["faintest"])
        level = own[:3].mean() if len(own) else least.min()
        strength[row, columns] = own - level
        faintest[row] = np.interp(
            np.log(LEVELS), np.log(np.geomspace(band[row, 0], band[row, 1], len(least))), least - level
        )
        # Compression erases fine marks with the noise around them, so a low noise level there promises little.
        faintest[row] += 2.0 * (1.2 * np.fmax.reduce(np.abs(marks[row])) < LEVELS)

    marks = _upper(np.round(marks, 6))
    face_down = np.round(np.nansum(marks.real * marks.imag * np.square(marks.imag), axis=1, keepdims=True), 1) < 0
    marks = _upper(np.where(face_down, marks.conj(), marks))
    order = np.argsort(marks, axis=1)
    rows = np.arange(len(marks))[:, None]
    marks, variance, strength, ranks = (
        marks[rows, order],
        variance[rows, order],
        strength[rows, order],
        ranks[rows, order],
    )

    sensed = light == Light.SENSOR
    marks[sensed], variance[sensed] = _merge_neighbours(marks[sensed])
    radius = np.abs(marks[sensed])
    band[sensed, 0] = np.fmin(np.fmin.reduce(radius, axis=1) - 2, SENSOR_BAND[0])
    band[sensed, 1] = np.fmax(np.fmax.reduce(radius, axis=1) + 2, SENSOR_BAND[1])
    return Sheets(marks, variance, strength, band, faintest, light, ranks, face_down[:, 0])


def _strongest(points: Floats) -> Ints:
    """The ranks of a scan's strongest marks, and of the strongest that a sensor could see too."""
    radius = np.hypot(*points.T) / BIN
    sensed = (radius >= SENSOR_BAND[0]) & (radius <= SENSOR_BAND[1])
    return np.flatnonzero((np.arange(len(points)) < MOST_MARKS) | (sensed & (sensed.cumsum() <= MOST_SENSED)))


def _upper(marks: Waves) -> Waves:
    return np.where((marks.imag < 0) | ((marks.imag == 0) & (marks.real < 0)), -marks, marks) + 0j


def _merge_neighbours(marks: Waves) -> tuple[Waves, Floats]:
    """A sensor's marks with each peak once, and their variances."""
    radius, (first, second) = np.abs(marks).astype(np.float32), np.triu_indices(marks.shape[1], 1)
    row, pair = np.nonzero(np.abs(radius[:, first] - radius[:, second]) <= NEIGHBOURS)
    gaps = squared_gaps(marks[row, first[pair], None], marks[row, second[pair], None]).ravel()
    near = gaps <= NEIGHBOURS**2
    row, first, second = row[near], first[pair[near]], second[pair[near]]
    # A mark and its negative have one square, so squares can be averaged across the ends of the axis.
    squares, counts, spread = marks**2, np.ones(marks.shape), np.zeros(marks.shape)
    np.add.at(squares, (row, first), marks[row, second] ** 2)
    np.add.at(counts, (row, first), 1)
    np.maximum.at(spread, (row, first), gaps[near] / 8)  # the peak may lie nearer either listing
    merged = np.sqrt(squares / counts)
    merged[row, second] = np.nan
    return merged, 1 / 12 + _rounding(merged) + spread


def _rounding(marks: Waves) -> Floats:
    return (STEP_ROUNDING_MM * BIN * np.nan_to_num(np.abs(marks)) ** 2) ** 2 / 2


def bias_variance(marks: Marks, other: Marks) -> Floats:
    """A sensor rounds a mark alike in every reading, so against a scan that error never averages out."""
    across = marks.scanned != other.scanned
    return across[:, None] * (1 / 24 + 2 * _rounding(marks.marks)) if across.any() else np.zeros((1, 1))
