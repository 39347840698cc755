"""Maps of step against angle."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from exemplar.kinds.charts import SERIES
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.marks import BIN, Floats, to_steps
from exemplar.kinds.paper.marks.align import from_waves
from exemplar.records import SEED, Exhibit, Measurement

MOST_POINTS = 2000
MOST_STYLED = 24  # lots that colour and shape together tell apart

Row = Mapping[str, Any]

ANGLE = alt.X(
    "angle:Q", title="Angle (degrees)", scale=alt.Scale(domain=[0, 180]), axis=alt.Axis(values=list(range(0, 181, 30)))
)
STEP = alt.Y("step:Q", title="Step (mm)", scale=alt.Scale(type="log", nice=False, padding=12)).axis(
    values=[0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.25, 1.5, 2, 2.5, 3, 5, 10, 20, 50], format="~f", labelOverlap=False
)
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
    legend = alt.Legend(title=None, orient="top", labelLimit=300, columns=3)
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


def rank_map(readings: Sequence[Measurement], rank: int) -> Exhibit:
    chosen = [readings[row] for row in np.random.default_rng(SEED).permutation(len(readings))[:MOST_POINTS]]
    rows = mark_rows(np.array([each.features["points"][rank - 1] for each in chosen]), lot=[m.label for m in chosen])
    caption = "A lot forms several groups where ranks swap, a sheet lies face down, or its two sides differ."
    return Exhibit(f"The mark at rank {rank} of each reading", by_lot(rows), caption)


def pattern_map(catalogue: Catalogue) -> Exhibit:
    patterns = catalogue.patterns
    row, column = (each[:MOST_POINTS] for each in np.nonzero(patterns.seen))
    # A scan has no fixed turn, so its strongest mark is drawn at 0 degrees.
    turns = np.where(patterns.scanned, np.exp(-1j * np.angle(patterns.marks[:, 0])), 1)
    points = from_waves(patterns.marks[row, column] * turns[row]) * BIN
    rows = mark_rows(points, lot=[catalogue.labels[lot] for lot in patterns.lot[row]])
    caption = "What the method holds a sheet against: the marks that recur in each lot, on one face, without noise."
    return Exhibit("Each lot's recurring marks", by_lot(rows), caption)


def lot_style(count: int) -> dict[str, Any]:
    """Beyond MOST_STYLED lots, only the tooltip names them."""
    legend = alt.Legend(title="Lot", columns=1 + (count > 12)) if count <= MOST_STYLED else None
    return {
        "color": alt.Color("lot:N", scale=alt.Scale(range=list(SERIES)), legend=legend),
        "shape": alt.Shape("lot:N", scale=alt.Scale(range=["circle", "square", "triangle-up"]), legend=legend),
    }


def by_lot(rows: Sequence[Row], size: int = 45) -> alt.Chart:
    chart = alt.Chart(alt.InlineData(rows)).mark_point(size=size).properties(height=340)
    return chart.encode(x=ANGLE, y=STEP, tooltip=["lot:N", *WHERE], **lot_style(len({row["lot"] for row in rows})))
