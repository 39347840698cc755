"""The published simple rule: compare only the third strongest mark."""

from collections.abc import Sequence

import numpy as np

from exemplar.kinds.paper.marks import BIN, Floats
from exemplar.kinds.paper.marks.align import Bools, Ints
from exemplar.kinds.paper.marks.overlay import kernel
from exemplar.kinds.paper.methods.ranks import RankMethod, rank_points, ranked_readings
from exemplar.learning.calibration import Scores, calibrate
from exemplar.learning.splits import specimen_groups
from exemplar.options import Settings
from exemplar.records import SEED, Exhibit, Measurement, Model, Progress, References

RANK = 3
VARIANCE = 0.5**2  # bins squared
MOST_TRIALS = 500


class Univariate(RankMethod):
    summary = (
        "The published simple rule: the lot whose readings most often have the same third strongest mark, on either "
        "face. It fails where ranks swap."
    )

    def learn(self, readings: Sequence[Measurement], settings: Settings, progress: Progress) -> Model:
        labels, lots = np.unique([each.label for each in readings], return_inverse=True)
        marks, groups = _third_marks(readings), specimen_groups(readings)[0]
        tried = np.random.default_rng(SEED).permutation(len(readings))[:MOST_TRIALS]
        held_out = np.array([_log_density(marks[row], marks, lots, groups != groups[row]) for row in tried])
        calibration = calibrate(Scores(held_out), lots[tried])
        return {"labels": labels.tolist(), "third_marks": marks, "third_lots": lots, **calibration.stored()}

    def score(self, model: Model, readings: Sequence[Measurement], settings: Settings) -> Scores:
        marks, lots = model["third_marks"], model["third_lots"]
        every = np.ones(len(lots), dtype=bool)
        return Scores(np.array([_log_density(mark, marks, lots, every) for mark in _third_marks(readings)]))

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.maps import rank_map

        return [rank_map(ranked_readings(references.select()), RANK)]


def _third_marks(readings: Sequence[Measurement]) -> Floats:
    """In bins, with both faces folded together."""
    return np.abs(rank_points(readings, RANK)[:, -1]) / BIN


def _log_density(mark: Floats, marks: Floats, lots: Ints, counted: Bools) -> Floats:
    """How densely each lot's counted readings lie around a mark; minus infinity for a lot with none."""
    near = kernel(np.square(marks - mark).sum(axis=1), np.array(VARIANCE))
    with np.errstate(divide="ignore"):
        return np.log(np.bincount(lots, near * counted) / np.maximum(np.bincount(lots, counted), 1))
