"""The depth of a reference: from its columns, its label or its file's name. A unit is never guessed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath

from exemplar.errors import InputError, UnstatedError
from exemplar.numerals import parse_number
from exemplar.readers.units import DEEPEST_M, INTERVAL_COLUMNS, METRES, POINT_COLUMNS, UNIT, unit_named
from exemplar.records import Measurement, Source

NUMBER = r"\d+(?:[.,]\d+)?"
_DASH = r"\s*(?:[-\u2013]|to)\s*"
_WHOLE = re.compile(rf"({NUMBER})\s*({UNIT})?(?:{_DASH}({NUMBER})\s*({UNIT})?)?(?:\s*md)?", re.IGNORECASE)
_WITH_UNIT = re.compile(
    rf"(?<!\d)(?:({NUMBER})({UNIT})?({_DASH}|[_ ]))?({NUMBER})[ _]?({UNIT})(?:md)?(?![a-z])", re.IGNORECASE
)
# Without a unit, only a number of three to five digits is taken for a depth: the others count photographs.
_BARE = re.compile(r"(?<![^\W_])(?<![.,])[1-9]\d{2,4}(?:[.,]\d+)?(?:-[1-9]\d{2,4}(?:[.,]\d+)?)?(?![^\W_])")
_CAMERA = re.compile(r"(img|image|dsc\w?|pxl|photo|pic|scan|snap)(?![a-z])|.*\d{4}-\d\d-\d\d", re.IGNORECASE)
LONGEST_NAMED_INTERVAL = 300  # in a name, a smaller number before a dash is the well's, as in A-12-2450m
_ENDS = {
    **dict.fromkeys(POINT_COLUMNS, "Depth"),
    **{top: "Top of the interval" for top, _ in INTERVAL_COLUMNS},
    **{base: "Base of the interval" for _, base in INTERVAL_COLUMNS},
}
MEANINGS = {"lithology": "Lithology", "formation": "Formation"} | {
    name + suffix: meaning + unit
    for name, meaning in _ENDS.items()
    for suffix, unit in (("", ""), ("_m", " in metres"), ("_ft", " in feet"))
}


@dataclass(frozen=True)
class Depth:
    """A point, or an interval from `top` down to `base`, as it was written."""

    top: float
    base: float
    unit: str  # m or ft; empty where the text gave none

    @property
    def metres(self) -> tuple[float, float]:
        return round(self.top * METRES[self.unit], 4), round(self.base * METRES[self.unit], 4)

    @property
    def label(self) -> str:
        numbers = f"{self.top:.10g}" if self.top == self.base else f"{self.top:.10g}-{self.base:.10g}"
        return numbers if self.unit == "m" else f"{numbers} {self.unit}"

    @property
    def columns(self) -> dict[str, str]:
        ends = {"depth": self.top} if self.top == self.base else {"top": self.top, "base": self.base}
        return {f"{name}_{self.unit}": f"{value:.10g}" for name, value in ends.items()}


def parse_depth(text: str, *, large: bool = False) -> Depth | None:
    """A text that is wholly a depth, such as "2450", "8000 ft" or "2450-2455m".

    With `large`, 2.450 is refused: outside a table, nothing shows whether it is over two thousand.
    """
    match = _WHOLE.fullmatch(text.strip())
    if match is None:
        return None
    top, top_unit, base, base_unit = match.groups("")
    units = {unit_named(each) for each in (top_unit, base_unit) if each}
    if len(units) > 1:
        raise InputError(f"'{text}' mixes metres and feet")
    return Depth(parse_number(top, large=large), parse_number(base or top, large=large), "".join(units))


def one_depth(text: str) -> float:
    """In metres, from a text that gives a single depth with its unit."""
    depth = parse_depth(text, large=True)
    if depth is None or not depth.unit or depth.top != depth.base:
        raise InputError(f"'{text[:40]}' is not one depth with its unit, such as 2400m or 7870ft")
    return depth.metres[0]


def depth_in_name(name: str) -> Depth | None:
    """The depth with a unit inside a longer name, such as well_2450m_01."""
    found = set()
    for match in _WITH_UNIT.finditer(name):
        before, before_unit, joint, number, unit = match.groups("")
        base = top = parse_number(number, large=True)
        if before_unit and unit_named(before_unit) != unit_named(unit):
            raise InputError(f"'{name}' mixes metres and feet")
        if before:
            near = 0 < base - parse_number(before, large=True) <= LONGEST_NAMED_INTERVAL
            if before_unit or (near and (joint not in "_ " or parse_number(before, large=True) >= base / 2)):
                top = parse_number(before, large=True)
            elif joint in "_ " and len(before) >= 3 and len(number) <= 2:
                raise InputError(f"'{match[0]}' could be one number or two; write a decimal point, as in 2450.5m")
            elif parse_number(before, large=True) > base and joint not in "_ ":
                top = parse_number(before, large=True)
        found.add(Depth(top, base, unit_named(unit)))
    if len(found) > 1:
        raise InputError(f"'{name}' holds several depths; give the right one in a depth_m or depth_ft column")
    return found.pop() if found else None


def reference_depth(measurement: Measurement) -> Depth:
    """Columns win over names, and a name with a unit over a bare number."""
    stem = re.sub(r"\.[a-z]\w*$", "", PurePath(measurement.file.name).name, flags=re.IGNORECASE)
    label = measurement.label
    try:
        depth = depth_in_columns(measurement.columns)
        if depth is None:
            whole = parse_depth(label, large=True)
            depth = (whole if whole and whole.unit else depth_in_name(label)) or depth_in_name(stem) or whole
            depth = depth or _bare(label) or _bare(stem)
    except InputError as error:
        raise InputError(error.cause, measurement.item) from None
    if depth is None:
        raise InputError(
            "a reference needs a depth: give a depth_m or depth_ft column, or a name such as well_2450m_01.jpg",
            measurement.item,
        )
    depth = replace(depth, unit=depth.unit or unit_named(measurement.columns.get("depth_unit", "")))
    if not depth.unit:
        cause = f"nothing says whether the depth {depth.top:.10g} is in metres or feet"
        raise UnstatedError(cause, measurement.item, column="depth_unit", choices=tuple(METRES))
    if depth.top > depth.base:
        raise InputError(f"the top, {depth.top:.10g}, lies below the base, {depth.base:.10g}", measurement.item)
    if depth.metres[1] > DEEPEST_M:
        raise InputError(f"{depth.base:.10g} {depth.unit} is deeper than any well", measurement.item)
    return depth


def source_name(source: Source) -> str:
    """As a sentence names it: a label that is a bare depth gets its unit."""
    depth = depth_in_columns(source.columns)
    if depth is None or not depth.unit or not re.fullmatch(rf"{NUMBER}(?:-{NUMBER})?", source.label):
        return source.label
    is_depth = math.isclose(float(source.label.split("-")[0].replace(",", ".")), depth.top)
    return f"{source.label} {depth.unit}" if is_depth else f"{source.label} at {depth.top:.10g} {depth.unit}"


def with_depth(measurement: Measurement) -> Measurement:
    """The reference with its depth in columns, where renaming its file cannot lose it, and with a label."""
    depth = reference_depth(measurement)
    found = {} if depth_in_columns(measurement.columns) == depth else depth.columns
    return replace(measurement, columns={"label": depth.label, **found, **measurement.columns})


def depth_in_columns(columns: Mapping[str, str]) -> Depth | None:
    for suffixes in (("_m", "_ft"), ("",)):
        found = []
        for suffix in suffixes:
            names = [(top + suffix, base + suffix) for top, base in INTERVAL_COLUMNS]
            names += [(point + suffix, point + suffix) for point in POINT_COLUMNS]
            if pair := next((pair for pair in names if pair[0] in columns and pair[1] in columns), None):
                top, base = (_cell(columns[name], name, suffix[1:]) for name in pair)
                if len({top.unit, base.unit} - {""}) > 1:
                    raise InputError(f"{pair[0]} and {pair[1]} mix metres and feet")
                found.append(Depth(top.top, base.base, top.unit or base.unit))
        if len(found) > 1 and abs(found[0].metres[0] - found[1].metres[0]) > 1:
            raise InputError(f"the depths {found[0].label} m and {found[1].label} disagree")
        if found:
            return found[0]
    return None


def _cell(text: str, column: str, unit: str) -> Depth:
    depth = parse_depth(text)
    if depth is None or (unit and depth.unit not in ("", unit)):
        raise InputError(f"'{text[:40]}' under {column} is not a depth such as 2450.5")
    return replace(depth, unit=depth.unit or unit)


def _bare(name: str) -> Depth | None:
    numbers = _BARE.findall(name)
    return parse_depth(numbers[0], large=True) if len(numbers) == 1 and not _CAMERA.match(name) else None
