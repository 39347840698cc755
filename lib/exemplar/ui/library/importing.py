"""Import references, after a look at how they were understood."""

from collections.abc import Iterable

import streamlit as st

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.lab.library.previewing import preview_import
from exemplar.options import Option
from exemplar.resources import page_file
from exemplar.store.collections import Collection
from exemplar.ui import text, widgets
from exemplar.ui.state import fingerprint, remembered
from exemplar.ui.uploads import choose_files, version
from exemplar.ui.work import restart, watch

OF_EVERY_IMPORT = (
    Option("label", "Label", help="The source that all of these are from."),
    Option("specimen", "Specimen", help="If all of these are of one physical object."),
)


def show(lab: Lab, collection: Collection) -> None:
    kind = load_kind(collection.kind)
    about, template = st.columns([6, 1], vertical_alignment="center")
    with about:
        text.small(
            "A table with a row for each reference, with any files that it names; or a folder or ZIP with a subfolder "
            f"for each {kind.source_word}. All are added, or none."
        )
    with template:
        widgets.download("Template", kind.template.encode("utf-8-sig"), f"{collection.kind}-template.csv")
    path = choose_files(lab, kind, f"import {collection.id} {st.session_state.get('imports', 0)}")
    if path is None:
        if collection.measurements:
            st.page_link(page_file("methods"), label="Measure how often a method is wrong here", icon=":material/rule:")
            st.page_link(page_file("examine"), label="Examine an item against it", icon=":material/biotech:")
        return
    key = fingerprint(collection.id, version(path))
    options = (*OF_EVERY_IMPORT, *kind.source_columns, *kind.columns)
    with st.expander("Values for the whole import, where a table does not give them"):
        columns = widgets.option_widgets(lab, options, key)
    columns |= widgets.answers(key)
    try:
        with st.spinner("Reading"):
            preview = remembered(
                "import",
                (key, columns, collection.revision),
                lambda: preview_import(lab, collection.name, path, columns=columns),
            )
    except InputError as error:
        widgets.ask(error, key, options)
        return
    text.title("How the columns were understood")
    text.table(preview.columns)
    with st.expander("The first rows"):
        widgets.grid(preview.rows)
    text.say(
        f"New references: {preview.new:,}. Duplicates: {preview.duplicates:,}. Sources: {preview.sources:,}.",
        *preview.notes,
    )
    busy = any(job.state == "running" for job in jobs.jobs(lab, _topic(collection)))
    if st.button("Add to the collection", type="primary", disabled=busy or not preview.new):
        st.session_state["imports"] = st.session_state.get("imports", 0) + 1  # empties the uploader
        restart(
            lab, "Adding references", _topic(collection), "add", collection=collection.name, paths=path, columns=columns
        )


def show_job(lab: Lab, collection: Collection) -> None:
    for job in jobs.jobs(lab, _topic(collection)):
        if job.question:
            _ask_again(lab, job, load_kind(collection.kind).columns)
            return
    for job in watch(lab, _topic(collection)):
        if job.state == "done":
            jobs.dismiss(job)
            text.flash(
                " ".join(
                    [f"Added {job.result['added']:,}; duplicates: {job.result['duplicates']:,}.", *job.result["notes"]]
                )
            )


def require_references(lab: Lab, collection: Collection) -> None:
    """End the page for an empty collection, with its import's progress or the way to start one."""
    if collection.measurements:
        return
    found = watch(lab, _topic(collection))
    if any(job.state == "done" for job in found) and lab.collection(collection.name).measurements:
        st.rerun()
    if not any(job.state == "running" for job in found):
        text.notice("This collection has no references yet. A curator adds them in the Library.")
        if lab.may("curator") and st.button("Import references", type="primary"):
            st.session_state.update({"collection": collection.name, "library tab": "Import"})
            st.switch_page(page_file("library"))
    st.stop()


def _ask_again(lab: Lab, job: jobs.Job, options: Iterable[Option]) -> None:
    """Some values are missed only once files are measured, such as a scan's resolution."""
    key = fingerprint(job.folder, job.arguments)
    if stated := widgets.answers(key):
        jobs.resume(lab, job, {**job.arguments, "columns": {**job.arguments["columns"], **stated}})
        st.rerun()
    widgets.ask(UnstatedError(job.text, **job.question or {}), key, options)
    st.button("Give up this import", on_click=jobs.dismiss, args=(job,))


def _topic(collection: Collection) -> str:
    return f"add {collection.id}"
