"""What a case's report says. Page 1 has the questions, the answers and the opinion; the rest supports them."""

from collections.abc import Mapping, Sequence

from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.case import ISSUE, Case, IssuedReport, SavedFinding
from exemplar.lab.cases.recall import outdated
from exemplar.lab.cases.reports.appendix import appendix
from exemplar.lab.cases.reports.blocks import (
    PAGE_BREAK,
    Block,
    bullets,
    exhibit_blocks,
    facts,
    heading,
    notice,
    paragraphs,
    table,
)
from exemplar.lab.cases.reports.grounds import grouped, is_measured, measured_error, method_blocks, numbers
from exemplar.lab.exhibits import freeze, kept_exhibits
from exemplar.lab.home import Lab
from exemplar.records import MeasuredError, Progress
from exemplar.store.collections import to_json
from exemplar.store.logs import Event

EXHIBITS_PRINTED = 2  # of each finding, unless all are asked for
ANSWERS_BEFORE_OPINION = 8  # more would push the opinion off page 1
UNSTATED = "Not stated"
SCOPE = (
    "The results relate only to the items examined, as they were received. "
    "This report may be reproduced only in full, unless the laboratory agrees otherwise."
)


def case_blocks(
    lab: Lab, case: Case, issue: IssuedReport | None, reason: str, *, all_exhibits: bool, progress: Progress
) -> list[Block]:
    """A draft, or the report about to be issued. `reason` is why it replaces an earlier one."""
    with lab.database.connect():  # one visit, not one for each finding
        errors = {saved.number: measured_error(lab, saved.finding) for saved in case.standing}
    answers = _answers(case, errors)
    opinion = [heading("The examiner's opinion"), *paragraphs(*(case.opinion or "None is written yet.").split("\n\n"))]
    blocks = [_particulars(case, issue), *_notices(lab, case, issue, reason)]
    blocks += answers + opinion if len(case.standing) <= ANSWERS_BEFORE_OPINION else opinion + answers
    blocks += [heading("Items"), *_items(case), *paragraphs(SCOPE, small=True)]
    if case.notes:
        blocks += [heading("Notes on the case"), *paragraphs(case.notes)]
    if case.standing:
        blocks += [PAGE_BREAK, heading("Findings"), *_findings(lab, case, all_exhibits, progress)]
        blocks += [heading("Methods, their measured error and their limits"), *method_blocks(lab, case, errors)]
    return blocks + appendix(case)


def _particulars(case: Case, issue: IssuedReport | None) -> Block:
    hands = dict.fromkeys([*(saved.actor for saved in case.findings), *(event.actor for event in case.work)])
    days = sorted(saved.time for saved in case.findings)
    signed = case.sign_off
    pairs = [
        ("Case", f"{case.number}: {case.title}" if case.title else case.number),
        ("Report", issue.number if issue else "Draft"),
        ("Customer", case.customer or UNSTATED),
        ("Examined by", case.examiner or ", ".join(hands)),
        ("Dates of work", " to ".join(dict.fromkeys(map(wording.day, days[:1] + days[-1:]))) or UNSTATED),
        ("Date of issue", wording.day(issue.time) if issue else "Not issued"),
        ("Authorised by", _authoriser(signed) if signed else "Nobody yet"),
        ("Case version", str(signed.data.get("version", case.version) if signed else case.version)),
    ]
    return facts(pairs, across=2)


def _authoriser(signed: Event) -> str:
    who = f"{named} (named without a sign-in)" if (named := signed.data.get("named")) else signed.data["reviewer"]
    return f"{who}, on {wording.day(signed.time)}"


def _notices(lab: Lab, case: Case, issue: IssuedReport | None, reason: str) -> list[Block]:
    blocks = []
    if case.status == "received":
        blocks.append(notice("A received case", f"This is printed from a record sent by {case.received_from}."))
    elif not issue and case.status == "issued":
        blocks += paragraphs(f"This is a draft of the case as it now stands, and not report {case.reports[-1].number}.")
    elif not issue:
        state = "It is signed off, and not issued." if case.sign_off else "No second person has signed it off."
        blocks += paragraphs(f"This is a draft of the case as it now stands. {state}")
    if case.reports and (issue or case.status not in ("issued", "received")):
        last = case.reports[-1]
        since = max(place for place, event in enumerate(case.events) if event.action == ISSUE)
        reasons = [event.data["reason"] for event in case.events[since + 1 :] if "reason" in event.data]
        why = " ".join(map(wording.sentence, dict.fromkeys(filter(None, [*reasons, reason]))))
        title = f"This {'replaces' if issue else 'will replace'} report {last.number} of {wording.day(last.time)}"
        blocks.append({**notice(title, f"Reason: {why}" if why else ""), "history": True})
    if flagged := [saved for saved in case.standing if saved.flagged]:
        text = "The references or the method have changed. Today's answer is given with each."
        blocks.append(notice(f"Flagged: the answer would change for {numbers(flagged)}", text, alarm=True))
    if stale := [each.finding for each in outdated(lab, case=case.number)]:
        text = "The references or the method have changed since, and the items have not been examined again."
        blocks.append(notice(f"Out of date: {wording.finding_numbers(stale)}", text))
    return blocks


def _answers(case: Case, errors: Mapping[int, MeasuredError | None]) -> list[Block]:
    blocks = [heading("Questions and answers"), *paragraphs(case.request and f"The customer asked: {case.request}")]
    for asked in grouped(case.standing, lambda saved: wording.question(saved.finding)):
        rows = [
            {"Finding": saved.number, "Item": saved.finding.item, "Answer": _answer(saved, errors[saved.number])}
            for saved in asked
        ]
        alarms = [place for place, saved in enumerate(asked) if saved.finding.tone == "alarm" or saved.flagged]
        blocks += [heading(wording.question(asked[0].finding), 3), *table(rows, marked=alarms, wide="Answer")]
    if withdrawn := [saved for saved in case.findings if saved.withdrawn]:
        blocks += paragraphs(f"Withdrawn, and not relied on: {numbers(withdrawn)}.")
    return blocks if case.findings else blocks + paragraphs("There are no findings yet.")


def _answer(saved: SavedFinding, error: MeasuredError | None) -> str:
    finding = saved.finding
    said = [wording.sentence(wording.headline(finding))]
    if not finding.headline:  # saved by Exemplar 0.2, whose chief conclusion came first
        said.append(finding.reason if finding.provenance["task"] == "compare" else "".join(finding.statements[:1]))
    elif finding.verdict == "inconclusive":
        said.append("The verdict is inconclusive.")
    if "method" in finding.provenance and not is_measured(error):
        said.append("How often such an answer is wrong is not known.")
    return " ".join(filter(None, [*said, wording.recheck_statement(saved)]))


def _items(case: Case) -> list[Block]:
    rows = [
        {
            "Item": each.name,
            "Description": each.description,
            "Condition": each.condition or UNSTATED,
            "Received": wording.day(each.received) if each.received else UNSTATED,
        }
        for each in case.items
    ]
    return table(rows, wide="Description") or paragraphs("The items received are not listed yet.")


def _findings(lab: Lab, case: Case, all_exhibits: bool, progress: Progress) -> list[Block]:
    blocks: list[Block] = []
    drawn: dict[int, int] = {}  # the finding under which each exhibit is printed
    for done, saved in enumerate(case.standing):
        progress(done / len(case.standing), f"Finding {saved.number}")
        finding, exhibits, repeats = saved.finding, [], []
        for each in kept_exhibits(lab, saved.exhibits)[: None if all_exhibits else EXHIBITS_PRINTED]:
            if (first := drawn.setdefault(hash(to_json(each)), saved.number)) == saved.number:
                exhibits.append(each)
            else:
                repeats.append(f"{each['title']}: as for finding {first}.")
        blocks += [
            heading(f"Finding {saved.number}: {finding.item}", 2),
            *paragraphs(saved.description and f"Item: {saved.description}"),
            notice(wording.headline(finding), wording.reason_text(finding), alarm=finding.tone == "alarm"),
            *paragraphs(wording.recheck_statement(saved), *finding.statements, wording.shortlist_text(finding)),
            *table(wording.candidate_rows(finding)),
            *table(wording.reading_rows(saved.readings)),
            *paragraphs(saved.notes and f"Examiner's notes: {saved.notes}"),
            *exhibit_blocks(exhibits),
            *paragraphs(*repeats, small=True),
        ]
    for alike in grouped(case.standing, lambda saved: saved.finding.provenance["kind"]):
        together = load_kind(alike[0].finding.provenance["kind"]).case_exhibits([saved.finding for saved in alike])
        blocks += exhibit_blocks(map(freeze, together))
    if any("Probability" in row for saved in case.standing for row in wording.candidate_rows(saved.finding)):
        blocks += paragraphs(wording.PROBABILITY_NOTE, small=True)
    return blocks + _terms(case.standing, blocks)


def _terms(findings: Sequence[SavedFinding], blocks: Sequence[Block]) -> list[Block]:
    """Those of the kinds' terms of art that the findings use."""
    text = " ".join(str(block.get(name, "")) for block in blocks for name in ("title", "text", "caption")).casefold()
    terms = {
        name: each for saved in findings for name, each in load_kind(saved.finding.provenance["kind"]).terms.items()
    }
    used = [f"{name[:1].upper()}{name[1:]}: {meaning}" for name, meaning in terms.items() if name.casefold() in text]
    return [heading("Terms", 2), bullets(used)] if used else []
