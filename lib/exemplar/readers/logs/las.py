"""LAS 1.2, 2.0 and 3.0. lasio reads the header; it would deal out the values regardless of lines."""

import io
import logging
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from exemplar.errors import InputError
from exemplar.readers.logs.curves import Column, readings
from exemplar.readers.tables import Table
from exemplar.readers.units import unit_named
from exemplar.records import File

logging.getLogger("lasio").addHandler(logging.NullHandler())

CELL = re.compile(r'"[^"]*"|\S+')
# LAS 3.0 has further sections, such as ~Core_Data, which are passed over.
SECTIONS = {
    "V": r"v",
    "W": r"w",
    "C": r"c(?![a-z]*_(?:def|dat|par))|curve|log_definition",
    "P": r"p(?![a-z]*_(?:def|dat|par))|log_parameter",
    "A": r"a|log_data",
}


def las_columns(file: File, text: str) -> list[Column]:
    """The index first, then the other curves, then each numeric parameter as a level curve."""
    import lasio

    sections = _sections(text)
    if not sections.get("C") or "A" not in sections:
        raise InputError("this LAS file lacks its ~Curve or its ~ASCII section", file.name)
    head = "\n".join(f"~{key}\n" + "\n".join(line for _, line in sections[key]) for key in "VWCP" if key in sections)
    try:
        # Given a string, lasio would open it as a path or a URL. Its 3.0 differs only in the titles, settled above.
        head = re.sub(r"(?im)^(VERS\s*\.\s*)3[.\d]*", r"\g<1>2.0", head)
        las = lasio.read(io.StringIO(head), ignore_data=True, ignore_header_errors=True)
    except Exception as error:  # On a damaged header it raises anything.
        raise InputError("the header of this LAS file is damaged", file.name) from error
    if len(las.curves) != len(sections["C"]):
        raise InputError("a line of the ~Curve section is not of the form NAME.UNIT : description", file.name)
    stated = {each.mnemonic: each for each in (*las.version, *las.well)}
    # Where the file has no start depth, lasio supplies an empty one in metres.
    start_unit = stated["STRT"].unit if "STRT" in stated and str(stated["STRT"].value) != "nan" else ""
    written = las.curves[0].unit or start_unit
    if len({unit_named(written), unit_named(start_unit)} - {""}) > 1:
        raise InputError(f"the depth curve is in {written} but the start depth in {start_unit}; correct one", file.name)

    wrapped = "WRAP" in stated and str(stated["WRAP"].value).upper() == "YES"
    rows = dict(_rows(file, sections["A"], len(las.curves), wrapped=wrapped))
    if not rows:
        raise InputError("the log has no depths", file.name)
    nulls = [stated["NULL"].value] if "NULL" in stated and not isinstance(stated["NULL"].value, str) else []

    def values(index: int) -> np.ndarray:
        cells = pl.DataFrame({"curve": [row[index] or None for row in rows.values()]}, {"curve": pl.String})
        # A logging program writes its locale's decimal mark, and none between thousands.
        mark = "comma" if cells["curve"].str.contains(",").any() else "point"
        table = Table(file, cells, [las.curves[index].mnemonic], list(rows), {"decimal_mark": mark})
        return readings(table, "curve", *nulls)

    units = [written, *(each.unit for each in las.curves[1:])]
    return [
        *(Column(each.mnemonic, units[n], each.descr, partial(values, n)) for n, each in enumerate(las.curves)),
        *(
            Column(each.mnemonic, each.unit, "", partial(np.full, len(rows), float(each.value)), parameter=True)
            for each in las.params
            if isinstance(each.value, np.number | float | int) and each.value > 0
        ),
    ]


def _sections(text: str) -> dict[str, list[tuple[int, str]]]:
    """The numbered lines of the first section of each kind, without comments."""
    sections: dict[str, list[tuple[int, str]]] = {}
    lines: list[tuple[int, str]] = []
    for number, written in enumerate(text.splitlines(), 1):
        if (line := written.strip(" \t\x1a")).startswith("~"):
            lines = []
            if key := next((key for key, title in SECTIONS.items() if re.match(title, line[1:].casefold())), None):
                sections.setdefault(key, lines)
        elif line and not line.startswith("#"):
            lines.append((number, line))
    return sections


def _rows(file: File, lines: list[tuple[int, str]], width: int, *, wrapped: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A row with a gap is refused, since it would shift all that follows."""
    row: list[str] = []
    for number, line in lines:
        cells = [cell.strip(",;") for cell in CELL.findall(line)]
        if len(cells) != width or wrapped:
            run_on = re.sub(r"(?<=\d)-", " -", line).split()  # fixed columns leave no room before a minus
            ways = () if wrapped else (line.split(separator) for separator in ";,\t")
            cells = next(([cell.strip() for cell in way] for way in ways if len(way) == width), run_on)
        row += cells
        if len(row) == width:
            yield number, row
            row = []
        elif len(row) > width or not wrapped:
            raise InputError(f"the row has {len(row)} values for {width} curves", file.name, f"row {number}")
    if row:
        raise InputError(f"the last row has {len(row)} values for {width} curves", file.name)
