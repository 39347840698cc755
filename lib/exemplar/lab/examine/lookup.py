"""Look up typed values in a collection. This path imports as little as it can, to start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.tasks.lookup import Lookup
from exemplar.lab.home import Lab
from exemplar.options import Settings, settle
from exemplar.records import Exhibit
from exemplar.store.points import StoredPoints, points_of


def lookup(lab: Lab, collection: str, **query: object) -> Lookup:
    """The sources near a query, nearest first. For paper: step, angle, and optionally rank and tolerance."""
    with _index(lab, collection) as index:
        kind = load_kind(index.collection.kind)
        names = [option.name for option in kind.lookups.query]
        if unknown := query.keys() - names:
            raise InputError(f"a look-up here takes {', '.join(names)}, not {min(unknown)}")
        return kind.lookups.look_up(settle(kind.lookups.query, query), index)


def lookup_exhibits(lab: Lab, collection: str, query: Settings, result: Lookup) -> list[Exhibit]:
    with _index(lab, collection) as index:
        kind = load_kind(index.collection.kind)
        return kind.lookups.lookup_exhibits(settle(kind.lookups.query, query), result, index)


@contextmanager
def _index(lab: Lab, name: str) -> Iterator[StoredPoints]:
    """From the second look-up on, the points are in memory and the database is left to others."""
    while True:
        collection = lab.collection(name)
        collection.require_in_use()
        kind = load_kind(collection.kind)
        if "lookup" not in kind.tasks:
            raise InputError(f"the collection {collection.name} holds the kind {collection.kind}, which has no look-up")
        if collection.indexed != kind.extractor.key:
            from exemplar.lab.references import reindex

            reindex(lab, collection)
            continue
        index = points_of(lab.database, collection)
        if index.is_held:
            yield index
            return
        with lab.database.connect():  # one visit, so that no change comes between the collection and its points
            if lab.collection(name) != collection or index.is_held:
                continue
            if not index.count_visit():
                yield index
                return
            points = index.fetch()
        index.hold(points)
