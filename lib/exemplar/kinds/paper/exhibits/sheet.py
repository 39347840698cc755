"""Why a sheet got its finding: its marks over the best reference, and its manufacturer's timeline."""

import altair as alt
import numpy as np
import polars as pl

from exemplar.kinds.base import Examination
from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE, SERIES
from exemplar.kinds.paper.dating.chronicle import chronicle_of
from exemplar.kinds.paper.exhibits.maps import ANGLE, STEP, mark_rows, points_by_role
from exemplar.kinds.paper.exhibits.timeline import timeline
from exemplar.kinds.paper.marks import BIN, Floats, is_scan, name_mark, to_steps
from exemplar.kinds.paper.marks.align import FAR, Bools, Waves, from_waves, to_waves
from exemplar.kinds.paper.marks.catalogue import MOST_READINGS, Catalogue
from exemplar.kinds.paper.marks.differences import MOVED_BINS
from exemplar.kinds.paper.marks.overlay import APART, Overlay, Patterns, overlay
from exemplar.kinds.paper.marks.patterns import LEAST_ODDS
from exemplar.kinds.paper.marks.sheets import Sheets, to_sheets
from exemplar.records import Exhibit, Measurement

MOST_TIMELINES = 3
CROSS = "M-1,-1L1,1M-1,1L1,-1"


def finding_exhibits(examination: Examination, index: int) -> list[Exhibit]:
    sheet, finding = examination.questioned[index], examination.findings[index]
    if not finding.candidates or not len(sheet.features["points"]):
        return []
    chronicle, label = chronicle_of(examination), finding.candidates[0].label
    marks, table = _comparison(sheet, examination.references.select(labels=[label]), chronicle.catalogue)
    histories = chronicle.histories(sheet, finding)[0][:MOST_TIMELINES]
    claimed = examination.settings.get("claimed_date")
    return [marks, *(timeline(each, chronicle.catalogue, claimed) for each in histories if each.covered_from), table]


def _comparison(sheet: Measurement, references: list[Measurement], catalogue: Catalogue) -> tuple[Exhibit, Exhibit]:
    label, sheets = references[0].label, to_sheets([sheet.features])
    patterns = catalogue.patterns[catalogue.patterns.lot == catalogue.numbers[label]]
    pattern = patterns[[overlay(sheets, patterns, catalogue.noise).score.argmax()]]
    laid = overlay(sheets, pattern, catalogue.noise)
    close = laid.close[0] & pattern.seen

    references = [each for each in references if is_scan(each.features) == pattern.scanned[0]][:MOST_READINGS]
    theirs = overlay(to_sheets([each.features for each in references]), pattern, catalogue.noise)
    shared = (theirs.close.any(axis=1) & close.any(axis=0)).sum(axis=1)
    best = np.lexsort((theirs.score, shared))[-1]

    turning = bool(sheets.scanned[0] or pattern.scanned[0])
    their_marks = _as_measured(theirs.marks[best], sheet, sheets, laid, turning=turning)
    lot_marks = _as_measured(pattern.marks[0], sheet, sheets, laid, turning=turning)
    own, present = sheet.features["points"][sheets.ranks[0]], ~np.isnan(laid.marks[0])
    agrees = close.any(axis=1)
    floc = present & ~agrees & _like_floc(laid)[0] & (laid.stray[0] <= 0.5)  # as the finding's reason counts them
    their_floc = ~theirs.close[best].any(axis=1) & _like_floc(theirs)[best]
    own_laid = from_waves(_as_measured(laid.marks[0], sheet, sheets, laid, turning=turning))
    differs = present & ~agrees & ~floc
    nearest = np.sqrt(np.where(pattern.seen, laid.gaps[0], FAR).min(axis=1))[differs]
    offsets = [f"{bins:.1f} bins off" if bins <= MOVED_BINS else "" for bins in nearest]
    misses = ["Questioned, near miss" if bins <= APART else "Questioned, differs" for bins in nearest]
    differing = mark_rows(own[differs], role=misses, of=sheet.item, offset=offsets)
    rows = [
        *mark_rows(own[floc], role="Floc noise or faint", of=sheet.item),
        *mark_rows(from_waves(their_marks[their_floc & ~np.isnan(their_marks)]), role="Floc noise or faint", of=label),
        *mark_rows(from_waves(their_marks[~their_floc & ~np.isnan(their_marks)]), role="Reference", of=label),
        *mark_rows(own_laid[agrees], role="Questioned, agrees", of=sheet.item),
        *differing,
    ]
    roles = {
        "Questioned, agrees": (AGREE, "M-1,0H1M0,-1V1", 170),
        "Questioned, near miss": (SERIES[1], "diamond", 60),
        "Questioned, differs": (QUESTIONED, CROSS, 110),
        "Reference": (REFERENCE, "circle", 130),
        "Floc noise or faint": (NEUTRAL, "circle", 12),
    }
    moves = ["mirrored"] * int(laid.mirrored[0] != theirs.mirrored[best]) + ["turned"] * turning
    drawn = f", which is drawn {' and '.join(moves)} to lie as the sheet does" if moves else ""
    caption = (
        f"The sheet's marks over {references[best].item}, the closest reference of {label}{drawn}. "
        "A mark agrees if it recurs in that lot, although one reading may miss it. The symbols are wider "
        "than the tolerance, so a mark that misses is labelled with its distance."
    )
    notes = alt.Chart(alt.InlineData(differing)).mark_text(align="left", dx=11, color=QUESTIONED)
    chart = points_by_role(rows, roles, "of:N") + notes.encode(x=ANGLE, y=STEP, text="offset:N")
    return (
        Exhibit(f"The sheet's marks over {label}", chart.properties(height=380), caption),
        _table(sheet, sheets, laid, pattern, lot_marks, floc, label),
    )


def _like_floc(laid: Overlay) -> Bools:
    """Where floc and fabric are about as likely, a mark near one of the lot's is taken for a fabric's."""
    return laid.fabric < laid.floc * np.where(laid.gaps.min(axis=2) <= MOVED_BINS**2, 0.5, LEAST_ODDS)


def _as_measured(marks: Waves, sheet: Measurement, sheets: Sheets, laid: Overlay, *, turning: bool) -> Waves:
    """From a pattern's frame to the sheet's own, per mm."""
    anchor = laid.marks[0, 0]
    if laid.mirrored[0]:
        marks, anchor = marks.conj(), anchor.conj()
    turn = np.angle(to_waves(sheet.features["points"][sheets.ranks[0, 0]]) / anchor) if turning else 0
    return marks * np.exp(1j * turn) * BIN


def _table(
    sheet: Measurement, sheets: Sheets, laid: Overlay, pattern: Patterns, lot_marks: Waves, floc: Bools, label: str
) -> Exhibit:
    def named(point: Floats) -> str:
        return name_mark(*map(float, to_steps(point)))

    close = laid.close[0] & pattern.seen
    minor = "Faint, and not seen in the lot" if sheets.scanned[0] else "Probably floc noise"
    rows: list[tuple[int | None, str, str, float | None, str]] = []
    for mark in np.argsort(sheets.ranks[0]):
        if np.isnan(laid.marks[0, mark]):
            continue
        rank, target = int(sheets.ranks[0, mark]), np.where(close[mark], laid.gaps[0, mark], np.inf).argmin()
        own = rank + 1, named(sheet.features["points"][rank])
        if close[mark].any():
            apart = round(float(np.sqrt(laid.gaps[0, mark, target])), 1)
            rows.append((*own, named(from_waves(lot_marks[target])), apart, "Agrees"))
        elif (apart := float(np.sqrt(laid.gaps[0, mark].min()))) <= APART:
            rows.append((*own, named(from_waves(lot_marks[laid.gaps[0, mark].argmin()])), round(apart, 1), "Near miss"))
        elif not laid.visible[0, mark]:
            rows.append((*own, "", None, "Outside the references' range"))
        else:
            rows.append((*own, "", None, minor if floc[mark] else "Not seen in the lot"))
    for target in np.flatnonzero(pattern.seen[0] & ~close.any(axis=0) & (laid.chance[0] > 0)):
        rows.append((None, "", named(from_waves(lot_marks[target])), None, "Not seen on the sheet"))
    names = {"Rank": pl.Int64, "Sheet": pl.String, "Lot": pl.String, "Apart (bins)": pl.Float64, "Result": pl.String}
    caption = f"The lot's marks are those that recur in {label}, laid as the sheet lies."
    if sheets.scanned[0]:
        caption += " Of a scan with many marks, only the strongest are compared."
    else:
        caption += " A mark that the sensor listed twice appears once."
    return Exhibit("Mark by mark", pl.DataFrame(rows, schema=names, orient="row"), caption)
