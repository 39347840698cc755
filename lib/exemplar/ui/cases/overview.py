"""A case at a glance: its next step, its objects and their answers."""

import streamlit as st

import exemplar
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.case import SavedFinding
from exemplar.lab.cases.sheets import case_rows
from exemplar.lab.exhibits import freeze
from exemplar.ui import text
from exemplar.ui.cases.opened import Opened
from exemplar.ui.navigation import button_link
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import remembered
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.findings import answer_chip, offer_sheets
from exemplar.ui.widgets.tables import Rows, paged, pages_of

OBJECTS_A_PAGE = 25


def standing_chip(saved: SavedFinding) -> text.Html:
    if saved.withdrawn:
        return text.chip("Withdrawn", "plain")
    return text.chip("Flagged: its answer would change", "bad") if saved.flagged else answer_chip(saved.finding)


def show(opened: Opened) -> None:
    case = opened.case
    _next_step(opened)
    if case.findings:
        with paged(f"answers {case.number}", pages_of(case.findings), OBJECTS_A_PAGE) as page:
            rows = Rows("answer", {"No.": 0.3, "Object": 1.8, "Answer": 4, "Verdict": 0.9}, wrap=True)
            for saved in page.rows:
                name = saved.description or saved.finding.item
                cells = saved.number, name, standing_chip(saved), saved.finding.verdict
                rows.link("cases", Address(case=case.number, finding=str(saved.number)), f"Open {name}", cells)
    written = {"Customer": case.customer, "Request": case.request, "Opinion": case.opinion, "Notes": case.notes}
    last = f"{case.events[-1].actor}, {wording.moment(case.events[-1].time)}"
    text.facts((name, value) for name, value in (written | {"Last changed by": last}).items() if value)
    if case.standing:
        offer_sheets(lambda: case_rows(case), f"case {case.number}", (case.number, len(case.events)))
    for name in dict.fromkeys(saved.finding.provenance["kind"] for saved in case.standing):
        own = [saved.finding for saved in case.standing if saved.finding.provenance["kind"] == name]
        with text.guarded():
            draw = load_kind(name).case_exhibits
            show_exhibits(remembered(f"case {name}", (case.number, case.version), lambda: [*map(freeze, draw(own))]))  # noqa: B023


def show_record(opened: Opened) -> None:
    text.table(wording.case_record(opened.case))


def _next_step(opened: Opened) -> None:
    said, tone, label, address = _step(opened)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.notice(said, tone, about="Next step")
        button_link("cases" if address.case else "examine", label, address, primary=True)


def _step(opened: Opened) -> tuple[str, text.Tone, str, Address]:
    case, lab = opened.case, opened.lab
    review, details = (Address(case=case.number, tab=tab) for tab in ("review", "details"))
    if case.status == "received":
        first = Address(case=case.number, finding=str(next((each.number for each in case.findings), "")))
        return (
            f"This is the record of {case.received_from}. Each finding can be reproduced here.",
            "info",
            "Begin",
            first,
        )
    if flagged := next((saved for saved in case.findings if saved.flagged), None):
        said = f"Finding {flagged.number} would have another answer today. Renew, uphold or withdraw it."
        return said, "bad", "See the finding", Address(case=case.number, finding=str(flagged.number))
    if not case.standing:
        return "Examine an item, and save it to this case.", "info", "Examine", Address()
    if case.status == "returned":
        return f"The reviewer returned it: {case.comments}", "doubt", "Change the case", details
    if report := case.current_report:
        return f"None. Report {report.number} was issued on {wording.day(report.time)}.", "good", "The report", review
    if not case.sign_off and not case.opinion:
        return "Write your opinion, and the details that the report needs.", "info", "Write them", details
    if not case.sign_off:
        return "A second person reads the draft report and signs the case off.", "info", "Review", review
    if missing := exemplar.missing_for_issue(lab, case.number):
        return f"It is signed off, but its report still needs: {'; '.join(missing)}.", "doubt", "Add them", details
    return "It is signed off. Issue its report.", "info", "Issue", review
