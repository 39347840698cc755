"""Pages of a PDF: the embedded scan at its own resolution, or the page drawn as a viewer shows it."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from exemplar.errors import InputError
from exemplar.readers.pixels import Raster, check_pages, check_pixels, stated_dpi
from exemplar.records import File

DRAWN_DPI = 300
DRAWN_PIXELS = 40_000_000

_PDFIUM = threading.Lock()  # pdfium is not thread-safe, even across documents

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
class _Placed:
    """An image and the matrix that takes its unit square to the page as shown, in points."""

    image: pdfium.PdfImage
    matrix: pdfium.PdfMatrix

    @property
    def area(self) -> float:
        return abs(self.matrix.a * self.matrix.d - self.matrix.b * self.matrix.c)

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


def count_pages(file: File) -> int:
    with _document(file) as document:
        return check_pages(len(document))


def read_page(file: File, page_number: int, *, bare: bool) -> Raster:
    """A page, from 1. With `bare`, a scan comes without the page numbers and notes that were laid over it."""
    with _document(file) as document:
        if page_number > len(document):
            raise InputError(f"the file has only {len(document)} pages")
        page = document[page_number - 1]
        images, overlaid = _contents(page)
        for each in images:
            check_pixels(each.image.get_px_size())
        if not images:
            return _draw(page, DRAWN_DPI)
        scan, others = images[0], images[1:]
        fills_page = scan.area >= 0.5 * page.get_width() * page.get_height()
        if bare:
            # Several large images are the layers or tiles of a compressed page, and none holds the paper's texture.
            usable = sum(each.area for each in others) < 0.2 * scan.area and (fills_page or not overlaid)
        else:
            usable = fills_page and not others and not overlaid
        if usable and (embedded := _embedded(scan)):
            return embedded
        return _draw(page, max(scan.dpi) if fills_page and not others else DRAWN_DPI)


@contextmanager
def _document(file: File) -> Iterator[pdfium.PdfDocument]:
    """Opened afresh for each page, since pdfium keeps all that it has read until the document closes."""
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - 4096))
        if b"%%EOF" not in stream.read():  # pdfium would quietly show whichever pages are left
            raise InputError("the PDF is cut short; copy or scan it again")
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(file.path) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("the PDF is encrypted; save a copy without its password") from None
            raise InputError("the PDF is damaged and cannot be read") from None


def _contents(page: pdfium.PdfPage) -> tuple[list[_Placed], bool]:
    """The page's images, largest first, and whether it shows anything else."""
    images = []
    overlaid = raw.FPDFPage_GetAnnotCount(page) > 0
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix, form = each.get_matrix(), each.container
            while form is not None:
                matrix, form = matrix.multiply(form.get_matrix()), form.container
            images.append(_Placed(each, matrix.rotate(page.get_rotation())))
        elif each.type == raw.FPDF_PAGEOBJ_TEXT:  # recognised text is invisible
            overlaid |= raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif each.type != raw.FPDF_PAGEOBJ_FORM:
            overlaid = True
    return sorted((each for each in images if each.area > 0), key=lambda each: -each.area), overlaid


def _embedded(scan: _Placed) -> Raster | None:
    """The image as stored. None for black and white, whose stored polarity only drawing settles."""
    if scan.image.get_filters(skip_simple=True) == ["DCTDecode"]:
        # Left undecoded, so that Pillow does the work outside the lock.
        jpeg = Image.open(io.BytesIO(scan.image.get_data(decode_simple=True)), formats=["JPEG"])
        check_pixels(jpeg.size)
        if jpeg.mode != "CMYK":  # whose polarity the PDF holds
            return Raster(jpeg, _agreed(scan.dpi, stated_dpi(jpeg)), scan.turn)
    if scan.image.get_metadata().bits_per_pixel <= 1:
        return None
    return Raster(_copy(scan.image.get_bitmap()), scan.dpi, scan.turn)


def _agreed(placed: tuple[float, float], tagged: tuple[float, float] | None) -> tuple[float, float] | None:
    """The page's scale, unless the scan's own tag shows that it was stretched to fit the page."""
    if tagged is None or min(tagged) < 100 or math.isclose(placed[0], tagged[0], rel_tol=0.005):
        return placed
    return tagged if round(placed[0]) in (72, 96) else None


def _draw(page: pdfium.PdfPage, dpi: float) -> Raster:
    dpi = min(dpi, 72 * math.sqrt(DRAWN_PIXELS / (page.get_width() * page.get_height())))
    return Raster(_copy(page.render(scale=dpi / 72)), (dpi, dpi), drawn=True)


def _copy(bitmap: pdfium.PdfBitmap) -> Image.Image:
    """Pixels of our own, so that pdfium's are freed under the lock and not by the garbage collector."""
    try:
        image: Image.Image = bitmap.to_pil()
        return image.copy() if image.readonly else image
    finally:
        bitmap.warn_on_close = False
        bitmap.close()
