"""Browse, describe, rename and merge a collection's sources."""

from collections.abc import Sequence

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing, curating
from exemplar.records import Source
from exemplar.store.collections import Collection
from exemplar.ui import text, widgets
from exemplar.ui.library.references import EMPTY
from exemplar.ui.state import changing, fingerprint, forget, remembered


def show(lab: Lab, collection: Collection) -> None:
    options = load_kind(collection.kind).source_columns
    search = st.text_input("Search", placeholder="A label or a detail", live=True, key="source search")
    key = fingerprint("sources", collection.id, search)
    page = widgets.paged(
        key, lambda offset, limit: browsing.sources(lab, collection.name, search=search, offset=offset, limit=limit)
    )
    if not page.rows:
        text.notice("Nothing was found." if search else EMPTY)
        return
    rows = [
        {"Label": source.label, **{o.label: source.columns.get(o.name, "") for o in options}, "References": count}
        for source, count in page.rows
    ]
    ticked = widgets.grid(
        rows, fingerprint(key, [row["Label"] for row in rows]) if lab.may("curator") else None, many=True
    )
    if not ticked:
        forget("sources")
        text.small("Tick one to describe or rename it, or several to merge them." if lab.may("curator") else "")
        return
    labels = [page.rows[n][0].label for n in ticked]
    seen, first = remembered("sources", (collection.id, labels), lambda: (page.revision, page.rows[ticked[0]][0]))
    if len(labels) == 1 and options:
        _describe(lab, collection, first, seen)
    _merge(lab, collection, labels, seen)


def _describe(lab: Lab, collection: Collection, source: Source, seen: int) -> None:
    with st.form(f"source {collection.id} {source.label}"):
        places, typed = st.columns(4), {}
        for place, option in enumerate(load_kind(collection.kind).source_columns):
            typed[option.name] = places[place % 4].text_input(
                option.label, source.columns.get(option.name, ""), help=option.help
            )
        if st.form_submit_button("Save changes", type="primary"):
            with changing("sources"):
                changed = {name: value for name, value in typed.items() if value != source.columns.get(name, "")}
                curating.edit_source(lab, collection.name, source.label, changed, seen=seen)
                text.flash("Saved.")


def _merge(lab: Lab, collection: Collection, labels: Sequence[str], seen: int) -> None:
    with st.form(f"merge {collection.id} {labels}"):
        into = st.text_input("New label", labels[0], help="An existing label merges; a new one renames.")
        if st.form_submit_button("Merge" if len(labels) > 1 else "Rename or merge"):
            with changing("sources"):
                curating.merge(lab, collection.name, labels, into, seen=seen)
                text.flash(f"The references are now under {into}.")
