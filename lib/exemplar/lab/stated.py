"""What the user states for a whole batch, and what its collection remembers. Neither silently replaces a file's own."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.base import Kind
from exemplar.lab.measuring import Item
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
# Columns that record what was done here.
ASSUMED = "assumed"  # the names of the columns that were taken from the collection
TAGGED_DPI = "tagged_dpi"  # the file's own resolution, where a given one replaced it


def with_kept(items: Iterable[Item], kept: Mapping[str, str]) -> Iterator[Item]:
    """With the collection's units wherever neither the file nor the user stated one."""
    for each in items:
        if isinstance(each, Measurement) and (lacking := {k: v for k, v in kept.items() if k not in each.columns}):
            each = replace(each, columns={**each.columns, **lacking, ASSUMED: " ".join(lacking)})
        yield each


def with_dpi(items: list[Item], text: str, override: str | None) -> list[Item]:
    """A resolution for a batch goes to the images that lack one. Where none does, it can only be a correction."""
    from exemplar.readers.images import is_image, own_dpi
    from exemplar.readers.images.resolution import SAME

    dpi = DPI.convert(text)
    images: dict[int, tuple[Measurement, float | None]] = {}
    for index, each in enumerate(items):
        if isinstance(each, Measurement) and not each.features and "dpi" not in each.columns and is_image(each.file):
            with suppress(InputError):  # a damaged image is refused once it is measured
                images[index] = each, own_dpi(each)
    tags = {own and round(own) for _, own in images.values()}
    override = override or ("no" if None in tags else "yes" if len(tags) == 1 else None)
    done, given = list(items), {"dpi": f"{dpi:.12g}"}
    for index, (each, own) in images.items():
        if own is None or math.isclose(own, dpi, rel_tol=SAME):
            done[index] = replace(each, columns={**each.columns, **given})
        elif override == "yes":
            done[index] = replace(each, columns={**each.columns, **given, TAGGED_DPI: f"{own:.0f}"})
        elif override is None:
            cause = f"the file says {own:.0f} dpi, unlike others given with it; is {dpi:g} dpi to replace that?"
            done[index] = UnstatedError(cause, each.item, column=OVERRIDE.name, choices=OVERRIDE.choices)
    return done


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
