"""The lattice that explains a sheet's marks.

A woven fabric repeats in two directions, so its marks lie at whole multiples of two wave vectors.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.marks import Floats

SEEDS = 6  # each pair of this many marks proposes lattices
MOST_SHEDS = 8  # the two strongest marks may span this many cells of the lattice
LEAST_CELL = 0.12  # per square mm; real office paper has 0.2 to 1.6, and typewritten text about 0.09
UNEVENNESS = 4e-4  # a sheet does not shrink evenly, which moves a mark off its place by this share
GATE = 3.5  # standard deviations within which a mark is on the lattice

# Every lattice that holds two given vectors and has up to MOST_SHEDS cells in theirs, in Hermite normal form.
_FINER = np.array(
    [
        [[cells // down, 0], [shift, down]]
        for cells in range(1, MOST_SHEDS + 1)
        for down in range(1, cells + 1)
        if cells % down == 0
        for shift in range(cells // down)
    ]
).swapaxes(1, 2)


@dataclass(frozen=True)
class Lattice:
    basis: Floats  # (2, 2): its two shortest wave vectors, as rows
    covariance: Floats  # (2, 2): between those two, along either axis
    evidence: float  # the natural logarithm of the odds against chance

    def holds(self, waves: Floats, sigma: Floats | float) -> NDArray[np.bool_]:
        """Whether each wave vector (n, 2), of this standard uncertainty, is a point of the lattice."""
        orders = np.rint(waves @ np.linalg.inv(self.basis))
        misses = np.square(waves - orders @ self.basis).sum(axis=-1)
        return np.asarray(misses < GATE**2 * (_variance(waves, sigma) + self._variance(orders)))

    def points(self, highest: float) -> tuple[Floats, Floats]:
        """One of each opposite pair of points up to a frequency, and the standard uncertainty of each."""
        first, second = (highest * np.linalg.norm(np.linalg.inv(self.basis), axis=0)).astype(int)
        orders = np.mgrid[: first + 1, -second : second + 1].reshape(2, -1).T[second + 1 :]
        orders = orders[np.linalg.norm(orders @ self.basis, axis=1) <= highest]
        return orders @ self.basis, np.sqrt(self._variance(orders))

    def _variance(self, orders: Floats) -> Floats:
        return np.asarray((orders @ self.covariance * orders).sum(axis=-1))


def fit_lattice(waves: Floats, sigma: Floats, doubt: Floats) -> Lattice | None:
    """The likeliest lattice for marks (n, 2), clearest first. Some may be strays. None if they span no plane.

    `doubt` is what each takes from the evidence, because noise alone often gives a peak as weak.
    """
    pairs = np.array(list(combinations(range(min(len(waves), SEEDS)), 2)), int).reshape(-1, 2)
    pairs = pairs[np.abs(np.linalg.det(waves[pairs])) > LEAST_CELL]
    if not len(pairs):
        return None
    seeds, variance = waves[pairs], _variance(waves, sigma)
    places = waves @ np.linalg.inv(seeds)  # (pair, mark, 2)
    spread = (variance + (places**2 * variance[pairs][:, None]).sum(axis=-1))[:, None]
    orders = places[:, None] @ _FINER  # (pair, lattice, mark, 2)
    bases = np.linalg.inv(_FINER) @ seeds[:, None]
    misses = np.square((orders - orders.round()) @ bases).sum(axis=-1)
    cells = np.abs(np.linalg.det(bases))
    # Each mark's odds of lying so near a point, against lying anywhere in the cell.
    odds = np.maximum(np.log(cells[..., None] / (2 * np.pi * spread)) - misses / (2 * spread) - doubt, 0)
    held = (odds > 0) & (misses < GATE**2 * spread)
    free = (np.arange(len(waves)) != pairs[..., None]).all(axis=1)[:, None]
    evidence = (odds * (held & free)).sum(axis=-1) - doubt[pairs].sum(axis=1, keepdims=True)
    evidence -= 3 * np.log(np.linalg.det(_FINER))  # the finer lattices are many, and rare
    best = np.unravel_index(np.where(cells > LEAST_CELL, evidence, -np.inf).argmax(), evidence.shape)
    basis, kept = _reduced(bases[best]), held[best] | ~free[best[0], 0]
    design = np.rint(waves[kept] @ np.linalg.inv(basis))
    covariance = np.linalg.inv(design.T / variance[kept] @ design)
    return Lattice(covariance @ (design.T / variance[kept]) @ waves[kept], covariance, float(evidence[best]))


def _variance(waves: Floats, sigma: Floats | float) -> Floats:
    return np.asarray(np.square(sigma) + UNEVENNESS**2 * np.square(waves).sum(axis=-1))


def _reduced(basis: Floats) -> Floats:
    """The same lattice by its two shortest vectors (Lagrange's reduction)."""
    short, long = sorted(basis, key=lambda each: math.hypot(*each))
    while math.hypot(*(long := long - round(long @ short / (short @ short)) * short)) < math.hypot(*short):
        short, long = long, short
    return np.array([short, long])
