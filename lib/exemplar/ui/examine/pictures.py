"""A questioned picture in the viewer, and the page and region of it that are measured."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.kinds.columns import REGION
from exemplar.lab.home import Lab
from exemplar.lab.intake import Arranged, Intake
from exemplar.lab.stated import DPI
from exemplar.readers.formats import TABLE_ENDINGS
from exemplar.readers.names import shown_name
from exemplar.records import Measurement, Preview
from exemplar.ui import text
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held, remembered
from exemplar.ui.state.trays import Tray
from exemplar.ui.widgets.findings import EVIDENCE_AND_SIDE
from exemplar.ui.widgets.viewer import Box, Picture, drag_box, show_picture

PREVIEW_PIXELS = 2000
HEIGHT = 400


def pictures_in(lab: Lab, kind: Kind, tray: Tray) -> list[Measurement]:
    """Every page of every picture, whichever of them is examined."""
    if REGION not in kind.columns or all(name.casefold().endswith(TABLE_ENDINGS) for name in tray.files):
        return []
    whole = Arranged(tray.root, {name: {} for name in tray.files})
    intake = remembered("pictures", (whole, tray.changes), lambda: Intake(lab, kind, whole, {}))
    return [each for each in intake.items if isinstance(each, Measurement) and not each.features]


def likeliest_page(kind: Kind, tray: Tray, pictures: list[Measurement]) -> str:
    """The name of the first file's page to begin with, where no finding names one."""
    pages = [each for each in pictures if each.file == pictures[0].file]
    part = (
        remembered("opening", (tray.root, tray.changes), lambda: kind.opening_part(pages)) if len(pages) > 1 else None
    )
    return next((each for each in pages if each.part == part), pages[0]).item


def preview_of(kind: Kind, measurement: Measurement, longest: int) -> Preview | None:
    with suppress(InputError):  # the examination itself names the fault
        return kind.preview(measurement, longest)
    return None


def show_item(kind: Kind, tray: Tray, pictures: list[Measurement], opened: str) -> None:
    """`opened` names the picture to begin with."""
    shown, side = st.columns(EVIDENCE_AND_SIDE, gap="medium")
    by_name, form = {each.item: each for each in pictures}, held(Form, "viewing", tray.root, tray.changes)
    name = opened if opened in by_name else next(iter(by_name))
    if len(by_name) > 1:
        with side:
            name = held(Form, form.key, name).choice("picture", "Picture", list(by_name), name) or name
    chosen = by_name[name]
    preview = remembered("preview", (tray.root, tray.changes, name), lambda: picture_of(kind, chosen))
    if preview is None:
        with shown:
            text.blank("There is no picture of this item")
        return
    own = next((form for name, form in tray.files.items() if shown_name(name) == chosen.file.name), None)
    paged = sum(each.file == chosen.file for each in pictures) > 1
    picture = _as_stated(preview, own, chosen)
    with side:
        marking = own is not None and form.switch("tool", "Tool", ["Look", "Mark a region"]) != "Look"
    with shown:
        if not marking:
            show_picture(picture, name, HEIGHT)
        box = drag_box(picture, name, HEIGHT, f"box {tray.version} {name}") if marking else None
    with side:
        if own is not None:
            _choose(own, box if marking else picture.region, marking, str(chosen.part) if paged else "")
        text.small("A double click shows the whole picture again.")


def picture_of(kind: Kind, measurement: Measurement) -> Picture | None:
    preview = preview_of(kind, measurement, PREVIEW_PIXELS)
    return Picture.of(preview) if preview else None


def _as_stated(picture: Picture, own: Form | None, chosen: Measurement) -> Picture:
    """With the region and resolution that were given for its file. The examination reports a slip in either."""
    stated = own.typed if own else {}
    with suppress(ValueError):
        left, top, right, bottom = map(int, stated.get(REGION.name, "").split(","))
        if stated.get("page") in (None, "", str(chosen.part)):
            picture = replace(picture, region=(left, top, right, bottom))
    with suppress(InputError):
        if dpi := DPI.convert(stated.get(DPI.name)):
            picture = replace(picture, mm_per_px=25.4 / dpi)
    return picture


def _choose(own: Form, box: Box | None, marking: bool, page: str) -> None:
    def state(**columns: str) -> None:
        own.fill(columns)
        st.rerun()

    edges = ",".join(map(str, box or ()))
    if marking:
        text.small("Drag a box on the picture. Only what is inside it is measured.")
        if st.button("Measure this box", type="primary", disabled=not edges):
            state(region=edges, page=page)
        own.text(REGION.name, "Or type its edges", help=REGION.help, placeholder="left,top,right,bottom")
    elif edges and not own.typed.get(REGION.name):
        text.small("Exemplar found this box. Confirm it, or mark another.")
        if st.button("Use this box", type="primary"):
            state(region=edges, page=page)
    if page and own.typed.get("page") != page and st.button("Examine only this page"):
        state(page=page, region="")
    if own.typed.get("page") and st.button("Examine every page"):
        state(page="", region="")
    if own.typed.get(REGION.name) and st.button("Remove the box"):
        state(region="")
