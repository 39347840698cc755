"""Lists of cases, and the findings that are due to be examined again."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

import exemplar
from exemplar.evidence.wording import counted
from exemplar.lab import wording
from exemplar.lab.cases.case import Case
from exemplar.lab.cases.cases import Only, find_case
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.ui import text
from exemplar.ui.navigation import choose_tab
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held, remembered
from exemplar.ui.widgets.audit import trail_length
from exemplar.ui.widgets.exchange import offer_unpacking
from exemplar.ui.widgets.findings import answer_chip
from exemplar.ui.widgets.tables import Rows, paged
from exemplar.ui.widgets.work import finished, restart

CASES_A_PAGE = 15
LISTS: dict[Only, str] = {"flagged": "Flagged", "to review": "Awaiting my review", "open": "Open cases"}
STATUS_TONES: dict[str, text.Tone] = {"signed off": "good", "issued": "good", "open": "info", "received": "plain"}


def status_chip(case: Case) -> text.Html:
    if case.flagged:
        return text.chip(f"Flagged, {case.status}", "bad")
    return text.chip(case.status.capitalize(), STATUS_TONES.get(case.status, "doubt"))


def case_rows(name: str, cases: Sequence[Case], *, brief: bool = False) -> None:
    columns = {"Case": 1.0, "Title": 2.2, "Status": 1.5}
    rows = Rows(f"case {name}", columns if brief else columns | {"Answer": 3.4, "Changed": 1.9}, headed=not brief)
    for case in cases:
        standing, last = case.standing, case.events[-1]
        cells: list[object] = [
            case.number,
            case.title or ", ".join(each.finding.item for each in standing),
            status_chip(case),
        ]
        if not brief:
            gravest = next((each for each in standing if each.finding.tone == "alarm"), next(iter(standing), None))
            cells += [answer_chip(gravest.finding) if gravest else "", f"{wording.day(last.time)}, {last.actor}"]
        rows.link("cases", Address(case=case.number), f"Open case {case.number}", cells)


def show_list(lab: Lab, address: Address) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Cases")
        search = held(Form, "cases").search("A number, a title, an item, a candidate or a person")
        with st.popover("New case"), text.guarded():
            _open_new(lab)
    offer_recall(lab)
    received = {"receive": "From another lab"} if lab.may("curator") else {}
    tab = choose_tab(address, {"all": "All", **dict(reversed(LISTS.items())), **received})
    if tab == "receive":
        with st.container(width=620):
            text.small(
                "A case that another lab has packed opens here with its references, to be checked and reproduced."
            )
            offer_unpacking(lab, "The case's file")
        return
    only = next((each for each in LISTS if each == tab), None)
    find = partial(exemplar.cases, lab, search, only=only)
    with paged(f"cases {tab} {search}", lambda offset, limit: find(offset=offset, limit=limit), CASES_A_PAGE) as page:
        if page.rows:
            case_rows(tab, page.rows)
        elif search or only:
            text.blank("No case was found")
        else:
            text.blank("There are no cases yet", "Examine an item, and choose Save to a case.")


def _open_new(lab: Lab) -> None:
    form = held(Form, "new case")
    number, title = form.text("number", "Case number", width=320), form.text("title", "Title")
    if st.button("Open the case", type="primary"):
        if find_case(lab, number):
            raise exemplar.InputError(f"there is already a case {number}")
        number = exemplar.describe_case(lab, number, title=title, seen=0).number
        form.clear()
        Address(case=number, tab="details").open()
        text.done(f"Case {number} is open.")


def offer_recall(lab: Lab, collection: str | None = None, case: str | None = None) -> None:
    """Say which findings rest on something that has changed since, and offer to examine them again."""
    topic = f"recall {collection!r} {case!r}"
    with st.container():
        if job := finished(lab, topic):
            jobs.dismiss(job)
            changed = sum(bool(each["differences"]) for each in job.result)
            text.done(f"Examined again: {len(job.result):,}. Another answer today: {changed:,}.")
        latest = collection, case, trail_length(lab)
        due = remembered("outdated", latest, lambda: exemplar.outdated(lab, collection=collection, case=case))
        if not due or jobs.jobs(lab, topic):
            return
        causes = " ".join(dict.fromkeys(cause for each in due for cause in each.causes)) if case else ""
        findings = counted(len(due), "saved finding")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice(f"{findings} relied on references or a method that changed since. {causes}", "doubt")
            if st.button("Examine again", key=topic, help="A case whose answer would change is flagged."):
                restart(lab, "Examining them again", topic, "recall", collection=collection, case=case, download=False)
