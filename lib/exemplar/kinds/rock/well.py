"""A collection as a well: its sources in order of depth, the stretch that each stands for, and the open hole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.rock.depths import parse_depth, reference_depth, refuse_thousands
from exemplar.learning.splits import Indices
from exemplar.options import Settings
from exemplar.records import Measurement

Floats = NDArray[np.floating[Any]]
Hole = tuple[float, float]  # casing shoe and bit, in metres

CREDIBLE = 0.9
WHOLE_HOLE: Hole = (0.0, np.inf)


@dataclass(frozen=True)
class Well:
    labels: list[str]  # shallowest first
    spans: Floats  # (sources, 2): the top and base of each one's references, in metres

    @classmethod
    def of(cls, references: Sequence[Measurement]) -> Self:
        spans: dict[str, tuple[float, float]] = {}
        for each in references:
            top, base = reference_depth(each).metres
            known = spans.get(each.label, (top, base))
            spans[each.label] = min(top, known[0]), max(base, known[1])
        labels = sorted(spans, key=lambda label: (sum(spans[label]), label))
        return cls(labels, np.array([spans[label] for label in labels]).reshape(-1, 2))

    @classmethod
    def restore(cls, model: Mapping[str, Any]) -> Self:
        return cls(model["labels"], model["spans"])

    def stored(self) -> dict[str, Any]:
        return {"labels": self.labels, "spans": self.spans}

    @cached_property
    def index(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def middles(self) -> Floats:
        return self.spans.mean(axis=1)

    @cached_property
    def spacing(self) -> float:
        steps = np.diff(np.unique(self.middles))
        return float(np.median(steps)) if steps.size else 1.0

    @cached_property
    def stretches(self) -> Floats:
        """(sources, 2): each reaches halfway to its neighbours, but no more than the usual spacing into a gap."""
        tops, bases = self.spans.T
        below, above = np.append(np.unique(tops), np.inf), np.append(-np.inf, np.unique(bases))
        point = tops == bases
        # A point's neighbour lies strictly beyond it; an interval's may begin where it ends.
        down = below[np.searchsorted(below, np.where(point, np.nextafter(bases, np.inf), bases))] - bases
        up = tops - above[np.searchsorted(above, np.where(point, tops, np.nextafter(tops, np.inf))) - 1]
        gaps = np.column_stack([up, down])
        reach = np.where(np.isinf(gaps), point[:, None] * self.spacing / 2, np.minimum(gaps / 2, self.spacing))
        return np.maximum(self.spans + reach * [-1, 1], 0).round(4)

    def within(self, hole: Hole) -> NDArray[np.bool_]:
        """The sources whose stretch reaches into the open hole."""
        return (self.stretches[:, 1] > hole[0]) & (self.stretches[:, 0] < hole[1])

    def intervals(self, chosen: NDArray[Any], hole: Hole) -> list[list[float]]:
        """The stretches of these sources inside the open hole, joined where they touch."""
        joined: list[list[float]] = []
        for top, base in sorted(np.clip(self.stretches[chosen], *hole).tolist()):
            if joined and top <= joined[-1][1] + 1e-3:
                joined[-1][1] = max(joined[-1][1], base)
            else:
                joined.append([top, base])
        return joined

    def name(self, label: str) -> str:
        """A source as a sentence names it: with its depth and unit."""
        top, base = self.spans[self.index[label]]
        depth = name_interval(top, base)
        plain = label.replace(".", "").replace("-", "").removesuffix("m").strip().isdigit()
        return depth if plain and (written := parse_depth(label)) and written.top == top else f"{label} at {depth}"


def credible(probabilities: Floats) -> NDArray[np.intp]:
    """The fewest sources that hold 90% of the probability."""
    order = np.argsort(-probabilities, kind="stable")
    return order[: np.searchsorted(np.cumsum(probabilities[order]), CREDIBLE) + 1]


def depth_folds(sources: NDArray[Any], count: int) -> list[tuple[Indices, Indices]]:
    """Training and test indices that hold out whole depths, evenly spaced so that their neighbours stay."""
    tests = (sources % count == fold for fold in range(count))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests if test.any() and not test.all()]


def pairs_won(scores: Floats, truth: NDArray[Any]) -> Floats:
    """For each item, the share of other depths that its own outscores; a tie is half. NaN where there is no choice."""
    own = scores[np.arange(len(truth)), truth][:, None]
    rivals = np.isfinite(scores).sum(axis=1) - 1
    won = (np.isfinite(scores) & (scores < own)).sum(axis=1) + ((scores == own).sum(axis=1) - 1) / 2
    return np.where(np.isfinite(own[:, 0]) & (rivals > 0), won / np.maximum(rivals, 1), np.nan)


def open_hole(settings: Settings) -> Hole:
    shoe, bit = _limit(settings, "casing_shoe", WHOLE_HOLE[0]), _limit(settings, "bit", WHOLE_HOLE[1])
    if shoe >= bit:
        raise InputError(f"the casing shoe, at {shoe:g} m, must lie above the bit, at {bit:g} m")
    return shoe, bit


def name_interval(top: float, base: float) -> str:
    shallow, deep = (f"{round(depth, 2):.10g}" for depth in (top, base))
    return f"{shallow} m" if shallow == deep else f"{shallow} to {deep} m"


def _limit(settings: Settings, name: str, otherwise: float) -> float:
    text = settings.get(name)
    if not text:
        return otherwise
    depth = parse_depth(text)
    if depth is None or not depth.unit or depth.top != depth.base:
        raise InputError(
            f"the {name.replace('_', ' ')} needs one depth with its unit, such as 2400m or 7870ft, not '{text}'"
        )
    refuse_thousands(text, depth)
    return depth.metres[0]
