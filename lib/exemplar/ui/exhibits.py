"""Charts, pictures and tables on a page."""

import base64
import copy
import io
from collections.abc import Iterable
from typing import Any

import streamlit as st
from PIL.Image import Image

from exemplar.lab.exhibits import Frozen, configured, table_rows
from exemplar.ui import text
from exemplar.ui.widgets import grid

SHORT_TABLE = 15
COMPOUND = {"facet", "hconcat", "vconcat", "concat", "repeat", "row", "column"}


def show_exhibits(exhibits: Iterable[Frozen]) -> None:
    for each in exhibits:
        text.title(each["title"])
        if "chart" in each:
            _chart(copy.deepcopy(configured(each["chart"])), each["title"])
        elif "image" in each:
            st.image(f"data:image/png;base64,{each['image']}", alt=each["title"])
            text.panels(each["panels"])
        else:
            rows = table_rows(each)
            (text.table if len(rows) <= SHORT_TABLE else grid)(rows)
        text.small(each["caption"])


def picture(image: Image) -> str:
    """Inside the page itself, so that it is neither shrunk nor given an address of its own."""
    content = io.BytesIO()
    image.convert("RGB").save(content, "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"


def _chart(chart: dict[str, Any], title: str) -> None:
    if COMPOUND & (chart.keys() | chart.get("encoding", {}).keys()):
        st.vega_lite_chart(chart, width="content", alt=title)
    else:
        # Otherwise Streamlit fits legends and axes into the height as well, and the plot is squashed.
        st.vega_lite_chart({"autosize": {"type": "fit-x", "contains": "padding"}, **chart}, width="stretch", alt=title)
