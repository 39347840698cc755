"""The append-only records: validations, case events and roles."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
    return [_as_made(event) for event in _events(connection, "case_events", "lower(log.number) = lower(?)", [number])]


def events_by_case(connection: Connection, numbers: Sequence[str]) -> dict[str, list[Event]]:
    found: dict[str, list[Event]] = {}
    for event in _events(connection, "case_events", "log.number IN (SELECT unnest(?::TEXT[]))", [list(numbers)]):
        found.setdefault(event.data["number"], []).append(_as_made(event))
    return found


def _as_made(event: Event) -> Event:
    """An event that came from another home has the time, actor and action that it had there."""
    there = event.data.get("received")
    return replace(event, time=there["time"], actor=there["actor"], action=there["action"]) if there else event


def case_actions(connection: Connection, search: str) -> dict[str, list[str]]:
    """The actions of each case that holds every word searched for, by its number, the last changed first."""
    rows = connection.execute(
        """SELECT number, actions FROM (
            SELECT number, list(action ORDER BY audit) AS actions,
                max(audit) FILTER (action != 'recheck') AS latest,
                lower(number || ' ' || string_agg(words, ' ')) AS text
            FROM case_events GROUP BY number)
        WHERE len(list_filter(?::TEXT[], lambda word: NOT contains(text, lower(word)))) = 0
        ORDER BY latest DESC""",
        [search.split()],
    ).fetchall()
    return dict(rows)


def set_role(connection: Connection, name: str, role: str) -> None:
    audit.append(connection, "roles", name, role)


def roles(connection: Connection) -> dict[str, str]:
    rows = connection.execute("SELECT name, arg_max(data, audit) FROM roles GROUP BY name ORDER BY name").fetchall()
    return {name: role for name, role in rows if role}
