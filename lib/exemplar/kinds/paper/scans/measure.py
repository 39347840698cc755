"""From a scan to its wire marks."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.paper.scans.columns import SCAN_COLUMNS
from exemplar.kinds.paper.scans.peaks import faintest_contrast, find_marks
from exemplar.kinds.paper.scans.sheet import Bytes, find_sheet
from exemplar.kinds.paper.scans.spectrum import Mark, Spectrum, Wave, transform_sheet
from exemplar.options import settle
from exemplar.readers.images import Picture, load_levels, region_box
from exemplar.records import Features, Measurement

PLACEHOLDER_DPI = (72, 96)
PIXELS_A_STEP = 2.8  # a finer scan is averaged down, but never below this many pixels in the smallest step
LEAST_SIDE_MM = 15
LEAST_BARE_MM2 = 150


@dataclass(frozen=True)
class Survey:
    """All that measuring a scan found."""

    pixels: Bytes  # the region, at the resolution that was measured
    band: tuple[float, float]  # per mm
    spectrum: Spectrum | None  # None where no paper shows
    marks: list[Mark]
    unsure: Wave  # (k, 2): peaks that were too weak, or that print could explain


def measure(measurement: Measurement) -> Features:
    """The marks, strongest first.

    "points" are wave vectors per mm with y up and angles from 0 to 180 degrees, and "sigma" is their standard
    uncertainty. "strength" is the amplitude in percent of the light. "band" is the lowest and highest frequency that
    the scan could show, and "faintest" the least strength that it could show at even ratios from one to the other.
    "unsure" are the wave vectors of peaks that may hide a mark, so that its absence there says nothing.
    """
    return survey_features(survey_scan(measurement))


def survey_features(survey: Survey) -> Features:
    points = np.array([mark.wave for mark in survey.marks]).reshape(-1, 2)
    spectrum, frequencies = survey.spectrum, np.geomspace(*survey.band, 12)
    return {
        "points": np.where(points[:, 1:] < 0, -points, points),
        "strength": np.array([100 * mark.contrast for mark in survey.marks]),
        "sigma": np.array([mark.sigma for mark in survey.marks]),
        "unsure": survey.unsure,
        "band": np.array(survey.band),
        "faintest": np.array([100 * (faintest_contrast(spectrum, each) if spectrum else 1.0) for each in frequencies]),
    }


def survey_scan(measurement: Measurement) -> Survey:
    picture = load_levels(measurement, bare=True)
    left, top, right, bottom = region_box(measurement, picture.pixels.shape)
    try:
        settings = settle(SCAN_COLUMNS, measurement.columns)
        if picture.drawn:
            raise InputError("the page is not a single grey or colour scan, so it cannot show the paper's marks")
        return survey_pixels(
            picture.pixels[top:bottom, left:right],
            _resolution(picture, settings["dpi"]),
            steps_mm=(settings["min_step_mm"], settings["max_step_mm"]),
            whole=bool(settings["region"]),
        )
    except InputError as error:
        error.file, error.place = measurement.file.name, f"page {measurement.part}" if measurement.part else ""
        raise


def survey_pixels(
    levels: NDArray[Any], dpi: tuple[float, float], *, steps_mm: tuple[float, float] = (0.3, 3.5), whole: bool = False
) -> Survey:
    """Measure uint8 or uint16 pixels. With `whole`, all the paper in view counts as the sheet."""
    if steps_mm[0] >= steps_mm[1]:
        raise InputError(f"the smallest step, {steps_mm[0]:g} mm, must be less than the largest, {steps_mm[1]:g} mm")
    width, height = (25.4 * side / each for side, each in zip(levels.shape[::-1], dpi, strict=True))
    if min(width, height) < LEAST_SIDE_MM:
        raise InputError(
            f"at {dpi[0]:.0f} dpi this is {width:.0f} by {height:.0f} mm of paper, and marks need at least "
            f"{LEAST_SIDE_MM} mm each way"
        )
    across, down = (max(1, int(each / 25.4 * min(steps_mm[0], 0.3) / PIXELS_A_STEP)) for each in dpi)
    pixels = _as_bytes(_reduce(levels, across, down))
    pitch = 25.4 * across / dpi[0], 25.4 * down / dpi[1]
    band = 1 / steps_mm[1], min(1 / steps_mm[0], 0.48 / max(pitch))
    if band[0] >= band[1]:
        raise InputError(f"{min(dpi):.0f} dpi is too coarse to show a step of {steps_mm[1]:g} mm; scan at 300 dpi")
    sheet = find_sheet(pixels, pitch, whole=whole)
    if sheet is None or cv2.countNonZero(sheet.clear) * pitch[0] * pitch[1] < LEAST_BARE_MM2:
        return Survey(pixels, band, None, [], np.empty((0, 2)))
    spectrum = transform_sheet(sheet, band[1])
    blocks = math.lcm(8, across) // across, math.lcm(8, down) // down
    return Survey(pixels, band, spectrum, *find_marks(spectrum, band, block_pixels=blocks))


def _resolution(picture: Picture, stated: float | None) -> tuple[float, float]:
    if stated:
        return stated, stated
    if picture.dpi is None:
        cause = "the file gives no resolution that can be trusted"
    elif round(picture.dpi[0]) in PLACEHOLDER_DPI or min(picture.dpi) < 25:
        cause = f"the file says {picture.dpi[0]:.0f} dpi, which cameras and screens write whatever the true scale"
    else:
        return picture.dpi
    raise UnstatedError(f"{cause}; state the dpi at which it was scanned", column="dpi")


def _reduce(levels: NDArray[Any], across: int, down: int) -> NDArray[Any]:
    """By whole factors only: any other resampling lays a faint grid of its own over the image."""
    if across == down == 1:
        return levels
    height, width = levels.shape[0] // down, levels.shape[1] // across
    return cv2.resize(levels[: height * down, : width * across], (width, height), interpolation=cv2.INTER_AREA)


def _as_bytes(levels: NDArray[Any]) -> Bytes:
    """Sixteen bits as eight, with the paper near mid-grey. Its own grain is far coarser than what is lost."""
    if levels.dtype == np.uint8:
        return levels
    sample = levels[::8, ::8]
    lit = sample[(sample > 0.01 * sample.max()) & (sample < sample.max())]
    return cv2.convertScaleAbs(levels, alpha=max(1 / 257, 128 / np.median(lit)) if lit.size else 1 / 257)
