"""Peaks that ink makes: print, ruled lines, the back of the sheet showing through, and patterns in one spot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.scans.detection.peaks import ridge_noise
from exemplar.kinds.paper.scans.detection.residual import transform_mask
from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum, Transform, Wave

HALO_CONTRAST = 0.15  # more than ink leaves beyond the mask's edge
SHOW_THROUGH_CONTRAST = 0.03  # print that is stronger than this gets masked
LINES_PER_MM = (1 / 13, 1 / 3)  # of type and of ruled lines
SQUARE = np.tan(np.radians(6))  # lines run with the scan's edges, this nearly
LINED = 0.5  # the mask's peak times its prominence: under 0.45 for real signatures, over 0.6 for five lines of type
LINED_CONTRAST, LINED_RATIO = 0.005, 200  # more than simulated print leaves; benchmarks/paper_scans.py
BACK_PROMINENCE, BACK_CONTRAST = 2.0, 0.002  # of lines that show through from the back
TYPED_PAIRS = 6  # of marks at one such distance, as two rows of four give
LEAST_COVER = 0.65


@dataclass(frozen=True)
class Ink:
    spectrum: Spectrum
    peaks: Wave  # (n, 2): every peak, mark or not

    def explain(self, peak: Mark, marks: Sequence[Mark], *, foretold: bool) -> bool:
        """Whether ink would give this peak. `marks` are those found so far, which may have `foretold` it."""
        height = peak.contrast * float(self.spectrum.gain(peak.wave))
        if self._is_echo(peak.wave, height, marks):
            return True
        if not foretold and (self._is_overtone(peak, height) or self._is_tooth(peak, height, marks)):
            return True
        return self._is_local(peak.wave)

    def in_mask(self, waves: Wave, powers: Wave) -> NDArray[np.bool_]:
        """Whether the mask has a peak at each too, so that a little ink beyond its edge would be enough."""
        if not len(waves):
            return np.zeros(0, bool)
        near, each = np.abs(self._mask.around(waves, 8)), np.arange(len(waves))
        row, column = np.add(np.divmod(near[:, 7:10, 7:10].reshape(-1, 9).argmax(axis=1), 3), 7)
        share, noise = near[each, row, column], np.median(near, axis=(1, 2))
        if self.spectrum.sheet.reflected and not self.is_lined:  # the edges of a scrap draw ridges along the axes
            noise = np.max(
                [noise, np.median(near[each, row], axis=1), np.median(near[each, :, column], axis=1)], axis=0
            )
        return np.asarray(
            (share > 4.5 * noise) & (np.sqrt(powers) < HALO_CONTRAST * share * self.spectrum.total_weight)
        )

    def outweighs(self, mark: Mark) -> bool:
        """In reflected light, what lines of print leave outside the mask is as strong as a mark, and as sharp."""
        return (
            self.is_lined
            and mark.contrast < LINED_CONTRAST
            and (mark.ratio < LINED_RATIO or bool(_is_square(mark.wave)))
        )

    def swamps(self, marks: Sequence[Mark]) -> bool:
        """Typewriting on the back gives a whole lattice of its own, with many peaks a line's frequency apart."""
        if self.spectrum.sheet.reflected and not self.is_lined:
            return False
        waves = np.reshape([mark.wave for mark in marks], (-1, 2))
        gaps = (waves[:, None] - np.concatenate([waves, -waves])).reshape(-1, 2)
        lengths = np.hypot(*gaps.T)
        gaps = gaps[(lengths > LINES_PER_MM[0]) & (lengths < LINES_PER_MM[1]) & _is_square(gaps)]
        alike = (np.abs(gaps[:, None] - gaps) < self.spectrum.paper.bin / 2).all(axis=2)
        return bool(alike.sum(axis=1).max(initial=0) >= TYPED_PAIRS)

    @cached_property
    def is_lined(self) -> bool:
        """Whether the sheet is in reflected light and shows regular lines of ink, its own or those of its back."""
        spectrum = self.spectrum
        if not spectrum.sheet.reflected:
            return False
        mostly_bare = spectrum.weights.mean() > 0.85  # the fringe of heavy writing is as strong as the back
        for axis in (0, 1):
            wave, height, prominence = _line_peak(spectrum.paper, axis, slope=0)
            least = BACK_CONTRAST * (BACK_PROMINENCE / max(prominence, 1)) ** 2  # a sharper peak may be fainter
            if mostly_bare and prominence > BACK_PROMINENCE and height > least * spectrum.gain(wave):
                return True
            if spectrum.sheet.inked:
                _, share, prominence = _line_peak(self._mask, axis, slope=1)
                if prominence * np.clip(share, 0.07, 0.18) > LINED:
                    return True
        return False

    @cached_property
    def _mask(self) -> Transform:
        return transform_mask(self.spectrum.sheet)

    def _is_echo(self, wave: Wave, height: float, marks: Sequence[Mark]) -> bool:
        """A mark seen through a regular mask repeats at each of the mask's own wave vectors from it."""
        waves, contrasts = np.reshape([mark.wave for mark in marks], (-1, 2)), [mark.contrast for mark in marks]
        echoes = self._share(wave + np.array([waves, -waves])) * contrasts * self.spectrum.total_weight / 2
        return bool((height < 2.5 * echoes).any())

    def _share(self, waves: Wave) -> Wave:
        return np.asarray(np.abs(self._mask.around(waves, 1)).max(axis=(-2, -1)))

    def _is_overtone(self, peak: Mark, height: float) -> bool:
        """Lines too faint to mask, as from the back of the sheet, give peaks at multiples of their own frequency."""
        frequency = float(np.hypot(*peak.wave))
        if peak.contrast > SHOW_THROUGH_CONTRAST or not _is_square(peak.wave):
            return False
        lined = self.spectrum.sheet.inked or self.spectrum.sheet.reflected
        for order in range(int(frequency / LINES_PER_MM[1]) + 1, int(frequency / LINES_PER_MM[0]) + 1):
            multiples = [each for each in range(1, order + 8) if each != order and np.gcd(each, order) == 1]
            others = np.outer(multiples, peak.wave / order)
            clear = self._heights(others, (0.15 if order > 1 else 0.05) * height) > 0
            if clear.sum() >= max(2, 0.25 * len(others)) or (lined and clear[0] and order <= 3):
                return True
        return False

    def _is_tooth(self, peak: Mark, height: float, marks: Sequence[Mark]) -> bool:
        """Such lines give rows of peaks elsewhere too, where they beat with letters, pixels or JPEG's blocks."""
        if peak.contrast > SHOW_THROUGH_CONTRAST or not self.spectrum.sheet.inked:
            return False
        gaps = np.concatenate([self.peaks, -self.peaks]) - peak.wave
        lengths = np.hypot(*gaps.T)
        for gap in gaps[(lengths > 0.1) & (lengths < LINES_PER_MM[1]) & _is_square(gaps)]:
            steps = np.outer([1, -1, 2, -2, 3, -3], gap)
            heights = self._heights(peak.wave + steps, 0.25 * height)
            if heights.max() < 0.6 * height:  # a mark's own echoes are lower
                continue
            teeth = [
                tooth
                for step, tooth in zip(steps, heights, strict=True)
                if tooth
                and tooth > 1.7 * self._share(step) * height
                and not self._is_echo(peak.wave + step, tooth, marks)
            ]
            if len(teeth) >= 2 and max(teeth) > 0.6 * height:
                return True
        return False

    def _heights(self, waves: Wave, least: float) -> Wave:
        """Of the peak at each wave vector, or 0 where there is none of the least height."""
        spectrum = self.spectrum
        corners = np.floor(waves / spectrum.paper.bin).astype(np.int64)
        x, y = corners.T[..., None] + np.array([[[0, 0, 1, 1]], [[0, 1, 0, 1]]])
        powers = (np.abs(spectrum.paper.at(x, y)) ** 2).sum(axis=1)
        stands = powers > np.maximum(least**2, 16 * spectrum.floor_at(waves))
        stands[stands] = powers[stands] > [7 * ridge_noise(spectrum, wave) for wave in waves[stands]]
        return np.where(stands, np.sqrt(powers), 0.0)

    def _is_local(self, wave: Wave) -> bool:
        """A mark runs through the whole sheet. A ruler, a stamp or a shaded box does not."""
        spectrum = self.spectrum
        needed = LEAST_COVER * _evenness(cv2.resize(spectrum.weights, (6, 6), interpolation=cv2.INTER_AREA))
        taper = np.hanning(11)[1:-1]
        if _evenness(np.abs(np.fft.ifft2(spectrum.paper.around(wave, 4) * np.outer(taper, taper), (16, 16)))) > needed:
            return False
        # Where a mark wanders, each part of the sheet has its own peak, so all of those are taken together.
        reach = max(6, int(0.07 / spectrum.paper.bin.min()))
        cloud = spectrum.paper.around(wave, reach)
        cloud = np.where(np.abs(cloud) ** 2 > 5 * spectrum.floor_at(wave), cloud, 0)
        tiles = cv2.resize(np.abs(np.fft.ifft2(cloud)) ** 2, (6, 6), interpolation=cv2.INTER_AREA)
        return (np.abs(cloud) ** 2).sum() < 500 * spectrum.floor_at(wave) or _evenness(np.sqrt(tiles)) < needed


def _line_peak(transform: Transform, axis: int, *, slope: int) -> tuple[Wave, float, float]:
    """The wave vector, height and prominence of the likeliest peak of lines near an axis.

    Heights are first levelled by the frequency to the power `slope`.
    """
    size = transform.bin[axis]
    along, across = np.meshgrid(np.arange(int(LINES_PER_MM[0] / size) + 1, int(0.8 / size)), np.arange(-2, 3))
    heights, frequencies = np.abs(transform.at(*(along, across)[:: 1 - 2 * axis])).max(axis=0), along[0] * size
    levelled = heights * frequencies**slope
    top = levelled[frequencies <= LINES_PER_MM[1]].argmax()
    return frequencies[top] * np.eye(2)[axis], heights[top], levelled[top] / max(np.median(levelled), 1e-30)


def _is_square(waves: Wave) -> NDArray[np.bool_]:
    return np.asarray(np.abs(waves).min(axis=-1) < SQUARE * np.abs(waves).max(axis=-1))


def _evenness(values: NDArray[Any]) -> float:
    """1 for equal values; 1/n where one part in n holds everything."""
    return float(values.mean() ** 2 / np.mean(values**2))
