"""Find the lots that show a typed step and angle. This module stays free of heavy imports."""

from collections.abc import Sequence

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.paper.marks import BIN, Floats, name_mark, to_points, to_steps
from exemplar.kinds.tasks.lookup import Lookup, Nearest, PointIndex
from exemplar.options import Option, Settings

COMMON_SHARE = 0.5  # a mark that more lots than this show tells nothing
FEWEST_LOTS = 3  # to call a mark common
USUAL_TURN = 3.0  # degrees by which a sheet laid by hand may lie askew
MOST_TURNS = 20  # tried on each side
TURN_COST = 0.1  # bins for each degree, so that of two fits as close the squarer comes first

QUERY = (
    Option("step", "Step (mm)", "float", help="The spacing of a mark.", minimum=0.05, maximum=100, many=True),
    Option(
        "angle",
        "Angle (degrees)",
        "float",
        help="The direction of a mark; 180 is the same as 0.",
        minimum=-360,
        maximum=360,
        many=True,
    ),
    Option("rank", "Rank", "int", help="Find the first mark at this rank only. Empty: any rank.", minimum=1),
    Option(
        "tolerance",
        "Tolerance (bins)",
        "float",
        1.5,
        "A bin is the finest difference that the sensor shows: 0.02 mm or 0.7 degrees at a step of 1.6 mm.",
        minimum=0.1,
        maximum=10,
    ),
    Option(
        "turn",
        "Turn (degrees)",
        "float",
        help=f"How far the sheet may have lain askew. Empty: {USUAL_TURN:g}, but one mark is first sought as it is.",
        minimum=0,
        maximum=10,
    ),
)


def asked_marks(query: Settings) -> list[tuple[float, float]]:
    """The query's steps and angles, in pairs."""
    steps, angles = query["step"] or [], query["angle"] or []
    if not steps or len(steps) != len(angles):
        raise InputError(f"give a step and an angle for each mark; there are {len(steps)} and {len(angles)}")
    return [(step, angle % 180) for step, angle in zip(steps, angles, strict=True)]


def look_up(query: Settings, index: PointIndex) -> Lookup:
    """Every lot that shows all the marks on one face and at one turn, nearest first. A rank applies to the first."""
    marks, radius, rank = asked_marks(query), query["tolerance"] * BIN, query["rank"]

    def search(turns: Floats) -> list[Nearest]:
        return [
            _nearest(index, step, angle - turns, radius, None if n else rank) for n, (step, angle) in enumerate(marks)
        ]

    most = query["turn"] if query["turn"] is not None else 0 if rank and len(marks) == 1 else USUAL_TURN
    turns = np.zeros(1)
    found = search(turns)
    showing = [int(np.isfinite(each.distance).any(axis=0).sum()) for each in found]
    # One mark cannot show a turn, so unless asked it is turned only where it finds nothing as it is.
    if most and (len(marks) > 1 or query["turn"] or not showing[0]):
        count = min(MOST_TURNS, int(np.ceil(2 * np.radians(most) / (radius * min(marks)[0]))))
        turns = np.array(sorted(np.linspace(-most, most, 2 * count + 1), key=abs))
        found = search(turns)

    distances = np.array([each.distance for each in found])  # marks, poses, lots
    lots = np.flatnonzero(np.isfinite(distances).all(axis=0).any(axis=0))
    # A tenth of a bin is finer than a printed step, so hits that round alike are as near.
    tenths = np.rint(10 / BIN * np.sqrt(np.square(distances[..., lots]).mean(axis=0)))
    turn, mirrored = turns.repeat(2), np.tile([False, True], len(turns))
    cost = tenths + (10 * TURN_COST * np.abs(turn) if len(marks) > 1 else 1000 * (turn != 0))[:, None]
    pose = cost.argmin(axis=0)
    order = np.lexsort((mirrored[pose], cost.min(axis=0)))
    pose, lots = pose[order], lots[order]
    steps, angles = to_steps(found[0].point[pose, lots])
    columns = {
        "label": index.source_column("label")[lots],
        "date": index.source_column("date")[lots],
        "mirrored": mirrored[pose],
        "manufacturer": index.source_column("manufacturer")[lots],
        "distance_bins": tenths[pose, order] / 10,
        "step_mm": steps.round(3),
        "angle_deg": angles.round(1),
        "rank": found[0].rank[pose, lots],
        "times_seen": found[0].inside[pose, lots],
        "turn_deg": turn[pose].round(1) + 0,
    }
    rows = [
        dict(zip(columns, row, strict=True)) for row in zip(*(each.tolist() for each in columns.values()), strict=True)
    ]
    said = _statements(marks, showing, len(rows), index.source_count(), query["tolerance"])
    said[1:1] = _turn_statement(int(np.count_nonzero(turn[pose])), most) if len(marks) == 1 and most else []
    return Lookup(rows, tuple(said))


def _nearest(index: PointIndex, step: float, angles: Floats, radius: float, rank: int | None) -> Nearest:
    """Each lot's nearest mark: for each angle a row for the direct hits, then one for the mirrored."""
    centres = [(sign * x, y) for x, y in to_points(step, angles).tolist() for sign in (1, -1)]
    if min(y for _, y in centres) > radius:
        return index.near(centres, radius, rank)
    # Angles wrap at 180, so the tolerance goes on at the other end of the axis.
    ends, count = index.near([*centres, *((-x, -y) for x, y in centres)], radius, rank), len(centres)
    rows = np.arange(count)[:, None] + count * (ends.distance[count:] < ends.distance[:count])
    return Nearest(*(each[rows, np.arange(rows.shape[1])] for each in ends))


def _statements(
    marks: Sequence[tuple[float, float]], showing: Sequence[int], hits: int, lots: int, tolerance: float
) -> list[str]:
    what = "this mark" if len(marks) == 1 else "all these marks on one face"
    share = tolerance * BIN * marks[0][0]
    within = f"within the tolerance ({share * marks[0][0]:.2g} mm or {np.degrees(share):.2g}° at {marks[0][0]:g} mm)"
    if hits == 0:
        said = [f"No lot shows {what} {within}."]
    elif hits == 1:
        said = [f"One lot of {lots:,} shows {what} {within}. It is a candidate, not a verdict."]
    else:
        said = [f"{hits:,} of {lots:,} lots show {what} {within}. Each is a candidate: their order is no verdict."]
    return said + [
        f"The mark of {name_mark(*mark)} is uninformative: {count:,} of {lots:,} lots share it."
        for mark, count in zip(marks, showing, strict=True)
        if count >= FEWEST_LOTS and count > COMMON_SHARE * lots
    ]


def _turn_statement(turned: int, most: float) -> list[str]:
    said = f"The last {turned:,} of them would fit only if the sheet lay askew, by up to {most:g}°. " if turned else ""
    return [f"{said}One mark cannot show whether the sheet lay askew. Give a second, and its turn is estimated."]
