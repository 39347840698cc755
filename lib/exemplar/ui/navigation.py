"""The bar that every page shares, and moving between pages, tabs and collections."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from exemplar.errors import ExemplarError, InputError
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.records import Task
from exemplar.resources import page_file
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.kinds import working_kinds
from exemplar.ui.server import offer_sign_out
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import fingerprint, held

TERMS = {
    "reference": "A measurement of an object whose origin is known.",
    "specimen": "One physical object. It may be measured several times.",
    "shortlist": "Every source that the evidence cannot exclude.",
    "revision": "The collection as it stood after one change. Earlier revisions are kept.",
    "held-out": "Hidden from the method, and then examined as if it were questioned.",
    "validation": "A count of a method's errors on references that were hidden from it.",
    "95% interval": "How far the figure may be off by chance.",
    "hit quality": "How closely two curves agree, from 0 to 100. It is no probability.",
    "SHA-256": "A fingerprint of a file's bytes. It changes if the file does.",
}


@dataclass
class Visited:
    """The collection last shown, and the last for each task, so that the bar's links can name one."""

    collection: str = ""
    by_task: dict[Task, str] = field(default_factory=dict)
    kind: str = ""  # of the last comparison
    case: str = ""  # that this run shows
    case_before: str = ""  # that the run before it showed


def begin_page() -> None:
    st.html(Path(__file__).with_name("style.css"))
    voice = held(text.Voice)
    voice.terms.clear()
    text.explain(TERMS)
    if voice.done:
        st.toast(text.inert(voice.done), icon=":material/check:")
        voice.done = ""


def draw_bar(lab: Lab, titles: Mapping[str, str], page: str) -> None:
    visited, known = held(Visited), {each.name: each for each in lab.collections()}
    visited.kind = kind if (kind := Address.read().kind) and page == "compare" else visited.kind
    visited.case_before, visited.case = visited.case, Address.read().case
    if named := known.get(Address.read().collection):
        _visit(named)
    carried = dict.fromkeys(("examine", "library", "methods"), visited.collection)
    carried["look_up"] = visited.by_task.get("lookup", "")
    with st.container(key="bar", horizontal=True, vertical_alignment="center", gap="xxsmall"):
        st.html('<span class="ex-brand">Exemplar</span>', width="content")
        for each, title in titles.items():
            name = carried.get(each, "")
            with st.container(key=f"{'here' if each == page else 'elsewhere'}-{each}", width="content"):
                link(each, title, Address(name if name in known else "", visited.kind if each == "compare" else ""))
        if lab.user.signed_in:
            st.space("stretch")
            st.text(f"{lab.user.name} ({lab.user.role})")
            offer_sign_out()


def link(page: str, label: str, address: Address | None = None, **looks: Any) -> None:
    """Unlike `st.switch_page`, a link is one step in the browser's history."""
    st.page_link(page_file(page), label=text.inert(label), query_params=address.query if address else None, **looks)


def text_link(page: str, label: str, address: Address | None = None, icon: str | None = None) -> None:
    with st.container(key=f"link-{fingerprint(page, label, address)}", width="content"):
        link(page, label, address, icon=icon and f":material/{icon}:")


def button_link(page: str, label: str, address: Address | None = None, *, primary: bool = False) -> None:
    with st.container(key=f"{'primary' if primary else 'button'}-{fingerprint(page, label, address)}", width="content"):
        link(page, label, address)


def choose_tab(address: Address, titles: Mapping[str, str]) -> str:
    """Draw tabs by their names in the address. Gives the open one, whose content the caller draws below them."""
    chosen = address.tab or next(iter(titles))
    if chosen not in titles:
        raise InputError(f"there is no tab '{chosen}' here")
    names, key = {title: name for name, title in titles.items()}, f"tabs {fingerprint(titles)}"
    st.session_state[key] = titles[chosen]
    st.tabs(list(names), key=key, on_change=lambda: address.but(tab=names[st.session_state[key]]).open())
    return chosen


def choose_collection(lab: Lab, task: Task | None = None, **looks: Any) -> tuple[Collection, Address]:
    """The collection that the address names, or else the first, and the address with its name."""
    kinds, address = working_kinds(), Address.read()
    offered = {
        each.name: each
        for each in lab.collections()
        if not task or (each.kind in kinds and task in kinds[each.kind].tasks)
    }
    if not offered:
        raise ExemplarError("there is no collection that this page works with; make one in the Library")
    name, key = address.collection or next(iter(offered)), f"collection {fingerprint(list(offered))}"
    st.session_state[key] = name if name in offered else None
    st.selectbox(
        "Collection",
        offered,
        key=key,
        on_change=lambda: Address(collection=st.session_state[key] or "", tab=address.tab).open(),
        **looks,
    )
    if name not in offered:
        raise InputError(f"there is no collection '{name}' for this page; choose another")
    if (chosen := offered[name]).kind not in kinds:
        raise ExemplarError(f"this collection is of the kind {chosen.kind}, which is missing or could not be loaded")
    text.explain(kinds[chosen.kind].terms)
    return chosen, address.but(collection=name)


def choose_kind(kinds: Mapping[str, Kind]) -> tuple[str, Address]:
    """The kind that the address names, or else the first, and the address with its name."""
    address = Address.read()
    name = address.kind or next(iter(kinds))
    st.session_state["kind"] = name if name in kinds else None
    st.selectbox(
        "Kind of evidence",
        kinds,
        format_func=lambda each: kinds[each].title,
        key="kind",
        on_change=lambda: address.but(kind=st.session_state["kind"] or "").open(),
    )
    if name not in kinds:
        raise InputError(f"there is no kind '{name}' for this page; choose another")
    text.explain(kinds[name].terms)
    return name, address.but(kind=name)


def _visit(collection: Collection) -> None:
    visited = held(Visited)
    visited.collection = collection.name
    if kind := working_kinds().get(collection.kind):
        visited.by_task |= dict.fromkeys(kind.tasks, collection.name)
