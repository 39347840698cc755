"""ASD FieldSpec and LabSpec (.asd). pyASDReader is not used: importing it writes a log file and takes over logging."""

import struct

import numpy as np

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import Curve, ratio
from exemplar.records import File

# What was measured, the first wavelength, the step, how values are stored, their count, and the serial number.
HEADER = struct.Struct("<186xB4xffB4xH194xH82x")
REFERENCE = struct.Struct("<H16xH")  # whether one was taken, and the length of its description
STORED = {0: "<f4", 1: "<i4", 2: "<f8"}
RAW, REFLECTANCE, RADIANCE, TRANSMITTANCE = 0, 1, 2, 6
QUANTITIES = {RAW: "intensity", REFLECTANCE: "reflectance", RADIANCE: "radiance", TRANSMITTANCE: "transmittance"}


def read_asd(file: File) -> list[Curve]:
    content = file.path.read_bytes()
    measured, first, step, stored, count, serial = HEADER.unpack_from(content)
    y = np.frombuffer(content, STORED[stored], count, HEADER.size)
    if not content.startswith(b"ASD"):  # every version but the first holds counts, and then the white reference's
        taken, described = REFERENCE.unpack_from(content, end := HEADER.size + y.nbytes)
        if taken and measured in (RAW, REFLECTANCE, TRANSMITTANCE):
            white = np.frombuffer(content, STORED[stored], count, end + REFERENCE.size + described)
            y, measured = ratio(y.astype(float), white.astype(float)), measured or REFLECTANCE
        elif measured != RAW:
            measured = None  # the counts would need the instrument's calibration
    if measured not in QUANTITIES:
        raise InputError("this ASD file holds no reflectance, transmittance or raw counts; export it as text")
    columns = {"x_unit": "nm", "quantity": QUANTITIES[measured], "instrument": f"ASD {serial}"}
    return [Curve(first + step * np.arange(count), y.astype(float), columns)]
