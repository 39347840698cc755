"""Thermo OMNIC: one spectrum (.spa) or a group of them (.spg)."""

import logging
import struct

import numpy as np
from spectrochempy_omnic import OMNICReader

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve, stated_units
from exemplar.records import File

logging.getLogger("spectrochempy-omnic").setLevel(logging.ERROR)

DIRECTORY_AT = 304
ENTRY = struct.Struct("<BxII6x")  # a block's key, place and length
HEADER, VALUES = 2, 3  # keys; each spectrum has one block of each


def read_omnic(file: File) -> list[Curve]:
    content = file.path.read_bytes()
    (count,) = struct.unpack_from("<H", content, 294)
    entries = list(ENTRY.iter_unpack(content[DIRECTORY_AT : DIRECTORY_AT + ENTRY.size * count]))
    points = [struct.unpack_from("<4xI", content, place)[0] for key, place, _ in entries if key == HEADER]
    lengths = [length for key, place, length in entries if key == VALUES and place + length <= len(content)]
    if not points or lengths != [4 * each for each in points]:  # the library would trust either, however large
        raise InputError("this OMNIC file is cut short or damaged")
    group = len(points) > 1
    found = OMNICReader({"spectra.spg" if group else "spectrum.spa": content})
    columns = stated_units(found.x_units or "", found.title.replace("single beam", "intensity"))
    if "x_unit" not in columns:
        raise InputError(NO_SPECTRAL_AXIS)
    return [
        Curve(found.x, y.astype(float), columns, name)
        for y, name in zip(np.atleast_2d(found.data), found.y_labels[1], strict=True)
    ]
