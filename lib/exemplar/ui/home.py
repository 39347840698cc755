"""The Home screen: the lab's work, or on a new home the ways to begin."""

import base64
import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st

import exemplar
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.lab.library.examples import example_name
from exemplar.lab.library.storing import BUNDLED
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.cases.listing import LISTS, case_rows, offer_recall
from exemplar.ui.kinds import size_of, working_kinds
from exemplar.ui.lookup import show_brief
from exemplar.ui.methods import validation_chip
from exemplar.ui.navigation import Visited, button_link, text_link
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import held, remembered
from exemplar.ui.widgets.audit import trail_length
from exemplar.ui.widgets.tables import Rows, paged, pages_of

CASES_SHOWN, COLLECTIONS_SHOWN = 5, 7


def show(lab: Lab) -> None:
    kinds, collections = working_kinds(report=True), lab.collections()
    shipped = {BUNDLED.name, *map(example_name, kinds)}
    if exemplar.cases(lab, limit=1).total or any(each.name not in shipped for each in collections):
        work, side = st.columns([1.25, 1], gap="large")
        with work:
            _work(lab)
        with side:
            _look_up(lab, kinds, collections)
            _collections(lab, collections)
        text.title("Kinds of evidence")
        _kinds(lab, kinds, collections)
    else:
        text.heading("Where did a questioned object come from?")
        text.small("Measure it, and hold it against references of known origin. Every example is simulated.")
        _kinds(lab, kinds, collections)
        asking, listed = st.columns(2, gap="large")
        with asking:
            _look_up(lab, kinds, collections)
        with listed:
            _collections(lab, collections)


def _work(lab: Lab) -> None:
    offer_recall(lab)
    lists = remembered(
        "work", trail_length(lab), lambda: [exemplar.cases(lab, only=o, limit=CASES_SHOWN) for o in LISTS]
    )
    for (only, title), page in zip(LISTS.items(), lists, strict=True):
        if not page.total and only == "flagged":
            continue
        with st.container(horizontal=True, vertical_alignment="center"):
            text.title(f"{title}: {page.total:,}")
            if page.total > CASES_SHOWN:
                text_link("cases", "See all", Address(tab=only))
        if page.rows:
            case_rows(only, page.rows, brief=True)
        else:
            text.small("None.")


def _look_up(lab: Lab, kinds: Mapping[str, Kind], collections: Sequence[Collection]) -> None:
    able = {each.name: each for each in collections if each.kind in kinds and "lookup" in kinds[each.kind].tasks}
    if able:
        with st.container(border=True):
            show_brief(lab, able.get(held(Visited).by_task.get("lookup", "")) or next(iter(able.values())))


def _collections(lab: Lab, collections: Sequence[Collection]) -> None:
    with paged("home collections", pages_of(collections), COLLECTIONS_SHOWN) as page:
        rows = Rows("collection", {"Collection": 1.5, "Size": 1.9, "Validation": 1.3})
        key = trail_length(lab), page.rows
        chips = remembered("validated", key, lambda: [validation_chip(lab, each) for each in page.rows])
        for each, chip in zip(page.rows, chips, strict=True):
            cells = each.name, size_of(each), chip
            rows.link("library", Address(collection=each.name), f"Open {each.name}", cells)


def _kinds(lab: Lab, kinds: Mapping[str, Kind], collections: Sequence[Collection]) -> None:
    present = {each.name for each in collections}
    for column, (name, kind) in zip(st.columns(len(kinds), border=True), kinds.items(), strict=True):
        with column, st.container(key=f"kind-{name}", height="stretch"):
            if (file := Path(inspect.getfile(type(kind))).with_name("picture.svg")).exists():
                content = base64.b64encode(file.read_bytes()).decode()
                st.html(f'<img class="ex-picture" alt="" src="data:image/svg+xml;base64,{content}">')
            text.title(kind.title)
            text.small(kind.summary)
            st.space("stretch")
            if lab.may("curator") or example_name(name) in present:
                button_link("examine", "Try the example", Address(collection=example_name(name)), primary=True)
            if lab.may("curator"):
                button_link("library", "Use my own references", Address(kind=name, tab="new"))
