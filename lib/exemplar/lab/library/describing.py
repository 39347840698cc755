"""A collection's name, its note and whether it is in use. These make no revision: models and validations still hold."""

from dataclasses import replace

from exemplar.errors import ConflictError, InputError
from exemplar.lab.home import Lab
from exemplar.lab.library.revisions import difference
from exemplar.store import audit, collections, lab_records
from exemplar.store.collections import Collection, check_name


def describe_collection(
    lab: Lab, collection: str, *, name: str | None = None, note: str | None = None, seen: int | None = None
) -> Collection:
    """Rename it, or mend its note. `seen` is its `edition`. A former name still leads to it, and cannot be reused."""
    lab.require("curator")
    with lab.database.connect():
        now = changed = lab.collection(collection)
        if seen not in (None, now.edition):
            raise ConflictError(f"someone else changed {now.name} while you had it open; look at it as it is now")
        if name is not None and name.strip() != now.name:
            holder = collections.named([*lab.collections(), *lab.collections(retired=True)], check_name(name))
            if holder and holder.id != now.id:
                raise InputError(f"the name {name} is taken by the collection {holder.name}")
            changed = replace(changed, name=name.strip(), former_names=(*now.former_names, now.name))
        if note is not None:
            changed = replace(changed, note=note.strip())
        summary = difference(*({"name": each.name, "note": each.note} for each in (now, changed)))
        return _store(lab, changed, "describe", summary) if summary else now


def retire_collection(lab: Lab, collection: str, *, reason: str = "") -> Collection:
    """Take it out of use. It stays stored, and the findings made on it still reproduce."""
    return _set_retired(lab, collection, True, reason)


def reinstate_collection(lab: Lab, collection: str, *, reason: str = "") -> Collection:
    """Bring a retired collection back into use."""
    return _set_retired(lab, collection, False, reason)


def _set_retired(lab: Lab, collection: str, retired: bool, reason: str) -> Collection:
    lab.require("curator")
    with lab.database.connect():
        now = lab.collection(collection)
        if now.retired == retired:
            return now
        summary = f"the whole collection. Reason: {reason}" if reason else "the whole collection"
        return _store(lab, replace(now, retired=retired), "retire" if retired else "restore", summary)


def _store(lab: Lab, changed: Collection, action: str, summary: str) -> Collection:
    with lab.database.transaction() as connection:
        collections.describe(connection, changed)
        record = {"name": changed.name, "note": changed.note, "retired": changed.retired}
        lab_records.put(connection, "collections", str(changed.id), record)
        audit.record(lab.database, lab.user.name, action, changed.name, summary, collection=changed.id)
    return lab.collection(changed.name)
