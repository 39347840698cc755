"""Changes to a collection. Each makes a revision, and what was there before stays.

`seen` is the revision that the curator was looking at. If someone has changed the same record since, the change is
refused and nothing is lost.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from exemplar.errors import ConflictError, InputError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.library.importing import all_sound, target
from exemplar.lab.measuring import Rereader, checked, content_of, described, reading_columns, spelled
from exemplar.lab.references import StoredReferences
from exemplar.options import Settings
from exemplar.readers.tables import column_name
from exemplar.records import Measurement, Source, quiet
from exemplar.store import audit, collections, features, measurements, points
from exemplar.store.collections import Collection


def create(lab: Lab, name: str, kind: str, *, note: str = "") -> Collection:
    """A new, empty collection."""
    new = target(lab, name, kind)
    if new.id:
        raise InputError(f"there is already a collection {new.name}")
    with collections.revising(lab.database, replace(new, note=note), lab.user.name, "create", f"of the kind {kind}"):
        pass
    return lab.collection(name)


def edit(lab: Lab, collection: str, edits: Mapping[int, Mapping[str, str]], *, seen: int | None = None) -> None:
    """Set columns of references, by id. An empty value clears its column."""
    now, before = _chosen(lab, collection, edits, seen)
    kind, after, changes = load_kind(now.kind), [], []
    fixed = {"file", *(o.name for o in kind.columns if o.type == "file"), *(o.name for o in kind.source_columns)}
    for old in StoredReferences(lab, now).with_features(before):
        given = {column_name(name): value.strip() for name, value in edits[old.id].items()}
        if wrong := given.keys() & fixed:
            raise InputError(f"{wrong.pop()} is not a column of one reference; edit its {kind.source_word} instead")
        new = checked(kind, replace(old, columns={k: v for k, v in {**old.columns, **given}.items() if k and v}))
        if not new.label:
            raise InputError("a reference needs a label", old.item)
        if reading_columns(kind, new) != reading_columns(kind, old):
            new = Rereader(kind).read(new)
            (new,) = all_sound(described(kind.extractor, [replace(new, content=content_of(kind, new))], quiet))
            kind.admit(new)
        if new.columns != old.columns:
            after.append(new)
            changes.append(f"reference {old.id}: {_difference(old.columns, new.columns)}")
    if after:
        _revise(lab, now, after, "edit", _brief(changes))


def retire(lab: Lab, collection: str, ids: Iterable[int], *, reason: str = "", seen: int | None = None) -> None:
    """Take references out of use. They stay stored, and earlier findings still reproduce."""
    now, chosen = _chosen(lab, collection, ids, seen)
    _revise(lab, now, chosen, "retire", _named(chosen, reason), retired=True)


def reinstate(lab: Lab, collection: str, ids: Iterable[int], *, reason: str = "", seen: int | None = None) -> None:
    """Restore retired references."""
    now, chosen = _chosen(lab, collection, ids, seen)
    _revise(
        lab, now, StoredReferences(lab, now).with_features(chosen), "restore", _named(chosen, reason), retired=False
    )


def edit_source(lab: Lab, collection: str, label: str, columns: Mapping[str, str], *, seen: int | None = None) -> None:
    """Set a source's columns, such as its date. An empty value clears its column."""
    now, sources = _sources(lab, collection, [label], seen)
    options = {option.name: option for option in load_kind(now.kind).source_columns}
    if unknown := columns.keys() - options.keys():
        raise InputError(f"a source here has no column '{unknown.pop()}'; it has: {', '.join(options) or 'none'}")
    old = sources[label].columns
    new = {name: spelled(options[name], value) for name, value in {**old, **columns}.items() if value.strip()}
    if new != old:
        _revise(lab, now, [], "edit", f"{label}: {_difference(old, new)}", sources=[Source(label, new)])


def merge(lab: Lab, collection: str, labels: Sequence[str], into: str, *, seen: int | None = None) -> None:
    """Move the references of some sources to another, whose own columns win. A new label renames."""
    into = into.strip()
    labels = [label for label in labels if label != into]
    if not into or not labels:
        raise InputError("a merge needs a source to move, and another label to move it to")
    now, sources = _sources(lab, collection, labels, seen)
    columns: dict[str, str] = {}
    for source in (sources[label] for label in (into, *labels) if label in sources):
        columns = {**source.columns, **columns}
    with lab.database.connect() as connection:
        rows = measurements.select(connection, now, labels=labels, retired=None)
    moved = [
        replace(each, columns={**each.columns, "label": into}) for each in measurements.decode(rows, lab.originals)
    ]
    summary = f"{_brief(labels)} into {into}"
    moved = StoredReferences(lab, now).with_features(moved)
    _revise(lab, now, moved, "merge", summary, sources=[Source(into, columns)], ended=labels)


def configure(lab: Lab, collection: str, settings: Settings, *, method: str | None = None) -> None:
    """Store the collection's own defaults for options of its kind and of a method. None restores a default."""
    lab.require("curator")
    now = lab.collection(collection)
    kind = load_kind(now.kind)
    method = method or kind.default_method
    keys = {option.name: (option.name, option) for option in (*kind.options, *(o for o in kind.columns if o.kept))}
    keys |= {option.name: (f"{method}.{option.name}", option) for option in kind.method(method).options}
    stored = dict(now.settings)
    for name, value in settings.items():
        key, option = keys.get(name, ("", None))
        if option is None or option.type in ("file", "date"):
            raise InputError(f"'{name}' is not a setting that a collection of this kind keeps")
        stored[key] = option.convert(value)
        if stored[key] == option.default:
            del stored[key]
    if stored != now.settings:
        _revise(lab, replace(now, settings=stored), [], "configure", _difference(now.settings, stored))


def _chosen(lab: Lab, name: str, ids: Iterable[int], seen: int | None) -> tuple[Collection, list[Measurement]]:
    lab.require("curator")
    wanted = set(ids)
    with lab.database.connect() as connection:
        now = lab.collection(name)
        rows = measurements.select(connection, now, ids=wanted, retired=None)
        if seen is not None:
            _refuse_if_changed(lab, now, measurements.changed_since(connection, now, wanted, seen))
    chosen = measurements.decode(rows, lab.originals)
    if missing := wanted - {each.id for each in chosen}:
        raise InputError(f"{now.name} has no reference {min(missing)}")
    if not chosen:
        raise InputError("no reference was chosen")
    return now, chosen


def _sources(lab: Lab, name: str, labels: Sequence[str], seen: int | None) -> tuple[Collection, dict[str, Source]]:
    lab.require("curator")
    with lab.database.connect() as connection:
        now = lab.collection(name)
        sources = collections.sources(connection, now, in_use=False)
        if seen is not None:
            _refuse_if_changed(lab, now, collections.sources_changed_since(connection, now, labels, seen))
    if missing := set(labels) - sources.keys():
        raise InputError(f"{now.name} has no source '{min(missing)}'")
    return now, sources


def _refuse_if_changed(lab: Lab, collection: Collection, revision: int) -> None:
    if revision:
        with lab.database.connect() as connection:
            (entry,), _ = audit.entries(connection, collection=collection.id, revision=revision)
        raise ConflictError(
            f"{entry.actor} changed this while you had it open ({entry.action}: {entry.summary}). "
            "Your change was not saved; look at the record as it is now, and save again if it still applies"
        )


def _revise(
    lab: Lab,
    now: Collection,
    changed: Sequence[Measurement],
    action: str,
    summary: str,
    *,
    retired: bool | None = None,
    sources: Sequence[Source] = (),
    ended: Sequence[str] = (),
) -> None:
    scratch = Scratch(lab)
    staging = features.Staging(scratch.path, load_kind(now.kind).extractor.key)
    staging.add({each.content: each.features for each in changed if each.features})
    rows = measurements.encode(changed)
    with (
        collections.revising(lab.database, now, lab.user.name, action, summary) as made,
        lab.database.connect() as connection,
    ):
        known = collections.sources(connection, now, in_use=False).keys() | {source.label for source in sources}
        collections.end_sources(connection, made, ended)
        collections.put_sources(connection, made, [*sources, *map(Source, {each.label for each in changed} - known)])
        measurements.revise(connection, made, rows, retired=retired)
        staging.commit(connection)
        points.index(connection, made, staging.points, since=made.revision)


def _difference(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    return ", ".join(f"{name} from '{old.get(name, '')}' to '{new.get(name, '')}'" for name in names)


def _brief(parts: Sequence[str]) -> str:
    return "; ".join(parts[:20]) + (f"; and {len(parts) - 20:,} more" if len(parts) > 20 else "")


def _named(chosen: Sequence[Measurement], reason: str) -> str:
    return _brief([f"reference {each.id} ({each.label})" for each in chosen]) + (
        f". Reason: {reason}" if reason else ""
    )
