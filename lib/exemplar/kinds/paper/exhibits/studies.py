"""The published diagnostic charts of the tree models, drawn on the user's references."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from exemplar.kinds.charts import SERIES
from exemplar.kinds.paper.marks import Floats
from exemplar.records import Exhibit


def tuning_chart(
    curve: Sequence[tuple[str, float, float]], axes: tuple[str, str], chosen: Mapping[str, Any]
) -> Exhibit:
    rows = [{"setting": setting, "size": size, "error": error} for setting, size, error in curve]
    several = len({row["setting"] for row in rows}) > 1
    legend = alt.Legend(title=None, orient="top") if several else None
    chart = (
        alt.Chart(alt.InlineData(rows))
        .mark_line()
        .encode(
            x=alt.X("size:Q", title=axes[0], scale=alt.Scale(type="log" if curve[0][1] < 1 else "linear")),
            y=alt.Y("error:Q", title=axes[1], axis=alt.Axis(format="%"), scale=alt.Scale(zero=False)),
            color=alt.Color("setting:N", scale=alt.Scale(range=list(SERIES)), legend=legend),
            strokeDash=alt.StrokeDash("setting:N", legend=legend),
            tooltip=["setting:N", alt.Tooltip("size:Q", title=axes[0]), alt.Tooltip("error:Q", format=".1%")],
        )
    )
    settings = "; ".join(f"{name}: {value}" for name, value in chosen.items())
    return Exhibit(
        f"{axes[1]} against {axes[0].lower()}",
        chart.properties(height=260),
        f"The lowest point was chosen ({settings}), so it flatters. Validation gives the error to expect.",
    )


def importance_chart(importances: Floats) -> Exhibit:
    """`importances` holds the steps by rank, and then the angles."""
    rows = [
        {"rank": rank, "value": value, "importance": importance}
        for value, part in zip(("Step", "Angle"), importances.reshape(2, -1).tolist(), strict=True)
        for rank, importance in enumerate(part, 1)
    ]
    chart = (
        alt.Chart(alt.InlineData(rows))
        .mark_bar()
        .encode(
            x=alt.X("rank:O", title="Rank of the mark", axis=alt.Axis(labelAngle=0)),
            xOffset=alt.XOffset("value:N", sort=["Step", "Angle"]),
            y=alt.Y("importance:Q", title="Share of importance", axis=alt.Axis(format="%")),
            color=alt.Color("value:N", title=None, scale=alt.Scale(domain=["Step", "Angle"], range=list(SERIES[:2]))),
            tooltip=["rank:O", "value:N", alt.Tooltip("importance:Q", format=".1%")],
        )
    )
    caption = "How much each column helps the trees to part the lots. The published study found rank 3 the most useful."
    return Exhibit("Feature importance", chart.properties(height=240), caption)
