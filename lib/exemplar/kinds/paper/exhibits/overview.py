"""All the questioned sheets together over the known lots, as in figure 8 of Lee et al. 2025."""

from collections import Counter
from collections.abc import Sequence

import altair as alt
import numpy as np

from exemplar.kinds.charts import QUESTIONED
from exemplar.kinds.paper.exhibits.maps import ANGLE, MOST_POINTS, MOST_STYLED, STEP, WHERE, Row, by_lot, mark_rows
from exemplar.kinds.paper.marks import BIN, is_scan
from exemplar.kinds.paper.marks.align import from_waves
from exemplar.kinds.paper.marks.overlay import overlay
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.methods.ranks import catalogue_of, has_ranks
from exemplar.kinds.paper.methods.univariate import RANK
from exemplar.kinds.tasks.examining import Examination
from exemplar.records import Exhibit, Measurement

MOST_SCANS, MOST_SCANNED_LOTS = 60, 4


def overview(examination: Examination) -> list[Exhibit]:
    return [each for each in (_third_marks(examination), _scanned_marks(examination)) if each]


def _third_marks(examination: Examination) -> Exhibit | None:
    sheets = [each for each in examination.questioned if has_ranks(each)][:MOST_POINTS]
    if len(sheets) < 2:
        return None
    nearest = Counter(each.label for finding in examination.findings for each in finding.candidates[:1])
    ranked = [each.label for finding in examination.findings for each in finding.candidates]
    labels = list(
        dict.fromkeys([*(label for label, _ in nearest.most_common()), *ranked, *examination.references.sources])
    )
    readings = [each for each in examination.references.select(labels=labels[:MOST_STYLED]) if has_ranks(each)]
    if not (readings := readings[:: 1 + len(readings) // MOST_POINTS]):
        return None

    def third(of: Sequence[Measurement], **columns: object) -> list[Row]:
        return mark_rows(np.array([each.features["points"][RANK - 1] for each in of]), **columns)

    caption = (
        "The third strongest mark of every questioned reading (crosses) and of the references. Sheets of a known lot "
        "gather on its groups, one for each face; lone marks are readings whose ranks swapped. The findings use every "
        "mark, not only this one."
    )
    if len(labels) > MOST_STYLED:
        caption += f" Only the {MOST_STYLED} likeliest lots are drawn."
    lots = third(readings, lot=[each.label for each in readings])
    return _over_lots(
        "All the readings over the known lots", lots, third(sheets, sheet=[m.item for m in sheets]), caption
    )


def _scanned_marks(examination: Examination) -> Exhibit | None:
    answers = [each for each in examination.answers if is_scan(each.readings[0].features) and each.finding.candidates]
    if len(answers := answers[:MOST_SCANS]) < 2:
        return None
    catalogue, sheets = catalogue_of(examination.model), []
    used = Counter[int]()
    for answer in answers:
        rows = np.flatnonzero(catalogue.patterns.lot == catalogue.numbers[answer.finding.candidates[0].label])
        laid = overlay(to_sheets([answer.readings[0].features]), catalogue.patterns[rows], catalogue.noise)
        marks, row = laid.marks[laid.score.argmax()], int(rows[laid.score.argmax()])
        sheets += [
            {**each, "row": row}
            for each in mark_rows(from_waves(marks[~np.isnan(marks)]) * BIN, sheet=answer.finding.item)
        ]
        used[row] += 1
    drawn = [row for row, _ in used.most_common(MOST_SCANNED_LOTS)]
    patterns = catalogue.patterns[drawn]
    lot = [catalogue.labels[each] for each in patterns.lot.repeat(patterns.seen.sum(axis=1)).tolist()]
    caption = (
        "The marks of every questioned scan (crosses), each turned onto its closest lot, over the marks that recur in "
        "those lots. Crosses outside every symbol belong to other paper, or are noise."
    )
    if len(used) > len(drawn):
        caption += f" Only the {len(drawn)} commonest lots and their sheets are drawn."
    lots = mark_rows(from_waves(patterns.marks[patterns.seen]) * BIN, lot=lot)
    return _over_lots(
        "All the scans over their closest lots", lots, [row for row in sheets if row["row"] in drawn], caption, 130
    )


def _over_lots(title: str, lots: Sequence[Row], sheets: Sequence[Row], caption: str, size: int = 45) -> Exhibit:
    crosses = alt.Chart(alt.InlineData(sheets)).mark_point(
        shape="M-1,0H1M0,-1V1", size=60, color=QUESTIONED, opacity=0.8
    )
    return Exhibit(title, by_lot(lots, size) + crosses.encode(x=ANGLE, y=STEP, tooltip=["sheet:N", *WHERE]), caption)
