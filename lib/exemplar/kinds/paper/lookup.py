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
    best: dict[str, tuple[float, bool, list[Hit]]] = {}
    for mirrored in (False, True):
        for label in set.intersection(*(set(faces[mirrored]) for faces in found)):
            hits = [faces[mirrored][label] for faces in found]
            # A tenth of a bin is finer than a printed step, so hits that round alike are as near.
            bins = round(math.hypot(*(hit.distance for hit in hits)) / math.sqrt(len(hits)) / BIN, 1)
            if label not in best or bins < best[label][0]:
                best[label] = (bins, mirrored, hits)

    sources = index.sources(best)
    ordered = sorted(best, key=lambda label: (*best[label][:2], label))
    steps, angles = to_steps([(best[label][2][0].x, best[label][2][0].y) for label in ordered] or [(1, 0)])
    rows: list[dict[str, Any]] = [
        {
            "label": label,
            "date": sources[label].columns.get("date"),
            "mirrored": best[label][1],
            "manufacturer": sources[label].columns.get("manufacturer"),
            "distance_bins": best[label][0],
            "step_mm": round(step, 3),
            "angle_deg": round(angle, 1),
            "rank": best[label][2][0].rank,
            "readings": min(hit.measurements for hit in best[label][2]),
        }
        for label, step, angle in zip(ordered, steps.tolist(), angles.tolist(), strict=False)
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
    for hit in sorted(index.near(centres, radius * (1 + 1e-9), rank), key=lambda hit: hit.distance):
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
