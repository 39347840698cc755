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
PICTURE_SIZE = 620, 350  # the room that one has beside the shortlist
LEAST_HEIGHT = 220


def show_exhibits(exhibits: Iterable[Frozen]) -> None:
    for each in exhibits:
        text.title(each["title"])
        if "chart" in each:
            show_chart(each["chart"], each["title"])
        elif "image" in each:
            _picture(each)
        else:
            show_table(table_rows(each))
        text.small(each["caption"])


def show_chart(chart: Mapping[str, Any], description: str, **selecting: Any) -> None:
    drawn = copy.deepcopy(configured(chart))
    compound = COMPOUND & (drawn.keys() | drawn.get("encoding", {}).keys())
    if not compound:  # otherwise Streamlit fits legends and axes into the height as well, and the plot is squashed
        drawn.setdefault("autosize", {"type": "fit-x", "contains": "padding"})
    st.vega_lite_chart(drawn, width="content" if compound else "stretch", alt=description, **selecting)


def _picture(exhibit: Frozen) -> None:
    layers = exhibit.get("layers") or {"": exhibit["image"]}
    width, height = Image.open(io.BytesIO(base64.b64decode(next(iter(layers.values()))))).size
    panels = () if exhibit.get("layers") else exhibit["panels"]
    urls = {name: f"data:image/png;base64,{content}" for name, content in layers.items()}
    fitted = round(height * PICTURE_SIZE[0] / width) + (CAPTION_PIXELS if panels else 0)
    shown = Picture(urls, (width, height), exhibit.get("mm_per_px"), panels)
    show_picture(shown, exhibit["title"], min(max(fitted, LEAST_HEIGHT), PICTURE_SIZE[1]))
