"""A table's cells as numbers, dates and notes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.numerals import DOUBTFUL_COMMA, MARKS, parse_numbers, shown_mark
from exemplar.readers.tables.dates import depends_on_order, read_dates
from exemplar.records import Features, File, Measurement

EMPTY = ("na", "n/a", "#n/a", "nan", "-nan", "-nan(ind)", "null", "none", "-", "--")
THOUSANDS_POINT = r"(^|[^\d.,])([1-9]\d?)\.(\d{3})($|[^\d.eE])"


@dataclass(frozen=True)
class Table:
    file: File
    cells: pl.DataFrame  # the rows under the header, by column name
    headers: list[str]  # as written
    lines: list[int]
    stated: Mapping[str, str]
    separator: str = ""  # of its grid
    whole_column: Callable[[str], list[str]] | None = None  # its distinct cells, where this is one block of a table

    @property
    def names(self) -> list[str]:
        return self.cells.columns

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, self.file.name, f"row {self.lines[row]}")

    def numbers(self, names: Sequence[str], *, unit: str = "") -> tuple[NDArray[np.float64], dict[int, InputError]]:
        """These columns, NaN where empty, and an error for each row with a cell that is no number.

        `unit` is a pattern for what may follow a number in its cell.
        """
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
            text = cells.gather(untidy).str.normalize("NFKC").str.to_lowercase().replace(dict.fromkeys(EMPTY))
            text = text.str.replace("\u2212", "-").str.replace(rf"(\d) ?(?:{unit})$", "${1}")
            if not self._decimal_mark and len(doubtful := text.filter(text.str.contains(DOUBTFUL_COMMA))):
                raise self._doubt(doubtful[0], "comma")
            values[untidy] = parse_numbers(text, self._decimal_mark).to_numpy()
            for index in untidy[~np.isfinite(values[untidy]) & text.is_not_null().to_numpy()].tolist():
                column, row = divmod(index, len(self.lines))
                header = self.headers[self.names.index(names[column])]
                errors.setdefault(row, self.error(row, f"'{cells[index][:40]}' under {header} is not a number"))
                values[index] = np.nan
        return np.ascontiguousarray(values.reshape(len(names), -1).T), errors

    def rows(
        self,
        given: Measurement,
        skip: Iterable[str] = (),
        dates: Iterable[str] = (),
        features: Iterable[Features] | None = None,
    ) -> list[Measurement | InputError]:
        """A measurement for each row, with its known columns checked and the others, bar `skip`, kept as notes.

        `dates` names the columns that hold dates, besides `date` itself. `features` has those of each row.
        """
        skipped = set(skip)
        columns = {name: self.cells.get_column(name).to_list() for name in self.names if name not in skipped}
        errors: dict[int, InputError] = {}
        if "dpi" in columns:
            dpi, errors = self.numbers(["dpi"], unit="dpi")
            columns["dpi"] = _spelled(dpi[:, 0])
        for name in columns.keys() & {"date", *dates}:
            days = self._dates(name, cells := columns[name])
            columns[name] = [cell and days[cell] for cell in cells]
            for row, cell in enumerate(cells if None in days.values() else ()):
                if cell and not days[cell] and cell.casefold() not in EMPTY:
                    errors[row] = self.error(row, f"'{cell[:40]}' under {name} is not a whole date such as 2021-03-31")
        names, shared, files = list(columns), dict(given.columns), given.files
        rows: list[Measurement | InputError] = []
        cells_by_row = zip(*columns.values(), strict=True) if columns else repeat(())
        for line, values, measured in zip(self.lines, cells_by_row, features or repeat({}), strict=False):
            own = dict(compress(zip(names, values), values))  # noqa: B905 (a keyword would double its cost)
            item = own.get("specimen") or f"{self.file.name}, row {line}"
            rows.append(Measurement(item, files, shared | own, measured, line))
        for row, error in errors.items():
            rows[row] = error
        return rows

    def without_thousands(self, names: Sequence[str]) -> "Table":
        """For columns that run to thousands, as depths and wavelengths do: there 2.450 may well be 2450."""
        doubtful = [cells for name in names if (cells := self.cells[name]).str.contains(THOUSANDS_POINT).any()]
        # Programs that write a point between thousands separate their cells by semicolons or tabs.
        if not doubtful or (self._decimal_mark != "," and (self._decimal_mark or self.separator not in (";", "\t"))):
            return self
        if not self._decimal_mark:
            raise self._doubt(doubtful[0].filter(doubtful[0].str.contains(THOUSANDS_POINT))[0], "point")
        whole = (cells.str.replace_all(THOUSANDS_POINT, "${1}${2}${3}${4}") for cells in doubtful)
        return replace(self, cells=self.cells.with_columns(whole), stated={**self.stated, "decimal_mark": "comma"})

    def with_plain_numbers(self, names: Sequence[str]) -> "Table":
        """With the numbers in these columns spelled one way. Other text in them stays, for the kind to judge."""
        columns = []
        for name in names:
            values, errors = self.numbers([name])
            plain = _spelled(values[:, 0])
            cells = [self.cells[row, name] if row in errors else cell for row, cell in enumerate(plain)]
            columns.append(pl.Series(name, cells, pl.String))
        return replace(self, cells=self.cells.with_columns(columns))

    @property
    def decimal_word(self) -> str:
        """Its decimal mark as a user would state it; empty where nothing tells."""
        return next((word for word, mark in MARKS.items() if mark == self._decimal_mark), "")

    def _dates(self, name: str, cells: list[str | None]) -> dict[str, str | None]:
        own = [cell for cell in dict.fromkeys(cells) if cell]
        # Day and month are told apart by the whole column.
        column = self.whole_column(name) if self.whole_column and any(map(depends_on_order, own)) else own
        try:
            return read_dates(own, self.stated.get("date_order", ""), column)
        except UnstatedError as doubt:
            doubt.file, doubt.place = self.file.name, f"row {self.lines[cells.index(doubt.place)]}"
            raise

    @cached_property
    def _decimal_mark(self) -> str:
        """The mark that the table's own numbers show, or that the user stated; empty where neither tells."""
        shown = shown_mark(pl.concat(self.cells.head(2000).get_columns()))
        return shown or MARKS.get(self.stated.get("decimal_mark", "").casefold(), "")

    def _doubt(self, cell: str, mark: str) -> UnstatedError:
        cause = f"in '{cell[:40]}' the {mark} could mark decimals or thousands"
        return UnstatedError(cause, self.file.name, column="decimal_mark", choices=tuple(MARKS))


def _spelled(values: NDArray[np.float64]) -> list[str | None]:
    return [None if np.isnan(value) else f"{value:.12g}" for value in values]
