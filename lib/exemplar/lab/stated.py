"""Columns that a user may state for any kind, and what a finding says of those that no file stated."""

from exemplar.kinds.base import Kind
from exemplar.options import Option
from exemplar.records import Measurement

INSTRUMENT = Option(
    "instrument",
    "Instrument",
    help="The scanner, camera or spectrometer. Give one instrument the same name every time.",
)
OVERRIDE = Option(
    "override",
    "Replace what the files state",
    help="With yes, a given resolution, unit or quantity also replaces a file's own, as for a wrong tag.",
    choices=("yes", "no"),
)
DPI = Option("dpi", "Resolution (dpi)", "float", minimum=25, maximum=12800)
# Columns that record what the intake did.
ASSUMED = "assumed"  # the names of the columns that were taken from the collection
TAGGED_DPI = "tagged_dpi"  # the file's own resolution, where a given one replaced it


def assumptions(kind: Kind, measurement: Measurement) -> tuple[str, ...]:
    """What a finding about this measurement rests on, other than its file."""
    columns, names = measurement.columns, measurement.columns.get(ASSUMED, "").split()
    found = [
        f"Nothing in {measurement.item} states the {option.label.lower()}; "
        f"it was taken to be {columns[option.name]}, as for the collection's references."
        for option in kind.columns
        if option.name in names and option.name in columns
    ]
    if TAGGED_DPI in columns and "dpi" in columns:
        found.append(
            f"{measurement.item} says that it has {columns[TAGGED_DPI]} dpi; "
            f"it was measured at {columns['dpi']} dpi, as the examiner stated."
        )
    return tuple(found)
