"""Taking in a collection or a case that another lab has packed."""

import streamlit as st

from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.ui import text
from exemplar.ui.navigation import button_link
from exemplar.ui.state.address import Address
from exemplar.ui.widgets.options import ask_for_job
from exemplar.ui.widgets.uploads import one_file
from exemplar.ui.widgets.work import finished

TOPIC = "unpack"


def offer_unpacking(lab: Lab, label: str) -> None:
    tray = one_file(lab, label, TOPIC)
    if tray.files and st.button("Open it", type="primary"):
        jobs.start(lab, "Opening the file", TOPIC, "unpack", {"file": tray.first})
        tray.clear()
        st.rerun()
    if asking := [job for job in jobs.jobs(lab, TOPIC) if job.question]:
        ask_for_job(asking[0], (), lambda answer: jobs.resume(lab, asking[0], {**asking[0].arguments, **answer}))
    elif job := finished(lab, TOPIC):
        sender = f"It says that it is from {job.result['sender']}. " if job.result["sender"] else ""
        origin = f"{sender}Ask the sender whether its SHA-256 is {job.result['sha256']}"
        text.notice("\n".join([origin, *job.result["notes"]]), "good", "It has arrived whole")
        with st.container(horizontal=True):
            if number := job.result["case"]:
                button_link("cases", f"Open case {number}", Address(case=number), primary=True)
            for name in job.result["collections"]:
                button_link("library", f"Open {name}", Address(collection=name))
            st.button("Dismiss", key=f"dismiss {job.folder.name}", on_click=jobs.dismiss, args=(job,))
