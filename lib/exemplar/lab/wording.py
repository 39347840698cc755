"""Words and small tables that the command line, the pages and reports all show alike."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from exemplar.records import Figure, Finding, MeasuredError

if TYPE_CHECKING:
    from exemplar.lab.cases.cases import Case
    from exemplar.lab.examine.reproducing import Reproduction
    from exemplar.lab.examine.validating import Validation

CANDIDATES_SHOWN = 5
PROBABILITY_NOTE = (
    "A probability weighs the candidates against each other; it is not the chance that the verdict is right. "
    "A score is the method's own measure of likeness, and only its order matters."
)
CHIEF_FIGURES = ("accuracy", "wrong_match", "unknown_match", "wrongly_excluded")
FIGURE_NOTES = {
    "f1": "F1 is 1 where every source's items are given its name and no other items are.",
    "unknown_match": "Leaving the true source out shows what happens to an item whose source the collection lacks.",
    "eer": "The equal error rate is the share of errors when the threshold makes both sorts of error equally common.",
    "cllr": "Cllr is a penalty for likelihood ratios that are weak or that point the wrong way.",
}
DATINGS = {
    "predates": "The claimed date predates the paper",
    "possible": "The claimed date is possible",
    "cannot tell": "The claimed date cannot be judged",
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


def headline(finding: Finding) -> str:
    """The verdict, and the answer about a claimed date: a match alone could be read as "the document is sound"."""
    return ". ".join(filter(None, [finding.verdict.capitalize(), DATINGS.get(finding.details.get("dating", ""))]))


def candidate_rows(finding: Finding) -> list[dict[str, str]]:
    rows = []
    for place, each in enumerate(finding.candidates[:CANDIDATES_SHOWN], 1):
        row = {"Place": str(place), "Candidate": each.label}
        row |= {} if each.probability is None else {"Probability": chance(each.probability)}
        rows.append(row | ({} if each.score is None else {"Score": f"{each.score:.3g}"}))
    return rows


def reading_rows(readings: Sequence[Finding]) -> list[dict[str, str]]:
    """What each reading of one object says alone."""
    return [
        {
            "Reading": each.item,
            "Alone": each.verdict,
            "First candidate": each.candidates[0].label if each.candidates else "",
            "Checks raised": ", ".join(each.checks),
        }
        for each in readings
    ]


def figure_text(figure: Figure) -> tuple[str, str]:
    """Its value and its interval."""

    def number(value: float) -> str:
        return f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"

    value = "not measured" if figure.value is None else number(figure.value)
    return value, " to ".join(map(number, figure.interval or ()))


def figure_rows(validation: Validation) -> list[dict[str, str]]:
    headings = ("Figure", "Value", "95% interval")
    return [dict(zip(headings, (each.label, *figure_text(each)), strict=True)) for each in validation.figures]


def split_statement(validation: Validation) -> str:
    split, _, more = validation.split.partition(", ")
    held = SPLITS.get(split, f"Split: {split}.") + (f" The test used {more}." if more else "")
    return f"{validation.tested:,} references were tested, each by a model fitted without it. {held}"


def figure_notes(validation: Validation) -> str:
    """What its figures mean, for a reader who is no statistician."""
    notes = [FIGURE_NOTES[each.name] for each in validation.figures if each.name in FIGURE_NOTES]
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
    if made["task"] == "compare":
        return "Are all the pages of this document on one paper?"
    if made["task"] == "verify":
        claimed = made["measurements"][made["position"]]["columns"].get("label", "the claimed source")
        return f"Did this item come from {claimed}, as the references in the collection {made['collection']} did?"
    claimed = made["settings"].get("claimed_date")
    dated = f" Could a document of {day(claimed)} have been written on it?" if claimed else ""
    return f"Which source in the collection {made['collection']}, if any, did this item come from?{dated}"


def settings_text(settings: Mapping[str, Any]) -> str:
    def shown(value: Any) -> object:
        return value["name"] if isinstance(value, dict) else cell_text(value) if isinstance(value, bool) else value

    named = {name: shown(value) for name, value in settings.items() if value not in (None, "")}
    return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in named.items()) or "none"


def provenance_rows(finding: Finding) -> list[tuple[str, str]]:
    """What produced a finding, as pairs of heading and value."""
    made, rows = finding.provenance, []
    for name, file in cited_files(finding).items():
        rows.append((f"SHA-256 of {name}", file))
    if "collection" in made:
        rows += [("Collection", f"{made['collection']}, revision {made['revision']}"), ("Method", made["method"])]
        rows.append(("Settings", settings_text(made["settings"])))
    columns = made["measurements"][made.get("position", 0)]["columns"]
    rows += [("Stated with the item", settings_text(columns))] if columns else []
    rows += [(f"SHA-256 of the weights of {name}", sha256) for name, sha256 in made.get("weights", {}).items()]
    return [
        *rows,
        ("Seed", str(made["seed"])),
        ("Versions", ", ".join(f"{k} {v}" for k, v in made["versions"].items())),
    ]


def cited_files(finding: Finding) -> dict[str, str]:
    """The hash of each file that a finding rests on, by its name."""
    made = finding.provenance
    cited = [file for each in made["measurements"] for file in each["files"].values()]
    cited += [value for value in made.get("settings", {}).values() if isinstance(value, dict)]
    files: dict[str, str] = {}
    for file in cited:
        name = file["name"]
        while files.setdefault(name, file["sha256"]) != file["sha256"]:
            name += " (another)"
    return files


def reproduction_statements(again: Reproduction, *, today: bool) -> list[str]:
    if today:
        head = f"Today's references say {'the same' if again.agrees else 'something else'}. {again.finding.reason}"
    else:
        head = (
            f"Run again on the references as they were, the finding {'agrees' if again.agrees else 'does not agree'}."
        )
    changed = [f"The software has changed since ({'; '.join(again.software)})."] if again.software else []
    return [head, *again.differences, *changed]


def case_record(case: Case) -> list[dict[str, str]]:
    return [{"Time": moment(e.time), "By": e.actor, "Action": e.action, "What": e.data["summary"]} for e in case.events]


def case_row(case: Case) -> dict[str, Any]:
    about = {"case": case.number, "title": case.title, "status": case.status}
    return about | {"findings": len(case.findings), "changed": case.events[-1].time}
