"""Marks as wave vectors, and the features that sensor tables and scans share.

points    float64 (n, 2): (cos, sin) / step, per mm, with the angle modulo 180, strongest first
strength  (n,), where it is known
sigma     (n,), scans only: the standard uncertainty of the wave vector, per mm
band      (2,), scans only: the lowest and highest frequency, per mm, that the scan could show

A scan has further features, listed in scans/measure.py. It holds only real marks, perhaps none, and lies at any
turn. A sensor lists floc noise too, and lies square.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exemplar.evidence.training import Fingerprint
from exemplar.records import Features

Floats = NDArray[np.float64]

BIN = 1 / 128  # per mm: the spacing of the formation sensor's spectrum


# A sensor's weakest marks are floc, which no other reading repeats. A scan's strongest are measured far more finely
# than two sheets agree. The tolerances, per mm, allow for angles in whole degrees and for saving as JPEG.
FINGERPRINT_MARKS, FLOC_TOLERANCE, SCAN_TOLERANCE = 4, 0.01, 0.0003


def to_points(step_mm: ArrayLike, angle_deg: ArrayLike) -> Floats:
    """Wave vectors per mm, in a new last axis."""
    angle = np.radians(np.mod(angle_deg, 180.0))
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1) / np.asarray(step_mm, dtype=float)[..., None]


def to_steps(points: ArrayLike) -> tuple[Floats, Floats]:
    """Steps in mm, and angles in degrees from 0 up to 180."""
    x, y = np.moveaxis(np.asarray(points, dtype=float), -1, 0)
    return 1 / np.hypot(x, y), np.degrees(np.arctan2(y, x)).round(9) % 180


def is_scan(features: Features) -> bool:
    return "band" in features


def fingerprint(features: Features) -> Fingerprint | None:
    points, count = features["points"], FINGERPRINT_MARKS
    if not is_scan(features):
        return Fingerprint(points[-count:].ravel(), FLOC_TOLERANCE) if len(points) >= 2 * count else None
    strongest = points[:count]
    return Fingerprint(strongest[strongest[:, 0].argsort()].ravel(), SCAN_TOLERANCE) if len(points) >= count else None


def name_mark(step_mm: float, angle_deg: float) -> str:
    return f"{step_mm:.2f} mm at {angle_deg:.1f}°"


def list_marks(features: Features) -> list[dict[str, Any]]:
    """The marks as JSON data, strongest first."""
    steps, angles = to_steps(features["points"])
    strengths = features.get("strength", np.full(len(steps), np.nan))
    marks = [
        {
            "step_mm": round(float(step), 5),
            "angle_deg": round(float(angle), 3) % 180,
            "strength": None if np.isnan(strength) else float(f"{strength:.6g}"),
        }
        for step, angle, strength in zip(steps, angles, strengths, strict=True)
    ]
    if is_scan(features):
        for mark, step, sigma in zip(marks, steps, features["sigma"], strict=True):
            mark["step_sigma_mm"] = float(f"{sigma * step**2:.2g}")
            mark["angle_sigma_deg"] = float(f"{np.degrees(sigma * step):.2g}")
    return marks
