"""Looking through a collection and the audit trail, a page at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.records import Measurement, Source
from exemplar.store import audit, collections, measurements

Row = TypeVar("Row")


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    total: int
    revision: int = 0  # of the collection, for an edit's `seen`


def references(
    lab: Lab, collection: str, *, search: str = "", retired: bool = False, offset: int = 0, limit: int = 100
) -> Page[Measurement]:
    """References whose name, label or columns hold the text searched for."""
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        rows, total = measurements.page(connection, now, search, retired, offset, limit)
    return Page(measurements.decode(rows, lab.originals), total, now.revision)


def sources(
    lab: Lab, collection: str, *, search: str = "", offset: int = 0, limit: int = 100
) -> Page[tuple[Source, int]]:
    """Sources, each with its number of references in use."""
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        return Page(*collections.source_page(connection, now, search, offset, limit), now.revision)


def by_id(lab: Lab, collection: str, ids: Iterable[int]) -> list[Measurement]:
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        return measurements.decode(measurements.select(connection, now, ids=ids, retired=None), lab.originals)


def labels(lab: Lab, collection: str) -> list[str]:
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        return list(collections.sources(connection, now))


def measured(lab: Lab, collection: str, reference: Measurement) -> Mapping[str, Any]:
    """What was measured in a reference, as `inspect` gives it."""
    from exemplar.lab.references import StoredReferences

    now = lab.collection(collection)
    (found,) = StoredReferences(lab, now).with_features([reference])
    return load_kind(now.kind).inspect(found) if found.features else {}


def versions(lab: Lab, collection: str, id: int) -> list[dict[str, Any]]:
    """Every state that a reference has had, with who made it and when."""
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        return measurements.versions(connection, now, id)


def history(
    lab: Lab, collection: str | None = None, *, search: str = "", offset: int = 0, limit: int = 100
) -> Page[audit.Entry]:
    """The audit trail, newest first: one collection's, or all of it."""
    lab.require("examiner")
    id = None if collection is None else lab.collection(collection).id
    with lab.database.connect() as connection:
        return Page(*audit.entries(connection, collection=id, search=search, offset=offset, limit=limit))
