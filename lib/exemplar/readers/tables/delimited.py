"""Delimited text, cut into cells a block of rows at a time."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

import polars as pl

from exemplar.errors import InputError
from exemplar.readers.formats import refusal
from exemplar.records import File

BLOCK_ROWS = 4000
BLOCK_CHARACTERS = 8_000_000  # of a wide table, which has at least FEWEST_ROWS in a block
FEWEST_ROWS = 300
SEPARATORS = "\t;|, "  # earlier ones win a tie, since commas and spaces also occur inside cells
BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
PADDING = re.compile(r"\0+(?=\n?\Z)")  # instruments pad a name, and some programs a whole file
JOINT = "\x1f"


def count_lines(file: File) -> int:
    with file.path.open("rb") as stream:
        return sum(chunk.count(b"\n") for chunk in iter(lambda: stream.read(1 << 20), b""))


def text_blocks(file: File, encoding: str) -> Iterator[tuple[str, int, pl.Series]]:
    """For each block: the separator, the number of its first row, and a list of cells for each record."""
    separator, height = "", 0
    try:
        with file.path.open(encoding=encoding) as stream:
            while lines := _next_lines(stream):
                if "\0" in (text := "".join(lines)):
                    text = "".join(lines := [PADDING.sub("", line) for line in lines])
                if not height and len(BINARY.findall(text[:2000])) > 10:
                    raise refusal(file, "a table")
                if "\0" in text:
                    row = height + text.count("\n", 0, text.index("\0")) + 1
                    raise InputError("the row holds a NUL byte, so the file may be damaged", file.name, f"row {row}")
                separator = separator or _separator(lines[:FEWEST_ROWS])
                if '"' in text or separator == " ":
                    records = pl.Series(list(_unquoted(lines, stream, separator)), dtype=pl.String).str.split(JOINT)
                else:
                    records = pl.Series(lines, dtype=pl.String).str.strip_suffix("\n").str.split(separator)
                yield separator, height + 1, records
                height += len(records)
    except UnicodeError:
        raise InputError("this is not text in one known encoding; save it as UTF-8", file.name) from None
    except csv.Error as error:
        raise InputError(
            f"a cell never ends; look for an unclosed quote from row {height + 1} on", file.name
        ) from error


def _next_lines(stream: TextIO) -> list[str]:
    lines = list(islice(stream, FEWEST_ROWS))
    length = max(1, sum(map(len, lines)) // FEWEST_ROWS)
    return lines + list(islice(stream, max(0, min(BLOCK_ROWS, BLOCK_CHARACTERS // length) - FEWEST_ROWS)))


def _unquoted(lines: list[str], rest: TextIO, separator: str) -> Iterator[str]:
    """Each record with JOINT between its cells. A quoted cell may run on past the block's last line."""
    if separator == " ":  # a heading keeps its unit
        lines = [re.sub(r"(?<=\w) +(?=[(\[])", "", line) for line in lines]
    reader = _records(chain(lines, rest), separator)
    while reader.line_num < len(lines):
        yield JOINT.join(next(reader))


def _records(lines: Iterable[str], separator: str) -> "csv.Reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that cuts the most rows into an equal number of cells."""
    lines = lines[: max(10, 1_000_000 // len(lines[-1] or " "))]
    sample = "".join(lines)
    if len(re.findall(r"(?m)^ *[-+\d.eE]+,[\deE+-]+(?: +[-+\d.eE]+,[\deE+-]+)+ *$", sample)) > len(lines) / 2:
        return " "  # "1,5 2,5" is two numbers

    def regular_rows(separator: str) -> int:
        try:
            widths = Counter(len(row) for row in _records(lines, separator) if len(row) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    counts = {separator: regular_rows(separator) if separator in sample else 0 for separator in SEPARATORS}
    # Spaces separate only rows of numbers; elsewhere they belong to names.
    if len(re.findall(r"(?m)^ *[-+.\d][-+.\deE]*(?: +[-+.\d][-+.\deE]*)+ *$", sample)) < counts[" "] / 2:
        counts[" "] = 0
    return max(counts, key=lambda separator: counts[separator]) if any(counts.values()) else ","
