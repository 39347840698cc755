"""A well's caliper and gamma-ray logs from a LAS file, and its formation tops from a table. Depths come in metres."""

import io
import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.grids import read_grid, read_text
from exemplar.readers.tables import SUMMARIES, Table, column_name
from exemplar.readers.units import DEEPEST_M, METRES, UNIT, unit_named
from exemplar.records import File

MAX_LAS_BYTES = 100_000_000
MAX_TOPS = 2000
# The usual mnemonics, the most trusted first. A run number may follow.
CURVES = {
    "caliper": ("CALI", "CAL", "CALIPER", "HCAL", "CALX", "CALS", "LCAL", "UCAV", "HD", "C1"),
    "gamma": ("GR", "GAMMA", "GAM", "SGR", "HSGR", "ECGR", "GRC", "GRD", "GR_EDTC", "GR_ARC", "CGR"),
    "bit_size": ("BS", "BIT", "BITSIZE", "BIT_SIZE"),
}
NULLS = (-999.25, -999.0, -9999.0, -9999.25)  # often used whatever the header says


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
    import lasio
    from lasio.exceptions import LASDataError, LASHeaderError

    if file.path.stat().st_size > MAX_LAS_BYTES:
        raise InputError(f"a log may hold at most {MAX_LAS_BYTES // 1_000_000} MB; export fewer curves", file.name)
    try:
        # Given a string, lasio would open it as a path or a URL.
        las = lasio.read(io.StringIO(read_text(file), newline=None))
        depths = np.asarray(las.index, dtype=np.float64)
        curves = {
            role: Curve(each.mnemonic, each.unit, np.asarray(each.data, dtype=np.float64))
            for role, names in CURVES.items()
            for name in reversed(names)
            for each in reversed(las.curves[1:])
            if re.fullmatch(rf"{name}([:_]?\d)?", each.mnemonic.upper()) and _readings(each.data).any()
        }
    except (LASDataError, LASHeaderError, LookupError, ValueError, TypeError, OSError) as error:
        cause = str(error).strip("'\" \n").rpartition("\n")[2][:120]
        raise InputError(f"this is not a LAS file that can be read ({cause})", file.name) from error
    if not curves.keys() & {"caliper", "gamma"}:
        held = ", ".join(each.mnemonic for each in las.curves[:20])
        raise InputError(f"the log has no caliper (CALI) or gamma ray (GR) readings; its curves are {held}", file.name)
    # Where the file has no start depth, lasio supplies an empty one in metres.
    starts = [each.unit for each in las.well if each.mnemonic == "STRT" and str(each.value) != "nan"]
    written = las.curves[0].unit or "".join(starts)
    if len({unit_named(each) for each in (written, *starts)} - {""}) > 1:
        raise InputError(f"the depth curve is in {written} but the start depth in {starts[0]}; correct one", file.name)
    if written and not unit_named(written):
        raise InputError(f"the log must run by depth in metres or feet, not by '{written}'", file.name)
    scale = _metres(unit_named(written) or unit, file)
    order = np.argsort(depths, kind="stable")
    order = order[_readings(depths[order])]
    if not order.size:
        raise InputError("the log has no depths", file.name)
    return Log(
        depths[order] * scale,
        {
            role: Curve(each.mnemonic, each.unit, np.where(_readings(each.values), each.values, np.nan)[order])
            for role, each in curves.items()
        },
    )


def read_tops(file: File, *, unit: str = "") -> list[Top]:
    """A name and a depth a row, shallowest first. Headings are optional; `unit` is used where nothing states one."""
    grid = read_grid(file)
    if grid.cells.height > MAX_TOPS:
        raise InputError(f"a table of tops may hold at most {MAX_TOPS:,} rows", file.name)
    rows = grid.cells.rows()
    first = next((index for index, row in enumerate(rows) if _names_a_depth(row)), None)
    if first is None:
        raise InputError("no row holds a formation's name and the depth of its top", file.name)
    above = [index for index, row in enumerate(rows[:first]) if _is_heading(row)][-2:]
    stacked = zip(*(rows[index] for index in above), strict=True)
    headers = [" ".join(filter(None, cells)) for cells in stacked] or [""] * grid.cells.width
    names = [column_name(header) for header in headers]
    numeric = [index for index, cell in enumerate(rows[first]) if _is_depth(cell)]
    textual = [index for index, cell in enumerate(rows[first]) if cell and not _is_depth(cell)]
    # Logs and cuttings go by depth along the hole, so a vertical depth would misplace every top.
    along = [index for index in numeric if not re.search("tvd|vertical|subsea|base|bottom", names[index])]
    depth = _column(along, names, ("(^|_)md|measured", "top", "depth"), "the measured depth of each top", file)
    name = _column(textual, names, ("formation|surface|horizon|pick|marker|strat|zone", "name|top"), "the name", file)
    for index, header in enumerate(names):
        if "well" in header and index != name and len({row[index] for row in rows[first:]} - {None}) > 1:
            raise InputError("the table holds several wells; keep the rows of this one", file.name)

    first = above[-1] + 1 if above else first  # so that a faulty first row is not passed over
    body = grid.cells.slice(first)
    bare = body.select(body[:, depth].str.replace(rf"(?i)\s*{UNIT}$", "").alias("top"))
    table = Table(file, bare, [headers[depth] or "depth"], grid.lines[first:], {})
    values, errors = table.numbers(["top"])
    if errors:
        raise errors[min(errors)]
    unit = next(filter(None, (unit_named(word.removesuffix("md")) for word in names[depth].split("_"))), unit)
    tops = []
    for number, (row, value) in enumerate(zip(rows[first:], values[:, 0], strict=True)):
        # A formation that this well did not meet has no depth.
        if np.isnan(value) or value in NULLS or column_name(row[name] or "") in SUMMARIES:
            continue
        metres = value * _metres(unit_named(row[depth].lstrip("0123456789., ")) or unit, file)
        if not 0 <= metres <= DEEPEST_M:
            raise table.error(number, f"{row[depth]} is not a depth in a well")
        tops.append(Top(row[name] or "", float(metres)))
    return sorted(tops, key=lambda top: top.depth_m)


def _readings(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.isfinite(values) & ~np.isin(values, NULLS)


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
    known = any(re.search(r"(^|_)(depth|top|md|tvd\w*|measured|formation|name)(_|$)", name) for name in names)
    return (known and len(names) > 1) or all(map(unit_named, names))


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
