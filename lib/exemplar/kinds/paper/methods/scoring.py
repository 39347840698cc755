"""What a sheet's marks say of each lot, whichever method ranks the lots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exemplar.evidence.shortlists.method import Scores
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.fabrics.weighing import Weighed, weigh
from exemplar.kinds.paper.marks.sheets import Sheets, to_sheets
from exemplar.kinds.paper.methods.checks import NO_MARKS, ONE_FACE, SLIGHT, sheet_checks
from exemplar.records import Measurement

FITS = np.log(3)  # the log odds from which a sheet is taken to fit a lot, if not yet to match it
MERELY_POOR = -2.0  # the least log odds of a sheet that lacks a lot's marks but shows few others
UNSCORED = 50.0  # by which a lot that the index passed over trails the rest
MARKS_A_STRAY = 6  # agreeing marks for each that the lot lacks, for a sheet to be accused
SHEETS_AT_ONCE = 2000


@dataclass(frozen=True)
class MarkScores(Scores):
    """The best `closeness` is the log odds of a sampled fabric against all others. The rest trail it by score."""

    unexplained: bool = False  # the sheet shows clear marks that the closest lot lacks
    both_faces: bool = False


def score_sheets(catalogue: Catalogue, questioned: Sequence[Measurement]) -> Iterator[MarkScores]:
    for start in range(0, len(questioned), SHEETS_AT_ONCE):
        sheets = to_sheets([each.features for each in questioned[start : start + SHEETS_AT_ONCE]])
        for row, weighed in enumerate(weigh(sheets, catalogue)):
            yield _scores(catalogue, sheets[[row]], weighed)


def _scores(catalogue: Catalogue, sheet: Sheets, weighed: Weighed) -> MarkScores:
    count, agreeing = len(catalogue.labels), int(weighed.agreeing[0])
    details: dict[str, Any] = {
        "marks_agreeing": agreeing,
        "telling_marks": weighed.telling,
        "marks_unexplained": weighed.stray,
    }
    if np.isnan(sheet.marks).all():
        details |= {"indistinguishable": [], "unsampled_probability": None}
        return MarkScores(np.full(count, -np.inf), np.full(count, MERELY_POOR), (NO_MARKS,), details)
    ranking = np.full(count, weighed.scores[-1] - UNSCORED)
    np.maximum.at(ranking, catalogue.patterns.lot[weighed.rows], weighed.scores)
    ranking = ranking.round(6)
    odds = ranking + round(weighed.odds - weighed.scores[0], 6)
    if weighed.stray <= sheet.scanned[0] or 2 * weighed.stray < agreeing:  # one mark of a scan may be the felt's
        odds += max(0, MERELY_POOR - odds.max())
    checks = sheet_checks(catalogue, sheet, weighed, fits=odds.max() > FITS)
    scores = MarkScores(ranking, odds, tuple(checks), details, weighed.stray * MARKS_A_STRAY > agreeing)
    return _with_details(catalogue, scores)


def pool_sheets(catalogue: Catalogue, readings: Sequence[Measurement], singles: Sequence[Scores]) -> MarkScores:
    """The mean of an object's readings. A lot that was read on one face is held against that face alone."""
    scores = [each for each in singles if isinstance(each, MarkScores)]
    rankings, fits = np.array([each.ranking for each in scores]), np.array([each.fits for each in scores])
    one_face = np.zeros(fits.shape, dtype=bool)
    for row, each in zip(one_face, scores, strict=True):
        row[[catalogue.numbers[lot] for check in each.checks if check.name == ONE_FACE for lot in check.sources]] = True
    counts = ~(one_face & (fits <= FITS) & (fits > FITS).any(axis=0))
    ranking, odds = (np.where(counts, each, 0).sum(axis=0) / counts.sum(axis=0) for each in (rankings, fits))

    best = ranking.argmax()
    clearest = scores[int(fits[:, best].argmax())]
    both_faces = len({each.columns.get("side", "").casefold() for each in readings} - {""}) > 1
    checks = tuple(each for each in clearest.checks if not (both_faces and each.name == ONE_FACE))
    unexplained = [each.unexplained for each, counted_in in zip(scores, counts[:, best], strict=True) if counted_in]
    pooled = MarkScores(ranking, odds, checks, clearest.details, 2 * sum(unexplained) >= len(unexplained), both_faces)
    return _with_details(catalogue, pooled) if ranking[best] > -np.inf else pooled


def _with_details(catalogue: Catalogue, scores: MarkScores) -> MarkScores:
    alike = catalogue.families == catalogue.families[scores.fits.argmax()]
    slight = [catalogue.numbers[lot] for check in scores.checks if check.name == SLIGHT for lot in check.sources]
    alike[slight] = scores.fits[slight] > -FITS
    family = np.flatnonzero(alike).tolist()
    details = {
        "indistinguishable": sorted(catalogue.labels[lot] for lot in family) if len(family) > 1 else [],
        "unsampled_probability": round(float(np.exp(-np.logaddexp(0, scores.fits.max()))), 4),
    }
    return replace(scores, details={**scores.details, **details})
