"""The depth track: lanes side by side on one downward axis.

The lanes are stretches of one hidden x axis, not separate charts, so that the whole fits any width.
"""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
from PIL import Image, ImageOps

from exemplar.evidence.training import Floats
from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.rock.well import Hole, name_interval
from exemplar.readers.logs import Log, Top
from exemplar.readers.units import METRES

HEIGHT = 480
THUMBNAIL = 52
ROWS = 400  # to which curves and bars are thinned
MARGIN = 0.06  # of a lane, on each side
CURVE_LANES = {"caliper": ("Caliper", REFERENCE), "gamma": ("Gamma ray", AGREE)}

DEPTHS = {"depth", "top", "base"}  # fields of a chart's rows

_X = alt.X("x:Q", axis=None)

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Bars:
    """A lane with a bar for each stretch of the well."""

    title: str
    stretches: Floats  # (n, 2)
    values: Floats
    intervals: Sequence[Sequence[float]] = ()
    form: str = ".0%"


@dataclass(frozen=True)
class Track:
    span: tuple[float, float]
    bars: Sequence[Bars]
    thumbnails: Mapping[float, Image.Image]  # by depth
    hole: Hole
    log: Log | None
    tops: Sequence[Top]
    unit: str  # in which it is drawn; the fields above are in metres

    def chart(self) -> alt.LayerChart:
        lanes: list[tuple[str, str]] = []
        layers: list[alt.Chart] = []
        for bars in self.bars:
            layers += self._bars(bars, lanes)
        layers += self._thumbnails(lanes)
        for role in CURVE_LANES:
            layers += self._curve(role, lanes)
        layers += self._tops(lanes) + self._hole()
        heads = [{"x": at + 0.5, "edge": at, "title": title, "range": ends} for at, (title, ends) in enumerate(lanes)]
        frame = self._chart(heads).encode(
            x=alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, len(lanes)], nice=False))
        )
        room = alt.ExprRef(f"width / {len(lanes)} - 4")  # so that headings shorten on a narrow screen
        layers += [
            frame.mark_text(dy=-22, fontWeight="bold", color=NEUTRAL, limit=room).encode(
                y=alt.value(0), text="title:N", tooltip="title:N"
            ),
            frame.mark_text(dy=-8, fontSize=10, color=NEUTRAL, limit=room).encode(y=alt.value(0), text="range:N"),
            self._chart(heads).mark_rule(color=NEUTRAL, opacity=0.5).encode(x=alt.X("edge:Q", axis=None)),
        ]
        return alt.LayerChart(layer=layers).properties(height=HEIGHT)

    def _chart(self, rows: Rows) -> alt.Chart:
        scaled = [row | {key: row[key] / METRES[self.unit] for key in DEPTHS & row.keys()} for row in rows]
        return alt.Chart(alt.InlineData(scaled))

    def _name(self, top: float, base: float | None = None) -> str:
        return name_interval(top, top if base is None else base, self.unit)

    def _y(self, field: str = "depth") -> alt.Y:
        scale = alt.Scale(domain=[end / METRES[self.unit] for end in self.span], reverse=True, nice=False, zero=False)
        return alt.Y(f"{field}:Q", title=f"Depth ({self.unit})", scale=scale, axis=alt.Axis(format="~f", grid=False))

    def _boxes(self, rows: Rows, **style: Any) -> alt.Chart:
        marks = self._chart(rows).mark_rect(clip=True, **style)
        return marks.encode(x=_X, x2="x2:Q", y=self._y("top"), y2="base:Q", tooltip="note:N")

    def _bars(self, bars: Bars, lanes: list[tuple[str, str]]) -> list[alt.Chart]:
        at, most = len(lanes), float(bars.values.max(initial=0))
        lanes.append((bars.title, f"0 to {most:{bars.form}}" if most else "no estimate"))
        # The least that a bar is drawn, so that a thin bed in a long well still shows.
        least = (self.span[1] - self.span[0]) * 2 / HEIGHT

        def box(top: float, base: float, left: float, right: float, note: str) -> dict[str, Any]:
            pad = max(least - (base - top), 0) / 2
            text = f"{self._name(top, base)}: {note}"
            return {"top": top - pad, "base": base + pad, "x": at + left, "x2": at + right, "note": text}

        shaded = [box(top, base, 0, 1, "within the 90% intervals") for top, base in bars.intervals[:ROWS]]
        shown = [
            box(top, base, 0, (1 - MARGIN) * value / most, f"{value:{bars.form}}")
            for each in np.argsort(-bars.values)[:ROWS]
            for (top, base), value in [(bars.stretches[each].tolist(), float(bars.values[each]))]
            if value > 0
        ]
        return [self._boxes(shaded, color=QUESTIONED, opacity=0.15), self._boxes(shown, color=QUESTIONED)]

    def _thumbnails(self, lanes: list[tuple[str, str]]) -> list[alt.Chart]:
        rows = [
            {"x": len(lanes) + 0.5, "depth": depth, "url": _data_url(image), "note": self._name(depth)}
            for depth, image in self.thumbnails.items()
        ]
        lanes.append(("References", ""))
        marks = self._chart(rows).mark_image(width=THUMBNAIL, height=THUMBNAIL, clip=True)
        return [marks.encode(x=_X, y=self._y(), url="url:N", tooltip="note:N")]

    def _curve(self, role: str, lanes: list[tuple[str, str]]) -> list[alt.Chart]:
        if self.log is None or role not in self.log.curves:
            return []
        curve, (title, colour) = self.log.curves[role], CURVE_LANES[role]
        # The widest reading of each step is kept, since averaging would hide a thin washout.
        depths, values = thin_curve(self.log.depths_m, curve.values, self.span, widest=role == "caliper")
        if np.isnan(values).all():
            lanes.append((title, "no readings here"))
            return []
        low, high = np.floor(np.nanmin(values) * 10) / 10, np.ceil(np.nanmax(values) * 10) / 10
        places = len(lanes) + MARGIN + (1 - 2 * MARGIN) * (values - low) / ((high - low) or 1)
        lanes.append((title, f"{low:g} to {high:g} {curve.unit}"))
        runs = np.cumsum(np.isnan(values))  # a line a run of readings, so that gaps stay gaps
        rows = [
            {"depth": depth, "x": place, "run": run, "note": f"{self._name(depth)}: {value:.4g} {curve.unit}"}
            for depth, value, place, run in zip(
                *(each.tolist() for each in (depths, values, places, runs)), strict=True
            )
            if not np.isnan(value)
        ]
        line = self._chart(rows).mark_line(color=colour, strokeWidth=1.2, clip=True, orient="horizontal")
        return [line.encode(x=_X, y=self._y(), order="depth:Q", detail="run:N", tooltip="note:N")]

    def _tops(self, lanes: list[tuple[str, str]]) -> list[alt.Chart]:
        if not self.tops:
            return []
        shallow, deep = self.span
        rows: Rows = []
        for top, below in zip(self.tops, [*(each.depth_m for each in self.tops[1:]), np.inf], strict=True):
            if top.depth_m < deep and below > shallow:
                depth = max(top.depth_m, shallow)
                roomy = (min(below, deep) - depth) / (deep - shallow) * HEIGHT > 11
                note = f"{top.formation}: top at {self._name(top.depth_m)}"
                rows.append({"depth": depth, "x": len(lanes), "name": top.formation if roomy else "", "note": note})
        lanes.append(("Formation", "" if rows else "no tops here"))
        marks = self._chart(rows).encode(y=self._y(), tooltip="note:N")
        names = marks.mark_text(
            align="left",
            baseline="top",
            dx=4,
            dy=2,
            fontSize=10,
            color=NEUTRAL,
            limit=alt.ExprRef(f"width / {len(lanes)} - 6"),
        )
        return [marks.mark_rule(color=NEUTRAL), names.encode(x=_X, text="name:N")]

    def _hole(self) -> list[alt.Chart]:
        rows = [
            {"depth": depth, "x": 0, "name": name}
            for name, depth in zip(("Casing shoe", "Bit"), self.hole, strict=True)
            if depth and self.span[0] <= depth <= self.span[1]
        ]
        marks = self._chart(rows).encode(y=self._y())
        names = marks.mark_text(align="left", dx=4, dy=-7, fontWeight="bold", color=REFERENCE)
        rule = marks.mark_rule(color=REFERENCE, strokeWidth=2, strokeDash=[6, 3])
        return [rule, names.encode(x=_X, text="name:N")] if rows else []


def thin_curve(depths: Floats, values: Floats, span: tuple[float, float], *, widest: bool) -> tuple[Floats, Floats]:
    """At most ROWS points within `span`: the greatest or the mean of each run of readings, NaN where it has none."""
    inside = (depths >= span[0]) & (depths <= span[1])
    depths, values = depths[inside], values[inside]
    if len(depths) <= ROWS:
        return depths, values
    starts = np.linspace(0, len(depths), ROWS, endpoint=False).astype(int)
    middles = np.add.reduceat(depths, starts) / np.diff(starts, append=len(depths))
    if widest:
        return middles, np.fmax.reduceat(values, starts)
    counts = np.add.reduceat(np.isfinite(values), starts, dtype=int)
    return middles, np.add.reduceat(np.nan_to_num(values), starts) / np.where(counts, counts, np.nan)


def _data_url(image: Image.Image) -> str:
    stream = io.BytesIO()
    ImageOps.fit(image.convert("RGB"), (2 * THUMBNAIL, 2 * THUMBNAIL)).save(stream, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
