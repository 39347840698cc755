"""Arrays of marks.

Within this package a mark is a complex number, x + iy. A mark and its negative are the same pattern, so the
conjugate is the mirror image. Sets of unequal size are padded with NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.marks import Floats

Waves = NDArray[np.complex128]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

FAR = 1e9  # the squared distance to padding


@dataclass(frozen=True)
class Rows:
    """Arrays that share their first axis."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})


def pad(rows: Sequence[NDArray[Any]], fill: complex) -> NDArray[Any]:
    """Rows of unequal length as one array, at least one wide."""
    return gather(np.concatenate(rows), np.fromiter(map(len, rows), np.intp), fill)


def gather(values: NDArray[Any], lengths: Ints, fill: complex) -> NDArray[Any]:
    """Consecutive values as rows of these lengths, at least one wide."""
    table = np.full((len(lengths), lengths.max(initial=1), *values.shape[1:]), fill, dtype=values.dtype)
    table[np.arange(table.shape[1]) < lengths[:, None]] = values
    return table


def runs(values: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each run of equal values starts, how long it is, and the run of each value."""
    new = np.ones(len(values), dtype=bool)
    new[1:] = values[1:] != values[:-1]
    starts = np.flatnonzero(new)
    return starts, np.diff(starts, append=len(values)), new.cumsum() - 1


def to_waves(points: Floats) -> Waves:
    return points[..., 0] + 1j * points[..., 1]


def from_waves(waves: Waves) -> Floats:
    """Points with the angle modulo 180."""
    upper = np.where((waves.imag < 0) | ((waves.imag == 0) & (waves.real < 0)), -waves, waves)
    return np.stack([upper.real, upper.imag], axis=-1)


def squared_gaps(marks: Waves, targets: Waves) -> Floats:
    """Squared distances (..., m, t) between marks (..., m) and targets (..., t)."""
    a, b = marks[..., :, None], targets[..., None, :]
    lengths = (a.real**2 + a.imag**2) + (b.real**2 + b.imag**2)
    return np.fmin(np.abs(lengths - 2 * np.abs(a.real * b.real + a.imag * b.imag)), FAR)


def agreement(marks: Waves, targets: Waves, tolerance: Floats | float) -> Floats:
    """How many marks have a target within the tolerance (one, or one a mark); a loose fit counts for less."""
    misfit = squared_gaps(marks, targets).min(axis=-1, initial=FAR) / np.square(tolerance)
    return np.where(misfit <= 1, 1 - misfit / 4, 0).sum(axis=-1)


def turn_onto(marks: Waves, targets: Waves, tolerance: Floats | float) -> Waves:
    """For each row of marks (n, m), the unit number that turns it best onto its row of targets (n, t)."""
    reach = np.broadcast_to(tolerance, marks.shape)
    turns = np.ones(len(marks), dtype=complex)
    # Turning keeps lengths, so only a pair of equal length can propose a turn.
    row, mark, target = np.nonzero(np.abs(np.abs(marks)[:, :, None] - np.abs(targets)[:, None, :]) <= reach[..., None])
    if not len(row):
        return turns
    proposed = np.exp(1j * np.angle(targets[row, target] / marks[row, mark]))
    marks, targets, reach = marks[row], targets[row], reach[row]
    for slack in (2, 1):  # a proposal carries the error of its one pair, so the first fit reaches further
        turned = marks * proposed[:, None]
        gaps = squared_gaps(turned, targets)
        pull = np.take_along_axis(targets, gaps.argmin(axis=2), axis=1) * turned.conj()
        near = gaps.min(axis=2) <= (slack * reach) ** 2
        proposed *= np.exp(1j * np.angle(np.where(near, pull * np.sign(pull.real) / reach**2, 0).sum(axis=1)))
    order = np.lexsort((-agreement(marks * proposed[:, None], targets, reach), row))
    best = order[np.unique(row[order], return_index=True)[1]]
    turns[row[best]] = proposed[best]
    return turns


def both_faces(marks: Waves, targets: Waves, tolerance: Floats | float, turning: Bools | bool) -> Waves:
    """Each row of marks face up and face down (2, n, m), turned onto its targets in the rows that may turn."""
    if marks.ndim == 1:
        marks = np.tile(marks, (len(targets), 1))
    faces, count = np.array([marks, marks.conj()]), len(marks)
    if np.any(turning):
        rows = np.flatnonzero(np.broadcast_to(turning, count))
        aims = np.broadcast_to(targets, (count, targets.shape[-1]))[rows]
        reach = np.broadcast_to(tolerance, marks.shape)[rows]
        for face in faces:
            face[rows] *= turn_onto(face[rows], aims, reach)[:, None]
    return faces
