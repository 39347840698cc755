"""What a lab has settled, by topic and key. Nothing is overwritten, and a key's latest record holds."""

import json
from collections.abc import Mapping
from typing import Any

from exemplar.store import audit
from exemplar.store.collections import to_json
from exemplar.store.database import Connection
from exemplar.store.logs import Event


def put(connection: Connection, topic: str, key: str, data: Mapping[str, Any] | None) -> None:
    """Add a record for the audit entry that is recorded next. None removes the key."""
    audit.append(connection, "lab_records", topic, key, to_json(data))


def history(connection: Connection, topic: str) -> list[tuple[str, Event]]:
    """Each record with its key, oldest first. A removal has empty data."""
    rows = connection.execute(
        """SELECT key, number, time, actor, action, data FROM lab_records
        JOIN audit ON audit.number = lab_records.audit WHERE topic = ? ORDER BY number, key""",
        [topic],
    ).fetchall()
    return [
        (key, Event(number, time, actor, action, json.loads(data) or {}))
        for key, number, time, actor, action, data in rows
    ]


def current(connection: Connection, topic: str) -> dict[str, Event]:
    return {key: event for key, event in dict(history(connection, topic)).items() if event.data}
