"""Spectra in tables: a row each under a heading of wavelengths, or a column each beside them, below any preamble."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from exemplar.errors import InputError, UnstatedError
from exemplar.numerals import machine_number
from exemplar.readers.spectra.columns import Choice, choose, is_name
from exemplar.readers.spectra.curves import FEWEST_BANDS, Curve, Values, ratio, stated_units, with_stated
from exemplar.readers.spectra.preamble import known_headings, noted_columns
from exemplar.readers.tables import Table, column_name, find_blocks
from exemplar.readers.tables.grids import Grid, chosen_sheet, read_grids
from exemplar.readers.tables.table import THOUSANDS_POINT
from exemplar.records import File, Measurement

# As `column_name` gives them: 350.5, 350,5, x350, wl_350, 1_003,3, 350_nm, 4000_cm_1.
BAND = re.compile(
    r"(?:(?:[xra]|w|wl|wn|nm|wave[a-z]*|band)_?)?(\d+(?:_\d{3})?(?:[.,]\d+)*(?:e[-+]?\d+)?)_?(?:nm|cm_?1|1_cm|[uμ]m)?"
)
AXIS = re.compile(
    r"(?:wave_?(?:length|number)|lambda|λ|raman_shift|wellenl|(?:wave|x|wl|wn|wvl|nm|cm_1|1_cm|[uμ]m)(?:_|$))"
)
NUMERIC = r"^[-+\u2212]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?$"
ROW_COLUMNS = {"species": "label"} | {name: name for name in ("label", "specimen", "x_unit", "quantity", "instrument")}


def read_rows(given: Measurement) -> Iterator[tuple[Measurement, Curve] | InputError] | None:
    """Each row with its own columns and its spectrum; None if the spectra do not lie in rows."""
    if (blocks := find_blocks(given.file, given.columns, is_header=_heads_rows)) is None:
        return None
    table = next(blocks)
    names = [name for name in table.names if BAND.fullmatch(name)]
    if len(names) == len(table.names) and _lies_in_columns(table):
        return None
    x = _heading_axis(table, names)
    # A unit in the headings outranks one stated for the whole import, and a row's own cell outranks both.
    own = stated_units(table.headers[table.names.index(names[0])], "")
    shared = Measurement(given.item, given.files, with_stated(given.columns, own))
    return (row for block in chain([table], blocks) for row in _rows(block, names, x, shared))


def _band_text(name: str) -> str:
    found = BAND.fullmatch(name)
    return found[1].replace("_", "") if found else ""


def _heads_rows(names: list[str]) -> bool:
    bands = [text for text in map(_band_text, names) if text]
    if len(bands) < FEWEST_BANDS or (AXIS.match(names[0]) and not _band_text(names[0]) and names[0] != "x_unit"):
        return False
    try:
        x = np.array([machine_number(re.sub(r"[.,](?=.*[.,])", "", text)) for text in bands])
    except InputError:
        return False
    if x[0] <= 1 and (np.diff(x) == 1).all():  # numbered, not measured
        return False
    if {"label", "specimen"} & set(names):
        return len(set(x)) > 0.9 * len(x)
    steps = np.abs(np.diff(x))
    # A row of values that happens to run one way begins with a leap from its own wavelength.
    return _runs_one_way(x) == 1 and steps[0] < 3 * np.median(steps)


def _lies_in_columns(table: Table) -> bool:
    first = table.numbers(table.names[:1])[0][:, 0]
    return len(first) > len(table.names) and _runs_one_way(first) == 1


def _runs_one_way(x: Values) -> float:
    steps = np.diff(x[np.isfinite(x)])
    return float(max((steps > 0).mean(), (steps < 0).mean())) if len(steps) else 0.0


def _heading_axis(table: Table, names: list[str]) -> Values:
    headings = pl.DataFrame({"x": [_band_text(name) for name in names]})
    axis = Table(table.file, headings, ["the wavelengths"], [1] * len(names), table.stated, table.separator)
    if headings["x"].str.contains(rf",|{THOUSANDS_POINT}").any():  # then the values below may settle the mark
        axis = replace(axis, stated={**table.stated, "decimal_mark": table.decimal_word})
    x = axis.without_thousands(["x"]).numbers(["x"])[0][:, 0]
    if not np.isfinite(x).all():
        raise InputError(f"the heading '{names[int(np.isnan(x).argmax())]}' is not a wavelength", table.file.name)
    return x


def _rows(
    table: Table, names: list[str], x: Values, given: Measurement
) -> Iterator[tuple[Measurement, Curve] | InputError]:
    values, errors = table.numbers(names)
    for index, row in enumerate(table.rows(given, skip=names)):
        if isinstance(row, Measurement) and given.columns.get("override") == "yes":
            row = replace(row, columns=with_stated(given.columns, row.columns))
        yield row if isinstance(row, InputError) else errors.get(index) or (row, Curve(x, values[index]))


def read_columns(file: File, stated: Mapping[str, str]) -> list[Curve | InputError]:
    """A curve for each column of values. Those that are no spectra are marked, so that all keep their numbers."""
    grids = (grid.whole() for grid in read_grids(file, stated))
    found = {grid.sheet: (grid, span) for grid in grids if (span := _numeric_span(grid))}
    if not found:
        cause = "no spectrum was found: it needs a heading row of wavelengths, or a first column of them"
        raise InputError(cause, file.name)
    grid, (top, bottom) = chosen_sheet(found, file, stated, "spectra")
    body, before = grid.cells[top:bottom], grid.cells[max(0, top - 200) : top].rows()
    filled = [index for index, cells in enumerate(body.get_columns()) if cells.null_count() < len(cells)]
    above = [[row[index] or "" for index in filled] for row in before]
    preamble = "\n".join((" " if grid.separator == " " else "\t").join(filter(None, row)) for row in before)
    # A row that labels every column, and not a line of the preamble such as "Instrument, X".
    keyed = {
        key: row for row in above if (key := ROW_COLUMNS.get(column_name(row[0]))) and (key == "label" or all(row[:3]))
    }
    headings = _headings([row for row in above[-3:] if row not in keyed.values() and any(row[1:])], len(filled))
    headings = known_headings(preamble, headings) or headings
    axes = [index for index, heading in enumerate(headings) if AXIS.match(column_name(heading))] or [0]
    shown = [heading or f"column {index + 1}" for index, heading in zip(filled, headings, strict=True)]
    table = Table(file, body[:, filled], shown, grid.lines[top:bottom], stated, grid.separator)
    _check_commas(table)
    table = table.without_thousands([table.names[index] for index in axes])
    values, faults = zip(*(_column(table, name) for name in table.names), strict=True)
    curves = list[Curve | InputError]()
    if (
        len(axes) == 1
        and len(values) > 2
        and not headings[0]
        and _counts_rows(values[0])
        and _runs_one_way(values[1]) == 1
    ):
        axes = [1]  # after the number of each pixel
        curves.append(Curve(values[0], values[1], auxiliary=True))  # stored parts count this column
    for index in axes:
        if fault := faults[index]:
            raise fault
        if _runs_one_way(values[index]) < 0.9:
            raise InputError(f"the wavelengths under {shown[index]} neither rise nor fall", file.name)
    measured = [
        n for n, each in enumerate(values) if n not in axes and np.isfinite(each).any() and not _counts_rows(each)
    ]
    if len(measured) > 1 and not AXIS.match(column_name(headings[axes[0]])) and _counts_rows(values[axes[0]]):
        raise InputError("its first column numbers the rows, and no other is headed as wavelengths", file.name)
    if not measured:
        raise next(filter(None, faults), InputError("it holds no single spectrum", file.name))
    try:
        listed = {index: headings[index] for index in measured}
        choice = Choice(measured) if "label" in keyed else choose(listed, values, stated, preamble=top > len(keyed))
    except UnstatedError as doubt:
        doubt.file = file.name
        raise

    noted, chosen = noted_columns(preamble), set(choice.spectra)
    for index in measured:
        axis, y = max((each for each in axes if each < index), default=axes[0]), values[index]
        own = noted | stated_units(headings[axis], "" if choice.reference else headings[index])
        if choice.reference:
            y = ratio(y, values[choice.reference], values[choice.dark] if choice.dark else 0)
        if len(chosen) > 1 and "label" not in stated and is_name(headings[index]):
            own["label"] = headings[index]
        own |= {key: row[index] for key, row in keyed.items() if row[index]}
        curve = Curve(values[axis], y, own, headings[index], auxiliary=index not in chosen)
        curves.append(curve if curve.auxiliary else faults[index] or curve)
    names = (each.columns.get(name, "") for each in curves if isinstance(each, Curve) for name in ("label", "specimen"))
    grid.decoding.confirm(names, file.name)
    return curves


def _headings(rows: list[list[str]], width: int) -> list[str]:
    """From the last rows above the numbers: the one that names an axis with those under it, or else the last."""
    first = next((n for n, row in enumerate(rows) if any(AXIS.match(column_name(cell)) for cell in row)), len(rows) - 1)
    return [" ".join(filter(None, cells)) for cells in zip(*rows[first:], strict=True)] or [""] * width


def _column(table: Table, name: str) -> tuple[Values, InputError | None]:
    values, errors = table.numbers([name])
    return values[:, 0], errors[min(errors)] if errors else None


def _check_commas(table: Table) -> None:
    """Where commas mark both cells and decimals, 400,5,0,042 looks like four whole numbers."""
    if table.separator != "," or len(table.names) < 3:
        return
    cells = pl.concat(table.cells.head(2000).get_columns()[1:])
    if not cells.str.contains("[.,]").any() and cells.str.contains(r"^0\d").any():
        cause = "its commas seem to mark both cells and decimals; save it with semicolons or with decimal points"
        raise InputError(cause, table.file.name)


def _counts_rows(values: Values) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _numeric_span(grid: Grid) -> tuple[int, int] | None:
    """From the first three rows running that begin with a number and go on, to the last such row."""
    cells = pl.concat_list(pl.all()).list.drop_nulls()
    first = cells.list.first().str.normalize("NFKC")
    numeric = grid.cells.select(first.str.contains(NUMERIC) & (cells.list.len() > 1)).to_numpy()[:, 0]
    starts = np.flatnonzero(numeric[:-2] & numeric[1:-1] & numeric[2:])
    return (int(starts[0]), int(np.flatnonzero(numeric)[-1]) + 1) if len(starts) else None
