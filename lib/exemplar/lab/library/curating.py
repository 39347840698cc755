"""Changes to a collection. Each makes a revision, and what was there before stays.

`seen` is the revision that the curator was looking at. If someone has changed the same record since, the change is
refused and nothing is lost.
"""

from collections.abc import Collection as Several
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.library.defaults import try_defaults, with_defaults
from exemplar.lab.library.importing import all_sound, target
from exemplar.lab.library.revisions import brief, difference, open_references, open_sources, retrying, revise
from exemplar.lab.measuring import Rereader, checked, content_of, described, reading_columns, spelled
from exemplar.lab.references import StoredReferences
from exemplar.options import Settings
from exemplar.readers.tables import column_name
from exemplar.records import Progress, Source, quiet
from exemplar.store import collections, measurements
from exemplar.store.collections import Collection, folded

WHY_RETIRED = "why_retired"  # the column that a reference has while it is retired


def create(lab: Lab, name: str, kind: str, *, note: str = "") -> Collection:
    """A new, empty collection."""
    new = target(lab, name, kind)
    if new.id:
        raise InputError(f"the name {name} is taken by the {'retired ' if new.retired else ''}collection {new.name}")
    with collections.revising(lab.database, replace(new, note=note), lab.user.name, "create", f"of the kind {kind}"):
        pass
    return lab.collection(name)


@retrying
def edit(lab: Lab, collection: str, edits: Mapping[int, Mapping[str, str]], *, seen: int | None = None) -> None:
    """Set columns of references, by id. An empty value clears its column. A label takes its source's spelling."""
    now, before = open_references(lab, collection, edits, seen)
    kind, after, changes = load_kind(now.kind), [], []
    fixed = {"file", *(o.name for o in kind.columns if o.type == "file"), *(o.name for o in kind.source_columns)}
    labels = _Spellings(open_sources(lab, collection, [], None)[1])
    for old in StoredReferences(lab, now).with_features(before):
        given = {column_name(name): value.strip() for name, value in edits[old.id].items()}
        if wrong := given.keys() & fixed:
            raise InputError(f"{wrong.pop()} is not a column of one reference; edit its {kind.source_word} instead")
        if typed := given.get("label"):
            given["label"] = labels.of(typed)
            if len(before) == len(given) == 1 and typed != given["label"] == old.label:
                raise InputError(f"'{typed}' is the {kind.source_word} {old.label}; to spell it so, rename that")
        new = checked(kind, replace(old, columns={k: v for k, v in {**old.columns, **given}.items() if k and v}))
        if not new.label:
            raise InputError("a reference needs a label", old.item)
        if reading_columns(kind, new) != reading_columns(kind, old):
            new = Rereader(kind).read(new)
            (new,) = all_sound(described(kind.extractor, [replace(new, content=content_of(kind, new))], quiet))
            kind.admit(new)
        if new.columns != old.columns:
            after.append(new)
            changes.append(f"reference {old.id}: {difference(old.columns, new.columns)}")
    if after:
        revise(lab, now, after, "edit", brief(changes))


def retire(lab: Lab, collection: str, ids: Iterable[int], *, reason: str = "", seen: int | None = None) -> None:
    """Take references out of use. They stay stored with the reason, and earlier findings still reproduce."""
    _set_retired(lab, collection, set(ids), True, reason.strip(), seen)


def reinstate(lab: Lab, collection: str, ids: Iterable[int], *, reason: str = "", seen: int | None = None) -> None:
    """Restore retired references."""
    _set_retired(lab, collection, set(ids), False, reason.strip(), seen)


@retrying
def _set_retired(lab: Lab, collection: str, ids: set[int], retired: bool, reason: str, seen: int | None) -> None:
    now, chosen = open_references(lab, collection, ids, seen)
    why = {WHY_RETIRED: reason} if retired and reason else {}
    chosen = [
        replace(each, columns={k: v for k, v in each.columns.items() if k != WHY_RETIRED} | why) for each in chosen
    ]
    summary = brief([f"reference {each.id} ({each.label})" for each in chosen])
    summary += f". Reason: {reason}" if reason else ""
    if retired:
        revise(lab, now, chosen, "retire", summary, retired=True)
    else:
        revise(lab, now, StoredReferences(lab, now).with_features(chosen), "restore", summary, retired=False)


@retrying
def edit_source(lab: Lab, collection: str, label: str, columns: Mapping[str, str], *, seen: int | None = None) -> None:
    """Set a source's columns, such as its date. An empty value clears its column."""
    now, sources = open_sources(lab, collection, [label], seen)
    old = sources[label].columns
    new = _source_columns(now, old, columns)
    if new != old:
        revise(lab, now, [], "edit", f"{label}: {difference(old, new)}", sources=[Source(label, new)])


@retrying
def merge(
    lab: Lab,
    collection: str,
    labels: Sequence[str],
    into: str,
    *,
    columns: Mapping[str, str] | None = None,
    seen: int | None = None,
) -> None:
    """Move the references of some sources to another; a new label renames.

    Where the sources disagree on a column, such as their date, an UnstatedError asks for its value in `columns`.
    """
    now, sources = open_sources(lab, collection, labels, seen)
    into = _Spellings(sources.keys() - set(labels)).of(into.strip()) if into.strip() not in sources else into.strip()
    labels = [label for label in labels if label != into]
    if not into or not labels:
        raise InputError("a merge needs a source to move, and another label to move it to")
    joined = [sources[label] for label in (into, *labels) if label in sources]
    merged = _source_columns(now, _agreed(now, joined, columns or {}), columns or {})
    with lab.database.connect() as connection:
        rows = measurements.select(connection, now, labels=labels, retired=None)
    moved = [
        replace(each, columns={**each.columns, "label": into}) for each in measurements.decode(rows, lab.originals)
    ]
    changes = [f"{each.label}: {difference(each.columns, merged)}" for each in joined if each.columns != merged]
    summary = brief([f"{brief(labels)} into {into}", *changes])
    moved = StoredReferences(lab, now).with_features(moved)
    revise(lab, now, moved, "merge", summary, sources=[Source(into, merged)], ended=labels)


@retrying
def configure(
    lab: Lab, collection: str, settings: Settings, *, method: str | None = None, progress: Progress = quiet
) -> None:
    """Store the collection's own defaults for options of its kind and of a method. None restores a default.

    They are first tried on one of its references, and refused if no examination could be made with them.
    """
    lab.require("curator")
    now = lab.collection(collection)
    method = method or load_kind(now.kind).default_method
    proposed = with_defaults(now, method, settings)
    if proposed.settings != now.settings:
        try_defaults(lab, proposed, method, progress)
        revise(lab, proposed, [], "configure", difference(now.settings, proposed.settings))


class _Spellings:
    """Labels as the collection spells them, so that `l01` makes no second source beside `L01`."""

    def __init__(self, labels: Several[str]) -> None:
        self._exact, self._folded = set(labels), {folded(label): label for label in sorted(labels, reverse=True)}

    def of(self, typed: str) -> str:
        return typed if typed in self._exact else self._folded.setdefault(folded(typed), typed)


def _source_columns(collection: Collection, old: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    options = {option.name: option for option in load_kind(collection.kind).source_columns}
    if unknown := given.keys() - options.keys():
        raise InputError(f"a source here has no column '{unknown.pop()}'; it has: {', '.join(options) or 'none'}")
    typed = {name: spelled(options[name], value) if value.strip() else "" for name, value in given.items()}
    return {name: value for name, value in {**old, **typed}.items() if value}


def _agreed(collection: Collection, sources: Sequence[Source], settled: Several[str]) -> dict[str, str]:
    """The columns of these sources together. Those that are `settled` may differ."""
    agreed = {name: value for source in reversed(sources) for name, value in source.columns.items()}
    for option in load_kind(collection.kind).source_columns:
        held = {source.label: source.columns[option.name] for source in sources if option.name in source.columns}
        if option.name not in settled and len(set(map(folded, held.values()))) > 1:
            each = brief([f"{label} has {value}" for label, value in held.items()])
            cause = f"these differ in their {option.label.lower()} ({each}); say which the merged one has"
            raise UnstatedError(cause, column=option.name, choices=sorted(set(held.values())))
    return agreed
