"""One spectrum as a file holds it, and the words that files use for its units."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError

Values = NDArray[np.float64]

FEWEST_BANDS = 5
MOST_BANDS = 1_000_000
# The first pattern that fits names the value.
X_UNITS = {
    "nm": r"(?<![a-z])nm\b|nanomet",
    "cm-1": r"cm ?[\^_]? ?[-\u2212]?1\b|1[/_]cm|wave ?number",
    "um": r"(?<![a-z])[uμ]m\b|micromet|micron",
}
QUANTITIES = {
    "absorbance": r"absorb|^abs\b|log(10)? ?\(?1 ?/ ?[rt]|^[-\u2212] ?log",
    "kubelka-munk": r"kubelka",
    "reflectance": r"reflect[ai]|reflexion|^% ?r$|^r ?\(?%\)?$",
    "transmittance": r"transmi|^% ?t$|^t ?\(?%\)?$",
    "radiance": r"radiance",
    "intensity": r"intensit|counts",
}


@dataclass(frozen=True)
class Curve:
    x: Values
    y: Values
    columns: Mapping[str, str] = field(default_factory=dict)  # what the file itself states, such as x_unit
    name: str = ""  # the file's name for it, where it holds several
    auxiliary: bool = False  # it only goes with a spectrum, as a dark reading or a standard deviation does


def spelled(text: str, words: Mapping[str, str]) -> str:
    """The one of `X_UNITS` or `QUANTITIES` that the text names; empty if none."""
    plain = unicodedata.normalize("NFKC", text).casefold().strip()
    return next((word for word, pattern in words.items() if re.search(pattern, plain)), "")


def stated_units(x_text: str, y_text: str) -> dict[str, str]:
    found = {"x_unit": spelled(x_text, X_UNITS), "quantity": spelled(y_text, QUANTITIES)}
    return {column: word for column, word in found.items() if word}


def ascending(x: Values, y: Values) -> tuple[Values, Values]:
    """In ascending order, without empty bands. A band given twice, as where two detectors meet, takes the mean."""
    filled = np.isfinite(x) & np.isfinite(y)
    if not filled.all():
        x, y = x[filled], y[filled]
    if not FEWEST_BANDS <= len(x) <= MOST_BANDS:
        raise InputError(f"a spectrum needs {FEWEST_BANDS} to {MOST_BANDS:,} values, and this has {len(x):,}")
    if (x[1:] > x[:-1]).all():
        return x, y
    bands, band_of, repeats = np.unique(x, return_inverse=True, return_counts=True)
    if len(bands) < 0.9 * len(x):
        raise InputError("the same wavelengths come again and again; give each spectrum its own row or column")
    return bands, np.bincount(band_of, y) / repeats
