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
    x, y, their_x, their_y = (
        np.ascontiguousarray(each) for each in (marks.real, marks.imag, targets.real, targets.imag)
    )
    gaps = x[..., None] * (2 * their_x)[..., None, :]  # in place from here on, which halves the time
    gaps += y[..., None] * (2 * their_y)[..., None, :]
    np.abs(gaps, out=gaps)
    gaps -= (x**2 + y**2)[..., None]
    gaps -= (their_x**2 + their_y**2)[..., None, :]
    return np.fmin(np.abs(gaps, out=gaps), FAR, out=gaps)
