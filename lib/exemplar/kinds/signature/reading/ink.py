"""From grey levels to ink: the paper's tint and shading, the pen's colour and specks are taken out."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.uint8]  # 1 on ink

FAINTEST = 0.1  # ink takes at least this share of the paper's light
NOISE_MARGIN = 6  # and stands this many deviations clear of the paper's grain
SHOW_THROUGH = 0.3  # a mark that never reaches this share of the ink's darkness is on the other side, or a smudge
PAPER_CELLS = 160  # along the longer side, in the estimate of the bare paper
SPECK_SHARE = 0.005  # of all the ink
MOST_COVER = 0.45  # of its box, by handwriting


def resized(image: NDArray[Any], factor: float) -> NDArray[Any]:
    size = max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)


def square(radius: float) -> Mask:
    return np.ones((2 * max(1, round(radius)) + 1,) * 2, np.uint8)


def stroke_width(ink: Mask) -> float:
    """In pixels: twice the area over the length of the outline."""
    edges = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return max(1.0, 2 * np.count_nonzero(ink) / max(1.0, edges * np.pi / 4))


def marks_of(ink: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """The number of each pixel's connected mark, and a row of left, top, width, height and area for each number.

    Number 0 is the paper. OpenCV's own statistics visit that too, which takes five times as long.
    """
    count, parts = cv2.connectedComponents(ink)
    inked = np.flatnonzero(ink.view(bool))
    owners = parts.ravel()[inked].astype(np.intp)
    starts, ends = np.full((2, count), ink.size), np.zeros((2, count), int)
    for axis, places in enumerate(np.divmod(inked, ink.shape[1])[::-1]):
        np.minimum.at(starts[axis], owners, places)
        np.maximum.at(ends[axis], owners, places + 1)
    starts[:, 0] = 0
    return parts, np.column_stack([*starts, *(ends - starts), np.bincount(owners, minlength=count)])


def linked(count: int, ones: NDArray[np.intp], others: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each mark, the lowest that these pairs link it to. SciPy's import would double the time of a finding."""
    lowest = np.arange(count)
    while (lowest[ones] != lowest[others]).any():
        np.minimum.at(lowest, np.concatenate([ones, others]), lowest[np.concatenate([others, ones])])
        lowest = lowest[lowest]
    return lowest


def find_ink(darkness: NDArray[np.float32]) -> Mask:
    """A stroke ends where it is half as dark as at its middle, so its width depends on neither pen nor paper."""
    floor = max(FAINTEST, -NOISE_MARGIN * float(np.percentile(darkness[::4, ::4], 16)))
    marked = darkness[darkness > floor]
    if not marked.size:
        return np.zeros(darkness.shape, np.uint8)
    full = float(np.percentile(marked, 90))
    peak = cv2.dilate(darkness, square(0.7 * stroke_width((darkness > full / 2).view(np.uint8))))
    ink = ((darkness > peak / 2) & (peak > max(floor, full * SHOW_THROUGH / 2))).view(np.uint8)
    count, parts = cv2.connectedComponents(ink)
    firm = np.bincount(parts[darkness > max(floor, full * SHOW_THROUGH)], minlength=count) > 0
    return kept_parts(parts, firm)


def darkness_of(levels: NDArray[Any]) -> NDArray[np.float32]:
    """The share of the bare paper's light that each pixel lacks. Broad dark areas count as paper."""
    grey = levels.astype(np.float32)
    small = resized(grey, min(1, PAPER_CELLS / max(grey.shape)))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(max(small.shape) / 24))
    # The darker neighbour stands in at the edge of a shadow, which would otherwise be taken for a stroke.
    paper = cv2.resize(cv2.erode(paper, square(1)), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    darkness = np.maximum((paper - grey) / np.maximum(paper, max(1.0, float(paper.max()) / 4)), -1)
    return darkness - np.median(darkness[::4, ::4])


def without_specks(ink: Mask) -> Mask:
    """Drops dust finer than the pen, and small marks that lie apart from every stroke."""
    width = stroke_width(ink)
    parts, stats = marks_of(ink)
    ink = kept_parts(parts, stats[:, cv2.CC_STAT_AREA] > width**2 / 2)
    count, clusters = cv2.connectedComponents(cv2.dilate(ink, square(2 * width)))
    areas = np.bincount(clusters[ink > 0], minlength=count)
    return ink & kept_parts(clusters, areas > max(SPECK_SHARE * areas.sum(), 4 * width**2))


def kept_parts(parts: NDArray[Any], keep: NDArray[np.bool_]) -> Mask:
    """The labelled parts for which `keep` is true; part 0 is the paper."""
    keep[0] = False
    return keep.view(np.uint8).take(parts)
