"""Which peaks of a sheet's spectrum are marks."""

import math
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from exemplar.kinds.paper.scans.artefacts import Artefacts
from exemplar.kinds.paper.scans.lattice import Lattice, fit_lattice
from exemplar.kinds.paper.scans.peaks import (
    LEAST_RATIO,
    find_peaks,
    least_contrast,
    needed_ratio,
    size_peak,
    widen_peak,
)
from exemplar.kinds.paper.scans.spectrum import Mark, Spectrum, Wave

DISTORTION = 0.01  # rounding and a scanner's tone curve copy this share of a mark to other places
NEAR_MISS = 4.0  # a peak this far short of the needed ratio, as noise gives on 2% of sheets, may help find a lattice
# Log odds. Any two marks span a lattice, and each further one on it adds 6 to 10.
LIKELY_LATTICE = 6.0
SURE_LATTICE = 12.0
MOST_LATTICES = 2  # a twin-wire machine marks a sheet with two fabrics
MOST_MARKS = 40
MOST_UNSURE = 40


@dataclass(frozen=True)
class Sifted:
    marks: list[Mark] = field(default_factory=list)  # strongest first
    unsure: Wave = field(default_factory=lambda: np.empty((0, 2)))  # peaks too weak, or that print could explain
    lattice: Lattice | None = None  # that of most marks, where it is beyond chance


def find_marks(spectrum: Spectrum, band: tuple[float, float], *, block_pixels: int = 8) -> Sifted:
    """JPEG's blocks repeat every `block_pixels`."""
    waves, powers = find_peaks(spectrum, band)
    sieve = _Sieve(spectrum, band, Artefacts(spectrum, waves, powers, block_pixels))
    needed = needed_ratio(spectrum, np.hypot(*waves.T))
    sieve.admit(waves, powers, needed - NEAR_MISS)
    loose = sieve.marks
    sieve.marks = [mark for mark in loose if mark.ratio >= needed_ratio(spectrum, np.hypot(*mark.wave))]
    for _ in range(MOST_LATTICES):
        lattice = _fit(loose)
        if lattice and lattice.evidence < LIKELY_LATTICE:
            lattice = _fit([mark for mark in loose if sieve.covers(mark.wave)])
        if not lattice:
            break
        sieve.admit_lattice(lattice)
        loose = [mark for mark in loose if not lattice.holds(mark.wave, mark.sigma)]
    marks, lattice = sieve.marks, _fit(sieve.marks)
    if lattice and lattice.evidence < SURE_LATTICE:
        lattice = None
    if lattice:
        marks = [mark for mark in marks if not _is_alias(mark, lattice, spectrum.sheet.pitch)]
    marks = sorted(marks, key=lambda mark: -mark.contrast)[:MOST_MARKS]
    unsure = list(islice((wave for wave in waves if not any(mark.covers(wave) for mark in marks)), MOST_UNSURE))
    return Sifted(marks, np.array(unsure).reshape(-1, 2), lattice)


@dataclass
class _Sieve:
    spectrum: Spectrum
    band: tuple[float, float]
    artefacts: Artefacts
    marks: list[Mark] = field(default_factory=list)

    def admit(self, waves: Wave, powers: Wave, ratios: Wave, lattice: Lattice | None = None) -> None:
        """Keeps those that reach their ratio to the noise and have no other cause. The highest must come first."""
        floors, frequencies = self.spectrum.floor_at(waves), np.hypot(*waves.T)
        clear = (powers >= ratios * floors) & (frequencies >= self.band[0]) & (frequencies <= self.band[1])
        for row in np.flatnonzero(clear):
            if len(self.marks) < 2 * MOST_MARKS and not self.covers(waves[row]):
                self._judge(waves[row], powers[row], floors[row], ratios[row], lattice)

    def admit_lattice(self, lattice: Lattice) -> None:
        """A place that a lattice foretells needs less proof than a search of the whole plane."""
        places, sigma = lattice.points(self.band[1])
        places = places[sigma < self.spectrum.paper.bin.min()]
        ratio = LEAST_RATIO + math.log(max(1, len(places) / 100))
        nearby = np.abs(self.spectrum.paper.around(places, 1)).max(axis=(1, 2)) ** 2
        waves, powers = self.spectrum.summits(places[nearby > ratio / 3 * self.spectrum.floor_at(places)])
        order = np.argsort(-powers)
        self.admit(waves[order], powers[order], np.full(len(order), ratio), lattice)

    def _judge(self, wave: Wave, power: float, floor: float, ratio: float, lattice: Lattice | None) -> None:
        peak = size_peak(self.spectrum, wave, power, floor)
        if lattice and not lattice.holds(wave, peak.sigma):
            return
        least = least_contrast(self.spectrum) * (0.7 if lattice else 1)
        if peak.contrast < max([least, *(DISTORTION * mark.contrast for mark in self.marks)]):
            return
        floor = max(floor, self.artefacts.ridge(wave))
        if math.sqrt(power) - self.artefacts.skirt(wave) < math.sqrt(ratio * floor):
            return
        peak = size_peak(self.spectrum, wave, power, floor)
        if self.artefacts.explain(peak, self.marks, foretold=lattice is not None):
            return
        mark = widen_peak(self.spectrum, peak, power)
        if not self.covers(mark.wave) and (lattice or not self.artefacts.is_banding(peak, mark.contrast)):
            self.marks.append(mark)

    def covers(self, wave: Wave) -> bool:
        return any(mark.covers(wave) for mark in self.marks)


def _fit(marks: list[Mark]) -> Lattice | None:
    clearest = sorted(marks, key=lambda mark: -mark.ratio)
    return fit_lattice(np.reshape([mark.wave for mark in clearest], (-1, 2)), np.array([m.sigma for m in clearest]))


def _is_alias(mark: Mark, lattice: Lattice, pitch: float) -> bool:
    """A point of the lattice that is finer than two pixels shows at another place, which depends on the scan."""
    unfolded = mark.wave - np.diag(np.sign(mark.wave)) / pitch
    return not lattice.holds(mark.wave, mark.sigma) and bool(lattice.holds(unfolded, mark.sigma).any())
