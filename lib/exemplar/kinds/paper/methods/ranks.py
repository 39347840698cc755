"""What the published methods share: they read a sensor's ranks as fixed columns."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.paper.marks import Floats, is_scan
from exemplar.kinds.paper.marks.catalogue import Catalogue, Learner
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.marks.weighing import Limits, weigh
from exemplar.kinds.paper.methods.lattice import set_limits, to_finding
from exemplar.learning.calibration import Calibration, Scores
from exemplar.options import Settings
from exemplar.records import Finding, Measurement, Model, Progress, References

FEWEST_RANKS = 3
NEEDS_RANKS = (
    f"this method needs a sensor reading with at least {FEWEST_RANKS} marks; the lattice method takes any sheet"
)


def has_ranks(measurement: Measurement) -> bool:
    return not is_scan(measurement.features) and len(measurement.features["points"]) >= FEWEST_RANKS


def ranked_readings(measurements: Sequence[Measurement]) -> list[Measurement]:
    readings = [each for each in measurements if has_ranks(each)]
    if len({each.label for each in readings}) < 2:
        raise InputError("this method needs sensor readings of at least two lots; the lattice method also takes scans")
    return readings


def rank_points(readings: Sequence[Measurement], ranks: int) -> Floats:
    """(readings, ranks, 2), NaN where a reading has fewer marks."""
    points = np.full((len(readings), ranks, 2), np.nan)
    for row, each in zip(points, readings, strict=True):
        row[: len(each.features["points"])] = each.features["points"][:ranks]
    return points


class RankMethod(Method):
    """Its own scores order the lots. The lots' patterns, which dating needs anyway, veto an unsafe verdict."""

    citation = "Lee et al. 2025, BioResources 20(4), 9208-9225, doi:10.15376/biores.20.4.9208-9225"

    @abstractmethod
    def learn(self, readings: Sequence[Measurement], settings: Settings, progress: Progress) -> Model:
        """The method's own model, with its `labels` and its calibration."""

    @abstractmethod
    def score(self, model: Model, readings: Sequence[Measurement], settings: Settings) -> Scores: ...

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        measurements = references.select()
        model = self.learn(ranked_readings(measurements), settings, progress)
        learner = Learner(measurements)
        catalogue = learner.catalogue()
        return model | catalogue.stored() | set_limits(learner, catalogue).stored()

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        catalogue, limits = Catalogue.restore(model), Limits.restore(model)
        # How far a sheet is from every lot is for the patterns to say: a low score here is often just floc at rank 3.
        calibration = replace(Calibration.restore(model), far=None)
        usable = [each for each in questioned if has_ranks(each)]
        scores = self.score(model, usable, settings) if usable else Scores(np.empty((0, 1)))
        findings = iter(calibration.findings([each.item for each in usable], model["labels"], scores, word="lot"))
        return [
            _checked(next(findings), each, catalogue, limits) if has_ranks(each) else InputError(NEEDS_RANKS, each.item)
            for each in questioned
        ]


def _checked(finding: Finding, sheet: Measurement, catalogue: Catalogue, limits: Limits) -> Finding:
    weighing = weigh(to_sheets([sheet.features]), catalogue)
    by_marks, first = to_finding(sheet, weighing, catalogue.labels, limits), finding.candidates[0].label
    if by_marks.verdict == "no match":
        return replace(finding, verdict="no match", reason=by_marks.reason)
    if first in by_marks.details["indistinguishable"]:
        details = {"indistinguishable": by_marks.details["indistinguishable"]}
        return replace(finding, verdict="inconclusive", reason=by_marks.reason, details=details)
    if finding.verdict == "match" and weighing.agreeing[weighing.lots == catalogue.numbers[first]].sum() < 2:
        reason = f"The ranks point to {first}, but the sheet shares no telling mark with it, so this may be floc noise."
        return replace(finding, verdict="inconclusive", reason=reason)
    return finding
