"""Renishaw WiRE (.wdf): one spectrum, a series or a map."""

import struct
from contextlib import closing

from renishawWiRE import WDFReader

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve
from exemplar.records import File

COUNTS = struct.Struct("<60xI8xQ12xI")  # points, spectra, and the lists of where each was measured
BLOCK = struct.Struct("<8xq")  # the length of a block, with this header
X_UNITS = {"RamanShift": "cm-1", "Wavenumber": "cm-1", "Nanometre": "nm", "Micron": "um", "Arbitrary": ""}


def read_wdf(file: File) -> list[Curve]:
    if not _is_sound(file):
        raise InputError("this Renishaw file is cut short or damaged")
    with closing(WDFReader(file.path)) as found:
        if (unit := X_UNITS.get(found.xlist_unit.name)) is None:
            raise InputError(NO_SPECTRAL_AXIS)
        columns = {"quantity": "intensity"} | ({"x_unit": unit} if unit else {})
        x = found.xdata.astype(float)
        return [Curve(x, y, columns) for y in found.spectra.reshape(found.count, len(x)).astype(float)]


def _is_sound(file: File) -> bool:
    """The library would follow a damaged count or length for minutes, or for ever."""
    start, size = 0, file.path.stat().st_size
    with file.path.open("rb") as stream:
        points, spectra, lists = COUNTS.unpack(stream.read(COUNTS.size))
        while start + BLOCK.size <= size:
            stream.seek(start)
            (length,) = BLOCK.unpack(stream.read(BLOCK.size))
            if length < BLOCK.size:
                return False
            start += length
    return (4 * points + 8 * lists) * max(spectra, 1) <= size
