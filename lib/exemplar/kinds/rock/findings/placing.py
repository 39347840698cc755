"""A depth finding: the likeliest depth, its intervals and its formations, in the well's own unit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from exemplar.evidence.engine import Answer
from exemplar.kinds.rock.cavings import caving_record
from exemplar.kinds.rock.findings.formations import Formation, by_formation
from exemplar.kinds.rock.findings.intervals import Placed, place
from exemplar.kinds.rock.methods.base import DepthScores
from exemplar.kinds.rock.well import WHOLE_HOLE, Hole, Well, open_hole
from exemplar.options import Settings
from exemplar.readers.logs.tops import Top, read_tops
from exemplar.records import Finding

LEAST_PROBABILITY = 0.001  # of a cell that a finding lists
MOST_NAMED = 8


def tops_of(settings: Settings) -> list[Top]:
    return read_tops(settings["tops"], unit=settings.get("log_unit") or "") if settings.get("tops") else []


def depth_findings(answers: Sequence[Answer], settings: Settings) -> list[Finding]:
    hole, tops = open_hole(settings), tops_of(settings)
    return [_finding(answer, hole, tops, settings) for answer in answers]


def cavings_of(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for each caving. The pieces of a tray that fell from several depths each keep their own."""
    wholes = (
        each.combined if each.combined and "several depths" not in each.combined.checks else each for each in findings
    )
    return list({id(each): each for each in wholes}.values())


def _finding(answer: Answer, hole: Hole, tops: Sequence[Top], settings: Settings) -> Finding:
    assert answer.weighing is not None and isinstance(answer.weighing.scores, DepthScores)
    scores = answer.weighing.scores
    finding, well = answer.finding, scores.well
    best = well.index[finding.candidates[0].label]
    likeliest = float(np.clip(well.middles[best], *hole))
    # A check that spares every depth says that these scores cannot be trusted.
    doubted = finding.verdict != "match" and any(check.bars_exclusion and not check.sources for check in scores.checks)
    informed = (
        answer.learned is not None
        and not doubted
        and (len(scores.pieces) > 1 or scores.fit >= answer.weighing.limits.far)
    )
    placed = place(scores, answer.learned, hole) if informed else None
    intervals = placed.intervals if placed else [list(well.extent(hole))]
    formations = by_formation(placed, well, tops) if placed else []
    names = dict(zip(answer.weighing.sources.labels, answer.weighing.sources.names, strict=True))
    caving, noted = caving_record(answer.readings, settings)
    details: dict[str, Any] = {
        "depth_m": likeliest,
        "intervals_m": intervals,
        "depth": well.in_unit(likeliest),
        "depth_unit": well.unit,
        "intervals": [list(map(well.in_unit, each)) for each in intervals],
        "candidate_names": {each.label: names[each.label] for each in finding.candidates},
        "probabilities_m": _listed(placed) if placed else [],
        "lithology": well.lithologies[best] if placed else "",
        "formation": formations[0].formation if formations else "",
        "formation_probability": formations[0].probability if formations else None,
        "formations": [each._asdict() for each in formations],
    }
    statements = (
        _interval_statement(well, intervals) if placed else _no_interval_statement(answer, well, intervals),
        _likeliest_statement(well, best, likeliest) if placed and len(scores.pieces) == 1 else "",
        _formation_statement(formations),
        _hole_statement(well, hole),
        *noted,
    )
    headline = finding.headline
    if placed and "claimed_sources" not in finding.details:
        headline = _headline(finding, well, likeliest, intervals, formations, several=len(scores.pieces) > 1)
    return replace(
        finding,
        headline=headline,
        details={**finding.details, **details, **caving},
        statements=(*filter(None, statements), *finding.statements),
    )


def _listed(placed: Placed) -> list[list[float]]:
    rows = np.column_stack([placed.cells, placed.probabilities.round(4)])
    return sorted(rows[placed.probabilities >= LEAST_PROBABILITY].tolist())


def _length(well: Well, intervals: Sequence[Sequence[float]]) -> str:
    return f"{well.in_unit(sum(base - top for top, base in intervals)):.1f} {well.unit}"


def _headline(
    finding: Finding,
    well: Well,
    likeliest: float,
    intervals: Sequence[Sequence[float]],
    formations: Sequence[Formation],
    *,
    several: bool,
) -> str:
    if several:
        return "Its pieces fell from several depths"
    likely = formations and formations[0].probability > 0.5
    formation = f", most likely in {formations[0].formation} ({_percent(formations[0])})" if likely else ""
    if finding.verdict == "match":
        return f"It matches the rock at {well.name(likeliest)}{formation}"
    within = well.name(intervals[0][0], intervals[-1][1])
    parts = f"one of {len(intervals)} intervals within " if len(intervals) > 1 else ""
    return f"It probably fell from {parts}{within}{formation}"


def _interval_statement(well: Well, intervals: Sequence[Sequence[float]]) -> str:
    named = "; ".join(well.name(*each) for each in intervals[:MOST_NAMED])
    more = f"; and {len(intervals) - MOST_NAMED} more" if len(intervals) > MOST_NAMED else ""
    return (
        f"The 90% intervals are {named}{more} ({_length(well, intervals)} in all). Rock that lies more than "
        f"{well.name(1.5 * well.spacing)} from every reference was not considered."
    )


def _no_interval_statement(answer: Answer, well: Well, intervals: Sequence[Sequence[float]]) -> str:
    cause = "The references cover too few depths to show how the rock changes between them"
    cause = cause if answer.learned is None else "No stretch of the well can be favoured"
    return f"{cause}, so the intervals cover all that was compared, {well.name(intervals[0][0], intervals[-1][1])}."


def _likeliest_statement(well: Well, best: int, likeliest: float) -> str:
    said = f"The likeliest depth is {well.name(likeliest)}"
    if likeliest != well.middles[best]:
        said += ", at the end of the open hole, for which the nearest references beyond it stand"
    return f"{said}; the references there are {well.lithologies[best]}." if well.lithologies[best] else f"{said}."


def _percent(formation: Formation) -> str:
    return "over 99%" if formation.probability > 0.99 else f"{max(formation.probability, 0.01):.0%}"


def _formation_statement(formations: Sequence[Formation]) -> str:
    named = (
        f"{each.formation} {_percent(each)}" + (f" ({each.lithology})" if each.lithology else "")
        for each in formations[:MOST_NAMED]
    )
    return f"Probability by formation: {', '.join(named)}." if formations else ""


def _hole_statement(well: Well, hole: Hole) -> str:
    ends = (f"below the casing shoe at {well.name(hole[0])}", f"above the bit at {well.name(hole[1])}")
    stated = [text for text, end, free in zip(ends, hole, WHOLE_HOLE, strict=True) if end != free]
    return f"Only the open hole was considered: {' and '.join(stated)}." if stated else ""
