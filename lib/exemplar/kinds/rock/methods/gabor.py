"""The texture features of Galvis, Corzo and Arguello (2014), doi:10.15446/esrj.v18n2.39716."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from exemplar.errors import InputError
from exemplar.kinds.rock.surface import Pixels, Surface, best_tiles

TILES = 12
TILE_SIDES = (128, 96, 64, 48, 40, 32, 24, 16)
LEVELS = 8
STATISTICS = ("mean", "deviation", "contrast", "homogeneity", "energy", "correlation")
# The paper favours the middle band, by a formula that its text does not give. These are seven pairs about 0.25 cycles
# a pixel, closest together there, and reaching to 0.05 and 0.45.
_OFFSETS = 0.2 * ((np.arange(7) + 0.5) / 6.5) ** 1.5
FREQUENCIES = np.concatenate([0.25 - _OFFSETS[::-1], 0.25 + _OFFSETS])
ORIENTATIONS = np.radians(np.arange(0, 180, 30))
SIGMA_CYCLES = 3 * np.sqrt(np.log(2) / 2) / np.pi  # the envelope of a filter one octave wide, in wavelengths


def cut_tiles(surface: Surface, *, side: int = 0, trim: float = 0.02) -> Pixels:
    """Up to 12 tiles that do not overlap, after `trim` of each side is cut off.

    `side` counts the surface's pixels; 0 takes the largest that gives 12 tiles, up to 128.
    """
    top, left = (round(length * trim) for length in surface.mask.shape)
    inner = np.s_[top : surface.mask.shape[0] - top, left : surface.mask.shape[1] - left]
    grey, mask = surface.grey[inner], surface.mask[inner]
    height, width = grey.shape
    side = side or next((each for each in TILE_SIDES if (height // each) * (width // each) >= TILES), TILE_SIDES[-1])
    rows, columns = height // side, width // side
    if not rows or not columns:
        raise InputError(f"a tile of {side} pixels does not fit in the {width} by {height} left after trimming")

    def split(array: NDArray[np.generic]) -> Pixels:
        centred = array[height % side // 2 :, width % side // 2 :][: rows * side, : columns * side]
        return centred.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side, side).astype(np.float32)

    return split(grey)[best_tiles(split(mask).mean(axis=(1, 2)), TILES)]


def gabor_features(tiles: Pixels) -> Pixels:
    """(tiles, 84, 6): the STATISTICS of the magnitude of each filter's response, filters ordered by frequency.

    A tile is filtered as if it repeated. Co-occurrence is of horizontal neighbours, both ways, in eight equal levels
    from zero to the strongest response. Energy is the angular second moment.
    """
    count, side = tiles.shape[:2]
    shape = count, len(FREQUENCIES), len(ORIENTATIONS)
    moments, pairs = np.empty((*shape, 2)), np.empty((*shape, LEVELS, LEVELS))
    spectra = fft.fft2(tiles - tiles.mean(axis=(1, 2), keepdims=True), norm="forward")
    signed = np.empty((side, side), np.complex64)
    parts = signed.view(np.float32).reshape(side, side, 2)  # as OpenCV takes it, whose transform is the faster
    for frequency, (down, across) in enumerate(_bank(side)):
        # A round filter is one along each axis in turn.
        for orientation, passed in enumerate(down[:, :, None] * across[:, None]):
            for tile, spectrum in enumerate(spectra):
                np.multiply(spectrum, passed, out=signed)
                cv2.idft(parts, parts)
                response, at = np.abs(signed), (tile, frequency, orientation)
                mean, deviation = cv2.meanStdDev(response)
                moments[at], pairs[at] = (mean.item(), deviation.item()), _neighbours(response)
    features = np.concatenate([moments, _properties(pairs)], axis=-1)
    return features.reshape(count, -1, len(STATISTICS)).astype(np.float32)


@lru_cache(maxsize=8)
def _bank(side: int) -> list[tuple[NDArray[np.complex64], NDArray[np.complex64]]]:
    """For each frequency, the spectra of its filters down the tile and across it."""

    def spectra(frequency: float, shares: NDArray[np.float64]) -> NDArray[np.complex64]:
        sigma = SIGMA_CYCLES / frequency
        steps = np.arange(-int(5 * sigma), int(5 * sigma) + 1)
        waves = np.exp(-0.5 * (steps / sigma) ** 2 + 2j * np.pi * frequency * np.outer(shares, steps))
        transform = np.exp(-2j * np.pi * np.outer(steps, fft.fftfreq(side)))
        return (waves @ transform / (np.sqrt(2 * np.pi) * sigma)).astype(np.complex64)

    return [(spectra(each, np.sin(ORIENTATIONS)), spectra(each, np.cos(ORIENTATIONS))) for each in FREQUENCIES]


def _neighbours(response: Pixels) -> NDArray[Any]:
    """(8, 8): how often each level lies just left of each other."""
    # Just under eight, so that the strongest response falls in the last level; less a half, since OpenCV rounds.
    levels = cv2.convertScaleAbs(response, None, (LEVELS - 1e-4) / max(float(response.max()), 1e-12), -0.5)
    flat = levels.ravel()
    codes = flat * np.uint8(LEVELS)
    codes[:-1] += flat[1:]
    codes[len(levels) - 1 :: len(levels)] = LEVELS**2  # the end of a row has no neighbour
    return cv2.calcHist([codes[None]], [0], None, [LEVELS**2], [0, LEVELS**2]).reshape(LEVELS, LEVELS)


def _properties(pairs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Contrast, homogeneity, energy and correlation of each co-occurrence matrix."""
    shares = pairs + pairs.swapaxes(-1, -2)
    shares /= shares.sum(axis=(-1, -2), keepdims=True)
    levels = np.arange(LEVELS)
    apart = (levels[:, None] - levels) ** 2
    contrast, homogeneity, energy = ((shares * each).sum(axis=(-1, -2)) for each in (apart, 1 / (1 + apart), shares))
    marginal = shares.sum(axis=-1)
    variance = marginal @ levels**2 - (marginal @ levels) ** 2
    # A symmetric matrix's contrast is twice its variance less twice its covariance.
    return np.stack([contrast, homogeneity, energy, 1 - contrast / np.maximum(2 * variance, 1e-12)], axis=-1)
