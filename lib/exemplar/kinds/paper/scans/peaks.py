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
    peaks = _peaks(spectrum, band)
    artefacts = Artefacts(spectrum, peaks, block_pixels)
    marks: list[Mark] = []

    def judge(start: Wave, *, foretold: bool) -> Mark | None:
        if not 0.9 * band[0] < np.hypot(*start) < 1.01 * band[1] or any(mark.covers(start) for mark in marks):
            return None
        ratio = LATTICE_RATIO if foretold else needed_ratio(spectrum, np.hypot(*start))
        contrast = least_contrast(spectrum) * (0.7 if foretold else 1)
        contrast = max([contrast, *(DISTORTION * mark.contrast for mark in marks)])
        wave, power = spectrum.summit(start)
        floor, height, gain = spectrum.floor_at(wave), np.sqrt(power), float(spectrum.gain(wave))
        if power < ratio * floor or height < contrast * gain or not band[0] <= np.hypot(*wave) <= band[1]:
            return None
        floor = max(floor, artefacts.ridge(wave))
        if height - artefacts.skirt(wave) < np.sqrt(ratio * floor):
            return None
        sigma = float(np.sqrt(np.mean(floor / (2 * power) / (2 * np.pi * spectrum.extent_mm) ** 2)))
        peak = Mark(wave, float(height / gain), power / floor, sigma, max(SEPARATION, 2.5 * spectrum.paper.bin.max()))
        return None if artefacts.explain(peak, marks, foretold=foretold) else _widened(spectrum, peak, power)

    for start in peaks:
        if len(marks) < MOST_MARKS and (mark := judge(start, foretold=False)):
            marks.append(mark)
    # A fabric is a lattice, so sums and differences of its marks need less proof than a search of the whole plane.
    for first, second in list(combinations(marks[:5], 2)):
        for place in (first.wave + second.wave, first.wave - second.wave):
            mark = judge(place, foretold=True)
            if mark and math.dist(mark.wave, place) < 3 * math.hypot(first.sigma, second.sigma, mark.sigma):
                marks.append(mark)
    others = islice((start for start in peaks if not any(mark.covers(start) for mark in marks)), MOST_UNSURE)
    unsure = np.array([spectrum.summit(start)[0] for start in others]).reshape(-1, 2)
    return sorted(marks, key=lambda mark: -mark.contrast)[:MOST_MARKS], unsure


def faintest_contrast(spectrum: Spectrum, frequency: float) -> float:
    """The contrast at which a mark of this frequency would just be found, in a typical direction."""
    waves = frequency * np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians([-67, -22, 22, 67])])
    floor = np.mean([spectrum.floor_at(wave) for wave in waves])
    height = np.sqrt(needed_ratio(spectrum, frequency) * floor)
    return max(float(height / spectrum.gain(waves).mean()), least_contrast(spectrum))


def least_contrast(spectrum: Spectrum) -> float:
    """Below this, traces of print, compression and the scanner itself can stand as far above the noise as a mark."""
    if not spectrum.sheet.backlit:
        return 0.01 if spectrum.sheet.inked else 0.005
    return 0.001 if spectrum.sheet.inked else 0.0004


def needed_ratio(spectrum: Spectrum, frequency: float) -> float:
    """Power over noise that a peak needs. Each octave has the same chance of a false one, however many bins it has."""
    bins = np.pi * frequency**2 / spectrum.paper.bin.prod()
    octaves, between_bins = 2.5, 10  # the band's width as a natural logarithm; what refining adds to the search
    return float(np.log(bins * octaves * between_bins / FALSE_ALARMS))


def _peaks(spectrum: Spectrum, band: tuple[float, float]) -> Wave:
    """Bins that top their neighbours and stand well above the floor, the highest first."""
    power = spectrum.power
    rows, columns = np.nonzero(power > 7 * spectrum.floor)  # a peak midway between bins shows a fraction of its power
    near = np.arange(-1, 2)
    around = np.abs(spectrum.paper.at(columns[:, None, None] + near, near[:, None] - rows[:, None, None])) ** 2
    tops = around.reshape(-1, 9).argmax(axis=1) == 4
    tops &= around.sum(axis=(1, 2)) > 20 * spectrum.floor[rows, columns]
    rows, columns = rows[tops], columns[tops]
    height = len(power)
    waves = np.column_stack([columns, height // 2 - (rows + height // 2) % height]) * spectrum.paper.bin
    radius, slack = np.hypot(*waves.T), spectrum.paper.bin.max()
    inside = (radius > band[0] - slack) & (radius < band[1] + slack)
    waves, power, floor = waves[inside], power[rows, columns][inside], spectrum.floor[rows, columns][inside]
    clearest = np.argsort(-power / floor)[:MOST_PEAKS]
    return np.asarray(waves[clearest[np.argsort(-power[clearest])]])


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
    power, floor = np.abs(spectrum.paper.around(wave, reach)) ** 2, spectrum.floor_at(wave)
    near = np.linalg.norm(offsets, axis=-1) <= radius
    raised = near & (power >= min(7 * floor, power[near].max()))
    return offsets[raised], np.maximum(power[raised] - floor, floor).astype(np.float64)
