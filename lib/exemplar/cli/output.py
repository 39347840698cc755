"""Tables for people, and JSON lines for programs."""

import json
import re
import shlex
import sys
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from exemplar.errors import InputError, UnstatedError
from exemplar.records import Progress, quiet

Row = Mapping[str, Any]
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a label they could rewrite the terminal


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(CONTROLS.sub("\ufffd", text).encode(encoding, "backslashreplace").decode(encoding))


def complain(text: str) -> None:
    print(CONTROLS.sub("\ufffd", text), file=sys.stderr)


def explain(error: Exception, settings: Container[str] = ()) -> str:
    """With the flag that answers it, if it is a question."""
    if not (isinstance(error, UnstatedError) and error.column):
        return str(error)
    flag, start = "--set", f"{error.column}="
    if error.column in settings:
        flag, start = f"--{error.column.replace('_', '-')}", ""
    if any(" " in choice for choice in error.choices):  # a line each, ready to paste
        lines = "".join(f"\n  {flag} {shlex.quote(start + choice)}" for choice in error.choices)
        return f"{error}. Say which with one of:{lines}"
    return f"{error}. Say which with {flag} {start}{'|'.join(error.choices) or 'VALUE'}"


def error_row(error: InputError) -> Row:
    """An item's line in a batch that goes on."""
    complain(f"exemplar: {explain(error)}")
    return {"item": error.item, "error": explain(error)}


def json_lines(rows: Iterable[Row]) -> None:
    for row in rows:
        print(json.dumps(row, default=lambda array: array.tolist()))


def table(rows: Sequence[Row]) -> None:
    from tabulate import tabulate

    from exemplar.lab.wording import cell_text

    if rows:
        cells = [{name.replace("_", " "): cell_text(value) for name, value in row.items()} for row in rows]
        say(tabulate(cells, headers="keys", disable_numparse=True))


def show(rows: Sequence[Row], as_json: bool) -> None:
    (json_lines if as_json else table)(rows)


@contextmanager
def working() -> Iterator[Progress]:
    """Progress on a terminal's last line, which is wiped when the work ends."""

    def report(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
        print(f"\x1b[K{fraction:4.0%} {CONTROLS.sub('', text[:70])}", end="\r", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield quiet
        return
    try:
        yield report
    finally:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
