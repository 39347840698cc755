"""The light classifier over frozen features: a discriminant that learns from every view what to ignore."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from exemplar.evidence.rounds import folds
from exemplar.evidence.training import Floats, Indices, places_within
from exemplar.kinds.wood.methods.base import unit
from exemplar.learning.discriminant import Discriminant, fit_discriminant

# Both were chosen by cross-validation among the references of real end grain.
SHRINKAGE = 0.5
REMAINDER_WORTH = 16  # all the directions in which species do not differ count as this many of those in which they do
NO_REMAINDER = 1e-3  # only rounding is left where there are more species than features
FOLDS = 5
POOR_SHARE = 0.01
MOST_FITTED = 2500  # images; more add little


@dataclass(frozen=True)
class Tuning:
    """What held-out references show. The defaults serve where none can be held out."""

    balance: float = 1e-3  # brings the remainder to the size of one direction's distance from the true species
    poor: float = -np.inf  # the closeness that only POOR_SHARE of them fall under


@dataclass(frozen=True)
class Classifier:
    spread: Floats  # of each feature
    discriminant: Discriminant

    @classmethod
    def of(cls, views: Sequence[Floats], y: Indices) -> Self:
        """`views` holds (views, features) for each image. Of very many images, each species gives its first."""
        order = np.argsort(y, kind="stable")
        place = places_within(y[order])
        kept = order[place <= np.sort(place)[:MOST_FITTED][-1]].tolist()
        rows = np.concatenate([views[row] for row in kept], dtype=np.float32)
        spread = rows.std(axis=0) + 1e-4
        of_row = np.repeat(y[kept], [len(views[row]) for row in kept])
        return cls(spread, fit_discriminant(rows / spread, of_row, shrinkage=SHRINKAGE))

    def place(self, features: Floats) -> Floats:
        return self.discriminant.project(features / self.spread)

    def distances(self, features: Floats) -> tuple[Floats, Floats, int]:
        """Squared: from each species along the directions in which they differ, along all others, and their count."""
        scaled, model = features / self.spread, self.discriminant
        return model.distances(scaled), model.remainder(scaled), int(model.axes.any(axis=0).sum())

    def bearings(self, features: Floats) -> Floats:
        """(images, species): the cosine between an image and a species, seen from the middle of the collection.

        Another camera weakens all of a species' traits, which draws an image to the middle but keeps its bearing.
        """
        return unit(self.place(features)) @ unit(self.discriminant.means).T

    def direction(self, species: int) -> Floats:
        """The change of features that speaks for one species against the collection as a whole."""
        return self.discriminant.axes @ self.discriminant.means[species] / self.spread


def closeness(along: Floats, remainder: Floats, axes: int, balance: float) -> Floats:
    """(images, species). The logarithm gives heavy tails: an image far from every species leads for none by much."""
    return -np.log((along + REMAINDER_WORTH * balance * remainder[:, None]) / (axes + REMAINDER_WORTH) + 1e-9)


def pooled(views: Sequence[Floats]) -> Floats:
    """Each image's features: the mean of its views."""
    return np.array([each.mean(axis=0, dtype=np.float32) for each in views])


def tune(views: Sequence[Floats], y: Indices, groups: Indices) -> Tuning:
    features, own, found = pooled(views), [], []
    for train, test in folds(y, groups, FOLDS):
        along, remainder, axes = Classifier.of([views[row] for row in train], y[train]).distances(features[test])
        own.append(along[np.arange(len(test)), y[test]] / max(axes, 1))
        found.append((along, remainder, axes))
    if not found:
        return Tuning()
    each, remainders = np.concatenate(own), np.concatenate([remainder for _, remainder, _ in found])
    usable = (each > 0) & (remainders > NO_REMAINDER)
    balance = float(np.median(each[usable]) / np.median(remainders[usable])) if usable.any() else Tuning.balance
    fits = np.concatenate([closeness(*distances, balance).max(axis=1) for distances in found])
    return Tuning(balance, float(np.quantile(fits, POOR_SHARE)))
