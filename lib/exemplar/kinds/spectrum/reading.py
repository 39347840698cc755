"""Files to measurements whose features are `x`, ascending in the file's own unit, and `y`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.spectrum.cubes import correction, picture_cube, region_mean
from exemplar.readers.spectra.curves import QUANTITIES, X_UNITS, ascending, spelled, with_stated
from exemplar.readers.spectra.files import read_curves
from exemplar.records import Features, Measurement

# Where nine tenths of a spectrum's values, and the end of its axis, can lie. These only decide whether to ask.
POSSIBLE = {
    "absorbance": (-1, 10),  # the best instruments reach 8
    "kubelka-munk": (-1, 500),
    "reflectance": (0, 15_000),  # a fraction, a percentage, or ten thousand times the fraction
    "transmittance": (0, 15_000),
    "nm": (150, 3500),  # ultraviolet to near infrared; a mid-infrared axis ends at 4000 cm-1
    "um": (0.15, 100),
    "cm-1": (100, 60_000),
}


def read_measurements(given: Measurement) -> Iterator[Measurement | InputError]:
    if cube := picture_cube(given):
        yield replace(given, columns=_units(with_stated(given.columns, cube.columns), given))
        return
    corrections = {}
    for found in read_curves(given):
        if isinstance(found, InputError):
            yield found
            continue
        measurement, curve = found
        y = curve.y
        if given.files.keys() & {"white", "dark"}:
            if (axis := curve.x.tobytes()) not in corrections:
                corrections[axis] = correction(given, curve.x)
            dark, gain = corrections[axis]
            y = ((y - dark) * gain)[0]
        try:
            features = dict(zip("xy", ascending(curve.x, y), strict=True))
            yield replace(measurement, columns=_units(measurement.columns, given), features=features)
        except InputError as error:
            place = f"{'spectrum' if curve.columns or curve.name else 'row'} {measurement.part}"
            yield InputError(error.cause, given.file.name, place if measurement.part else "")


def describe_measurement(measurement: Measurement) -> Features:
    if cube := picture_cube(measurement):
        features = region_mean(cube, measurement)
        try:
            return {**features, **dict(zip("xy", ascending(features["x"], features["y"]), strict=True))}
        except InputError as error:
            raise InputError(error.cause, measurement.file.name) from None
    found = list(read_measurements(measurement))
    for each in found:
        if isinstance(each, Measurement) and each.part == measurement.part:
            return each.features
    errors = (each for each in found if isinstance(each, InputError))
    raise next(errors, InputError(f"it has no spectrum {measurement.part}", measurement.file.name))


def check_assumed(measurement: Measurement) -> None:
    """Ask, where a unit was only taken from the collection and the spectrum cannot be in it."""
    columns, features = measurement.columns, measurement.features
    for name in columns.get("assumed", "").split():
        if name == "x_unit":
            found, question, words = features["x"][-1], "the unit of its x axis, which runs to", X_UNITS
        else:
            found, question, words = np.quantile(features["y"], 0.9), "what its values measure; they reach", QUANTITIES
        low, high = POSSIBLE.get(columns[name], (-np.inf, np.inf))
        if not low <= found <= high:
            cause = f"nothing states {question} {found:.4g}, unlike the collection's {columns[name]}"
            raise UnstatedError(cause, measurement.file.name, column=name, choices=tuple(words))


def _units(columns: Mapping[str, str], given: Measurement) -> dict[str, str]:
    """The columns with their units in one spelling. Dividing by a white reference gives reflectance."""
    tidy = dict(columns)
    for name, words in (("x_unit", X_UNITS), ("quantity", QUANTITIES)):
        if name in tidy and tidy[name] not in words:
            tidy[name] = spelled(columns[name], words)
            if not tidy[name]:
                raise InputError(f"{name} must be one of {', '.join(words)}, not '{columns[name][:40]}'")
    if "white" in given.files and tidy.get("quantity") != "transmittance":
        tidy["quantity"] = "reflectance"
    return tidy
