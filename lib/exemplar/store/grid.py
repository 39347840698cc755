"""Points in memory, and each source's nearest among them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.tasks.lookup import Nearest

TIE = 1e-15  # between squared distances that differ only by rounding
TILT = 1e-6  # lets x settle a tie between points of one rank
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
        squares = (points.x - x) ** 2
        squares += (points.y - y) ** 2
        inside = np.flatnonzero(squares <= reach**2 if rank is None else (squares <= reach**2) & (points.rank == rank))
        source, squares = points.source.take(inside).astype(np.intp), squares.take(inside)
        found.inside[row] = np.bincount(source, minlength=sources)
        least = _least(squares, source, sources)
        np.sqrt(least, out=found.distance[row])
        # Of equally near points the strongest is reported, whatever the order in which they are stored.
        tied = np.flatnonzero(squares <= (least + TIE).take(source))
        inside, source = inside.take(tied), source.take(tied)
        order = points.rank.take(inside) + TILT * points.x.take(inside)
        tied = np.flatnonzero(order == _least(order, source, sources).take(source))
        winner = np.full(sources, -1)
        winner[source.take(tied)] = inside.take(tied)
        best = points.take(winner[winner >= 0])
        found.point[row, best.source] = np.column_stack([best.x, best.y])
        found.rank[row, best.source] = best.rank
    return found


def _least(values: NDArray[np.float64], source: NDArray[Any], sources: int) -> NDArray[np.float64]:
    """Of each source's values."""
    least = np.full(sources, np.inf)
    np.minimum.at(least, source, values)
    return least
