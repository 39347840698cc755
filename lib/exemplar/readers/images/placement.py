"""Where and how a PDF's page shows its images."""

import ctypes
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pypdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from exemplar.readers.images.pixels import check_pixels
from exemplar.records import File

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it reports each small flaw that it reads past

Box = tuple[float, float, float, float]  # left, bottom, right, top

PLAIN_COLOURS = ("/DeviceGray", "/DeviceRGB", "/ICCBased", "/CalGray", "/CalRGB")
# By where the image's rightward and upward edges point on the page, in quarter turns anticlockwise.
_UPRIGHT = {
    (1, 2): Image.Transpose.ROTATE_90,
    (2, 3): Image.Transpose.ROTATE_180,
    (3, 0): Image.Transpose.ROTATE_270,
    (2, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (0, 3): Image.Transpose.FLIP_TOP_BOTTOM,
    (3, 2): Image.Transpose.TRANSPOSE,
    (1, 0): Image.Transpose.TRANSVERSE,
}


@dataclass(frozen=True)
class Placed:
    image: pdfium.PdfImage
    matrix: pdfium.PdfMatrix  # takes the image's unit square to the page as shown
    visible: Box  # the part of that square that the page's edges and clipping leave

    @property
    def area(self) -> float:
        left, bottom, right, top = self.visible
        a, b, c, d, _, _ = self.matrix.get()
        return abs(a * d - b * c) * max(0, right - left) * max(0, top - bottom)

    @property
    def dpi(self) -> tuple[float, float]:
        width, height = self.image.get_px_size()
        a, b, c, d, _, _ = self.matrix.get()
        return 72 * width / math.hypot(a, b), 72 * height / math.hypot(c, d)

    @property
    def turn(self) -> Image.Transpose | None:
        a, b, c, d, _, _ = self.matrix.get()
        right, up = (round(math.atan2(y, x) / (math.pi / 2)) % 4 for x, y in ((a, b), (c, d)))
        return _UPRIGHT.get((right, up))


@dataclass(frozen=True)
class Traits:
    """What pdfium does not tell of a page. The defaults are the cautious ones, for a file that pypdf cannot read."""

    unit: float | None = None  # UserUnit, in points
    recoloured: bool = True  # an image's stored values are not the ones shown
    masked: bool = False  # an image has transparent parts


def page_contents(page: pdfium.PdfPage) -> tuple[list[Placed], bool]:
    """The page's visible images, largest first, and whether it shows anything else."""
    images = []
    overlaid = raw.FPDFPage_GetAnnotCount(page) > 0
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            check_pixels(each.get_px_size())
            images.append(_placed(each, page))
        elif each.type == raw.FPDF_PAGEOBJ_TEXT:  # recognised text is invisible
            overlaid |= raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif each.type != raw.FPDF_PAGEOBJ_FORM:
            overlaid = True
    return sorted((each for each in images if each.area > 0), key=lambda each: -each.area), overlaid


def _placed(image: pdfium.PdfImage, page: pdfium.PdfPage) -> Placed:
    left, bottom, right, top = page.get_bbox()
    matrix, holder = pdfium.PdfMatrix(), image
    outlines = []  # each with the matrix from the image to its coordinates
    while holder is not None:
        matrix = matrix.multiply(holder.get_matrix())
        outlines += [(matrix, points) for points in _clips(holder) if points]
        holder = holder.container
    outlines.append((matrix, [(left, bottom), (left, top), (right, bottom), (right, top)]))
    low, high = np.zeros(2), np.ones(2)
    for each, points in outlines:
        a, b, c, d, e, f = each.get()
        inside = (np.array(points) - (e, f)) @ np.linalg.pinv([[a, b], [c, d]])
        low, high = np.maximum(low, inside.min(axis=0)), np.minimum(high, inside.max(axis=0))
    return Placed(image, matrix.rotate(page.get_rotation()), (low[0], low[1], high[0], high[1]))


def _clips(holder: pdfium.PdfObject) -> Iterator[list[tuple[float, float]]]:
    clip, x, y = raw.FPDFPageObj_GetClipPath(holder), ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        segments = (raw.FPDFClipPath_GetPathSegment(clip, path, index) for index in range(count))
        yield [(x.value, y.value) for each in segments if raw.FPDFPathSegment_GetPoint(each, x, y)]


def page_traits(file: File, number: int) -> Traits:
    status = file.path.stat()
    pages = _traits(file, status.st_mtime_ns, status.st_size)
    return pages[number - 1] if number <= len(pages) else Traits()


@lru_cache(maxsize=8)
def _traits(file: File, modified: int, size: int) -> list[Traits]:
    try:
        with file.path.open("rb") as stream:
            pages = [(float(page.user_unit), list(_images(page))) for page in pypdf.PdfReader(stream).pages]
            return [
                Traits(
                    unit if unit > 0 else None,
                    any(map(_is_recoloured, images)),
                    any("/SMask" in each or "/Mask" in each for each in images),
                )
                for unit, images in pages
            ]
    except Exception:  # On a damaged file it raises anything.
        return []


def _images(holder: Any, depth: int = 8) -> Iterator[Any]:
    resources = holder["/Resources"] if "/Resources" in holder else {}  # noqa: SIM401 (`get` leaves links unresolved)
    for link in resources["/XObject"].values() if "/XObject" in resources else ():
        if (each := link.get_object()).get("/Subtype") == "/Image":
            yield each
        elif depth:
            yield from _images(each, depth - 1)


def _is_recoloured(image: Any) -> bool:
    space = image["/ColorSpace"] if "/ColorSpace" in image else "/DeviceGray"  # noqa: SIM401
    decode = list(image["/Decode"]) if "/Decode" in image else []
    return (space[0] if isinstance(space, list) else space) not in PLAIN_COLOURS or decode != [0, 1] * (
        len(decode) // 2
    )
