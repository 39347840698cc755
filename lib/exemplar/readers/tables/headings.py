"""Headings as code knows them, and the rows around a table that are no data."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from exemplar.readers.names import column_name
from exemplar.readers.units import UNIT

# Gives a heading as a kind knows it, from its name and the unit that stands under it.
Rename = Callable[[str, str], str]

# Each stands for the known column only where the table lacks that column.
ALIASES = {
    "label": ("lot", "species", "writer", "source", "product_code"),
    "specimen": ("specimen_id", "sample_id"),
    "date": ("production_date", "manufacturing_date", "manufacture_date", "date_of_manufacture"),
    "instrument": ("instrument_id", "instrument_name", "scanner", "camera", "spectrometer"),
    "file": ("file_name", "filename"),
    "dpi": ("resolution_dpi",),
    "um_per_px": ("μm_per_px", "μm_px", "um_px", "μm_pixel", "um_pixel", "μm_per_pixel", "um_per_pixel"),
}
SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")
UNIT_CELL = re.compile(rf"(?i)[(\[]?(mm|°|o|deg|degrees?|dpi|{UNIT}|-|a\.?u\.?|%|yyyy-mm-dd)[)\]]?")
MOST_FOOTERS = 10  # rows


def column_names(headers: Sequence[str | None], rename: Rename | None = None) -> list[str]:
    names = [column_name(header or "") for header in headers]
    for index, name in enumerate(names if rename else ()):
        if rename and (usual := rename(name, "")) not in names:
            names[index] = usual
    for known, aliases in ALIASES.items():
        if known not in names and (alias := next((each for each in aliases if each in names), None)):
            names[names.index(alias)] = known
    return names


def is_decoration(body: pl.DataFrame, headers: Sequence[str | None], *, first: bool, last: bool) -> pl.Series:
    """Rules, comments and repeated headings; units atop the `first` block; totals and footers in the `last`."""
    found = np.zeros(body.height, dtype=bool)
    if not body.height:
        return pl.Series(found)
    lead = body.to_series()
    lead = body.select(pl.coalesce(pl.all())).to_series() if lead.null_count() else lead
    for index in (lead.str.contains(r"^[-=_*#`]") | (lead == next(filter(None, headers)))).arg_true():
        cells = [cell for cell in body.row(index) if cell]
        found[index] = (
            cells == [header for header in headers if header]
            or all(re.fullmatch(r"[-=_*+`]+", cell) for cell in cells)
            or (cells[0].startswith("# ") and not any(re.fullmatch(r"[-\d.,]+", cell) for cell in cells[1:]))
        )
    found[0] |= first and all(UNIT_CELL.fullmatch(cell) for cell in body.row(0) if cell)
    names = column_names(headers) if last else []
    for index in range(body.height - 1, max(0, body.height - MOST_FOOTERS), -1) if last else ():
        if not (found[index] or _is_footer(body.row(index), names)):
            break
        found[index] = True
    return pl.Series(found)


def _is_footer(row: Sequence[str | None], names: list[str]) -> bool:
    """Totals, or a remark by itself such as "Exported on 3 March". A file's name by itself is a row of data."""
    (column, text), *others = [(index, cell) for index, cell in enumerate(row) if cell]
    if text.casefold().rstrip(":") in SUMMARIES:
        return True
    remark = not others and len(names) > 2 and names[column : column + 1] != ["file"]
    return remark and bool(re.search(r"[^\W\d].*[ :]|^[>/#]|(?i:^end$)", text))
