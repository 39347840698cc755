"""A method's measured error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exemplar.records import Figure, MeasuredError

if TYPE_CHECKING:
    from exemplar.lab.examine.validating import Validation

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
