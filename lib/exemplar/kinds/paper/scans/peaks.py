"""Which peaks of a sheet's spectrum are marks."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from exemplar.kinds.paper.scans.artefacts import Artefacts
from exemplar.kinds.paper.scans.spectrum import Spectrum, Wave

FALSE_ALARMS = 3e-4  # sheets in which noise alone passes for a mark
LATTICE_RATIO = 12.0  # power over noise for a mark at a place that two others foretell
LEAST_CONTRAST = 3e-4
SEPARATION = 0.03  # per mm; nearer peaks are one mark that wanders across the sheet
MOST_MARKS = 20
MOST_PEAKS = 300


@dataclass(frozen=True)
class Mark:
    wave: Wave
    contrast: float  # amplitude as a share of the light
    ratio: float  # of its power to the noise floor
    sigma: float  # per mm


def find_marks(spectrum: Spectrum, band: tuple[float, float], *, block_pixels: tuple[int, int] = (8, 8)) -> list[Mark]:
    """Strongest first. JPEG's blocks repeat every `block_pixels` across and down."""
    artefacts = Artefacts(spectrum, block_pixels)
    marks: list[Mark] = []

    def consider(start: Wave, needed: float) -> Mark | None:
        apart = max(SEPARATION, 2.5 * spectrum.paper.bin.max())
        if any(min(np.hypot(*(start - each.wave)), np.hypot(*(start + each.wave))) < apart for each in marks):
            return None
        wave, power = spectrum.summit(start)
        floor, contrast = spectrum.floor_at(wave), float(np.sqrt(power) / spectrum.gain(wave))
        if power < needed * floor or contrast < LEAST_CONTRAST or not band[0] <= np.hypot(*wave) <= band[1]:
            return None
        floor = max(floor, artefacts.ridge(wave))
        if power < needed * floor or artefacts.explain(wave, power, [(each.wave, each.contrast) for each in marks]):
            return None
        return _located(spectrum, wave, power, floor)

    for start in _peaks(spectrum, band):
        if len(marks) < MOST_MARKS and (mark := consider(start, needed_ratio(spectrum, start))):
            marks.append(mark)
    # A fabric is a lattice, so sums and differences of its marks need less proof than a search of the whole plane.
    for first, second in list(combinations(marks[:5], 2)):
        for foretold in (first.wave + second.wave, first.wave - second.wave):
            mark = consider(foretold, LATTICE_RATIO) if band[0] <= np.hypot(*foretold) <= band[1] else None
            if mark and np.hypot(*(mark.wave - foretold)) < 3 * np.linalg.norm([m.sigma for m in (first, second, mark)]):
                marks.append(mark)
    return sorted(marks, key=lambda mark: -mark.contrast)[:MOST_MARKS]


def needed_ratio(spectrum: Spectrum, wave: Wave) -> float:
    """Power over noise that a peak needs. Each octave has the same chance of a false one, however many bins it has."""
    bins = np.pi * (wave @ wave) / spectrum.paper.bin.prod()
    octaves, between_bins = 2.5, 10  # the band's width as a natural logarithm; what refining adds to the search
    return float(np.log(bins * octaves * between_bins / FALSE_ALARMS))


def _peaks(spectrum: Spectrum, band: tuple[float, float]) -> list[Wave]:
    """Bins that top their neighbours and stand well above the floor, the highest first."""
    power = spectrum.power
    raised = power > 8 * spectrum.floor  # a peak midway between bins shows less than half its power
    rows, columns = np.nonzero(raised & (power == cv2.dilate(power, np.ones((3, 3), np.uint8))))
    height = len(power)
    waves = np.column_stack([columns, height // 2 - (rows + height // 2) % height]) * spectrum.paper.bin
    radius, slack = np.hypot(*waves.T), spectrum.paper.bin.max()
    inside = (radius > band[0] - slack) & (radius < band[1] + slack)
    waves, power, floor = waves[inside], power[rows, columns][inside], spectrum.floor[rows, columns][inside]
    clearest = np.argsort(-power / floor)[:MOST_PEAKS]
    return list(waves[clearest[np.argsort(-power[clearest])]])


def _located(spectrum: Spectrum, wave: Wave, power: float, floor: float) -> Mark:
    """A steady mark lies at its summit. One that wanders spreads over many bins, and lies at their centre."""
    sigma = float(np.sqrt(np.mean(floor / (2 * power) / (2 * np.pi * spectrum.extent_mm) ** 2)))
    return Mark(wave, float(np.sqrt(power) / spectrum.gain(wave)), power / floor, sigma)
