"""The Library screen: one collection, with a tab for each sort of work on it."""

from collections.abc import Callable

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.examine.fitting import needs
from exemplar.lab.home import Lab
from exemplar.lab.jobs.fitting import fitting_jobs
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.cases.listing import offer_recall
from exemplar.ui.kinds import size_of
from exemplar.ui.library import creating, importing, references, review, settings, sources, tables
from exemplar.ui.methods import validation_chip
from exemplar.ui.navigation import button_link, choose_collection, choose_tab
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import remembered
from exemplar.ui.widgets.audit import show_trail
from exemplar.ui.widgets.work import show_job


def show(lab: Lab) -> None:
    if Address.read().tab == "new" or not lab.collections():
        creating.show(lab)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        collection, address = choose_collection(lab, width=270, label_visibility="collapsed")
        kind = load_kind(collection.kind)
        st.html(text.stacked(f"{kind.title}: {size_of(collection)}", collection.note))
        st.html(validation_chip(lab, collection), width="content")
        if collection.measurements:
            button_link("examine", "Examine an item", Address(collection=collection.name))
        if lab.may("curator"):
            button_link("library", "New collection", Address(tab="new"))
    with st.container():
        importing.show_import(lab, collection)
        _readiness(lab, collection)
    tabs: dict[str, tuple[str, Callable[[Lab, Collection], None]]] = {
        "references": ("References", references.show),
        "sources": (kind.source_plural.capitalize(), sources.show),
    }
    if lab.may("curator"):
        tabs |= {"import": ("Import", importing.show), "review": ("Review", review.show)}
        tabs |= {"settings": ("Settings and export", settings.show)}
    if kind.tables:
        tabs["tables"] = ", ".join(each.label for each in kind.tables), tables.show
    tabs["history"] = "History", lambda lab, collection: show_trail(lab, collection.name)
    tab = choose_tab(address, {name: title for name, (title, _) in tabs.items()})
    with st.container(key=f"tab-{tab}"), text.guarded():
        tabs[tab][1](lab, collection)
    if not lab.may("curator"):
        text.small("Only a curator can change a collection.")


def _readiness(lab: Lab, collection: Collection) -> None:
    if not collection.measurements:
        return
    for job in fitting_jobs(lab, collection):
        show_job(job)
    with text.guarded():
        if lacking := remembered("needs", (collection.id, collection.stamp), lambda: needs(lab, collection.name)):
            text.notice(f"It cannot give a match yet. {' '.join(lacking)}", "doubt")
    offer_recall(lab, collection.name)
