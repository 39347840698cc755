"""The Fourier transform of a sheet's bare paper, and what can be read off it near one peak."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from exemplar.kinds.paper.scans.detection.sheet import Sheet

Wave = NDArray[np.float64]  # per mm, x to the right and y up

FLOOR_BLOCK = 0.04  # per mm; the noise floor is the median of 5 by 5 such blocks
STRIP = 128  # rows at a time, which stay in the processor's cache
REACH = 12  # bins on each side of a peak that place it between bins

# The Dirichlet kernel. The image starts at its corner, so neighbouring bins differ by half a cycle.
_SHIFTS = np.linspace(-1, 1, 21)
_GAPS = _SHIFTS[:, None] - np.arange(-REACH, REACH + 1)
_BETWEEN = (np.sinc(_GAPS) * np.exp(-1j * np.pi * _GAPS)).astype(np.complex64)


@dataclass(frozen=True)
class Mark:
    wave: Wave
    contrast: float  # amplitude as a share of the light
    ratio: float  # of its power to the noise floor
    sigma: float  # per mm
    reach: float  # per mm; the radius of the spectrum that belongs to it

    def covers(self, wave: Wave) -> bool:
        return min(math.dist(wave, self.wave), math.dist(-wave, self.wave)) < self.reach


@dataclass(frozen=True)
class Transform:
    """The half of a real image's transform with x from 0 up."""

    values: NDArray[np.complex64]
    shape: tuple[int, int]  # of the padded image
    bin: Wave

    @classmethod
    def of(cls, canvas: NDArray[np.float32], pitch: float) -> "Transform":
        """Overwrites the image, which lies on a `blank_canvas`: fresh memory for a page costs as much as its FFT."""
        height, width = len(canvas), canvas.shape[1] - 2
        rows = canvas.view(np.complex64)
        for top in range(0, height, STRIP):
            rows[top : top + STRIP] = fft.rfft(canvas[top : top + STRIP, :width], axis=1)
        return cls(fft.fft(rows, axis=0, overwrite_x=True), (height, width), 1 / (pitch * np.array([width, height])))

    def at(self, x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[np.complex64]:
        """Values at whole bins anywhere in the plane, y up."""
        height, width = self.shape
        x = (x + width // 2) % width - width // 2
        values = self.values[np.where(x < 0, y, -y) % height, np.abs(x)]
        return np.where(x < 0, values.conj(), values)

    def nearest(self, wave: Wave) -> NDArray[np.int64]:
        return np.rint(wave / self.bin).astype(np.int64)

    def around(self, wave: Wave, reach: int) -> NDArray[np.complex64]:
        """The square of bins about a wave vector, or about each of many; rows run with y."""
        centre, offsets = self.nearest(wave)[..., None, None], np.arange(-reach, reach + 1)
        return self.at(centre[..., 0, :, :] + offsets, centre[..., 1, :, :] + offsets[:, None])


@dataclass(frozen=True)
class Spectrum:
    sheet: Sheet
    paper: Transform  # of each bare pixel's relative difference from its bare neighbours
    neighbourhood: int  # pixels each way
    weights: NDArray[np.float32]  # how much each cell of the sheet counts

    @cached_property
    def power(self) -> NDArray[np.float32]:
        power = np.abs(self.paper.values)
        return np.square(power, out=power)

    @cached_property
    def _block(self) -> NDArray[np.int64]:
        """Bins across and down."""
        return np.maximum(3, np.rint(FLOOR_BLOCK / self.paper.bin)).astype(np.int64)

    @cached_property
    def _floor(self) -> NDArray[np.float32]:
        """The mean power that noise alone gives a bin, for each block of bins."""
        (across, down), (height, width) = self._block, self.power.shape
        rows = self.power[: height - height % down].reshape(-1, down, width).mean(axis=1)
        blocks = np.ascontiguousarray(cv2.blur(rows, (across, 1))[:, across // 2 :: across])
        smooth = cv2.medianBlur(np.pad(blocks, ((2, 2), (0, 0)), "wrap"), 5)[2:-2]
        # The median of block means falls a little short of the mean.
        return np.asarray(smooth / (1 - 1 / (3 * across * down)) + 1e-20, np.float32)

    @cached_property
    def _fine_floor(self) -> NDArray[np.float32]:
        """The same for each third of a block."""
        return np.asarray(cv2.resize(self._floor, None, fx=3, fy=3), np.float32)

    @cached_property
    def total_weight(self) -> float:
        return float(self.weights.mean()) * self.sheet.pixels.size

    @cached_property
    def extent_mm(self) -> Wave:
        """The standard deviation of the bare paper's position, across and down."""
        extents = []
        for profile, side in zip((self.weights.sum(0), self.weights.sum(1)), self.sheet.size_mm, strict=True):
            extents.append(np.sqrt(np.cov(np.linspace(0, side, len(profile)), aweights=profile, ddof=0)))
        return np.array(extents)

    def above_floor(self, ratio: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns of the bins that have this many times the floor's power."""
        (height, width), down = self.power.shape, self._block[1]
        limits = cv2.resize(ratio * self._floor, (width, len(self._floor)))
        whole = height - height % down
        above = np.empty((height, width), bool)
        np.greater(
            self.power[:whole].reshape(-1, down, width), limits[:, None], out=above[:whole].reshape(-1, down, width)
        )
        above[whole:] = self.power[whole:] > limits[-1]
        return np.divmod(np.flatnonzero(above), width)

    def streaks(self, waves: Wave) -> Wave:
        """The mean power that a scanner's streaks give each wave vector (n, 2) on an axis; 0 off the axes."""
        places, noise = self.paper.nearest(waves), np.zeros(len(waves))
        for axis in (0, 1):
            on = places[:, 1 - axis] == 0
            along = places[on, None] + np.outer(np.arange(-2 * REACH, 2 * REACH + 1), np.eye(2, dtype=int)[axis])
            noise[on] = np.median(np.abs(self.paper.at(along[..., 0], along[..., 1])) ** 2, axis=1) / np.log(2)
        return noise

    def gaps(self, wave: Wave, reach: int) -> tuple[Wave, Wave]:
        """How many bins each column and each row of `paper.around` lies from the wave vector itself."""
        x, y = self.paper.nearest(wave) - wave / self.paper.bin
        offsets = np.arange(-reach, reach + 1)
        return (x + offsets)[None, :], (y + offsets)[:, None]

    def floor_at(self, wave: Wave) -> NDArray[np.float32]:
        """Takes one wave vector or many."""
        places = self.paper.nearest(wave)
        x, y = places[..., 0], places[..., 1]
        (height, width), (across, down) = self._fine_floor.shape, self._block
        rows, columns = 3 * (np.where(x < 0, y, -y) % self.paper.shape[0]) // down, 3 * np.abs(x) // across
        return np.asarray(self._fine_floor[np.minimum(rows, height - 1), np.minimum(columns, width - 1)])

    def gain(self, wave: Wave) -> NDArray[np.float64]:
        """The height of the peak that a mark of 100% contrast would give. Takes one wave vector or many."""
        cycles = wave * self.sheet.pitch
        passed = 1 - np.prod(np.sinc(cycles * self.neighbourhood) / np.sinc(cycles), axis=-1)
        return np.asarray(self.total_weight / 2 * passed)

    def summits(self, waves: Wave) -> tuple[Wave, Wave]:
        """The highest point of the continuous spectrum within a bin of each wave vector (n, 2), and its power."""
        power = np.abs(_BETWEEN.conj() @ self.paper.around(waves, REACH) @ _BETWEEN.T) ** 2
        inner, each = len(_SHIFTS) - 2, np.arange(len(waves))
        row, column = np.add(np.divmod(power[:, 1:-1, 1:-1].reshape(-1, inner**2).argmax(axis=1), inner), 1)
        top = power[each, row, column].astype(np.float64)
        shifts = [
            _SHIFTS[column] + _vertex(power[each, row, column - 1], top, power[each, row, column + 1]),
            _SHIFTS[row] + _vertex(power[each, row - 1, column], top, power[each, row + 1, column]),
        ]
        return (self.paper.nearest(waves) + np.transpose(shifts)) * self.paper.bin, top


def blank_canvas(height: int, width: int) -> NDArray[np.float32]:
    """Zeros of a size that transforms quickly, with two spare columns so that it can do so in place."""
    rows, columns = (2 * fft.next_fast_len((side + 1) // 2, real=True) for side in (height, width))
    return np.zeros((rows, columns + 2), np.float32)


def _vertex(before: Wave, top: Wave, after: Wave) -> Wave:
    """How far from the middle of three neighbouring shifts their parabola peaks, in bins."""
    steps = 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-30)
    return np.asarray(np.clip(steps, -1, 1) * (_SHIFTS[1] - _SHIFTS[0]))
