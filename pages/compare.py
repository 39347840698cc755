"""A document in, its pages grouped by paper out."""

from functools import partial

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds import kind_for, load_kind
from exemplar.lab.examine.examining import compare
from exemplar.lab.library.examples import example_files
from exemplar.ui import text, widgets
from exemplar.ui.findings import show_result
from exemplar.ui.server import current_lab
from exemplar.ui.state import fingerprint, remembered
from exemplar.ui.uploads import choose_files, version
from exemplar.ui.work import progress_bar

lab = current_lab()
text.page_heading("Compare pages", "Is every page of a document on the same paper? No references are needed.")
name = kind_for("compare")
kind, example = load_kind(name), example_files(lab, name)
label = "A PDF, a multi-page TIFF or an image of each page, scanned in transmitted light."
path = choose_files(lab, kind, "compare", example.documents if example else None, paste=False, label=label)
if path is None:
    st.stop()
files_key = fingerprint("compare", version(path))
with st.expander("Settings"):
    columns = widgets.option_widgets(lab, kind.columns, files_key)
columns |= widgets.answers(files_key)
key = fingerprint(files_key, columns)
try:
    with progress_bar() as progress:
        result = remembered(
            "comparison", key, partial(compare, lab, path, kind=name, columns=columns, progress=progress)
        )
except InputError as error:
    widgets.ask(error, files_key, kind.columns)
else:
    show_result(lab, result, key, files_key)
