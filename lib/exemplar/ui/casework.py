"""One case on a page: its findings, its review and its report."""

from pathlib import Path

import streamlit as st

from exemplar.lab import wording
from exemplar.lab.cases import cases
from exemplar.lab.cases.cases import Case, SavedFinding
from exemplar.lab.examine.provenance import finding_from_data
from exemplar.lab.examine.reproducing import Reproduction
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.home import Lab
from exemplar.lab.jobs.jobs import Output
from exemplar.ui import findings, text, widgets
from exemplar.ui.exhibits import show_exhibits
from exemplar.ui.state import changing, forget, remembered
from exemplar.ui.work import finished, restart

STATUS_TONES: dict[str, text.Tone] = {"signed off": "good", "open": "info"}


def show_case(lab: Lab, case: Case) -> None:
    # What is signed off or edited must be what this user has had in front of them.
    shown = remembered("case", case.number, lambda: case)
    heading = f"Case {case.number}" + (f": {case.title}" if case.title else "")
    last = case.events[-1]
    text.notice(
        f"{case.status.capitalize()}. Last changed by {last.actor} on {wording.moment(last.time)}.",
        STATUS_TONES.get(case.status, "doubt"),
        heading,
    )
    with st.container():  # one element whatever it holds, or the open tab is lost when a job starts
        text.say(case.notes)
        _report(lab, case)
    tabs = st.tabs(["Findings", "Title and notes", "Review", "Record"])
    with tabs[0]:
        if saved := case.findings:
            chosen = (
                st.selectbox("Finding", saved, format_func=_name, key=f"finding {case.number}")
                if len(saved) > 1
                else saved[0]
            )
            _finding(lab, case, saved[chosen.number - 1], shown.version)
        else:
            text.notice("There is no finding yet. Examine an item, and choose Save to a case.")
    with tabs[1], st.form(f"describe {case.number}"):
        title, notes = st.text_input("Title", shown.title), st.text_area("Notes on the case", shown.notes)
        reason = _amendment(case)
        if st.form_submit_button("Save"):
            with changing("case"):
                cases.describe_case(lab, case.number, title=title, notes=notes, amendment=reason, seen=shown.version)
                text.flash("Saved.")
    with tabs[2]:
        _review(lab, case, shown.version)
    with tabs[3]:
        text.table(wording.case_record(case))


def _name(saved: SavedFinding) -> str:
    return f"{saved.number}. {saved.finding.item}: {'withdrawn' if saved.withdrawn else saved.finding.verdict}"


def _amendment(case: Case) -> str:
    return st.text_input("Reason for this amendment") if case.was_signed_off else ""


def _report(lab: Lab, case: Case) -> None:
    topic = f"report {case.number} {case.version}"  # a report of an earlier state is never offered
    job, standing = finished(lab, topic), [saved.finding for saved in case.findings if not saved.withdrawn]
    with st.container(horizontal=True):
        if job:
            forget("validations")  # making it may have added one
            widgets.download(
                "Download the report", Path(job.result).read_bytes(), f"case {case.number}.pdf", primary=True
            )
        elif st.button("Make the report", type="primary", disabled=not standing):
            restart(
                lab, "Making the report", topic, "report", number=case.number, file=Output("report.pdf"), download=False
            )
        if standing:
            findings.offer_sheets(standing, f"case {case.number}", topic)


def _finding(lab: Lab, case: Case, saved: SavedFinding, seen: int) -> None:
    text.title(saved.finding.item)
    if saved.withdrawn:
        text.notice("This finding was withdrawn. It stays on record, and is left out of the report.", "doubt")
    text.small(f"{wording.question(saved.finding)} Saved by {saved.actor} on {wording.moment(saved.time)}.")
    findings.show_conclusion(saved.finding)
    text.facts(pair for pair in (("Item", saved.description), ("Notes", saved.notes)) if pair[1])
    topic = f"reproduce {case.number} {saved.number}"
    with st.container(horizontal=True):
        again = st.button("Reproduce", help="Runs it again against the references as they then were.")
        today = "collection" in saved.finding.provenance and st.button("Try today's references")
        editing = st.popover("Edit or withdraw")
    if again or today:
        restart(
            lab,
            "Running it again",
            topic,
            "reproduce",
            number=case.number,
            finding=saved.number,
            today=today,
            download=False,
        )
    if job := finished(lab, topic):
        outcome = Reproduction(
            finding_from_data(job.result["finding"]), job.result["differences"], job.result["software"]
        )
        statements = wording.reproduction_statements(outcome, today=job.arguments["today"])
        text.notice("\n".join(statements), "good" if outcome.agrees else "doubt")
    with editing, st.form(f"amend {case.number} {saved.number}", border=False):
        description, notes = (
            st.text_input("Description of the item", saved.description),
            st.text_area("Notes", saved.notes),
        )
        withdrawn, reason = st.checkbox("Withdrawn", saved.withdrawn), _amendment(case)
        if st.form_submit_button("Save the change"):
            with changing("case"):
                cases.amend_finding(
                    lab,
                    case.number,
                    saved.number,
                    description=description,
                    notes=notes,
                    withdrawn=withdrawn,
                    amendment=reason,
                    seen=seen,
                )
                text.flash("Saved.")
    show_exhibits(remembered("saved exhibits", saved.exhibits, lambda: kept_exhibits(lab, saved.exhibits)))
    findings.show_provenance(saved.finding)


def _review(lab: Lab, case: Case, seen: int) -> None:
    if case.status == "signed off":
        text.say(
            f"Signed off: {case.events[-1].data['summary']}. It can now change only by an amendment with its reason."
        )
        return
    with st.form(f"sign off {case.number}"):
        text.small("A second person, who has not worked on this case, checks its findings and signs it off.")
        reviewer = "" if lab.user.signed_in else st.text_input("Reviewer's name")
        comment = st.text_area("Reviewer's comment")
        if st.form_submit_button("Sign off", type="primary"):
            with changing("case"):
                cases.sign_off(lab, case.number, comment=comment, reviewer=reviewer, seen=seen)
                text.flash("Signed off.")
