"""Finding a table in a file: its sheet, its headings and the rows under them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

import polars as pl

from exemplar.errors import InputError
from exemplar.numerals import parse_numbers
from exemplar.readers.names import column_name
from exemplar.readers.tables.grids import Grid, chosen_sheet, read_grids
from exemplar.readers.tables.headings import Rename, column_names, is_decoration
from exemplar.readers.tables.table import Table
from exemplar.records import File

__all__ = [
    "Table",
    "column_name",
    "find_blocks",
    "find_table",
    "has_heading",
    "is_narrow",
    "read_blocks",
    "read_table",
]

IsHeader = Callable[[list[str]], bool]  # given a row's cells as column names

HEADER_WITHIN = 100  # rows
NAMING = ("label", "specimen")
NAMELESS = ("n/a", "#n/a", "-", "--")  # NA could be a writer's initials
NO_HEADINGS = "no row holds the column headings that this kind needs; compare it with the template"


def find_table(
    file: File, stated: Mapping[str, str], *, is_header: IsHeader, rename: Rename | None = None
) -> Table | None:
    """The whole table under the first row that `is_header` accepts, on whichever sheet has one."""
    found = _find_header(file, stated, is_header, rename)
    return found and next(_blocks(file, found[0].whole(), found[1], stated, rename))


def read_table(file: File, stated: Mapping[str, str], *, is_header: IsHeader, rename: Rename | None = None) -> Table:
    if (table := find_table(file, stated, is_header=is_header, rename=rename)) is None:
        raise InputError(NO_HEADINGS, file.name)
    return table


def find_blocks(
    file: File, stated: Mapping[str, str], *, is_header: IsHeader, rename: Rename | None = None
) -> Iterator[Table] | None:
    """As `find_table`, a few thousand rows at a time, so that memory does not grow with the table."""
    found = _find_header(file, stated, is_header, rename)
    return found and _blocks(file, *found, stated, rename)


def read_blocks(file: File, stated: Mapping[str, str], *, is_header: IsHeader) -> Iterator[Table]:
    if (blocks := find_blocks(file, stated, is_header=is_header)) is None:
        raise InputError(NO_HEADINGS, file.name)
    return blocks


def has_heading(file: File, name: str) -> bool:
    """Whether the file is a table with this column, and with text under it: a spectrum's preamble has numbers."""
    try:
        grids = read_grids(file, {})
    except InputError:
        return False
    for grid in grids:
        for top, row in enumerate(grid.cells.head(HEADER_WITHIN).iter_rows()):
            if any(name in cell.casefold() for cell in row if cell) and name in (names := column_names(row)):
                below = grid.cells[top + 1 :, names.index(name)]
                return parse_numbers(below, "").null_count() * 2 >= len(below)
    return False


def is_narrow(file: File, columns: int) -> bool:
    """Whether the file is a table of at most so many columns."""
    try:
        return all(grid.cells.width <= columns for grid in read_grids(file, {}))
    except InputError:
        return False


def _find_header(
    file: File, stated: Mapping[str, str], is_header: IsHeader, rename: Rename | None
) -> tuple[Grid, int] | None:
    found = {}
    for grid in read_grids(file, stated):
        for top, row in enumerate(grid.cells.head(HEADER_WITHIN).iter_rows()):
            if is_header([name for name in column_names(row, rename) if name]):
                found[grid.sheet] = grid, top
                break
    return chosen_sheet(found, file, stated, "such a table") if found else None


def _blocks(file: File, first: Grid, top: int, stated: Mapping[str, str], rename: Rename | None) -> Iterator[Table]:
    headers = first.cells.row(top)
    names, any_rows = column_names(headers, rename), False

    @cache
    def whole_column(name: str) -> list[str]:
        column = names.index(name)
        cells = (grid.cells[:, column] for grid in first.blocks() if column < grid.cells.width)
        return list(dict.fromkeys(cell for some in cells for cell in some.drop_nulls().unique(maintain_order=True)))

    for number, (grid, following) in enumerate(pairwise(chain(first.blocks(), [None]))):
        assert grid is not None
        start = 0 if number else top + 1
        body, lines = grid.cells.slice(start), pl.Series(grid.lines[start:], dtype=pl.Int64)
        keep = ~is_decoration(body, headers, first=not number, last=following is None)
        if rename and start and body.height and not keep[0]:
            try:
                units = ((cell or "").strip("()[]") for cell in body.row(0))
                names = [rename(name, unit) for name, unit in zip(names, units, strict=True)]
            except InputError as error:
                raise InputError(error.cause, file.name, f"row {lines[0]}") from None
        if not keep.all():
            body, lines = body.filter(keep), lines.filter(keep)
        if body.is_empty():
            continue
        columns = _named(file, body, lines, names, headers, first.lines[top])
        if first.decoding.words:
            first.decoding.confirm(_words({name: cells for name, (_, cells) in columns.items()}), file.name)
        cells = pl.DataFrame({name: cells for name, (_, cells) in columns.items()})
        table = Table(file, cells, [header for header, _ in columns.values()], lines.to_list(), stated, first.separator)
        if first.later:
            table = replace(table, whole_column=whole_column)
            stated = stated if any_rows else {**stated, "decimal_mark": table.decimal_word}
        any_rows = True
        yield table
    if not any_rows:
        raise InputError("the table has headings and no rows", file.name)


def _named(
    file: File, body: pl.DataFrame, lines: pl.Series, names: list[str], headers: tuple[str | None, ...], line: int
) -> dict[str, tuple[str, pl.Series]]:
    """Each column that has a heading or a cell, with its heading as written."""
    last = max(index for index, name in enumerate(names) if name)
    found: dict[str, tuple[str, pl.Series]] = {}
    filled = body.get_columns()
    for index in range(max(len(names), body.width)):
        name, header = (names[index], headers[index] or "") if index < len(names) else ("", "")
        cells = filled[index] if index < body.width else pl.Series([None] * body.height, dtype=pl.String)
        if not name and cells.null_count() == len(cells):
            continue
        # Its cells have probably slipped sideways, or decimal commas have cut numbers in two.
        if index > last and (cells.null_count() or cells.str.contains(r"^[-+\d.eE]+$").all()):
            place = f"row {lines.filter(cells.is_not_null())[0]}"
            raise InputError("the row has more cells than the table has headings", file.name, place)
        if name in found:
            raise InputError(f"the heading '{header}' appears twice", file.name, f"row {line}")
        if name in NAMING:
            cells = cells.set(cells.str.to_lowercase().is_in(NAMELESS), None)
        found[name or f"column_{index + 1}"] = header, cells
    return found


def _words(columns: Mapping[str, pl.Series]) -> list[str]:
    """The cells that would be stored as text and are not ASCII. A number with its unit is not among them."""
    texts = (
        cells if name in (*NAMING, "file") else cells.filter(~cells.str.contains(r"^[-+\d]"))
        for name, cells in columns.items()
    )
    cells = pl.concat(texts)
    return cells.filter(cells.str.contains("[^ -~]")).unique().to_list()
