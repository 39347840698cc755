"""What is measured of every wood image, whatever the method."""

import cv2
import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.cameras import SIDE, camera_traits
from exemplar.kinds.fingerprints import texture_fingerprint
from exemplar.readers.images import load_levels
from exemplar.records import Features, Measurement

SHORTEST_SIDE = 64
LONGEST_ASPECT = 10
BLANK = 0.004  # contrast, as a share of white: one grey level in 255


def describe_image(measurement: Measurement) -> Features:
    picture = load_levels(measurement, colour=True)
    levels, (left, top, right, bottom) = picture.pixels, picture.region(measurement)
    size = right - left, bottom - top
    if min(size) < SHORTEST_SIDE or max(size) > LONGEST_ASPECT * min(size):
        raise InputError(
            f"{size[0]} by {size[1]} pixels is too small or too narrow to show the anatomy; each side needs "
            f"{SHORTEST_SIDE} pixels and a tenth of the other's length",
            measurement.item,
        )
    region, white, stride = levels[top:bottom, left:right], np.iinfo(levels.dtype).max, max(1, min(size) // 512)
    shrunk = cv2.resize(region, [round(side * SIDE / min(size)) for side in size], interpolation=cv2.INTER_AREA)
    small = np.atleast_3d(shrunk).astype(np.float32) / white
    return {
        "size": np.array(size),
        "field": np.array(min(levels.shape[:2])),
        "contrast": np.array(np.atleast_3d(region)[::stride, ::stride].mean(axis=2).std() / white),
        "fingerprint": texture_fingerprint(small.mean(axis=2)),
        "camera": camera_traits(small),
    }


def is_blank(measurement: Measurement) -> bool:
    return bool(measurement.features["contrast"] < BLANK)


def stated_scale(measurement: Measurement) -> float | None:
    """Micrometres a pixel."""
    text = measurement.columns.get("um_per_px")
    return float(text) if text else None
