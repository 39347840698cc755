"""From a page to the ink, the pen's path and its pressure, of one signature."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.signature.reading.ink import (
    MOST_COVER,
    Mask,
    darkness_of,
    find_ink,
    kept_parts,
    marks_of,
    resized,
    square,
    stroke_width,
    without_specks,
)
from exemplar.kinds.signature.reading.locating import Layout, Suggestion
from exemplar.kinds.signature.reading.path import centre_lines, pressure_along
from exemplar.kinds.signature.reading.printed import without_rules, without_type
from exemplar.kinds.tasks.reading import EmptyPartError
from exemplar.readers.images import Box, Picture, load_levels
from exemplar.records import Features, Measurement

LEAST_SIDE, MOST_SIDE = 600, 1600  # pixels between which a signature is measured
STORED_SIDE, INK_MARGIN = 560, 2
SHORTEST_SIGNATURE = 60  # pixels of the original
DARKEST_PAPER = 0.25  # beside the lightest pixel; a darker ground is a negative
NO_INK = "no ink found, apart from any print, ruled lines and specks; mark the region that holds the signature"


def describe(measurement: Measurement) -> Features:
    """The cleaned ink, a bit a pixel, and its centre lines as x and y, both `STORED_SIDE` across the longer side."""
    page = load_levels(measurement)
    levels, layout = page.pixels, Layout(page.pixels)
    found = Suggestion(page.region(measurement)) if "region" in measurement.columns else layout.suggestion()
    if not found:
        raise EmptyPartError(NO_INK, measurement.item)
    box = found.box
    crop = levels[box[1] : box[3], box[0] : box[2]]
    zoom = float(np.clip(max(crop.shape), LEAST_SIDE, MOST_SIDE) / max(crop.shape))
    grey = resized(crop, zoom)
    darkness = darkness_of(grey)
    marked = find_ink(darkness)
    ink = without_type(layout.without_its_type(without_rules(marked, share=0.5), box))[0]
    printed = marked - ink
    ink = without_specks(_without_edge_scraps(ink, np.array(box) != (0, 0, *levels.shape[::-1])))
    left, top, width, height = cv2.boundingRect(ink)
    pen = stroke_width(ink)
    if _longest_mark(ink) <= 5 * pen:
        raise EmptyPartError(NO_INK, measurement.item)
    inked = np.s_[top : top + height, left : left + width]
    ink, darkness = ink[inked], darkness[inked]
    if (across := max(width, height) / zoom) < SHORTEST_SIGNATURE:
        cause = f"no ink found but a mark {across:.0f} pixels across; if that is the signature, scan it at 300 dpi"
        raise EmptyPartError(cause, measurement.item)
    if ink.mean() > MOST_COVER or np.median(grey[::4, ::4]) < DARKEST_PAPER * grey.max():
        raise InputError("no ink found that looks like dark pen strokes on lighter paper", measurement.item)
    # Thinning at one size, with smooth edges, makes the centre lines the same at any resolution.
    sized, tones = (
        np.pad(resized(each, STORED_SIDE / max(width, height)), INK_MARGIN)
        for each in (ink.astype(np.float32), darkness * cv2.dilate(ink, square(2)))
    )
    stored = (cv2.GaussianBlur(sized, (0, 0), 0.8) > 0.4).view(np.uint8)
    if not stored.any():
        raise EmptyPartError(NO_INK, measurement.item)
    strokes = centre_lines(stored)
    x, y = ((strokes - INK_MARGIN) / STORED_SIDE * max(width, height)).astype(int).clip(0, (width - 1, height - 1)).T
    hidden = cv2.dilate(printed, square(1.5 * pen))[inked][y, x] > 0
    return {
        "strokes": strokes,
        "pressure": pressure_along(strokes, tones, hidden),
        "ink": np.packbits(stored),
        "shape": np.array(stored.shape),
        "region": np.array(own_box(page, box)),
        "chosen": np.array(found.chosen),
        "doubtful": np.array(found.doubtful),
        "crowded": np.array(found.crowded),
        "corner_px": np.array([left, top]) / zoom + box[:2],
        "size_px": np.array([width, height]) / zoom,
        "dpi": np.array(page.dpi[0] if page.dpi else 0),  # for statements of size; never for a score
        "stroke_px": np.array(pen / zoom),
    }


def own_box(page: Picture, box: Box) -> Box:
    """In the file's own pixels, which the `region` column counts."""
    left, top, right, bottom = (round(edge / stretch) for edge, stretch in zip(box, page.stretch * 2, strict=True))
    return left, top, right, bottom


def signed_part(parts: Sequence[Measurement]) -> int | None:
    """The page that is likeliest to be signed, and of equal ones the last."""
    chances = {}
    for each in parts:
        with suppress(InputError):  # the examination itself names the fault
            if each.part and (found := Layout(load_levels(each).pixels).suggestion()):
                chances[each.part] = found.chance, each.part
    return max(chances, key=chances.__getitem__, default=None)


def _without_edge_scraps(ink: Mask, cut: NDArray[np.bool_]) -> Mask:
    """Drops slivers of a line along any side, and bits of text at those (left, top, right, bottom) that are `cut`."""
    parts, stats = marks_of(ink)
    left, top, width, height = stats[:, :4].T
    touches = np.column_stack([left, top, ink.shape[1] - left - width, ink.shape[0] - top - height]) == 0
    tallest = height[1:].max(initial=0)
    letters = (touches & cut).any(axis=1) & (height < tallest / 4) & (width < tallest / 2)
    slivers = (touches & np.tile(np.column_stack([width < height / 30, height < width / 30]), 2)).any(axis=1)
    return kept_parts(parts, ~(letters | slivers))


def _longest_mark(ink: Mask) -> int:
    return int(marks_of(ink)[1][1:, 2:4].max(initial=0))
