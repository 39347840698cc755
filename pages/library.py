"""Curate the collections."""

import streamlit as st

from exemplar.lab.library.curating import create
from exemplar.ui import text, widgets
from exemplar.ui.kinds import working_kinds
from exemplar.ui.library import importing, references, review, settings, sources
from exemplar.ui.server import current_lab

lab = current_lab()
text.page_heading("Library", "The references of known origin. Every change is recorded, and nothing is overwritten.")
curating = lab.may("curator")
chooser, creator = st.columns([4, 1])
if curating:
    creator.space(12)
    kinds, created = working_kinds(), st.session_state.get("created", 0)  # a new key closes the form and empties it
    with (
        creator.popover("New collection", width="stretch", key=f"new {created}"),
        st.form(f"create {created}", border=False),
    ):
        name = st.text_input("Name")
        kind = st.selectbox("Kind", kinds, format_func=lambda each: kinds[each].title)
        note = st.text_input("Where its references come from", help="Reports print this.")
        if st.form_submit_button("Create", type="primary"):
            with text.guarded():
                name = create(lab, name, kind, note=note).name
                st.session_state.update({"collection": name, "library tab": "Import", "created": created + 1})
                text.flash(f"The collection {name} is ready for references.")
with chooser:
    collection = widgets.choose_collection(lab)
with st.container():
    importing.show_job(lab, collection)

shown = {
    "References": references.show,
    "Sources": sources.show,
    **({"Import": importing.show, "Review": review.show, "Settings and export": settings.show} if curating else {}),
    "History": lambda lab, collection: widgets.audit_trail(lab, collection.name),
}
for tab, show in zip(st.tabs(list(shown), key="library tab", on_change="rerun"), shown.values(), strict=True):
    if tab.open:
        with tab, text.guarded():
            show(lab, collection)
if not curating:
    text.small("Only a curator can change a collection.")
