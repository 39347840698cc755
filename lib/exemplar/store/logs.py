"""The append-only records: validations, case events and roles."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exemplar.store import audit
from exemplar.store.collections import Collection, to_json
from exemplar.store.database import Connection


@dataclass(frozen=True)
class Event:
    """A record with the number, time and actor of its audit entry."""

    number: int
    time: str
    actor: str
    action: str
    data: Mapping[str, Any]


def _events(connection: Connection, table: str, where: str, values: list[object]) -> list[Event]:
    rows = connection.execute(
        f"""SELECT audit.number, time, actor, audit.action, data FROM {table} AS log
        JOIN audit ON audit.number = log.audit WHERE {where} ORDER BY 1""",
        values,
    ).fetchall()
    return [Event(number, time, actor, action, json.loads(data)) for number, time, actor, action, data in rows]


def add_validation(connection: Connection, collection: Collection, key: str, data: Mapping[str, Any]) -> None:
    audit.append(connection, "validations", collection.id, collection.revision, key, to_json(data))


def validations(connection: Connection, collection: Collection, key: str | None = None) -> list[Event]:
    """Oldest first: all of the collection's, or those of one key at this revision."""
    if key is None:
        return _events(connection, "validations", "log.collection = ?", [collection.id])
    where = "log.collection = ? AND log.revision = ? AND key = ?"
    return _events(connection, "validations", where, [collection.id, collection.revision, key])


def add_case_event(connection: Connection, number: str, action: str, words: str, data: Mapping[str, Any]) -> None:
    audit.append(connection, "case_events", number, action, words, to_json(data))


def case_events(connection: Connection, number: str) -> list[Event]:
    return _events(connection, "case_events", "lower(log.number) = lower(?)", [number])


def case_page(connection: Connection, search: str, offset: int, limit: int) -> tuple[list[str], int]:
    """The numbers of cases that hold every word searched for, the last changed first, and how many there are."""
    rows = connection.execute(
        """SELECT number, count(*) OVER () FROM (
            SELECT number, max(audit) AS latest, lower(number || ' ' || string_agg(words, ' ')) AS text
            FROM case_events GROUP BY number)
        WHERE len(list_filter(?::TEXT[], lambda word: NOT contains(text, lower(word)))) = 0
        ORDER BY latest DESC LIMIT ? OFFSET ?""",
        [search.split(), limit, offset],
    ).fetchall()
    return [number for number, _ in rows], rows[0][1] if rows else 0


def set_role(connection: Connection, name: str, role: str) -> None:
    audit.append(connection, "roles", name, role)


def roles(connection: Connection) -> dict[str, str]:
    rows = connection.execute("SELECT name, arg_max(data, audit) FROM roles GROUP BY name ORDER BY name").fetchall()
    return {name: role for name, role in rows if role}
