"""A look-up on the map of step against angle."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE, SERIES
from exemplar.kinds.paper.exhibits.maps import ANGLE, MOST_POINTS, STEP, Row, mark_rows, points_by_role
from exemplar.kinds.paper.lookup.query import asked_marks
from exemplar.kinds.paper.marks import BIN, to_points
from exemplar.kinds.paper.marks.align import from_waves, to_waves
from exemplar.kinds.tasks.lookup import Lookup, PointIndex
from exemplar.options import Settings
from exemplar.records import Exhibit

MOST_HITS = 500
CLOSE_UP = 4  # tolerances on each side of the query


def lookup_maps(query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
    """The whole map, and a close-up of the first mark, where the tolerance is large enough to see."""
    marks, radius = asked_marks(query) if query["step"] or query["angle"] else [], query["tolerance"] * BIN
    sample = index.sample(MOST_POINTS)
    points = np.array([each[2:] for each in sample]).reshape(-1, 2)
    others = mark_rows(points, role="Other marks", lot=[each[0] for each in sample], rank=[each[1] for each in sample])
    hits: list[Row] = [
        {"step": row["step_mm"], "angle": row["angle_deg"], "lot": row["label"], "rank": row["rank"]}
        | {"role": "Mirrored hit" if row["mirrored"] else "Hit"}
        for row in result.rows[:MOST_HITS]
    ]
    asked: list[Row] = [
        {"step": step, "angle": angle, "role": "Query", "lot": "", "rank": None} for step, angle in marks
    ]
    roles = {
        "Query": (QUESTIONED, "M-1,0H1M0,-1V1", 200),
        "Hit": (REFERENCE, "circle", 90),
        "Mirrored hit": (SERIES[2], "diamond", 90),
        "Other marks": (NEUTRAL, "circle", 10),
    }
    rings = [row for number, mark in enumerate(marks) for row in _rings(number, *mark, radius)]
    pick = alt.selection_point("pick", fields=["step", "angle"])
    whole = points_by_role([*others, *hits, *asked], roles, "lot:N", "rank:N").add_params(pick).properties(height=340)
    sampled = " In a large collection the other marks are a sample." if len(sample) > MOST_POINTS / 2 else ""
    if not marks:
        return [Exhibit("Step and angle map", whole, f"The collection's marks.{sampled}")]
    caption = f"The collection's marks, with the query's tolerance (solid) and its mirror image (dashed).{sampled}"
    return [
        Exhibit("Step and angle map", _outline(rings) + whole, caption),
        _close_up(marks[0], radius, others, [*hits, asked[0]], roles),
    ]


def _close_up(
    mark: tuple[float, float], radius: float, others: list[Row], hits: list[Row], roles: Mapping[str, Any]
) -> Exhibit:
    step, angle = mark
    share = min(CLOSE_UP * radius * step, 0.6)
    steps, turn = [step / (1 + share), step / (1 - share)], float(np.degrees(share))

    def beside(row: Row) -> Row:
        seen = 180 - row["angle"] if row.get("role") == "Mirrored hit" else row["angle"]
        return {**row, "angle": (seen - angle + 90) % 180 - 90 + angle}

    shown = [beside(row) for row in [*others, *hits]]
    shown = [row for row in shown if abs(row["angle"] - angle) <= turn and steps[0] <= row["step"] <= steps[1]]
    ring = [{**beside(row), "piece": 0} for row in _rings(0, step, angle, radius) if not row["mirrored"]]
    chart = _outline(ring) + points_by_role(shown, roles, "lot:N", "rank:N")
    for layer in chart.layer:
        layer.encoding.x = alt.X("angle:Q", title="Angle (degrees)").scale(
            domain=[angle - turn, angle + turn], nice=False
        )
        layer.encoding.y = alt.Y("step:Q", title="Step (mm)").scale(domain=steps, nice=False)
    caption = "The first mark and its tolerance. Mirrored hits are drawn as if their sheet were turned over."
    return Exhibit("Close-up", chart.properties(height=260), caption)


def _rings(number: int, step: float, angle: float, radius: float) -> list[Row]:
    """The edge of the tolerance and of its mirror image, in pieces where it wraps at 180 degrees."""
    ring = to_waves(to_points(step, angle)) + min(radius, 0.5 / step) * np.exp(2j * np.pi * np.linspace(0, 1, 49))
    rows = []
    for mirrored, edge in enumerate((ring, ring.conj())):
        pieces = [f"{number} {mirrored} {piece}" for piece in np.append(0, np.diff(edge.imag < 0).cumsum())]
        rows += mark_rows(from_waves(edge), piece=pieces, order=list(range(len(edge))), mirrored=bool(mirrored))
    return rows


def _outline(rows: Sequence[Row]) -> alt.Chart:
    dashes = alt.StrokeDash("mirrored:N", scale=alt.Scale(domain=[False, True], range=[[1, 0], [3, 2]]), legend=None)
    line = alt.Chart(alt.InlineData(rows)).mark_line(color=QUESTIONED, strokeWidth=1.2)
    return line.encode(x=ANGLE, y=STEP, detail="piece:N", order="order:Q", strokeDash=dashes)
