"""The steps that every change to a collection takes: read the records, notice a colleague's change, and write."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from exemplar.errors import ConflictError, InputError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab, Scratch
from exemplar.records import Measurement, Source
from exemplar.store import audit, collections, measurements, points
from exemplar.store.collections import Collection, StaleError
from exemplar.store.staging import Staging

ATTEMPTS = 50  # while others keep changing the collection

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def retrying(change: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Make a change again if a colleague's came first. Only a change to the same record is then a conflict."""

    @wraps(change)
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        for _ in range(ATTEMPTS):
            with suppress(StaleError):
                return change(*args, **kwargs)
        return change(*args, **kwargs)

    return attempt


def open_references(lab: Lab, name: str, ids: Iterable[int], seen: int | None) -> tuple[Collection, list[Measurement]]:
    """The collection as it is now with these references, provided that they have not changed since `seen`."""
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


def open_sources(lab: Lab, name: str, labels: Sequence[str], seen: int | None) -> tuple[Collection, dict[str, Source]]:
    """The collection as it is now with all its sources, provided that these have not changed since `seen`."""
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


def revise(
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
    staging = Staging(scratch.path, load_kind(now.kind).extractor.key)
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
        points.index(connection, made, staging, since=made.revision)


def difference(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    return ", ".join(f"{name} from '{old.get(name, '')}' to '{new.get(name, '')}'" for name in names)


def brief(parts: Sequence[str]) -> str:
    return "; ".join(parts[:20]) + (f"; and {len(parts) - 20:,} more" if len(parts) > 20 else "")
