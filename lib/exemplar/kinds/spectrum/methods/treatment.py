"""What is done to each spectrum by itself, before any model sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exemplar.kinds.spectrum.axes import DARKEST, Bands
from exemplar.readers.spectra.curves import Values


@dataclass(frozen=True)
class Recipe:
    logarithm: bool = False  # reflectance or transmittance to absorbance
    snv: bool = False  # standard normal variate: each spectrum to mean 0 and spread 1
    window: int = 0  # of Savitzky and Golay's filter, in bands; 0 for none
    derivative: int = 0

    def __str__(self) -> str:
        steps = (
            self.logarithm and "conversion to absorbance",
            self.snv and "SNV",
            self.window and f"Savitzky-Golay smoothing over {self.window} bands",
            ("", "first derivative", "second derivative")[self.derivative],
        )
        return ", ".join(step for step in steps if step) or "none"


def treat(spectra: Values, bands: Bands, recipe: Recipe) -> Values:
    """Rows of spectra, treated. No filter reaches across a gap in the bands."""
    if recipe.logarithm:
        spectra = -np.log10(spectra.clip(DARKEST))
    if recipe.snv:
        spectra = standard_normal(spectra)
    if recipe.window:
        return np.hstack([savitzky_golay(spectra[:, run], recipe.window, recipe.derivative) for run in bands.runs])
    for _ in range(recipe.derivative):
        spectra = np.hstack([np.gradient(spectra[:, run], axis=1) for run in bands.runs])
    return spectra


def smoothing_window(bands: Bands) -> int:
    return max(7, len(bands.x) // 75 | 1)


def slopes(spectra: Values, bands: Bands) -> Values:
    """First derivatives, scaled so that the mean product of two is their correlation."""
    return standard_normal(treat(spectra, bands, Recipe(window=smoothing_window(bands), derivative=1)))


def standard_normal(rows: Values) -> Values:
    """Each row to mean 0 and spread 1; a level one to 0."""
    mean, spread = rows.mean(axis=1, keepdims=True), rows.std(axis=1, keepdims=True)
    return np.asarray((rows - mean) / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf))


def savitzky_golay(rows: Values, window: int, derivative: int) -> Values:
    """A parabola through each odd `window` of bands, as `scipy.signal.savgol_filter`, which is slow to import."""
    half = (min(window, rows.shape[1]) - 1) // 2
    offsets = np.arange(-half, half + 1)
    fitted = np.polynomial.polynomial.polyder(np.linalg.pinv(np.vander(offsets, 3, increasing=True)), derivative)
    weights = np.polynomial.polynomial.polyval(offsets, fitted)  # (band in the window, position estimated)
    windows = sliding_window_view(rows, len(offsets), axis=1)
    middle = np.einsum("nbw,w->nb", windows, weights[:, half])
    return np.hstack([windows[:, 0] @ weights[:, :half], middle, windows[:, -1] @ weights[:, half + 1 :]])
