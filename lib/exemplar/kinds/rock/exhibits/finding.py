"""What shows a depth finding: the track, and the piece beside the references that it is most like."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from PIL import Image

from exemplar.kinds.pictures import side_by_side, to_image
from exemplar.kinds.rock.exhibits.caliper import caliper_statement
from exemplar.kinds.rock.exhibits.timeline import timeline
from exemplar.kinds.rock.exhibits.track import HEIGHT, THUMBNAIL, Bars, Track
from exemplar.kinds.rock.findings.placing import cavings_of, tops_of
from exemplar.kinds.rock.surface import load_surface
from exemplar.kinds.rock.well import Well, open_hole
from exemplar.kinds.tasks.examining import Examination
from exemplar.readers.logs import read_log
from exemplar.records import Exhibit, Finding, Measurement

MOST_LANES = 6
MOST_PEAKS = 3


def finding_exhibits(examination: Examination, index: int) -> list[Exhibit]:
    finding, well = examination.findings[index], examination.model.well
    leaders, bars = [each.label for each in finding.candidates[:3]], _bars(finding, "Probability")
    lanes = [bars, _bars(finding.combined, "Specimen")] if finding.combined else [bars]
    track = _track(examination, lanes, leaders)
    caption = "This finding favours no depth, so no probability is drawn."
    if bars.intervals:
        caption = (
            "Bars give the probability of each stretch of the hole, and shading the 90% intervals. Unlike the "
            "shortlist's probabilities, they allow for a depth that has no references."
        )
        if track.log:
            caption = " ".join(
                [caption, *(caliper_statement(track.log, top, base, well.unit) for top, base in _peaks(bars))]
            )
    exhibits = [Exhibit("Depth track", track.chart(), caption)]
    if bars.intervals:
        span = bars.intervals[0][0] - 3 * well.spacing, bars.intervals[-1][1] + 3 * well.spacing
        if span[1] - span[0] < (track.span[1] - track.span[0]) / 5:
            near = replace(track, span=span, thumbnails=_thumbnails(examination, span, leaders[:1]))
            exhibits.append(Exhibit("Depth track, close up", near.chart(), "The same track around the 90% intervals."))
    shown = [each for label in leaders for each in _first_reference(examination, label)]
    pictures = side_by_side(
        [_picture(each) for each in (examination.questioned[index], *shown)],
        ["Questioned", *(well.name(*well.spans[well.index[each.label]]) for each in shown)],
    )
    caption = "The piece and the first reference of each leading depth. Background that was not measured is white."
    return [*exhibits, Exhibit("The piece beside the references", pictures, caption)]


def overview_exhibits(examination: Examination) -> list[Exhibit]:
    cavings = cavings_of(examination.findings)
    if len(cavings) < 2:
        return []
    lanes = [_bars(each, f"Piece {number}") for number, each in enumerate(cavings, 1)]
    names = "; ".join(f"{number} is {each.item}" for number, each in enumerate(cavings, 1))
    caption = f"The probability of each depth for each piece, with its 90% intervals shaded. Piece {names}."
    if len(lanes) > MOST_LANES:
        cells, own = np.unique(np.concatenate([each.stretches for each in lanes]), axis=0, return_inverse=True)
        total = np.bincount(own, np.concatenate([each.values for each in lanes])).astype(float)
        lanes = [Bars("Pieces expected", cells, total, form=".1f")]
        caption = f"The probabilities of all {len(cavings):,} pieces added up: how many fell from each depth."
    caption += " Pieces that favour no depth add nothing."
    track = _track(examination, lanes, [each.candidates[0].label for each in cavings])
    return [Exhibit("Depth track of all pieces", track.chart(), caption), *_formations(cavings), *timeline(cavings)]


def _formations(cavings: Sequence[Finding]) -> list[Exhibit]:
    rows = [row for each in cavings for row in each.details["formations"]]
    if not rows:
        return []
    table = (
        pl.DataFrame(rows)
        .group_by(pl.col("formation").alias("Formation"), maintain_order=True)
        .agg(pl.col("probability").sum().round(1).alias("Pieces expected"), Lithology=pl.col("lithology").first())
        .sort("Pieces expected", descending=True, maintain_order=True)
    )
    return [Exhibit("Pieces by formation", table, f"The probabilities of the {len(cavings):,} pieces, added up.")]


def _peaks(bars: Bars) -> list[list[float]]:
    """The likeliest stretch of each 90% interval, best first."""
    middles = bars.stretches.mean(axis=1)
    inside = (np.where((middles >= top) & (middles <= base), bars.values, 0) for top, base in bars.intervals)
    peaks = sorted((int(each.argmax()) for each in inside if each.any()), key=lambda each: -bars.values[each])
    return [bars.stretches[each].tolist() for each in peaks[:MOST_PEAKS]]


def _bars(finding: Finding, title: str) -> Bars:
    rows = np.reshape(finding.details["probabilities_m"], (-1, 3))
    return Bars(title, rows[:, :2], rows[:, 2], finding.details["intervals_m"] if len(rows) else ())


def _track(examination: Examination, bars: Sequence[Bars], leaders: Sequence[str]) -> Track:
    settings, well = examination.settings, examination.model.well
    hole, log = open_hole(settings), None
    top, base = well.extent(hole)
    span = max(top - (base - top) * 0.04, 0), base + (base - top) * 0.04
    if settings.get("las"):
        unit, gamma, caliper = (settings.get(name) or "" for name in ("log_unit", "gamma_curve", "caliper_curve"))
        log = read_log(settings["las"], unit=unit, gamma=gamma, caliper=caliper)
    return Track(span, bars, _thumbnails(examination, span, leaders), hole, log, tops_of(settings), well.unit)


def _thumbnails(
    examination: Examination, span: tuple[float, float], leaders: Sequence[str]
) -> dict[float, Image.Image]:
    """As many references as fit without overlapping, the leading depths first."""
    well: Well = examination.model.well
    room, chosen = (span[1] - span[0]) * (THUMBNAIL + 2) / HEIGHT, dict[float, str]()
    for label in (*leaders, *well.labels):
        depth = float(well.middles[well.index[label]])
        if span[0] <= depth <= span[1] and all(abs(depth - other) >= room for other in chosen):
            chosen[depth] = label
    return {depth: _picture(each) for depth, label in chosen.items() for each in _first_reference(examination, label)}


def _first_reference(examination: Examination, label: str) -> list[Measurement]:
    return examination.references.select(labels=[label])[:1]


def _picture(measurement: Measurement) -> Image.Image:
    surface = load_surface(measurement)
    return to_image(np.where(surface.mask[..., None], surface.pixels, 1).squeeze())
