"""Doubts about a collection, for its curator to accept or dismiss."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from exemplar.errors import InputError
from exemplar.lab.doubts import doubt_flags
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.exhibits import Frozen, freeze
from exemplar.lab.home import Lab
from exemplar.lab.library.curating import edit, retire
from exemplar.lab.library.revisions import open_references
from exemplar.lab.measuring import in_bulk
from exemplar.records import Flag, Progress, quiet
from exemplar.store import audit, lab_records, measurements
from exemplar.store.collections import Collection


@dataclass(frozen=True)
class Review:
    revision: int
    flags: list[Flag]
    exhibits: list[Frozen]
    dismissed: list[Flag] = field(default_factory=list)  # found again, but a curator has chosen to keep them


def review(lab: Lab, collection: str, *, download: bool = True, progress: Progress = quiet) -> Review:
    """Outliers, near-duplicates, likely mislabels and split sources, as the kind finds them. Changes nothing."""
    lab.require("curator")
    setup = Setup(lab, lab.collection(collection), download=download, progress=progress)
    progress(0, "Looking for doubtful references")
    with in_bulk():
        flags, exhibits = setup.kind.review(setup.references)
    flags = [*setup.fitting_engine.review(setup.references.select(), progress), *flags]
    flags = [*doubt_flags(setup.references.doubts), *flags]
    undecided, dismissed = _divided(lab, setup.collection, flags)
    return Review(setup.collection.revision, undecided, [freeze(exhibit) for exhibit in exhibits], dismissed)


def open_flags(lab: Lab, collection: str, flags: Sequence[Flag], seen: int) -> list[Flag]:
    """Of the flags of a review at revision `seen`, those not dismissed, whose references have not changed since."""
    lab.require("curator")
    with lab.database.connect() as connection:
        now = lab.collection(collection)
        if now.revision != seen:
            flags = [flag for flag in flags if not measurements.changed_since(connection, now, flag.ids, seen)]
    return _divided(lab, now, flags)[0]


def accept(lab: Lab, collection: str, flag: Flag, *, label: str = "", seen: int | None = None) -> None:
    """Make the mend that a flag offers, or give its references this label instead."""
    if label.strip():
        edit(lab, collection, {id: {"label": label} for id in flag.ids}, seen=seen)
    elif flag.retire:
        retire(lab, collection, flag.ids, reason=flag.reason, seen=seen)
    elif flag.edits:
        edit(lab, collection, flag.edits, seen=seen)
    else:
        raise InputError("this flag offers no mend; give a label, or edit its references")


def dismiss(lab: Lab, collection: str, flag: Flag, *, seen: int | None = None) -> None:
    """Keep things as they are. Reviews leave this flag out until one of its references is relabelled or read anew."""
    with lab.database.connect():
        now, _ = open_references(lab, collection, flag.ids, seen)
        (key,) = _keys(lab, now, [flag])
        with lab.database.transaction() as connection:
            lab_records.put(connection, _topic(now), key, {"reason": flag.reason})
            audit.record(lab.database, lab.user.name, "dismiss flag", now.name, flag.reason, collection=now.id)


def _topic(collection: Collection) -> str:
    return f"dismissed flags {collection.id}"


def _divided(lab: Lab, collection: Collection, flags: Sequence[Flag]) -> tuple[list[Flag], list[Flag]]:
    """Those that are undecided, and those that were dismissed."""
    with lab.database.connect() as connection:
        dismissed = lab_records.current(connection, _topic(collection))
    keyed = list(zip(_keys(lab, collection, flags), flags, strict=True))
    return [flag for key, flag in keyed if key not in dismissed], [flag for key, flag in keyed if key in dismissed]


def _keys(lab: Lab, collection: Collection, flags: Sequence[Flag]) -> list[str]:
    """Equal for the same doubt about the same readings. The figures in its reason move as the collection grows."""
    with lab.database.connect() as connection:
        rows = measurements.select(connection, collection, ids={id for f in flags for id in f.ids}, retired=None)
    states = {each.id: (each.id, each.label, each.content) for each in measurements.decode(rows, lab.originals)}
    doubts = ((re.sub(r"(?<!\w)[\d.,]+", "", flag.reason), [states[id] for id in sorted(flag.ids)]) for flag in flags)
    return [hashlib.sha256(repr(doubt).encode()).hexdigest()[:32] for doubt in doubts]
