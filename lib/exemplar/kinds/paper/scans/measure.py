"""From a scan to its wire marks."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.paper.scans.columns import SCAN_COLUMNS
from exemplar.kinds.paper.scans.detection.peaks import faintest_contrast
from exemplar.kinds.paper.scans.detection.residual import transform_sheet
from exemplar.kinds.paper.scans.detection.sheet import Bytes, find_sheet
from exemplar.kinds.paper.scans.detection.sifting import Sifted, find_marks
from exemplar.kinds.paper.scans.detection.spectrum import Spectrum
from exemplar.options import settle
from exemplar.readers.images import load_levels
from exemplar.records import Features, Measurement

FINEST_STEP_MM = 0.1  # real office paper shows no mark finer than 0.18 mm
PAGE_STEP_MM = 0.18
MOST_PIXELS = 12e6  # a larger scan is measured down to PAGE_STEP_MM only, four times as fast
PIXELS_A_STEP = 2.08
LEAST_SIDE_MM = 8
LEAST_BARE_MM2 = 100
MOST_SURFACE_CONTRAST = 0.003  # twice that of the strongest mark on real office paper
JPEG_BLOCK = 8  # pixels


@dataclass(frozen=True)
class Survey:
    """All that measuring a scan found."""

    pixels: Bytes  # the region, at the resolution that was measured
    pitch: float  # mm a pixel
    band: tuple[float, float]  # per mm
    spectrum: Spectrum | None  # None where no paper shows
    found: Sifted


def measure(measurement: Measurement) -> Features:
    """Wave vectors are per mm, with y up and angles from 0 to 180 degrees. Marks come strongest first.

    points      (n, 2): the marks
    sigma       (n,): their standard uncertainty
    strength    (n,): their amplitude, in percent of the light
    ratio       (n,): their power over the noise around them
    band        (2,): the lowest and highest frequency that the scan could show
    faintest    (12,): the least strength that it could show, at even ratios from one to the other
    unsure      (k, 2): peaks that may hide a mark, so that its absence there says nothing
    blind       (2,): the same for wave vectors whose x or y is smaller than this, where the scanner's streaks lie
    reflected   (): 1 in reflected light, 0 in transmitted
    lattice     (2, 2): the two shortest vectors of the lattice that explains most marks; (0, 2) where none does
    on_lattice  (n,): 1 for each mark that it explains
    """
    return survey_features(survey_scan(measurement))


def survey_features(survey: Survey) -> Features:
    spectrum, marks, lattice = survey.spectrum, survey.found.marks, survey.found.lattice
    points, sigma = np.reshape([mark.wave for mark in marks], (-1, 2)), np.array([mark.sigma for mark in marks])
    frequencies = np.geomspace(*survey.band, 12)
    return {
        "points": np.where(points[:, 1:] < 0, -points, points),
        "sigma": sigma,
        "strength": np.array([100 * mark.contrast for mark in marks]),
        "ratio": np.array([mark.ratio for mark in marks]),
        "band": np.array(survey.band),
        "faintest": 100 * (faintest_contrast(spectrum, frequencies) if spectrum else np.ones(len(frequencies))),
        "unsure": survey.found.unsure,
        "blind": spectrum.paper.bin if spectrum else np.zeros(2),
        "reflected": np.array(spectrum.sheet.reflected if spectrum else True, np.int64),
        "lattice": lattice.basis if lattice else np.empty((0, 2)),
        "on_lattice": (lattice.holds(points, sigma) if lattice else np.zeros(len(marks))).astype(np.int64),
    }


def survey_scan(measurement: Measurement) -> Survey:
    picture = load_levels(measurement, bare=True)
    left, top, right, bottom = picture.region(measurement)
    try:
        settings = settle(SCAN_COLUMNS, measurement.columns)
        if picture.drawn:
            raise InputError("the page is not a single grey or colour scan, so it cannot show the paper's marks")
        return survey_pixels(
            picture.pixels[top:bottom, left:right],
            picture.known_dpi(),
            min_step_mm=settings["min_step_mm"],
            max_step_mm=settings["max_step_mm"],
            whole=bool(settings["region"]),
        )
    except InputError as error:
        error.file, error.place = measurement.file.name, f"page {measurement.part}" if measurement.part else ""
        raise


def survey_pixels(
    levels: NDArray[Any],
    dpi: float,
    *,
    min_step_mm: float | None = None,
    max_step_mm: float = 3.5,
    whole: bool = False,
) -> Survey:
    """Measure square uint8 or uint16 pixels. With `whole`, all the paper in view counts as the sheet."""
    finest = min_step_mm or FINEST_STEP_MM
    if finest >= max_step_mm:
        raise InputError(f"the smallest step, {finest:g} mm, must be less than the largest, {max_step_mm:g} mm")
    height, width = (25.4 * side / dpi for side in levels.shape)
    if min(width, height) < LEAST_SIDE_MM:
        raise InputError(
            f"at {dpi:.0f} dpi this is {width:.0f} by {height:.0f} mm of paper, and marks need at least "
            f"{LEAST_SIDE_MM} mm each way"
        )
    factor = _reduction(dpi, min(finest, PAGE_STEP_MM))
    if levels.size > MOST_PIXELS * factor**2 and not min_step_mm:
        factor = _reduction(dpi, PAGE_STEP_MM)
    pixels, pitch = _as_bytes(_reduce(levels, factor)), 25.4 * factor / dpi
    band = 1 / max_step_mm, 1 / max(finest, PIXELS_A_STEP * pitch)
    if band[0] >= band[1]:
        raise InputError(f"{dpi:.0f} dpi is too coarse to show a step of {max_step_mm:g} mm; scan at 600 dpi")

    def survey(*, on_lid: bool) -> Survey:
        sheet = find_sheet(pixels, pitch, whole=whole, on_lid=on_lid)
        if sheet is None or cv2.countNonZero(sheet.clear) * pitch**2 < LEAST_BARE_MM2:
            return Survey(pixels, pitch, band, None, Sifted())
        spectrum = transform_sheet(sheet)
        found = find_marks(spectrum, band, block_pixels=math.lcm(JPEG_BLOCK, factor) // factor)
        return Survey(pixels, pitch, band, spectrum, found)

    first = survey(on_lid=False)
    if whole or first.found.lattice or not (first.spectrum and first.spectrum.sheet.reflected):
        return first
    second = survey(on_lid=True)
    return second if _is_scrap(second) else first


def _is_scrap(survey: Survey) -> bool:
    """A small piece under a white lid looks like a patch on a sheet. So does a shaded box, but that is inkier."""
    if not (survey.spectrum and survey.found.lattice):
        return False
    bare = survey.spectrum.weights.sum() / survey.spectrum.sheet.taper.sum()
    return bool(bare > 0.6 and survey.found.marks[0].contrast < MOST_SURFACE_CONTRAST)


def _reduction(dpi: float, step_mm: float) -> int:
    """How many pixels each way can be averaged into one that still shows this step."""
    return max(1, int(dpi / 25.4 * step_mm / PIXELS_A_STEP))


def _reduce(levels: NDArray[Any], factor: int) -> NDArray[Any]:
    """By whole factors only: any other resampling lays a faint grid of its own over the image."""
    if factor == 1:
        return levels
    height, width = levels.shape[0] // factor, levels.shape[1] // factor
    return cv2.resize(levels[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def _as_bytes(levels: NDArray[Any]) -> Bytes:
    """Sixteen bits as eight, with the paper near mid-grey. Its own grain is far coarser than what is lost."""
    if levels.dtype == np.uint8:
        return levels
    sample = levels[::8, ::8]
    lit = sample[(sample > 0.01 * sample.max()) & (sample < sample.max())]
    return cv2.convertScaleAbs(levels, alpha=max(1 / 257, 128 / np.median(lit)) if lit.size else 1 / 257)
