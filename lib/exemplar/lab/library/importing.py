"""Adding references: all of them or none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from exemplar.errors import ConflictError, InputError, UnstatedError
from exemplar.kinds import kind_names, load_kind
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.lab.intake import Intake, Paths
from exemplar.lab.measuring import Item, blame, checked, content_of, extract, in_bulk
from exemplar.records import Features, Measurement, Progress, Source, quiet
from exemplar.store import collections, files, measurements, points
from exemplar.store.collections import Collection
from exemplar.store.features import Staging

ATTEMPTS = 50  # at a commit, while others keep changing the collection
ERRORS_NAMED = 10
LONGEST_NAME = 200
STAGE_FILES, STAGE_ROWS = 200, 20_000


@dataclass(frozen=True)
class Import:
    collection: str
    added: int
    duplicates: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """What an import would do to a collection at one revision."""

    collection: Collection
    new: list[Measurement]
    sources: list[Source]  # new ones, and those that gain a column
    duplicates: int
    notes: tuple[str, ...]


def add(
    lab: Lab,
    collection: str,
    paths: Paths,
    *,
    kind: str | None = None,
    columns: Mapping[str, object] | None = None,
    note: str = "",
    progress: Progress = quiet,
) -> Import:
    """Add the references under `paths`. A new collection needs `kind`. `columns` hold wherever a table is silent."""
    progress(0, "Reading")
    intake, readings = read_references(lab, target(lab, collection, kind), paths, columns or {})
    plan = make_plan(lab, collection, kind, readings)
    staging = _measure(lab, intake, plan.new, progress)
    # A table that only lists files is kept too: it says where the labels came from.
    originals = {*intake.tables, *(file for each in plan.new for file in each.files.values())} if plan.new else set()
    hashes = set()
    for done, file in enumerate(originals):
        progress(done / len(originals), f"Keeping file {done + 1:,} of {len(originals):,}")
        hashes.add(lab.originals.keep(file))
    progress(1, "Storing")
    for _ in range(ATTEMPTS):
        try:
            if plan.new or plan.sources:
                _commit(lab, intake.kind, plan, staging, hashes, note)
            return Import(plan.collection.name, len(plan.new), plan.duplicates, plan.notes)
        except ConflictError:
            plan = make_plan(lab, collection, kind, readings)
    raise ConflictError(f"others keep changing {collection}; nothing was added, so try again")


def target(lab: Lab, name: str, kind: str | None) -> Collection:
    """The collection of this name, or the one that would be created."""
    lab.require("curator")
    with lab.database.connect() as connection:
        found = collections.find(connection, name)
    if found and kind not in (None, found.kind):
        raise InputError(f"the collection {found.name} holds the kind {found.kind}, not {kind}")
    if found:
        return found
    if not 0 < len(name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"a collection needs a name of 1 to {LONGEST_NAME} printable characters")
    if kind is None:
        raise InputError(f"'{name}' would be a new collection, so give its kind with --kind: {', '.join(kind_names())}")
    return Collection(0, name.strip(), kind, indexed=load_kind(kind).extractor.key)


def kept_columns(collection: Collection) -> dict[str, object]:
    kept = (option.name for option in load_kind(collection.kind).columns if option.kept)
    return {name: collection.settings[name] for name in kept if name in collection.settings}


@in_bulk()
def read_references(
    lab: Lab, collection: Collection, paths: Paths, columns: Mapping[str, object]
) -> tuple[Intake, list[Measurement]]:
    kind = load_kind(collection.kind)
    intake = Intake(lab, kind, paths, {k: v for k, v in columns.items() if v}, kept_columns(collection))

    def admitted(item: Item) -> Item:
        if isinstance(item, InputError):
            return item
        try:
            item = kind.as_reference(checked(kind, item))
        except InputError as error:
            return error
        if not item.label:
            cause = f"it has no label to say which {kind.source_word} it is from; give one in a label column"
            return blame(item, f"{cause}, as the name of its folder, or for the whole import")
        return item.measured(item.features, content_of(kind, item))

    readings = all_sound(map(admitted, intake.items))
    intake.items.clear()  # a large table would be held twice
    if not readings:
        raise InputError("there is no measurement in what was given")
    return intake, readings


def all_sound(items: Iterable[Item]) -> list[Measurement]:
    """The measurements, or the first fault with a word on the others."""
    listed = list(items)
    errors = [item for item in listed if isinstance(item, InputError)]
    if errors:
        first, others = errors[0], errors[1:]
        if others and not isinstance(first, UnstatedError):
            first.cause += "".join(f"\n{error}" for error in others[: ERRORS_NAMED - 1])
            first.cause += f"\nand {len(errors) - ERRORS_NAMED:,} more" if len(errors) > ERRORS_NAMED else ""
        raise first
    return [item for item in listed if isinstance(item, Measurement)]


@in_bulk()
def make_plan(lab: Lab, name: str, kind: str | None, readings: Sequence[Measurement]) -> Plan:
    with lab.database.connect() as connection:
        collection = target(lab, name, kind)
        stored = collections.sources(connection, collection, in_use=False)
        holders = measurements.holders(connection, collection, {each.content for each in readings})
    before, seen = set(holders), set[tuple[str, str, str]]()
    labels = {(content, specimen): label for content, specimen, label in holders}
    contents = {content for content, _, _ in holders}
    names = [option.name for option in load_kind(collection.kind).source_columns]
    sources = {label: dict(source.columns) for label, source in stored.items()}
    spellings = {label.casefold(): label for label in stored}
    new, repeats, copies, known = [], [], [], 0
    for each in readings:
        if each.label not in sources:
            each = _respelled(each, spellings.setdefault(each.label.casefold(), each.label))
        key = content, specimen, label = each.content, each.specimen, each.label
        if key in before:
            known += 1
            if label not in sources:  # its source has since been merged into another
                continue
        elif key in seen:
            repeats.append(each)
        elif specimen and (other := labels.setdefault((content, specimen), label)) != label:
            raise blame(each, f"this reading of the specimen {specimen} is already labelled {other}")
        else:
            if content in contents:
                copies.append(each)
            contents.add(content)
            seen.add(key)
            new.append(each)
        _describe_source(sources.setdefault(label, {}), each, names)
    changed = [
        Source(label, columns) for label, columns in sources.items() if stored.get(label) != Source(label, columns)
    ]
    notes = (
        *([f"Already in the collection, in use or retired: {known:,}."] if known else []),
        *_note("Repeated within this import, and added once", repeats),
        *_note("Added, though identical to a reading of another specimen or source", copies),
    )
    return Plan(collection, new, changed, known + len(repeats), notes)


def _respelled(measurement: Measurement, label: str) -> Measurement:
    answer = measurement.columns.get("label_case", "")
    if label == measurement.label or answer == "different":
        return measurement
    if answer == "same":
        return replace(measurement, columns={**measurement.columns, "label": label})
    fault = blame(measurement, f"the labels '{measurement.label}' and '{label}' differ only in letter case")
    cause = f"{fault.cause}; are they the same source or different ones?"
    raise UnstatedError(cause, fault.file, fault.place, column="label_case", choices=("same", "different"))


def _describe_source(columns: dict[str, str], measurement: Measurement, names: Sequence[str]) -> None:
    for name in names:
        value = measurement.columns.get(name)
        if value and (held := columns.setdefault(name, value)) != value and held.casefold() != value.casefold():
            raise blame(
                measurement, f"{measurement.label} already has the {name} {columns[name]}, and this says {value}"
            )


def _note(what: str, some: Sequence[Measurement]) -> list[str]:
    named = "; ".join(blame(each, "").item for each in some[:ERRORS_NAMED])
    return [f"{what}: {len(some):,} ({named}{'; and others' if len(some) > ERRORS_NAMED else ''})."] if some else []


@in_bulk()
def _stage_rows(kind: Kind, rows: Sequence[Measurement], staging: Staging, progress: Progress) -> None:
    for start in range(0, len(rows), STAGE_ROWS):
        progress(start / len(rows), f"Preparing row {start + 1:,} of {len(rows):,}")
        some = rows[start : start + STAGE_ROWS]
        for each in some:
            kind.admit(each)
        staging.add({each.content: each.features for each in some})


def _measure(lab: Lab, intake: Intake, new: Sequence[Measurement], progress: Progress) -> Staging:
    kind = intake.kind
    staging = Staging(intake.scratch.path, kind.extractor.key)
    distinct = list({each.content: each for each in new}.values())
    rows, unmeasured = [each for each in distinct if each.features], [each for each in distinct if not each.features]
    _stage_rows(kind, rows, staging, progress)
    fresh: dict[str, Features] = {}
    for each, found in zip(unmeasured, extract(kind.extractor, unmeasured, progress, lab.cluster), strict=True):
        if isinstance(found, InputError):
            raise found
        kind.admit(replace(each, features=found))
        fresh[each.content] = found
        if len(fresh) == STAGE_FILES:
            staging.add(fresh)
            fresh = {}
    staging.add(fresh)
    return staging


def _commit(lab: Lab, kind: Kind, plan: Plan, staging: Staging, hashes: set[str], note: str) -> None:
    settings = dict(plan.collection.settings)
    for option in kind.columns:
        if option.kept and len(values := {each.columns.get(option.name) for each in plan.new} - {None}) == 1:
            settings.setdefault(option.name, values.pop())
    seen = replace(plan.collection, settings=settings, note=note or plan.collection.note)
    names = list(dict.fromkeys(each.file.name for each in plan.new[:1000]))
    summary = f"added {len(plan.new):,} from {', '.join(names[:3])}{' and others' if len(names) > 3 else ''}"
    rows = measurements.encode(plan.new, without={option.name for option in kind.source_columns})
    indexed = staging.points
    with (
        collections.revising(
            lab.database, seen, lab.user.name, "add", summary if names else "described sources"
        ) as made,
        lab.database.connect() as connection,
    ):
        files.register(connection, hashes)
        collections.put_sources(connection, made, plan.sources)
        measurements.insert(connection, made, rows)
        staging.commit(connection)
        points.index(connection, made, indexed, since=made.revision)
