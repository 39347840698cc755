"""Scans and sensor readings in one form: the marks of a face, and what else its measurement could have shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.marks import BIN, Floats, is_scan
from exemplar.kinds.paper.marks.align import Ints, Rows, Waves, from_waves, squared_gaps, to_waves
from exemplar.kinds.paper.marks.pose import lay
from exemplar.records import Features

SENSOR, TRANSMITTED, REFLECTED = range(3)  # each shows marks that the others cannot

MOST_MARKS = 16
SHRINKAGE = 0.005  # sheets of one paper differ by a stretch of about this share, which moves all their marks together
SCATTER = 0.001  # per mm, and as a share of the frequency: what is left of each mark's difference after that
FOUND_RATIO = 20.0  # of power to noise, at which a scan usually finds a mark
HIDDEN = 0.02  # the chance that print hides even a strong mark

SENSOR_SIGMA = 0.4 * BIN
SENSOR_REACH = 1.6 * BIN  # a sensor lists a peak twice where it straddles two points of its spectrum
SENSOR_MISSES = 0.4  # of a fabric's marks, in one reading
# A sensor lists its ten highest peaks, marks or not. In the published readings most coarser ones are clouds of fibre.
CLOUD_STEP_MM = 1.7
MOST_READINGS = 12


@dataclass(frozen=True)
class Views(Rows):
    """The m clearest marks of each of n faces, padded with NaN."""

    instrument: Ints
    ranks: Ints  # (n, m): where each mark stands in its features; -1 for padding
    waves: Waves  # (n, m)
    variance: Floats
    strength: Floats
    ratio: Floats
    spurious: Floats  # the chance that it is no mark at all
    clearness: Floats  # (n,): the mean log ratio of its three clearest marks
    misses: Floats  # (n,): the chance that it lacks even a clear mark
    unsure: Waves  # (n, k): peaks that may hide a mark, and its fainter marks
    band: Floats
    faintest: Floats
    blind: Floats

    @classmethod
    def of(cls, faces: Sequence[Sequence[Features]]) -> "Views":
        """A face is one scan, or one or more readings of a sensor."""
        views = [_from_scan(face[0]) if is_scan(face[0]) else _from_readings(face) for face in faces]
        ranks = [np.argsort(-view["ratio"], kind="stable")[:MOST_MARKS] for view in views]
        points, sigma, strength, ratio, spurious = (
            _padded([view[name][kept] for view, kept in zip(views, ranks, strict=True)])
            for name in ("points", "sigma", "strength", "ratio", "spurious")
        )
        rest = [[view["unsure"], np.delete(view["points"], kept, 0)] for view, kept in zip(views, ranks, strict=True)]
        waves = to_waves(points)
        return cls(
            np.array([view["instrument"] for view in views]),
            np.nan_to_num(_padded(ranks), nan=-1).astype(int),
            waves,
            np.nan_to_num(sigma**2 + SCATTER**2 * (1 + np.abs(waves) ** 2), nan=1),
            strength,
            ratio,
            np.nan_to_num(spurious, nan=1),
            np.log(np.fmax(ratio[:, :3], FOUND_RATIO / 2)).mean(axis=1),
            np.array([view["misses"] for view in views]),
            to_waves(_padded([np.concatenate(each) for each in rest])),
            *(np.array([view[name] for view in views]) for name in ("band", "faintest", "blind")),
        )


def _from_scan(scan: Features) -> dict[str, Any]:
    instrument = REFLECTED if scan["reflected"] else TRANSMITTED
    return {**scan, "instrument": instrument, "spurious": np.zeros(len(scan["points"])), "misses": HIDDEN}


def _from_readings(readings: Sequence[Features]) -> dict[str, Any]:
    """A peak that recurs is a mark, since clouds of fibre fall anywhere."""
    waves = to_waves(_padded([each["points"] for each in readings[:MOST_READINGS]]))
    if len(waves) > 1:  # some may have lain face down
        waves = lay(waves, waves[:1], SENSOR_SIGMA**2, SENSOR_SIGMA**2, shrinkage=SHRINKAGE, square=True).apply(waves)
    reading, place = np.nonzero(~np.isnan(waves))
    peaks = waves[reading, place]
    near = squared_gaps(peaks, peaks) < SENSOR_REACH**2
    counts = np.array([len(set(reading[row])) for row in near])
    order = np.argsort(-counts, kind="stable")
    kept = order[~np.tril(near[np.ix_(order, order)], -1).any(axis=1)]
    # A wave and its negative have one square, so squares can be averaged across the ends of an axis.
    marks, counts = np.sqrt(near[kept] @ peaks**2 / near[kept].sum(axis=1)), counts[kept]
    odds = (np.abs(marks) * CLOUD_STEP_MM) ** -5.0 * 0.03 ** (counts - 1) / SENSOR_MISSES ** (len(waves) - counts)
    return {
        "instrument": SENSOR,
        "points": from_waves(marks),
        "sigma": np.full(len(marks), SENSOR_SIGMA),
        "spurious": odds / (1 + odds),
        "misses": SENSOR_MISSES ** np.sqrt(len(waves)),  # readings of one sheet tend to miss the same marks
        # A sensor's ranks say little, so every peak counts as equally clear, and none as too faint.
        "strength": np.ones(len(marks)),
        "ratio": np.full(len(marks), 1e4),
        "faintest": np.full(12, 1e-3),
        "unsure": np.empty((0, 2)),
        "band": np.array([0.01, 20]),
        "blind": np.zeros(2),
    }


def _padded(rows: Sequence[NDArray[Any]]) -> Floats:
    """At least three long."""
    table = np.full((len(rows), max(3, *map(len, rows)), *rows[0].shape[1:]), np.nan)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table
