"""Galactic SPC. No library reads all its forms: spc-io refuses the old one, and many a sound new one."""

import struct

import numpy as np

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve, Values, stated_units
from exemplar.records import File

BIG_ENDIAN, OLD = b"L", b"M"  # the current form has a K there
SHORT_VALUES, SEVERAL, OWN_LABELS, OWN_X, LISTED_X = 0x01, 0x04, 0x20, 0x40, 0x80  # flags
HEADER, OLD_HEADER, LABELS = 512, 224, slice(218, 248)
SUBHEADER = struct.Struct("<xb14xI12x")  # its exponent, and its own count of points
FLOATS = -128  # as an exponent
X_UNITS = {1: "cm-1", 2: "um", 3: "nm", 13: "cm-1"}
QUANTITIES = {2: "absorbance", 3: "kubelka-munk", 10: "absorbance", 128: "transmittance", 129: "reflectance"}
QUANTITIES |= dict.fromkeys((4, 12, 13, 130, 131), "intensity")


def read_spc(file: File) -> list[Curve]:
    content = file.path.read_bytes()
    if content[1:2] == BIG_ENDIAN:
        raise InputError("big-endian SPC files are not read; export the spectrum as text")
    return _old(content) if content[1:2] == OLD else _current(content)


def _units(x_type: int, y_type: int) -> dict[str, str]:
    if x_type and x_type not in X_UNITS:
        raise InputError(NO_SPECTRAL_AXIS)
    found = {"x_unit": X_UNITS.get(x_type), "quantity": QUANTITIES.get(y_type)}
    return {column: word for column, word in found.items() if word}


def _current(content: bytes) -> list[Curve]:
    flags, exponent, points, first, last, count, x_type, y_type = struct.unpack_from("<BxxbIddIBB", content)
    labels = [*content[LABELS].decode("latin-1").split("\0"), ""] if flags & OWN_LABELS else ["", ""]
    columns, start = _units(x_type, y_type) | stated_units(*labels[:2]), HEADER

    def take(dtype: str, size: int) -> Values:
        nonlocal start
        start += (length := size * np.dtype(dtype).itemsize)
        if start > len(content):
            raise InputError(f"it is too short for the {count:,} x {size:,} values in its header")
        return np.frombuffer(content, dtype, size, start - length).astype(float)

    x = take("<f4", points) if flags & LISTED_X and not flags & OWN_X else None
    curves = []
    for _ in range(count if flags & SEVERAL else 1):
        take("u1", SUBHEADER.size)
        own_exponent, own_points = SUBHEADER.unpack_from(content, start - SUBHEADER.size)
        if flags & OWN_X:
            x = take("<f4", points := own_points)
        power = own_exponent if flags & SEVERAL and exponent != FLOATS else exponent
        bits = 16 if flags & SHORT_VALUES else 32
        y = take("<f4", points) if power == FLOATS else take(f"<i{bits // 8}", points) * 2.0 ** (power - bits)
        x = np.linspace(first, last, points) if x is None else x
        curves.append(Curve(x, y, columns))
    return curves


def _old(content: bytes) -> list[Curve]:
    flags, exponent, points, first, last, x_type, y_type = struct.unpack_from("<BxhfffBB", content)
    if flags & (SHORT_VALUES | OWN_X | LISTED_X):
        raise InputError("old SPC files with 16-bit values or uneven x are not read; export the spectrum as text")
    size = SUBHEADER.size + 4 * int(points)
    if (len(content) - OLD_HEADER) % size:
        raise InputError(f"its length does not suit the {points:,.0f} points in its header")
    curves = []
    for start in range(OLD_HEADER, len(content), size):
        # Each 32-bit value has its high word first.
        words = np.frombuffer(content, "<u2", 2 * int(points), start + SUBHEADER.size).reshape(-1, 2)
        power = struct.unpack_from("b", content, start + 1)[0] if flags & SEVERAL else exponent
        y = words[:, ::-1].copy().view("<i4")[:, 0] * 2.0 ** (power - 32)
        curves.append(Curve(np.linspace(first, last, len(y)), y, _units(x_type, y_type)))
    return curves
