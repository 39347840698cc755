"""A finding's marks and dating, as an examiner would write them."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from exemplar.evidence.engine import Answer
from exemplar.evidence.wording import MOST_LISTED, counted, joined, listed
from exemplar.kinds.paper.dating.windows import Chronology, Part
from exemplar.kinds.paper.marks import is_scan
from exemplar.records import Finding, Measurement, Tone


def spelled(date: str) -> str:
    day = datetime.date.fromisoformat(date)
    return f"{day.day} {day:%B} {day.year}"


def dated(finding: Finding, answer: Answer, chronology: Chronology, pages: Sequence[Measurement]) -> Finding:
    """`finding` has the details of its dating already. `pages` are those that were dated together."""
    statements = [
        _dating(finding, chronology) if "dating" in finding.details else "",
        _window(finding, chronology, pages) if chronology.histories else "",
        *finding.statements,
        _assumption(chronology) if chronology.window else "",
    ]
    headline, tone = _headline(finding, answer, chronology)
    reason = joined(_marks(finding, answer), finding.reason)
    return replace(finding, reason=reason, headline=headline, tone=tone, statements=tuple(filter(None, statements)))


def _headline(finding: Finding, answer: Answer, chronology: Chronology) -> tuple[str, Tone]:
    said, first, dating = finding.headline, answer.readings[0], finding.details.get("dating")
    if dating is None:
        if chronology.sampled and len(chronology.window) == 1 and (part := chronology.window[0]).opens and part.closes:
            said += f"; its production window is {spelled(part.opens)} to {spelled(part.closes)}"
        return said, finding.tone
    date = spelled(finding.details["claimed_date"])
    if dating == "predates" and chronology.too_early:
        subject = f"Page {first.part}" if first.part and len(answer.readings) == 1 and is_scan(first.features) else "It"
        accusation = (
            f"is on paper first made after its date: {date} predates the production window, which opens on "
            f"{spelled(chronology.too_early[1])}"
        )
        is_claim = "claimed_sources" in finding.details
        return (f"{said}; {subject.lower()} {accusation}" if is_claim else f"{subject} {accusation}"), "alarm"
    if dating == "possible":
        return f"{said}; its date, {date}, is possible", finding.tone
    return f"{said}; its date, {date}, cannot be tested", "alarm" if finding.tone == "alarm" else "open"


def _marks(finding: Finding, answer: Answer) -> str:
    """What the scores rest on."""
    weighing, details = answer.weighing, finding.details
    if weighing is None or not finding.candidates:
        return ""
    closest = weighing.sources.labels[int(weighing.scores.fits.argmax())]
    subject = "Its clearest reading" if len(answer.readings) > 1 else "The sheet"
    telling = f" ({details['telling_marks']} that most other lots lack)" if details["telling_marks"] else ""
    stray = details["marks_unexplained"]
    lacked = f", and shows {counted(stray, 'clear mark')} that {closest} lacks" if stray else ""
    return f"{subject} shares {counted(details['marks_agreeing'], 'mark')} with {closest}{telling}{lacked}."


def _dating(finding: Finding, chronology: Chronology) -> str:
    claimed, dating = finding.details["claimed_date"], finding.details["dating"]
    date, covered = spelled(claimed), chronology.covered_from
    if dating == "possible":
        return f"The claimed date, {date}, is possible: paper with these marks may have existed by then."
    if dating == "predates" and chronology.too_early:
        return (
            f"The claimed date, {date}, predates the paper. Every lot sampled up to {spelled(chronology.too_early[1])} "
            "differs from this sheet, and its marks first appear after that."
        )
    if not chronology.histories:
        why = "the sheet is tied to no lot in the collection"
    elif chronology.undated:
        why = "a lot that may have this fabric has no date"
    elif covered and claimed < covered:
        why = f"the references begin on {spelled(covered)}, and the fabric may have been used before them as well"
    elif not chronology.sampled:
        why = "the sheet may be from an earlier fabric that nobody sampled"
    else:
        earlier = (each for history in chronology.histories for each in history.undecided)
        why = f"the references of {listed(sorted(earlier))} cannot rule out this fabric"
    return f"The references cannot tell whether the claimed date, {date}, is possible: {why}."


def _window(finding: Finding, chronology: Chronology, pages: Sequence[Measurement]) -> str:
    undated, parts = chronology.undated, chronology.window
    caveat = f"No date is recorded for {listed(undated)}, which may have the same fabric." if undated else ""
    if not parts:
        return joined("No production window can be given.", caveat)
    several = len(chronology.histories) > 1
    spans = [
        f"{_span(part)} ({f'{part.manufacturer}: ' if part.manufacturer and several else ''}{listed(part.lots)})"
        for part in parts[:MOST_LISTED]
    ]
    if len(parts) > MOST_LISTED:
        spans.append("in further periods")
    figures = finding.error.figures if finding.error else ()
    if not chronology.sampled:
        start = "If the paper is from a sampled fabric, it was made"
    elif any(each.name == "window_holds" and each.value is not None for each in figures):
        start = "The paper was made"
    else:
        start = (
            "The references are too few to measure how often a window is wrong. They suggest that the paper was made"
        )
    return joined(
        f"Production window. {start} {', or '.join(spans)}.",
        f"Pages {listed([str(each.part) for each in pages])} are on one paper, and are dated together."
        if len(pages) > 1
        else "",
        "Lots are only sampled, so a window runs from the last earlier lot known to differ to the first later one.",
        caveat,
    )


def _span(part: Part) -> str:
    if part.opens and part.closes:
        return f"between {spelled(part.opens)} and {spelled(part.closes)}"
    if part.closes:
        return f"before {spelled(part.closes)}, with no earlier lot known to differ"
    if part.opens:
        return f"after {spelled(part.opens)}, with no later lot known to differ"
    return "at a time that no differing lot bounds"


def _assumption(chronology: Chronology) -> str:
    named = [history.mill.name for history in chronology.histories if history.mill.name]
    unnamed = "Lots with no manufacturer recorded are taken to be of one manufacturer."
    return joined(
        f"This assumes that the sheet's manufacturer is among the references{f' ({listed(named)})' if named else ''}, "
        "and that it did not use this very fabric at an earlier time from which no lot was sampled.",
        unnamed if len(named) < len(chronology.histories) else "",
    )
