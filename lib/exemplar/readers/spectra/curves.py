"""One spectrum as a file holds it, and the words that files use for its units."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError

Values = NDArray[np.float64]

FEWEST_BANDS = 5
MOST_BANDS = 1_000_000
MOST_DETECTORS = 8
EVERY = "every column"  # as the column `column`: auxiliary curves too, which Exemplar 0.2 stored as spectra
NO_SPECTRAL_AXIS = "its x axis is neither wavelength nor wavenumber"
# The first pattern that fits names the value.
X_UNITS = {
    "nm": r"(?<![a-z])nm\b|nanomet",
    "cm-1": r"cm ?[\^_]? ?[-\u2212]?1\b|1[/_]cm|wave ?number|raman ?shift",
    "um": r"(?<![a-z])[uμ]m\b|micromet|micron",
}
QUANTITIES = {
    "absorbance": r"absorb|^abs\b|log(10)? ?\(?1 ?/ ?[rt]|^[-\u2212] ?log",
    "kubelka-munk": r"kubelka",
    "reflectance": r"reflect(?!or)|r[eé]flex?ion|^refl\b|^% ?r$|^r ?\(?%\)?$|^tgt\W+ref\b",
    "transmittance": r"transmi|^% ?t$|^t ?\(?%\)?$",
    "radiance": r"radiance",
    "intensity": r"intensit|counts|\bcts\b",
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


def with_stated(given: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """What the user gave, with what the file states. The file wins, but for the name of its instrument."""
    winning = ("instrument", *(("x_unit", "quantity") if given.get("override") == "yes" else ()))
    return {**given, **own, **{name: given[name] for name in winning if name in given}}


def ratio(sample: Values, reference: Values, dark: Values | float = 0.0) -> Values:
    """The share of the reference's light that the sample gave; NaN where the reference equals the dark."""
    return (sample - dark) / np.where(reference != dark, reference - dark, np.nan)


def ascending(x: Values, y: Values) -> tuple[Values, Values]:
    """In ascending order, without empty bands. A band given twice takes the mean."""
    filled = np.isfinite(x) & np.isfinite(y)
    if not filled.all():
        x, y = x[filled], y[filled]
    if not FEWEST_BANDS <= len(x) <= MOST_BANDS:
        raise InputError(f"a spectrum needs {FEWEST_BANDS} to {MOST_BANDS:,} values, and this has {len(x):,}")
    if 2 * np.count_nonzero(x[1:] < x[:-1]) > len(x):
        x, y = x[::-1], y[::-1]
    if (x[1:] > x[:-1]).all():
        return x, y
    kept = _without_overlaps(x)
    bands, band_of, repeats = np.unique(x[kept], return_inverse=True, return_counts=True)
    if len(bands) < 0.9 * len(band_of):
        raise InputError("the same wavelengths come again and again; give each spectrum its own row or column")
    return bands, np.bincount(band_of, y[kept]) / repeats


def _without_overlaps(x: Values) -> NDArray[np.bool_]:
    """Where the next detector starts below the last one's end, each keeps its half. Mixed, they would zigzag."""
    kept, starts = np.ones(len(x), bool), [0, *(np.flatnonzero(x[1:] < x[:-1]) + 1), len(x)]
    steps = np.diff(np.sort(x))
    if len(starts) > MOST_DETECTORS + 1 or np.allclose(steps, steps[0], rtol=0.01):  # merely out of order
        return kept
    for one, other in pairwise(slice(*ends) for ends in pairwise(starts)):
        low, high = x[other][0], x[one][-1]
        if x[one][0] < low and high < x[other][-1]:
            kept[one] &= x[one] <= (low + high) / 2
            kept[other] &= x[other] > (low + high) / 2
        elif min(high, x[other][-1]) - max(low, x[one][0]) > 0.5 * np.ptp(x):
            raise InputError("the same wavelengths come again and again; give each spectrum its own row or column")
    return kept
