"""Checking what is stored, backing it up and restoring it."""

from pathlib import Path

import streamlit as st

from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.ui import text
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.widgets.downloads import download_file
from exemplar.ui.widgets.uploads import one_file
from exemplar.ui.widgets.work import finished, restart

FAULTS_SHOWN = 50


def show(lab: Lab) -> None:
    text.small(f"Everything is stored in {lab.home}")
    for column, part in zip(st.columns(3, gap="large"), (_check, _back_up, _restore), strict=True):
        with column, text.guarded():
            part(lab)


def _check(lab: Lab) -> None:
    text.title("Check")
    text.small("Holds the audit trail and every stored file against their hashes.")
    if st.button("Check everything"):
        restart(lab, "Checking", "check", "check")
    if job := finished(lab, "check"):
        faults = "\n".join(map(text.sentence, job.result[:FAULTS_SHOWN]))
        text.notice(faults or "When last checked, everything was as it had been written.", "bad" if faults else "good")


def _back_up(lab: Lab) -> None:
    text.title("Back up")
    text.small("One file with all the lab's work. Keep a copy on another disk.")
    if st.button("Back up", type="primary"):
        restart(lab, "Backing up", "backup", "backup", file=lab.safety_copy("backup"))
    if (job := finished(lab, "backup")) and (file := Path(job.result)).exists():
        text.notice(f"The backup is {file}", "good")
        if st.button("Prepare it for download"):
            download_file("Save the backup", file, file.name, "Copy it from that folder.")


def _restore(lab: Lab) -> None:
    text.title("Restore")
    if job := finished(lab, "restore"):
        text.notice(f"The work that it replaced is kept in {job.result}" if job.result else "", "good", "Restored")
        st.button("Dismiss", on_click=jobs.dismiss, args=(job,))
        return
    form, found = held(Form, "restore"), [*lab.home.glob("backups/*.zip"), *lab.inbox.glob("*.zip")]
    kept = form.choice("kept", "A backup in the home or its inbox", sorted(found, reverse=True), show=lambda f: f.name)
    tray = one_file(lab, "Or upload one", "restore")
    if file := tray.first if tray.files else kept:
        sure = form.tick(str(file), text.inert(f"Replace all the lab's work with {file.name}"))
        text.small("Today's work is backed up first. Everyone else should stop work.")
        if st.button("Restore", type="primary", disabled=not sure):
            form.clear()
            restart(lab, "Restoring", "restore", "restore", file=file, force=True)
