"""Find the lots that show a typed step and angle. This module stays free of heavy imports."""

import math
from collections.abc import Sequence
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds.base import Hit, Lookup, PointIndex
from exemplar.kinds.paper.marks import BIN, name_mark, to_points, to_steps
from exemplar.options import Settings

COMMON_SHARE = 0.5  # a mark that more lots than this show tells nothing
FEWEST_LOTS = 3  # to call a mark common


def asked_marks(query: Settings) -> list[tuple[float, float]]:
    """The query's steps and angles, in pairs."""
    steps, angles = query["step"] or [], query["angle"] or []
    if not steps or len(steps) != len(angles):
        raise InputError(f"give a step and an angle for each mark; there are {len(steps)} and {len(angles)}")
    return [(step, angle % 180) for step, angle in zip(steps, angles, strict=True)]


def look_up(query: Settings, index: PointIndex) -> Lookup:
    """Every lot that shows all the marks on one face, nearest first. A rank applies to the first mark."""
    marks = asked_marks(query)
    radius = query["tolerance"] * BIN
    found = [
        _nearest(index, step, angle, radius, query["rank"] if number == 0 else None)
        for number, (step, angle) in enumerate(marks)
    ]
    best: dict[str, tuple[int, bool, str, Hit]] = {}
    for mirrored in (False, True):
        first, *others = (faces[mirrored] for faces in found)
        for label, hit in first.items():
            distance = hit.distance
            if others:
                if not all(label in each for each in others):
                    continue
                distance = math.hypot(distance, *(each[label].distance for each in others)) / math.sqrt(len(found))
            # A tenth of a bin is finer than a printed step, so hits that round alike are as near.
            tenths = round(10 * distance / BIN)
            if label not in best or tenths < best[label][0]:
                best[label] = (tenths, mirrored, label, hit)

    sources, ordered = index.sources(best), sorted(best.values())
    steps, angles = to_steps([(hit.x, hit.y) for *_, hit in ordered] or [(1, 0)])
    rows: list[dict[str, Any]] = [
        {
            "label": label,
            "date": (columns := sources[label].columns).get("date"),
            "mirrored": mirrored,
            "manufacturer": columns.get("manufacturer"),
            "distance_bins": tenths / 10,
            "step_mm": step,
            "angle_deg": angle,
            "rank": hit.rank,
            "times_seen": hit.points,
        }
        for (tenths, mirrored, label, hit), step, angle in zip(
            ordered, steps.round(3).tolist(), angles.round(1).tolist(), strict=False
        )
    ]
    showing = [len(direct.keys() | mirror.keys()) for direct, mirror in found]
    return Lookup(rows, _statements(marks, showing, len(rows), index.source_count(), query["tolerance"]))


def _nearest(
    index: PointIndex, step: float, angle: float, radius: float, rank: int | None
) -> tuple[dict[str, Hit], dict[str, Hit]]:
    """Each lot's nearest hit, direct and mirrored."""
    x, y = to_points(step, angle).tolist()
    centres = [(x, y), (-x, y)]
    if y <= radius:  # angles wrap at 180, so the tolerance goes on at the other end of the axis
        centres += [(-x, -y), (x, -y)]
    faces: tuple[dict[str, Hit], dict[str, Hit]] = ({}, {})
    for hit in index.near(centres, radius, rank):
        faces[hit.centre % 2].setdefault(hit.label, hit)
    return faces


def _statements(
    marks: Sequence[tuple[float, float]], showing: Sequence[int], hits: int, lots: int, tolerance: float
) -> tuple[str, ...]:
    what = "this mark" if len(marks) == 1 else "all these marks on one face"
    within = f"within {tolerance:g} {'bin' if tolerance == 1 else 'bins'}"
    if hits == 0:
        said = [f"No lot shows {what} {within}."]
    elif hits == 1:
        said = [f"One lot of {lots:,} shows {what} {within}. It is a candidate, not a verdict."]
    else:
        said = [f"{hits:,} of {lots:,} lots show {what} {within}. Each is a candidate: their order is no verdict."]
    said += [
        f"The mark of {name_mark(*mark)} is uninformative: {count:,} of {lots:,} lots share it."
        for mark, count in zip(marks, showing, strict=True)
        if count >= FEWEST_LOTS and count > COMMON_SHARE * lots
    ]
    return tuple(said)
