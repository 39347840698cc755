"""A collection's own defaults, and its export."""

import shutil
from dataclasses import replace
from pathlib import Path

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.examine.fitting import options_of
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.library.curating import configure
from exemplar.lab.library.exporting import export
from exemplar.store.collections import Collection
from exemplar.ui import text, widgets


def show(lab: Lab, collection: Collection) -> None:
    with st.container(), text.guarded():
        _defaults(lab, collection)
    _export(lab, collection)


def _defaults(lab: Lab, collection: Collection) -> None:
    kind = load_kind(collection.kind)
    text.title("Defaults")
    text.small(f"Examinations of this collection start from these settings, and with the method {kind.default_method}.")
    method = st.selectbox("Show the settings of", kind.methods)
    own, fitted = options_of(collection, method)
    units = [replace(each, default=collection.settings.get(each.name)) for each in kind.columns if each.kept]
    options = [each for each in (*units, *own, *fitted) if each.type not in ("file", "date")]
    if not options:
        text.say("This method has nothing to set.")
    else:
        chosen = {each.name: widgets.option_widget(lab, each, f"defaults {collection.id} {method}") for each in options}
        if st.button("Save the defaults"):
            configure(lab, collection.name, chosen, method=method)
            text.flash("Saved.")


def _export(lab: Lab, collection: Collection) -> None:
    text.title("Export")
    text.small("The references in use, with their originals, as a ZIP that Import reads back.")
    if st.button("Prepare the export", disabled=not collection.measurements):
        with st.spinner("Exporting"):
            scratch = Scratch(lab)
            export(lab, collection.name, scratch.path / "export")
            archive = Path(shutil.make_archive(str(scratch.path / "export"), "zip", scratch.path / "export"))
        widgets.download_file("Download", archive, f"{collection.name}.zip", "Use the command exemplar export instead.")
