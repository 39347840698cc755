"""Points in memory, and each source's nearest among them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.base import Nearest

TIE = 1e-13  # of equally near points, the strongest is reported
CELLS = 256  # along each axis, so that a cell's number fits the 16 bits that NumPy sorts fastest


class Points(NamedTuple):
    source: NDArray[Any]  # its place among the collection's labels, in order
    rank: NDArray[Any]
    x: NDArray[Any]
    y: NDArray[Any]

    def take(self, rows: NDArray[Any]) -> "Points":
        return Points(*(column.take(rows) for column in self))


class Grid:
    """Points in order of their cell, so that those around a place are a few slices."""

    def __init__(self, points: Points) -> None:
        # A few far points must not widen every cell: they join the outermost.
        samples = (np.append(axis[:: 1 + len(axis) // 10_000], 0) for axis in (points.x, points.y))
        self._spans = [np.quantile(sample, [0.001, 0.999]) for sample in samples]
        cells = self._cell(points.x, 0) * np.uint16(CELLS) + self._cell(points.y, 1)
        self._points = points.take(np.argsort(cells, kind="stable"))
        self._starts = [0, *np.bincount(cells, minlength=CELLS**2).cumsum().tolist()]

    def around(self, x: float, y: float, reach: float) -> Points:
        """At least the points within reach."""
        left, right = self._cell(np.array([x - reach, x + reach]), 0).tolist()
        low, high = self._cell(np.array([y - reach, y + reach]), 1).tolist()
        strips = range(left * CELLS, (right + 1) * CELLS, CELLS)
        slices = [slice(self._starts[strip + low], self._starts[strip + high + 1]) for strip in strips]
        return Points(*(np.concatenate([column[each] for each in slices]) for column in self._points))

    def _cell(self, values: NDArray[np.float64], axis: int) -> NDArray[np.uint16]:
        low, high = self._spans[axis]
        return np.clip((values - low) * (CELLS / (high - low or 1)), 0, CELLS - 1).astype(np.uint16)


def nearest(
    around: Sequence[Points], centres: Sequence[tuple[float, float]], reach: float, rank: int | None, sources: int
) -> Nearest:
    """From the points around each centre."""
    shape = len(centres), sources
    found = Nearest(np.full(shape, np.inf), np.zeros((*shape, 2)), np.zeros(shape, int), np.zeros(shape, int))
    for row, (points, (x, y)) in enumerate(zip(around, centres, strict=True)):
        squares = np.square(points.x - x) + np.square(points.y - y)
        inside = np.flatnonzero((squares <= reach**2) & (rank is None or points.rank == rank))
        source, distance = points.source.take(inside), np.sqrt(squares.take(inside))
        found.inside[row] = np.bincount(source, minlength=sources)
        best = _least(distance + points.rank.take(inside) * TIE, source, sources)
        best = best[_least(points.x[inside[best]], source[best], sources)]  # the order of storage must not decide
        winners = points.take(inside[best])
        found.distance[row, winners.source] = distance[best]
        found.point[row, winners.source] = np.column_stack([winners.x, winners.y])
        found.rank[row, winners.source] = winners.rank
    return found


def _least(values: NDArray[np.float64], source: NDArray[np.int32], sources: int) -> NDArray[np.intp]:
    """Where the values are their source's least."""
    least = np.full(sources, np.inf)
    np.minimum.at(least, source, values)
    return np.flatnonzero(values == least.take(source))
