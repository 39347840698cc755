"""The audit trail: who changed what and when, each entry chained to the one before by its hash."""

import datetime
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from exemplar.errors import ExemplarError
from exemplar.store.database import Connection, Database, read_through
from exemplar.store.files import replacing

# Append-only tables whose rows point to the entry that wrote them, and what of a row the digest covers.
LOGS = {
    "validations": "[collection::TEXT, revision::TEXT, key, data]",
    "case_events": "[number, action, data]",
    "roles": "[name, data]",
    "lab_records": "[topic, key, data]",
}
# What each revision wrote, and which earlier rows it ended.
REVISION_ROWS = """
    WITH rows AS (
        SELECT collection, since, until, sha256(to_json([label, columns])::TEXT) AS row FROM sources
        UNION ALL
        SELECT collection, since, until, sha256(to_json(
            [id::TEXT, retired::TEXT, label, specimen, item, part::TEXT, content, files, columns])::TEXT)
        FROM measurements
    ), changes AS (
        SELECT collection, since AS revision, row FROM rows WHERE {written}
        UNION ALL
        SELECT collection, until, '-' || row FROM rows WHERE {ended}
    )
    SELECT collection, revision, row FROM changes ORDER BY ALL
"""
ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Entry:
    number: int
    time: str
    actor: str
    action: str
    subject: str
    summary: str
    collection: int | None
    revision: int | None
    digest: str
    hash: str = ""

    def chained(self, previous: str) -> str:
        return hashlib.sha256(json.dumps([previous, *astuple(self)[:-1]]).encode()).hexdigest()


def head(connection: Connection) -> tuple[int, str]:
    rows = connection.execute("SELECT number, hash FROM audit ORDER BY number DESC LIMIT 1").fetchall()
    return (rows[0][0], rows[0][1]) if rows else (0, "")


def read_head(database: Database) -> list[str]:
    """The number and hash of the entry that the trail must reach. In mid-restore there are two, and either will do."""
    path = database.head_file
    return path.read_text(encoding="ascii", errors="replace").strip().split("\n") if path.exists() else []


def write_head(database: Database, heads: Sequence[str]) -> None:
    with replacing(database.head_file) as partial:
        partial.write_text("".join(f"{each}\n" for each in heads), encoding="ascii", errors="replace")


def record(
    database: Database,
    actor: str,
    action: str,
    subject: str,
    summary: str,
    *,
    collection: int | None = None,
    revision: int | None = None,
) -> Entry:
    """Append an entry. Call it inside the transaction, after the rows that it answers for are written."""
    with database.connect() as connection:
        number, previous = head(connection)
        if revision is None:
            digest = _log_digests(connection, f"audit = {number + 1}").get(number + 1, "")
        else:
            written, ended = (f"collection = {collection} AND {end} = {revision}" for end in ("since", "until"))
            digest = next(iter(_revision_digests(connection, written, ended).values()), "")
        time = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        entry = Entry(number + 1, time, actor, action, subject, summary, collection, revision, digest)
        entry = replace(entry, hash=entry.chained(previous))
        connection.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(entry))
    database.after_commit = lambda: _move_head(database, entry)
    return entry


def append(connection: Connection, table: str, *values: object) -> None:
    """Add a row to one of the LOGS, for the entry that is recorded next."""
    marks = ", ?" * len(values)
    connection.execute(f"INSERT INTO {table} VALUES (?{marks})", [head(connection)[0] + 1, *values])


def entries(
    connection: Connection,
    *,
    collection: int | None = None,
    revision: int | None = None,
    search: str = "",
    offset: int = 0,
    limit: int = 100,
) -> tuple[list[Entry], int]:
    """A page of entries, newest first, and how many there are."""
    rows = connection.execute(
        """SELECT *, count(*) OVER () FROM audit
        WHERE ($1::INTEGER IS NULL OR collection = $1) AND ($2::INTEGER IS NULL OR revision = $2)
            AND contains(lower(concat_ws(' ', time, actor, action, subject, summary)), lower($3))
        ORDER BY number DESC LIMIT $4 OFFSET $5""",
        [collection, revision, search, limit, offset],
    ).fetchall()
    return [Entry(*row[:-1]) for row in rows], rows[0][-1] if rows else 0


def faults(database: Database) -> list[str]:
    """Each way in which the trail, or a record that it answers for, is not as it was written."""
    with database.connect() as connection:
        trail = [Entry(*row) for row in connection.execute("FROM audit ORDER BY number").fetchall()]
        revisions = _revision_digests(connection, "true", "until IS NOT NULL")
        logs = _log_digests(connection, "true")
        lost = _lost_end(database, connection)
        read_through(connection)
    found, previous = [], ""
    for entry in trail:
        key = entry.collection, entry.revision
        digest = logs.pop(entry.number, "") if entry.revision is None else revisions.pop(key, "")
        if entry.hash != entry.chained(previous):
            found.append(f"audit entry {entry.number} was altered, or the one before it removed")
        elif entry.digest != digest:
            found.append(f"the records written by audit entry {entry.number} ({entry.subject}) were altered")
        previous = entry.hash
    if logs or revisions:
        found.append("there are records that no audit entry answers for")
    if lost:
        found.append("the end of the audit trail was removed or rewritten")
    return found


def _lost_end(database: Database, connection: Connection) -> bool:
    known = "SELECT count(*) FROM audit WHERE list_contains(?, number || ' ' || hash)"
    return bool(heads := read_head(database)) and not connection.execute(known, [heads]).fetchall()[0][0]


def _move_head(database: Database, entry: Entry) -> None:
    # A head that the trail has lost stays where it is: later work must not cover that up.
    # One that cannot be written merely lags: the work itself is committed.
    with database.connect() as connection, suppress(ExemplarError):
        if not _lost_end(database, connection):
            write_head(database, [f"{entry.number} {entry.hash}"])


def _revision_digests(connection: Connection, written: str, ended: str) -> dict[tuple[int | None, int | None], str]:
    """By collection and revision. The rows are hashed as they come, since DuckDB cannot spill one long text to disk."""
    digests = defaultdict[tuple[int | None, int | None], Any](hashlib.sha256)
    connection.execute(REVISION_ROWS.format(written=written, ended=ended))
    while rows := connection.fetchmany(ROWS_AT_ONCE):
        for key, own in groupby(rows, itemgetter(0, 1)):
            digests[key].update("".join(map(itemgetter(2), own)).encode())
    return {key: each.hexdigest() for key, each in digests.items()}


def _log_digests(connection: Connection, where: str) -> dict[int, str]:
    rows = " UNION ALL ".join(
        f"SELECT audit, sha256(to_json({fields})::TEXT) AS row FROM {table} WHERE {where}"
        for table, fields in LOGS.items()
    )
    return dict(
        connection.execute(f"SELECT audit, string_agg(row, '' ORDER BY row) FROM ({rows}) GROUP BY 1").fetchall()
    )
