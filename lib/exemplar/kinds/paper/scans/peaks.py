"""Which peaks of a sheet's spectrum are marks."""

import math
from itertools import combinations, islice

import numpy as np

from exemplar.kinds.paper.scans.artefacts import Artefacts
from exemplar.kinds.paper.scans.spectrum import Mark, Spectrum, Wave

FALSE_ALARMS = 3e-4  # sheets in which noise alone passes for a mark
LATTICE_RATIO = 12.0  # power over noise for a mark at a place that two others foretell
DISTORTION = 0.01  # rounding and a scanner's tone curve copy this share of a mark to other places
SEPARATION = 0.03  # per mm; nearer peaks are one mark
WANDER = 0.06  # the same for a mark whose step or angle changes across the sheet
MOST_MARKS = 20
MOST_PEAKS = 300
MOST_UNSURE = 40


def find_marks(
    spectrum: Spectrum, band: tuple[float, float], *, block_pixels: tuple[int, int] = (8, 8)
) -> tuple[list[Mark], Wave]:
    """The marks, and the wave vectors of peaks that were not taken for marks; both strongest first.

    JPEG's blocks repeat every `block_pixels` across and down.
    """
    peaks, powers = _peaks(spectrum, band)
    artefacts = Artefacts(spectrum, peaks, block_pixels)
    marks: list[Mark] = []

    def judge(wave: Wave, power: float, *, foretold: bool) -> Mark | None:
        frequency, floor = math.hypot(*wave), float(spectrum.floor_at(wave))
        ratio = LATTICE_RATIO if foretold else needed_ratio(spectrum, frequency)
        if power < ratio * floor or not band[0] <= frequency <= band[1] or any(mark.covers(wave) for mark in marks):
            return None
        contrast = math.sqrt(power) / float(spectrum.gain(wave))
        if contrast < least_contrast(spectrum) * (0.7 if foretold else 1):
            return None
        if any(contrast < DISTORTION * mark.contrast for mark in marks):
            return None
        floor = max(floor, artefacts.ridge(wave))
        if math.sqrt(power) - artefacts.skirt(wave) < math.sqrt(ratio * floor):
            return None
        sigma = float(np.sqrt(np.mean(floor / (2 * power) / (2 * np.pi * spectrum.extent_mm) ** 2)))
        peak = Mark(wave, contrast, power / floor, sigma, max(SEPARATION, 2.5 * spectrum.paper.bin.max()))
        if artefacts.explain(peak, marks, foretold=foretold):
            return None
        peak = _widened(spectrum, peak, power)
        return None if any(mark.covers(peak.wave) for mark in marks) else peak

    for wave, power in zip(peaks, powers, strict=True):
        if len(marks) < MOST_MARKS and (mark := judge(wave, power, foretold=False)):
            marks.append(mark)
    # A fabric is a lattice, so sums and differences of its marks need less proof than a search of the whole plane.
    for first, second in list(combinations(marks[:5], 2)):
        places = np.array([first.wave + second.wave, first.wave - second.wave])
        for place, wave, power in zip(places, *spectrum.summits(places), strict=True):
            mark = judge(wave, power, foretold=True)
            if mark and math.dist(mark.wave, place) < 3 * math.hypot(first.sigma, second.sigma, mark.sigma):
                marks.append(mark)
    unsure = list(islice((wave for wave in peaks if not any(mark.covers(wave) for mark in marks)), MOST_UNSURE))
    return sorted(marks, key=lambda mark: -mark.contrast)[:MOST_MARKS], np.array(unsure).reshape(-1, 2)


def faintest_contrast(spectrum: Spectrum, frequency: float) -> float:
    """The contrast at which a mark of this frequency would just be found, in a typical direction."""
    waves = frequency * np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians([-67, -22, 22, 67])])
    floor = spectrum.floor_at(waves).mean()
    height = np.sqrt(needed_ratio(spectrum, frequency) * floor)
    return max(float(height / spectrum.gain(waves).mean()), least_contrast(spectrum))


def least_contrast(spectrum: Spectrum) -> float:
    """Below this, traces of print, compression and the scanner itself can stand as far above the noise as a mark."""
    if not spectrum.sheet.backlit:
        return 0.01 if spectrum.sheet.inked else 0.005
    return 0.001 if spectrum.sheet.inked else 0.0004


def needed_ratio(spectrum: Spectrum, frequency: float) -> float:
    """Power over noise that a peak needs. Each octave has the same chance of a false one, however many bins it has."""
    bins = np.pi * frequency**2 / spectrum.paper.bin.prod() + 1
    octaves, between_bins = 2.5, 10  # the band's width as a natural logarithm; what refining adds to the search
    return float(np.log(bins * octaves * between_bins / FALSE_ALARMS))


def _peaks(spectrum: Spectrum, band: tuple[float, float]) -> tuple[Wave, Wave]:
    """The wave vector and power of each summit that stands well above the floor, the highest first."""
    # A peak midway between bins shows only a fraction of its power in each.
    rows, columns = np.divmod(np.flatnonzero(spectrum.power > 7 * spectrum.floor), spectrum.power.shape[1])
    half = len(spectrum.power) // 2
    waves = np.column_stack([columns, half - (rows + half) % (2 * half)]) * spectrum.paper.bin
    radius, slack = np.hypot(*waves.T), spectrum.paper.bin.max()
    waves = waves[(radius > band[0] - slack) & (radius < band[1] + slack) & ((columns > 0) | (waves[:, 1] > 0))]
    around = np.abs(spectrum.paper.around(waves, 1)).reshape(-1, 9) ** 2
    ratios = around.sum(axis=1) / spectrum.floor_at(waves)
    tops = np.flatnonzero((around.argmax(axis=1) == 4) & (ratios > 20))
    waves, powers = spectrum.summits(waves[tops[np.argsort(-ratios[tops])[:MOST_PEAKS]]])
    order = np.argsort(-powers)
    order = order[(powers > LATTICE_RATIO * spectrum.floor_at(waves))[order]]
    return waves[order], powers[order]


def _widened(spectrum: Spectrum, peak: Mark, power: float) -> Mark:
    """A steady mark lies at its summit. One that wanders spreads over many bins, and lies at their centre."""
    offsets, excess = _cloud(spectrum, peak.wave, peak.reach)
    if excess[np.abs(offsets / spectrum.paper.bin).max(axis=1) < 1.7].sum() >= 0.7 * excess.sum():
        return peak
    # A second tall summit and nothing else is a neighbour, not a cloud.
    if np.sort(excess)[-6:].sum() >= 0.9 * excess.sum() and peak.contrast < 0.01:
        return peak
    wave, reach = peak.wave, max(WANDER, peak.reach)
    for _ in range(3):
        offsets, excess = _cloud(spectrum, wave, reach)
        wave = wave + np.average(offsets, axis=0, weights=excess)
    total = max(power, float(excess.sum()))
    # Another sheet of this paper would show other speckles of the same cloud.
    scatter = np.sqrt(np.average(offsets**2, axis=0, weights=excess).mean() * power / total)
    return Mark(wave, peak.contrast * math.sqrt(total / power), peak.ratio, math.hypot(peak.sigma, scatter), reach)


def _cloud(spectrum: Spectrum, wave: Wave, radius: float) -> tuple[Wave, Wave]:
    """The offset from `wave` and the power above noise of each bin within the radius that clearly has some."""
    reach = int(radius / spectrum.paper.bin.min()) + 1
    offsets = np.stack(np.broadcast_arrays(*spectrum.gaps(wave, reach)), axis=-1) * spectrum.paper.bin
    power, floor = np.abs(spectrum.paper.around(wave, reach)) ** 2, float(spectrum.floor_at(wave))
    near = np.linalg.norm(offsets, axis=-1) <= radius
    raised = near & (power >= min(7 * floor, power[near].max()))
    return offsets[raised], np.maximum(power[raised] - floor, floor).astype(np.float64)
