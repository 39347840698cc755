"""Why a sheet got its finding: its marks over those of the closest lot, and its manufacturer's timeline."""

import altair as alt
import numpy as np
import polars as pl

from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE, SERIES
from exemplar.kinds.paper.dating.chronicle import Chronicle
from exemplar.kinds.paper.exhibits.maps import ANGLE, STEP, mark_rows, points_by_role
from exemplar.kinds.paper.exhibits.timeline import timeline
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.marks import BIN, Floats, name_mark, to_steps
from exemplar.kinds.paper.marks.align import FAR, Waves, from_waves
from exemplar.kinds.paper.marks.differences import MOVED_BINS
from exemplar.kinds.paper.marks.overlay import near_miss, overlay
from exemplar.kinds.paper.marks.sheets import light_of, to_sheets
from exemplar.kinds.paper.methods.ranks import catalogue_of
from exemplar.kinds.tasks.examining import Examination
from exemplar.records import Exhibit, Measurement

MOST_TIMELINES = 3
MOST_DRAWN = 20  # of the lot's readings
ROLES = {
    "Agrees": (AGREE, "M-1,0H1M0,-1V1", 170),
    "Near miss": (SERIES[1], "diamond", 60),
    "Not seen in the lot": (QUESTIONED, "M-1,-1L1,1M-1,1L1,-1", 110),
    "Noise, or too faint": (NEUTRAL, "M-1,0H1M0,-1V1", 40),
    "The lot's marks": (REFERENCE, "circle", 130),
    "The lot's readings": (NEUTRAL, "circle", 2),
}


def finding_exhibits(examination: Examination, index: int) -> list[Exhibit]:
    answer = examination.answers[index]
    if answer.weighing is None or not answer.finding.candidates:
        return []
    catalogue = catalogue_of(answer.model)
    label = catalogue.labels[int(answer.weighing.scores.fits.argmax())]
    drawn = Overlaid(answer.readings[0], label, catalogue)
    chronology = Chronicle(examination.references.sources).chronologies(examination.answers, only=index)[0][0]
    claimed = answer.finding.details.get("claimed_date")
    timelines = [timeline(each, catalogue, claimed) for each in chronology.histories[:MOST_TIMELINES] if each.mill.days]
    marks = drawn.chart(examination.references.select(labels=[label]))
    return [*timelines[:1], marks, *timelines[1:], drawn.table()] if claimed else [marks, *timelines, drawn.table()]


class Overlaid:
    """A sheet on the best pattern of one lot. Everything is drawn as the sheet lies."""

    def __init__(self, sheet: Measurement, label: str, catalogue: Catalogue) -> None:
        self.sheet, self.label, self.noise = sheet, label, catalogue.noise
        self.sheets = to_sheets([sheet.features])
        patterns = catalogue.patterns[catalogue.patterns.lot == catalogue.numbers[label]]
        self.pattern = patterns[[overlay(self.sheets, patterns, self.noise).score.argmax()]]
        self.laid = laid = overlay(self.sheets, self.pattern, self.noise)

        order = np.argsort(self.sheets.ranks[0])
        marks = order[~np.isnan(laid.marks[0, order])]
        self.close = (laid.close[0] & self.pattern.seen)[marks]
        gaps = np.where(self.pattern.seen, laid.gaps[0], FAR)[marks]
        self.ranks, self.nearest, self.bins = (
            self.sheets.ranks[0, marks],
            gaps.argmin(axis=1),
            np.sqrt(gaps.min(axis=1)),
        )
        self.percent = 100 * self.bins / np.abs(laid.marks[0, marks])
        self.own, self.theirs = self._as_measured(laid.marks)[marks], self._as_measured(self.pattern.marks)
        cases = [self.close.any(axis=1), self.bins <= near_miss(laid.marks[0, marks]), laid.unexplained[0, marks]]
        self.results = np.select(cases, list(ROLES)[:3], "Noise, or too faint")
        self.outside = ~laid.visible[0, marks]

    def _as_measured(self, marks: Waves) -> Floats:
        own = self.laid.pose.undo(marks.reshape(1, -1))[0]
        return from_waves(own.conj() if self.sheets.flipped[0] else own) * BIN

    def chart(self, references: list[Measurement]) -> Exhibit:
        alike = [each.features for each in references if light_of(each.features) == self.pattern.light[0]]
        readings = overlay(to_sheets(alike[:MOST_DRAWN]), self.pattern, self.noise)
        readings_marks = readings.marks[(readings.score > 0)[:, None] & ~np.isnan(readings.marks)]
        missed = np.isin(self.results, ["Near miss", "Not seen in the lot"]) & (self.bins <= MOVED_BINS)
        offsets = [f"{share:.1f}% off" if shown else "" for share, shown in zip(self.percent, missed, strict=True)]
        own = mark_rows(self.own, role=self.results.tolist(), of=self.sheet.item, offset=offsets)
        rows = [
            *mark_rows(self._as_measured(readings_marks), role="The lot's readings", of=self.label),
            *mark_rows(self.theirs[self.pattern.seen[0]], role="The lot's marks", of=self.label),
            *own,
        ]
        caption = (
            f"Crosses and diamonds are the sheet's marks. Circles are the marks that recur in {self.label}, and dots "
            "its single readings, turned and mirrored to lie as the sheet does. The symbols are wider than the "
            "tolerance, so a mark that narrowly misses is labelled with its distance."
        )
        notes = alt.Chart(alt.InlineData(own)).mark_text(align="left", dx=11, color=QUESTIONED)
        chart = points_by_role(rows, ROLES, "of:N") + notes.encode(x=ANGLE, y=STEP, text="offset:N")
        return Exhibit(f"The sheet's marks over {self.label}", chart.properties(height=360), caption)

    def table(self) -> Exhibit:
        def named(point: Floats) -> str:
            return name_mark(*map(float, to_steps(point)))

        rows: list[tuple[int | None, str, str, float | None, str]] = []
        for mark, (rank, result) in enumerate(zip(self.ranks.tolist(), self.results.tolist(), strict=True)):
            own = rank + 1, named(self.sheet.features["points"][rank])
            if result in ("Agrees", "Near miss"):
                rows.append((*own, named(self.theirs[self.nearest[mark]]), round(float(self.percent[mark]), 2), result))
            else:
                rows.append((*own, "", None, "Outside the references' range" if self.outside[mark] else result))
        lacked = self.pattern.seen[0] & ~self.close.any(axis=0) & (self.laid.chance[0] > 0)
        rows += [(None, "", named(point), None, "Not seen on the sheet") for point in self.theirs[lacked]]
        names = {"Rank": pl.Int64, "Sheet": pl.String, "Lot": pl.String, "Apart (%)": pl.Float64, "Result": pl.String}
        caption = f"The lot's marks are those that recur in {self.label}, laid as the sheet lies. "
        if self.sheets.scanned[0]:
            caption += "Of a scan with many marks, only the strongest are compared."
        else:
            caption += "A mark that the sensor listed twice appears once."
        return Exhibit("Mark by mark", pl.DataFrame(rows, schema=names, orient="row"), caption)
