"""A well's formation tops, from a table with or without headings."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from exemplar.errors import InputError
from exemplar.readers.logs.curves import metres, readings
from exemplar.readers.tables import Table, column_name
from exemplar.readers.tables.grids import read_grids
from exemplar.readers.tables.headings import SUMMARIES
from exemplar.readers.units import DEEPEST_M, UNIT, unit_named
from exemplar.records import File

MAX_TOPS = 2000
NOT_ALONG = "tvd|vertical|subsea|elevation|base|bottom|thick|twt|time"


@dataclass(frozen=True)
class Top:
    formation: str
    depth_m: float


def read_tops(file: File, *, unit: str = "") -> list[Top]:
    """A name and a depth a row, shallowest first. Headings are optional; `unit` is used where nothing states one."""
    grid = read_grids(file, {})[0]
    if grid.cells.height > MAX_TOPS:
        raise InputError(f"a table of tops may hold at most {MAX_TOPS:,} rows", file.name)
    rows = grid.cells.rows()
    # A title may hold a name and a number too, as in "Rig floor, 25".
    head = next((index for index, row in enumerate(rows) if _known_headings(row) > 1 and not _names_a_depth(row)), 0)
    first = next((index for index in range(head, len(rows)) if _names_a_depth(rows[index])), None)
    if first is None:
        raise InputError("no row holds a formation's name and the depth of its top", file.name)
    above = [index for index, row in enumerate(rows[:first]) if _is_heading(row)][-2:]
    stacked = zip(*(rows[index] for index in above), strict=True)
    headers = [" ".join(filter(None, cells)) for cells in stacked] or [""] * grid.cells.width
    names = [column_name(header) for header in headers]
    textual = [index for index, cell in enumerate(rows[first]) if cell and not _is_depth(cell)]
    numeric = [n for n in range(len(names)) if n not in textual and any(_is_depth(row[n]) for row in rows[first:])]
    # Logs and cuttings go by depth along the hole, so a vertical depth would misplace every top.
    along = [index for index in numeric if not re.search(NOT_ALONG, names[index])]
    depth = _column(along, names, ("(^|_)md|measured", "top", "depth"), "the measured depth of each top", file)
    name = _column(textual, names, ("formation|surface|horizon|pick|marker|strat|zone", "name|top"), "the name", file)
    for index, header in enumerate(names):
        if "well" in header and index != name and len({row[index] for row in rows[first:]} - {None}) > 1:
            raise InputError("the table holds several wells; keep the rows of this one", file.name)

    first = above[-1] + 1 if above else first  # so that a faulty first row is not passed over
    body = grid.cells.slice(first)
    bare = body.with_columns(body[:, depth].str.replace(rf"(?i)(\d)\s*{UNIT}$", "${1}"))
    table = Table(file, bare, [header or "depth" for header in headers], grid.lines[first:], {}, grid.separator)
    values = readings(table, table.names[depth], depths=True)
    unit = next(filter(None, (unit_named(word.removesuffix("md")) for word in names[depth].split("_"))), unit)
    tops = []
    for number, (row, value) in enumerate(zip(rows[first:], values, strict=True)):
        # A formation that this well did not meet has no depth.
        if np.isnan(value) or column_name(row[name] or "") in SUMMARIES:
            continue
        depth_m = value * metres(unit_named(row[depth].lstrip("0123456789., ")) or unit, file)
        if not 0 <= depth_m <= DEEPEST_M:
            raise table.error(number, f"{row[depth]} is not a depth in a well")
        tops.append(Top(row[name] or "", float(depth_m)))
    return sorted(tops, key=lambda top: top.depth_m)


def _is_depth(cell: str | None) -> bool:
    text = unicodedata.normalize("NFKC", cell or "")
    return bool(re.fullmatch(rf"(?i)[-+]?\d[\d.,' \u2019]*(e[-+]?\d+)?({UNIT})?", text))


def _is_heading(row: tuple[str | None, ...]) -> bool:
    """A row of headings, or of their units."""
    names = [column_name(cell) for cell in row if cell]
    return (_known_headings(row) > 0 and len(names) > 1) or all(map(unit_named, names))


def _known_headings(row: tuple[str | None, ...]) -> int:
    known = r"(^|_)(depth|top|md|tvd\w*|measured|formation|name)(_|$)"
    return sum(bool(re.search(known, column_name(cell))) for cell in row if cell)


def _names_a_depth(row: tuple[str | None, ...]) -> bool:
    return any(map(_is_depth, row)) and any(cell and not _is_depth(cell) for cell in row)


def _column(among: list[int], names: list[str], patterns: tuple[str, ...], holds: str, file: File) -> int:
    for pattern in patterns:
        for index in among:
            if re.search(pattern, names[index]) and "well" not in names[index]:
                return index
    if len(among) != 1:
        raise InputError(
            f"it is unclear which column holds {holds}; head them formation and top_m or top_ft", file.name
        )
    return among[0]
