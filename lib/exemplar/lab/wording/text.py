"""Numbers, times and lists as people write them."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def chance(probability: float) -> str:
    """No collection supports certainty, so none is printed."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)


def moment(time: str) -> str:
    """A recorded time, as people write it."""
    return f"{day(time)} at {datetime.datetime.fromisoformat(time):%H:%M} UTC"


def day(time: str) -> str:
    when = datetime.datetime.fromisoformat(time)
    return f"{when.day} {when:%B %Y}"


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def listed(names: Iterable[object]) -> str:
    *first, last = map(str, names)
    return f"{', '.join(first)} and {last}" if first else last


def without_empty_columns(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    used = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
    return [{name: cell for name, cell in row.items() if name in used} for row in rows]
