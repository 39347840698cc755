"""Peaks that do not come from the paper: print, JPEG blocks, straight lines, and patterns in one spot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.scans.spectrum import Spectrum, Transform, Wave, transform_print

RIDGE_BINS = 24
BLOCK_CONTRAST = 0.015  # more than JPEG's blocks ever show
LINE_PITCH_MM = (3.2, 13.0)  # of type and of ruled lines
LEAST_COVER = 0.4


@dataclass(frozen=True)
class Artefacts:
    spectrum: Spectrum
    block_pixels: tuple[int, int]

    def explain(self, wave: Wave, power: float, marks: Sequence[tuple[Wave, float]]) -> str:
        """What else would give this peak, or nothing. `marks` are the stronger ones and their contrasts."""
        if self._is_block(wave, power):
            return "JPEG blocks"
        if self._is_print(wave, power):
            return "print"
        if self._is_echo(wave, power, marks):
            return "a stronger mark seen between lines of print"
        if self._is_overtone(wave, power):
            return "faint lines"
        if self._cover(wave) < LEAST_COVER:
            return "a pattern in one spot"
        return ""

    def ridge(self, wave: Wave) -> float:
        """The noise along any ridge through this place. Edges, folds and a scanner's streaks each draw one."""
        paper, steps = self.spectrum.paper, np.arange(3, RIDGE_BINS + 1)
        outward = wave / paper.bin
        across = wave[::-1] * [1, -1] / paper.bin
        ways = np.array([[1, 0], [0, 1], outward / np.abs(outward).max(), across / np.abs(across).max()])
        places = np.rint(outward + np.concatenate([-steps, steps])[:, None, None] * ways).astype(np.int64)
        noise = np.median(np.abs(paper.at(places[..., 0], places[..., 1])) ** 2, axis=0).max() / np.log(2)
        # So few bins give a rough figure, which only a clear ridge makes worth having.
        return float(noise) if noise > 2.2 * self.spectrum.floor_at(wave) else 0.0

    @cached_property
    def _print(self) -> tuple[Transform, Transform]:
        return transform_print(self.spectrum.sheet)

    def _is_block(self, wave: Wave, power: float) -> bool:
        grid = 1 / (np.array(self.block_pixels) * self.spectrum.sheet.pitch)
        miss = np.abs(wave - np.rint(wave / grid) * grid) / self.spectrum.paper.bin
        return bool(miss.max() < 0.7 and np.sqrt(power) < BLOCK_CONTRAST * self.spectrum.gain(wave))

    def _is_print(self, wave: Wave, power: float) -> bool:
        """The mask has a peak here too, and a little ink beyond its edge would be enough."""
        for layer in self._print:
            near = np.abs(layer.around(wave, 8))
            share = near[7:10, 7:10].max()
            if share > 4 * np.median(near) and np.sqrt(power) < 2 * share * self.spectrum.spread * self.spectrum.total_weight:
                return True
        return False

    def _is_echo(self, wave: Wave, power: float, marks: Sequence[tuple[Wave, float]]) -> bool:
        """A mark seen through a regular mask repeats at each of the mask's own wave vectors from it."""
        for parent, contrast in marks:
            share = max(np.abs(layer.around(wave + sign * parent, 1)).max() for layer in self._print for sign in (1, -1))
            if np.sqrt(power) < 2.5 * share * contrast * self.spectrum.total_weight / 2:
                return True
        return False

    def _is_overtone(self, wave: Wave, power: float) -> bool:
        """Lines too faint to mask, as from the back of the sheet, give a row of peaks at multiples of their pitch."""
        spectrum, frequency = self.spectrum, np.hypot(*wave)
        for order in range(max(2, int(np.ceil(frequency * LINE_PITCH_MM[0]))), int(frequency * LINE_PITCH_MM[1]) + 1):
            others = np.array([wave * each / order for each in range(1, order + 3) if np.gcd(each, order) == 1])
            places = spectrum.paper.nearest(others)
            heights = np.abs(spectrum.paper.at(places[:, 0], places[:, 1])) ** 2
            clear = heights > 8 * np.array([spectrum.floor_at(each) for each in others])
            if clear.sum() >= max(2, 0.3 * len(others)) and heights[clear].max() > 0.1 * power:
                if (heights > 5 * np.array([self.ridge(each) for each in others]))[clear].sum() >= 2:
                    return True
        return False

    def _cover(self, wave: Wave) -> float:
        """The share of the bare paper that shows the pattern."""
        spectrum = self.spectrum
        taper = np.hanning(11)[1:-1]
        local = np.abs(np.fft.ifft2(spectrum.paper.around(wave, 4)[::-1] * np.outer(taper, taper), (16, 16)))
        return _evenness(local) / _evenness(cv2.resize(spectrum.weights, (6, 6), interpolation=cv2.INTER_AREA))


def _evenness(values: NDArray[np.floating]) -> float:
    return float(values.mean() ** 2 / np.mean(values**2))
