"""Numbers as people write them. Every reader and option takes its decimal marks from here.

The patterns suit both `re` and Polars, so that one cell and a whole column are read alike.
"""

from __future__ import annotations

import math
import re
import unicodedata
from typing import TYPE_CHECKING

from exemplar.errors import InputError

if TYPE_CHECKING:
    import polars as pl

MARKS = {"comma": ",", "point": "."}
# By its mark: a number that shows the mark to be the decimal one.
SHOWS_MARK = {
    ",": r"^[-+]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+|\d{1,3}(\.\d{3})+,\d+|\d*,\d+[eE][-+]?\d+)$",
    ".": r"^[-+]?(\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+|\d{1,3}(,\d{3})+\.\d+|\d*\.\d+[eE][-+]?\d+)$",
}
COMMA_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
POINT_GROUPS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
SPACED_GROUPS = r"\b[ '\u2019](\d{3})\b"
DOUBTFUL_COMMA = r"^[-+]?[1-9]\d{0,2},\d{3}$"
DOUBTFUL_POINT = r"^[-+]?[1-9]\d?\.\d{3}$"


def parse_number(text: str, *, mark: str = "", large: bool = False) -> float:
    """A finite number, or an InputError. `mark` is the decimal mark, where something has shown it.

    Without it 2,450 is refused, and so is 2.450 for a `large` quantity, one that runs to thousands as depths do.
    """
    plain = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
    plain = re.sub(SPACED_GROUPS, r"\1", plain)
    if not mark and (re.match(DOUBTFUL_COMMA, plain) or (large and re.match(DOUBTFUL_POINT, plain))):
        whole, decimals = re.split("[.,]", plain)
        sign = "comma" if "," in plain else "point"
        raise InputError(
            f"in '{plain}' the {sign} could mark decimals or thousands; write {whole}{decimals} or {whole}.{decimals}0"
        )
    if re.match(POINT_GROUPS, plain) and ("," in plain or mark == "," or plain.count(".") > 1):
        plain = plain.replace(".", "")
    elif re.match(COMMA_GROUPS, plain) and ("." in plain or mark != ","):
        plain = plain.replace(",", "")
    try:
        number = float(plain.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in plain:
        raise InputError(f"'{text[:40]}' is not a number")
    return number


def parse_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """`parse_number` for a column; null where a cell is none. The caller asks about DOUBTFUL_COMMA first."""
    import polars as pl

    cell, comma = pl.first(), mark == ","
    plain = cells.str.normalize("NFKC").str.replace("\u2212", "-").str.replace_all(SPACED_GROUPS, "${1}")
    return plain.to_frame().select(
        pl.when(cell.str.contains(POINT_GROUPS) & (cell.str.contains(r",|\..*\.") | comma))
        .then(cell.str.replace_all(".", "", literal=True).str.replace(",", "."))
        .when(cell.str.contains(COMMA_GROUPS) & (cell.str.contains(".", literal=True) | (not comma)))
        .then(cell.str.replace_all(",", ""))
        .otherwise(cell.str.replace(",", "."))
        .cast(pl.Float64, strict=False)
    )[:, 0]


def shown_mark(cells: pl.Series) -> str:
    """The decimal mark that these cells show; empty where they show neither, or both."""
    shown = [mark for mark, pattern in SHOWS_MARK.items() if cells.str.contains(pattern).any()]
    return shown[0] if len(shown) == 1 else ""


def machine_number(text: str) -> float:
    """As an instrument writes it: with its locale's decimal mark, and never a mark between thousands."""
    return parse_number(text, mark="," if "," in text else ".")


def with_decimal_points(text: str) -> str:
    """A list of numbers whose commas between digits are known to be decimal marks."""
    return re.sub(r"(?<=\d),(?=\d)", ".", text)
