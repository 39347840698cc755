"""Charts of scores and likelihood ratios."""

import altair as alt
import numpy as np
from scipy.special import ndtri

from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.signature.writers import Writer
from exemplar.learning.likelihood import Floats, error_rates
from exemplar.records import Exhibit

MOST_POINTS = 1000
DET_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80)  # per cent


def _thinned(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int).tolist()


def det_plot(true: Floats, false: Floats, others: str) -> Exhibit:
    percent = 100 * np.array(error_rates(true, false))
    places = ndtri(percent.clip(DET_TICKS[0], DET_TICKS[-1]) / 100)
    rows = [
        {"step": i, "y": places[0, i], "x": places[1, i], "rejected": percent[0, i], "accepted": percent[1, i]}
        for i in _thinned(percent.shape[1])
    ]
    ticks = ndtri(np.array(DET_TICKS) / 100).tolist()
    axis = alt.Axis(values=ticks, labelExpr="format(100 * cumulativeNormal(datum.value), '.1~f')")
    scale = alt.Scale(domain=[ticks[0], ticks[-1]], nice=False, padding=6)
    x = alt.X("x:Q", title=f"{others} accepted (%)", axis=axis, scale=scale)
    y = alt.Y("y:Q", title="Genuine signatures rejected (%)", axis=axis, scale=scale)
    diagonal = alt.Chart(alt.InlineData([{"x": end, "y": end} for end in (ticks[0], ticks[-1])]))
    tips = [alt.Tooltip(f"{name}:Q", title=f"{name.title()} (%)", format=".1f") for name in ("accepted", "rejected")]
    curve = alt.Chart(alt.InlineData(rows)).mark_line(color=REFERENCE).encode(x, y, order="step:Q", tooltip=tips)
    chart = diagonal.mark_line(color=NEUTRAL, strokeDash=[4, 4], strokeWidth=1).encode(x, y) + curve
    caption = (
        "The two kinds of error as one threshold for all writers is moved. Lower left is better, and the dashed line "
        f"marks equal rates. Rates below {DET_TICKS[0]}% are drawn at the edge."
    )
    return Exhibit("DET plot", chart.properties(height=340), caption)


def tippett_plot(true: Floats, false: Floats, others: str) -> Exhibit:
    ratios = np.unique(np.concatenate([true, false]))
    cuts = [min(ratios[0], 0) - 0.2, *ratios[_thinned(len(ratios))], max(ratios[-1], 0) + 0.2]
    sides = {name: side for name, side in (("Genuine signatures", true), (others, false)) if len(side)}
    rows = [
        {"side": name, "ratio": float(cut), "share": 100 * float((side >= cut).mean())}
        for name, side in sides.items()
        for cut in cuts
    ]
    colours = alt.Scale(domain=list(sides), range=[REFERENCE, QUESTIONED])
    curves = (
        alt.Chart(alt.InlineData(rows))
        .mark_line(interpolate="step-before")
        .encode(
            alt.X("ratio:Q", title="Likelihood ratio (log10)"),
            alt.Y("share:Q", title="With at least this ratio (%)"),
            alt.Color("side:N", title=None, scale=colours, legend=alt.Legend(orient="top")),
            tooltip=[alt.Tooltip("ratio:Q", format=".2f"), alt.Tooltip("share:Q", format=".1f")],
        )
    )
    neutral = alt.Chart(alt.InlineData([{"ratio": 0}])).mark_rule(color=NEUTRAL, strokeDash=[4, 4]).encode(x="ratio:Q")
    caption = (
        "Genuine signatures to the left of the dashed line, and others to its right, are misleading evidence. "
        "At 1 the ratio is 10 to 1 for the writer, at 2 it is 100 to 1, and below 0 it is against."
    )
    return Exhibit("Tippett plot", (curves + neutral).properties(height=300), caption)


def variation_plot(writer: Writer, own: Floats, forged: dict[str, float], item: str, score: float) -> Exhibit:
    groups = {
        "Questioned": [(item, score)],
        "References": list(zip((each.item for each in writer.genuine), own.tolist(), strict=True)),
        "Known forgeries": list(forged.items()),
    }
    rows = [{"group": name, "item": item, "score": value} for name, group in groups.items() for item, value in group]
    colours = alt.Scale(domain=list(groups), range=[QUESTIONED, REFERENCE, NEUTRAL])
    chart = (
        alt.Chart(alt.InlineData(rows))
        .mark_circle(size=140, opacity=0.75)
        .encode(
            alt.X("score:Q", title="Score (higher is more like the writer)", scale=alt.Scale(zero=False, padding=20)),
            alt.Y("group:N", title=None, sort=list(groups)),
            alt.Color("group:N", scale=colours, legend=None),
            tooltip=["item:N", alt.Tooltip("score:Q", format=".3f")],
        )
        .properties(height=alt.Step(40))
    )
    caption = (
        f"Each reference of {writer.label} is scored against the others. The questioned signature scores higher than "
        f"{int((own < score).sum())} of the {len(own)}."
    )
    return Exhibit("Among the writer's own variation", chart, caption)
