"""A well's cavings over time. It is drawn from findings alone, so that a case can show those of many days."""

from collections.abc import Sequence

import altair as alt

from exemplar.kinds.charts import NEUTRAL, SERIES
from exemplar.kinds.rock.cavings import FAILURES
from exemplar.readers.units import METRES
from exemplar.records import Exhibit, Finding

MOST_CAVINGS = 1000  # the latest
SHAPES = (*FAILURES, "not recorded")
SYMBOLS = ("triangle-up", "diamond", "square", "cross", "circle")


def timeline(findings: Sequence[Finding]) -> list[Exhibit]:
    """A chart for each well that has two cavings with a time."""
    wells: dict[str, list[Finding]] = {}
    for each in findings:
        if each.details.get("time"):
            wells.setdefault(each.provenance.get("collection", ""), []).append(each)
    return [_chart(name, cavings) for name, cavings in wells.items() if len(cavings) > 1]


def _chart(well: str, cavings: Sequence[Finding]) -> Exhibit:
    cavings = sorted(cavings, key=lambda each: each.details["time"])[-MOST_CAVINGS:]
    unit, points, intervals = cavings[-1].details["depth_unit"], [], []
    for each in cavings:
        # Written and drawn as UTC, so that the viewer's time zone cannot move the rig's clock.
        details, time = each.details, each.details["time"].replace(" ", "T") + "Z"
        intervals += [
            {"time": time, "top": top / METRES[unit], "base": base / METRES[unit]}
            for top, base in details["intervals_m"]
        ]
        if details["probabilities_m"]:
            depth, shape = round(details["depth_m"] / METRES[unit], 2), details.get("shape", SHAPES[-1])
            known = {"item": each.item, "size": details.get("size_mm"), "formation": details["formation"]}
            points.append({"time": time, "depth": depth, "shape": shape, **known})
    x = alt.X("time:T", title="Time", scale=alt.Scale(type="utc", padding=20), axis=alt.Axis(format="%d %b %H:%M"))
    scale, axis = alt.Scale(zero=False, reverse=True), alt.Axis(format="~f")
    rules = alt.Chart(alt.InlineData(intervals)).mark_rule(color=NEUTRAL, opacity=0.6, strokeWidth=2)
    bottom = alt.Legend(orient="bottom", columns=3)
    marks = (
        alt.Chart(alt.InlineData(points))
        .mark_point(filled=True, opacity=0.9, size=110)
        .encode(
            x,
            alt.Y("depth:Q"),
            alt.Color("shape:N", title="Shape", legend=bottom).scale(domain=SHAPES, range=[*SERIES[:4], NEUTRAL]),
            alt.Shape("shape:N", title="Shape", legend=bottom).scale(domain=SHAPES, range=SYMBOLS),
            tooltip=["item:N", "depth:Q", "formation:N", "shape:N", alt.Tooltip("size:Q", title="size (mm)")],
        )
    )
    if points and all(each["size"] for each in points):
        marks = marks.encode(alt.Size("size:Q", title="Size (mm)", legend=bottom).scale(range=[30, 400]))
    chart = rules.encode(x, alt.Y("top:Q", title=f"Depth ({unit})", scale=scale, axis=axis), alt.Y2("base:Q")) + marks
    caption = (
        "Each caving at the time that it came up, with its likeliest depth and its 90% intervals. One that favours no "
        "depth has only a line. Shape and size are as they were recorded."
    )
    return Exhibit(f"Cavings over time{f' in {well}' if well else ''}", chart.properties(height=380), caption)
