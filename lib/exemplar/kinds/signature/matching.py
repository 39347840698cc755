"""How far a signature's patches are from a writer's, beside how far the writer's own are from each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.strokes import Patches, patches, unit
from exemplar.kinds.signature.writing import Writing
from exemplar.learning.likelihood import Floats

Costs = Floats

DISPLACEMENT = 0.09  # the cost of finding a patch's twin one `SIZE` away
NEAREST_SHARE = 0.4  # of the references; a writer may have more than one way of signing
SPREAD_WEIGHT = 0.6  # a handful of references tells the writer's variation only roughly
LEAST_SPREAD = 0.28  # that of the steadiest writer calibrated on; below it, the spread counts in full
TURN_STEP, MOST_TURN = 5, 30  # degrees
TURN_GAIN = 0.94  # a turn must bring the cost down to this share: slope is a habit too


@dataclass(frozen=True)
class Match:
    score: float
    turn: float
    order: NDArray[np.intp]  # the references, nearest first
    patches: Patches
    costs: Costs  # of each patch


class StrokeProfile:
    """A writer's references. `own` is the score of each against the others."""

    def __init__(self, references: Sequence[Writing]) -> None:
        plain = [patches(each, 0) for each in references]
        vectors = np.concatenate([each.vectors for each in plain])
        # What every patch of this signature has in common, an imitation has too; whitening plays it down.
        self._mean = vectors.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        self._whitening = (axes / np.sqrt(variances + variances.mean() + 1e-9)).astype(np.float32)
        self._references = [self._whitened(each) for each in plain]
        count = len(references)
        self._among: dict[tuple[int, int], Costs] = {}
        for one, other in combinations(range(count), 2):
            self._among[one, other], self._among[other, one] = _costs(self._references[one], self._references[other])
        others = [[other for other in range(count) if other != one] for one in range(count)]
        self._totals = [np.sum([self._among[one, other] for other in others[one]], axis=0) for one in range(count)]
        self._spread = float(np.log(LEAST_SPREAD))
        self.own: Floats = np.empty(0)
        self.typical_costs: Costs = np.empty(0)
        if count > 1:
            held = [self._held_out(one, others[one]) for one in range(count)]
            self._spread = float(np.mean([distance for distance, _ in held]))
            self.own = np.array([self._score(distance) for distance, _ in held])
            self.typical_costs = np.concatenate([costs for _, costs in held])

    def score(self, questioned: Writing) -> float:
        return self.match(questioned).score

    def match(self, questioned: Writing) -> Match:
        count = len(self._references)
        own = self._whitened(patches(questioned, 0))
        pairs = [_costs(own, each) for each in self._references]
        order = np.argsort([there.mean() + back.mean() for there, back in pairs])
        if turn := self._best_turn(questioned, order[:2]):
            own = self._whitened(patches(questioned, turn))
            pairs = [_costs(own, each) for each in self._references]
            order = np.argsort([there.mean() + back.mean() for there, back in pairs])
        usual = [self._totals[one] / (count - 1) if count > 1 else None for one in range(count)]
        distance, costs = _distance(pairs, usual)
        return Match(self._score(distance), turn, order, own, costs)

    def _best_turn(self, questioned: Writing, nearest: NDArray[np.intp]) -> float:
        """Walks away from upright in the direction that fits better, for as long as the fit improves."""

        def cost(turn: float) -> float:
            turned = self._whitened(patches(questioned, turn))
            return float(sum(side.mean() for one in nearest for side in _costs(turned, self._references[one])))

        costs = {turn: cost(turn) for turn in (0, -TURN_STEP, TURN_STEP)}
        while abs(best := min(costs, key=costs.__getitem__)) == max(map(abs, costs)) < MOST_TURN:
            further = best + (TURN_STEP if best > 0 else -TURN_STEP)
            costs[further] = cost(further)
        return best if costs[best] < TURN_GAIN * costs[0] else 0

    def _held_out(self, one: int, others: Sequence[int]) -> tuple[float, Costs]:
        rest = len(others) - 1
        usual = [(self._totals[other] - self._among[other, one]) / rest if rest else None for other in others]
        return _distance([(self._among[one, other], self._among[other, one]) for other in others], usual)

    def _whitened(self, plain: Patches) -> Patches:
        return replace(plain, vectors=unit((plain.vectors - self._mean) @ self._whitening))

    def _score(self, distance: float) -> float:
        return self._spread - distance - (1 - SPREAD_WEIGHT) * max(self._spread, float(np.log(LEAST_SPREAD)))


def _costs(one: Patches, other: Patches) -> tuple[Costs, Costs]:
    """For each patch of each, the cost of its best twin in the other."""
    own, their = (DISPLACEMENT * (each.places**2).sum(axis=1) for each in (one, other))
    likeness = one.vectors @ other.vectors.T + 2 * DISPLACEMENT * one.places @ other.places.T
    costs = 1 + own[:, None] + their - likeness
    return costs.min(axis=1).clip(1e-3), costs.min(axis=0).clip(1e-3)


def _distance(pairs: Sequence[tuple[Costs, Costs]], usual: Sequence[Costs | None]) -> tuple[float, Costs]:
    """The log distance, from what the signature has that the references lack, and from what it lacks of theirs.

    `usual` is how well the writer repeats each patch of each reference: missing a steady one costs more.
    """
    added = _nearest(np.array([there for there, _ in pairs]))
    missed = [
        back.mean() if steady is None else (back / (steady / steady.mean() + 0.5)).mean() * 1.5
        for (_, back), steady in zip(pairs, usual, strict=True)
    ]
    return float(np.log(added.mean() * _nearest(np.array(missed))) / 2), added


def _nearest(costs: Costs) -> Costs:
    """The mean of the lowest `NEAREST_SHARE` along the first axis, which changes little with their number."""
    weights = (NEAREST_SHARE * len(costs) - np.arange(len(costs))).clip(0, 1)
    return (weights / weights.sum()).astype(np.float32) @ np.sort(costs, axis=0)
