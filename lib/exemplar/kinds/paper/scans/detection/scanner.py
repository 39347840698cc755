"""Peaks that the scanner and JPEG make. Two papers from one scanner would share them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.scans.detection.peaks import size_peak, widen_peak
from exemplar.kinds.paper.scans.detection.spectrum import Spectrum, Wave

Bools = NDArray[np.bool_]

BANDING_CONTRAST = 0.015  # more than a working scanner's banding; laid lines lit from behind have more
BLOCK_CONTRAST = 0.015  # more than JPEG's blocks ever show
FINEST_ALONE_MM = 0.15  # no yarns lie closer; one real scanner's electrical noise has a step of 0.11 mm


@dataclass(frozen=True)
class Scanner:
    spectrum: Spectrum
    waves: Wave  # (n, 2): every peak, mark or not
    powers: Wave
    block_pixels: int

    def suspects(self) -> Bools:
        """The peaks that the scanner could have made. Such a one is a mark only where other marks foretell it."""
        too_fine = np.hypot(*self.waves.T) > 1 / FINEST_ALONE_MM
        suspects = self._bands.any(axis=1) | too_fine | self._echoes()
        return suspects | self._crossings() if self.spectrum.sheet.reflected else suspects  # only white paper clips

    def on_grid(self, waves: Wave, powers: Wave) -> Bools:
        """Whether each lies on the grid of JPEG's blocks. Colour is stored in blocks twice as wide as those of grey."""
        misses = np.abs(waves - np.rint(waves / (self._grid / 2)) * (self._grid / 2))
        faint = np.sqrt(powers) < BLOCK_CONTRAST * self.spectrum.gain(waves)
        return np.asarray(faint & (misses < self._leeway(waves, powers)).all(axis=1))

    @property
    def _grid(self) -> float:
        return 1 / (self.block_pixels * self.spectrum.sheet.pitch)

    def _leeway(self, waves: Wave, powers: Wave) -> Wave:
        """(n, 2): how far noise may move each peak along x and y: four standard deviations, or a sixth of a bin."""
        noise = np.maximum(self.spectrum.floor_at(waves), self.spectrum.streaks(waves) / 4)
        deviations = np.sqrt(noise / (2 * powers))[:, None]
        return np.asarray(np.maximum(4 * deviations, 0.3) / (2 * np.pi * self.spectrum.extent_mm))

    @cached_property
    def _own_leeway(self) -> Wave:
        return self._leeway(self.waves, self.powers)

    @cached_property
    def _bands(self) -> Bools:
        """(n, 2): whether each lies on the x axis, and on the y axis.

        A scanner's faults run exactly with its rows or columns, and paper is hardly ever laid so squarely.
        """
        bands = (np.abs(self.waves) < self._own_leeway)[:, ::-1]
        if not self.spectrum.sheet.reflected:
            for row in np.flatnonzero(bands.any(axis=1)):
                wave, power = self.waves[row], self.powers[row]
                peak = size_peak(self.spectrum, wave, power, float(self.spectrum.floor_at(wave)))
                if peak.contrast > BANDING_CONTRAST / 4:
                    bands[row] &= widen_peak(self.spectrum, peak, power).contrast < BANDING_CONTRAST
        return np.asarray(bands)

    def _echoes(self) -> Bools:
        """Fainter copies of a peak, moved by JPEG's grid or by a band, and copies of a band moved across its axis."""
        weaker, source = np.nonzero(self.powers[:, None] * 1.1 < self.powers)
        weaker, source = np.tile(weaker, 2), np.tile(source, 2)
        signs = np.repeat([1, -1], len(source) // 2)[:, None]
        shifts = np.abs(self.waves[weaker] - signs * self.waves[source])
        leeway, shares = 1.2 * self._own_leeway[weaker], self.powers[weaker] / self.powers[source]
        steps = np.rint(shifts / self._grid)
        fits = np.abs(shifts - steps * self._grid) < leeway
        faint = np.sqrt(self.powers) < BLOCK_CONTRAST * self.spectrum.gain(self.waves)
        copied = fits[:, 0] & fits[:, 1] & (steps[:, 0] + steps[:, 1] > 0) & faint[weaker]
        sideband = 0.5 if self.spectrum.sheet.reflected else 0.1  # only white paper is clipped
        for axis in (0, 1):
            # Ink, clipping and other bands vary a band's strength along its length.
            copied |= (
                self._bands[source, axis]
                & (shares < sideband)
                & (shifts[:, axis] < 0.7 * self.spectrum.paper.bin[axis])
            )
            # Clipping multiplies a band with a peak, which gives their sum and their difference.
            level = np.flatnonzero((shifts[:, 1 - axis] < leeway[:, 1 - axis]) & (shares < 0.25))
            bands = np.flatnonzero(self._bands[:, axis])
            near = np.abs(shifts[level, axis, None] - np.abs(self.waves[bands, axis])) < leeway[level, axis, None]
            copied[level] |= (near & (self.powers[weaker[level], None] < 0.25 * self.powers[bands])).any(axis=1)
        return np.bincount(weaker[copied], minlength=len(self.waves)) > 0

    def _crossings(self) -> Bools:
        """Bands along both axes, once rounded or clipped, give pairs of peaks that mirror each other exactly."""
        leeway, crossing = 1.3 * self._own_leeway, np.zeros(len(self.waves), bool)
        tallest = self.powers[self._bands.any(axis=1)].max(initial=0)
        rows = np.flatnonzero((self.powers < tallest / 2) & (np.abs(self.waves) > leeway).all(axis=1))
        mirrored = self.waves[rows] * [1, -1]
        twins, powers = self.spectrum.summits(mirrored)
        tall = powers > np.maximum(0.3 * self.powers[rows], 7 * self.spectrum.floor_at(mirrored))
        crossing[rows] = tall & (np.abs(twins - mirrored) < leeway[rows]).all(axis=1)
        return crossing
