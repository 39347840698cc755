"""Delimited text and workbooks as grids of text. Nothing is typed here: a label such as 1E5 must stay text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import TypeVar

import polars as pl

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.archives import DAMAGE
from exemplar.readers.encodings import encoding_of, start_of
from exemplar.records import File

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 100_000_000
BLOCK_ROWS = 5000

# Earlier ones win a tie, since commas and spaces also occur inside cells.
SEPARATORS = "\t;|, "
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Found = TypeVar("Found")


@dataclass(frozen=True)
class Grid:
    cells: pl.DataFrame  # trimmed text, null where empty; no empty rows
    lines: list[int]  # the row numbers that a spreadsheet shows
    sheet: str = ""
    separator: str = ""  # empty for a workbook


def read_text(file: File) -> str:
    _check_size(file, file.path.stat().st_size)
    content = file.path.read_bytes()
    if (encoding := encoding_of(content)) is None:
        raise InputError("this is not text in a known encoding; save it as UTF-8", file.name)
    return content.decode(encoding).lstrip("\ufeff")


def read_grids(file: File) -> list[Grid]:
    """Every sheet that holds something."""
    status = file.path.stat()
    return _read_grids(file, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)  # a table is first searched for a `file` column, and then read by its kind
def _read_grids(file: File, modified: int, size: int) -> list[Grid]:
    workbook = start_of(file.path).startswith(WORKBOOK_STARTS)
    grids = [grid for grid in (_sheets(file) if workbook else [_delimited(file)]) if grid.lines]
    if not grids:
        raise InputError("the file is empty", file.name)
    return grids


def read_grid(file: File) -> Grid:
    return read_grids(file)[0]


def chosen_sheet(found: Mapping[str, Found], file: File, stated: Mapping[str, str], holding: str) -> Found:
    """What was found on the only sheet that has it, or on the one that the user named."""
    if len(found) == 1:
        return next(iter(found.values()))
    if stated.get("sheet") not in found:
        raise UnstatedError(f"several sheets hold {holding}", file.name, column="sheet", choices=list(found))
    return found[stated["sheet"]]


def _check_size(file: File, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"a table may hold at most {MAX_BYTES // 1_000_000} MB; split it", file.name)


def _check_shape(file: File, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(f"a table may hold at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells; split it", file.name)


def _sheets(file: File) -> Iterator[Grid]:
    import fastexcel

    _check_size(file, file.path.stat().st_size)
    try:
        if zipfile.is_zipfile(file.path):
            with zipfile.ZipFile(file.path) as archive:
                _check_size(file, sum(member.file_size for member in archive.infolist()))
        book = fastexcel.read_excel(file.path.read_bytes())
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            _check_shape(file, sheet.height, sheet.width)
            if sheet.visible == "visible" and sheet.width and sheet.height:
                cells = sheet.to_polars().select(pl.concat_list(pl.all().cast(pl.String)).explode()).to_series()
                yield _without_empty_rows(_tidy(cells, sheet.width), sheet=name)
    except (fastexcel.FastExcelError, *DAMAGE) as error:
        raise InputError(
            "this is not a workbook that can be read; it may be damaged or encrypted", file.name
        ) from error


def _records(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """The one that cuts the most rows into an equal number of cells."""
    sample = "\n".join(text[:1_000_000].splitlines()[:300])
    if len(re.findall(r"(?m)^ *[-+\d.eE]+,[\deE+-]+ +[-+\d.eE]+,[\deE+-]+ *$", sample)) > sample.count("\n") / 2:
        return " "  # "1,5 2,5" is two numbers

    def regular_rows(separator: str) -> int:
        try:
            widths = Counter(len(row) for row in _records(sample, separator) if len(row) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    counts = {separator: regular_rows(separator) for separator in SEPARATORS}
    # Spaces separate only rows of numbers; elsewhere they belong to names.
    if len(re.findall(r"(?m)^ *[-+.\d][-+.\deE]*(?: +[-+.\d][-+.\deE]*)+ *$", sample)) < counts[" "] / 2:
        counts[" "] = 0
    return max(counts, key=lambda separator: counts[separator]) if any(counts.values()) else ","


def _delimited(file: File) -> Grid:
    text = read_text(file)
    if "\0" in text:
        raise InputError("this is not a table: it holds binary data", file.name)
    _check_shape(file, text.count("\n"), 1)
    separator = _separator(text)
    if separator == " ":  # a heading keeps its unit
        text = re.sub(r"(?<=\w) +(?=[(\[])", "", text)
    records = _records(text, separator)
    blocks: list[pl.DataFrame] = []
    height = width = 0
    try:
        while rows := list(islice(records, BLOCK_ROWS)):
            height, width = height + len(rows), max(1, width, *map(len, rows))
            _check_shape(file, height, width)
            cells = list(chain.from_iterable(row + [""] * (width - len(row)) for row in rows))
            blocks.append(_tidy(pl.Series(cells, dtype=pl.String), width))
    except csv.Error as error:
        cause = f"a cell never ends; look for an unclosed quote from row {height + 1} on"
        raise InputError(cause, file.name) from error
    if not blocks:
        return Grid(pl.DataFrame(), [])
    return _without_empty_rows(pl.concat(blocks, how="diagonal"), separator=separator)


def _tidy(cells: pl.Series, width: int) -> pl.DataFrame:
    """Cells given row by row. They are tidied as one series, since a table of spectra has thousands of columns."""
    odd = cells.str.contains(r"^['\s]|\s$|[^ -~]").arg_true()
    # Pasted text brings spaces that look like any other, and would make a second source of one label.
    mended = cells.gather(odd).str.replace_all(r"\p{Zs}", " ").str.replace_all(r"[\u200b\ufeff]", "")
    # Exports put an apostrophe before what a spreadsheet would run as a formula.
    mended = mended.str.strip_chars().str.normalize("NFC").str.replace(r"^'('*[-=+@])", "${1}")
    cells = cells.scatter(odd, mended).replace("", None)
    return cells.to_frame().unstack(step=width, how="horizontal").rename(lambda name: str(int(name.rpartition("_")[2])))


def _without_empty_rows(cells: pl.DataFrame, *, sheet: str = "", separator: str = "") -> Grid:
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return Grid(cells.filter(filled), (filled.arg_true() + 1).to_list(), sheet, separator)
