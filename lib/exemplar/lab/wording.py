"""Words and small tables that the command line, the pages and reports all show alike."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from exemplar.kinds import load_kind
from exemplar.records import Candidate, Figure, Finding, MeasuredError

if TYPE_CHECKING:
    from exemplar.lab.cases.case import Case, SavedFinding
    from exemplar.lab.examine.reproducing import Reproduction
    from exemplar.lab.examine.validating import Validation
    from exemplar.store.logs import Event

CANDIDATES_SHOWN = 5
PROBABILITY_NOTE = (
    "A probability weighs the candidates against each other; it is not the chance that the verdict is right. "
    "A score is the method's own measure of likeness, and only its order matters."
)
CHIEF_FIGURES = ("accuracy", "wrong_match", "unknown_match", "wrongly_excluded")
FIGURE_NOTES = {
    "f1": "F1 is 1 where every source's items are given its name and no other items are.",
    "eer": "The equal error rate is the share of errors when the threshold makes both sorts of error equally common.",
    "cllr": "Cllr is a penalty for likelihood ratios that are weak or that point the wrong way.",
}
SPLITS = {
    "specimen": "Whole specimens were held out.",
    "specimen where named": "Whole specimens were held out where they are named, and otherwise single measurements.",
    "measurement": "The collection does not name several specimens of each source, so single measurements were "
    "held out, and the error on a new specimen may be higher.",
}


def chance(probability: float) -> str:
    """No collection supports certainty, so none is printed."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)


def moment(time: str) -> str:
    """A recorded time, as people write it."""
    return f"{day(time)} at {datetime.datetime.fromisoformat(time):%H:%M} UTC"


def day(time: str) -> str:
    when = datetime.datetime.fromisoformat(time)
    return f"{when.day} {when:%B %Y}"


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def listed(names: Iterable[object]) -> str:
    *first, last = map(str, names)
    return f"{', '.join(first)} and {last}" if first else last


def finding_numbers(numbers: Sequence[int]) -> str:
    """Such as "findings 1 and 3 to 9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])]
    parts = [part for run in runs for part in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]
    return f"{'findings' if len(numbers) > 1 else 'finding'} {listed(parts)}"


def headline(finding: Finding) -> str:
    """Exemplar 0.2 saved none. Its verdict alone could be read as "all is well", so its other conclusions follow."""
    if finding.headline:
        return finding.headline
    others = [f"{name.replace('_', ' ')}: {text}" for name, text in finding.details.items() if isinstance(text, str)]
    return "; ".join([finding.verdict.capitalize(), *others])


def reason_text(finding: Finding) -> str:
    """The verdict comes after the headline: a backdated page is a match too."""
    return f"Verdict: {finding.verdict}. {finding.reason}" if finding.headline else finding.reason


def shortlist_text(finding: Finding) -> str:
    """Where it is longer than the table of candidates."""
    return f"Not excluded: {listed(finding.shortlist)}." if len(finding.shortlist) > CANDIDATES_SHOWN else ""


def probability_text(finding: Finding, candidate: Candidate) -> str:
    """A probability beside a candidate that the verdict rejects would contradict it."""
    if candidate.probability is None:
        return ""
    if finding.headline and candidate.label not in finding.shortlist:
        return "excluded" if finding.shortlist or finding.verdict == "no match" else ""
    return chance(candidate.probability)


def candidate_rows(finding: Finding) -> list[dict[str, str]]:
    rows = [
        {
            "Place": str(place),
            "Candidate": each.label,
            "Probability": probability_text(finding, each),
            "Score": "" if each.score is None else f"{each.score:.3g}",
        }
        for place, each in enumerate(finding.candidates[:CANDIDATES_SHOWN], 1)
    ]
    return without_empty_columns(rows)


def without_empty_columns(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    used = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
    return [{name: cell for name, cell in row.items() if name in used} for row in rows]


def groups_text(finding: Finding) -> str:
    """Of a comparison: the places of the items that it found alike."""
    groups: dict[int, list[int]] = {}
    for place, each in enumerate(finding.details.get("pages", ()), 1):
        if each["group"] is not None:
            groups.setdefault(each["group"], []).append(place)
    return ", ".join(f"({listed(places)})" for places in groups.values()) or "none"


def reading_rows(readings: Sequence[Finding]) -> list[dict[str, str]]:
    """What each reading of one object says alone."""
    rows = [
        {
            "Reading": each.item,
            "Alone": each.verdict,
            "First candidate": each.candidates[0].label if each.candidates else "",
            "Checks raised": ", ".join(each.checks),
        }
        for each in readings
    ]
    return without_empty_columns(rows)


def figure_text(figure: Figure) -> tuple[str, str]:
    """Its value and its interval."""

    def number(value: float) -> str:
        return f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"

    value = "not measured" if figure.value is None else number(figure.value)
    return value, " to ".join(map(number, figure.interval or ()))


def figure_rows(measured: MeasuredError | Validation) -> list[dict[str, str]]:
    headings = ("Figure", "Value", "95% interval")
    return [dict(zip(headings, (each.label, *figure_text(each)), strict=True)) for each in measured.figures]


def split_statement(validation: Validation) -> str:
    if validation.figure("accuracy") is None:
        return "Whole sources were left out in turn. There are too few references to test one whose source remains."
    split, _, more = validation.split.partition(", ")
    held = SPLITS.get(split, f"Split: {split}.") + (f" The test used {more}." if more else "")
    return f"{validation.tested:,} references were tested, each by a model fitted without it. {held}"


def figure_notes(measured: MeasuredError | Validation) -> str:
    """What its figures mean, for a reader who is no statistician."""
    notes = [FIGURE_NOTES[each.name] for each in measured.figures if each.name in FIGURE_NOTES]
    if any("left out" in each.label for each in measured.figures):
        notes.append("Leaving the true source out shows what happens to an item whose source the collection lacks.")
    shares = "Unless a unit is given, a rate is a share from 0 to 1."
    return " ".join([shares, "An interval shows how far a figure may be off by chance.", *notes])


def error_statement(error: MeasuredError | Validation) -> str:
    """The chief figures, to stand beside a finding."""
    basis = error.basis if isinstance(error, MeasuredError) else split_statement(error)
    said = [f"Measured error of this method. {basis}"]
    for each in error.figures:
        if each.name in CHIEF_FIGURES and each.value is not None:
            interval = " (95% interval {:.1%} to {:.1%})".format(*each.interval) if each.interval else ""
            said.append(f"{each.label}: {each.value:.1%}{interval}.")
    return " ".join(said)


def question(finding: Finding) -> str:
    made = finding.provenance
    stated = {**made.get("settings", {}), **made["measurements"][made.get("position", 0)]["columns"]}
    kind, task = load_kind(made["kind"]), made["task"]
    if own := kind.question(task, stated):
        return own
    if task == "compare":
        return kind.prompts.get(task, "Do these items all come from one source?")
    if task == "verify":
        claimed = stated.get("label", "the claimed source")
        return f"Did this item come from {claimed}, as the references in the collection {made['collection']} did?"
    return f"Which {kind.source_word} in the collection {made['collection']}, if any, did this item come from?"


def settings_text(settings: Mapping[str, Any]) -> str:
    def shown(value: Any) -> object:
        return value["name"] if isinstance(value, dict) else cell_text(value) if isinstance(value, bool) else value

    named = {name: shown(value) for name, value in settings.items() if value not in (None, "")}
    return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in named.items()) or "none"


def provenance_rows(finding: Finding) -> list[tuple[str, str]]:
    """What produced a finding, as pairs of heading and value."""
    files = [(f"SHA-256 of {name}", sha256) for name, sha256 in cited_files([finding]).items()]
    stated = [("Stated with the item", text)] if (text := stated_text(finding)) else []
    return [*files, *stated, *setup_rows(finding)]


def stated_text(finding: Finding) -> str:
    columns = (each["columns"] for each in finding.provenance["measurements"])
    return " | ".join(dict.fromkeys(settings_text(each) for each in columns if each))


def setup_rows(finding: Finding) -> list[tuple[str, str]]:
    """What the findings of one examination share."""
    made, rows = finding.provenance, []
    if "collection" in made:
        rows.append(("Collection", f"{made['collection']}, revision {made['revision']}"))
    if "method" in made:
        rows += [("Method", made["method"]), ("Settings", settings_text(made["settings"]))]
    rows += [(f"SHA-256 of the weights of {name}", sha256) for name, sha256 in made.get("weights", {}).items()]
    return [*rows, ("Seed", str(made["seed"])), ("Versions", versions_text(made["versions"]))]


def versions_text(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def cited_files(findings: Iterable[Finding]) -> dict[str, str]:
    """The hash of each file that they rest on, by its name."""
    cited = []
    for made in (finding.provenance for finding in findings):
        cited += [file for each in made["measurements"] for file in each["files"].values()]
        cited += [value for value in made.get("settings", {}).values() if isinstance(value, dict)]
    files: dict[str, str] = {}
    for file in cited:
        name = file["name"]
        while files.setdefault(name, file["sha256"]) != file["sha256"]:
            name += " (another)"
    return files


def reproduction_statements(again: Reproduction, *, today: bool) -> list[str]:
    if today:
        revision = f" (revision {again.revision})" if again.revision else ""
        said = [f"Today's references{revision} say {'the same' if again.agrees else 'something else'}."]
    else:
        outcome = "agrees" if again.agrees else "does not agree"
        said = [f"Run again on the references as they were, the finding {outcome}."]
    if again.rule_changed:
        said.append("The rule that makes a verdict has changed since this finding was saved.")
    if again.rule_changed or not again.agrees:
        said += [f"Then: {answer_text(again.saved)}", f"Now: {answer_text(again.finding)}"]
    changed = [f"The software has changed since ({'; '.join(again.software)})."] if again.software else []
    return [*said, *again.differences, *changed]


def answer_text(finding: Finding) -> str:
    return f"{sentence(headline(finding))} {reason_text(finding)}"


def recheck_statement(saved: SavedFinding) -> str:
    """Empty unless its item was examined again, with another answer."""
    if not (saved.recheck and saved.recheck.differences):
        return ""
    again = saved.recheck
    said = [f"Examined again on {day(again.time)}, the answer is: {sentence(again.answer)}", *again.differences]
    return " ".join([*said, f"The examiner upholds the finding: {sentence(again.upheld)}"] if again.upheld else said)


def case_record(case: Case) -> list[dict[str, str]]:
    return [
        {"Time": moment(each.time), "By": each.actor, "Action": each.action, "What": event_summary(each)}
        for each in case.record
    ]


def event_summary(event: Event) -> str:
    """Exemplar 0.2 recorded a withdrawal in Python's words."""
    text = str(event.data["summary"]).replace("withdrawn from 'False' to 'True'", "withdrawn")
    return text.replace("withdrawn from 'True' to 'False'", "no longer withdrawn")


def case_row(case: Case) -> dict[str, Any]:
    about = {"case": case.number, "title": case.title, "status": case.status, "findings": len(case.findings)}
    return about | {"changed": case.events[-1].time, "version": case.version, "flagged": case.flagged}
