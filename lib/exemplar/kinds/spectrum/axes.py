"""Spectra from any instrument on one grid of bands, in one unit and one quantity. Nothing is ever extrapolated."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.spectra.curves import FEWEST_BANDS, QUANTITIES, X_UNITS, Values, spelled
from exemplar.records import Measurement

MOST_BANDS = 2500  # a finer grid is averaged down
GAP = 3.5  # a step this many times its neighbours is a stretch that was not measured
SAME_BAND = 0.02  # of a step; files round their wavelengths
FRACTIONS = ("reflectance", "transmittance")
CONVERTIBLE = ({"reflectance", "absorbance", "kubelka-munk"}, {"transmittance", "absorbance"})
DARKEST = 1e-4  # a logarithm needs light
NANOMETRES = {"nm": 1, "um": 1000}


@dataclass(frozen=True)
class Bands:
    """The grid on which a collection's spectra are compared."""

    x: Values
    run: NDArray[np.intp]  # bands with the same number follow each other without a gap
    unit: str
    quantity: str

    def only(self, kept: NDArray[np.bool_]) -> Bands:
        """Without the other bands, and without any run that is then too short to smooth."""
        run = (self.run + np.cumsum(~kept))[kept]
        long = np.bincount(run)[run] >= FEWEST_BANDS
        return replace(self, x=self.x[kept][long], run=run[long])

    @property
    def runs(self) -> list[slice]:
        starts = [0, *(np.flatnonzero(np.diff(self.run)) + 1), len(self.x)]
        return [slice(start, stop) for start, stop in pairwise(starts)]

    @property
    def span(self) -> float:
        return float(np.diff(self.x)[np.diff(self.run) == 0].sum())

    def __str__(self) -> str:
        return f"{self.x[0]:.5g} to {self.x[-1]:.5g} {self.unit}"


def units_of(measurement: Measurement) -> tuple[str, str]:
    columns = measurement.columns
    for column, question, words in (
        ("x_unit", "the unit of its x axis", X_UNITS),
        ("quantity", "what its values measure", QUANTITIES),
    ):
        if columns.get(column) not in words:
            name = measurement.file.name if measurement.files else measurement.item
            raise UnstatedError(f"nothing states {question}", name, column=column, choices=tuple(words))
    return columns["x_unit"], columns["quantity"]


def convert_axis(x: Values, unit: str, to: str) -> Values:
    if unit == to:
        return x
    nanometres = 1e7 / x if unit == "cm-1" else x * NANOMETRES[unit]
    return 1e7 / nanometres if to == "cm-1" else nanometres / NANOMETRES[to]


def full_scale(y: Values) -> Values:
    """For each row of reflectance or transmittance, the value that stands for all the light: 1, 100 or 10,000."""
    bright = np.quantile(np.nan_to_num(y), 0.9, axis=-1, keepdims=True)
    return np.select([bright > 200, bright > 2], [10_000.0, 100.0], 1.0)


def convert_quantity(y: Values, quantity: str, to: str) -> Values:
    """Rows of values in another quantity. Reflectance and transmittance come out as fractions."""
    if quantity in FRACTIONS:
        y = y / full_scale(y)
    if quantity == to:
        return y
    if not any({quantity, to} <= family for family in CONVERTIBLE):
        raise InputError(f"it measures {quantity}, which cannot be converted to the collection's {to}")
    if quantity == "absorbance":
        y = 10 ** -y.clip(-10, 10)
    elif quantity == "kubelka-munk":
        y = 1 + y.clip(0) - np.sqrt(y.clip(0) * (y.clip(0) + 2))
    if to in FRACTIONS:
        return y
    y = y.clip(DARKEST)
    return -np.log10(y) if to == "absorbance" else (1 - y) ** 2 / (2 * y)


def converted(x: Values, y: Values, units: tuple[str, str], to: tuple[str, str]) -> tuple[Values, Values]:
    """An axis and rows of values in other units, ascending."""
    y = convert_quantity(y, units[1], to[1])
    if units[0] != to[0] and "cm-1" in (units[0], to[0]):
        if to[1] in ("intensity", "radiance") or x[0] <= 0:  # a Raman shift, or a density that depends on the axis
            raise InputError(f"{to[1]} by {units[0]} cannot be converted to the collection's {to[0]}")
        x, y = x[::-1], y[..., ::-1]
    return convert_axis(x, units[0], to[0]), y


def own_bands(x: Values, unit: str, quantity: str) -> Bands:
    steps = np.pad(np.diff(x), 1)
    gaps = steps[1:-1] > GAP * np.maximum(steps[:-2], steps[2:])
    return Bands(x, np.append(0, np.cumsum(gaps)), unit, quantity)


def nearest_bands(x: Values, to: Values) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """For each of `to`, the nearest of `x` and whether it is the same band."""
    position = np.interp(to, x, np.arange(len(x)))
    index = np.rint(position).astype(np.intp)
    steps = np.pad(np.diff(x), 1, mode="edge")
    return index, np.abs(x[index] - to) <= SAME_BAND * np.minimum(steps[:-1], steps[1:])[index]


def covers(x: Values, to: Values) -> NDArray[np.bool_]:
    """Which of `to` lie where `x` was measured."""
    run, after = own_bands(x, "", "").run, np.searchsorted(x, to).clip(1, len(x) - 1)
    return nearest_bands(x, to)[1] | ((x[0] < to) & (to < x[-1]) & (run[after] == run[after - 1]))


def resample(x: Values, y: Values, bands: Bands) -> Values:
    """Rows of values on bands that `x` covers. Where `x` is much finer, each band is the mean across its width."""
    index, same = nearest_bands(x, bands.x)
    if same.all():
        return y[:, index]
    from scipy.interpolate import CubicSpline

    curve = CubicSpline(x, y, axis=1)
    if np.median(np.diff(index)) < 2:
        return np.asarray(curve(bands.x.clip(x[0], x[-1])))
    half = np.concatenate([np.gradient(bands.x[run]) for run in bands.runs]) / 2
    # Both sides shrink at the end of the range, so that the mean stays centred.
    half = np.minimum(half, np.minimum(bands.x - x[0], x[-1] - bands.x)).clip(1e-6 * half)
    area = curve.antiderivative()
    return np.asarray((area(bands.x + half) - area(bands.x - half)) / (2 * half))


def by_axis(measurements: Sequence[Measurement]) -> list[list[int]]:
    """The indices of measurements that share bands and units, the commonest first."""
    groups = defaultdict(list)
    for index, each in enumerate(measurements):
        columns = each.columns
        groups[each.features["x"].tobytes(), columns.get("x_unit"), columns.get("quantity")].append(index)
    return sorted(groups.values(), key=len, reverse=True)


def stacked(measurements: Sequence[Measurement], to: tuple[str, str]) -> tuple[Values, Values]:
    """The axis and the rows of measurements that share one, in these units."""
    first = measurements[0]
    units, y = units_of(first), np.array([each.features["y"] for each in measurements], dtype=float)
    try:
        return converted(first.features["x"], y, units, to)
    except InputError as error:
        raise InputError(error.cause, first.item) from None


def axis_in(measurement: Measurement, bands: Bands) -> Values:
    """The measurement's own bands, in the unit of these."""
    return stacked([measurement], (bands.unit, bands.quantity))[0]


def on_bands(measurements: Sequence[Measurement], bands: Bands) -> Values:
    """(measurements, bands). Each must cover them."""
    matrix = np.empty((len(measurements), len(bands.x)))
    for group in by_axis(measurements):
        matrix[group] = resample(*stacked([measurements[i] for i in group], (bands.unit, bands.quantity)), bands)
    return matrix


def collection_bands(references: Sequence[Measurement], exclude: str = "") -> Bands:
    """The range that every reference covers, at the coarsest sampling among them, in their commonest units."""
    units = Counter(map(units_of, references)).most_common(1)[0][0]
    firsts = [references[group[0]] for group in by_axis(references)]
    axes = [stacked([each], units)[0] for each in firsts]
    low, high = max(x[0] for x in axes), min(x[-1] for x in axes)
    sizes = [int(((low <= x) & (x <= high)).sum()) for x in axes]
    # The commonest axis serves unless another is clearly coarser.
    x = axes[0] if sizes[0] <= 1.2 * min(sizes) else axes[int(np.argmin(sizes))]
    if min(sizes) > MOST_BANDS:
        size = 2 * -(-min(sizes) // (2 * MOST_BANDS))  # even, so that the new bands lie between old ones
        x = x[: len(x) // size * size].reshape(-1, size).mean(axis=1)
    bands = own_bands(x, *units)
    shared = np.logical_and.reduce([covers(axis, x) for axis in axes])
    if not len(bands.only(shared).x):
        ends = firsts[int(np.argmax([x[0] for x in axes]))], firsts[int(np.argmin([x[-1] for x in axes]))]
        raise InputError(f"the references share too few bands; compare {ends[0].item} with {ends[1].item}")
    for start, stop in excluded_ranges(exclude, bands.unit):
        shared &= (x < start) | (stop < x)
    bands = bands.only(shared)
    if not len(bands.x):
        raise InputError(f"too few bands are left once {exclude} is excluded")
    return bands


def excluded_ranges(text: str, unit: str) -> list[tuple[float, float]]:
    """From text such as "350-400, 1900-1950 nm", in this unit."""
    pattern = r"(\d+(?:\.\d+)?) *(?:[-\u2013:]|to) *(\d+(?:\.\d+)?) *(nm|um|cm-1)?"
    if re.sub(rf"{pattern}|[,;\s]", "", text.lower()):
        raise InputError(f"excluded bands must be ranges such as 350-400, 1900-1950, not '{text}'")
    stated = spelled(text, X_UNITS) or unit
    ranges = [
        convert_axis(np.array([start, stop], dtype=float).clip(1e-9), own or stated, unit)
        for start, stop, own in re.findall(pattern, text.lower())
    ]
    return [(float(ends.min()), float(ends.max())) for ends in ranges]


def covering(measurements: Sequence[Measurement], bands: Bands) -> NDArray[np.bool_]:
    found = np.zeros(len(measurements), bool)
    for group in by_axis(measurements):
        found[group] = covers(axis_in(measurements[group[0]], bands), bands.x).all()
    return found
