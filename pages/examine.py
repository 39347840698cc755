"""Questioned items in, findings out."""

from functools import partial

import streamlit as st

from exemplar.errors import DownloadNeededError, InputError
from exemplar.kinds import load_kind
from exemplar.lab.examine.examining import identify, verify
from exemplar.lab.examine.fitting import Setup, options_of
from exemplar.lab.library import browsing
from exemplar.lab.library.examples import example_files, example_name
from exemplar.ui import text, widgets
from exemplar.ui.findings import names_no_source, show_result
from exemplar.ui.library.importing import require_references
from exemplar.ui.regions import choose_region
from exemplar.ui.server import current_lab
from exemplar.ui.state import fingerprint, remembered
from exemplar.ui.uploads import choose_files, version
from exemplar.ui.work import fitting_topic, offer_download, progress_bar, wait_for_model, watch

lab = current_lab()
text.page_heading(
    "Examine", "Hold questioned items against a collection. Nothing is kept unless you save it to a case."
)
collection = widgets.choose_collection(lab)
kind = load_kind(collection.kind)
require_references(lab, collection)

example = example_files(lab, collection.kind) if collection.name == example_name(collection.kind) else None
path = choose_files(lab, kind, f"examine {collection.kind}", example.questioned if example else None)
files_key = fingerprint(collection.id, path and version(path))
task, claim = partial(identify), None
if "verify" in kind.tasks:
    claims = browsing.labels(lab, collection.name)
    claim = st.selectbox(
        f"Claimed {kind.source_word}",
        claims,
        0 if example else None,
        placeholder="Choose, unless a table or folder names each",
    )
    task = partial(verify, label=claim)
# Facts of the case, such as a claimed date, have no default and stay in sight.
own, facts = options_of(collection, kind.default_method)[0], {o.name for o in kind.options if o.default is None}
settings = widgets.option_widgets(lab, [each for each in own if each.name in facts], f"examine {collection.id}")
with st.expander("Method and settings"):
    method = st.selectbox(
        "Method", kind.methods, help="The first is the default. Validate another before you rely on it."
    )
    text.small(kind.method(method).summary)
    settings |= widgets.option_widgets(lab, [o for o in own if o.name not in facts], f"examine {collection.id}")
    fitted = widgets.option_widgets(lab, options_of(collection, method)[1], f"{collection.id} {method}")
    columns = widgets.option_widgets(lab, [each for each in kind.columns if each.name != "region"], files_key)
if path is None:
    watch(lab, fitting_topic(collection))
    st.stop()
columns |= choose_region(lab, kind, path, files_key) | widgets.answers(files_key)
settings |= fitted

try:
    wait_for_model(lab, Setup(lab, collection, method, fitted, download=False))
    key = fingerprint(files_key, collection.stamp, claim, method, settings, columns)
    with progress_bar() as progress:
        run = partial(task, method=method, settings=settings, columns=columns, download=False, progress=progress)
        result = remembered("result", key, lambda: run(lab, collection.name, path))
except DownloadNeededError as need:
    offer_download(lab, need)
except InputError as error:
    widgets.ask(error, files_key, kind.columns)
else:
    if "verify" in kind.tasks and claim is None and names_no_source(result):
        text.notice(f"Choose the claimed {kind.source_word} above.", "doubt", "One thing is needed")
    else:
        show_result(lab, result, key, files_key)
