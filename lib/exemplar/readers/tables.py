"""A grid's header, and its cells as numbers, dates and notes."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.options import YES_NO
from exemplar.readers.dates import read_dates
from exemplar.readers.grids import Grid, chosen_sheet, read_grids
from exemplar.readers.units import DEPTH_COLUMN, UNIT, depth_column, unit_named
from exemplar.records import File, Measurement

HEADER_WITHIN = 100  # rows
# Each stands for the known column only where the table lacks that column.
ALIASES = {
    "label": ("lot", "species", "writer", "source", "product_code"),
    "specimen": ("specimen_id", "sample_id"),
    "date": ("production_date", "manufacturing_date", "manufacture_date", "date_of_manufacture"),
    "file": ("file_name", "filename"),
    "genuine": ("genuine_yes_no", "genuine_y_n", "is_genuine"),
    "dpi": ("resolution_dpi",),
    "um_per_px": ("μm_per_px", "μm_px", "um_px", "μm_pixel", "um_pixel", "μm_per_pixel", "um_per_pixel"),
}
NUMBER_COLUMNS = ("dpi", "depth_m", "depth_ft")
UNITS = {"step": "mm", "angle": "°|o|deg|degrees?", "depth_m": "m", "depth_ft": "ft", "dpi": "dpi"}
EMPTY = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "--")
NAMELESS = ("n/a", "#n/a", "-", "--")  # NA could be a writer's initials
SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")

COMMA_DECIMAL = r"^[-+]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+|\d{1,3}(\.\d{3})+,\d+|\d*,\d+[eE][-+]?\d+)$"
POINT_DECIMAL = r"^[-+]?(\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+|\d{1,3}(,\d{3})+\.\d+|\d*\.\d+[eE][-+]?\d+)$"
COMMA_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
POINT_GROUPS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
UNDECIDED = r"^[-+]?[1-9]\d{0,2},\d{3}$"
THOUSANDS_POINT = r"(^|[^\d.,])([1-9]\d?)\.(\d{3})($|[^\d.eE])"


def column_name(header: str) -> str:
    """A header as code knows it: "Step 1 (mm)" is step_1_mm. A number stays as it is."""
    text = unicodedata.normalize("NFKC", header).casefold().strip()
    if re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", text):
        return text
    return re.sub(r"(?:[^\w.,]|_|[.,](?!\d))+", "_", text).strip("_")


@dataclass(frozen=True)
class Table:
    file: File
    cells: pl.DataFrame  # the rows under the header, by column name
    headers: list[str]  # as written
    lines: list[int]
    stated: Mapping[str, str]
    separator: str = ""  # of its grid

    @property
    def names(self) -> list[str]:
        return self.cells.columns

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, self.file.name, f"row {self.lines[row]}")

    def numbers(self, names: Sequence[str]) -> tuple[NDArray[np.float64], dict[int, InputError]]:
        """These columns, NaN where empty, and an error for each row with a cell that is no number."""
        if not names:
            return np.empty((len(self.lines), 0)), {}
        columns = [self.cells.get_column(name) for name in names]
        cells = pl.concat(columns)
        values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
        untidy = np.flatnonzero(~np.isfinite(values) & cells.is_not_null().to_numpy())
        if untidy.size and self._decimal_mark == ",":  # then 1.234 is over a thousand
            untidy = np.flatnonzero(cells.is_not_null().to_numpy())
        errors: dict[int, InputError] = {}
        if untidy.size:
            text = self._plain_numbers(cells.gather(untidy), names)
            values[untidy] = text.cast(pl.Float64, strict=False).to_numpy()
            for index in untidy[~np.isfinite(values[untidy]) & text.is_not_null().to_numpy()].tolist():
                column, row = divmod(index, len(self.lines))
                header = self.headers[self.names.index(names[column])]
                errors.setdefault(row, self.error(row, f"'{cells[index][:40]}' under {header} is not a number"))
                values[index] = np.nan
        return np.ascontiguousarray(values.reshape(len(names), -1).T), errors

    def rows(self, given: Measurement, skip: Iterable[str] = ()) -> list[Measurement | InputError]:
        """A measurement for each row, with its known columns checked and the others, bar `skip`, kept as notes."""
        skipped = set(skip)
        columns = {name: _shared(self.cells.get_column(name)) for name in self.names if name not in skipped}
        errors: dict[int, InputError] = {}
        for name in columns.keys() & NUMBER_COLUMNS:
            values, faults = self.numbers([name])
            columns[name] = [None if np.isnan(value) else f"{value:.12g}" for value in values[:, 0]]
            errors |= faults
        if "date" in columns:
            errors |= self._translate(columns, "date", self._dates(columns["date"]), "a whole date such as 2021-03-31")
        if "genuine" in columns:
            words = YES_NO | {"genuine": True, "forged": False, "forgery": False}
            answers = {cell: words.get(cell.casefold()) for cell in columns["genuine"] if cell}
            spelled = {cell: None if yes is None else "yes" if yes else "no" for cell, yes in answers.items()}
            errors |= self._translate(columns, "genuine", spelled, "yes or no")
        rows: list[Measurement | InputError] = []
        names = list(columns)
        for row, (line, *cells) in enumerate(zip(self.lines, *columns.values(), strict=True)):
            own = dict(compress(zip(names, cells, strict=True), cells))
            item = own.get("specimen") or f"{self.file.name}, row {line}"
            rows.append(errors.get(row) or Measurement(item, given.files, {**given.columns, **own}, part=line))
        return rows

    def without_thousands(self, names: Sequence[str]) -> "Table":
        """For columns that run to thousands, as depths and wavelengths do: there 2.450 may well be 2450."""
        doubtful = [cells for name in names if (cells := self.cells[name]).str.contains(THOUSANDS_POINT).any()]
        # Programs that write a point between thousands separate their cells by semicolons or tabs.
        if not doubtful or (self._decimal_mark != "," and (self._decimal_mark or self.separator not in (";", "\t"))):
            return self
        if not self._decimal_mark:
            example = doubtful[0].filter(doubtful[0].str.contains(THOUSANDS_POINT))[0]
            cause = f"in '{example[:40]}' the point could mark decimals or thousands"
            raise UnstatedError(cause, self.file.name, column="decimal_mark", choices=("comma", "point"))
        whole = (cells.str.replace_all(THOUSANDS_POINT, "${1}${2}${3}${4}") for cells in doubtful)
        return replace(self, cells=self.cells.with_columns(whole), stated={**self.stated, "decimal_mark": "comma"})

    def with_plain_numbers(self, names: Sequence[str]) -> "Table":
        """With the numbers in these columns spelled one way. Other text in them stays, for the kind to judge."""
        columns = []
        for name in names:
            values, errors = self.numbers([name])
            plain = (None if np.isnan(value) else f"{value:.12g}" for value in values[:, 0])
            cells = [self.cells[row, name] if row in errors else cell for row, cell in enumerate(plain)]
            columns.append(pl.Series(name, cells, pl.String))
        return replace(self, cells=self.cells.with_columns(columns))

    @property
    def decimal_word(self) -> str:
        """Its decimal mark as a user would state it; empty where nothing tells."""
        return {",": "comma", ".": "point"}.get(self._decimal_mark, "")

    def _translate(
        self, columns: dict[str, list[str | None]], name: str, meanings: Mapping[str, str | None], wanted: str
    ) -> dict[int, InputError]:
        cells = columns[name]
        columns[name] = [meanings.get(cell or "") for cell in cells]
        return {
            row: self.error(row, f"'{cell[:40]}' under {name} is not {wanted}")
            for row, cell in enumerate(cells)
            if cell and not meanings[cell] and cell.casefold() not in EMPTY
        }

    def _dates(self, cells: list[str | None]) -> dict[str, str | None]:
        try:
            return read_dates(filter(None, cells), self.stated.get("date_order", ""))
        except UnstatedError as doubt:
            doubt.file, doubt.place = self.file.name, f"row {self.lines[cells.index(doubt.place)]}"
            raise

    @cached_property
    def _decimal_mark(self) -> str:
        """The mark that the table's own numbers show, or that the user stated; empty where neither tells."""
        cells = pl.concat(self.cells.head(2000).get_columns())
        comma, point = (cells.str.contains(pattern).any() for pattern in (COMMA_DECIMAL, POINT_DECIMAL))
        if comma != point:
            return "," if comma else "."
        return {"comma": ",", "point": "."}.get(self.stated.get("decimal_mark", "").casefold(), "")

    def _plain_numbers(self, cells: pl.Series, names: Sequence[str]) -> pl.Series:
        units = "|".join(unit for stem, unit in UNITS.items() if any(name.startswith(stem) for name in names))
        text = cells.str.normalize("NFKC").str.to_lowercase().replace(dict.fromkeys(EMPTY))
        text = text.str.replace("\u2212", "-").str.replace(rf"(\d) ?(?:{units})$", "${1}")
        text = text.str.replace_all(r"(\d)[ '\u2019](\d{3})\b", "${1}${2}")
        undecided = text.str.contains(UNDECIDED).fill_null(False)
        if undecided.any() and not self._decimal_mark:
            cause = f"in '{text.filter(undecided)[0]}' the comma could mark decimals or thousands"
            raise UnstatedError(cause, self.file.name, column="decimal_mark", choices=("comma", "point"))
        cell, comma = pl.first(), self._decimal_mark == ","
        return text.to_frame().select(
            pl.when(cell.str.contains(POINT_GROUPS) & (cell.str.contains(",") | comma))
            .then(cell.str.replace_all(".", "", literal=True).str.replace(",", "."))
            .when(cell.str.contains(COMMA_GROUPS) & (cell.str.contains(".", literal=True) | (not comma)))
            .then(cell.str.replace_all(",", ""))
            .otherwise(cell.str.replace(",", "."))
        )[:, 0]


def _shared(cells: pl.Series) -> list[str | None]:
    """Equal cells as one object: a large table repeats its labels and dates."""
    return [cell and sys.intern(cell) for cell in cells.to_list()]


def read_table(file: File, stated: Mapping[str, str], *, is_header: Callable[[list[str]], bool]) -> Table:
    table = find_table(file, stated, is_header=is_header)
    if table is None:
        raise InputError(
            "no row holds the column headings that this kind needs; compare it with the template", file.name
        )
    return table


def find_table(file: File, stated: Mapping[str, str], *, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header` accepts, on whichever sheet has one."""
    found = {}
    for grid in read_grids(file):
        for top, row in enumerate(grid.cells.head(HEADER_WITHIN).iter_rows()):
            if is_header([name for name in _names(row) if name]):
                found[grid.sheet] = grid, top
                break
    if not found:
        return None
    grid, top = chosen_sheet(found, file, stated, "such a table")
    return _under_header(file, grid, top, stated)


def has_heading(file: File, name: str) -> bool:
    """Whether the file is a table with this column, and with text under it: a spectrum's preamble has numbers."""
    try:
        grids = read_grids(file)
    except InputError:
        return False
    for grid in grids:
        for top, row in enumerate(grid.cells.head(HEADER_WITHIN).iter_rows()):
            if any(name in cell.casefold() for cell in row if cell) and name in (names := _names(row)):
                below = grid.cells[top + 1 :, names.index(name)].str.replace(",", ".")
                return below.cast(pl.Float64, strict=False).null_count() * 2 >= len(below)
    return False


def _names(headers: Sequence[str | None]) -> list[str]:
    names = [column_name(header or "") for header in headers]
    for index, name in enumerate(names):
        if (usual := depth_column(name)) != name and usual not in names:
            names[index] = usual
    for known, aliases in ALIASES.items():
        if known not in names and (alias := next((each for each in aliases if each in names), None)):
            names[names.index(alias)] = known
    return names


def _under_header(file: File, grid: Grid, top: int, stated: Mapping[str, str]) -> Table:
    headers = grid.cells.row(top)
    names = _names(headers)
    body, lines = grid.cells.slice(top + 1), pl.Series(grid.lines[top + 1 :], dtype=pl.Int64)
    keep = ~_is_decoration(body, headers)
    if body.height and not keep[0]:
        names = [_with_unit(name, cell, file, lines[0]) for name, cell in zip(names, body.row(0), strict=True)]
    body, lines = body.filter(keep), lines.filter(keep)
    if body.is_empty():
        raise InputError("the table has headings and no rows", file.name)
    last = max(index for index, name in enumerate(names) if name)
    columns: dict[str, pl.Series] = {}
    written = []
    for index, (name, header, cells) in enumerate(zip(names, headers, body.get_columns(), strict=True)):
        if not name and cells.null_count() == len(cells):
            continue
        # Its cells have probably slipped sideways, or decimal commas have cut numbers in two.
        if index > last and (cells.null_count() or cells.str.contains(r"^[-+\d.eE]+$").all()):
            place = f"row {lines.filter(cells.is_not_null())[0]}"
            raise InputError("the row has more cells than the table has headings", file.name, place)
        if name in columns:
            raise InputError(f"the heading '{header}' appears twice", file.name, f"row {grid.lines[top]}")
        if name in ("label", "specimen"):
            cells = cells.set(cells.str.to_lowercase().is_in(NAMELESS), None)
        columns[name or f"column_{index + 1}"] = cells
        written.append(header or "")
    return Table(file, pl.DataFrame(columns), written, lines.to_list(), stated, grid.separator)


def _with_unit(name: str, below: str | None, file: File, line: int) -> str:
    """A depth column takes its unit from a row of units under the headings."""
    depth, unit = DEPTH_COLUMN.fullmatch(name), unit_named((below or "").strip("()[]"))
    if not depth or not unit:
        return name
    if depth["unit"] not in (None, unit):
        raise InputError(f"the column {name} has the unit {below} under its heading", file.name, f"row {line}")
    return f"{depth['stem']}_{unit}"


def _is_decoration(body: pl.DataFrame, headers: Sequence[str | None]) -> pl.Series:
    """Rules, comments, repeated headings, a row of units under the headings, a row of totals at the foot."""
    lead = body.select(pl.coalesce(pl.all())).to_series()
    first_header = next(filter(None, headers))
    suspects = (lead.str.contains(r"^[-=_*#`]") | (lead == first_header)).arg_true().to_list()
    unit = re.compile(rf"[(\[]?({'|'.join(UNITS.values())}|{UNIT}|-|a\.?u\.?|%|yyyy-mm-dd)[)\]]?", re.IGNORECASE)
    found = np.zeros(body.height, dtype=bool)
    for index in {*suspects, 0, body.height - 1} if body.height else ():
        row = body.row(index)
        cells = [cell for cell in row if cell]
        found[index] = (
            row == tuple(headers)
            or all(re.fullmatch(r"[-=_*+`]+", cell) for cell in cells)
            or (cells[0].startswith("# ") and not any(re.fullmatch(r"[-\d.,]+", cell) for cell in cells[1:]))
            or (index == 0 and all(unit.fullmatch(cell) for cell in cells))
            or (index == body.height - 1 > 0 and cells[0].casefold().rstrip(":") in SUMMARIES)
        )
    return pl.Series(found)
