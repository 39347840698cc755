"""Find the lots that show a typed step and angle. This module stays free of heavy imports."""

from collections.abc import Sequence

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Lookup, Nearest, PointIndex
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
    distances = np.array([each.distance for each in found])  # marks, faces, lots
    lots = np.flatnonzero(np.isfinite(distances).all(axis=0).any(axis=0))
    # A tenth of a bin is finer than a printed step, so hits that round alike are as near.
    tenths = np.rint(10 / BIN * np.sqrt(np.square(distances[..., lots]).mean(axis=0)))
    face, tenths = tenths.argmin(axis=0), tenths.min(axis=0)
    order = np.lexsort((face, tenths))
    face, lots = face[order], lots[order]
    steps, angles = to_steps(found[0].point[face, lots])
    ranks, times = found[0].rank[face, lots], found[0].inside[face, lots]
    named = [index.source_column(name)[lots] for name in ("label", "date", "manufacturer")]
    columns = *named, face.astype(bool), tenths[order] / 10, steps.round(3), angles.round(1), ranks, times
    rows = [
        {
            "label": label,
            "date": date,
            "mirrored": mirrored,
            "manufacturer": maker,
            "distance_bins": distance,
            "step_mm": step,
            "angle_deg": angle,
            "rank": rank,
            "times_seen": seen,
        }
        for label, date, maker, mirrored, distance, step, angle, rank, seen in zip(
            *(each.tolist() for each in columns), strict=True
        )
    ]
    showing = np.isfinite(distances).any(axis=1).sum(axis=1).tolist()
    return Lookup(rows, _statements(marks, showing, len(rows), index.source_count(), query["tolerance"]))


def _nearest(index: PointIndex, step: float, angle: float, radius: float, rank: int | None) -> Nearest:
    """Each lot's nearest mark, direct in the first row and mirrored in the second."""
    x, y = to_points(step, angle).tolist()
    if y > radius:
        return index.near([(x, y), (-x, y)], radius, rank)
    # Angles wrap at 180, so the tolerance goes on at the other end of the axis.
    ends = index.near([(x, y), (-x, y), (-x, -y), (x, -y)], radius, rank)
    nearer = np.array([[0], [1]]) + 2 * (ends.distance[2:] < ends.distance[:2]), np.arange(ends.distance.shape[1])
    return Nearest(*(each[nearer] for each in ends))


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
