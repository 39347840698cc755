"""One saved finding: as it was found, run again, and what can be changed about it."""

import streamlit as st

import exemplar
from exemplar.lab import wording
from exemplar.lab.cases.case import SavedFinding
from exemplar.lab.examine.reproducing import reproduction_from_data
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.jobs import jobs
from exemplar.ui import text
from exemplar.ui.cases.opened import Opened
from exemplar.ui.kinds import working_kinds
from exemplar.ui.navigation import choose_tab
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import remembered
from exemplar.ui.widgets import findings
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.work import finished, restart


def show(opened: Opened, saved: SavedFinding) -> None:
    if kind := working_kinds().get(saved.finding.provenance["kind"]):
        text.explain(kind.terms)
    with st.container():
        if saved.withdrawn:
            text.notice("This finding was withdrawn. It stays on record, and is left out of the report.", "plain")
        elif saved.recheck and saved.recheck.differences:
            _flag(opened, saved)
    findings.show_answer(saved.finding, saved.description)
    titles = {"evidence": "Evidence", "reasoning": "Reasoning", "record": "Record and reproduction"}
    tab = choose_tab(opened.address, titles | ({"edit": "Edit or withdraw"} if opened.editable else {}))
    with st.container(key=f"tab-{tab}"), text.guarded():
        if tab == "evidence":
            _evidence(opened, saved)
        elif tab == "reasoning":
            text.small(wording.question(saved.finding))
            text.table(wording.reading_rows(saved.readings))
            findings.show_reasoning(saved.finding)
        elif tab == "record":
            _reproduce(opened, saved)
            findings.show_record(saved.finding)
        else:
            writing, filing = st.columns(2, gap="large")
            with writing:
                _edit(opened, saved)
            with filing:
                _refile(opened, saved)


def _evidence(opened: Opened, saved: SavedFinding) -> None:
    main, side = st.columns(findings.EVIDENCE_AND_SIDE, gap="medium")
    with side:
        findings.show_shortlist(saved.finding)
        findings.show_error(saved.finding)
        text.say(saved.notes)
        text.small(f"Saved by {saved.actor} on {wording.moment(saved.time)}.")
    with main:
        kept = remembered("saved exhibits", saved.exhibits, lambda: kept_exhibits(opened.lab, saved.exhibits))
        show_exhibits(kept, findings.ROOM)


def _flag(opened: Opened, saved: SavedFinding) -> None:
    lab, number, form = opened.lab, opened.case.number, opened.form("flag", saved.number)
    heading = "Flagged: its answer would change" if saved.flagged else "Upheld, although its answer would change"
    text.notice(wording.recheck_statement(saved), "bad" if saved.flagged else "doubt", heading)
    if not (saved.flagged and opened.editable):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = form.text("reason", "Your reason", help="Needed to uphold it, or to change a case that is signed off.")
        renew = opened.button("Renew it", saved.number, primary=True, help="Saves today's answer, and withdraws this.")
        uphold = opened.button("Uphold it", saved.number, help="The report gives today's answer beside this one.")
    if renew:
        opened.start("Renewing the finding", "renew_finding", finding=saved.number, amendment=reason)
    if uphold:
        with opened.changing(form, "The finding was upheld."):
            exemplar.uphold_finding(lab, number, saved.number, reason, seen=opened.seen)


def _reproduce(opened: Opened, saved: SavedFinding) -> None:
    lab, number, collection = opened.lab, opened.case.number, saved.finding.provenance.get("collection")
    topic = f"reproduce {number} {saved.number}"
    with st.container(horizontal=True):
        again = opened.button("Reproduce", saved.number, help="Runs it again against the references as they then were.")
        today = bool(collection) and opened.button("Try today's references", saved.number)
    if again or today:
        order = {"number": number, "finding": saved.number, "today": today, "download": False}
        restart(lab, "Running it again", topic, "reproduce", **order)
    if job := finished(lab, topic):
        outcome, today = reproduction_from_data(job.result), job.arguments["today"]
        if today and collection and outcome.revision != lab.collection(collection).revision:
            jobs.dismiss(job)  # it is no longer about today's references
        else:
            statements = wording.reproduction_statements(outcome, today=today)
            text.notice("\n".join(statements), "good" if outcome.agrees else "doubt")


def _edit(opened: Opened, saved: SavedFinding) -> None:
    form = opened.form("finding", saved.number)
    form.text("description", "Description of the item", saved.description)
    form.paragraph("notes", "Notes", saved.notes)
    form.tick("withdrawn", "Withdrawn", saved.withdrawn, help="It stays on record, and is left out of the report.")
    reason = opened.amendment(form)
    if opened.button("Save the change", saved.number, primary=True):
        change = {name: form.typed.get(name) for name in ("description", "notes", "withdrawn")}
        with opened.changing(form, "Saved."):
            exemplar.amend_finding(
                opened.lab, opened.case.number, saved.number, **change, amendment=reason, seen=opened.seen
            )


def _refile(opened: Opened, saved: SavedFinding) -> None:
    lab, number, form = opened.lab, opened.case.number, opened.form("refile", saved.number)
    text.title("Filed in the wrong case?")
    text.small("It then leaves this case and its report. The audit trail keeps it.")
    reason, other = form.text("reason", "Reason"), form.text("to", "The right case's number")
    with st.container(horizontal=True):
        move, remove = opened.button("Move it there", saved.number), opened.button("Remove it", saved.number)
    if move or remove:
        with opened.changing(form, f"Moved to case {other}." if move else "Removed."):
            if move:
                exemplar.move_finding(lab, number, saved.number, other, amendment=reason, seen=opened.seen)
            else:
                exemplar.remove_finding(lab, number, saved.number, reason=reason, amendment=reason, seen=opened.seen)
            Address(case=number).open()
