"""The light classifier over frozen features: a discriminant that learns from every view what to ignore."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exemplar.learning.calibration import FEWEST_TRIALS, Scores
from exemplar.learning.discriminant import Discriminant, Floats, Integers, fit_discriminant
from exemplar.records import SEED, Progress, quiet

SHRINKAGE = 0.5
FOLDS = 5
# All the directions in which species do not differ count together as this many of those in which they do.
REMAINDER_WORTH = 16
NO_REMAINDER = 1e-3  # only rounding is left where there are more species than features
MOST_A_FOLD = 2500  # images that a fold is fitted on


@dataclass(frozen=True)
class Distances:
    """Of images from species, before they are weighed together."""

    along: Floats  # (images, species), squared, along the directions in which species differ
    remainder: Floats  # (images,), along all others
    axes: Floats  # (images,): how many directions of the first sort there were

    def balance(self, truth: Integers) -> float:
        """The factor that brings the remainder to the size of one direction's distance from the true species."""
        own = self.along[np.arange(len(truth)), truth] / np.maximum(self.axes, 1)
        known = np.isfinite(own) & (own > 0) & (self.remainder > NO_REMAINDER)
        return float(np.median(own[known]) / np.median(self.remainder[known])) if known.any() else 1e-3

    def foreign(self) -> float | None:
        """A remainder well beyond those of these images, where there are enough of them to say."""
        measured = self.remainder[self.remainder > NO_REMAINDER]
        if len(measured) < FEWEST_TRIALS:
            return None
        typical, high = np.quantile(measured, [0.5, 0.99])
        return float(max(2 * high - typical, 2 * typical))

    def scores(self, balance: float) -> Scores:
        # The logarithm gives heavy tails: an image far from every species leads for none of them by much.
        whole = self.along + REMAINDER_WORTH * balance * self.remainder[:, None]
        closeness = -np.log(whole / (self.axes[:, None] + REMAINDER_WORTH) + 1e-9)
        return Scores(closeness, closeness)


@dataclass(frozen=True)
class Classifier:
    spread: Floats  # of each feature
    discriminant: Discriminant

    def place(self, features: Floats) -> Floats:
        return self.discriminant.project(features / self.spread)

    def distances(self, features: Floats) -> Distances:
        scaled, model = features / self.spread, self.discriminant
        axes = np.full(len(scaled), float(model.axes.any(axis=0).sum()))
        return Distances(model.distances(scaled), model.remainder(scaled), axes)

    def bearings(self, features: Floats) -> Floats:
        """(images, species): the cosine between an image and a species, seen from the middle of the collection.

        Another camera weakens all of a species' traits, which draws an image to the middle but keeps its bearing.
        """
        places, means = self.place(features), self.discriminant.means
        return places @ means.T / (np.outer(np.linalg.norm(places, axis=1), np.linalg.norm(means, axis=1)) + 1e-9)

    def direction(self, species: int) -> Floats:
        """The change of features that speaks for one species against the collection as a whole."""
        return self.discriminant.axes @ self.discriminant.means[species] / self.spread

    def stored(self) -> dict[str, Any]:
        return {"spread": self.spread, **self.discriminant.stored()}

    @classmethod
    def restore(cls, model: Mapping[str, Any]) -> Classifier:
        return cls(model["spread"], Discriminant.restore(model))


def pooled(views: Sequence[Floats]) -> Floats:
    """Each image's features: the mean of its views."""
    return np.array([each.mean(axis=0, dtype=np.float32) for each in views])


def fit_classifier(views: Sequence[Floats], classes: Integers, count: int) -> Classifier:
    """`views` holds an array of (views, features) for each image."""
    rows = np.concatenate(views, dtype=np.float32)
    spread = rows.std(axis=0) + 1e-4
    of_row = np.repeat(classes, [len(each) for each in views])
    return Classifier(spread, fit_discriminant(rows / spread, of_row, count=count, shrinkage=SHRINKAGE))


def species_rounds(classes: Integers) -> list[tuple[Integers, Integers]]:
    """Whole species are left out in turn: a discriminant that has seen one sets it farther off than a stranger."""
    count = int(classes.max()) + 1
    turn = np.random.default_rng(SEED).permutation(count)[classes] % FOLDS
    return [(np.flatnonzero(turn != each), np.flatnonzero(turn == each)) for each in np.unique(turn) if count > 1]


def held_out(
    views: Sequence[Floats],
    classes: Integers,
    rounds: Sequence[tuple[Integers, Integers]],
    progress: Progress = quiet,
) -> Distances:
    """Each image's distances from the round that left it out; infinite for one that no round tests."""
    count, features = int(classes.max()) + 1, pooled(views)
    result = Distances(np.full((len(views), count), np.inf), np.zeros(len(views)), np.zeros(len(views)))
    for number, (train, test) in enumerate(rounds):
        progress(number / len(rounds), "Testing on held-out references")
        train = _sample(train, classes)
        found = fit_classifier([views[i] for i in train], classes[train], count).distances(features[test])
        result.along[test], result.remainder[test], result.axes[test] = found.along, found.remainder, found.axes
    return result


def _sample(indices: Integers, classes: Integers) -> Integers:
    """About `MOST_A_FOLD` of the images, taken from the species in turn so that none is lost."""
    order = np.random.default_rng(SEED).permutation(indices)
    order = order[np.argsort(classes[order], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return order[rank <= np.sort(rank)[:MOST_A_FOLD][-1]]
