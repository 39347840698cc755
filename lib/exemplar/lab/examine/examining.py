"""Questioned items in, findings out. Nothing is stored until a finding is saved to a case."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exemplar.errors import InputError, UnstatedError
from exemplar.evidence.engine import Answer
from exemplar.kinds import kind_for, load_kind
from exemplar.kinds.base import Kind
from exemplar.kinds.tasks.examining import Examination
from exemplar.lab.examine.fitting import Setup, with_files
from exemplar.lab.examine.provenance import cite_measurement, cite_settings, versions
from exemplar.lab.home import Lab
from exemplar.lab.intake import Intake, Paths
from exemplar.lab.library.importing import kept_columns
from exemplar.lab.measuring import Item, checked, content_of, described
from exemplar.options import Settings
from exemplar.records import SEED, Exhibit, File, Finding, Measurement, Progress, Task, quiet


@dataclass(frozen=True)
class Examined:
    """One object: the finding about it, and the places of its readings in `Result.findings`."""

    finding: Finding
    readings: tuple[int, ...]


@dataclass(frozen=True)
class Result(Sequence[Finding | InputError]):
    """A finding, or the error that stopped one, for each questioned item in the order given."""

    kind: Kind
    answers: Sequence[Finding | InputError]
    questioned: Sequence[Measurement]  # those that have a finding; for a comparison, the pages
    examination: Examination | None = None  # None for a comparison
    intake: Intake | None = None  # keeps unpacked files

    def __getitem__(self, index: Any) -> Any:
        return self.answers[index]

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def findings(self) -> list[Finding]:
        return [answer for answer in self.answers if isinstance(answer, Finding)]

    @property
    def objects(self) -> list[Examined]:
        """One finding for each object, in order of its first reading."""
        findings, readings = self.findings, dict[object, list[int]]()
        for index, finding in enumerate(findings):
            readings.setdefault(id(finding.combined or finding), []).append(index)
        return [Examined(findings[own[0]].combined or findings[own[0]], tuple(own)) for own in readings.values()]

    @property
    def errors(self) -> list[InputError]:
        return [answer for answer in self.answers if isinstance(answer, InputError)]

    def settings(self, view: Settings | None = None) -> Settings:
        return self._viewed(view).settings if self.examination else {}

    def files(self, view: Settings | None = None) -> dict[str, File]:
        """By hash: every file that the findings cite."""
        read = [file for each in self.questioned for file in each.files.values()]
        return {file.sha256: file for file in (*read, *self.settings(view).values()) if isinstance(file, File)}

    def exhibits(self, index: int = 0, view: Settings | None = None) -> list[Exhibit]:
        """The charts and pictures of `findings[index]`."""
        if self.examination is None:
            return self.kind.comparisons.compare_exhibits(self.questioned, self.findings[0])
        return self.kind.exhibits(self._viewed(view), index)

    def overview(self, view: Settings | None = None) -> list[Exhibit]:
        return self.kind.overview(self._viewed(view)) if self.examination and len(self.findings) > 1 else []

    def export(self, ending: str, view: Settings | None = None) -> bytes:
        """The findings as a file of one of the kind's `exports`."""
        if self.examination is None or ending not in self.kind.exports:
            raise InputError(f"these findings cannot be written as {ending}")
        return self.kind.export(self._viewed(view), ending)

    def _viewed(self, view: Settings | None) -> Examination:
        assert self.examination is not None
        shown = with_files([option for option in self.kind.view_options if option.name in (view or {})], view or {})
        return replace(self.examination, settings={**self.examination.settings, **shown})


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
    columns: Mapping[str, object] | None = None,
    progress: Progress = quiet,
) -> Result:
    """Group a document's pages by their paper: one finding, and an error for each page that could not be read."""
    lab.require("examiner")
    kind = kind or kind_for("compare")
    load_kind(kind).require("compare")
    intake = Intake(lab, load_kind(kind), paths, columns or {})
    return replace(compare_items(kind, intake.items, progress), intake=intake)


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
    items = _measured(kind, items, progress)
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
    produced = {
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

    def cite(finding: Finding, readings: Sequence[Measurement]) -> Finding:
        provenance = produced | {"measurements": [cite_measurement(each) for each in readings], "position": 0}
        return replace(finding, provenance=provenance)

    objects: dict[int, list[Answer]] = {}
    for answer in answers:
        if answer.finding.combined:
            objects.setdefault(id(answer.finding.combined), []).append(answer)
    wholes = {
        key: cite(whole, [each.readings[0] for each in own])
        for key, own in objects.items()
        if (whole := own[0].finding.combined)
    }
    return [
        replace(
            each, finding=replace(cite(each.finding, each.readings), combined=wholes.get(id(each.finding.combined)))
        )
        for each in answers
    ]


def compare_items(name: str, items: Sequence[Item], progress: Progress) -> Result:
    kind = load_kind(name)
    measured = _measured(kind, items, progress)
    errors = [each for each in measured if isinstance(each, InputError)]
    if unstated := next((error for error in errors if isinstance(error, UnstatedError)), None):
        raise unstated
    pages = []
    for given, each in zip(items, measured, strict=True):
        if isinstance(each, InputError):
            given = given if isinstance(given, Measurement) else Measurement(each.item)
            each = replace(given, columns={**given.columns, "error": each.cause}, features={})
        pages.append(each)
    if len(errors) == len(pages):
        raise errors[0]
    produced = {
        "task": "compare",
        "kind": name,
        "seed": SEED,
        "versions": {**versions(), "features": str(kind.version)},
        "measurements": [cite_measurement(each) for each in pages],
    }
    return Result(kind, [replace(kind.comparisons.compare(pages), provenance=produced), *errors], pages)


def _examine_paths(setup: Setup, task: Task, paths: Paths, columns: Mapping[str, object], label: str | None) -> Result:
    setup.kind.require(task)
    stated = kept_columns(setup.collection) | {name: value for name, value in columns.items() if value}
    intake = Intake(setup.lab, setup.kind, paths, stated)
    # What an item says of its own origin is the question, never the evidence.
    hidden = {"label", *(option.name for option in setup.kind.source_columns)} if task == "identify" else set()
    claim = {"label": label} if label else {}

    named = {(each.label, each.specimen) for each in intake.items if isinstance(each, Measurement) and each.specimen}
    holders = Counter(specimen for _, specimen in named)

    def blind(each: Measurement) -> Measurement:
        columns = {k: v for k, v in each.columns.items() if k not in hidden} | claim
        if holders[each.specimen] > 1:  # the folders A/1 and B/1 hold two objects, which must not be judged as one
            columns["specimen"] = f"{each.label}/{each.specimen}"
        return replace(each, columns=columns)

    return replace(examine_items(setup, task, _each(intake.items, blind)), intake=intake)


def _measured(kind: Kind, items: Sequence[Item], progress: Progress) -> list[Item]:
    def known(each: Measurement) -> Measurement:
        each = checked(kind, each)
        return replace(each, content=content_of(kind, each))

    def admitted(each: Measurement) -> Measurement:
        kind.admit(each)
        return each

    return _each(described(kind.extractor, _each(items, known), progress), admitted)


def _each(items: Sequence[Item], step: Callable[[Measurement], Measurement]) -> list[Item]:
    done: list[Item] = []
    for item in items:
        try:
            done.append(step(item) if isinstance(item, Measurement) else item)
        except InputError as error:
            done.append(error)
    return done
