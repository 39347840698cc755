"""What is recorded of a caving beside its photograph: when it came up, how large it is, and its shape."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from exemplar.errors import InputError
from exemplar.options import Option, Settings
from exemplar.records import Measurement

# What drillers usually read from each shape. It is the examiner's observation, and no result of the comparison.
FAILURES = {
    "angular": "shear failure of the wall (breakout)",
    "splintery": "tensile failure, as in overpressured shale",
    "tabular": "failure along bedding or other planes of weakness",
    "blocky": "rock that was already fractured",
}


def _time(text: str) -> str:
    """As the rig's clock showed it; a time zone is dropped."""
    from exemplar.readers.tables.dates import read_dates

    day, *clock = re.split(r"[T ,]+(?=\d{1,2}:\d\d)", text.strip(), maxsplit=1)
    try:
        time = datetime.time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", "".join(clock) or "00:00"))
        date = datetime.date.fromisoformat(read_dates([day])[day] or "")
    except (ValueError, InputError):
        raise InputError(f"'{text[:40]}' is not a sure date and time; write it as 2027-03-31 14:30") from None
    return f"{date} {time:%H:%M}"


TIME = Option(
    "time", "Time at the shakers", help="Such as 2027-03-31 14:30. A table's own time column wins.", check=_time
)
SIZE = Option("size_mm", "Size (mm)", "float", help="The caving's longest side.", minimum=0.1, maximum=2000)
SHAPE = Option("shape", "Shape", help="It tells the kind of failure, and not the depth.", choices=tuple(FAILURES))
CAVING_OPTIONS = (TIME, SIZE, SHAPE)


def caving_record(readings: Sequence[Measurement], settings: Settings) -> tuple[dict[str, object], list[str]]:
    """Details and statements. An entry that cannot be read costs only itself, and the finding says so."""
    details: dict[str, object] = {}
    statements = []
    readers: Mapping[Option, Callable[[str], object]] = {TIME: _time, SIZE: _size, SHAPE: SHAPE.convert}
    for option, read in readers.items():
        written = {each.columns.get(option.name) or settings.get(option.name) for each in readings} - {None}
        try:
            values = {read(str(text)) for text in written}
        except InputError as error:
            statements.append(f"Its {option.label.lower()} was not recorded: {error.cause}.")
            continue
        if len(values) == 1:
            details[option.name] = values.pop()
    if shape := details.get(SHAPE.name):
        statements.append(f"It was recorded as {shape}, which usually points to {FAILURES[str(shape)]}.")
    return details, statements


def _size(text: str) -> object:
    return replace(SIZE, label="it").convert(text.removesuffix("mm"))
