"""Questioned items in, findings out. Nothing is stored until a finding is saved to a case."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from exemplar.errors import InputError, UnstatedError
from exemplar.evidence.engine import Answer
from exemplar.kinds import kind_for, load_kind
from exemplar.kinds.base import Kind
from exemplar.kinds.tasks.comparing import ComparesByCollection
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.tasks.reading import EmptyPartError
from exemplar.lab.cases.approvals import approval_statements
from exemplar.lab.doubts import doubt_statements, kept_doubts
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cite_measurement, cite_settings, versions
from exemplar.lab.examine.results import Result
from exemplar.lab.home import Lab
from exemplar.lab.intake import Intake, Paths
from exemplar.lab.measuring import Item, checked, content_of, described
from exemplar.lab.references import StoredReferences
from exemplar.lab.stated import assumptions, kept_columns
from exemplar.options import Settings
from exemplar.readers.names import tidy
from exemplar.records import SEED, Finding, Measurement, Progress, Provenance, Task, quiet


def identify(
    lab: Lab,
    collection: str,
    paths: Paths,
    *,
    method: str | None = None,
    settings: Settings | None = None,
    columns: Mapping[str, object] | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> Result:
    """Which of the collection's sources each item came from."""
    setup = Setup(lab, lab.collection(collection), method, settings, download=download, progress=progress)
    return _examine_paths(setup, "identify", paths, columns or {}, None)


def verify(
    lab: Lab,
    collection: str,
    paths: Paths,
    *,
    label: str | None = None,
    method: str | None = None,
    settings: Settings | None = None,
    columns: Mapping[str, object] | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> Result:
    """Whether each item came from its claimed source: `label`, or else the item's own."""
    setup = Setup(lab, lab.collection(collection), method, settings, download=download, progress=progress)
    return _examine_paths(setup, "verify", paths, columns or {}, label)


def compare(
    lab: Lab,
    paths: Paths,
    *,
    kind: str | None = None,
    collection: str | None = None,
    columns: Mapping[str, object] | None = None,
    progress: Progress = quiet,
) -> Result:
    """Which items are alike: one finding, and an error for each item that could not be read.

    For a kind that needs it, `collection` shows how large a difference matters.
    """
    lab.require("examiner")
    scale = lab.collection(collection) if collection else None
    name = kind or (scale.kind if scale else kind_for("compare"))
    loaded = load_kind(name)
    loaded.require("compare")
    if scale and scale.kind != name:
        raise InputError(f"the collection {scale.name} is of the kind {scale.kind}, not {name}")
    if scale and not isinstance(loaded, ComparesByCollection):
        raise InputError(f"a comparison of the kind {name} takes no collection")
    intake = Intake(lab, loaded, paths, columns or {}, kept=kept_columns(scale) if scale else {})
    references = StoredReferences(lab, scale, progress=progress) if scale else None
    return replace(compare_items(name, intake.items, progress, references), intake=intake)


def inspect(
    lab: Lab, paths: Paths, *, kind: str, columns: Mapping[str, object] | None = None, progress: Progress = quiet
) -> Iterator[dict[str, Any] | InputError]:
    """What is measured in each item, with its name under `item`."""
    if not lab.may("examiner"):
        lab.require("examiner")  # otherwise the database is not even opened
    intake = Intake(lab, load_kind(kind), paths, columns or {})
    for each in described(
        intake.kind.extractor, _each(intake.items, lambda each: checked(intake.kind, each)), progress
    ):
        yield each if isinstance(each, InputError) else {"item": each.item, **intake.kind.inspect(each)}


def examine_items(setup: Setup, task: Task, items: Sequence[Item]) -> Result:
    kind, progress = setup.kind, setup.progress
    items = [each for _, each in _measured(kind, items, progress)]
    if extractor := setup.method.extractor(setup.settings):
        items = described(extractor, items, progress, extend=True)
    asked = [each for each in items if isinstance(each, Measurement)]
    examined = iter(setup.engine.examine(setup.fitted(), task, asked, setup.references, progress) if asked else ())
    answers = [next(examined) if isinstance(each, Measurement) else each for each in items]
    cited = _cited(setup, task, [each for each in answers if not isinstance(each, InputError)])
    findings = (each.finding for each in cited)
    ordered = [each if isinstance(each, InputError) else next(findings) for each in answers]
    examination = Examination(setup.name, setup.settings, setup.references, cited)
    return Result(kind, ordered, examination.questioned, examination)


def _cited(setup: Setup, task: Task, answers: Sequence[Answer]) -> list[Answer]:
    """Each with what produced it. A reading cites itself, and a combined finding all its readings."""
    produced: Provenance = {
        "task": task,
        "kind": setup.collection.kind,
        "collection": setup.collection.name,
        "revision": setup.collection.revision,
        "method": setup.name,
        "settings": cite_settings(setup.settings),
        "seed": SEED,
        "weights": setup.weights,
        "versions": {**versions(), "features": str(setup.kind.version), "method": str(setup.method.version)},
    }

    shared = [*doubt_statements(kept_doubts(setup.path)), *approval_statements(setup)]

    def cite(finding: Finding, readings: Sequence[Measurement]) -> Finding:
        provenance: Provenance = produced | {
            "measurements": [cite_measurement(each) for each in readings],
            "position": 0,
        }
        statements = (*finding.statements, *_assumed(setup.kind, readings), *shared)
        return replace(finding, statements=statements, provenance=provenance)

    objects: dict[int, list[Answer]] = {}
    for answer in answers:
        if answer.finding.combined:
            objects.setdefault(id(answer.finding.combined), []).append(answer)
    wholes = {key: cite(whole, _readings(own)) for key, own in objects.items() if (whole := own[0].finding.combined)}
    return [
        replace(
            each, finding=replace(cite(each.finding, each.readings), combined=wholes.get(id(each.finding.combined)))
        )
        for each in answers
    ]


def _readings(answers: Sequence[Answer]) -> list[Measurement]:
    """Their own, and then any others that bore on them."""
    read = [*(each.readings[0] for each in answers), *(other for each in answers for other in each.readings[1:])]
    return list({id(each): each for each in read}.values())


def compare_items(
    name: str, items: Sequence[Item], progress: Progress, references: StoredReferences | None = None
) -> Result:
    kind = load_kind(name)
    measured = _measured(kind, items, progress)
    errors = [each for _, each in measured if isinstance(each, InputError)]
    if unstated := next((error for error in errors if isinstance(error, UnstatedError)), None):
        raise unstated
    pages = []
    for given, each in measured:
        if isinstance(each, InputError):
            given = given if isinstance(given, Measurement) else Measurement(each.item)
            each = replace(given, columns={**given.columns, "error": each.cause}, features={})
        pages.append(each)
    if len(errors) == len(pages):
        raise errors[0]
    produced: Provenance = {
        "task": "compare",
        "kind": name,
        "seed": SEED,
        "versions": {**versions(), "features": str(kind.version)},
        "measurements": [cite_measurement(each) for each in pages],
    }
    if references and isinstance(kind, ComparesByCollection):
        produced |= {"collection": references.collection.name, "revision": references.collection.revision}
        finding = kind.compare(pages, references)
    else:
        finding = kind.comparisons.compare(pages)
    finding = replace(finding, statements=(*finding.statements, *_assumed(kind, pages)), provenance=produced)
    return Result(kind, [finding, *errors], pages)


def _assumed(kind: Kind, readings: Sequence[Measurement]) -> list[str]:
    return list(dict.fromkeys(said for each in readings for said in assumptions(kind, each)))


def _examine_paths(setup: Setup, task: Task, paths: Paths, columns: Mapping[str, object], label: str | None) -> Result:
    setup.kind.require(task)
    intake = Intake(setup.lab, setup.kind, paths, columns, kept=kept_columns(setup.collection))
    # What an item says of its own origin is the question, never the evidence.
    hidden = {"label", *(option.name for option in setup.kind.source_columns)} if task == "identify" else set()
    claim = {"label": tidy(label)} if label else {}

    named = {(each.label, each.specimen) for each in intake.items if isinstance(each, Measurement) and each.specimen}
    holders = Counter(specimen for _, specimen in named)

    def blind(each: Measurement) -> Measurement:
        columns = {k: v for k, v in each.columns.items() if k not in hidden} | claim
        if holders[each.specimen] > 1:  # the folders A/1 and B/1 hold two objects, which must not be judged as one
            columns["specimen"] = f"{each.label}/{each.specimen}"
        return replace(each, columns=columns)

    return replace(examine_items(setup, task, _each(intake.items, blind)), intake=intake)


def _measured(kind: Kind, items: Sequence[Item], progress: Progress) -> list[tuple[Item, Item]]:
    """Each item as given, and with its features. The empty pages of a file that has others are left out."""

    def known(each: Measurement) -> Measurement:
        each = checked(kind, each)
        return replace(each, content=content_of(kind, each))

    def admitted(each: Measurement) -> Measurement:
        kind.admit(each)
        return each

    pairs = list(zip(items, _each(described(kind.extractor, _each(items, known), progress), admitted), strict=True))
    used = {each.files.get("file") for _, each in pairs if isinstance(each, Measurement)}
    return [
        (given, each)
        for given, each in pairs
        if not (isinstance(each, EmptyPartError) and isinstance(given, Measurement) and given.file in used)
    ]


def _each(items: Sequence[Item], step: Callable[[Measurement], Measurement]) -> list[Item]:
    done: list[Item] = []
    for item in items:
        try:
            done.append(step(item) if isinstance(item, Measurement) else item)
        except InputError as error:
            done.append(error)
    return done
