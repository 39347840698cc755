"""Maps of step against angle."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from exemplar.kinds.base import Lookup, PointIndex
from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE, SERIES
from exemplar.kinds.paper.lookup.query import asked_marks
from exemplar.kinds.paper.marks import BIN, Floats, to_points, to_steps
from exemplar.kinds.paper.marks.align import from_waves, to_waves
from exemplar.kinds.paper.marks.catalogue import Catalogue
from exemplar.options import Settings
from exemplar.records import SEED, Exhibit, Measurement

MOST_POINTS = 2000
MOST_HITS = 500
CLOSE_UP = 4  # tolerances on each side of the query

Row = Mapping[str, Any]

ANGLE = alt.X(
    "angle:Q", title="Angle (degrees)", scale=alt.Scale(domain=[0, 180]), axis=alt.Axis(values=list(range(0, 181, 30)))
)
STEP = alt.Y("step:Q", title="Step (mm)", scale=alt.Scale(zero=False, padding=12))
WHERE = [alt.Tooltip("step:Q", title="Step (mm)", format=".3f"), alt.Tooltip("angle:Q", title="Angle", format=".1f")]


def mark_rows(points: Floats, **columns: Any) -> list[Row]:
    """A chart row for each point. A column is one value, or a list with a value for each."""
    steps, angles = to_steps(points)
    return [
        {"step": round(step, 4), "angle": round(angle, 2)}
        | {name: values[row] if isinstance(values, list) else values for name, values in columns.items()}
        for row, (step, angle) in enumerate(zip(steps.tolist(), angles.tolist(), strict=True))
    ]


def points_by_role(rows: Sequence[Row], roles: Mapping[str, tuple[str, str, int]], *tooltips: str) -> alt.Chart:
    """`roles` gives the colour, shape and size of each value of the rows' "role"."""
    colours, shapes, _ = zip(*roles.values(), strict=True)
    legend = alt.Legend(title=None, orient="top", labelLimit=300)
    return (
        alt.Chart(alt.InlineData([{**row, "size": roles[row["role"]][2]} for row in rows]))
        .mark_point(strokeWidth=1.8, opacity=0.9)
        .encode(
            x=ANGLE,
            y=STEP,
            color=alt.Color("role:N", scale=alt.Scale(domain=list(roles), range=colours), legend=legend),
            shape=alt.Shape("role:N", scale=alt.Scale(domain=list(roles), range=shapes), legend=legend),
            size=alt.Size("size:Q", scale=None),
            tooltip=[*tooltips, *WHERE],
        )
    )


def lookup_maps(query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
    """The whole map, and a close-up of the first mark, where the tolerance is large enough to see."""
    marks, radius = asked_marks(query), query["tolerance"] * BIN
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
    whole = _outline(rings) + points_by_role([*others, *hits, *asked], roles, "lot:N", "rank:N")
    sampled = " In a large collection the other marks are a sample." if len(sample) > MOST_POINTS / 2 else ""
    caption = f"The collection's marks, with the query's tolerance (solid) and its mirror image (dashed).{sampled}"
    return [
        Exhibit("Step and angle map", whole.properties(height=340), caption),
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


def rank_map(readings: Sequence[Measurement], rank: int) -> Exhibit:
    chosen = [readings[row] for row in np.random.default_rng(SEED).permutation(len(readings))[:MOST_POINTS]]
    rows = mark_rows(np.array([each.features["points"][rank - 1] for each in chosen]), lot=[m.label for m in chosen])
    caption = "A lot forms several groups where ranks swap, a sheet lies face down, or its two sides differ."
    return Exhibit(f"The mark at rank {rank} of each reading", _by_lot(rows), caption)


def pattern_map(catalogue: Catalogue) -> Exhibit:
    patterns = catalogue.patterns
    row, column = (each[:MOST_POINTS] for each in np.nonzero(patterns.seen))
    # A scan has no fixed turn, so its strongest mark is drawn at 0 degrees.
    turns = np.where(patterns.scanned, np.exp(-1j * np.angle(patterns.marks[:, 0])), 1)
    points = from_waves(patterns.marks[row, column] * turns[row]) * BIN
    rows = mark_rows(points, lot=[catalogue.labels[lot] for lot in patterns.lot[row]])
    caption = (
        "What the method holds a sheet against: the marks that recur in each lot, on one face, without floc noise."
    )
    return Exhibit("Each lot's recurring marks", _by_lot(rows), caption)


def lot_style(count: int) -> dict[str, Any]:
    """Colour and shape together tell up to 24 lots apart; beyond that the tooltip names them."""
    legend = alt.Legend(title="Lot", columns=1 + (count > 12)) if count <= 24 else None
    return {
        "color": alt.Color("lot:N", scale=alt.Scale(range=list(SERIES)), legend=legend),
        "shape": alt.Shape("lot:N", scale=alt.Scale(range=["circle", "square", "triangle-up"]), legend=legend),
    }


def _by_lot(rows: Sequence[Row]) -> alt.Chart:
    chart = alt.Chart(alt.InlineData(rows)).mark_point(size=45).properties(height=340)
    return chart.encode(x=ANGLE, y=STEP, tooltip=["lot:N", *WHERE], **lot_style(len({row["lot"] for row in rows})))
