"""Choosing the page and the part of a picture to measure."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.kinds.columns import REGION
from exemplar.kinds.pictures import draw_box
from exemplar.lab.home import Lab
from exemplar.lab.intake import Intake
from exemplar.records import Measurement, Preview
from exemplar.ui.exhibits import picture
from exemplar.ui.state import remembered
from exemplar.ui.text import small

PREVIEW_PIXELS = 720


def choose_region(lab: Lab, kind: Kind, path: Path, key: str) -> dict[str, str]:
    """The `page` and `region` columns that the user sets, where the path is one picture or document."""
    if REGION.name not in (option.name for option in kind.columns):
        return {}
    intake = remembered("pages", key, lambda: Intake(lab, kind, path, {}))
    pages = [each for each in intake.items if isinstance(each, Measurement)]
    if len({each.file for each in pages}) != 1 or pages[0].features:
        return {}
    # A signature is somewhere on a page, so it is always shown with its box.
    marking = "verify" in kind.tasks
    if not st.toggle(
        "Choose the page and region" if len(pages) > 1 else "Choose a region", marking, key=f"{key} choosing"
    ):
        return {}
    columns, chosen = {}, pages[0]
    shown, sliders = st.columns([3, 2])
    if len(pages) > 1:
        chosen = sliders.selectbox("Page", pages, format_func=lambda each: f"Page {each.part}", key=f"{key} page")
        columns["page"] = str(chosen.part)
    preview = remembered("preview", (key, chosen.part), lambda: preview_of(kind, chosen, PREVIEW_PIXELS))
    if preview is None:
        return columns
    width, height = preview.size
    start = preview.region or (0, 0, width, height)
    left, right = sliders.slider(
        "Left and right (pixels)", 0, width, (start[0], start[2]), key=f"{key} {chosen.part} x"
    )
    top, bottom = sliders.slider(
        "Top and bottom (pixels)", 0, height, (start[1], start[3]), key=f"{key} {chosen.part} y"
    )
    with sliders:
        small("Only what is inside the box is measured. Drag a handle, or click it and use the arrow keys.")
    image = preview.image.convert("RGB")
    box = [edge * (image.width - 1) / width for edge in (left, top, right, bottom)]
    draw_box(image, box)
    shown.image(picture(image), alt="The item, with a box round the region")
    if (left, top, right, bottom) != start:
        columns[REGION.name] = f"{left},{top},{right},{bottom}"
    return columns


def preview_of(kind: Kind, measurement: Measurement, longest: int) -> Preview | None:
    with suppress(InputError):  # the examination itself names the fault
        return kind.preview(measurement, longest)
    return None
