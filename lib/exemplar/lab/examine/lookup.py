"""Look up typed values in a collection. This path imports as little as it can, to start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Lookup
from exemplar.lab.home import Lab
from exemplar.options import Settings, settle
from exemplar.records import Exhibit
from exemplar.store.points import StoredPoints


def lookup(lab: Lab, collection: str, **query: object) -> Lookup:
    """The sources near a query, nearest first. For paper: step, angle, and optionally rank and tolerance."""
    with _index(lab, collection) as index:
        kind = load_kind(index.collection.kind)
        names = [option.name for option in kind.query]
        if unknown := query.keys() - names:
            raise InputError(f"a look-up here takes {', '.join(names)}, not {min(unknown)}")
        return kind.look_up(settle(kind.query, query), index)


def lookup_exhibits(lab: Lab, collection: str, query: Settings, result: Lookup) -> list[Exhibit]:
    index = StoredPoints(lab.database, lab.collection(collection))
    kind = load_kind(index.collection.kind)
    return kind.lookup_exhibits(settle(kind.query, query), result, index)


@contextmanager
def _index(lab: Lab, name: str) -> Iterator[StoredPoints]:
    """The collection and its points are read in one visit, so that no change comes between them."""
    lab.require("examiner")
    while True:
        with lab.database.connect():
            # A second look-up on one connection begins a burst.
            if index := lab.database.memo.get(key := (StoredPoints, name)):
                index.hold()
            collection = index.collection if index else lab.collection(name)
            collection.require_in_use()
            kind = load_kind(collection.kind)
            if "lookup" not in kind.tasks:
                raise InputError(
                    f"the collection {collection.name} holds the kind {collection.kind}, which has no look-up"
                )
            if collection.indexed == kind.extractor.key:
                yield lab.database.memo.setdefault(key, StoredPoints(lab.database, collection))
                return
        from exemplar.lab.references import reindex

        reindex(lab, collection)
