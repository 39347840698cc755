"""What the published methods share: they read a sensor's ranks as fixed columns."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.checks import Check
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Indices, Training, in_content_order
from exemplar.kinds.paper.fabrics.catalogue import Catalogue, learn_catalogue, relearn
from exemplar.kinds.paper.marks import Floats, is_scan
from exemplar.kinds.paper.marks.align import pad
from exemplar.kinds.paper.methods.scoring import MERELY_POOR, MarkScores, pool_sheets, score_sheets
from exemplar.options import Settings
from exemplar.records import Measurement, Progress, References, quiet

FEWEST_RANKS = 3
NEEDS_RANKS = (
    f"this method needs a sensor reading with at least {FEWEST_RANKS} marks; the lattice method takes any sheet"
)


def has_ranks(measurement: Measurement) -> bool:
    return not is_scan(measurement.features) and len(measurement.features["points"]) >= FEWEST_RANKS


def ranked(training: Training) -> Training:
    readings = training.only(np.flatnonzero([has_ranks(each) for each in training.measurements]))
    if len(readings.labels) < 2:
        raise InputError("this method needs sensor readings of at least two lots; the lattice method also takes scans")
    return readings


def ranked_references(references: References) -> Training:
    return ranked(Training.of(in_content_order(references.select())))


def rank_points(readings: Sequence[Measurement], ranks: int) -> Floats:
    """(readings, ranks, 2), NaN where a reading has fewer marks."""
    points = pad([each.features["points"] for each in readings], np.nan)[:, :ranks]
    return np.pad(points, ((0, 0), (0, ranks - points.shape[1]), (0, 0)), constant_values=np.nan)


@dataclass(frozen=True)
class RankModel:
    learned: Any  # the method's own
    lots: Indices  # of the catalogue, for each lot that it knows
    catalogue: Catalogue


class RankMethod(Identifier[RankModel]):
    """Its own scores order the lots. The lots' patterns, which dating needs anyway, say how close each is."""

    citation = "Lee et al. 2025, BioResources 20(4), 9208-9225, doi:10.15376/biores.20.4.9208-9225"
    version = 2

    @abstractmethod
    def learn(self, training: Training, settings: Settings, progress: Progress, tuned: Any = None) -> Any:
        """`tuned` is what it learned from all the references, whose tuning it keeps."""

    @abstractmethod
    def rank(self, learned: Any, readings: Sequence[Measurement], settings: Settings) -> Floats:
        """(readings, lots): log likelihoods."""

    def fit(self, training: Training, settings: Settings, progress: Progress) -> RankModel:
        readings = ranked(training)
        return _model(self.learn(readings, settings, progress), readings, learn_catalogue(training))

    def refit(self, model: RankModel, training: Training, settings: Settings) -> RankModel:
        readings = ranked(training)
        return _model(
            self.learn(readings, settings, quiet, model.learned), readings, relearn(model.catalogue, training)
        )

    def adapt(self, model: RankModel, item: Measurement) -> Settings:
        if not has_ranks(item):
            raise InputError(NEEDS_RANKS)
        return {}

    def score(self, model: RankModel, questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        ranking = np.full((len(questioned), len(model.catalogue.labels)), -np.inf)
        if usable := [row for row, each in enumerate(questioned) if has_ranks(each)]:
            ranking[np.array(usable)[:, None], model.lots] = self.rank(
                model.learned, [questioned[n] for n in usable], settings
            )
        return [_reranked(*each) for each in zip(score_sheets(model.catalogue, questioned), ranking, strict=True)]

    def pool(self, model: RankModel, readings: Sequence[Measurement], scores: Sequence[Scores]) -> Scores:
        return pool_sheets(model.catalogue, readings, scores)

    def families(self, model: RankModel) -> Indices:
        return model.catalogue.families


def catalogue_of(model: Catalogue | RankModel) -> Catalogue:
    return model.catalogue if isinstance(model, RankModel) else model


def _model(learned: Any, readings: Training, catalogue: Catalogue) -> RankModel:
    return RankModel(learned, np.array([catalogue.numbers[label] for label in readings.labels]), catalogue)


def _reranked(by_marks: MarkScores, ranking: Floats) -> MarkScores:
    if ranking.max() == -np.inf:  # a held-out scan, in a collection that has both
        return replace(by_marks, ranking=ranking, checks=(Check.declining("no ranks", NEEDS_RANKS),))
    # Floc at rank 3 often puts a wrong lot first. That is no match, but neither does it exclude the lot that fits.
    closeness = np.maximum(by_marks.fits, min(by_marks.fits.max(), MERELY_POOR))
    return replace(by_marks, ranking=ranking, closeness=closeness)
