"""A well's caliper and gamma-ray logs from a LAS file or a table, and its formation tops. Depths come in metres."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.encodings import ANY, ENCODING, read_text
from exemplar.readers.formats import WORKBOOK, format_of
from exemplar.readers.logs.curves import Column, Curve, metres, readings
from exemplar.readers.logs.las import las_columns
from exemplar.readers.logs.tops import Top, read_tops
from exemplar.readers.tables import column_name, find_table
from exemplar.readers.units import UNIT, depth_column, unit_named
from exemplar.records import File

__all__ = ["Curve", "Log", "Top", "read_log", "read_tops"]

MAX_LAS_BYTES = 100_000_000
# The usual mnemonics, the most trusted first. A run number may follow.
CURVES = {
    "caliper": ("CALI", "CAL", "CALIPER", "HCAL", "CALX", "CALS", "LCAL", "UCAV", "CLDC", "HD", "C1"),
    "gamma": (
        *("GR", "GAMMA", "GAMMA_RAY", "GAM[MN]?", "SGR", "HSGR", "ECGR", "GRC", "GRD", "GRGC", "GR_EDTC", "GR_ARC"),
        "CGR",
    ),
    "bit_size": ("BS", "BIT", "BITSIZE", "BIT_SIZE"),
}
HEADING = re.compile(r"(?s)(.*?)\s*(?:[(\[](.*)[)\]])?")  # a name and its unit
DEPTH_HEADING = re.compile(rf"(?:dept|depth|md|depth_md|m_?depth|measured_depth)(?:_(?:in_)?({UNIT}|f)(?:_?md)?)?")
VERTICAL = re.compile(r"(?i)tvd|vertical")


@dataclass(frozen=True)
class Log:
    depths_m: NDArray[np.float64]  # along the hole, ascending
    curves: dict[str, Curve]  # by the keys of CURVES; at least a caliper or a gamma ray


def read_log(file: File, *, unit: str = "", gamma: str = "", caliper: str = "") -> Log:
    """`unit` (m or ft) is used only where the file states none. `gamma` and `caliper` pick curves by mnemonic."""
    if file.path.stat().st_size > MAX_LAS_BYTES:
        raise InputError(f"a log may hold at most {MAX_LAS_BYTES // 1_000_000} MB; export fewer curves", file.name)
    # Only numbers and mnemonics are wanted, so the encoding of a company's name does not matter.
    text = "" if format_of(file) is WORKBOOK else read_text(file)
    columns = las_columns(file, text) if re.search(r"(?:^|[\r\n])[ \t]*~", text) else _table_columns(file)
    depth = _measured_depth(columns, file)
    others = [each for each in columns[1:] if each is not depth]
    offered = [each.mnemonic for each in others if not each.parameter]
    curves = {}
    for role, picked in {"caliper": caliper, "gamma": gamma, "bit_size": ""}.items():
        usable = [each for each in others if role == "bit_size" or not each.parameter]
        if curve := _curve(usable, [re.escape(picked.strip())] if picked else CURVES[role]):
            curves[role] = curve
        elif picked:
            cause = f"the log has no readings under {picked}"
            raise UnstatedError(cause, file.name, column=f"{role}_curve", choices=offered)
    if not curves.keys() & {"caliper", "gamma"}:
        held = ", ".join([depth.mnemonic, *offered[:19]])
        cause = f"no curve with readings has a known name for a caliper (CALI) or a gamma ray (GR); the log has {held}"
        raise UnstatedError(cause, file.name, column="gamma_curve", choices=offered)
    if depth.unit and not unit_named(depth.unit):
        raise InputError(f"the log must run by depth in metres or feet, not by '{depth.unit}'", file.name)
    depths = depth.values() * metres(unit_named(depth.unit) or unit, file)
    order = np.argsort(depths, kind="stable")
    order = order[np.isfinite(depths[order])]
    if not order.size:
        raise InputError("the log has no depths", file.name)
    return Log(depths[order], {role: replace(each, values=each.values[order]) for role, each in curves.items()})


def _measured_depth(columns: Sequence[Column], file: File) -> Column:
    """Cuttings and tops go by depth along the hole, which in a deviated well is far from the vertical depth."""
    if not VERTICAL.search(f"{columns[0].mnemonic} {columns[0].description}"):
        return columns[0]
    for each in columns[1:]:
        named = DEPTH_HEADING.fullmatch(column_name(each.mnemonic)) or "measured depth" in each.description.casefold()
        if named and not each.parameter and not VERTICAL.search(each.description):
            return each
    raise InputError("the log runs by vertical depth, and has no curve of measured depth (MD)", file.name)


def _curve(columns: Sequence[Column], names: Sequence[str]) -> Curve | None:
    """The first of these that has readings. Its later runs fill its gaps."""
    for name in names:
        runs = [each for each in columns if re.fullmatch(rf"(?i){name}([:_]?\d)?", each.mnemonic)]
        merged = None
        for run in runs:
            if not np.isfinite(values := run.values()).any():
                continue
            if merged is None:
                merged = Curve(run.mnemonic.partition(":")[0], run.unit, values)
            elif run.unit.casefold() == merged.unit.casefold() and not run.parameter:
                merged = replace(merged, values=np.where(np.isnan(merged.values), values, merged.values))
        if merged:
            return merged
    return None


def _table_columns(file: File) -> list[Column]:
    """As `las_columns`, from a column for each curve. Units follow the names in brackets, or fill the next row."""
    table = find_table(
        file,
        {ENCODING: ANY},
        rename=depth_column,
        is_header=lambda names: len(names) > 1 and any(map(DEPTH_HEADING.fullmatch, names)),
    )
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
            depths.append(Column(mnemonic, depth[1] or unit, "", partial(readings, table, name, depths=True)))
        else:
            curves.append(Column(mnemonic, unit, "", partial(readings, table, name)))
    return [depths[0], *curves]
