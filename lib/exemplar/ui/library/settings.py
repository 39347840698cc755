"""A collection's name and defaults, its export, and its retirement."""

import shutil
from dataclasses import replace
from pathlib import Path

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.examine.fitting import options_of
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.library.curating import configure
from exemplar.lab.library.describing import describe_collection, retire_collection
from exemplar.lab.library.exporting import export
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Edit, Form
from exemplar.ui.state.session import held
from exemplar.ui.widgets.downloads import download_file
from exemplar.ui.widgets.work import offer_file, progress_bar


def show(lab: Lab, collection: Collection) -> None:
    for column, parts in zip(st.columns(3, gap="large"), [(_describe, _retire), (_defaults,), (_export,)], strict=True):
        for part in parts:
            with column.container(), text.guarded():
                part(lab, collection)


def _describe(lab: Lab, collection: Collection) -> None:
    edit = held(Edit, "collection", collection.id)
    form = edit.show(collection.edition)
    text.title("Name and origin")
    name = form.text("name", "Name", collection.name)
    note = form.paragraph("note", "Where its references come from", collection.note, help="Reports print this.")
    if st.button("Save the name and origin", key=f"describe {collection.id}"):
        with edit.saving() as seen:
            name = describe_collection(lab, collection.name, name=name, note=note, seen=seen).name
            edit.finish()
            Address(collection=name, tab="settings").open()
            text.done("Saved.")


def _retire(lab: Lab, collection: Collection) -> None:
    text.title("Retire it")
    text.small("It stays stored, and its findings still reproduce. New collection lists it, to be brought back.")
    with st.popover("Retire the collection", key=f"retiring {collection.id}"):
        reason = held(Form, "retire", collection.id).text("reason", "Reason", width=320)
        if st.button(text.inert(f"Retire {collection.name}"), key=f"retire {collection.id}", type="primary"):
            retire_collection(lab, collection.name, reason=reason)
            Address(tab="new").open()
            text.done(f"{collection.name} is retired.")


def _defaults(lab: Lab, collection: Collection) -> None:
    kind = load_kind(collection.kind)
    text.title("Defaults")
    text.small(f"Examinations start from these settings, and with the method {kind.default_method}.")
    method = held(Form, "defaults", collection.id).choice(
        "method", "Show the settings of", list(kind.methods), kind.default_method
    )
    if method is None:
        return
    own, fitted = options_of(collection, method)
    units = [replace(each, default=collection.settings.get(each.name)) for each in kind.columns if each.kept]
    options = [each for each in (*units, *own, *fitted) if each.type not in ("file", "date")]
    form = held(Form, "defaults", collection.id, method)
    for each in options:
        form.option(each)
    if not options:
        text.say("This method has nothing to set.")
    elif st.button("Save the defaults", key=f"configure {collection.id} {method}"):
        # Only what was changed, so that a colleague's change stands. An emptied field restores the kind's default.
        emptied = {name: None for name, value in form.typed.items() if value in (None, "")}
        with progress_bar() as progress:
            configure(lab, collection.name, form.settings(options) | emptied, method=method, progress=progress)
        form.clear()
        text.done("Saved.")


def _export(lab: Lab, collection: Collection) -> None:
    if not collection.measurements:
        return
    text.title("For another lab")
    text.small("One file with the references, their originals, origin and settings. Exemplar opens it whole.")
    topic = f"pack {collection.id} {collection.stamp} {collection.edition}"
    offer_file(
        lab, "the collection's file", topic, "pack_collection", f"{collection.name}.zip", collection=collection.name
    )
    text.title("For other programs")
    text.small("A table of the references in use, with their originals, as a ZIP that Import reads back.")
    if st.button("Prepare the export", key=f"export {collection.id}"):
        with st.spinner("Exporting"):
            scratch = Scratch(lab)
            export(lab, collection.name, scratch.path / "export")
            archive = Path(shutil.make_archive(str(scratch.path / "export"), "zip", scratch.path / "export"))
        download_file("Download", archive, f"{collection.name}.zip", "Use the command exemplar export instead.")
