"""From a page to the ink and the pen's path of one signature."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from exemplar.errors import InputError
from exemplar.kinds.signature.ink import Mask, find_ink, kept_parts, resized, stroke_width, without_specks
from exemplar.kinds.signature.printed import TALLER_THAN_TYPE, without_rules, without_type
from exemplar.readers.images import Box, load_levels, region_box
from exemplar.records import Features, Measurement

PAGE_SIDE = 2400  # pixels at which a page is searched: about 200 dpi for A4
LEAST_SIDE, MOST_SIDE = 600, 1600  # between which a signature is measured
STORED_SIDE = 560
SHORTEST_SIGNATURE = 60  # pixels of the original
SMALLEST_TYPE = 6  # pixels; a row of anything smaller is a dotted line
DARKEST_PAPER = 0.25  # beside the lightest pixel; a darker ground is a negative
MOST_COVER = 0.45  # of the signature's box


def describe(measurement: Measurement) -> Features:
    """The cleaned ink, a bit a pixel, and its centre lines as x and y, both `STORED_SIDE` across the longer side."""
    levels = load_levels(measurement).pixels
    if "region" in measurement.columns:
        box, chosen = region_box(measurement, levels.shape), False
    elif suggestion := suggest_box(levels):
        box, chosen = suggestion
    else:
        raise _no_ink(measurement)
    crop = levels[box[1] : box[3], box[0] : box[2]]
    zoom = float(np.clip(max(crop.shape), LEAST_SIDE, MOST_SIDE) / max(crop.shape))
    grey = resized(crop, zoom)
    ink = without_type(without_rules(find_ink(grey), share=0.5))[0]
    ink = without_specks(_without_edge_scraps(ink, np.array(box) != (0, 0, *levels.shape[::-1])))
    left, top, width, height = cv2.boundingRect(ink)
    if not _has_stroke(ink):
        raise _no_ink(measurement)
    ink = ink[top : top + height, left : left + width]
    if (across := max(width, height) / zoom) < SHORTEST_SIGNATURE:
        cause = f"no ink found but a mark {across:.0f} pixels across; if that is the signature, scan it at 300 dpi"
        raise InputError(cause, measurement.item)
    if ink.mean() > MOST_COVER or np.median(grey[::4, ::4]) < DARKEST_PAPER * grey.max():
        raise InputError("no ink found that looks like dark pen strokes on lighter paper", measurement.item)
    # Thinning at one size, with smooth edges, makes the centre lines the same at any resolution.
    sized = np.pad(resized(ink.astype(np.float32), STORED_SIDE / max(width, height)), 2)
    stored = cv2.GaussianBlur(sized, (0, 0), 0.8) > 0.4
    return {
        "strokes": np.argwhere(skeletonize(stored))[:, ::-1].astype(np.int16),
        "ink": np.packbits(stored),
        "shape": np.array(stored.shape),
        "region": np.array(box),
        "chosen": np.array(chosen),
        "size_px": np.array([width, height]) / zoom,
        "stroke_px": np.array(stroke_width(ink) / zoom),
    }


def _no_ink(measurement: Measurement) -> InputError:
    cause = "no ink found, apart from any print, ruled lines and specks; mark the region that holds the signature"
    return InputError(cause, measurement.item)


def _without_edge_scraps(ink: Mask, cut: NDArray[np.bool_]) -> Mask:
    """Drops slivers of a line along any side, and bits of text at those (left, top, right, bottom) that are `cut`."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(ink)
    left, top, width, height = stats[:, :4].T
    touches = np.column_stack([left, top, ink.shape[1] - left - width, ink.shape[0] - top - height]) == 0
    tallest = height[1:].max(initial=0)
    letters = (touches & cut).any(axis=1) & (height < tallest / 4) & (width < tallest / 2)
    slivers = (touches & np.tile(np.column_stack([width < height / 30, height < width / 30]), 2)).any(axis=1)
    return kept_parts(parts, ~(letters | slivers))


def _has_stroke(ink: Mask) -> bool:
    stats = cv2.connectedComponentsWithStats(ink)[2][1:]
    return len(stats) > 0 and stats[:, 2:4].max() > 5 * stroke_width(ink)


def suggest_box(levels: NDArray[Any]) -> tuple[Box, bool] | None:
    """The box around the largest piece of handwriting, and whether the page held other writing or print as well."""
    zoom = min(1.0, PAGE_SIDE / max(levels.shape))
    ink, letter = without_type(without_rules(find_ink(resized(levels, zoom)), share=0.1))
    stats = cv2.connectedComponentsWithStats(ink)[2][1:].astype(float)
    corners, sizes, area = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]), stats[:, 2:4], stats[:, 4]
    # Handwriting is taller than type, and more open than a logo, a blot or what is left of a line.
    written = (sizes[:, 1] > TALLER_THAN_TYPE * letter) & (area < MOST_COVER * sizes.prod(axis=1))
    if not written.any():
        return None
    first = np.argmax(np.where(written, np.sqrt(area) * sizes.min(axis=1), 0))
    large = (area > 0.04 * area[first]) & (sizes.max(axis=1) > TALLER_THAN_TYPE * letter)
    inside, box = np.arange(len(area)) == first, corners[first]
    while True:
        # Names stand well apart, and a surname may stand below; small marks belong only where they are close.
        reach = np.where(large[:, None], (1.8 if letter else 4.0, 0.5 if letter else 1.5), 0.2) * sizes[first, 1]
        near = (np.maximum(corners[:, :2] - box[2:], box[:2] - corners[:, 2:]) < reach).all(axis=1)
        grown = (near & large & ~inside).any()
        inside |= near & large if grown else near
        box = np.concatenate([corners[inside, :2].min(axis=0), corners[inside, 2:].max(axis=0)])
        if not grown:
            break
    margin = 0.04 * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
    left, top, right, bottom = (
        np.rint((box + margin) / zoom).clip(0, np.tile(levels.shape[::-1], 2)).astype(int).tolist()
    )
    return (left, top, right, bottom), bool(letter > SMALLEST_TYPE or (written & large & ~inside).any())
