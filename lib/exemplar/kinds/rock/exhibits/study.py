"""The paper's charts of accuracy against tau and against the features used, on the user's references."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from exemplar.kinds.charts import NEUTRAL, SERIES
from exemplar.records import Exhibit

Accuracies = tuple[float, float]
CHOICES = ("Among all depths", "Between two depths")
_COLOUR = alt.Color(
    "choice:N", title="Choice", scale=alt.Scale(domain=CHOICES, range=SERIES[:2]), legend=alt.Legend(orient="bottom")
)
_SHARE: dict[str, Any] = {
    "title": "Held-out references named rightly",
    "scale": alt.Scale(domain=[0, 1]),
    "axis": alt.Axis(format="%"),
}
_TOOLTIP = ["choice:N", alt.Tooltip("accuracy:Q", format=".1%")]


def tau_chart(by_tau: Mapping[float, Accuracies], nearest: Accuracies, chosen: float) -> Exhibit:
    rows = [row | {"tau": tau} for tau, accuracies in by_tau.items() for row in _rows(accuracies)]
    x = alt.X("tau:Q", title="Tau (standard deviations of a feature)")
    y = alt.Y("accuracy:Q", **_SHARE)
    curves = alt.Chart(alt.InlineData(rows)).mark_line(point=True).encode(x, y, _COLOUR, tooltip=["tau:Q", *_TOOLTIP])
    levels = alt.Chart(alt.InlineData(_rows(nearest))).mark_rule(strokeDash=[5, 4]).encode(y, _COLOUR, tooltip=_TOOLTIP)
    fitted = alt.Chart(alt.InlineData([{"tau": chosen}])).mark_rule(color=NEUTRAL).encode(x)
    caption = (
        f"Solid lines are gabor-threshold, and the upright line its fitted tau, {chosen:g}. Dashed lines are gabor-l2, "
        "which has no tau. The paper's 91.3% appears to count choices between two depths. The best point of a curve "
        "flatters; validation fits tau without the references that it tests."
    )
    return Exhibit("Accuracy against tau", curves + levels + fitted, caption)


def subset_chart(by_subset: Mapping[tuple[str, ...], Accuracies], names: Sequence[str]) -> Exhibit:
    def title(subset: tuple[str, ...]) -> str:
        left_out = [name for name in names if name not in subset]
        return f"{len(subset)}: without {' and '.join(left_out)}" if left_out else f"{len(subset)}: all"

    order = sorted(by_subset, key=lambda subset: (-len(subset), -by_subset[subset][0]))
    rows = [row | {"features": title(subset)} for subset in order for row in _rows(by_subset[subset])]
    y = alt.Y("features:N", title="Features used", sort=None, axis=alt.Axis(labelLimit=260, grid=True))
    points = alt.Chart(alt.InlineData(rows)).mark_circle(size=70, opacity=1)
    chart = points.encode(alt.X("accuracy:Q", **_SHARE), y, _COLOUR, tooltip=["features:N", *_TOOLTIP])
    caption = "This method with one or two of the statistics of each filter's response left out."
    return Exhibit("Accuracy against the features used", chart.properties(height=20 * len(order)), caption)


def _rows(accuracies: Accuracies) -> list[dict[str, object]]:
    return [{"choice": choice, "accuracy": value} for choice, value in zip(CHOICES, accuracies, strict=True)]
