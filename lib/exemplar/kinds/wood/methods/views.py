"""An image as the backbone sees it: grey, evenly lit, laid one way up, and in tiles at a ladder of magnifications."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.learning.backbone import PATCH

Pixels = NDArray[np.float32]

# The image's short side at each rung, and the angle by which its tiles are turned. The rungs' differences in size and
# angle show the classifier what to ignore.
RUNGS = ((126, 90), (196, 0), (336, 45), (546, 110), (882, 160), (1428, 0))
FEWEST_RUNGS = 3
SPARE_RUNGS = ((56, 90), (84, 0))  # bring a more magnified image down to the references
ENLARGEMENT = 1.25  # beyond those, a rung may enlarge the image by this much
WHOLE = 196  # up to this side a rung is seen in one piece
TILE = 154
SPOTS = {  # the tiles' centres, as shares of the room they have
    1: ((0.5, 0.5),),
    2: ((0.0, 0.0), (1.0, 1.0)),
    3: ((0.0, 0.1), (0.5, 0.9), (1.0, 0.1)),
    4: ((0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)),
    5: ((0.1, 0.1), (0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (0.9, 0.9)),
}


@dataclass(frozen=True)
class View:
    """One rung's tiles."""

    zoom: float  # log2 of the image's pixels to one of a tile's
    tiles: Pixels  # (n, H, W)
    placements: NDArray[np.float64]  # (n, 2, 3): from shares of a tile's sides to shares of the image's


def resize(pixels: NDArray[Any], short_side: int) -> Pixels:
    factor = short_side / min(pixels.shape)
    size = round(pixels.shape[1] * factor), round(pixels.shape[0] * factor)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC))


def even_out(grey: Pixels) -> Pixels:
    """With one brightness and one contrast throughout, whatever the lamp, the exposure and the depth of stain."""

    def surroundings(values: Pixels) -> Pixels:
        smooth = cv2.GaussianBlur(resize(values, 60), (0, 0), 6)
        return np.asarray(cv2.resize(smooth, values.shape[::-1]))

    detail = grey - surroundings(grey)
    # The floor keeps plain areas from being raised to the contrast of the rest.
    spread = np.sqrt(surroundings(detail**2) + 0.05 * detail.var() + 1e-8)
    return np.clip(0.5 + 0.16 * detail / spread, 0, 1).astype(np.float32)


def lay(grey: Pixels) -> tuple[Pixels, Callable[[Pixels], Pixels]]:
    """The one of its eight quarter turns and flips that the picture itself singles out, and the way back."""
    small = even_out(resize(grey, 128)).astype(float)
    down, across = np.gradient(small)
    transposed = (down**2).sum() > (across**2).sum()
    mirror = -1 if (down * across).sum() < 0 else 1
    small = (small.T if transposed else small)[:, ::mirror]
    # Half a turn leaves the slant as it is, so the lopsidedness of the edges decides that.
    half_turn = -1 if (np.gradient(small, axis=1) ** 3).sum() < 0 else 1
    flips = slice(None, None, half_turn), slice(None, None, half_turn * mirror)

    def back(laid: Pixels) -> Pixels:
        return laid[flips].T if transposed else laid[flips]

    return np.ascontiguousarray((grey.T if transposed else grey)[flips]), back


def cut_views(grey: Pixels) -> list[View]:
    """A view for each rung that the image's size supports, coarsest first."""
    short = min(grey.shape)
    rungs = SPARE_RUNGS + RUNGS[: max(FEWEST_RUNGS, sum(side <= ENLARGEMENT * short for side, _ in RUNGS))]
    even = even_out(resize(grey, min(short, rungs[-1][0])))
    return [View(math.log2(short / side), *_cut(resize(even, side), turn, grey.size)) for side, turn in rungs]


def _cut(level: Pixels, turn_deg: int, original_area: int) -> tuple[Pixels, NDArray[np.float64]]:
    extent, short = np.array(level.shape[::-1]), min(level.shape)
    cosine, sine = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
    rotation = np.array([[cosine, -sine], [sine, cosine]]).round(12)
    if short <= WHOLE:
        size = (np.abs(rotation) @ (np.minimum(extent, 1.5 * short) // PATCH * PATCH)).astype(int)
        count = round(max(extent) / (1.5 * short))
    else:
        size, count = np.array([TILE, TILE]), min(level.size, original_area) // (2 * TILE**2)
    footprint = np.abs(rotation) @ size
    tiles, placements = [], []
    for spot in SPOTS[min(max(count, 1), len(SPOTS))]:
        corner = np.floor(footprint / 2 + spot * (extent - footprint) - rotation @ size / 2)
        matrix = np.column_stack([rotation, corner + rotation @ (0.5, 0.5) - 0.5])  # OpenCV counts from pixel centres
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        tiles.append(cv2.warpAffine(level, matrix, size.tolist(), flags=flags, borderMode=cv2.BORDER_REFLECT))
        placements.append(np.column_stack([rotation * size, corner]) / extent[:, None])
    return np.stack(tiles), np.stack(placements)


def paint(views: Sequence[View], values: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> Pixels:
    """Values of each view's patches, (tiles, rows, columns), averaged where they lie in an image of this shape."""
    height, width = (round(side * WHOLE / min(shape)) for side in shape)
    total, cover = np.zeros((2, height, width), np.float32)
    for view, grids in zip(views, values, strict=True):
        for placement, grid in zip(view.placements, grids, strict=True):
            matrix = placement * [[width], [height]] / [grid.shape[1], grid.shape[0], 1]
            matrix[:, 2] += matrix[:, :2] @ (0.5, 0.5) - 0.5
            total += cv2.warpAffine(grid.astype(np.float32), matrix, (width, height))
            cover += cv2.warpAffine(np.ones(grid.shape, np.float32), matrix, (width, height))
    return np.asarray(cv2.GaussianBlur(total / np.maximum(cover, 1), (0, 0), WHOLE / 40))
