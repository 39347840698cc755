"""Applying what the user gives, and what the collection remembers. Neither silently replaces a file's own value."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.base import Kind
from exemplar.lab.measuring import Item
from exemplar.lab.stated import ASSUMED, DPI, OVERRIDE, TAGGED_DPI
from exemplar.readers.archives import NAME_ENCODING
from exemplar.readers.encodings import ENCODING, USUAL_ENCODING
from exemplar.readers.names import column_name, shown_name, tidy
from exemplar.records import Measurement

SETTINGS = {ENCODING, USUAL_ENCODING, NAME_ENCODING, OVERRIDE.name}  # they steer readers, and describe no measurement


class Given:
    """`columns` hold for a whole batch, `own` for one file, and the collection's `kept` where nothing else does."""

    def __init__(
        self,
        kind: Kind,
        columns: Mapping[str, object],
        kept: Mapping[str, object],
        own: Mapping[str, Mapping[str, str]],
    ) -> None:
        self.columns = _tidied(columns)  # for the readers
        self.own = {shown_name(name): _tidied(each) for name, each in own.items()}
        self._kept = {name: str(value) for name, value in kept.items()}
        self._noted = [option.name for option in kind.columns if option.noted]
        self._dpi = DPI.convert(self.columns.pop(DPI.name, None))
        self._override = OVERRIDE.convert(self.columns.pop(OVERRIDE.name, None))
        if self._override == "yes":
            self.columns[OVERRIDE.name] = "yes"
        if ENCODING in self._kept:
            self.columns[USUAL_ENCODING] = self._kept.pop(ENCODING)

    def of_file(self, name: str, by_folder: Mapping[str, str]) -> dict[str, str]:
        """The columns to read a file with."""
        shared = {**self.columns, **by_folder} if self._override == "no" else {**by_folder, **self.columns}
        return shared | self.own.get(name, {})

    def applied(self, items: Iterator[Item]) -> Iterator[Item]:
        """The items that were read, with what can only be settled afterwards."""
        if self.own or self._kept or SETTINGS & self.columns.keys():
            items = (each if isinstance(each, InputError) else self._settled(each) for each in items)
        return iter(self._with_dpi(list(items))) if self._dpi else items

    def _settled(self, each: Measurement) -> Measurement:
        columns = {**each.columns, **self.own.get(each.file.name, {})}
        if assumed := [name for name in self._noted if name in self._kept and name not in columns]:
            columns[ASSUMED] = " ".join(assumed)
        for name, value in self._kept.items():
            columns.setdefault(name, value)
        return replace(each, columns={name: value for name, value in columns.items() if name not in SETTINGS})

    def _with_dpi(self, items: list[Item]) -> list[Item]:
        """A resolution for a batch goes to the images that lack one. Where none does, it can only be a correction."""
        from exemplar.readers.images import is_image, own_dpi
        from exemplar.readers.images.resolution import SAME

        images: dict[int, tuple[Measurement, float | None]] = {}
        for index, each in enumerate(items):
            if isinstance(each, Measurement) and not (each.features or "dpi" in each.columns) and is_image(each.file):
                with suppress(InputError):  # a damaged image is refused once it is measured
                    images[index] = each, own_dpi(each)
        tags = {own and round(own) for _, own in images.values()}
        override = self._override or ("no" if None in tags else "yes" if len(tags) == 1 else None)
        given = {"dpi": f"{self._dpi:.12g}"}
        for index, (each, own) in images.items():
            if own is None or math.isclose(own, self._dpi, rel_tol=SAME):
                items[index] = replace(each, columns={**each.columns, **given})
            elif override == "yes":
                items[index] = replace(each, columns={**each.columns, **given, TAGGED_DPI: f"{own:.0f}"})
            elif override is None:
                cause = f"the file says {own:.0f} dpi, unlike others here, so {self._dpi:g} dpi may not be meant for it"
                items[index] = UnstatedError(cause, each.item, column=OVERRIDE.name, choices=OVERRIDE.choices)
        return items


def _tidied(columns: Mapping[str, object]) -> dict[str, str]:
    texts = {column_name(name): tidy(str(value)) for name, value in columns.items() if value is not None}
    return {name: text for name, text in texts.items() if text and name != "file"}
