"""Depths and their units, as people spell them."""

import re

from exemplar.errors import InputError

METRES = {"m": 1.0, "ft": 0.3048}
DEEPEST_M = 20_000  # beyond the longest well
UNIT = r"(?:met(?:er|re)s?|m|feet|foot|ft)"
# Columns that hold a depth. Each may end in _m or _ft.
POINT_COLUMNS = ("depth", "md")
INTERVAL_COLUMNS = (("top", "base"), ("top", "bottom"), ("depth_top", "depth_base"), ("from", "to"))
_ALIASES = {
    "measured_depth": "md",
    "top_depth": "top",
    "base_depth": "base",
    "bottom_depth": "base",
    "depth_from": "from",
    "depth_to": "to",
}
_STEMS = "|".join((*POINT_COLUMNS, *(end for pair in INTERVAL_COLUMNS for end in pair), *_ALIASES))
DEPTH_COLUMN = re.compile(rf"(?P<stem>{_STEMS})(?:_(?:in_)?(?P<unit>{UNIT})(?:_?md)?)?")


def unit_named(text: str) -> str:
    """A key of METRES; empty where the text is neither. Logs write feet as F."""
    word = text.strip().casefold()
    if not re.fullmatch(f"{UNIT}|f", word):
        return ""
    return "m" if word.startswith("m") else "ft"


def depth_column(name: str, unit: str = "") -> str:
    """The usual spelling of a depth column's name, such as top_ft for top_depth_in_feet. Other names stay.

    `unit` is what stands under its heading, in a row of units.
    """
    if not (depth := DEPTH_COLUMN.fullmatch(name)):
        return name
    units = {unit_named(depth["unit"] or ""), unit_named(unit)} - {""}
    if len(units) > 1:
        raise InputError(f"the column {name} has the unit {unit} under its heading")
    return "_".join([_ALIASES.get(depth["stem"], depth["stem"]), *units])
