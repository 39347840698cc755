"""A whole collection at once: the bundled one, or one from another home. This needs no `Lab`, which starts with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab.measuring import checked, content_of, extract
from exemplar.records import File, Measurement, Progress, Source, quiet
from exemplar.resources import ROOT
from exemplar.store import collections, files, measurements, points
from exemplar.store.collections import Collection, StaleError
from exemplar.store.database import Database
from exemplar.store.files import Originals
from exemplar.store.staging import Staging

BUNDLED = Collection(
    0,
    "lee2025",
    "paper",
    note="Real readings from tables 1 to 3 of Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225.",
)
BATCH = 2000  # references whose features are in memory at once


@dataclass(frozen=True)
class Measured:
    """A new collection that is checked and measured. Nothing of it is stored yet."""

    collection: Collection
    sources: Sequence[Source]
    rows: pl.DataFrame
    staging: Staging
    hashes: set[str]


def measure(
    collection: Collection,
    sources: Sequence[Source],
    references: Sequence[Measurement],
    scratch: Path,
    progress: Progress = quiet,
) -> Measured:
    """Check and describe references as their kind's `read` gave them. They keep their ids."""
    kind = load_kind(collection.kind)
    references = [checked(kind, each) for each in references]
    references = [each.measured(each.features, content_of(kind, each)) for each in references]
    distinct, staging = list({each.content: each for each in references}.values()), Staging(scratch, kind.extractor.key)
    for start in range(0, len(distinct), BATCH):
        described = _described(kind, distinct[start : start + BATCH], progress)
        staging.add({each.content: each.features for each in described})
    rows = measurements.encode(references, without={option.name for option in kind.source_columns})
    hashes = {file.sha256 for each in references for file in each.files.values()}
    return Measured(replace(collection, indexed=kind.extractor.key), sources, rows, staging, hashes)


def store(database: Database, measured: Measured, actor: str, action: str, summary: str) -> None:
    """Make its first revision. Its originals must be in the home already."""
    with (
        collections.revising(database, measured.collection, actor, action, summary) as made,
        database.connect() as connection,
    ):
        files.register(connection, measured.hashes)
        collections.put_sources(connection, made, measured.sources)
        collections.put_references(connection, made, measured.rows)
        measured.staging.commit(connection)
        points.index(connection, made, measured.staging, since=made.revision)


def add_bundled(database: Database, originals: Originals, scratch: Path) -> None:
    kind, file = load_kind(BUNDLED.kind), File(name := f"{BUNDLED.name}.csv", ROOT / "db" / name)
    read = [each for each in kind.read(Measurement(name, {"file": file})) if isinstance(each, Measurement)]
    references = [checked(kind, replace(each, id=id)) for id, each in enumerate(read, 1)]
    names = [option.name for option in kind.source_columns]
    sources = [Source(each.label, {k: each.columns[k] for k in names if k in each.columns}) for each in references]
    measured = measure(BUNDLED, sources, references, scratch)
    originals.keep(file)
    with suppress(StaleError):  # another process has just added it
        store(database, measured, "Exemplar", "add", f"added {len(references)} from {name}")


def _described(kind: Kind, references: Sequence[Measurement], progress: Progress) -> list[Measurement]:
    described, rest = [each for each in references if each.features], [each for each in references if not each.features]
    for each, found in zip(rest, extract(kind.extractor, rest, progress), strict=True):
        if isinstance(found, InputError):
            raise found
        described.append(each.measured(found))
    for each in described:
        kind.admit(each)
    return described
