"""How often each method is wrong on a collection."""

import streamlit as st

from exemplar.errors import DownloadNeededError
from exemplar.kinds import load_kind
from exemplar.lab.examine.fitting import Setup, options_of
from exemplar.lab.examine.validating import validations
from exemplar.lab.jobs import jobs
from exemplar.ui import text, widgets
from exemplar.ui.library.importing import require_references
from exemplar.ui.server import current_lab
from exemplar.ui.state import forget
from exemplar.ui.validations import name, show_comparison, show_validation
from exemplar.ui.work import offer_download, watch

lab = current_lab()
text.page_heading(
    "Methods",
    "How often is a method wrong on your references? Each is hidden from it in turn, and examined as if questioned.",
)
collection = widgets.choose_collection(lab)
require_references(lab, collection)
kind, topic = load_kind(collection.kind), f"validate {collection.id}"
chosen = st.pills("Methods to validate", kind.methods, selection_mode="multi", default=kind.default_method, key=topic)
orders = {}
for method in chosen:
    with st.expander(f"About {method}, and its settings"):
        text.say(kind.method(method).summary)
        text.small(kind.method(method).citation)
        orders[method] = widgets.option_widgets(
            lab, options_of(collection, method)[1], f"validate {collection.id} {method}"
        )
try:
    for method, settings in orders.items():
        Setup(lab, collection, method, settings, download=False)
except DownloadNeededError as need:
    offer_download(lab, need)
else:
    if st.button("Validate", type="primary", disabled=not orders):
        running = [job.arguments for job in jobs.jobs(lab, topic) if job.state == "running"]
        for method, settings in orders.items():
            arguments = {
                "collection": collection.name,
                "method": method,
                "settings": settings,
                "study": True,
                "download": False,
            }
            if arguments not in running:
                jobs.start(lab, f"Validating {method}", topic, "validate", arguments)
with st.container():
    for job in watch(lab, topic):
        if job.state == "done":
            jobs.dismiss(job)

forget("validations")  # which the Examine page quotes
made = validations(lab, collection.name)
current = {(each.method, str(each.settings)): each for each in made if each.revision == collection.revision}
if current:
    show_comparison(list(current.values()))
elif made:
    text.notice("The collection has changed since it was last validated.", "doubt")
else:
    text.small("No method has been validated on this collection yet.")
if made:
    text.title("In detail")
    show_validation(lab, st.selectbox("Validation", made[::-1], format_func=name, label_visibility="collapsed"))
