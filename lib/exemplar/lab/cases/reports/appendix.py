"""The hashes, the settings and the record, for whoever checks a report."""

from exemplar.lab import wording
from exemplar.lab.cases.case import RECHECK, RETURN, Case
from exemplar.lab.cases.reports.blocks import Block, facts, heading, table
from exemplar.lab.cases.reports.grounds import grouped, numbers
from exemplar.store.logs import Event

DETAILS = ("title", "customer", "request", "examiner", "opinion", "items", "case_notes")


def appendix(case: Case) -> list[Block]:
    blocks = [heading("Appendix")]
    if files := wording.cited_files(saved.finding for saved in case.standing):
        rows = [{"File": name, "SHA-256": sha256} for name, sha256 in files.items()]
        blocks += [heading("Files examined", 2), *table(rows, wide="File")]
    for alike in grouped(case.standing, lambda saved: tuple(wording.setup_rows(saved.finding))):
        stated = grouped(alike, lambda saved: wording.stated_text(saved.finding))
        pairs = [(f"Stated for {numbers(each)}", wording.stated_text(each[0].finding)) for each in stated]
        blocks += [heading(f"What produced {numbers(alike)}", 2), facts(wording.setup_rows(alike[0].finding) + pairs)]
    events = zip(case.record, wording.case_record(case), strict=True)
    record = table([row | {"What": _printed(event)} for event, row in events if event.action != RECHECK], wide="What")
    return [*blocks, heading("Record of the case", 2), *({**each, "history": True} for each in record)]


def _printed(event: Event) -> str:
    """Drafts of the details and comments on them stay in the laboratory. Amendments are printed whole."""
    if event.action == "describe case":
        return ", ".join(name.removeprefix("case_") for name in DETAILS if name in event.data) or "opened"
    if event.action == RETURN:
        return f"returned with comments by {event.data['reviewer']}"
    return wording.event_summary(event)
