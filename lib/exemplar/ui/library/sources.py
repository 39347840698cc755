"""Browse, describe, rename and merge a collection's sources."""

from functools import partial

import streamlit as st

from exemplar.errors import UnstatedError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing, curating
from exemplar.lab.references import StoredReferences
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.library.picking import EMPTY, LIST_AND_PANEL, Picking
from exemplar.ui.state.forms import Edit
from exemplar.ui.state.session import held, remembered
from exemplar.ui.widgets.tables import Rows, paged

ROWS_A_PAGE = 14


def show(lab: Lab, collection: Collection) -> None:
    kind = load_kind(collection.kind)
    picking: Picking[str] = held(Picking, "sources", collection.id)
    listed, panel = st.columns(LIST_AND_PANEL, gap="medium")
    with listed:
        with st.container(horizontal=True, vertical_alignment="center"):
            search = picking.filters.search("A label or a detail")
            if lab.may("curator"):
                picking.offer_several()
        find = partial(browsing.sources, lab, collection.name, search=search)
        with paged(
            f"sources {collection.id} {search}", lambda at, most: find(offset=at, limit=most), ROWS_A_PAGE
        ) as page:
            if not page.rows:
                text.blank("Nothing was found" if search else EMPTY)
                return
            columns = {"Label": 1.5} | {each.label: 1.0 for each in kind.source_columns} | {"References": 0.8}
            rows = Rows(f"source {collection.id}", columns)
            for source, count in page.rows:
                cells = source.label, *(source.columns.get(each.name) for each in kind.source_columns), count
                click = partial(picking.click, source.label)
                rows.button(source.label, f"Choose {source.label}", cells, click, chosen=source.label in picking.chosen)
    with panel, text.guarded():
        if picking.chosen and lab.may("curator"):
            text.title(", ".join(picking.chosen))
            if len(picking.chosen) == 1 and kind.source_columns:
                _describe(lab, collection, picking.chosen[0])
            _merge(lab, collection, picking)
        elif lab.may("curator"):
            text.blank("Click a row", "To describe or rename it. Choose several to merge them.")


def _describe(lab: Lab, collection: Collection, label: str) -> None:
    sources = remembered("sources", collection.stamp, lambda: StoredReferences(lab, collection).sources)
    stored, edit = sources[label].columns if label in sources else {}, held(Edit, "source", collection.id, label)
    form = edit.show(collection.revision)
    for each in load_kind(collection.kind).source_columns:
        form.text(each.name, each.label, stored.get(each.name, ""), help=each.help or None)
    if st.button("Save changes", key=f"describe {collection.id} {label}", type="primary"):
        with edit.saving() as seen:
            curating.edit_source(lab, collection.name, label, form.changes(stored), seen=seen)
            edit.finish()
            text.done("Saved.")


def _merge(lab: Lab, collection: Collection, picking: Picking[str]) -> None:
    labels = picking.chosen
    edit = held(Edit, "merge", collection.id, labels)
    form = edit.show(collection.revision)
    into = form.text("into", "New label", labels[0], help="An existing label merges, and a new one renames.")
    questions: dict[str, UnstatedError] = held(dict, "merge", collection.id, labels, into)
    settled = {}
    for column, question in questions.items():
        text.notice(text.sentence(str(question)), "doubt")
        if value := form.choice(column, f"{text.heading_of(column)} to keep", question.choices):
            settled[column] = value
    if st.button("Merge" if len(labels) > 1 else "Rename or merge", key=f"merge {collection.id} {labels}"):
        with edit.saving() as seen:
            try:
                curating.merge(lab, collection.name, labels, into, columns=settled, seen=seen)
            except UnstatedError as question:
                questions[question.column] = question
                st.rerun()
            edit.finish()
            questions.clear()
            picking.chosen = []
            text.done(f"The references are now under {into}.")
