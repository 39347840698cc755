"""What an import would do to a collection: which references are new, and what its sources gain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.lab.home import Lab
from exemplar.lab.library.importing.arrivals import ERRORS_NAMED, Arrivals
from exemplar.lab.measuring import blame, in_bulk
from exemplar.records import Source
from exemplar.store import collections, measurements
from exemplar.store.collections import Collection

KEY = ["content", "specimen", "label"]  # two references that share it are one
Blame = Callable[[str], InputError]


@dataclass(frozen=True)
class Plan:
    """For a collection at one revision."""

    collection: Collection
    new: NDArray[np.bool_]  # by number
    spellings: Mapping[str, str]  # the labels that are stored in another letter case
    sources: list[Source]  # new ones, and those that gain a column
    described: int  # how many of those were there already
    notes: tuple[str, ...]

    @property
    def added(self) -> int:
        return int(self.new.sum())

    @property
    def duplicates(self) -> int:
        return len(self.new) - self.added


@in_bulk()
def make_plan(lab: Lab, collection: Collection, arrivals: Arrivals) -> Plan:
    with lab.database.connect() as connection:
        stored = collections.sources(connection, collection, in_use=False)
    kind, names = arrivals.kind, [option.name for option in arrivals.kind.source_columns]
    told = [(key, partial(arrivals.blame, number)) for key, number in arrivals.descriptions.items()]
    details = [
        (tuple(map(each.columns.get, ("label", "label_case", *names))), partial(blame, each))
        for each in arrivals.details
    ]
    spellings = _spellings(stored, [*told, *details])
    new, labels, notes = _sorted_out(lab, collection, arrivals, spellings)

    sources: dict[str, dict[str, str]] = {label: {} for label in labels}
    sources |= {label: dict(source.columns) for label, source in stored.items()}
    for index, ((written, _, *values), fault) in enumerate([*told, *details]):
        if (label := spellings.get(written or "", written or "")) in sources:
            _describe(label, sources[label], dict(zip(names, values, strict=True)), fault)
        elif index >= len(told):  # a known reference's source may well have been merged into another since
            raise fault(f"the collection has no {kind.source_word} '{label}' to give these details")
    changed = [
        Source(label, columns)
        for label, columns in sorted(sources.items())
        if stored.get(label) != Source(label, columns)
    ]
    if described := [each.label for each in changed if each.label in stored]:
        notes += _note(f"Details added to an existing {kind.source_word}", len(described), described[:ERRORS_NAMED])
    elif details and not changed:
        notes.append("The collection has these details already.")
    notes += [
        f"Taken to be as in the collection, where nothing states it: {name} {collection.settings[name]}."
        for name in sorted(arrivals.assumed & collection.settings.keys())
    ]
    return Plan(collection, new, spellings, changed, len(described), tuple(notes))


def _spellings(stored: Mapping[str, Source], told: Sequence[tuple[tuple[str | None, ...], Blame]]) -> dict[str, str]:
    first, found, apart = {label.casefold(): label for label in stored}, {}, set(stored)
    for (label, answer, *_), fault in told:
        if not label or label in apart or (usual := first.setdefault(label.casefold(), label)) == label:
            continue
        if answer == "same":
            found[label] = usual
        elif answer == "different":
            apart.add(label)
        else:
            error = fault(f"the labels '{label}' and '{usual}' differ only in letter case")
            cause = f"{error.cause}, and may be the same source or different ones"
            raise UnstatedError(cause, error.file, error.place, column="label_case", choices=("same", "different"))
    return found


def _sorted_out(
    lab: Lab, collection: Collection, arrivals: Arrivals, spellings: Mapping[str, str]
) -> tuple[NDArray[np.bool_], set[str], list[str]]:
    """Which references are new, their labels, and notes on the others. Only readings that recur need a close look."""
    recurs = arrivals.hashes.rechunk().is_duplicated()
    new, labels = np.ones(arrivals.count, bool), set[str]()
    seen, holders, contents = set[tuple[str, ...]](), dict[tuple[str, str], str](), set[str]()
    repeats, copies, known = list[int](), list[int](), 0
    for rows in arrivals.rows():
        keys = rows.select("number", "content", "specimen", pl.col("label").replace(dict(spellings)))
        held = keys.select(KEY).clear()
        if collection.id:
            with lab.database.connect() as connection:
                held = measurements.holders(connection, collection, keys.select("content"))
        present = keys.join(held, KEY, "semi")["number"].to_numpy()
        new[present], known = False, known + len(present)
        keys = keys.join(held, KEY, "anti", maintain_order="left")
        labels.update(keys["label"].unique())
        held = held.join(keys, "content", "semi")
        holders |= {(content, specimen): label for content, specimen, label in held.iter_rows()}
        contents.update(held["content"])
        doubtful = keys.filter(recurs.gather(keys["number"]) | pl.col("content").is_in(held["content"].implode()))
        for number, content, specimen, label in doubtful.iter_rows():
            if (content, specimen, label) in seen:
                new[number] = False
                repeats.append(number)
            elif specimen and (other := holders.setdefault((content, specimen), label)) != label:
                raise arrivals.blame(number, f"this reading of the specimen {specimen} is already labelled {other}")
            elif content in contents:
                copies.append(number)
            contents.add(content)
            seen.add((content, specimen, label))
    notes = [f"Already in the collection, in use or retired: {known:,}."] if known else []
    for what, numbers in (
        ("Repeated within this import, and added once", repeats),
        ("Added, though identical to a reading of another specimen or source", copies),
    ):
        notes += _note(what, len(numbers), [arrivals.blame(each).item for each in numbers[:ERRORS_NAMED]])
    return new, labels, notes


def _describe(label: str, columns: dict[str, str], told: Mapping[str, str | None], fault: Blame) -> None:
    for name, value in told.items():
        if value and columns.setdefault(name, value).casefold() != value.casefold():
            raise fault(f"{label} already has the {name} {columns[name]}, and this says {value}")


def _note(what: str, count: int, named: Sequence[str]) -> list[str]:
    return [f"{what}: {count:,} ({'; '.join(named)}{'; and others' if count > len(named) else ''})."] if count else []
