"""How far a signature's patches are from a writer's, beside how far the writer's own are from each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from exemplar.evidence.training import Floats, Indices
from exemplar.kinds.signature.methods.patches import SHAPE, Patches, patches, unit
from exemplar.kinds.signature.reading.writing import Writing

Costs = Floats

# These were tuned on the calibration writers, with `benchmarks/signature.py` and `signature_faults.py`.
DISPLACEMENT = 0.15  # the cost of finding a patch's twin one `SIZE` away
NEAREST_SHARE = 0.4  # of the references; a writer may have more than one way of signing
SPREAD_WEIGHT = 0.5  # a handful of references tells the writer's variation only roughly
LEAST_SPREAD, LEAST_SHAPE_SPREAD = 0.4, 0.27  # of the steadiest writer; below these, the spread counts in full
BLUNTNESS_WEIGHT = 0.33
LEAST_TURN, TURNS_TRIED = 5, 3  # degrees, and steps towards the best fit
SKEWED_AXIS = 15  # degrees between the long axes, from which laying one along the other is tried
TURN_GAIN = 0.95  # a turn must bring the cost down to this share: slope is a habit too


@dataclass(frozen=True)
class Match:
    score: float
    turn: float  # degrees anticlockwise
    order: Indices  # the references, nearest first
    patches: Patches
    costs: Costs  # of each patch


@dataclass(frozen=True)
class _Prepared:
    """`rows` of one times `columns` of another is the cost between each two of their patches."""

    patches: Patches
    rows: NDArray[np.float32]
    columns: NDArray[np.float32]


class Variation:
    """A writer's references, compared by shape and pressure, or by shape alone."""

    def __init__(self, references: Sequence[Writing], *, shape_only: bool = False) -> None:
        self._writings, self._values, count = references, SHAPE if shape_only else None, len(references)
        self._least_spread = float(np.log(LEAST_SHAPE_SPREAD if shape_only else LEAST_SPREAD))
        self._bluntness_weight = 0 if shape_only else BLUNTNESS_WEIGHT
        self._bluntness = np.array([each.bluntness for each in references])
        plain = [patches(each, 0) for each in references]
        vectors = np.concatenate([each.vectors[:, : self._values] for each in plain])
        # What every patch of this signature has in common, an imitation has too; whitening plays it down.
        self._mean = vectors.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(vectors.T, dtype=np.float32))
        self._whitening = (axes / np.sqrt(variances + variances.mean() + 1e-9)).astype(np.float32)
        self._references = [self._prepared(each) for each in plain]
        self._among: dict[tuple[int, int], Costs] = {}
        self.distances = np.zeros((count, count))  # between each two references
        for one, other in combinations(range(count), 2):
            pair = self._among[one, other], self._among[other, one] = _costs(
                *(self._references[n] for n in (one, other))
            )
            self.distances[one, other] = self.distances[other, one] = _mean(pair)
        self._typical = np.argsort(self.distances.sum(axis=1))[:2]
        others = [[other for other in range(count) if other != one] for one in range(count)]
        self._totals = [np.sum([self._among[one, other] for other in others[one]], axis=0) for one in range(count)]
        held = [self._held_out(one, others[one]) for one in range(count) if count > 1]
        self._spread = float(np.mean([distance for distance, _ in held] or self._least_spread))
        blunter = [self._bluntness[one] - self._bluntness[others[one]].mean() for one in range(len(held))]
        # Each against the others.
        self.own: Floats = np.array([self._score(each[0], more) for each, more in zip(held, blunter, strict=True)])
        self.typical_costs: Costs = np.concatenate([costs for _, costs in held] or [np.empty(0)])

    def match(self, questioned: Writing, turn: float | None = None) -> Match:
        """At this turn, or else at the one that fits best."""
        turn = self._best_turn(questioned) if turn is None else turn
        own, count = self._turned(questioned, turn), len(self._references)
        pairs = [_costs(own, each) for each in self._references]
        distance, costs = _distance(pairs, [total / (count - 1) if count > 1 else None for total in self._totals])
        score = self._score(distance, questioned.bluntness - float(self._bluntness.mean()))
        return Match(score, turn, np.argsort([_mean(pair) for pair in pairs]), own.patches, costs)

    def _best_turn(self, questioned: Writing) -> float:
        """Tries each quarter turn, upright and along the writer's axis, and then follows the patches' twins."""
        skew = round((questioned.axis - self._writings[self._typical[0]].axis + 45) % 90 - 45)
        starts = [
            start + quarter for start in {0, skew if abs(skew) > SKEWED_AXIS else 0} for quarter in range(0, 360, 90)
        ]
        # One reference and a third of the patches are enough to tell these apart.
        columns = self._references[self._typical[0]].columns
        turn = min(starts, key=lambda start: (self._turned(questioned, start, 3).rows @ columns).min(axis=1).mean())
        fits = {each: self._fit(questioned, each) for each in {0, turn}}
        for _ in range(TURNS_TRIED):
            cost, further = fits[turn]
            if abs(further) < LEAST_TURN:
                break
            fits[turn + further] = self._fit(questioned, turn + further)
            if fits[turn + further][0] >= cost:
                break
            turn += further
        return (turn + 180) % 360 - 180 if fits[turn][0] < TURN_GAIN * fits[0][0] else 0

    def _fit(self, questioned: Writing, turn: int) -> tuple[float, int]:
        """The cost at this turn, and the further turn that would lay its patches on their twins."""
        own, total, twist = self._turned(questioned, turn), 0.0, 0j
        for reference in (self._references[each] for each in self._typical):
            costs = own.rows @ reference.columns
            twins = costs.argmin(axis=1)
            least = costs[np.arange(len(twins)), twins]
            total += least.mean() + costs.min(axis=0).mean()
            here, there = (each @ (1, 1j) for each in (own.patches.places, reference.patches.places[twins]))
            twist += (here * there.conj()) @ (1 - least).clip(0) ** 2
        return total, round(float(np.angle(twist, deg=True)))

    def _held_out(self, one: int, others: Sequence[int]) -> tuple[float, Costs]:
        rest = len(others) - 1
        usual = [(self._totals[other] - self._among[other, one]) / rest if rest else None for other in others]
        return _distance([(self._among[one, other], self._among[other, one]) for other in others], usual)

    def _turned(self, writing: Writing, turn: float, step: int = 1) -> _Prepared:
        quarters, rest = divmod(turn + 45, 90)
        plain = patches(writing, rest - 45)
        some = Patches(plain.places[::step], plain.vectors[::step], plain.origins[::step])
        return self._prepared(some.quarter_turned(int(quarters)) if quarters % 4 else some)

    def _prepared(self, plain: Patches) -> _Prepared:
        vectors = unit((plain.vectors[:, : self._values] - self._mean) @ self._whitening)
        both = np.hstack([vectors, (2 * DISPLACEMENT) ** 0.5 * plain.places], dtype=np.float32)
        own = 0.5 + DISPLACEMENT * (plain.places**2).sum(axis=1, keepdims=True, dtype=np.float32)
        ones = np.ones_like(own)
        return _Prepared(plain, np.hstack([-both, own, ones]), np.hstack([both, ones, own]).T)

    def _score(self, distance: float, blunter: float) -> float:
        usual = self._spread - (1 - SPREAD_WEIGHT) * max(self._spread, self._least_spread)
        return usual - distance - self._bluntness_weight * blunter


def _costs(one: _Prepared, other: _Prepared) -> tuple[Costs, Costs]:
    """For each patch of each, the cost of its best twin in the other: their cosine distance, and how far it lies."""
    costs = one.rows @ other.columns
    return costs.min(axis=1).clip(1e-3), costs.min(axis=0).clip(1e-3)


def _mean(pair: tuple[Costs, Costs]) -> float:
    return float(pair[0].mean() + pair[1].mean()) / 2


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
