"""The questioned files on a page: adding them, putting them in order and grouping them into objects."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from exemplar.kinds.base import Kind
from exemplar.kinds.columns import REGION
from exemplar.lab.home import Lab
from exemplar.lab.stated import INSTRUMENT, OVERRIDE
from exemplar.options import Option
from exemplar.readers.names import shown_name
from exemplar.ui import text
from exemplar.ui.examine.bench import Items
from exemplar.ui.widgets.options import show_stated
from exemplar.ui.widgets.tables import paged, pages_of
from exemplar.ui.widgets.uploads import choose_files, icon_button, remove_button

OBJECT = Option("specimen", "Object", help="Files with one name here are readings of one object, and get one answer.")
FILES_A_PAGE = 8


def reading_options(kind: Kind) -> list[Option]:
    return [*(each for each in kind.columns if each != REGION), INSTRUMENT, OVERRIDE]


def reading_columns(kind: Kind, items: Items) -> dict[str, Any]:
    """A value for all the files goes only to those that lack one, unless the user says otherwise."""
    return {OVERRIDE.name: "no"} | items.reading.values(reading_options(kind))


def choose_items(
    lab: Lab, kind: Kind, items: Items, key: str, examples: Mapping[str, Path] | None, own: Sequence[Option]
) -> None:
    """`own` are the options that each file can have a value of its own for."""
    tray = items.tray
    choose_files(lab, kind, tray, key, examples)
    if len(tray.files) > 1:
        if OBJECT in own:
            _one_object(items, key)
        if st.button("Group and order" if OBJECT in own else "Put in order", icon=":material/swap_vert:", size="small"):
            items.arranging = True
    if tray.files:
        show_stated(tray, key)
    if items.arranging:
        columns = [each for each in kind.columns if each != REGION and each.type != "file" and each.default is None]
        dialog = st.dialog("The files", width="large", on_dismiss=lambda: setattr(items, "arranging", False))
        dialog(_arrange)(items, key, [*own, *columns])


def _one_object(items: Items, key: str) -> None:
    tray, widget = items.tray, f"{key} one object"
    names = {form.typed.get(OBJECT.name, "") for form in tray.files.values()}
    st.session_state[widget] = len(names) == 1 and "" not in names

    def changed() -> None:
        name = PurePosixPath(shown_name(next(iter(tray.files)))).stem
        tray.state(tray.files, {OBJECT.name: name if st.session_state[widget] else ""})

    st.checkbox("These all show one object", key=widget, on_change=changed)


def _arrange(items: Items, key: str, options: Sequence[Option]) -> None:
    tray = items.tray
    text.small("Files are taken in this order. A value here is for that file alone.")
    with paged(f"{key} files", pages_of(list(enumerate(tray.files, 1))), FILES_A_PAGE) as page:
        for place, (number, name) in enumerate(page.rows):
            first, *cells = st.columns([2.5, *[1] * len(options)], vertical_alignment="bottom")
            with first.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
                st.html(f'<div class="ex-line">{number}. {text.markup(shown_name(name))}</div>')
                for way, step, end in (("up", -1, 1), ("down", 1, len(tray.files))):
                    label, move = f"Move {shown_name(name)} {way}", partial(tray.move, name, step)
                    icon_button(label, f"arrow_{way}ward", f"{key} {way} {name}", move, disabled=number == end)
                remove_button(tray, name, f"{key} arranging")
            for cell, option in zip(cells, options, strict=True):
                with cell:
                    tray.files[name].option(option, label_visibility="collapsed" if place else "visible")
    if st.button("Done", type="primary"):
        items.arranging = False
        st.rerun()


def sides() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Where the inputs go, and the result beside them."""
    inputs, output = st.columns([1, 3.3], gap="medium")
    return inputs.container(key="inputs"), output
