"""JCAMP-DX, checked against its own header.

The jcamp package decodes the compressed numbers. Its file reader is not used: it splits decimal commas in two, and
prints a failed check instead of raising it.
"""

import re
from dataclasses import replace

import jcamp
import numpy as np

from exemplar.errors import InputError
from exemplar.numerals import machine_number, with_decimal_points
from exemplar.readers.encodings import read_text
from exemplar.readers.spectra.curves import MOST_BANDS, NO_SPECTRAL_AXIS, Curve, Values, ratio, stated_units
from exemplar.records import File

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
HEADER_NUMBER = re.compile(r"([-+]?\d*[.,]?\d*(?:[eEdD][-+]?\d+)?)(?:\s+\D.*)?", re.DOTALL)  # a unit may follow
NUMBER_LABELS = ("FIRSTX", "LASTX", "DELTAX", "XFACTOR", "YFACTOR", "FIRSTY", "MINY", "MAXY")
UNSTATED_AXIS = re.compile(r"(?i)\W*|arbitrary.*|wavelengths?|unknown")
PLAIN = re.compile(r"[-+\d\s.,;eE]*")
# A value or a difference, then how many times it stands.
REPEAT = re.compile(r"([-+@%A-Ra-r][\d.]*)([S-Zs])(\d*)")
BEFORE_VALUE = re.compile(r"(?=[@A-Ia-i])")
ENDS_IN_DIFFERENCE = re.compile(r"[%J-Rj-r][\d.]*$")
OCEAN_BLOCK = re.compile(r"(?i): (PROCESSED|DARK|REFERENCE) SPECTRUM$")
# In steps of the axis. Some writers give a line the x of the value before its first, and most round it.
X_SLACK = 1.6


def read_jcamp(file: File) -> list[Curve]:
    blocks = [block for block in _blocks(read_text(file)) if "XYDATA" in block or "XYPOINTS" in block]
    if not blocks:
        raise InputError("this JCAMP-DX file has no XYDATA or XYPOINTS; peak tables and NTUPLES are not read")
    curves = [_curve(block) for block in blocks]
    roles = {found[1].casefold(): each for each in curves if (found := OCEAN_BLOCK.search(each.name))}
    return [_ocean(roles)] if "processed" in roles and len(roles) == len(curves) else curves


def _ocean(blocks: dict[str, Curve]) -> Curve:
    """Ocean Optics saves the sample's raw counts as "processed", under the unit that its screen showed."""
    sample, quantity = blocks["processed"], blocks["processed"].columns.get("quantity")
    if any(not np.array_equal(each.x, sample.x) for each in blocks.values()):
        raise InputError("its dark or reference spectrum has other wavelengths than its sample")
    dark = blocks["dark"].y if "dark" in blocks else np.zeros(1)
    if quantity not in ("reflectance", "transmittance", "absorbance") or np.median(sample.y) < np.median(dark) / 2:
        return sample  # counts by intent, or so far below the dark that they are no counts
    if "reference" not in blocks:
        raise InputError(f"it holds raw counts, and lacks the reference spectrum that would make them {quantity}")
    share = ratio(sample.y, blocks["reference"].y, dark)
    return replace(sample, y=-np.log10(np.where(share > 0, share, np.nan)) if quantity == "absorbance" else 100 * share)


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
        if (found := HEADER_NUMBER.fullmatch(text)) and re.search(r"\d", found[1]):
            return machine_number(re.sub("[dD]", "e", found[1]))
        if text:
            raise InputError(f"'{text[:40]}' under {label} in its header is not a number")
        if default is None:
            raise InputError(f"its header gives no {label}")
        return default

    columns = stated_units(block.get("XUNITS", ""), block.get("YUNITS", ""))
    if "x_unit" not in columns and not UNSTATED_AXIS.fullmatch(block.get("XUNITS", "")):
        raise InputError(f"{NO_SPECTRAL_AXIS}, but {block['XUNITS'][:40].lower()}")
    if re.search(r"\w", instrument := block.get("SPECTROMETERDATASYSTEM", "")) and "EXPORT" not in instrument:
        columns["instrument"] = " ".join(instrument.split())[:100]
    form, _, body = (block.get("XYDATA") or block.get("XYPOINTS", "")).partition("\n")
    if "." not in body and any("," in block.get(label, "") for label in NUMBER_LABELS):
        body = with_decimal_points(body)
    even = "++" in form
    starts, x, y = _lines(body) if even else ([], *_pairs(body))
    if len(y) != number("NPOINTS", None if even else len(y)) or not len(y):
        raise InputError(f"it holds {len(y):,} points where its header says {number('NPOINTS'):,.0f}")
    if even:
        x = _axis(np.linspace(number("FIRSTX"), number("LASTX"), len(y)), starts, x, number("XFACTOR", 1))
    else:
        x = x * number("XFACTOR", 1)
    y = y * number("YFACTOR", 1)
    if (first := number("FIRSTY", 0)) and abs(y[0] - first) > 0.01 * np.abs(y).max():  # 0 is a placeholder
        raise InputError(f"its first value is {y[0]:g} where its header says {first:g}")
    return Curve(x, y, columns, block.get("TITLE", ""))


def _axis(even: Values, starts: list[int], written: Values, factor: float) -> Values:
    """The header's even axis, if the x at the start of each line agrees with it; else those, if every point has one."""
    step = abs(even[-1] - even[0]) / max(1, len(even) - 1)
    for scale in (factor, 1):  # some writers do not scale these
        rounding = abs(scale) if (written == written.round()).all() else 0
        if (np.abs(written * scale - even[starts]) <= X_SLACK * step + rounding).all() and len(starts) < len(even):
            return even
        if len(starts) == len(even) and np.allclose(written[[0, -1]] * scale, even[[0, -1]], atol=step + rounding):
            return (
                even
                if np.allclose(written * scale, even, rtol=0, atol=max(0.1 * step, rounding / 2))
                else written * scale
            )
    raise InputError("the x values of its lines disagree with FIRSTX and LASTX in its header")


def _pairs(body: str) -> tuple[Values, Values]:
    if not PLAIN.fullmatch(body):
        raise InputError("its list of points holds something other than numbers")
    if "." not in body and re.search(r"\d,\d+, |\d, +-?\d+,\d", body):  # 176,36, 32822,795
        body = with_decimal_points(body)
    numbers = np.array(NUMBER.findall(body), dtype=float)
    if len(numbers) % 2:
        raise InputError("one of its points lacks a value")
    return numbers[::2], numbers[1::2]


def _lines(body: str) -> tuple[list[int], Values, Values]:
    """For each line the index of its first value and the x written there; and all values."""
    lines, plain = [line.strip() for line in body.splitlines() if line.strip()], PLAIN.fullmatch(body)
    values: list[float] = []
    written: dict[int, float] = {}
    checked = False  # a line that ends in a difference is followed by its last value again
    for index, line in enumerate(lines, 1):
        if len(values) + sum(map(_times, REPEAT.finditer(line))) > MOST_BANDS:
            raise InputError(f"a spectrum may hold at most {MOST_BANDS:,} values")
        # jcamp misreads a repeat of a plain value, and a plain value that follows a difference.
        expanded = REPEAT.sub(lambda found: found[1] * _times(found), line)
        runs = [map(float, NUMBER.findall(line))] if plain else map(jcamp.parse, BEFORE_VALUE.split(expanded))
        x, *row = [value for run in runs for value in run] or [0]
        if row[checked:]:
            written[len(values) - checked] = x
        # Some writers close the table with a check of zero.
        if checked and row[0] != values[-1] and not (index == len(lines) and row == [0]):
            raise InputError(f"line {index} of its data fails the file's own check, so the file is damaged")
        values += row[checked:]
        checked = bool(ENDS_IN_DIFFERENCE.search(expanded))
    return list(written), np.array(list(written.values()), float), np.array(values, float)


def _times(repeat: re.Match[str]) -> int:
    return int(f"{jcamp.DUP_digits[repeat[2]]}{repeat[3]}")
