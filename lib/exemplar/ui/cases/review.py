"""A case's review, its reports, and its file for another lab."""

import streamlit as st

import exemplar
from exemplar.lab import wording
from exemplar.ui import text
from exemplar.ui.cases.opened import Opened
from exemplar.ui.navigation import text_link
from exemplar.ui.state.address import Address
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.work import offer_file


def show(opened: Opened) -> None:
    if not opened.case.findings:
        text.blank("There is no finding yet", "Examine an item, and choose Save to a case.")
        return
    reviewing, reporting = st.columns(2, gap="large")
    with reviewing, text.guarded():
        _review(opened)
    with reporting, text.guarded():
        _reports(opened)


def _review(opened: Opened) -> None:
    lab, case, form = opened.lab, opened.case, opened.form("review")
    text.title("Review")
    if case.sign_off:
        summary = text.sentence(case.sign_off.data["summary"])
        text.notice(f"{summary} It can now change only by an amendment with its reason.", "good", "Signed off")
    elif case.comments:
        text.notice(case.comments, "doubt", "Returned by the reviewer")
    if not opened.editable or case.status == "issued":
        return
    if lab.user.signed_in and not case.may_review(lab.user.name):
        text.small("A case is reviewed by a second person, who has not worked on it.")
        return
    if not case.sign_off:
        text.small("Read the draft, which is what will be issued. The reviewer must not have worked on the case.")
    reviewer = "" if lab.user.signed_in else form.text("reviewer", "Reviewer's name")
    comment = form.paragraph("comment", "Reviewer's comments")
    with st.container(horizontal=True):
        sign = not case.sign_off and opened.button("Sign off", primary=True)
        back = opened.button("Return with comments")
    if sign:
        with opened.changing(form, f"Case {case.number} is signed off."):
            exemplar.sign_off(lab, case.number, comment=comment, reviewer=reviewer, seen=opened.seen)
    if back:
        with opened.changing(form, f"Case {case.number} was returned."):
            exemplar.return_case(lab, case.number, comment, reviewer=reviewer, seen=opened.seen)


def _reports(opened: Opened) -> None:
    lab, case = opened.lab, opened.case
    text.title("Report")
    if case.standing and not case.current_report:
        every = opened.form("draft").tick("every", "With every exhibit")
        # A draft of an earlier state, or under an earlier profile, is never offered.
        topic = f"report {case.number} {len(case.events)} {every} {exemplar.profile(lab)!r}"
        order = {"number": case.number, "all_exhibits": every}
        offer_file(lab, "the draft", topic, "report", f"case {case.number} draft.pdf", **order)
        if opened.editable:
            _issue(opened)
    for report in reversed(case.reports):
        current = report == case.current_report
        download(
            f"Download report {text.inert(report.number)}",
            exemplar.issued_pdf(lab, report),
            f"{report.number}.pdf",
            primary=current,
        )
        replacing = f" It replaces {report.replaces}." if report.replaces else ""
        text.small(f"Issued by {report.actor} on {wording.moment(report.time)}.{replacing}")
    text.title("For the other side's expert")
    text.small("One file with the originals and the references that each finding needs.")
    topic = f"pack case {case.number} {len(case.events)}"
    offer_file(lab, "the case's file", topic, "pack_case", f"case {case.number}.zip", number=case.number)


def _issue(opened: Opened) -> None:
    lab, case = opened.lab, opened.case
    if missing := exemplar.missing_for_issue(lab, case.number):
        text.notice(f"Still needed to issue it: {'; '.join(missing)}.", "plain")
        if lab.may("admin"):
            text_link("upkeep", "The lab's profile", Address(tab="profile"))
    elif case.sign_off:
        reason = opened.form("issue").text("reason", "Why it replaces the last report") if case.reports else ""
        if opened.button("Issue the report", primary=True, help="It is numbered and stored, and cannot be taken back."):
            opened.start("Issuing the report", "issue_report", amendment=reason)
