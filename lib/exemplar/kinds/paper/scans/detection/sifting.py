"""Which peaks of a sheet's spectrum are marks."""

import math
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from exemplar.kinds.paper.scans.detection.ink import Ink
from exemplar.kinds.paper.scans.detection.lattice import LEAST_CELL, Lattice, fit_lattice
from exemplar.kinds.paper.scans.detection.peaks import (
    LEAST_RATIO,
    find_peaks,
    least_contrast,
    needed_ratio,
    ridge_noise,
    size_peak,
    skirt_height,
    widen_peak,
)
from exemplar.kinds.paper.scans.detection.scanner import Scanner
from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum, Wave

DISTORTION = 0.01  # rounding and a scanner's tone curve copy this share of a mark to other places
RARE_SHORTFALL = 6.5  # of a peak's ratio from the needed one; noise gives such a peak on a fifth of sheets
MOST_SHORTFALL = 11.0
MOST_WEAK = 10
FORETOLD_RATIO = 6.5  # needed at a single foretold place; noise then adds a mark to about 1% of lattices
# Log odds. Any two marks span a lattice, and each further one on it adds 6 to 10.
LIKELY_LATTICE = 4.0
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
    sieve = _Sieve(spectrum, band, Scanner(spectrum, waves, powers, block_pixels), Ink(spectrum, waves))
    needed = needed_ratio(spectrum, np.hypot(*waves.T))
    shortfall = np.where(sieve.scanner.suspects(), np.inf, needed - powers / spectrum.floor_at(waves))
    # A few peaks that are too weak to stand alone may stand together, as points of one lattice.
    weak = np.sort(shortfall[(shortfall > 0) & (shortfall < MOST_SHORTFALL)])[:MOST_WEAK]
    tried = shortfall <= weak.max(initial=0)
    sieve.admit(waves[tried], powers[tried], np.maximum(needed[tried] - MOST_SHORTFALL, LEAST_RATIO))
    loose = sieve.marks
    sieve.marks = [mark for mark in loose if sieve.stands_alone(mark)]
    for _ in range(MOST_LATTICES):
        lattice = _fit(spectrum, loose)
        if lattice and not sieve.believes(lattice, loose):
            lattice = _fit(spectrum, [mark for mark in loose if sieve.covers(mark.wave)])
        if not lattice:
            break
        sieve.admit_lattice(lattice)
        loose = [mark for mark in loose if not lattice.holds(mark.wave, mark.sigma)]
    marks = [] if sieve.ink.swamps(sieve.marks) else sieve.marks
    lattice = _fit(spectrum, marks)
    if lattice and lattice.evidence < SURE_LATTICE:
        lattice = None
    if lattice:
        marks = _without_copies(marks, lattice, spectrum.sheet.pitch, block_pixels)
    marks = sorted(marks, key=lambda mark: -mark.contrast)[:MOST_MARKS]
    unsure = list(islice((wave for wave in waves if not any(mark.covers(wave) for mark in marks)), MOST_UNSURE))
    return Sifted(marks, np.array(unsure).reshape(-1, 2), lattice)


@dataclass
class _Sieve:
    spectrum: Spectrum
    band: tuple[float, float]
    scanner: Scanner
    ink: Ink
    marks: list[Mark] = field(default_factory=list)
    refused: list[Mark] = field(default_factory=list)  # ink could explain these; their satellites are no marks either

    def admit(self, waves: Wave, powers: Wave, ratios: Wave, lattice: Lattice | None = None) -> None:
        """Keeps those that reach their ratio to the noise and have no other cause. The highest must come first."""
        floors, frequencies = self.spectrum.floor_at(waves), np.hypot(*waves.T)
        clear = (powers >= ratios * floors) & (frequencies >= self.band[0]) & (frequencies <= self.band[1])
        rows = np.flatnonzero(clear & ~self.scanner.on_grid(waves, powers))
        for row in rows[~self.ink.in_mask(waves[rows], powers[rows])]:
            if len(self.marks) < 2 * MOST_MARKS and not self.covers(waves[row]):
                self._judge(waves[row], powers[row], floors[row], ratios[row], lattice)

    def admit_lattice(self, lattice: Lattice) -> None:
        """A place that a lattice foretells needs less proof than a search of the whole plane."""
        places, sigma = lattice.points(self.band[1])
        places = places[sigma < self.spectrum.paper.bin.min()]
        ratio = FORETOLD_RATIO + math.log(max(len(places), 10))
        nearby = np.abs(self.spectrum.paper.around(places, 1)).max(axis=(1, 2)) ** 2
        waves, powers = self.spectrum.summits(places[nearby > ratio / 3 * self.spectrum.floor_at(places)])
        order = np.argsort(-powers)
        self.admit(waves[order], powers[order], np.full(len(order), ratio), lattice)

    def stands_alone(self, mark: Mark) -> bool:
        """Whether it is a mark even where no lattice holds it."""
        return _shortfall(self.spectrum, mark) <= 0 and not self.ink.outweighs(mark)

    def believes(self, lattice: Lattice, loose: list[Mark]) -> bool:
        """Whether it may vouch for peaks that do not stand alone."""
        if self.marks and not self.ink.is_lined:
            return lattice.evidence >= LIKELY_LATTICE
        # Lines of print give a row of peaks, and with any stray peak that makes a lattice.
        waves = np.array([mark.wave for mark in loose if lattice.holds(mark.wave, mark.sigma)]).reshape(-1, 2)
        off_row = np.abs(waves * [1, -1] @ waves[:, ::-1].T) > LEAST_CELL / 2
        return lattice.evidence >= SURE_LATTICE and off_row.sum(axis=1).min(initial=2) >= 2

    def _judge(self, wave: Wave, power: float, floor: float, ratio: float, lattice: Lattice | None) -> None:
        floor = max(floor, ridge_noise(self.spectrum, wave))
        peak = size_peak(self.spectrum, wave, power, floor)
        least = least_contrast(self.spectrum) * (0.7 if lattice else 1)
        if (
            peak.ratio < ratio
            or peak.contrast < max([least, *(DISTORTION * mark.contrast for mark in self.marks)])
            or (lattice and not lattice.holds(wave, peak.sigma))
            or math.sqrt(power) - skirt_height(self.spectrum, wave) < math.sqrt(ratio * floor)
            or (not lattice and any(each.covers(wave) for each in self.refused))
        ):
            return
        if self.ink.explain(peak, self.marks, foretold=lattice is not None):
            self.refused.append(peak)
            return
        mark = widen_peak(self.spectrum, peak, power)
        if not self.covers(mark.wave):
            self.marks.append(mark)

    def covers(self, wave: Wave) -> bool:
        return any(mark.covers(wave) for mark in self.marks)


def _shortfall(spectrum: Spectrum, mark: Mark) -> float:
    """Each unit by which a peak's ratio falls short makes noise e times as likely to give it."""
    return float(needed_ratio(spectrum, np.hypot(*mark.wave)) - mark.ratio)


def _fit(spectrum: Spectrum, marks: list[Mark]) -> Lattice | None:
    shortfall = np.array([_shortfall(spectrum, mark) for mark in marks])
    waves, sigma = np.reshape([mark.wave for mark in marks], (-1, 2)), np.array([mark.sigma for mark in marks])
    order = np.argsort(shortfall)
    return fit_lattice(waves[order], sigma[order], np.maximum(shortfall[order] - RARE_SHORTFALL, 0))


def _without_copies(marks: list[Mark], lattice: Lattice, pitch: float, block_pixels: int) -> list[Mark]:
    """A point of the lattice that is finer than two pixels shows elsewhere, and JPEG repeats others by its grid."""
    held = np.array([mark.wave for mark in marks if lattice.holds(mark.wave, mark.sigma)]).reshape(-1, 2)
    grid = 1 / (block_pixels * pitch)

    def is_copy(mark: Mark) -> bool:
        unfolded = mark.wave - np.diag(np.sign(mark.wave)) / pitch
        if lattice.holds(unfolded, mark.sigma).any():
            return True
        shifts = mark.wave - np.concatenate([held, -held])
        return bool((np.hypot(*(shifts - np.rint(shifts / grid) * grid).T) < 5 * mark.sigma).any())

    return [mark for mark in marks if lattice.holds(mark.wave, mark.sigma) or not is_copy(mark)]
