"""Charts, pictures and tables on a page."""

import base64
import copy
import io
from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st
from PIL import Image

from exemplar.lab.exhibits import Frozen, configured, table_rows
from exemplar.ui import text
from exemplar.ui.widgets.tables import show_table
from exemplar.ui.widgets.viewer import CAPTION_PIXELS, Picture, show_picture

COMPOUND = {"facet", "hconcat", "vconcat", "concat", "repeat", "row", "column"}
PICTURE_SIZE = 620, 440  # pixels, as are the others
LEAST_HEIGHT = 220
AXIS_AND_LEGEND = 70
LEGEND_COLUMN = 135


def show_exhibits(exhibits: Iterable[Frozen], room: int = 0) -> None:
    """`room` is the height that the first may take, to be in sight with the answer."""
    for each in exhibits:
        text.title(each["title"])
        if "chart" in each:
            show_chart(each["chart"], each["title"], room)
        elif "image" in each:
            _picture(each, room or PICTURE_SIZE[1])
        else:
            show_table(table_rows(each))
        text.small(each["caption"])
        room = 0


def show_chart(chart: Mapping[str, Any], description: str, room: int = 0, **selecting: Any) -> None:
    drawn = copy.deepcopy(configured(chart, legend={"labelFontSize": 12}))
    compound = COMPOUND & (drawn.keys() | drawn.get("encoding", {}).keys())
    if not compound:  # otherwise Streamlit fits legends and axes into the height as well, and the plot is squashed
        drawn.setdefault("autosize", {"type": "fit-x", "contains": "padding"})
        _wrap_legends(drawn)
        if room and isinstance(drawn.get("height"), int):
            drawn["height"] = min(drawn["height"], room - AXIS_AND_LEGEND)
    st.vega_lite_chart(drawn, width="content" if compound else "stretch", alt=description, **selecting)


def _wrap_legends(view: Mapping[str, Any]) -> None:
    """A legend above or below its chart gets as many columns as fit, at any width of window."""
    for channel in view.get("encoding", {}).values():
        if isinstance(channel, dict) and (legend := channel.get("legend") or {}).get("orient") in ("top", "bottom"):
            legend["columns"] = {"expr": f"max(1, floor(width / {LEGEND_COLUMN}))"}
    for layer in view.get("layer", ()):
        _wrap_legends(layer)


def _picture(exhibit: Frozen, room: int) -> None:
    layers = exhibit.get("layers") or {"": exhibit["image"]}
    width, height = Image.open(io.BytesIO(base64.b64decode(next(iter(layers.values()))))).size
    panels = () if exhibit.get("layers") else exhibit["panels"]
    urls = {name: f"data:image/png;base64,{content}" for name, content in layers.items()}
    fitted = round(height * PICTURE_SIZE[0] / width) + (CAPTION_PIXELS if panels else 0)
    shown = Picture(urls, (width, height), exhibit.get("mm_per_px"), panels)
    show_picture(shown, exhibit["title"], min(max(fitted, LEAST_HEIGHT), room))
