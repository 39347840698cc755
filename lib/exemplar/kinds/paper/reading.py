"""A formation sensor's table: a row a reading, with a step, an angle and perhaps an intensity for each rank."""

import re
from collections.abc import Iterator

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.paper.marks import Floats, to_points
from exemplar.readers.tables import Table, read_blocks
from exemplar.records import Measurement

HEADING = re.compile(
    r"(?P<what>step|angle|intensity|strength)s?(?:_(?P<before>[^\d_]+))?_?(?P<rank>\d+)(?:_(?P<after>\D+))?"
)
UNITS = {"step": ("mm", "millimetres", "millimeters"), "angle": ("deg", "degree", "degrees", "o")}
FILLERS = ("no", "nr", "rank")
STEPS_MM = (0.05, 100.0)
MOST_MARKS = 50


def read_readings(given: Measurement) -> Iterator[Measurement | InputError]:
    """A measurement with its features for each row. A row may leave its weakest ranks empty."""
    for table in read_blocks(given.file, given.columns, is_header=lambda names: any(map(HEADING.fullmatch, names))):
        yield from _readings(table, given)


def _readings(table: Table, given: Measurement) -> list[Measurement | InputError]:
    names = _mark_columns(table)
    used = [name for each in names.values() for name in each]
    values, errors = table.numbers(used, unit="mm|°|o|deg|degrees?")
    count = len(names["step"])
    steps, angles, strengths = values[:, :count], values[:, count : 2 * count], values[:, 2 * count :]
    errors = _faults(table, names, steps, angles) | errors
    present = (steps > 0) & np.isfinite(angles)
    points = to_points(np.where(present, steps, 1), np.where(present, angles, 0))
    arrays = {"points": points, "strength": strengths} if strengths.size else {"points": points}
    features = [{"points": each} for each in points]
    for own, each in zip(features, strengths, strict=True) if strengths.size else ():
        own["strength"] = each
    for row in np.flatnonzero(~present.all(axis=1)).tolist():
        features[row] = {name: each[row, present[row]] for name, each in arrays.items()}
    readings = table.rows(given, skip=used, dates=["claimed_date"], features=features)
    for row, error in errors.items():
        readings[row] = error
    return readings


def _mark_columns(table: Table) -> dict[str, list[str]]:
    """The names of the step, angle and intensity columns, in rank order."""
    found: dict[str, dict[int, str]] = {"step": {}, "angle": {}, "intensity": {}}
    for name, header in zip(table.names, table.headers, strict=True):
        if not (heading := HEADING.fullmatch(name)):
            continue
        what, rank = heading["what"].replace("strength", "intensity"), int(heading["rank"])
        words = f"{heading['before'] or ''} {heading['after'] or ''}".replace("_", " ").split()
        if what in UNITS and any(word not in UNITS[what] + FILLERS for word in words):
            raise InputError(
                f"the column '{header}' must be in {'mm' if what == 'step' else 'degrees'}", table.file.name
            )
        if rank in found[what]:
            raise InputError(f"there are two columns for {what}_{rank}", table.file.name)
        found[what][rank] = name
    numbers = [rank for each in found.values() for rank in each]
    ranks = range(min(1, *numbers), max(numbers) + 1)
    if len(ranks) > MOST_MARKS:
        raise InputError(f"the table has {len(ranks)} ranks, and the limit is {MOST_MARKS}", table.file.name)
    if not found["intensity"]:
        del found["intensity"]
    missing = [f"{what}_{rank}" for what in found for rank in ranks if rank not in found[what]]
    if missing:
        cause = f"the column {missing[0]} is" if len(missing) == 1 else f"the columns {', '.join(missing)} are"
        raise InputError(f"{cause} missing", table.file.name, "heading row")
    return {what: [found[what][rank] for rank in ranks] for what in found}


def _faults(table: Table, names: dict[str, list[str]], steps: Floats, angles: Floats) -> dict[int, InputError]:
    """The first fault of each row that has one."""
    low, high = STEPS_MM
    checks = (
        ("step", steps, steps <= 0, "{header} is {value:g}, and a step must be more than zero"),
        ("step", steps, (steps < low) | (steps > high), f"{{header}} is {{value:g}}, outside {low:g} to {high:g} mm"),
        ("angle", angles, np.abs(angles) > 360, "{header} is {value:g}, outside -360 to 360 degrees"),
        ("step", steps, np.isnan(steps) & ~np.isnan(angles), "{header} is empty, but its angle is given"),
        ("angle", angles, np.isnan(angles) & ~np.isnan(steps), "{header} is empty, but its step is given"),
    )
    headers = dict(zip(table.names, table.headers, strict=True))
    errors: dict[int, InputError] = {}
    for what, values, bad, cause in checks:
        for row in np.flatnonzero(bad.any(axis=1)).tolist():
            rank = bad[row].argmax()
            errors.setdefault(
                row, table.error(row, cause.format(header=headers[names[what][rank]], value=values[row, rank]))
            )
    for row in np.flatnonzero(np.isnan(steps).all(axis=1)).tolist():
        errors.setdefault(row, table.error(row, "the row has no step and no angle"))
    return errors
