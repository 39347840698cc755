"""The charts of a validation of likelihood ratios."""

from collections.abc import Sequence
from dataclasses import replace

import altair as alt
import numpy as np
from scipy.special import ndtri

from exemplar.evidence.ratios.claims import Claims
from exemplar.evidence.ratios.likelihood import error_rates
from exemplar.evidence.ratios.measures import has_stand_ins, sides
from exemplar.evidence.training import Floats
from exemplar.records import Exhibit, Trial

TRUE, FALSE, NEUTRAL = "#0072B2", "#D55E00", "#8A8F98"  # apart without full colour vision
MOST_POINTS = 1000
DET_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80)  # per cent


def validation_plots(trials: Sequence[Trial], subject: Claims) -> list[Exhibit]:
    words, stand_ins = subject.words, has_stand_ins(trials, subject)
    names = words.true.capitalize(), (words.stand_ins if stand_ins else words.false).capitalize()
    scores, ratios = sides(trials, "score"), sides(trials, "log10_lr")
    plots = [_det_plot(*scores, *names)] if all(map(len, scores)) else []
    plots += [_tippett_plot(*ratios, *names)] if len(ratios[0]) else []
    caution = (
        f" The collection has no {words.false}, so {words.stand_ins} stand in for them. Those are far easier to "
        f"reject, and these figures say nothing of the error on {words.false}."
    )
    return [replace(each, caption=each.caption + caution) for each in plots] if stand_ins else plots


def _thinned(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int).tolist()


def _det_plot(true: Floats, false: Floats, own: str, others: str) -> Exhibit:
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
    y = alt.Y("y:Q", title=f"{own} rejected (%)", axis=axis, scale=scale)
    diagonal = alt.Chart(alt.InlineData([{"x": end, "y": end} for end in (ticks[0], ticks[-1])]))
    tips = [alt.Tooltip(f"{name}:Q", title=f"{name.title()} (%)", format=".1f") for name in ("accepted", "rejected")]
    curve = alt.Chart(alt.InlineData(rows)).mark_line(color=TRUE).encode(x, y, order="step:Q", tooltip=tips)
    chart = diagonal.mark_line(color=NEUTRAL, strokeDash=[4, 4], strokeWidth=1).encode(x, y) + curve
    caption = (
        "The two kinds of error as one threshold for all sources is moved. Lower left is better, and the dashed line "
        f"marks equal rates. Rates below {DET_TICKS[0]}% are drawn at the edge."
    )
    return Exhibit("DET plot", chart.properties(height=340), caption)


def _tippett_plot(true: Floats, false: Floats, own: str, others: str) -> Exhibit:
    ratios = np.unique(np.concatenate([true, false]))
    cuts = [min(ratios[0], 0) - 0.2, *ratios[_thinned(len(ratios))], max(ratios[-1], 0) + 0.2]
    shown = {name: side for name, side in ((own, true), (others, false)) if len(side)}
    rows = [
        {"side": name, "ratio": float(cut), "share": 100 * float((side >= cut).mean())}
        for name, side in shown.items()
        for cut in cuts
    ]
    colours = alt.Scale(domain=list(shown), range=[TRUE, FALSE])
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
        f"{own} to the left of the dashed line, and others to its right, are misleading evidence. "
        "At 1 the ratio is 10 to 1 for the claim, at 2 it is 100 to 1, and below 0 it is against."
    )
    return Exhibit("Tippett plot", (curves + neutral).properties(height=300), caption)
