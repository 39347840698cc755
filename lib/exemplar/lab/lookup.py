"""Look up typed values in a collection. This path imports as little as it can, to start quickly."""

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Lookup
from exemplar.lab.home import Lab
from exemplar.options import Settings, settle
from exemplar.records import Exhibit
from exemplar.store.points import StoredPoints


def lookup(lab: Lab, collection: str, **query: object) -> Lookup:
    """The sources near a query, nearest first. For paper: step, angle, and optionally rank and tolerance."""
    index = _index(lab, collection)
    kind = load_kind(index.collection.kind)
    if unknown := query.keys() - {option.name for option in kind.query}:
        raise InputError(f"a look-up here takes {', '.join(option.name for option in kind.query)}, not {min(unknown)}")
    with lab.database.connect():
        return kind.look_up(settle(kind.query, query), index)


def lookup_exhibits(lab: Lab, collection: str, query: Settings, result: Lookup) -> list[Exhibit]:
    index = _index(lab, collection)
    kind = load_kind(index.collection.kind)
    return kind.lookup_exhibits(settle(kind.query, query), result, index)


def _index(lab: Lab, name: str) -> StoredPoints:
    collection = lab.collection(name)
    kind = load_kind(collection.kind)
    if "lookup" not in kind.tasks:
        raise InputError(f"the collection {collection.name} holds the kind {collection.kind}, which has no look-up")
    if collection.indexed != kind.extractor.key:
        from exemplar.lab.references import reindex

        reindex(lab, collection)
    return StoredPoints(lab.database, collection)
