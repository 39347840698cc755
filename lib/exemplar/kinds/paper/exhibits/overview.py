"""All the questioned sheets together over the known lots, as in figure 8 of Lee et al. 2025."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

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
VIEW = 0.15  # of the frequency, on each side of the densest point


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
        return mark_rows(np.abs([each.features["points"][RANK - 1] for each in of]), **columns)

    lots, own = third(readings, lot=[each.label for each in readings]), third(sheets, sheet=[m.item for m in sheets])
    steps, angles = np.array([(row["step"], row["angle"]) for row in [*lots, *own]]).T
    near = (np.abs(np.log(steps[::10, None] / steps)) < VIEW) & (np.abs(angles[::10, None] - angles) < np.degrees(VIEW))
    shown = near[near.sum(axis=1).argmax()].tolist()
    caption = (
        "The third strongest mark of the questioned readings (crosses) and of the references, with both faces folded "
        "together. Sheets of a known lot gather on its symbols. The findings use every mark, not only this one. "
        f"The view is the densest part of the map, and holds {sum(shown[len(lots) :]):,} of {len(own):,} questioned "
        "readings; in the others, another mark has that rank."
    )
    if len(labels) > MOST_STYLED:
        caption += f" Only the {MOST_STYLED} likeliest lots are drawn."
    chart = _over_lots(list(compress(lots, shown)), list(compress(own, shown[len(lots) :])))
    for layer in chart.layer:
        layer.encoding.x = alt.X("angle:Q", title="Angle (degrees)").scale(zero=False, padding=12)
        layer.encoding.y = alt.Y("step:Q", title="Step (mm)").scale(zero=False, padding=12)
    return Exhibit("All the readings over the known lots", chart, caption)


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
    chart = _over_lots(lots, [row for row in sheets if row["row"] in drawn])
    return Exhibit("All the scans over their closest lots", chart, caption)


def _over_lots(lots: Sequence[Row], sheets: Sequence[Row]) -> alt.LayerChart:
    crosses = alt.Chart(alt.InlineData(sheets)).mark_point(shape="M-1,0H1M0,-1V1", size=50, color=QUESTIONED)
    return alt.LayerChart(layer=[by_lot(lots, 130), crosses.encode(x=ANGLE, y=STEP, tooltip=["sheet:N", *WHERE])])
