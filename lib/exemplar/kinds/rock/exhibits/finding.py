"""What shows a depth finding: the track, and the piece beside the references that it is most like."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from exemplar.kinds.base import Examination, Method
from exemplar.kinds.pictures import side_by_side, to_image
from exemplar.kinds.rock.exhibits.track import HEIGHT, THUMBNAIL, Bars, Track
from exemplar.kinds.rock.methods.base import DepthMethod, depth_probabilities
from exemplar.kinds.rock.surface import load_surface
from exemplar.kinds.rock.well import Floats, Well, name_interval, open_hole
from exemplar.readers.logs import Log, Top, read_log, read_tops
from exemplar.records import Exhibit, Measurement

MOST_LANES = 6
MOST_PEAKS = 3
WASHOUT = 1.1  # times the hole's own size
WASHED_SHARE = 0.1  # of a stretch
NEARBY_M = 100


def finding_exhibits(method: Method, examination: Examination, index: int) -> list[Exhibit]:
    finding, well = examination.findings[index], Well.restore(examination.model)
    if not finding.candidates:
        return []
    bars = _bars(method, examination, index, "Probability")
    track = _track(examination, [bars], [each.label for each in finding.candidates[:3]])
    caption = "This finding favours no depth, so no probability is drawn."
    if bars.intervals:
        sentences = (
            "Bars give the probability of each reference depth, and shading the intervals that hold 90% of it.",
            _formation(track.tops, finding.details["depth_m"]),
            *(washout_statement(track.log, *well.stretches[each]) for each in _peaks(bars) if track.log),
        )
        caption = " ".join(filter(None, sentences))
    exhibits = [Exhibit("Depth track", track.chart(), caption)]
    if bars.intervals:
        span = bars.intervals[0][0] - 3 * well.spacing, bars.intervals[-1][1] + 3 * well.spacing
        if span[1] - span[0] < (track.span[1] - track.span[0]) / 5:
            near = replace(track, span=span, thumbnails=_thumbnails(examination, span, [finding.candidates[0].label]))
            exhibits.append(Exhibit("Depth track, close up", near.chart(), "The same track around the 90% intervals."))
    shown = [each for candidate in finding.candidates[:3] for each in _first_reference(examination, candidate.label)]
    pictures = side_by_side(
        [_picture(each) for each in (examination.questioned[index], *shown)],
        ["Questioned", *(well.name(each.label) for each in shown)],
    )
    caption = "The piece and the first reference of each leading depth. Background that was not measured is white."
    return [*exhibits, Exhibit("The piece beside the references", pictures, caption)]


def overview_exhibits(method: Method, examination: Examination) -> list[Exhibit]:
    placed = [index for index, finding in enumerate(examination.findings) if finding.candidates]
    if len(placed) < 2:
        return []
    lanes = [_bars(method, examination, index, f"Piece {number}") for number, index in enumerate(placed, 1)]
    names = "; ".join(f"{number} is {examination.findings[index].item}" for number, index in enumerate(placed, 1))
    caption = f"The probability of each depth for each piece, with its 90% intervals shaded. Piece {names}."
    if len(lanes) > MOST_LANES:
        total = np.sum([each.values for each in lanes], axis=0)
        lanes = [Bars("Pieces expected", lanes[0].stretches, total, form=".1f")]
        caption = f"The probabilities of all {len(placed):,} pieces added up: how many fell from each depth."
    leaders = [examination.findings[index].candidates[0].label for index in placed]
    caption += " Pieces that agree on a depth point to one failing bed. Those that favour no depth add nothing."
    return [Exhibit("Depth track of all pieces", _track(examination, lanes, leaders).chart(), caption)]


def washout_statement(log: Log, top: float, base: float) -> str:
    """Whether the hole is wider than it was drilled between these depths."""

    def readings(role: str, shallow: float, deep: float) -> Floats:
        if role not in log.curves:
            return np.empty(0)
        values = log.curves[role].values[(log.depths_m >= shallow) & (log.depths_m <= deep)]
        return values[np.isfinite(values)]

    here, where = readings("caliper", top, base), name_interval(top, base)
    if not here.size:
        return f"The log has no caliper reading from {where}."
    unit, bits = log.curves["caliper"].unit, readings("bit_size", top, base)
    if bits.size and log.curves["bit_size"].unit.casefold() == unit.casefold():
        gauge, basis = bits.max(), "the bit's size"
    else:
        # The wider side counts, so that a change of bit size is not taken for a washout.
        sides = readings("caliper", top - NEARBY_M, base), readings("caliper", top, base + NEARBY_M)
        gauge, basis = max(np.quantile(each, 0.25) for each in sides), f"the narrow parts within {NEARBY_M} m"
    share = (here > WASHOUT * gauge).mean()
    meaning = "a washout, which corroborates this depth" if share >= WASHED_SHARE else "too little to corroborate it"
    return (
        f"From {where} the caliper reaches {here.max():.3g} {unit}, against {gauge:.3g} for {basis}. "
        f"The hole is over a tenth wider than that along {share:.0%} of this stretch: {meaning}."
    )


def _peaks(bars: Bars) -> list[int]:
    """The likeliest stretch of each 90% interval, best first. The log may favour a bed that the picture did not."""
    middles, peaks = bars.stretches.mean(axis=1), []
    for top, base in bars.intervals:
        inside = np.where((middles >= top) & (middles <= base), bars.values, -1)
        peaks += [int(inside.argmax())] * bool(inside.max() > 0)
    return sorted(peaks, key=lambda each: -bars.values[each])[:MOST_PEAKS]


def _formation(tops: Sequence[Top], depth: float) -> str:
    above = [top for top in tops if top.depth_m <= depth]
    return f"The likeliest depth lies in {above[-1].formation}." if above else ""


def _bars(method: Method, examination: Examination, index: int, title: str) -> Bars:
    assert isinstance(method, DepthMethod)
    model, settings, finding = examination.model, examination.settings, examination.findings[index]
    well, hole = Well.restore(model), open_hole(settings)
    scores = method.score(model, [method.features(model, examination.questioned[index], settings)])[0]
    probabilities, stretches = depth_probabilities(scores, model, well, hole), np.clip(well.stretches, *hole)
    if probabilities is None or finding.verdict == "no match":
        return Bars(title, stretches, np.zeros(len(scores)))
    return Bars(title, stretches, probabilities, finding.details["intervals_m"])


def _track(examination: Examination, bars: Sequence[Bars], leaders: Sequence[str]) -> Track:
    settings, well = examination.settings, Well.restore(examination.model)
    hole, unit = open_hole(settings), settings.get("log_unit") or ""
    stretches = np.clip(well.stretches[well.within(hole)], *hole)
    top, base = float(stretches.min()), float(stretches.max())
    span = max(top - (base - top) * 0.06, 0), base + (base - top) * 0.06
    log = read_log(settings["las"], unit=unit) if settings.get("las") else None
    tops = read_tops(settings["tops"], unit=unit) if settings.get("tops") else []
    return Track(span, bars, _thumbnails(examination, span, leaders), hole, log, tops)


def _thumbnails(
    examination: Examination, span: tuple[float, float], leaders: Sequence[str]
) -> dict[float, Image.Image]:
    """As many references as fit without overlapping, the leading depths first."""
    well, room = Well.restore(examination.model), (span[1] - span[0]) * (THUMBNAIL + 2) / HEIGHT
    chosen: dict[float, str] = {}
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
