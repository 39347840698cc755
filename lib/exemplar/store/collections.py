"""Collections, their sources, and the revisions that change them."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from exemplar.errors import ConflictError, InputError
from exemplar.records import Source
from exemplar.store import audit
from exemplar.store.database import Connection, Database, given

if TYPE_CHECKING:
    import polars as pl

LONGEST_NAME = 200
# Takes the collection's id as $1 and the revision as $2.
AT_REVISION = "collection = $1 AND since <= $2 AND (until IS NULL OR until > $2)"


@dataclass(frozen=True)
class Collection:
    """A collection at one revision. One with the id 0 is not stored yet."""

    id: int
    name: str
    kind: str
    revision: int = 0
    stamp: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""
    indexed: str = ""
    sources: int = 0
    measurements: int = 0
    former_names: tuple[str, ...] = ()
    retired: bool = False
    edition: int = 0  # counts changes to its name, note and retirement

    def require_in_use(self) -> None:
        if self.retired:
            raise InputError(f"the collection {self.name} is retired; a curator can restore it in the library")


class StaleError(ConflictError):
    """The collection changed between reading it and writing to it. The work can be done again."""


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda array: array.tolist()).encode


def every(connection: Connection) -> list[Collection]:
    """Retired ones too."""
    result = connection.execute("FROM collections ORDER BY id")
    names = [column[0] for column in result.description]
    rows = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
    for row in rows:
        row.update(settings=json.loads(row["settings"]), former_names=tuple(json.loads(row["former_names"])))
    return [Collection(**row) for row in rows]


def named(among: Iterable[Collection], name: str) -> Collection | None:
    """The one that has, or once had, this name."""
    wanted = folded(name)
    return next((each for each in among if wanted in map(folded, (each.name, *each.former_names))), None)


def find(connection: Connection, name: str) -> Collection | None:
    return named(every(connection), name)


def check_name(name: str) -> str:
    """The name without outer spaces, if a collection may have it."""
    if not 0 < len(name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"a collection needs a name of 1 to {LONGEST_NAME} printable characters")
    return name.strip()


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, or in how their accents are encoded."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def describe(connection: Connection, changed: Collection) -> None:
    """Store its name, note and retirement."""
    connection.execute(
        "UPDATE collections SET name = ?, former_names = ?, note = ?, retired = ?, edition = edition + 1 WHERE id = ?",
        [changed.name, to_json(changed.former_names), changed.note, changed.retired, changed.id],
    )


def at_revision(connection: Connection, collection: Collection, revision: int) -> Collection:
    stamp, sources, measurements = connection.execute(
        f"""SELECT (SELECT hash FROM audit WHERE collection = $1 AND revision = $2), count(DISTINCT label), count(*)
        FROM measurements WHERE {AT_REVISION} AND NOT retired""",
        [collection.id, revision],
    ).fetchall()[0]
    return replace(collection, revision=revision, stamp=stamp, sources=sources, measurements=measurements)


@contextmanager
def revising(database: Database, seen: Collection, actor: str, action: str, summary: str) -> Iterator[Collection]:
    """One transaction that makes the next revision, provided that nobody has made it since `seen` was read."""
    with database.transaction() as connection:
        stored = find(connection, seen.name)
        if ((stored.revision, stored.edition) if stored else (0, 0)) != (seen.revision, seen.edition):
            raise StaleError(f"someone else has just changed the collection {seen.name}; try again")
        seen.require_in_use()
        if stored is None:
            seen = replace(seen, id=max((each.id for each in every(connection)), default=0) + 1)
            connection.execute(
                "INSERT INTO collections VALUES (?, ?, ?, 0, '', '{}', '', ?, 0, 0, '[]', false, 0)",
                [seen.id, seen.name, seen.kind, seen.indexed],
            )
        made = replace(seen, revision=seen.revision + 1)
        yield made
        entry = audit.record(database, actor, action, made.name, summary, collection=made.id, revision=made.revision)
        connection.execute(
            """UPDATE collections SET revision = $2, stamp = $3, settings = $4, note = $5,
                sources = now.sources, measurements = now.measurements
            FROM (SELECT count(DISTINCT label) AS sources, count(*) AS measurements FROM measurements
                WHERE collection = $1 AND until IS NULL AND NOT retired) AS now
            WHERE id = $1""",
            [made.id, made.revision, entry.hash, to_json(made.settings), made.note],
        )


def sources(connection: Connection, collection: Collection, *, in_use: bool = True) -> dict[str, Source]:
    """By label. A source is in use while it has a reference that is not retired."""
    used = f"AND label IN (SELECT label FROM measurements WHERE {AT_REVISION} AND NOT retired)" if in_use else ""
    rows = connection.execute(
        f"SELECT label, columns FROM sources WHERE {AT_REVISION} {used} ORDER BY label",
        [collection.id, collection.revision],
    ).fetchall()
    return {label: Source(label, json.loads(columns)) for label, columns in rows}


def source_page(
    connection: Connection, collection: Collection, search: str, offset: int, limit: int
) -> tuple[list[tuple[Source, int]], int]:
    """A page of sources, each with its number of references, and how many there are."""
    rows = connection.execute(
        f"""WITH page AS (
            SELECT label, columns, count(*) OVER () AS total FROM sources
            WHERE {AT_REVISION} AND contains(lower(label || ' ' || columns), lower($3))
            ORDER BY label LIMIT $4 OFFSET $5)
        SELECT label, columns, total,
            (SELECT count(*) FROM measurements WHERE {AT_REVISION} AND NOT retired AND label = page.label)
        FROM page ORDER BY label""",
        [collection.id, collection.revision, search, limit, offset],
    ).fetchall()
    return [(Source(row[0], json.loads(row[1])), row[3]) for row in rows], rows[0][2] if rows else 0


def end_sources(connection: Connection, made: Collection, labels: Iterable[str]) -> None:
    connection.execute(
        """UPDATE sources SET until = $2
        WHERE collection = $1 AND until IS NULL AND label IN (SELECT unnest($3::TEXT[]))""",
        [made.id, made.revision, list(labels)],
    )


def put_sources(connection: Connection, made: Collection, changed: Iterable[Source]) -> None:
    columns = {source.label: to_json(source.columns) for source in changed}
    end_sources(connection, made, columns)
    connection.execute(
        "INSERT INTO sources SELECT ?, ?, NULL, unnest(?::TEXT[]), unnest(?::TEXT[])",
        [made.id, made.revision, list(columns), list(columns.values())],
    )


def put_references(connection: Connection, made: Collection, rows: "pl.DataFrame") -> None:
    """Give a new collection its references, under the ids that they have."""
    with given(connection, rows):
        connection.execute(
            "INSERT INTO measurements BY NAME SELECT ? AS collection, ? AS since, false AS retired, * FROM given",
            [made.id, made.revision],
        )


def sources_changed_since(connection: Connection, collection: Collection, labels: Iterable[str], seen: int) -> int:
    """The latest revision after `seen` that changed one of these sources; 0 if none did."""
    return connection.execute(
        """SELECT coalesce(max(coalesce(until, since)), 0) FROM sources
        WHERE collection = ? AND coalesce(until, since) > ? AND label IN (SELECT unnest(?::TEXT[]))""",
        [collection.id, seen, list(labels)],
    ).fetchall()[0][0]
