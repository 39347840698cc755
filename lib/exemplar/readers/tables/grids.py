"""Delimited text and workbooks as grids of text. Nothing is typed here: a label such as 1E5 must stay text."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from typing import TypeVar

import numpy as np
import polars as pl

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.archives import DAMAGE
from exemplar.readers.encodings import Decoding, decoding_of
from exemplar.readers.formats import WORKBOOK, format_of, refusal
from exemplar.readers.tables.delimited import BLOCK_ROWS, count_lines, text_blocks
from exemplar.readers.tables.headings import MOST_FOOTERS
from exemplar.records import File

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 100_000_000

Found = TypeVar("Found")


@dataclass(frozen=True)
class Grid:
    """A block of a sheet's rows. A long table is never held whole unless its reader asks for that."""

    cells: pl.DataFrame  # trimmed text, null where empty; no empty rows
    lines: list[int]  # the row numbers that a spreadsheet shows
    sheet: str = ""
    separator: str = ""  # empty for a workbook
    decoding: Decoding = Decoding("utf-8")  # noqa: RUF009 (frozen)
    later: Callable[[], Iterator["Grid"]] | None = None  # the blocks after a first one

    def blocks(self) -> Iterator["Grid"]:
        """This and the later ones. A last few rows join the block before them, so that footers stay together."""
        held = self
        for block in self.later() if self.later else ():
            if len(block.lines) <= MOST_FOOTERS:
                held = held._joined([block])
            else:
                yield held
                held = block
        yield held

    def whole(self) -> "Grid":
        return replace(self._joined(list(self.later())), later=None) if self.later else self

    def _joined(self, others: list["Grid"]) -> "Grid":
        cells = pl.concat([each.cells for each in (self, *others)], how="diagonal")
        return replace(self, cells=cells, lines=[line for each in (self, *others) for line in each.lines])


def read_grids(file: File, stated: Mapping[str, str]) -> list[Grid]:
    """The first block of every sheet that holds something."""
    status, found = file.path.stat(), format_of(file)
    _check_size(file, status.st_size)
    if found and found is not WORKBOOK and not found.text:
        raise refusal(file, "a table")
    decoding = None if found is WORKBOOK else decoding_of(file, stated)
    grids = _read_grids(file, status.st_mtime_ns, status.st_size, decoding and decoding.encoding)
    if not grids:
        raise InputError("the file is empty", file.name)
    return [replace(each, decoding=decoding) for each in grids] if decoding else grids


@lru_cache(maxsize=1)  # a table is first searched for a `file` column, and then read by its kind
def _read_grids(file: File, modified: int, size: int, encoding: str | None) -> list[Grid]:
    if encoding is None:
        return [_first_slice(sheet) for sheet in _sheets(file) if sheet.lines]
    rows = count_lines(file)
    _check_shape(file, rows, 1)
    for number, (separator, line, records) in enumerate(blocks := text_blocks(file, encoding), 1):
        if (first := _text_grid(file, rows, separator, line, records)).lines:
            later = partial(_later_blocks, file, encoding, rows, number) if next(blocks, None) else None
            return [replace(first, later=later)]
    return []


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
                yield replace(_grid(cells, sheet.width, 1), sheet=name)
    except (fastexcel.FastExcelError, *DAMAGE) as error:
        cause = "this is not a workbook that can be read; it may be damaged or encrypted"
        raise InputError(cause, file.name) from error


def _first_slice(sheet: Grid) -> Grid:
    first, *later = (
        replace(sheet, cells=sheet.cells.slice(start, BLOCK_ROWS), lines=sheet.lines[start : start + BLOCK_ROWS])
        for start in range(0, len(sheet.lines), BLOCK_ROWS)
    )
    return replace(first, later=partial(iter, later)) if later else first


def _later_blocks(file: File, encoding: str, rows: int, skipped: int) -> Iterator[Grid]:
    grids = (_text_grid(file, rows, *block) for block in islice(text_blocks(file, encoding), skipped, None))
    return (grid for grid in grids if grid.lines)


def _text_grid(file: File, rows: int, separator: str, first_line: int, records: pl.Series) -> Grid:
    widths = records.list.len()
    _check_shape(file, rows, width := max(widths.to_list()))
    if (widths < width).any():
        records = records.list.gather(list(range(width)), null_on_oob=True)
    return replace(_grid(records.explode(), width, first_line), separator=separator)


def _grid(cells: pl.Series, width: int, first_line: int) -> Grid:
    """From cells given row by row. They are tidied as one series, since a table of spectra has thousands of columns."""
    odd = cells.str.contains(r"^['\s]|\s$|[^ -~]").arg_true()
    # Pasted text brings spaces that look like any other, and would make a second source of one label.
    mended = cells.gather(odd).str.replace_all(r"\p{Zs}", " ").str.replace_all(r"[\u200b\ufeff\x1a]", "")
    # Exports put an apostrophe before what a spreadsheet would run as a formula.
    mended = mended.str.strip_chars().str.normalize("NFC").str.replace(r"^'('*[-=+@])", "${1}")
    cells = cells.scatter(odd, mended).replace("", None)
    filled = pl.Series(np.count_nonzero(cells.is_not_null().to_numpy().reshape(-1, width), axis=1) > 0)
    height = len(filled)
    by_column = cells.gather(np.arange(len(cells), dtype=np.uint32).reshape(height, width).T.ravel())
    frame = pl.DataFrame({str(column): by_column.slice(column * height, height) for column in range(width)})
    return Grid(frame if filled.all() else frame.filter(filled), (filled.arg_true() + first_line).to_list())
