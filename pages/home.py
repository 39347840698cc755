"""Where a newcomer starts."""

import streamlit as st

from exemplar.lab.jobs import jobs
from exemplar.lab.library.examples import example_files, example_name
from exemplar.resources import page_file
from exemplar.ui import text
from exemplar.ui.kinds import working_kinds
from exemplar.ui.server import current_lab
from exemplar.ui.work import finished, restart


def examine_example(kind: str) -> None:
    st.session_state.update({"collection": example_name(kind), "start with": "Example"})
    st.switch_page(page_file("examine"))


lab = current_lab()
text.page_heading(
    "Exemplar", "Where did a questioned object come from? Measure it, and hold it against references of known origin."
)

present = {each.name: each.kind for each in lab.collections()}

text.title("Date a sheet of paper from its wire marks")
starts = {
    "look_up": ("Look up a mark", "Type a step and an angle, and see which production lots show that mark."),
    "examine": (
        "Examine a sheet",
        "Upload a sensor's table or a scan, and learn whether a document's date is possible.",
    ),
    "compare": ("Compare pages", "Upload a scanned document, and find a page that is on other paper."),
}
for column, (page, (label, purpose)) in zip(st.columns(3, border=True), starts.items(), strict=True):
    with column:
        if st.button(label, type="primary" if page == "look_up" else "secondary", width="stretch"):
            papers = [name for name, kind in present.items() if kind == "paper"]
            if papers and st.session_state.get("collection") not in papers:
                st.session_state["collection"] = papers[0]
            st.switch_page(page_file(page))
        text.small(purpose)

text.title("Try a simulated example")
text.small("Each adds a small collection of simulated references and examines an item against it.")
if job := finished(lab, "example"):
    jobs.dismiss(job)
    examine_example(job.arguments["kind"])
for name, kind in working_kinds(report=True).items():
    ready = example_name(name) in present and example_files(lab, name)
    button, summary = st.columns([1, 3], vertical_alignment="center")
    if button.button(kind.title, key=f"example {name}", width="stretch", disabled=not (ready or lab.may("curator"))):
        if ready:
            examine_example(name)
        restart(lab, "Making the simulated example", "example", "add_example", kind=name)
    with summary:
        text.small(kind.summary)
st.page_link(page_file("library"), label="Build a collection of your own references", icon=":material/library_books:")
