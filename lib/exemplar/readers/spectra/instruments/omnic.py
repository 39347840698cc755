"""Thermo OMNIC: one spectrum (.spa) or a group of them (.spg)."""

import logging

import numpy as np
from spectrochempy_omnic import OMNICReader

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve, stated_units
from exemplar.records import File

logging.getLogger("spectrochempy-omnic").setLevel(logging.ERROR)

ENTRIES_AT, ENTRY, DIRECTORY_AT = 294, 16, 304
HEADER_KEY = 2  # the directory has one such entry for each spectrum


def read_omnic(file: File) -> list[Curve]:
    content = file.path.read_bytes()
    entries = int.from_bytes(content[ENTRIES_AT : ENTRIES_AT + 2], "little")
    group = content[DIRECTORY_AT : DIRECTORY_AT + ENTRY * entries : ENTRY].count(HEADER_KEY) > 1
    found = OMNICReader({"spectra.spg" if group else "spectrum.spa": content})
    columns = stated_units(found.x_units or "", found.title.replace("single beam", "intensity"))
    if "x_unit" not in columns:
        raise InputError(NO_SPECTRAL_AXIS)
    return [
        Curve(found.x, y.astype(float), columns, name)
        for y, name in zip(np.atleast_2d(found.data), found.y_labels[1], strict=True)
    ]
