"""The peaks of a sheet's spectrum: where they are, how high, and how far above the noise."""

import math

import numpy as np

from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum, Wave

FALSE_ALARMS = 3e-4  # sheets in which noise alone passes for a mark
LEAST_RATIO = 10.0  # power over noise for any peak
SEPARATION = 0.03  # per mm; nearer peaks are one mark
WANDER = 0.06  # the same for a mark whose step or angle changes across the sheet
MOST_PEAKS = 200
RIDGE_BINS = 24


def find_peaks(spectrum: Spectrum, band: tuple[float, float]) -> tuple[Wave, Wave]:
    """The wave vector and power of each summit that stands well above the floor, the highest first."""
    # A peak midway between bins shows only a fraction of its power in each.
    least = max(4.5, math.log(spectrum.power.size / 2000))
    rows, columns = spectrum.above_floor(least)
    half = spectrum.paper.shape[0] // 2
    waves = np.column_stack([columns, half - (rows + half) % (2 * half)]) * spectrum.paper.bin
    radius, slack = np.hypot(*waves.T), spectrum.paper.bin.max()
    waves = waves[(radius > band[0] - slack) & (radius < band[1] + slack) & ((columns > 0) | (waves[:, 1] > 0))]
    around = np.abs(spectrum.paper.around(waves, 1)).reshape(-1, 9) ** 2
    ratios = around.sum(axis=1) / spectrum.floor_at(waves)
    tops = np.flatnonzero((around.argmax(axis=1) == 4) & (ratios > 9 + 1.5 * least))
    tops = tops[around[tops, 4] > 7 * spectrum.streaks(waves[tops])]
    waves, powers = spectrum.summits(waves[tops[np.argsort(-ratios[tops])[:MOST_PEAKS]]])
    order = np.argsort(-powers)
    order = order[(powers > LEAST_RATIO * spectrum.floor_at(waves))[order]]
    return waves[order], powers[order]


def size_peak(spectrum: Spectrum, wave: Wave, power: float, floor: float) -> Mark:
    """Its uncertainty is the Cramér-Rao bound for a sine wave in noise of this power."""
    sigma = float(np.sqrt(np.mean(floor / (2 * power) / (2 * np.pi * spectrum.extent_mm) ** 2)))
    reach = max(SEPARATION, 2.5 * spectrum.paper.bin.max())
    return Mark(wave, math.sqrt(power) / float(spectrum.gain(wave)), power / floor, sigma, reach)


def ridge_noise(spectrum: Spectrum, wave: Wave) -> float:
    """The noise along any ridge through this place. Edges, folds and a scanner's streaks each draw one."""
    paper, steps = spectrum.paper, np.arange(3, RIDGE_BINS + 1)
    outward = wave / paper.bin
    across = wave[::-1] * [1, -1] / paper.bin
    ways = np.array([[1, 0], [0, 1], outward / np.abs(outward).max(), across / np.abs(across).max()])
    places = np.rint(outward + np.concatenate([-steps, steps])[:, None, None] * ways).astype(np.int64)
    noise = np.median(np.abs(paper.at(places[..., 0], places[..., 1])) ** 2, axis=0).max() / np.log(2)
    # So few bins give a rough figure, which only a clear ridge makes worth having.
    return float(noise) if noise > 2.2 * spectrum.floor_at(wave) else 0.0


def skirt_height(spectrum: Spectrum, wave: Wave) -> float:
    """The height that a taller peak nearby, mark or not, could spill onto this place."""
    across, down = (np.abs(gaps) for gaps in spectrum.gaps(wave, RIDGE_BINS))
    spill = 0.25 / (np.maximum(across, 0.5) * np.maximum(down, 0.5))
    return float((np.abs(spectrum.paper.around(wave, RIDGE_BINS)) * spill)[np.maximum(across, down) > 2].max())


def faintest_contrast(spectrum: Spectrum, frequencies: Wave) -> Wave:
    """The contrast at which a mark of each frequency would just be found, in a typical direction."""
    angles = np.radians([-67, -22, 22, 67])
    waves = frequencies[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    heights = np.sqrt(needed_ratio(spectrum, frequencies) * spectrum.floor_at(waves).mean(axis=1))
    return np.asarray(np.maximum(heights / spectrum.gain(waves).mean(axis=1), least_contrast(spectrum)))


def least_contrast(spectrum: Spectrum) -> float:
    """Below this, traces of print, compression and the scanner itself can stand as far above the noise as a mark."""
    if spectrum.sheet.reflected:
        return 2e-6  # real paper that is 99% clipped to white still shows marks, of 8e-6
    return 0.001 if spectrum.sheet.inked else 0.0004


def needed_ratio(spectrum: Spectrum, frequencies: Wave) -> Wave:
    """Power over noise that a peak needs. Each octave has the same chance of a false one, however many bins it has."""
    bins = np.pi * frequencies**2 / spectrum.paper.bin.prod() + 1
    octaves, between_bins = 3, 10  # the band's width as a natural logarithm; what refining adds to the search
    return np.asarray(np.log(bins * octaves * between_bins / FALSE_ALARMS))


def widen_peak(spectrum: Spectrum, peak: Mark, power: float) -> Mark:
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
    if power > total / 3 and spectrum.sheet.reflected:  # a sharp mark with satellites, as on real office paper
        wave = peak.wave
    return Mark(wave, peak.contrast * math.sqrt(total / power), peak.ratio, math.hypot(peak.sigma, scatter), reach)


def _cloud(spectrum: Spectrum, wave: Wave, radius: float) -> tuple[Wave, Wave]:
    """The offset from `wave` and the power above noise of each bin within the radius that clearly has some."""
    reach = int(radius / spectrum.paper.bin.min()) + 1
    offsets = np.stack(np.broadcast_arrays(*spectrum.gaps(wave, reach)), axis=-1) * spectrum.paper.bin
    power, floor = np.abs(spectrum.paper.around(wave, reach)) ** 2, float(spectrum.floor_at(wave))
    near = np.linalg.norm(offsets, axis=-1) <= radius
    raised = near & (power >= min(7 * floor, power[near].max()))
    return offsets[raised], np.maximum(power[raised] - floor, floor).astype(np.float64)
