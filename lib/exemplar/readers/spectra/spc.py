"""Galactic SPC, in the current form and in the old one that spc-io does not read."""

import io
import struct

import numpy as np

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import Curve
from exemplar.records import File

BIG_ENDIAN, OLD = b"L", b"M"  # the current form has a K there
SHORT_VALUES, SEVERAL, OWN_X, LISTED_X = 0x01, 0x04, 0x40, 0x80  # flags
HEADER, OLD_HEADER, SUBHEADER, LOG_OFFSET_AT = 512, 224, 32, 248
X_UNITS = {1: "cm-1", 2: "um", 3: "nm", 13: "cm-1"}
QUANTITIES = {2: "absorbance", 3: "kubelka-munk", 10: "absorbance", 128: "transmittance", 129: "reflectance"}
QUANTITIES |= dict.fromkeys((4, 12, 13), "intensity")


def read_spc(file: File) -> list[Curve]:
    content = file.path.read_bytes()
    if content[1:2] == BIG_ENDIAN:
        raise InputError("big-endian SPC files are not read; export the spectrum as text")
    return _old(content) if content[1:2] == OLD else _current(content)


def _units(x_type: int, y_type: int) -> dict[str, str]:
    if x_type and x_type not in X_UNITS:
        raise InputError("its x axis is neither wavelength nor wavenumber")
    found = {"x_unit": X_UNITS.get(x_type), "quantity": QUANTITIES.get(y_type)}
    return {column: word for column, word in found.items() if word}


def _current(content: bytes) -> list[Curve]:
    from spc_io.low_level.spc_raw import SpcRaw

    flags, exponent, points, first, last, count, x_type, y_type = struct.unpack_from("<BxxbIddIBB", content)
    width = 2 if flags & SHORT_VALUES else 4
    if not flags & OWN_X and HEADER + count * (SUBHEADER + width * points) > len(content):
        raise InputError(f"it is too short for the {count:,} x {points:,} values in its header")
    # The log holds nothing needed, and spc-io fails on one that does not follow the values directly.
    log = struct.unpack_from("<I", content, LOG_OFFSET_AT)[0] or len(content)
    raw = SpcRaw.from_bytes_io(io.BytesIO(content[:LOG_OFFSET_AT] + bytes(4) + content[LOG_OFFSET_AT + 4 : log]))
    if not flags & SEVERAL:  # then only the main header's exponent counts
        raw.subs[0].header.subexp = exponent
    curves = []
    for sub in raw.subs:
        x = sub.xarray if flags & OWN_X else raw.xarray if flags & LISTED_X else np.linspace(first, last, points)
        curves.append(Curve(np.array(x, dtype=float), np.array(sub.yarray, dtype=float), _units(x_type, y_type)))
    return curves


def _old(content: bytes) -> list[Curve]:
    flags, exponent, points, first, last, x_type, y_type = struct.unpack_from("<BxhfffBB", content)
    if flags & (SHORT_VALUES | OWN_X | LISTED_X):
        raise InputError("old SPC files with 16-bit values or uneven x are not read; export the spectrum as text")
    size = SUBHEADER + 4 * int(points)
    if (len(content) - OLD_HEADER) % size:
        raise InputError(f"its length does not suit the {points:,.0f} points in its header")
    curves = []
    for start in range(OLD_HEADER, len(content), size):
        # Each 32-bit value has its high word first.
        words = np.frombuffer(content, "<u2", 2 * int(points), start + SUBHEADER).reshape(-1, 2)
        power = struct.unpack_from("b", content, start + 1)[0] if flags & SEVERAL else exponent
        y = words[:, ::-1].copy().view("<i4")[:, 0] * 2.0 ** (power - 32)
        curves.append(Curve(np.linspace(first, last, len(y)), y, _units(x_type, y_type)))
    return curves
