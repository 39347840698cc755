"""Tables for people, and JSON lines for programs."""

import json
import re
import sys
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from exemplar.errors import InputError, UnstatedError
from exemplar.lab.wording import cell_text

Row = Mapping[str, Any]
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a label they could rewrite the terminal


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(CONTROLS.sub("\ufffd", text).encode(encoding, "backslashreplace").decode(encoding))


def complain(text: str) -> None:
    print(CONTROLS.sub("\ufffd", text), file=sys.stderr)


def explain(error: Exception, settings: Container[str] = ()) -> str:
    if isinstance(error, UnstatedError) and error.column:
        flag = f"--{error.column.replace('_', '-')} " if error.column in settings else f"--set {error.column}="
        return f"{error}. Say which with {flag}{'|'.join(error.choices) or 'VALUE'}"
    return str(error)


def error_row(error: InputError) -> Row:
    """An item's line in a batch that goes on."""
    complain(f"exemplar: {explain(error)}")
    return {"item": error.item, "error": explain(error)}


def json_lines(rows: Iterable[Row]) -> None:
    for row in rows:
        print(json.dumps(row, default=lambda array: array.tolist()))


def table(rows: Sequence[Row]) -> None:
    from tabulate import tabulate

    if rows:
        cells = [{name.replace("_", " "): cell_text(value) for name, value in row.items()} for row in rows]
        say(tabulate(cells, headers="keys", disable_numparse=True))


def show(rows: Sequence[Row], as_json: bool) -> None:
    (json_lines if as_json else table)(rows)


def progress(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
    if sys.stderr.isatty():
        print(f"\x1b[K{fraction:4.0%} {text[:70]}", end="\r", file=sys.stderr, flush=True)


def progress_done() -> None:
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)
