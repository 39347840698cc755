"""Adding references: all of them or none."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from exemplar.errors import ConflictError, InputError
from exemplar.kinds import kind_names, load_kind
from exemplar.lab.home import Lab
from exemplar.lab.intake import Intake, Paths
from exemplar.lab.library.importing.arrivals import Arrivals, all_sound
from exemplar.lab.library.importing.planning import Plan, make_plan
from exemplar.lab.measuring import extract
from exemplar.lab.stated import kept_columns
from exemplar.readers.encodings import ENCODING, codec_named
from exemplar.records import Features, File, Progress, quiet
from exemplar.store import bulk, collections, files, measurements, points
from exemplar.store.collections import Collection, StaleError
from exemplar.store.staging import Staging

__all__ = ["Import", "add", "all_sound", "read_references", "target"]

ATTEMPTS = 50  # at a commit, while others keep changing the collection
STAGE_FILES = 200


@dataclass(frozen=True)
class Import:
    collection: str
    added: int
    duplicates: int
    notes: tuple[str, ...] = ()
    described: int = 0  # sources that were there already, and gained a detail such as their date


def add(
    lab: Lab,
    collection: str,
    paths: Paths,
    *,
    kind: str | None = None,
    columns: Mapping[str, object] | None = None,
    note: str = "",
    progress: Progress = quiet,
) -> Import:
    """Add the references under `paths`. A new collection needs `kind`. `columns` hold wherever a table is silent."""
    progress(0, "Reading")
    arrivals = read_references(lab, target(lab, collection, kind), paths, columns or {}, progress=progress)
    plan = make_plan(lab, target(lab, collection, kind), arrivals)
    staging = _measure(lab, arrivals, plan, progress)
    # A table that only lists files is kept too: it says where the labels came from.
    tables = arrivals.intake.tables if plan.added or plan.sources else []
    originals, hashes = {*tables, *(file for some in _new_files(arrivals, plan) for file in some)}, set()
    for done, file in enumerate(originals):
        progress(done / len(originals), f"Keeping file {done + 1:,} of {len(originals):,}")
        hashes.add(lab.originals.keep(file))
    progress(1, "Storing")
    for _ in range(ATTEMPTS):
        try:
            if plan.added or plan.sources:
                _commit(lab, arrivals, plan, staging, hashes, note)
            return Import(plan.collection.name, plan.added, plan.duplicates, plan.notes, plan.described)
        except StaleError:
            plan = make_plan(lab, target(lab, collection, kind), arrivals)
    raise ConflictError(f"others keep changing {collection}; nothing was added, so try again")


def target(lab: Lab, name: str, kind: str | None) -> Collection:
    """The collection of this name, or the one that would be created."""
    lab.require("curator")
    with lab.database.connect() as connection:
        found = collections.find(connection, name)
    if found and kind not in (None, found.kind):
        raise InputError(f"the collection {found.name} holds the kind {found.kind}, not {kind}")
    if found:
        found.require_in_use()
        return found
    name = collections.check_name(name)
    if kind is None:
        raise InputError(f"'{name}' would be a new collection, so give its kind with --kind: {', '.join(kind_names())}")
    return Collection(0, name, kind, indexed=load_kind(kind).extractor.key)


def read_references(
    lab: Lab,
    collection: Collection,
    paths: Paths,
    columns: Mapping[str, object],
    *,
    staged: bool = True,
    progress: Progress = quiet,
) -> Arrivals:
    stated = {name: value for name, value in columns.items() if value}
    intake = Intake(lab, load_kind(collection.kind), paths, stated, kept_columns(collection), with_details=True)
    return Arrivals(intake, progress, staged=staged)


def _measure(lab: Lab, arrivals: Arrivals, plan: Plan, progress: Progress) -> Staging:
    kind, staging = arrivals.kind, arrivals.staging
    assert staging is not None
    distinct = list({each.content: each for number, each in arrivals.unmeasured.items() if plan.new[number]}.values())
    fresh: dict[str, Features] = {}
    for each, found in zip(distinct, extract(kind.extractor, distinct, progress, lab.cluster), strict=True):
        if isinstance(found, InputError):
            raise found
        kind.admit(replace(each, features=found))
        fresh[each.content] = found
        if len(fresh) == STAGE_FILES:
            staging.add(fresh)
            fresh = {}
    staging.add(fresh)
    return staging


def _new_files(arrivals: Arrivals, plan: Plan) -> list[tuple[File, ...]]:
    spans = pairwise([*arrivals.files, (arrivals.count, ())])
    return [some for (start, some), (stop, _) in spans if plan.new[start:stop].any()]


def _new_rows(arrivals: Arrivals, plan: Plan) -> Iterator[pl.DataFrame]:
    for rows in arrivals.rows():
        rows = rows.filter(plan.new[rows["number"].to_numpy()]).drop("number")
        if plan.spellings:
            labels = rows["label"].replace(dict(plan.spellings))
            columns = (json.loads(text) | {"label": label} for text, label in zip(rows["columns"], labels, strict=True))
            rows = rows.with_columns(
                label=labels, columns=pl.Series(map(collections.to_json, columns), dtype=pl.String)
            )
        yield rows


def _commit(lab: Lab, arrivals: Arrivals, plan: Plan, staging: Staging, hashes: set[str], note: str) -> None:
    settings = {name: min(values) for name, values in arrivals.units.items() if len(values) == 1}
    settings = settings | dict(plan.collection.settings)
    if answer := arrivals.intake.stated.get(ENCODING):
        settings[ENCODING] = codec_named(answer)
    seen = replace(plan.collection, settings=settings, note=note or plan.collection.note)
    names = list(dict.fromkeys(some[0].name for some in _new_files(arrivals, plan)))
    summary = f"added {plan.added:,} from {', '.join(names[:3])}{' and others' if len(names) > 3 else ''}"
    with (
        collections.revising(
            lab.database, seen, lab.user.name, "add", summary if names else "described sources"
        ) as made,
        lab.database.connect() as connection,
        bulk.frugal(connection, plan.added, max(arrivals.largest, staging.largest)),
    ):
        files.register(connection, hashes)
        collections.put_sources(connection, made, plan.sources)
        measurements.insert(connection, made, _new_rows(arrivals, plan))
        staging.commit(connection)
        points.index(connection, made, staging, since=made.revision)
