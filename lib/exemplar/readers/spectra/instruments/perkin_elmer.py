"""PerkinElmer .sp: tagged blocks. The one library for it, specio, is no longer kept up."""

import struct
from collections.abc import Iterator

import numpy as np

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve, stated_units
from exemplar.records import File

PREFACE = 44
BLOCK = struct.Struct("<Hi")  # its tag and its length; a member's value then starts with two bytes for its type
DATA_SET, X_RANGE, POINTS, X_LABEL, Y_LABEL, VALUES = 120, 35698, 35701, 35703, 35704, 35708
Y_LABELS = {"a": "absorbance", "km": "kubelka", "k-m": "kubelka", "egy": "intensity", "int": "intensity"}


def read_sp(file: File) -> list[Curve]:
    members = dict(_blocks(dict(_blocks(file.path.read_bytes()[PREFACE:]))[DATA_SET]))
    (points,), (first, last) = (
        struct.unpack_from("<2xI", members[POINTS]),
        struct.unpack_from("<2xdd", members[X_RANGE]),
    )
    y = np.frombuffer(members[VALUES], "<f8", offset=6)
    if len(y) != points:
        raise InputError(f"it holds {len(y):,} points where its header says {points:,}")
    x_label, y_label = (members.get(tag, b"")[4:].decode("cp1252").strip() for tag in (X_LABEL, Y_LABEL))
    columns = stated_units(x_label, Y_LABELS.get(y_label.casefold(), y_label))
    if x_label and "x_unit" not in columns:
        raise InputError(NO_SPECTRAL_AXIS)
    return [Curve(np.linspace(first, last, points), y, columns)]


def _blocks(content: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start + BLOCK.size <= len(content):
        tag, length = BLOCK.unpack_from(content, start)
        start += BLOCK.size
        if not 0 <= length <= len(content) - start:
            raise InputError("this PerkinElmer file is cut short or damaged")
        yield tag, content[start : start + length]
        start += length
