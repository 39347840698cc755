"""A case's report: a draft at any time, and once it is signed off a numbered PDF that is kept."""

import datetime
from dataclasses import replace
from pathlib import Path

from exemplar.errors import InputError
from exemplar.lab import wording
from exemplar.lab.cases.case import ISSUE, Case, IssuedReport
from exemplar.lab.cases.cases import append, case, check_own, check_seen, editing
from exemplar.lab.cases.profile import Profile, profile
from exemplar.lab.cases.recall import recall
from exemplar.lab.cases.review import check_unflagged
from exemplar.lab.home import Lab
from exemplar.records import Progress, quiet
from exemplar.store.files import replacing


def report(
    lab: Lab,
    number: str,
    file: str | Path,
    *,
    all_exhibits: bool = False,
    download: bool = True,
    progress: Progress = quiet,
) -> Path:
    """Write the issued PDF, if the case has not changed since. Otherwise, or with `all_exhibits`, write a draft.

    Nothing is examined for it, so `download` has no effect.
    """
    now = case(lab, number)
    if now.current_report and not all_exhibits:
        pdf = issued_pdf(lab, now.current_report)
    else:
        pdf = _typeset(lab, now, None, "", all_exhibits, progress)
    with replacing(Path(file)) as partial:
        partial.write_bytes(pdf)
    return Path(file)


def missing_for_issue(lab: Lab, number: str) -> list[str]:
    """What ISO/IEC 17025, 7.8.2 asks of a report and this case lacks. A later addition needs a new review."""
    now, laboratory = case(lab, number), profile(lab)
    needed = {
        "the laboratory's name and address": laboratory.name and laboratory.address,
        "the customer": now.customer,
        "the examiner's name": now.examiner or lab.user.signed_in,
        "the items received": now.items,
        **{f"the condition of item {each.name}": each.condition for each in now.items},
        **{f"the date of receipt of item {each.name}": each.received for each in now.items},
        "the examiner's opinion": now.opinion,
    }
    return [name for name, given in needed.items() if not given]


def issue_report(
    lab: Lab,
    number: str,
    *,
    amendment: str = "",
    seen: int | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> IssuedReport:
    """Number a signed-off case's report, keep its PDF, and enter its hash in the audit trail.

    Outdated findings are examined again first. An unchanged case is issued again only with the reason, as `amendment`.
    """
    now = case(lab, number)
    check_seen(now, seen)
    check_own(now)
    if missing := missing_for_issue(lab, number):
        raise InputError(f"a report cannot be issued without {wording.listed(missing)}")
    if not now.sign_off:
        raise InputError(f"case {now.number} must be signed off as it now stands before its report is issued")
    if now.current_report and not amendment.strip():
        raise InputError(f"report {now.current_report.number} is issued already; to replace it, give the reason")
    recall(lab, case=number, download=download, progress=progress)
    version, now = now.version, case(lab, number)
    check_unflagged(now)
    time = datetime.datetime.now(datetime.UTC).isoformat()
    replaces = now.reports[-1].number if now.reports else ""
    issue = IssuedReport(f"{now.number}/R{len(now.reports) + 1}", time, lab.user.name, "", replaces)
    issue = replace(issue, sha256=lab.originals.keep_bytes(_typeset(lab, now, issue, amendment, False, progress)))
    summary = f"report {issue.number}{f', replacing {replaces}' if replaces else ''}, SHA-256 {issue.sha256}"
    data = {"report": {"number": issue.number, "sha256": issue.sha256, "replaces": replaces}}
    with editing(lab, number, version):
        append(lab, number, ISSUE, summary, data, [issue.number], amendment=amendment)
    return case(lab, number).reports[-1]


def issued_pdf(lab: Lab, issued: IssuedReport) -> bytes:
    lab.require("examiner")
    file = lab.originals.file({"name": f"report {issued.number}", "sha256": issued.sha256})
    return lab.originals.require_sound(file).path.read_bytes()


def _typeset(
    lab: Lab, now: Case, issue: IssuedReport | None, reason: str, all_exhibits: bool, progress: Progress
) -> bytes:
    from exemplar.lab.cases.reports.contents import case_blocks
    from exemplar.lab.cases.reports.typesetting import typeset

    blocks = case_blocks(lab, now, issue, reason, all_exhibits=all_exhibits, progress=progress)
    progress(1, "Typesetting")
    mark = f"Report {issue.number}" if issue else f"Draft, case {now.number}"
    return typeset(lab, "Examination report", mark, Profile() if now.status == "received" else profile(lab), blocks)
