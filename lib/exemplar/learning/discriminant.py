"""Linear discriminant analysis with a shrunken covariance, for a few readings a source or for very many.

Sources are the numbers 0 to `count` - 1. Fitting costs one eigendecomposition, of the smaller of readings x readings
and features x features, and further shrinkages then cost almost nothing:

    model = fit_discriminant(x, y)                       # or scatter(x, y).discriminant(0.1)
    scores = model.scores(questioned)

Shrinkage follows Ledoit and Wolf (2004). It pulls towards a sphere, so features in different units must be
standardised first.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

LEAST_SHRINKAGE = 1e-6
NEGLIGIBLE = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class Discriminant:
    """Distances are squared, in units of the spread within a source."""

    centre: Floats  # (features,)
    axes: Floats  # (features, k): the directions in which sources differ, the most telling first
    means: Floats  # (count, k); NaN for a source that had no reading
    directions: Floats  # (features, rank): those in which readings of one source differ
    variances: Floats  # (rank + 1,): along each of them, and last along every other direction

    def project(self, x: Floats) -> Floats:
        """Coordinates in which each source is a unit sphere about its row of `means`."""
        return (x - self.centre) @ self.axes

    def whiten(self, offsets: Floats) -> Floats:
        """Offsets in every feature, stretched so that their length is the whole Mahalanobis distance."""
        return _whiten(offsets, self.directions, self.variances)

    def distances(self, x: Floats) -> Floats:
        """(n, count): from each source, along the directions in which sources differ. Infinite for an absent one."""
        z = self.project(x)
        squared = (z**2).sum(axis=1)[:, None] - 2 * z @ self.means.T + (self.means**2).sum(axis=1)
        return np.where(np.isnan(squared), np.inf, np.maximum(squared, 0))

    def remainder(self, x: Floats) -> Floats:
        """(n,): along all other directions. Added to `distances` it gives the whole Mahalanobis distance.

        It is large for an item that is foreign to the whole collection, which `distances` alone can miss.
        """
        centred = x - self.centre
        along = (centred @ self.directions) ** 2
        across = np.maximum((centred**2).sum(axis=1) - along.sum(axis=1), 0)
        whole = along @ (1 / self.variances[:-1]) + across / self.variances[-1]
        return np.maximum(whole - (self.project(x) ** 2).sum(axis=1), 0)

    def scores(self, x: Floats) -> Floats:
        """(n, count): minus the logarithm of the whole distance, which both ranks sources and tells how close they are.

        This is the log-density of a heavy-tailed source, so an item far from all of them has no clear leader.
        """
        return -np.log1p(self.distances(x) + self.remainder(x)[:, None])


@dataclass(frozen=True)
class Scatter:
    """The sources' means and the spread about them: the costly part of a fit."""

    means: Floats  # (count, features); NaN for a source that had no reading
    directions: Floats
    variances: Floats
    level: float  # the mean variance of a feature
    shrinkage: float  # Ledoit and Wolf's estimate

    def discriminant(self, shrinkage: float | None = None) -> Discriminant:
        """`shrinkage` runs from 0 (the covariance as measured) to 1 (the nearest mean); None takes the estimate."""
        share = max(self.shrinkage if shrinkage is None else shrinkage, LEAST_SHRINKAGE)
        variances = np.append((1 - share) * self.variances, 0) + share * self.level
        whiten = partial(_whiten, directions=self.directions, variances=variances)
        present = ~np.isnan(self.means[:, 0])
        centre = self.means[present].mean(axis=0)
        between, _ = principal_axes(whiten(self.means[present] - centre))
        # One source has no direction of difference; a null axis keeps absent sources marked.
        axes = whiten(between.T).T if between.size else np.zeros((len(centre), 1))
        return Discriminant(centre, axes, (self.means - centre) @ axes, self.directions, variances)


def _whiten(rows: Floats, directions: Floats, variances: Floats) -> Floats:
    gains = variances**-0.5
    return rows * gains[-1] + (rows @ directions * (gains[:-1] - gains[-1])) @ directions.T


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The eigenvectors (as columns) and eigenvalues of `rows.T @ rows`, largest first, without the null ones."""
    wide = rows.shape[0] < rows.shape[1]
    values, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(values > max(values[-1], 0) * NEGLIGIBLE)[::-1]
    values, vectors = values[kept], vectors[:, kept]
    return (rows.T @ (vectors / np.sqrt(values)) if wide else vectors), values


def source_means(x: Floats, y: Integers, count: int) -> Floats:
    """(count, features); NaN for a source with no reading."""
    order = np.argsort(y, kind="stable")
    present, starts, sizes = np.unique(y[order], return_index=True, return_counts=True)
    means = np.full((count, x.shape[1]), np.nan)
    means[present] = np.add.reduceat(x[order], starts, dtype=np.float64) / sizes[:, None]
    return means


def scatter(x: Floats, y: Integers, *, count: int | None = None) -> Scatter:
    """`x` is (readings, features) and `y` each reading's source. `count` may include sources that `y` lacks."""
    means = source_means(x, y, int(y.max()) + 1 if count is None else count)
    residuals = x - means[y]
    features, freedom = x.shape[1], len(x) - len(np.unique(y))
    lengths = (residuals**2).sum(axis=1)
    total = float(x.var(axis=0, dtype=np.float64).sum())
    if not freedom or lengths.mean() <= total * NEGLIGIBLE**2:
        # Nothing shows how a source varies, so the nearest mean decides.
        return Scatter(means, np.zeros((features, 0)), np.zeros(0), total / features or 1.0, 1.0)
    directions, values = principal_axes(residuals)
    norm = float((values**2).sum())
    noise = ((lengths**2).sum() - norm / len(x)) * len(x) / freedom
    structure = norm - values.sum() ** 2 / features
    shrinkage = min(noise / structure, 1.0) if structure > 0 and freedom > 1 else 1.0
    return Scatter(means, directions, values / freedom, float(values.sum()) / freedom / features, float(shrinkage))


def fit_discriminant(
    x: Floats, y: Integers, *, count: int | None = None, shrinkage: float | None = None
) -> Discriminant:
    return scatter(x, y, count=count).discriminant(shrinkage)
