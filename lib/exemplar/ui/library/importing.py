"""Import references, after a look at how they were understood."""

from dataclasses import dataclass, field

import streamlit as st

from exemplar.errors import UnstatedError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.lab.library.previewing import preview_import
from exemplar.lab.stated import OVERRIDE
from exemplar.options import Option
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.inputs import reading_options, sides
from exemplar.ui.navigation import button_link
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import held, remembered
from exemplar.ui.state.trays import Tray
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.options import Fields, ask, ask_for_job
from exemplar.ui.widgets.tables import show_table
from exemplar.ui.widgets.uploads import choose_files
from exemplar.ui.widgets.work import watch

OF_EVERY_IMPORT = (
    Option("label", "Label", help="The source that all of these are from."),
    Option("specimen", "Specimen", help="If all of these are of one physical object."),
)


@dataclass
class Pending:
    """An import that is being prepared."""

    tray: Tray = field(default_factory=Tray)
    stated: Fields = field(default_factory=Fields)
    answers: dict[str, str] = field(default_factory=dict)
    answered: str = ""  # the version of the files that the answers are about


def show(lab: Lab, collection: Collection) -> None:
    kind, pending = load_kind(collection.kind), held(Pending, collection.id)
    options = [*OF_EVERY_IMPORT, *kind.source_columns, *reading_options(kind)]
    inputs, output = sides()
    with inputs:
        choose_files(lab, kind, pending.tray, f"import {collection.id}")
        with st.expander("Values for the whole import", expanded=any(pending.stated.form.typed.values())):
            text.small("They hold where a table does not give them.")
            pending.stated.draw(lab, kind, options)
    with output, text.guarded():
        if not pending.tray.files:
            about = f"Or a folder or ZIP with a subfolder for each {kind.source_word}. All are added, or none."
            text.blank("A table with a row for each reference, and any files that it names", f"{about} {kind.accepts}")
            download("Template", kind.template.encode("utf-8-sig"), f"{collection.kind}-template.csv")
            return
        if pending.answered != pending.tray.version:
            pending.answers, pending.answered = {}, pending.tray.version
        columns = {OVERRIDE.name: "no"} | pending.stated.values(options) | pending.answers
        if pending.answers:
            with st.container(horizontal=True, vertical_alignment="center"):
                said = "; ".join(f"{name.replace('_', ' ')} {value}" for name, value in pending.answers.items())
                text.small(f"You stated: {said}.")
                st.button("Undo", on_click=pending.answers.clear, type="tertiary")
        try:
            _preview(lab, collection, pending, columns)
        except UnstatedError as question:
            if not question.column:
                raise
            ask(question, pending.answered, options, pending.answers.update)


def _preview(lab: Lab, collection: Collection, pending: Pending, columns: dict[str, str]) -> None:
    path, key = pending.tray.root, (pending.tray.version, pending.stated.version, columns, collection.stamp)
    with st.spinner("Reading"):
        preview = remembered("import", key, lambda: preview_import(lab, collection.name, path, columns=columns))
    counts = f"New references: {preview.new:,}. Duplicates: {preview.duplicates:,}. Sources: {preview.sources:,}."
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice("\n".join([counts, *preview.notes]))
        busy = any(job.state == "running" for job in jobs.jobs(lab, _topic(collection)))
        if st.button("Add to the collection", key=f"add {key}", type="primary", disabled=busy or not preview.changes):
            order = {"collection": collection.name, "paths": path, "columns": columns}
            for job in jobs.jobs(lab, _topic(collection)):
                jobs.dismiss(job)
            jobs.start(lab, "Adding references", _topic(collection), "add", order)
            pending.tray.clear()
            pending.stated = Fields()  # a label or a date must not pass to the next import
            st.rerun()
    text.title("How the columns were understood")
    text.table(preview.columns)
    with st.expander("The first rows"):
        show_table(preview.rows)


def show_import(lab: Lab, collection: Collection) -> None:
    """Its progress, its question or its outcome."""
    if asking := [job for job in jobs.jobs(lab, _topic(collection)) if job.question]:
        arguments = asking[0].arguments

        def resume(answer: dict[str, str]) -> None:
            jobs.resume(lab, asking[0], {**arguments, "columns": {**arguments["columns"], **answer}})

        ask_for_job(asking[0], load_kind(collection.kind).columns, resume)
        return
    for job in watch(lab, _topic(collection)):
        if job.state == "done":
            added = f"Added {job.result['added']:,}; duplicates: {job.result['duplicates']:,}."
            with st.container(horizontal=True, vertical_alignment="center"):
                text.notice(" ".join([added, *job.result["notes"]]), "good")
                button_link("methods", "Measure its error", Address(collection=collection.name))
                st.button("Dismiss", key=f"dismiss {job.folder.name}", on_click=jobs.dismiss, args=(job,))


def require_references(lab: Lab, collection: Collection) -> None:
    """End the page for an empty collection, with its import's progress or the way to start one."""
    if collection.measurements:
        return
    found = watch(lab, _topic(collection))
    if any(job.state == "done" for job in found) and lab.collection(collection.name).measurements:
        st.rerun()
    if not any(job.state == "running" for job in found):
        text.blank("This collection has no references yet", "A curator adds them in the Library.")
        if lab.may("curator"):
            button_link("library", "Import references", Address(collection=collection.name, tab="import"), primary=True)
    st.stop()


def _topic(collection: Collection) -> str:
    return f"add {collection.id}"
