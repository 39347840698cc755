"""A stored collection as the methods see it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.doubts import Doubt
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.measuring import Rereader, content_of, extract, in_bulk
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
        self._doubts: dict[int, Doubt] = {}

    @cached_property
    def sources(self) -> Mapping[str, Source]:
        with self._lab.database.connect() as connection:
            return collections.sources(connection, self.collection)

    @cached_property
    def listed(self) -> list[Measurement]:
        return self._fetch()

    @property
    def doubts(self) -> list[Doubt]:
        """Among those that were loaded so far."""
        return [self._doubts[id] for id in sorted(self._doubts)]

    def select(self, *, labels: Iterable[str] | None = None, ids: Iterable[int] | None = None) -> list[Measurement]:
        if self.collection.measurements < FETCH_ALL_UNDER or (labels is None and ids is None):
            chosen = self.listed
            if labels is not None or ids is not None:
                chosen = HeldReferences(chosen).select(labels=labels, ids=ids)
        else:
            chosen = self._fetch(labels, ids)
        for each in self.with_features([each for each in chosen if each.id not in self._loaded]):
            self._loaded[each.id] = each
        return [loaded for each in chosen if (loaded := self._loaded[each.id]).features]

    def with_features(self, chosen: Sequence[Measurement]) -> list[Measurement]:
        """One that can no longer be measured comes back with none, and is among the `doubts`."""
        own = self._features(self._kind.extractor, chosen, reread=True)
        with in_bulk():
            chosen = [each.measured(own.get(each.content, {})) for each in chosen]
        if self._extractor is None:
            return chosen
        more = self._features(self._extractor, [each for each in chosen if each.features], reread=False)
        return [
            each.measured({**each.features, **more[each.content]} if each.content in more else {}) for each in chosen
        ]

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
        causes: dict[str, str] = {}  # by content. Nothing is saved for these, so that every fit meets them again.
        if reread and missing:
            missing, kept, causes = self._reread(missing)
            found |= kept | self._save(extractor, {each.content: each.features for each in missing if each.features})
            missing = [each for each in missing if not each.features]
        fresh: dict[str, Features] = {}
        for each, result in zip(missing, extract(extractor, missing, self._progress, self._lab.cluster), strict=True):
            if isinstance(result, InputError):
                causes[each.content] = result.cause
            else:
                fresh[each.content] = result
            if len(fresh) == SAVE_EVERY:
                found |= self._save(extractor, fresh)
                fresh = {}
        for each in chosen if causes else ():
            if cause := causes.get(each.content):
                self._doubts[each.id] = Doubt(each.id, each.label, each.file.name, cause, each.content in found)
        return found | self._save(extractor, fresh)

    def _reread(self, stale: Sequence[Measurement]) -> tuple[list[Measurement], dict[str, Features], dict[str, str]]:
        """Those that are read as before; and by content, the stored values of the others and why they are not."""
        rereader, read, causes = Rereader(self._kind), list[Measurement](), {}
        for each in stale:
            try:
                read.append(again := rereader.read(each))
                if rereader.is_passed_over(again):
                    causes[each.content] = "it is a dark, reference or raw reading, and not its file's result"
            except InputError as error:
                causes[each.content] = error.cause
        # A file's only reading can but have been mended. A numbered one with other values may be another one.
        changed = [
            each for each in read if each.part and each.features and content_of(self._kind, each) != each.content
        ]
        doubted = causes.keys() | {each.content for each in changed}
        stored = self._stored_values([each for each in stale if each.content in doubted])
        for each in changed:
            if each.content in stored and not _are_close(stored[each.content], each.features):
                causes.setdefault(each.content, "the file now gives other values; retire it and add the file again")
        kept = {each.content: each.features for each in read if each.content in causes and each.features}
        kept |= {content: values for content, values in stored.items() if content in causes}
        return [each for each in read if each.content not in causes], kept, causes

    def _stored_values(self, chosen: Sequence[Measurement]) -> dict[str, Features]:
        """Of table rows and spectra, whichever release stored them. Their content is a hash of these values."""
        if not (wanted := {each.content: each for each in chosen}):
            return {}
        with self._lab.database.connect() as connection:
            stored = features.fetch_every(connection, wanted)
        return {
            content: values
            for rows in stored
            for content, values in features.unpack(rows).items()
            if content_of(self._kind, wanted[content].measured(values)) == content
        }

    def _save(self, extractor: Extractor, fresh: dict[str, Features]) -> dict[str, Features]:
        if fresh:
            from exemplar.store.staging import Staging  # reading needs no Polars

            scratch = Scratch(self._lab)
            staging = Staging(scratch.path, extractor.key)
            staging.add(fresh)
            with self._lab.database.transaction() as connection:
                staging.commit(connection)
        return fresh


def _are_close(one: Features, other: Features) -> bool:
    return all(
        name in other and each.shape == other[name].shape and np.allclose(each, other[name], equal_nan=True)
        for name, each in one.items()
    )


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
