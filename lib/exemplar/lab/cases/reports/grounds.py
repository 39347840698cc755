"""What findings rest on: each method, its measured error and its limits, said once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab import wording
from exemplar.lab.cases.approvals import approval_of
from exemplar.lab.cases.case import Case, SavedFinding
from exemplar.lab.cases.reports.blocks import Block, bullets, heading, notice, paragraphs, table
from exemplar.lab.cases.software import software_of, software_then
from exemplar.lab.examine.validating import validations
from exemplar.lab.home import Lab
from exemplar.records import Finding, MeasuredError

GENERAL_LIMITS = (
    "A finding can name only a source that is in the collection.",
    "An error measured on the collection's own references may be higher for an item made or measured in another way.",
)
T = TypeVar("T")


def grouped(things: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for each in things:
        groups.setdefault(key(each), []).append(each)
    return list(groups.values())


def numbers(findings: Sequence[SavedFinding]) -> str:
    return wording.finding_numbers([saved.number for saved in findings])


def measured_error(lab: Lab, finding: Finding) -> MeasuredError | None:
    """A finding of Exemplar 0.2 carries none. Only a validation under its own rule can stand in for it."""
    made = finding.provenance
    if finding.error or "rule" in made["versions"] or "method" not in made:
        return finding.error
    for done in reversed(validations(lab, made["collection"])):
        same = (done.revision, done.method) == (made["revision"], made["method"]) and "rule" not in done.versions
        if same and all(made["settings"].get(name) == value for name, value in done.settings.items()):
            return MeasuredError(done.figures, wording.split_statement(done))
    return None


def is_measured(error: MeasuredError | None) -> bool:
    """Where each source has one reference, only whole sources can be left out, and that is half the story."""
    measured = {each.name for each in error.figures if each.value is not None} if error else set()
    return bool(measured & {"accuracy", "wrongly_excluded"})


def method_blocks(lab: Lab, case: Case, errors: dict[int, MeasuredError | None]) -> list[Block]:
    """`errors` are by the findings' numbers."""

    def made(*names: str) -> Callable[[SavedFinding], Hashable]:
        return lambda saved: tuple(saved.finding.provenance.get(name) for name in names)

    blocks = []
    for of_kind in grouped(case.standing, made("kind")):
        kind, limits = load_kind(of_kind[0].finding.provenance["kind"]), list[str]()
        for of_method in grouped(of_kind, made("method")):
            name = of_method[0].finding.provenance.get("method")
            title = f"The method {name}" if name else "Comparison"
            blocks += [heading(f"{title} ({kind.title.lower()}; {numbers(of_method)})", 2)]
            blocks += paragraphs(*describe_method(kind, name) if name else [kind.comparisons.comparison])
            if earlier := [
                each for each in of_method if software_then(each.finding.provenance) != software_of(kind, name)
            ]:
                blocks += paragraphs(f"That describes today's version. An earlier one made {numbers(earlier)}.")
            uses = grouped(of_method, lambda saved: (made("collection", "revision")(saved), errors[saved.number]))
            for alike in uses:
                blocks += [heading(numbers(alike).capitalize(), 3)] if len(uses) > 1 else []
                blocks += _references(lab, case, alike) + _error(errors[alike[0].number], compared=not name)
            limits += [*kind.limits, *GENERAL_LIMITS] if name else kind.comparisons.comparison_limits
        blocks += [heading(f"Limits ({kind.title.lower()})", 2), bullets(dict.fromkeys(limits))]
    return blocks


def describe_method(kind: Kind, name: str) -> list[str]:
    if name not in kind.methods:
        return ["This method is no longer part of Exemplar."]
    method = kind.method(name)
    if name != kind.default_method and method.citation:
        return [method.summary, f"Citation: {method.citation}"]
    builds = f" It builds on other work. {wording.sentence(method.citation)}" if method.citation else ""
    return [method.summary, f"This is Exemplar's own method, and has not been published.{builds}"]


def error_blocks(error: MeasuredError) -> list[Block]:
    return [
        heading("Measured error", 3),
        *paragraphs(error.basis),
        *table(wording.figure_rows(error)),
        *paragraphs(wording.figure_notes(error), small=True),
    ]


def _references(lab: Lab, case: Case, findings: Sequence[SavedFinding]) -> list[Block]:
    made = findings[0].finding.provenance
    if "collection" not in made:
        return []
    then = lab.collection(made["collection"], made["revision"])
    said = [
        f"The references were revision {then.revision} of the collection {made['collection']}: "
        f"{then.measurements:,} measurements of {then.sources:,} {load_kind(then.kind).source_plural}.",
        wording.sentence(then.note),
    ]
    if "method" in made and not case.received_from:
        with lab.database.connect():
            approved = {saved.number: approval_of(lab, saved.finding.provenance, saved.time) for saved in findings}
        for alike in grouped(findings, lambda saved: (event := approved[saved.number]) and event.number):
            if event := approved[alike[0].number]:
                by = f"approved by {event.actor} on {wording.day(event.time)}"
                said.append(f"The method and settings of {numbers(alike)} were {by}.")
            else:
                said.append(f"No approval of the method and settings of {numbers(alike)} was on record.")
    return paragraphs(" ".join(filter(None, said)))


def _error(error: MeasuredError | None, *, compared: bool) -> list[Block]:
    if error and any(figure.value is not None for figure in error.figures):
        return error_blocks(error)
    if compared:
        return paragraphs("No error rate was measured for this comparison.")
    why = error.basis if error else "No validation was made under the rule that gave these verdicts."
    return [notice("How often this method is wrong on these references is not known", why)]
