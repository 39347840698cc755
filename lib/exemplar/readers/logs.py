"""A well's caliper and gamma-ray logs from a LAS file or a table, and its formation tops. Depths come in metres."""

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.encodings import start_of
from exemplar.readers.grids import WORKBOOK_STARTS, read_grid, read_text
from exemplar.readers.tables import SUMMARIES, Table, column_name, find_table
from exemplar.readers.units import DEEPEST_M, METRES, UNIT, unit_named
from exemplar.records import File

MAX_LAS_BYTES = 100_000_000
MAX_TOPS = 2000
# The usual mnemonics, the most trusted first. A run number may follow.
CURVES = {
    "caliper": ("CALI", "CAL", "CALIPER", "HCAL", "CALX", "CALS", "LCAL", "UCAV", "HD", "C1"),
    "gamma": ("GR", "GAMMA", "GAMMA_RAY", "GAM", "SGR", "HSGR", "ECGR", "GRC", "GRD", "GR_EDTC", "GR_ARC", "CGR"),
    "bit_size": ("BS", "BIT", "BITSIZE", "BIT_SIZE"),
}
NULLS = (-999.25, -999.0, -9999.0, -9999.25)  # often used whatever the header says
HEADING = re.compile(r"(?s)(.*?)\s*(?:[(\[](.*)[)\]])?")  # a name and its unit
DEPTH_HEADING = re.compile(rf"(?:dept|depth|md|depth_md)(?:_({UNIT}|f))?")
NOT_ALONG = "tvd|vertical|subsea|elevation|base|bottom|thick|twt|time"
CELL = re.compile(r'"[^"]*"|\S+')


@dataclass(frozen=True)
class Curve:
    mnemonic: str
    unit: str
    values: NDArray[np.float64]  # NaN where the tool gave no reading


@dataclass(frozen=True)
class Log:
    depths_m: NDArray[np.float64]  # ascending
    curves: dict[str, Curve]  # by the keys of CURVES; at least a caliper or a gamma ray


@dataclass(frozen=True)
class Top:
    formation: str
    depth_m: float


def read_log(file: File, *, unit: str = "") -> Log:
    """`unit` (m or ft) is used only where the file states none."""
    if file.path.stat().st_size > MAX_LAS_BYTES:
        raise InputError(f"a log may hold at most {MAX_LAS_BYTES // 1_000_000} MB; export fewer curves", file.name)
    text = "" if start_of(file.path).startswith(WORKBOOK_STARTS) else read_text(file)
    depth, *others = _las_curves(file, text) if re.search(r"(?:^|[\r\n])[ \t]*~", text) else _table_curves(file)
    curves = {
        role: each
        for role, names in CURVES.items()
        for name in reversed(names)
        for each in reversed(others)
        if _is_curve(each.mnemonic, name) and np.isfinite(each.values).any()
    }
    if not curves.keys() & {"caliper", "gamma"}:
        held = ", ".join(each.mnemonic for each in (depth, *others[:19]))
        raise InputError(f"the log has no caliper (CALI) or gamma ray (GR) readings; its curves are {held}", file.name)
    if depth.unit and not unit_named(depth.unit):
        raise InputError(f"the log must run by depth in metres or feet, not by '{depth.unit}'", file.name)
    scale = _metres(unit_named(depth.unit) or unit, file)
    order = np.argsort(depth.values, kind="stable")
    order = order[np.isfinite(depth.values[order])]
    if not order.size:
        raise InputError("the log has no depths", file.name)
    return Log(
        depth.values[order] * scale, {role: replace(each, values=each.values[order]) for role, each in curves.items()}
    )


def _las_curves(file: File, text: str) -> list[Curve]:
    """The depth first. Only it and the known curves have values."""
    import lasio

    lines = text.splitlines()
    start = next((number for number, line in enumerate(lines, 1) if line.lstrip()[:2] in ("~A", "~a")), 0)
    head = re.sub(r"(?m)^[ \t]*~\w", lambda title: title[0].upper(), "\n".join(lines[: start or None]))
    try:
        # Given a string, lasio would open it as a path or a URL.
        las = lasio.read(io.StringIO(head), ignore_data=True)
    except Exception as error:  # On a damaged header it raises anything.
        cause = str(error).strip("'\" \n").rpartition("\n")[2][:120]
        raise InputError(f"this is not a LAS file that can be read ({cause})", file.name) from error
    if not start or not las.curves:
        raise InputError("this LAS file lacks its ~Curve or its ~ASCII section", file.name)
    stated = {each.mnemonic: each for each in (*las.version, *las.well)}
    # Where the file has no start depth, lasio supplies an empty one in metres.
    start_unit = stated["STRT"].unit if "STRT" in stated and str(stated["STRT"].value) != "nan" else ""
    written = las.curves[0].unit or start_unit
    if len({unit_named(written), unit_named(start_unit)} - {""}) > 1:
        raise InputError(f"the depth curve is in {written} but the start depth in {start_unit}; correct one", file.name)

    names = [each.mnemonic for each in las.curves]
    wanted = [index for index, name in enumerate(names) if not index or _is_known(name)]
    wrapped = "WRAP" in stated and str(stated["WRAP"].value).upper() == "YES"
    numbers, rows = [], []
    for number, row in _las_rows(file, lines, start, len(names), wrapped=wrapped):
        numbers.append(number)
        rows.append([row[index].replace(",", ".") or None for index in wanted])
    if not rows:
        raise InputError("the log has no depths", file.name)
    cells = pl.DataFrame(rows, dict.fromkeys(map(str, wanted), pl.String), orient="row")
    table = Table(file, cells, [names[index] for index in wanted], numbers, {})
    null = stated["NULL"].value if "NULL" in stated else ""
    values = {index: _readings(table, str(index), *([] if isinstance(null, str) else [null])) for index in wanted}
    units = [written, *(each.unit for each in las.curves[1:])]
    return [Curve(name, units[index], values.get(index, np.empty(0))) for index, name in enumerate(names)]


def _las_rows(
    file: File, lines: list[str], start: int, width: int, *, wrapped: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. lasio would deal out the values regardless of lines, so that one gap shifts the rest."""
    row: list[str] = []
    for number, line in enumerate(lines[start:], start + 1):
        if not (line := line.strip(" \t\x1a")) or line.startswith("#"):
            continue
        if line.startswith("~"):
            break
        cells = [cell.strip(",;") for cell in CELL.findall(line)]
        if len(cells) != width or wrapped:
            run_on = re.sub(r"(?<=\d)-", " -", line).split()  # fixed columns leave no room before a minus
            ways = () if wrapped else (line.split(";"), line.split(","))
            cells = next(([cell.strip() for cell in way] for way in ways if len(way) == width), run_on)
        row += cells
        if len(row) == width:
            yield number, row
            row = []
        elif len(row) > width or not wrapped:
            raise InputError(f"the row has {len(row)} values for {width} curves", file.name, f"row {number}")
    if row:
        raise InputError(f"the last row has {len(row)} values for {width} curves", file.name)


def _table_curves(file: File) -> list[Curve]:
    """As `_las_curves`, from a column for each curve. Units follow the names in brackets, or fill the next row."""
    table = find_table(file, {}, is_header=lambda names: len(names) > 1 and any(map(DEPTH_HEADING.fullmatch, names)))
    if table is None:
        raise InputError("this is not a LAS file, nor a table with a column of depths", file.name)
    below = [(cell or "").strip("()[]") for cell in table.cells.row(0)]
    if len(table.lines) > 1 and not re.search(r"(?m)^[-+.,]?\d", "\n".join(below)):
        table = replace(table, cells=table.cells.slice(1), lines=table.lines[1:])
    else:
        below = [""] * len(below)
    depths, curves = [], []
    for name, header, unit in zip(table.names, table.headers, below, strict=True):
        written = HEADING.fullmatch(header)
        assert written is not None
        mnemonic, unit = column_name(written[1]).upper(), written[2] or unit
        if depth := DEPTH_HEADING.fullmatch(name):
            depths.append(Curve(mnemonic, depth[1] or unit, _readings(table, name, depths=True)))
        else:
            curves.append(Curve(mnemonic, unit, _readings(table, name) if _is_known(mnemonic) else np.empty(0)))
    return [depths[0], *curves]


def _is_curve(mnemonic: str, name: str) -> bool:
    return bool(re.fullmatch(rf"{name}([:_]?\d)?", mnemonic.upper()))


def _is_known(mnemonic: str) -> bool:
    return any(_is_curve(mnemonic, name) for names in CURVES.values() for name in names)


def read_tops(file: File, *, unit: str = "") -> list[Top]:
    """A name and a depth a row, shallowest first. Headings are optional; `unit` is used where nothing states one."""
    grid = read_grid(file)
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
    values = _readings(table, table.names[depth], depths=True)
    unit = next(filter(None, (unit_named(word.removesuffix("md")) for word in names[depth].split("_"))), unit)
    tops = []
    for number, (row, value) in enumerate(zip(rows[first:], values, strict=True)):
        # A formation that this well did not meet has no depth.
        if np.isnan(value) or column_name(row[name] or "") in SUMMARIES:
            continue
        metres = value * _metres(unit_named(row[depth].lstrip("0123456789., ")) or unit, file)
        if not 0 <= metres <= DEEPEST_M:
            raise table.error(number, f"{row[depth]} is not a depth in a well")
        tops.append(Top(row[name] or "", float(metres)))
    return sorted(tops, key=lambda top: top.depth_m)


def _readings(table: Table, name: str, *nulls: float, depths: bool = False) -> NDArray[np.float64]:
    """A column's numbers, NaN where there is none."""
    try:
        values, errors = (table.without_thousands([name]) if depths else table).numbers([name])
    except UnstatedError as doubt:  # an examination has no option that could answer it
        raise InputError(f"{doubt.cause}; write thousands unmarked, and decimals as in 2.4500", doubt.file) from None
    if errors:
        raise errors[min(errors)]
    return np.where(np.isin(values[:, 0], (*NULLS, *nulls)), np.nan, values[:, 0])


def _metres(unit: str, file: File) -> float:
    if not unit:
        cause = "nothing says whether these depths are in metres or feet"
        raise UnstatedError(cause, file.name, column="log_unit", choices=tuple(METRES))
    return METRES[unit]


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
