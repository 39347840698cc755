"""The Fourier transform of a sheet's bare paper, and what can be read off it near one peak."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from exemplar.kinds.paper.scans.detection.sheet import Bytes, Sheet

Wave = NDArray[np.float64]  # per mm, x to the right and y up

NEIGHBOURHOOD_MM = 1.0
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
    """The half of a real image's transform with x from 0 up, cut off at some frequency."""

    values: NDArray[np.complex64]
    shape: tuple[int, int]  # of the padded image
    bin: Wave

    @classmethod
    def of(cls, padded: NDArray[np.float32], pitch: float, highest: float = np.inf) -> "Transform":
        height, width = padded.shape
        size = 1 / (pitch * np.array([width, height]))
        kept = int(min(width // 2, highest / size[0] + 3 * REACH)) + 1
        rows = np.empty((height, kept), np.complex64)
        for top in range(0, height, STRIP):
            rows[top : top + STRIP] = fft.rfft(padded[top : top + STRIP], axis=1)[:, :kept]
        return cls(fft.fft(rows, axis=0, overwrite_x=True), (height, width), size)

    def at(self, x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[np.complex64]:
        """Values at whole bins anywhere in the plane, y up."""
        height, width = self.shape
        x = (x + width // 2) % width - width // 2
        values = self.values[np.where(x < 0, y, -y) % height, np.minimum(np.abs(x), self.values.shape[1] - 1)]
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
        power = np.square(self.paper.values.real)
        power += np.square(self.paper.values.imag)
        return power

    @cached_property
    def floor(self) -> NDArray[np.float32]:
        """The mean power that noise alone gives each bin."""
        across, down = np.maximum(3, np.rint(FLOOR_BLOCK / self.paper.bin)).astype(int)
        height, width = self.power.shape
        blocks = cv2.blur(self.power, (across, down))[down // 2 :: down, across // 2 :: across]
        smooth = cv2.medianBlur(np.pad(blocks, ((2, 2), (0, 0)), "wrap"), 5)[2:-2]
        # The median of block means falls a little short of the mean.
        smooth = smooth / (1 - 1 / (3 * across * down)) + np.float32(1e-20)
        return np.asarray(cv2.resize(smooth, (width, height)), np.float32)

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
        return np.divmod(np.flatnonzero(self.power > ratio * self.floor), self.power.shape[1])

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
        x, y = np.moveaxis(self.paper.nearest(wave), -1, 0)
        height, width = self.floor.shape
        return np.asarray(self.floor[np.where(x < 0, y, -y) % height, np.minimum(np.abs(x), width - 1)])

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


def transform_sheet(sheet: Sheet, highest: float) -> Spectrum:
    """Each bare pixel is held against its bare neighbours only.

    Merely blanking the ink would cut holes in the paper's coarse cloudiness, and their edges would bury faint marks.
    """
    side = 2 * max(1, round(NEIGHBOURHOOD_MM / 2 / sheet.pitch)) + 1
    height, width = sheet.pixels.shape
    depth = cv2.CV_16U if side**2 <= 257 else cv2.CV_32F  # sums in 16 bits are faster, where they fit
    padded = np.zeros(_padded_shape(height, width), np.float32)
    residual = padded[:height, :width]
    for top in range(0, height, STRIP):
        start = max(0, top - side // 2)
        pixels, clear = (each[start : top + STRIP + side // 2] for each in (sheet.pixels, sheet.clear))
        total, count = (cv2.boxFilter(each, depth, (side, side), normalize=False) for each in (pixels * clear, clear))
        differences = cv2.subtract(
            pixels, np.divide(total, np.maximum(count, 1), dtype=np.float32), mask=clear, dtype=cv2.CV_32F
        )
        residual[top : top + STRIP] = differences[top - start :][:STRIP]
    bare = cv2.resize(sheet.clear[::2, ::2] * np.uint8(255), sheet.taper.shape[::-1], interpolation=cv2.INTER_AREA)
    weights = (sheet.taper * bare / 255).astype(np.float32)
    if sheet.reflected:
        _even_out_banding(residual, sheet.clear, float(weights.sum() / sheet.taper.sum()))
    residual *= cv2.resize(sheet.taper / sheet.light, (width, height))
    spread = float(residual[::11, ::11][sheet.clear[::11, ::11] > 0].std())
    np.clip(residual, -3 * spread, 3 * spread, out=residual)  # specks and faint strokes that the mask let through
    return Spectrum(sheet, Transform.of(padded, sheet.pitch, highest), side, weights)


def _even_out_banding(residual: NDArray[np.float32], clear: Bytes, bare_share: float) -> None:
    """Spreads each row's and column's mean evenly over ink and paper, so that print does not throw it off the axes."""
    profiles = []
    for axis in (0, 1):
        total, count = (cv2.reduce(each, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32F) for each in (residual, clear))
        profiles.append(total / (count + 20))  # a mean of few pixels is mostly noise
    for top in range(0, len(residual), STRIP):
        rows = np.s_[top : top + STRIP]
        residual[rows] -= (clear[rows] - np.float32(bare_share)) * (profiles[0] + profiles[1][rows])


def transform_mask(sheet: Sheet) -> Transform:
    """Of the bare paper's outline, as shares of all the bare paper."""
    height, width = sheet.pixels.shape
    factor = 2 if sheet.pitch < 0.1 else 1
    size = width // factor, height // factor
    clear = cv2.resize(sheet.clear * np.uint8(255), size, interpolation=cv2.INTER_AREA)
    taper = cv2.resize(sheet.taper / (cv2.mean(clear)[0] * float(sheet.taper.mean()) * clear.size), size)
    padded = np.zeros([side // factor for side in _padded_shape(height, width)], np.float32)
    np.multiply(clear, taper, out=padded[: size[1], : size[0]])
    return Transform.of(padded, sheet.pitch * factor)


def _padded_shape(height: int, width: int) -> tuple[int, int]:
    return 2 * fft.next_fast_len(height // 2, real=True), 2 * fft.next_fast_len(width // 2, real=True)


def _vertex(before: Wave, top: Wave, after: Wave) -> Wave:
    """How far from the middle of three neighbouring shifts their parabola peaks, in bins."""
    steps = 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-30)
    return np.asarray(np.clip(steps, -1, 1) * (_SHIFTS[1] - _SHIFTS[0]))
