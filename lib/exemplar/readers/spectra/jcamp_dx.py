"""JCAMP-DX, checked against its own header.

The jcamp package decodes the compressed numbers. Its file reader is not used: it splits decimal commas in two, and
prints a failed check instead of raising it.
"""

import re

import jcamp
import numpy as np

from exemplar.errors import InputError
from exemplar.readers.grids import read_text
from exemplar.readers.spectra.curves import MOST_BANDS, Curve, Values, stated_units
from exemplar.records import File

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
HEADER_NUMBER = re.compile(rf"({NUMBER.pattern})(?:\s+\D.*)?", re.DOTALL)  # a unit may follow
NUMBER_LABELS = ("FIRSTX", "LASTX", "DELTAX", "XFACTOR", "YFACTOR", "FIRSTY", "MINY", "MAXY")
OTHER_AXES = ("ppm", "hz", "m/z", "seconds", "minutes", "ev")
PLAIN = re.compile(r"[-+\d\s.,;eE]*")
DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
# A value or a difference, then how many times it stands.
REPEAT = re.compile(r"([-+@%A-Ra-r][\d.]*)([S-Zs])(\d*)")
BEFORE_VALUE = re.compile(r"(?=[@A-Ia-i])")
ENDS_IN_DIFFERENCE = re.compile(r"[%J-Rj-r][\d.]*$")
# Ocean Optics saves these beside the spectrum that it made from them.
BACKGROUND = re.compile(r": (DARK|REFERENCE) SPECTRUM$")


def read_jcamp(file: File) -> list[Curve]:
    blocks = [block for block in _blocks(read_text(file)) if "XYDATA" in block or "XYPOINTS" in block]
    if not blocks:
        raise InputError("this JCAMP-DX file has no XYDATA or XYPOINTS; peak tables and NTUPLES are not read")
    blocks = [block for block in blocks if not BACKGROUND.search(block.get("TITLE", ""))] or blocks
    return [_curve(block) for block in blocks]


def _blocks(text: str) -> list[dict[str, str]]:
    blocks: list[dict[str, str]] = [{}]
    for record in re.split(r"(?m)^[ \t]*##", re.sub(r"\$\$.*", "", "\n".join(text.splitlines())))[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[-\s/_]", "", label).upper()
        if label == "TITLE":
            blocks.append({})
        blocks[-1][label] = value.strip()
    return blocks


def _curve(block: dict[str, str]) -> Curve:
    def number(label: str, default: float | None = None) -> float:
        text = block.get(label, "").strip("?")
        found = HEADER_NUMBER.fullmatch(re.sub(r"(?<=\d)[dD](?=[-+\d])", "e", text.replace(",", ".")))
        if found and np.isfinite(float(found[1])):
            return float(found[1])
        if text:
            raise InputError(f"'{text[:40]}' under {label} in its header is not a number")
        if default is None:
            raise InputError(f"its header gives no {label}")
        return default

    if block.get("XUNITS", "").casefold() in OTHER_AXES:
        raise InputError("its x axis is neither wavelength nor wavenumber")
    form, _, body = (block.get("XYDATA") or block.get("XYPOINTS", "")).partition("\n")
    if "." not in body and any("," in block.get(label, "") for label in NUMBER_LABELS):
        body = DECIMAL_COMMA.sub(".", body)
    even = "++" in form
    x, y = (np.empty(0), _ordinates(body)) if even else _pairs(body)
    if len(y) != number("NPOINTS", None if even else len(y)) or not len(y):
        raise InputError(f"it holds {len(y):,} points where its header says {number('NPOINTS'):,.0f}")
    x = np.linspace(number("FIRSTX"), number("LASTX"), len(y)) if even else x * number("XFACTOR", 1)
    y = y * number("YFACTOR", 1)
    if abs(y[0] - number("FIRSTY", y[0])) > 0.01 * np.abs(y).max():
        raise InputError(f"its first value is {y[0]:g} where its header says {number('FIRSTY'):g}")
    return Curve(x, y, stated_units(block.get("XUNITS", ""), block.get("YUNITS", "")), block.get("TITLE", ""))


def _pairs(body: str) -> tuple[Values, Values]:
    if not PLAIN.fullmatch(body):
        raise InputError("its list of points holds something other than numbers")
    if "." not in body and re.search(r"\d,\d+, |\d, +-?\d+,\d", body):  # 176,36, 32822,795
        body = DECIMAL_COMMA.sub(".", body)
    numbers = np.array(NUMBER.findall(body), dtype=float)
    if len(numbers) % 2:
        raise InputError("one of its points lacks a value")
    return numbers[::2], numbers[1::2]


def _ordinates(body: str) -> Values:
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    if PLAIN.fullmatch(body):
        return np.array([value for line in lines for value in NUMBER.findall(line)[1:]], dtype=float)
    values: list[float] = []
    checked = False  # a line that ends in a difference is followed by its last value again
    for index, line in enumerate(lines, 1):
        if len(values) + sum(map(_times, REPEAT.finditer(line))) > MOST_BANDS:
            raise InputError(f"a spectrum may hold at most {MOST_BANDS:,} values")
        # jcamp misreads a repeat of a plain value, and a plain value that follows a difference.
        expanded = REPEAT.sub(lambda found: found[1] * _times(found), line)
        row = [value for run in BEFORE_VALUE.split(expanded) for value in jcamp.parse(run)][1:]
        # Some writers close the table with a check of zero.
        if checked and row[0] != values[-1] and not (index == len(lines) and row == [0]):
            raise InputError(f"line {index} of its data fails the file's own check, so the file is damaged")
        values += row[checked:]
        checked = bool(ENDS_IN_DIFFERENCE.search(expanded))
    return np.array(values)


def _times(repeat: re.Match[str]) -> int:
    return int(f"{jcamp.DUP_digits[repeat[2]]}{repeat[3]}")
