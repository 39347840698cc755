"""Charts of a wood model."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.learning.calibration import Calibration
from exemplar.records import Exhibit

LEGEND = alt.Legend(title=None, orient="top", labelLimit=300)


def loss_curve(history: Sequence[Mapping[str, float]], right: int, tested: int) -> Exhibit:
    losses = ["training loss", "validation loss"]
    table = pl.DataFrame(history).unpivot(losses, index=["epoch", "learning rate"], value_name="loss")
    chart = (
        alt.Chart(table)
        .mark_line(point=True)
        .encode(
            alt.X("epoch:O", title="Epoch", axis=alt.Axis(labelAngle=0)),
            alt.Y("loss:Q", title="Loss (cross-entropy, nats; lower is better)", scale=alt.Scale(zero=False)),
            alt.Color("variable:N", legend=LEGEND, scale=alt.Scale(domain=losses, range=[REFERENCE, QUESTIONED])),
            tooltip=["epoch", alt.Tooltip("loss", format=".3f"), "learning rate"],
        )
    )
    kept = min(history, key=lambda each: each["validation loss"])["epoch"]
    test = f" They named {right} of the {tested} test images rightly." if tested else ""
    return Exhibit("Fine-tuning", chart, f"The weights after epoch {kept} had the lowest validation loss.{test}")


def closeness_chart(known: NDArray[Any], strangers: NDArray[Any], calibration: Calibration) -> Exhibit:
    sorts = {"Its specimen held out": known, "Its species held out": strangers}
    sorts = {name: values[np.isfinite(values)] for name, values in sorts.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(sorts.values())), 40)
    table = pl.concat(
        pl.DataFrame({"sort": name, "from": edges[:-1], "to": edges[1:], "images": np.histogram(values, edges)[0]})
        for name, values in sorts.items()
    )
    bars = (
        alt.Chart(table)
        .mark_bar(opacity=0.65)
        .encode(
            alt.X("from:Q", title="Closeness to the nearest species (minus log squared distance)", bin="binned").axis(
                tickCount=8
            ),
            alt.X2("to:Q"),
            alt.Y("images:Q", title="Reference images", stack=None),
            alt.Color("sort:N", legend=LEGEND, scale=alt.Scale(domain=list(sorts), range=[REFERENCE, QUESTIONED])),
            tooltip=["sort", "images"],
        )
    )
    limits = pl.DataFrame(
        {"from": [calibration.far, calibration.close], "name": ["Limit of no match", "Limit of match"]}
    )
    rules = alt.Chart(limits).mark_rule(color=NEUTRAL, strokeDash=[5, 3], strokeWidth=2).encode(x="from:Q")
    names = alt.Chart(limits).mark_text(color=NEUTRAL, dy=-8).encode(x="from:Q", y=alt.value(0), text="name:N")
    caption = (
        "Left of both dashed limits the verdict is no match, and between them it is inconclusive; a match must lie to "
        "the right of both. The more the two sorts overlap, the less this collection can tell its own species from "
        "ones that it lacks."
    )
    return Exhibit("Known species and strangers", bars + rules + names, caption)
