"""A picture that pans and zooms, with a scale bar, a ruler, layers that fade or flicker, and a box to drag.

It is one Vega-Lite chart, so it needs no network and no script of ours. The chart's units are the picture's pixels.
Vega-Lite hands a parameter's `on` to Vega, whose event streams drive the view without a call to the server.
"""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from PIL.Image import Image

from exemplar.kinds.charts import NEUTRAL, QUESTIONED
from exemplar.records import Preview

Spec = dict[str, Any]
Box = tuple[int, int, int, int]  # left, top, right, bottom

DRAG = "[pointerdown, window:pointerup] > window:pointermove!"
WHEEL = "wheel![event.ctrlKey]"  # a pinch too. The plain wheel is left to scroll the page.
MOST_ZOOM = 5  # doublings
FLICKER_MS = 450
CAPTION_PIXELS = 36


@dataclass(frozen=True)
class Picture:
    layers: Mapping[str, str]  # data URLs by name, in register; the first is the one that fades
    size: tuple[int, int]
    mm_per_px: float | None = None
    panels: Sequence[tuple[int, str]] = ()  # the width and caption of each picture in a row
    region: Box | None = None
    stretch: float = 1  # of the file's rows, where its pixels are not square, as a fax's. Boxes count the file's own.

    @classmethod
    def of(cls, preview: Preview) -> "Picture":
        width, rows = preview.size
        height = round(width * preview.image.height / preview.image.width)
        height = rows if math.isclose(height, rows, rel_tol=0.02) else height
        return cls({"": data_url(preview.image)}, (width, height), preview.mm_per_px, (), preview.region, height / rows)


def data_url(image: Image) -> str:
    """Inside the page itself, so that it is neither shrunk nor given an address of its own."""
    content = io.BytesIO()
    image.convert("RGB").save(content, "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"


def show_picture(picture: Picture, description: str, height: int) -> None:
    st.vega_lite_chart(_chart(picture, height, ["Move", "Ruler"]), width="stretch", alt=description)


def drag_box(picture: Picture, description: str, height: int, key: str) -> Box | None:
    """Show the picture for a box to be dragged on it. Gives that box, cut to the picture."""
    chart = _chart(picture, height, ["Box"])
    outline = {"fill": QUESTIONED, "fillOpacity": 0.12, "stroke": QUESTIONED, "strokeWidth": 2}
    chart["layer"][0]["params"] = [{"name": "box", "select": {"type": "interval", "zoom": False, "mark": outline}}]
    event = st.vega_lite_chart(chart, width="stretch", alt=description, key=key, on_select="rerun")
    dragged = event["selection"].get("box") or {}
    if not {"x", "y"} <= dragged.keys():
        return None
    (left, right), (top, bottom) = (
        sorted(min(max(edge, 0), limit) / stretch for edge in dragged[axis])
        for axis, limit, stretch in zip("xy", picture.size, (1, picture.stretch), strict=True)
    )
    box = round(left), round(top), round(right), round(bottom)
    return box if box[0] < box[2] and box[1] < box[3] else None


def _chart(picture: Picture, height: int, tools: Sequence[str]) -> Spec:
    width, tall = picture.size
    names = list(picture.layers)
    whole = {"x": 0, "y": 0, "x2": width, "y2": tall}
    around = {"x": -99 * width, "y": -99 * tall, "x2": 99 * width, "y2": 99 * tall}
    layers = [_layer({"type": "rect", "fill": NEUTRAL, "opacity": 0.12, "cursor": "crosshair"}, [around])]
    for place, name in reversed(list(enumerate(names))):
        fading = "flicker ? phase : fade" if len(names) > 1 else "1"
        opacity = {"expr": f"against == {place} ? 1 : 0" if place else fading}
        image = _layer({"type": "image", "aspect": False, "opacity": opacity}, [whole | {"url": picture.layers[name]}])
        image["encoding"]["url"] = {"field": "url"}
        layers.append(image)
    if picture.region:
        left, top, right, bottom = picture.region
        edges = [{"x": left, "y": top * picture.stretch, "x2": right, "y2": bottom * picture.stretch}]
        layers += [_layer({"type": "rect", "filled": False, **line}, edges) for line in _haloed()]
    layers += [*_captions(picture), *_measures(picture.mm_per_px)]
    return {
        "height": height,
        "autosize": {"type": "none", "contains": "padding"},
        "padding": dict.fromkeys(("left", "top", "right", "bottom"), 1),
        "params": [*_view(picture, tools), *(_blend(names) if len(names) > 1 else ())],
        "layer": layers,
        "config": {"mark": {"aria": False}},
    }


def _layer(mark: Spec, rows: Sequence[Spec]) -> Spec:
    def axis(name: str, side: str) -> Spec:
        ends = [{"expr": f"centre_{name} {sign} {side} / 2 / magnification"} for sign in "-+"]
        scale = {"domain": ends, "nice": False, "zero": False, "reverse": name == "y"}
        return {"field": name, "type": "quantitative", "axis": None, "scale": scale}

    encoding = {"x": axis("x", "width"), "y": axis("y", "height")}
    encoding |= {name: {"field": name} for name in ("x2", "y2") if name in rows[0]}
    return {"data": {"values": rows}, "mark": {"clip": True, "tooltip": None, **mark}, "encoding": encoding}


def _view(picture: Picture, tools: Sequence[str]) -> list[Spec]:
    """`grip` is the point of the picture under the pointer as a gesture begins, and it stays under the pointer."""
    width, tall = picture.size
    spare = CAPTION_PIXELS if picture.panels else 0
    fit = f"min(width / {width}, (height - {spare}) / {tall})"

    def on(*handlers: tuple[str, str]) -> list[Spec]:
        return [{"events": events, "update": update} for events, update in handlers]

    def centre(name: str, index: int, side: str, middle: float, shift: float) -> list[Spec]:
        held = f"grip[{index}] - ({name}() - {side} / 2 + {shift}) / ({fit} * pow(2, zoom)) - {middle}"
        pan = f"pan_{name}"
        moves = on((DRAG, f"tool == 'Move' ? {held} : {pan}"), (WHEEL, f"zoom ? {held} : 0"), ("dblclick", "0"))
        return [{"name": pan, "value": 0, "on": moves}]

    # The pointer is read through the scales, which lag the signals by a step. Signals alone would form a cycle.
    pointer = "[invert('x', x()), invert('y', y())]"
    wheel = f"clamp(zoom - event.deltaY * pow(16, event.deltaMode) / 400, 0, {MOST_ZOOM})"
    slider = {"input": "range", "min": 0, "max": MOST_ZOOM, "step": 0.01, "name": "Zoom (Ctrl + wheel) "}
    choice = {"bind": {"input": "radio", "options": tools, "name": " "}} if len(tools) > 1 else {}
    ruling = "tool == 'Ruler'"
    return [
        {"name": "tool", "value": tools[0], **choice},
        {"name": "grip", "value": [0, 0], "on": on(("pointerdown, wheel", pointer))},
        {"name": "zoom", "value": 0, "bind": slider, "on": on((WHEEL, wheel), ("dblclick", "0"))},
        {"name": "magnification", "expr": f"{fit} * pow(2, zoom)"},
        *centre("x", 0, "width", width / 2, 0),
        *centre("y", 1, "height", tall / 2, spare / 2),
        {"name": "centre_x", "expr": f"{width / 2} + pan_x"},
        {"name": "centre_y", "expr": f"{tall / 2} + pan_y + {spare / 2} / magnification"},
        {"name": "start", "value": [0, 0], "on": on(("pointerdown", f"{ruling} ? {pointer} : start"))},
        {"name": "end", "value": [0, 0], "on": on((f"pointerdown, {DRAG}", f"{ruling} ? {pointer} : end"))},
        {"name": "span", "expr": "hypot(end[0] - start[0], end[1] - start[1])"},
    ]


def _blend(names: Sequence[str]) -> list[Spec]:
    others = {"input": "select", "options": list(range(1, len(names))), "labels": names[1:], "name": "Against "}
    return [
        {"name": "against", "value": 1, "bind": others},
        {"name": "fade", "value": 0.5, "bind": {"input": "range", "min": 0, "max": 1, "step": 0.01, "name": "Fade "}},
        {"name": "flicker", "value": False, "bind": {"input": "checkbox", "name": "Flicker "}},
        {
            "name": "phase",
            "value": 1,
            "on": [{"events": f"timer{{{FLICKER_MS}}}", "update": "flicker ? 1 - phase : 1"}],
        },
    ]


def _captions(picture: Picture) -> list[Spec]:
    rows, left = [], 0
    for width, caption in picture.panels:
        rows.append({"x": left, "y": picture.size[1], "room": width, "caption": caption})
        left += width
    if not rows:
        return []
    looks = {"align": "left", "baseline": "top", "dy": 4, "fontSize": 12, "lineBreak": "\n", "aria": True}
    layer = _layer({"type": "text", **looks, "limit": {"expr": "datum.room * magnification - 6"}}, rows)
    layer["encoding"]["text"] = {"field": "caption"}
    return [layer]


def _measures(mm_per_px: float | None) -> list[Spec]:
    """The ruler, and a scale bar of 1, 2 or 5 times a power of ten. Without a scale they count pixels."""
    size, unit = (mm_per_px, "mm") if mm_per_px else (1, "px")
    room = f"(140 * {size} / magnification)"
    power = f"pow(10, floor(log({room}) / LN10))"
    length = f"({power} * ({room} >= 5 * {power} ? 5 : {room} >= 2 * {power} ? 2 : 1))"
    start, end = ([f"scale('{axis}', {point}[{n}])" for n, axis in enumerate("xy")] for point in ("start", "end"))
    ruler = _measure(start, end, f"format(span * {size}, '.3~r') + ' {unit}'", "span > 0 ? 1 : 0")
    if not mm_per_px:
        return ruler
    ends = ["14", "height - 14"], [f"14 + {length} / {size} * magnification", "height - 14"]
    return ruler + _measure(*ends, f"format({length}, '~r') + ' {unit}'", "1")


def _measure(start: Sequence[str], end: Sequence[str], label: str, opacity: str) -> list[Spec]:
    def mark(kind: str, looks: Spec, **expressions: str) -> Spec:
        moving = {name: {"value": {"expr": each}} for name, each in (expressions | {"opacity": opacity}).items()}
        return {
            "data": {"values": [{}]},
            "mark": {"type": kind, "clip": True, "tooltip": None, **looks},
            "encoding": moving,
        }

    words = {"align": "left", "dx": 8, "fontSize": 13, "fontWeight": "bold", "fill": "#1B2733"}
    halo = {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round"}
    return [
        *(mark("rule", line, x=start[0], y=start[1], x2=end[0], y2=end[1]) for line in _haloed()),
        *(mark("text", looks, x=end[0], y=end[1], text=label) for looks in (words | halo, words)),
    ]


def _haloed() -> list[Spec]:
    """A line edged with white shows on any colour, and without colour vision."""
    return [{"stroke": "white", "strokeWidth": 5}, {"stroke": QUESTIONED, "strokeWidth": 2}]
