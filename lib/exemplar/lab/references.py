"""A stored collection as the methods see it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from exemplar.errors import ExemplarError, InputError
from exemplar.kinds import load_kind
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.measuring import Rereader, extract, in_bulk
from exemplar.records import Extractor, Features, HeldReferences, Measurement, Progress, Source, quiet
from exemplar.store import collections, features, measurements, points
from exemplar.store.collections import Collection

SAVE_EVERY = 200  # files described; a cancelled job keeps what it had done
FETCH_ALL_UNDER = 2000  # references; for so few, one visit to the database beats one for each request


class StoredReferences:
    """`References` at one revision. Features that are not stored yet are computed from the originals, once."""

    def __init__(
        self, lab: Lab, collection: Collection, extractor: Extractor | None = None, progress: Progress = quiet
    ) -> None:
        self._lab, self.collection, self._extractor, self._progress = lab, collection, extractor, progress
        self._kind = load_kind(collection.kind)
        self._loaded: dict[int, Measurement] = {}

    @cached_property
    def sources(self) -> Mapping[str, Source]:
        with self._lab.database.connect() as connection:
            return collections.sources(connection, self.collection)

    @cached_property
    def listed(self) -> list[Measurement]:
        return self._fetch()

    def select(self, *, labels: Iterable[str] | None = None, ids: Iterable[int] | None = None) -> list[Measurement]:
        if self.collection.measurements < FETCH_ALL_UNDER or (labels is None and ids is None):
            chosen = self.listed
            if labels is not None or ids is not None:
                chosen = HeldReferences(chosen).select(labels=labels, ids=ids)
        else:
            chosen = self._fetch(labels, ids)
        for each in self.with_features([each for each in chosen if each.id not in self._loaded]):
            self._loaded[each.id] = each
        return [self._loaded[each.id] for each in chosen]

    def with_features(self, chosen: Sequence[Measurement]) -> list[Measurement]:
        own = self._features(self._kind.extractor, chosen, reread=True)
        with in_bulk():
            chosen = [each.measured(own[each.content]) for each in chosen]
        if self._extractor is None:
            return chosen
        more = self._features(self._extractor, chosen, reread=False)
        return [each.measured({**each.features, **more[each.content]}) for each in chosen]

    @in_bulk()
    def _fetch(self, labels: Iterable[str] | None = None, ids: Iterable[int] | None = None) -> list[Measurement]:
        with self._lab.database.connect() as connection:
            rows = measurements.select(connection, self.collection, labels=labels, ids=ids)
        return measurements.decode(rows, self._lab.originals, self.sources)

    def _features(self, extractor: Extractor, chosen: Sequence[Measurement], *, reread: bool) -> dict[str, Features]:
        if not chosen:
            return {}
        wanted = {each.content: each for each in chosen}
        with self._lab.database.connect() as connection:
            stored = features.fetch(connection, extractor.key, wanted)
        with in_bulk():
            found = features.unpack(stored)
        missing = [each for content, each in wanted.items() if content not in found]
        for file in {file for each in missing for file in each.files.values()}:
            self._lab.originals.require_sound(file)
        if reread:
            missing = self._reread(missing)
            found |= self._save(extractor, {each.content: each.features for each in missing if each.features})
            missing = [each for each in missing if not each.features]
        fresh: dict[str, Features] = {}
        for each, result in zip(missing, extract(extractor, missing, self._progress, self._lab.cluster), strict=True):
            if isinstance(result, InputError):
                raise ExemplarError(f"reference {each.id} cannot be used; edit or retire it. {result}")
            fresh[each.content] = result
            if len(fresh) == SAVE_EVERY:
                found |= self._save(extractor, fresh)
                fresh = {}
        return found | self._save(extractor, fresh)

    def _reread(self, stale: Sequence[Measurement]) -> list[Measurement]:
        """A newer reader may pass over what an older one took for a measurement, such as a white panel's column."""
        rereader, read, faults = Rereader(self._kind), [], {}
        for each in stale:
            try:
                read.append(rereader.read(each))
            except InputError as error:
                faults[each.id] = error
        if faults:
            ids = ", ".join(map(str, faults))
            raise ExemplarError(f"these references cannot be used, so retire them: {ids}. {faults[min(faults)]}")
        return read

    def _save(self, extractor: Extractor, fresh: dict[str, Features]) -> dict[str, Features]:
        if fresh:
            from exemplar.store.staging import Staging  # reading needs no Polars

            scratch = Scratch(self._lab)
            staging = Staging(scratch.path, extractor.key)
            staging.add(fresh)
            with self._lab.database.transaction() as connection:
                staging.commit(connection)
        return fresh


def reindex(lab: Lab, collection: Collection) -> None:
    """Rebuild the look-up index, as is needed once the kind measures in a new way."""
    from exemplar.store.staging import Staging

    scratch = Scratch(lab)
    staging = Staging(scratch.path, load_kind(collection.kind).extractor.key)
    staging.add({each.content: each.features for each in StoredReferences(lab, collection).select()})
    with lab.database.transaction() as connection:
        if collections.find(connection, collection.name) == collection:
            points.index(connection, collection, staging, since=0)
            points.mark_indexed(connection, collection, staging.extractor)
