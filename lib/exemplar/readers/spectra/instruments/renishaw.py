"""Renishaw WiRE (.wdf): one spectrum, a series or a map."""

from contextlib import closing

from renishawWiRE import WDFReader

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import NO_SPECTRAL_AXIS, Curve
from exemplar.records import File

X_UNITS = {"RamanShift": "cm-1", "Wavenumber": "cm-1", "Nanometre": "nm", "Micron": "um", "Arbitrary": ""}


def read_wdf(file: File) -> list[Curve]:
    with closing(WDFReader(file.path)) as found:
        if (unit := X_UNITS.get(found.xlist_unit.name)) is None:
            raise InputError(NO_SPECTRAL_AXIS)
        columns = {"quantity": "intensity"} | ({"x_unit": unit} if unit else {})
        x = found.xdata.astype(float)
        return [Curve(x, y, columns) for y in found.spectra.reshape(found.count, len(x)).astype(float)]
