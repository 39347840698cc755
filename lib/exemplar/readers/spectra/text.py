"""Spectra in tables: a row each under a heading of wavelengths, or a column each beside them, below any preamble."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from exemplar.errors import InputError
from exemplar.readers.grids import Grid, chosen_sheet, read_grids
from exemplar.readers.spectra.curves import FEWEST_BANDS, QUANTITIES, Curve, Values, spelled, stated_units
from exemplar.readers.tables import THOUSANDS_POINT, Table, column_name, find_table
from exemplar.records import File, Measurement

# As `column_name` gives them: 350.5, 350,5, x350, wl_350, 1_003,3, 350_nm, 4000_cm_1.
BAND = re.compile(
    r"(?:(?:[xra]|w|wl|wn|nm|wave[a-z]*|band)_?)?(\d+(?:_\d{3})?(?:[.,]\d+)*(?:e[-+]?\d+)?)_?(?:nm|cm_?1|1_cm|[uμ]m)?"
)
AXIS = re.compile(r"(?:wave_?(?:length|number)|lambda|λ|raman_shift|wellenl|(?:x|wl|wn|wvl|nm|cm_1|1_cm|[uμ]m)(?:_|$))")
NUMERIC = r"^[-+\u2212]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?$"
ROW_COLUMNS = {"label": "label", "species": "label", "specimen": "specimen", "x_unit": "x_unit", "quantity": "quantity"}
GENERIC = re.compile(r"(?:y|value|spectrum|column|col|sample|scan)?_?\d*")
AUXILIARY = re.compile(
    r"(?:sd|std|st_?dev|std_dev|standard_deviation|error|uncertainty|sigma|dark|white|reference|background|baseline)"
    r"(?:_counts)?"
)


def read_rows(given: Measurement) -> Iterator[tuple[Measurement, Curve] | InputError] | None:
    """Each row with its own columns and its spectrum; None if the spectra do not lie in rows."""
    table = find_table(given.file, given.columns, is_header=_heads_rows)
    if table is None:
        return None
    names = [name for name in table.names if BAND.fullmatch(name)]
    if len(names) == len(table.names) and _lies_in_columns(table):
        return None
    return _rows(table, names, given)


def _band_text(name: str) -> str:
    found = BAND.fullmatch(name)
    return found[1].replace("_", "") if found else ""


def _heads_rows(names: list[str]) -> bool:
    bands = [text for text in map(_band_text, names) if text]
    if len(bands) < FEWEST_BANDS or (AXIS.match(names[0]) and not _band_text(names[0]) and names[0] != "x_unit"):
        return False
    x = np.array([float(re.sub(r"[.,](?=.*[.,])", "", text).replace(",", ".")) for text in bands])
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


def _rows(table: Table, names: list[str], given: Measurement) -> Iterator[tuple[Measurement, Curve] | InputError]:
    headings = pl.DataFrame({"x": [_band_text(name) for name in names]})
    heading = table.headers[table.names.index(names[0])]
    axis = Table(table.file, headings, ["the wavelengths"], [1] * len(names), table.stated, table.separator)
    if headings["x"].str.contains(rf",|{THOUSANDS_POINT}").any():  # then the values below may settle the mark
        axis = replace(axis, stated={**table.stated, "decimal_mark": table.decimal_word})
    x = axis.without_thousands(["x"]).numbers(["x"])[0][:, 0]
    if not np.isfinite(x).all():
        raise InputError(f"the heading '{names[int(np.isnan(x).argmax())]}' is not a wavelength", table.file.name)
    values, errors = table.numbers(names)
    # A unit in the headings outranks one stated for the whole import, and a row's own cell outranks both.
    shared = Measurement(given.item, given.files, {**given.columns, **stated_units(heading, "")})
    for index, row in enumerate(table.rows(shared, skip=names)):
        yield row if isinstance(row, InputError) else errors.get(index) or (row, Curve(x, values[index]))


def read_columns(file: File, stated: Mapping[str, str]) -> list[Curve | InputError]:
    found = {grid.sheet: (grid, span) for grid in read_grids(file) if (span := _numeric_span(grid))}
    if not found:
        raise InputError(
            "no spectrum was found: it needs a heading row of wavelengths, or a first column of them", file.name
        )
    grid, (top, bottom) = chosen_sheet(found, file, stated, "spectra")
    body = grid.cells[top:bottom]
    filled = [index for index, cells in enumerate(body.get_columns()) if cells.null_count() < len(cells)]
    above = [[row[index] or "" for index in filled] for row in grid.cells[max(0, top - 100) : top].iter_rows()]
    keyed = {key: row for row in above if (key := ROW_COLUMNS.get(column_name(row[0])))}
    heads = [row for row in above[-3:] if row not in keyed.values() and any(row[1:])]
    axes = {index for row in heads for index, cell in enumerate(row) if AXIS.match(column_name(cell))} or {0}
    heads = [row for row in heads if AXIS.match(column_name(row[min(axes)]))] or heads[-1:]
    headings = [" ".join(filter(None, cells)) for cells in zip(*heads, strict=True)] or [""] * len(filled)
    shown = [heading or f"column {index + 1}" for index, heading in zip(filled, headings, strict=True)]
    table = Table(file, body[:, filled], shown, grid.lines[top:bottom], stated, grid.separator)
    _check_commas(table)
    table = table.without_thousands([table.names[index] for index in axes])

    columns = [table.numbers([name]) for name in table.names]
    for index in sorted(axes):
        values, errors = columns[index]
        if errors:
            raise errors[min(errors)]
        if _runs_one_way(values[:, 0]) < 0.9:
            raise InputError(f"the wavelengths under {shown[index]} neither rise nor fall", file.name)
    spectra = [index for index, (values, _) in enumerate(columns) if index not in axes and _is_measured(values[:, 0])]
    if not spectra and (errors := next((errors for _, errors in columns if errors), {})):
        raise errors[min(errors)]
    has_result = any(spelled(headings[index], QUANTITIES) for index in spectra)

    noted = stated_units(_noted(above, "xunits"), _noted(above, "yunits"))
    curves: list[Curve | InputError] = []
    for index in spectra:
        axis = max((each for each in axes if each < index), default=min(axes))
        (x, _), (y, errors) = columns[axis], columns[index]
        own = noted | stated_units(headings[axis], headings[index])
        if len(spectra) > 1 and "label" not in stated and _is_name(headings[index]):
            own["label"] = headings[index]
        own |= {key: row[index] for key, row in keyed.items() if row[index]}
        auxiliary = has_result and bool(AUXILIARY.fullmatch(column_name(headings[index])))
        curve = Curve(x[:, 0], y[:, 0], own, headings[index], auxiliary)
        curves.append(errors[min(errors)] if errors and not auxiliary else curve)
    return curves


def _check_commas(table: Table) -> None:
    """Where commas mark both cells and decimals, 400,5,0,042 looks like four whole numbers."""
    if table.separator != "," or len(table.names) < 3:
        return
    cells = pl.concat(table.cells.head(2000).get_columns()[1:])
    if not cells.str.contains("[.,]").any() and cells.str.contains(r"^0\d").any():
        cause = "its commas seem to mark both cells and decimals; save it with semicolons or with decimal points"
        raise InputError(cause, table.file.name)


def _is_measured(values: Values) -> bool:
    """Not a column of remarks, nor one that numbers the rows."""
    return bool(np.isfinite(values).any()) and not (values[0] in (0, 1) and (np.diff(values) == 1).all())


def _numeric_span(grid: Grid) -> tuple[int, int] | None:
    """From the first three rows running that begin with a number and go on, to the last such row."""
    cells = pl.concat_list(pl.all()).list.drop_nulls()
    first = cells.list.first().str.normalize("NFKC")
    numeric = grid.cells.select(first.str.contains(NUMERIC) & (cells.list.len() > 1)).to_numpy()[:, 0]
    starts = np.flatnonzero(numeric[:-2] & numeric[1:-1] & numeric[2:])
    return (int(starts[0]), int(np.flatnonzero(numeric)[-1]) + 1) if len(starts) else None


def _noted(preamble: Sequence[Sequence[str]], key: str) -> str:
    """The value of a line such as "XUNITS 1/CM"."""
    lines = (re.match(rf"(?i)\W*{key[0]} ?{key[1:]}\W*(.*)", " ".join(row)) for row in preamble)
    return next((line[1] for line in lines if line), "")


def _is_name(heading: str) -> bool:
    return not spelled(heading, QUANTITIES) and not GENERIC.fullmatch(column_name(heading))
