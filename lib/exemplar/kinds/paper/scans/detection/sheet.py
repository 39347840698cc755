"""Finding the sheet in a scan, telling how it was lit, and masking what is written on it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[Any]  # uint8; OpenCV's stubs do not keep the type

BLACK, WHITE = 5, 253  # grey levels beyond which a scan is clipped
CELL_MM = 1.0  # of the coarse grid on which the sheet and the light are found
LEAST_CELLS = 6  # each way
LEAST_TEXTURE = 0.006  # of the light, between cells; an empty scanner bed has less, and any paper more
# Real office paper in reflected light has no cloudiness beyond rounding, and real laid paper lit from behind over 0.04.
LEAST_CLOUDINESS = 0.012
INK_SPREADS = 3.5  # how far outside the paper's own variation a pixel is taken for ink
FAINTEST_INK = 0.05  # of the light; on clipped white paper the variation alone would take its own grain for ink
TAPER_MM = 4.0  # less on a scrap, which has no paper to spare
HALO_MM = 0.17  # blur and JPEG ringing reach this far beyond a stroke


@dataclass(frozen=True)
class Sheet:
    pixels: Bytes  # cropped to the sheet
    pitch: float  # mm a pixel
    corner: tuple[int, int]  # left and top of the crop in the image it came from
    clear: Bytes  # 1 on bare paper, 0 on ink and off the sheet
    light: NDArray[np.float32]  # the paper's brightness, a value a cell
    taper: NDArray[np.float32]  # 1 inside the sheet, falling to 0 at its edge, a value a cell
    inked: bool
    reflected: bool  # lit from the front, so that only the surface of one face shows

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.pixels.shape[1] * self.pitch, self.pixels.shape[0] * self.pitch


def find_sheet(pixels: Bytes, pitch: float, *, whole: bool = False, on_lid: bool = False) -> Sheet | None:
    """The sheet among margins, labels and rulers, or with `whole` all paper in view. None if none shows.

    With `on_lid`, the border of a scan in reflected light is taken for the scanner's lid, however like paper it is.
    """
    cell = 2 * max(1, round(CELL_MM / 2 / pitch))
    rows, columns = pixels.shape[0] // cell, pixels.shape[1] // cell
    if min(rows, columns) < LEAST_CELLS:
        return None
    # Single pixels, not averages: an average would mix ink into the paper's level.
    samples = np.ascontiguousarray(pixels[: rows * cell : cell // 2, : columns * cell : cell // 2])
    light = cv2.medianBlur(np.ascontiguousarray(samples[::2, ::2]), 9)
    means = cv2.resize(pixels[: rows * cell, : columns * cell], (columns, rows), interpolation=cv2.INTER_AREA)
    inside = _backlit_cells(means, light, whole=whole)
    reflected = not _is_backlit(means, light, inside)
    if reflected:
        inside = _reflecting_cells(pixels[: rows * cell, : columns * cell], light)
        if on_lid:
            inside = _largest(inside & _unlike_border(samples, light))
    left, top, width, height = cv2.boundingRect(inside)
    if min(width, height) < LEAST_CELLS:
        return None
    cells = np.s_[top : top + height, left : left + width]
    pixels = pixels[top * cell : (top + height) * cell, left * cell : (left + width) * cell]
    inside, samples = inside[cells], samples[2 * top : 2 * (top + height), 2 * left : 2 * (left + width)]
    level = _blur_within(light[cells], inside, 2.0)
    reach = np.maximum(max(INK_SPREADS * _spread(samples[1::2, 1::2], level, inside), FAINTEST_INK) * level, 2)
    size = pixels.shape[::-1]
    darkest = cv2.resize(_to_bytes(level - reach), size)
    brightest = cv2.resize(_to_bytes(level + 1.3 * reach), size)
    halo = [2 * max(1, round(HALO_MM / pitch)) + 1] * 2
    clear = cv2.erode(cv2.inRange(pixels, darkest, brightest), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, halo))
    by_cell = clear.reshape(height, cell, -1)
    np.bitwise_and(by_cell, inside.repeat(cell, axis=1)[:, None], out=by_cell)
    depth = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    taper = np.sin(np.pi / 2 * np.clip((depth - 0.5) / min(TAPER_MM, depth.max() / 12), 0, 1)) ** 2
    inked = (samples[1::2, 1::2] < level - 1.3 * reach)[inside > 0].mean() > 0.003
    corner = left * cell, top * cell
    return Sheet(pixels, pitch, corner, clear, level, taper.astype(np.float32), bool(inked), reflected)


def _backlit_cells(means: Bytes, light: Bytes, *, whole: bool) -> Bytes:
    """1 where paper may be lit from behind: not clipped, cloudy, in one broad piece, and of one brightness."""
    exposed = (light > BLACK) & (light < WHITE)
    paper = _broad(exposed & _textured(means, light))
    if whole or paper.sum() < 0.1 * exposed.sum():
        paper = _broad(exposed)
    if not paper.any():
        return paper
    usual = np.median(light[paper > 0])
    paper = _broad((paper > 0) & (light > 0.4 * usual) & (light < 2.5 * usual))
    return paper if whole else _largest(paper)


def _textured(means: Bytes, light: Bytes) -> NDArray[np.bool_]:
    """Cells that differ from their neighbours, by the paper's clouds or by ink."""
    texture = cv2.medianBlur(cv2.morphologyEx(means, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), 5)
    return np.asarray(texture > np.maximum(3 * LEAST_TEXTURE * light, 1))


def _is_backlit(means: Bytes, light: Bytes, inside: Bytes) -> bool:
    """Light that passes through paper is cloudy. The brightest cell of each small patch shows it, whatever the ink."""
    brightest = cv2.dilate(means, np.ones((5, 5), np.uint8))
    even = cv2.morphologyEx(brightest, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) < LEAST_CLOUDINESS * light
    if np.count_nonzero(even & _textured(means, light) & (inside == 0)) >= np.count_nonzero(inside):
        return False  # a picture or a shaded box, on a page of print
    # The second difference over 5 mm, along the longer side. Uneven light has almost none.
    kernel = np.array([[1, 0, 0, 0, 0, -2, 0, 0, 0, 0, 1]], np.float32)
    clouds = np.abs(cv2.filter2D(brightest, cv2.CV_32F, kernel.T if len(means) > means.shape[1] else kernel))
    return bool(np.median(((clouds - 1) / np.maximum(light, 1))[inside > 0]) > LEAST_CLOUDINESS)  # 1 is rounding


def _reflecting_cells(pixels: Bytes, light: Bytes) -> Bytes:
    """1 where paper reflects the lamp: about as bright as the brightest broad area, and not burnt out altogether."""
    shows = light > BLACK
    if light.max() == 255:  # a few unclipped pixels in each square millimetre are enough to show marks
        unclipped = cv2.resize(
            cv2.threshold(pixels, 254, 255, cv2.THRESH_BINARY_INV)[1], light.shape[::-1], interpolation=cv2.INTER_AREA
        )
        shows &= cv2.dilate(unclipped, np.ones((3, 3), np.uint8)) > 0
    shows = _broad(shows)
    brightest = cv2.erode(light * shows, np.ones((11, 11), np.uint8)).max()
    return _broad((shows > 0) & (light > 0.6 * brightest))


def _unlike_border(samples: Bytes, light: Bytes) -> Bytes:
    """1 where the brightness or the grain is not that of the scan's border."""
    grain = cv2.blur(np.minimum(cv2.absdiff(samples[::2, ::2], samples[1::2, 1::2]), 8).astype(np.float32), (9, 9))
    border = np.pad(np.zeros(np.subtract(light.shape, 4), bool), 2, constant_values=True)
    return _broad(
        (np.abs(light / max(np.median(light[border]), 1) - 1) > 0.015) | (grain > 1.4 * np.median(grain[border]))
    )


def _largest(cells: Bytes) -> Bytes:
    if not cells.any():
        return cells
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(cells, connectivity=4)
    return (pieces == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8)


def _broad(cells: NDArray[np.bool_]) -> Bytes:
    """Without pinholes, and without strips as narrow as a ruler's ticks or a label's letters."""
    closed = cv2.morphologyEx(cells.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))


def _spread(samples: Bytes, level: NDArray[np.float32], inside: Bytes) -> float:
    """The paper's relative standard deviation, from its bright side, which ink does not reach."""
    ratios = (samples / level)[inside > 0]
    middle, upper = np.percentile(ratios, [50, 84])
    return float(upper - middle)


def _blur_within(values: Bytes, inside: Bytes, sigma: float) -> NDArray[np.float32]:
    weight = inside.astype(np.float32) + 1e-4
    blurred = cv2.GaussianBlur(values * weight, (0, 0), sigma) / cv2.GaussianBlur(weight, (0, 0), sigma)
    return np.maximum(blurred, 1).astype(np.float32)


def _to_bytes(values: NDArray[Any]) -> Bytes:
    return values.round().clip(0, 255).astype(np.uint8)
