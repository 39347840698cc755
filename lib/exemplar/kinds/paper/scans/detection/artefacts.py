"""Peaks that do not come from the paper: the scanner, JPEG blocks, print, straight lines, and patterns in one spot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum, Transform, Wave, transform_mask

RIDGE_BINS = 24
BANDING_CONTRAST = 0.015  # more than a working scanner's banding; laid lines lit from behind have more
BLOCK_CONTRAST = 0.015  # more than JPEG's blocks ever show
HALO_CONTRAST = 0.15  # more than ink leaves beyond the mask's edge
SHOW_THROUGH_CONTRAST = 0.03  # print that is stronger than this gets masked
LINES_PER_MM = (1 / 13, 1 / 3)  # of type and of ruled lines
SQUARE = np.tan(np.radians(6))  # lines run with the scan's edges, this nearly
LINED = 0.5  # the mask's peak times its prominence: under 0.45 for real signatures, over 0.6 for five lines of type
LINED_CONTRAST, LINED_RATIO = 0.005, 200  # more than simulated print leaves; benchmarks/paper_scans.py
BACK_PROMINENCE, BACK_CONTRAST = 2.0, 0.002  # of lines that show through from the back
LEAST_COVER = 0.65


@dataclass(frozen=True)
class Artefacts:
    spectrum: Spectrum
    peaks: Wave  # (n, 2): every peak, mark or not
    powers: Wave
    block_pixels: int

    def explain(self, peak: Mark, marks: Sequence[Mark], *, foretold: bool = False) -> str:
        """What else would give this peak, or nothing. `marks` are those found so far, which may have `foretold` it."""
        height = peak.contrast * float(self.spectrum.gain(peak.wave))
        if self._is_block(peak) or (not foretold and self._is_copy(peak, height)):
            return "JPEG blocks"
        if not foretold and (self._is_beat(peak, height) or self._is_crossing(peak, height)):
            return "the scanner's banding, crossed with itself or with a mark"
        if self._is_print(peak.wave, height):
            return "print"
        if self._is_echo(peak.wave, height, marks):
            return "a stronger mark seen between lines of print"
        if not foretold and (self._is_overtone(peak, height) or self._is_tooth(peak, height, marks)):
            return "faint lines"
        if self._is_local(peak.wave):
            return "a pattern in one spot"
        return ""

    def print_outweighs(self, mark: Mark) -> bool:
        """In reflected light, what lines of print leave outside the mask is as strong as a mark, and as sharp."""
        if not self.is_lined or mark.contrast > LINED_CONTRAST:
            return False
        return mark.ratio < LINED_RATIO or _is_square(mark.wave)

    @cached_property
    def is_lined(self) -> bool:
        """Whether the sheet is in reflected light and shows regular lines of ink, its own or those of its back."""
        spectrum = self.spectrum
        if not spectrum.sheet.reflected:
            return False
        mostly_bare = spectrum.weights.mean() > 0.75  # the fringe of heavy writing is as strong as the back
        for axis in (0, 1):
            wave, height, prominence = _line_peak(spectrum.paper, axis, slope=0)
            if mostly_bare and prominence > BACK_PROMINENCE and height > BACK_CONTRAST * spectrum.gain(wave):
                return True
            if spectrum.sheet.inked:
                _, share, prominence = _line_peak(self._mask, axis, slope=1)
                if prominence * np.clip(share, 0.07, 0.18) > LINED:
                    return True
        return False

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

    def skirt(self, wave: Wave) -> float:
        """The height that a taller peak nearby, mark or not, could spill onto this place."""
        across, down = (np.abs(gaps) for gaps in self.spectrum.gaps(wave, RIDGE_BINS))
        spill = 0.25 / (np.maximum(across, 0.5) * np.maximum(down, 0.5))
        return float((np.abs(self.spectrum.paper.around(wave, RIDGE_BINS)) * spill)[np.maximum(across, down) > 2].max())

    @cached_property
    def _mask(self) -> Transform:
        return transform_mask(self.spectrum.sheet)

    @cached_property
    def _bands(self) -> list[tuple[int, float, float]]:
        """The axis, frequency and height of each peak that lies on an axis."""
        on = self._on_axes(self.peaks, self.powers / self.spectrum.floor_at(self.peaks))
        faint = np.sqrt(self.powers) < self._most_banding * self.spectrum.gain(self.peaks)
        rows, axes = np.nonzero(on & faint[:, None])
        return list(zip(axes, np.abs(self.peaks[rows, axes]), np.sqrt(self.powers[rows]), strict=True))

    @property
    def _grid(self) -> float:
        return 1 / (self.block_pixels * self.spectrum.sheet.pitch)

    @property
    def _most_banding(self) -> float:
        return np.inf if self.spectrum.sheet.reflected else BANDING_CONTRAST

    def _on_axes(self, waves: Wave, ratios: Wave) -> NDArray[np.bool_]:
        """(n, 2): whether each lies on the x axis and on the y axis, as nearly as its place can be told."""
        return np.asarray(np.abs(waves) < self._leeway(ratios[:, None]))[:, ::-1]

    def _leeway(self, ratio: Wave | float) -> Wave:
        """How far noise may move a peak along x and y: four standard deviations, or a sixth of a bin."""
        return np.asarray(np.maximum(4 / np.sqrt(2 * ratio), 0.3) / (2 * np.pi * self.spectrum.extent_mm))

    def is_banding(self, peak: Mark, contrast: float) -> bool:
        """A scanner's faults run exactly with its rows or columns, and paper is never laid so squarely.

        Where ink, clipping or other bands vary a band's strength, fainter peaks lie level with its own.
        `contrast` is that of the peak's whole cloud.
        """
        if contrast < self._most_banding and self._on_axes(peak.wave[None], np.array([peak.ratio])).any():
            return True
        height = contrast * float(self.spectrum.gain(peak.wave))
        return any(
            height < 0.7 * tall and abs(abs(peak.wave[axis]) - frequency) < 0.7 * self.spectrum.paper.bin[axis]
            for axis, frequency, tall in self._bands
        )

    def _is_block(self, peak: Mark) -> bool:
        """The grid of JPEG's blocks. Colour is stored in blocks twice as wide as those of grey."""
        grid = self._grid / 2
        miss = np.abs(peak.wave - np.rint(peak.wave / grid) * grid)
        return bool(peak.contrast < BLOCK_CONTRAST and (miss < self._leeway(peak.ratio)).all())

    def _is_copy(self, peak: Mark, height: float) -> bool:
        """JPEG repeats a taller peak about every point of its grid."""
        taller = self.peaks[self.powers > 1.1 * height**2]
        shifts = peak.wave - np.concatenate([taller, -taller])
        steps = np.rint(shifts / self._grid)
        near = (np.abs(shifts - steps * self._grid) < 1.3 * self._leeway(peak.ratio)).all(axis=1)
        return bool(peak.contrast < BLOCK_CONTRAST and (near & steps.any(axis=1)).any())

    def _is_beat(self, peak: Mark, height: float) -> bool:
        """Clipping multiplies a band with a taller peak, which gives their sum and their difference."""
        taller = self.peaks[self.powers > (2 * height) ** 2]
        shifts, leeway = np.abs(peak.wave - np.concatenate([taller, -taller])), 1.3 * self._leeway(peak.ratio)
        return any(
            height < tall / 2 and (np.abs(shifts - frequency * np.eye(2)[axis]) < leeway).all(axis=1).any()
            for axis, frequency, tall in self._bands
        )

    def _is_crossing(self, peak: Mark, height: float) -> bool:
        """Bands along both axes, once rounded or clipped, give peaks in pairs that mirror each other exactly."""
        leeway, mirrored = 1.4 * self._leeway(peak.ratio), peak.wave * [1, -1]
        if (np.abs(peak.wave) < leeway).any() or not any(tall > 1.5 * height for _, _, tall in self._bands):
            return False
        (twin,), (power,) = self.spectrum.summits(mirrored[None])
        return bool((np.abs(twin - mirrored) < leeway).all() and power > max(0.3, 7 / peak.ratio) * height**2)

    def _is_print(self, wave: Wave, height: float) -> bool:
        """The mask has a peak here too, and a little ink beyond its edge would be enough."""
        near = np.abs(self._mask.around(wave, 8))
        row, column = np.add(np.unravel_index(near[7:10, 7:10].argmax(), (3, 3)), 7)
        share, noise = near[row, column], np.median(near)
        if not self.is_lined and self.spectrum.sheet.reflected:  # the edges of a scrap draw ridges along the axes
            noise = max(noise, np.median(near[row]), np.median(near[:, column]))
        return bool(share > 4.5 * noise and height < HALO_CONTRAST * share * self.spectrum.total_weight)

    def _is_echo(self, wave: Wave, height: float, marks: Sequence[Mark]) -> bool:
        """A mark seen through a regular mask repeats at each of the mask's own wave vectors from it."""
        return any(
            height < 2.5 * self._share(wave + sign * mark.wave) * mark.contrast * self.spectrum.total_weight / 2
            for mark in marks
            for sign in (1, -1)
        )

    def _share(self, wave: Wave) -> float:
        return float(np.abs(self._mask.around(wave, 1)).max())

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
        for gap in filter(_is_square, gaps[(lengths > 0.1) & (lengths < LINES_PER_MM[1])]):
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
        stands[stands] = powers[stands] > [7 * self.ridge(wave) for wave in waves[stands]]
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


def _is_square(wave: Wave) -> bool:
    return bool(np.abs(wave).min() < SQUARE * np.abs(wave).max())


def _evenness(values: NDArray[Any]) -> float:
    """1 for equal values; 1/n where one part in n holds everything."""
    return float(values.mean() ** 2 / np.mean(values**2))
