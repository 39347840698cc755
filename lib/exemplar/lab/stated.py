"""Columns that a user may state for any kind, and what a finding says of those that no file stated."""

from typing import TYPE_CHECKING

from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.options import Option
from exemplar.readers.encodings import ENCODING
from exemplar.records import Measurement

if TYPE_CHECKING:
    from exemplar.store.collections import Collection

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
# Columns that Exemplar writes for itself.
ASSUMED = "assumed"  # the names of the columns that were taken from the collection
PART = "exemplar_part"  # in an export: the row, page or spectrum of the file
TAGGED_DPI = "tagged_dpi"  # the file's own resolution, where a given one replaced it


def kept_columns(collection: "Collection") -> dict[str, object]:
    """What a curator has stated once, and the collection remembers."""
    kept = (ENCODING, *(option.name for option in load_kind(collection.kind).columns if option.kept))
    return {name: collection.settings[name] for name in kept if name in collection.settings}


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
