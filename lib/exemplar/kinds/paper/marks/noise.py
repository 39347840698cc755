"""Where floc and arbitrary fabrics put marks, and how far a mark moves from sheet to sheet."""

from dataclasses import dataclass

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Waves
from exemplar.kinds.paper.marks.sheets import Sheets

RADII = np.geomspace(8, 1024, 64)  # bins
# Floc peaks a square bin in one sensor reading. This law follows the twelve published readings.
USUAL_FLOC = 2.5e-3 * np.minimum(1.2, (RADII / 42) ** -5.3)
USUAL_SHRINKAGE = 0.003  # the standard deviation of a sheet's size along each direction
INSTRUMENT_ERROR = 0.002  # between the scales of a scanner and any other instrument
UNEVEN = 0.3  # the share of its shrinkage by which each mark of a sheet moves alone


@dataclass(frozen=True)
class Noise:
    """What varies between readings of one lot."""

    floc: Floats  # peaks a square bin in a sensor reading, at RADII
    shrinkage: float

    def floc_at(self, radius: Floats, scanned: Bools | bool) -> Floats:
        return np.where(scanned, 0.01 * fabric_density(radius), np.interp(radius, RADII, self.floc))

    def variance(self, sheets: Sheets) -> Floats:
        return sheets.variance + (UNEVEN * self.shrinkage * radii(sheets.marks)) ** 2


USUAL_NOISE = Noise(USUAL_FLOC, USUAL_SHRINKAGE)


def radii(marks: Waves) -> Floats:
    """Frequencies, with a harmless one for padding."""
    return np.fmax(np.abs(marks), 1)


def fabric_density(radius: Floats) -> Floats:
    """Marks a square bin in a reading of an arbitrary fabric."""
    return 1.3e-4 / np.maximum(1, radius / 128) ** 2
