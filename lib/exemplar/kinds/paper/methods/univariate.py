"""The published simple rule: compare only the third strongest mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exemplar.evidence.training import Indices, Training
from exemplar.kinds.paper.marks import BIN, Floats
from exemplar.kinds.paper.marks.overlay import kernel
from exemplar.kinds.paper.methods.ranks import RankMethod, rank_points, ranked_references
from exemplar.options import Settings
from exemplar.records import Exhibit, Measurement, Progress, References

RANK = 3
VARIANCE = 0.5**2  # bins squared
BY_CHANCE = 1e-4  # the density, a square bin, with which floc or another mark takes that rank


@dataclass(frozen=True)
class ThirdMarks:
    marks: Floats
    lots: Indices


class Univariate(RankMethod):
    summary = (
        "The published simple rule: the lot whose readings most often have the same third strongest mark, on either "
        "face. It fails where ranks swap."
    )

    def learn(self, training: Training, settings: Settings, progress: Progress, tuned: object = None) -> ThirdMarks:
        return ThirdMarks(_third_marks(training.measurements), training.y)

    def rank(self, learned: ThirdMarks, readings: Sequence[Measurement], settings: Settings) -> Floats:
        """How densely each lot's readings lie around each mark."""
        near = (
            kernel(np.square(learned.marks - mark).sum(axis=1), np.array(VARIANCE)) for mark in _third_marks(readings)
        )
        return np.log(
            np.array([np.bincount(learned.lots, each) for each in near]) / np.bincount(learned.lots) + BY_CHANCE
        )

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.maps import rank_map

        return [rank_map(ranked_references(references).measurements, RANK)]


def _third_marks(readings: Sequence[Measurement]) -> Floats:
    """In bins, with both faces folded together."""
    return np.abs(rank_points(readings, RANK)[:, -1]) / BIN
