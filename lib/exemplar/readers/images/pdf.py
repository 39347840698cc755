"""Pages of a PDF: the embedded scan at its own resolution, or the page drawn as a viewer shows it."""

import io
import math
import mmap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from exemplar.errors import InputError
from exemplar.readers.images.pixels import Raster, check_pages, check_pixels
from exemplar.readers.images.placement import Box, Placed, page_contents, page_traits
from exemplar.readers.images.resolution import Resolution, agreed, judged, tagged
from exemplar.records import File

DRAWN_DPI = 300
DRAWN_PIXELS = 40_000_000

_PDFIUM = threading.Lock()  # pdfium is not thread-safe, even across documents


def count_pages(file: File) -> int:
    with _document(file) as document:
        return check_pages(len(document))


def read_page(file: File, number: int, *, bare: bool) -> Raster:
    """A page, from 1. With `bare`, a scan comes without the page numbers and notes that were laid over it."""
    with _page(file, number) as page:
        traits, area = page_traits(file, number), page.get_width() * page.get_height()
        images, overlaid = page_contents(page)
        scan, others = images[0] if images else None, images[1:]
        fills_page = scan is not None and scan.area >= 0.5 * area
        if scan and bare:
            # Several large images are the layers or tiles of a compressed page, and none holds the paper's texture.
            usable = sum(each.area for each in others) < 0.2 * scan.area and (fills_page or not overlaid)
        else:
            usable = fills_page and not (others or overlaid or traits.masked)
        dpi = DRAWN_DPI * (traits.unit or 1)  # in the page's own units
        resolution = Resolution(DRAWN_DPI if traits.unit else None)
        if scan and (usable or (fills_page and not others)):
            jpeg = _jpeg(scan)
            dpi, resolution = max(scan.dpi), _resolution(scan, traits.unit, jpeg)
            if usable and jpeg and jpeg.mode != "CMYK" and not traits.recoloured:  # decoded outside the lock
                return Raster(partial(_cropped, jpeg, scan.visible), resolution, scan.turn)
            if usable and scan.image.get_metadata().bits_per_pixel > 1:  # only drawing settles a 1-bit polarity
                return Raster(partial(_embedded, file, number), resolution, scan.turn)
    shrink = min(1, 72 * math.sqrt(DRAWN_PIXELS / area) / dpi)
    resolution = replace(resolution, dpi=resolution.dpi and resolution.dpi * shrink, aspect=1)
    return Raster(partial(_drawn, file, number, dpi * shrink), resolution, drawn=True)


def _resolution(scan: Placed, unit: float | None, jpeg: Image.Image | None) -> Resolution:
    """The page's scale, unless the scan's own tag shows that it was stretched to fit the page."""
    placed = judged((scan.dpi[0] / (unit or 1), scan.dpi[1] / (unit or 1)), in_inches=unit is not None)
    return agreed(tagged(jpeg), placed) if jpeg else placed


@contextmanager
def _document(file: File) -> Iterator[pdfium.PdfDocument]:
    """Opened afresh for each page, since pdfium keeps all that it has read until the document closes."""
    with file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        # pdfium would quietly show whichever pages are left. Mere padding may follow the end.
        if (end := content.rfind(b"%%EOF")) < 0 or content.find(b" obj", end) >= 0:
            raise InputError("the PDF is cut short; copy or scan it again")
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(file.path) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("the PDF is encrypted; save a copy without its password") from None
            raise InputError("the PDF is damaged and cannot be read") from None


@contextmanager
def _page(file: File, number: int) -> Iterator[pdfium.PdfPage]:
    with _document(file) as document:
        if number > len(document):
            raise InputError(f"the file has only {len(document)} pages")
        yield document[number - 1]


def _jpeg(scan: Placed) -> Image.Image | None:
    if scan.image.get_filters(skip_simple=True) != ["DCTDecode"]:
        return None
    jpeg = Image.open(io.BytesIO(scan.image.get_data(decode_simple=True)), formats=["JPEG"])
    check_pixels(jpeg.size)
    return jpeg


def _cropped(image: Image.Image, visible: Box) -> Image.Image:
    left, bottom, right, top = visible
    width, height = image.size
    box = round(left * width), round((1 - top) * height), round(right * width), round((1 - bottom) * height)
    return image if box == (0, 0, width, height) else image.crop(box)


def _embedded(file: File, number: int) -> Image.Image:
    with _page(file, number) as page:
        scan = page_contents(page)[0][0]
        return _cropped(_copy(scan.image.get_bitmap()), scan.visible)


def _drawn(file: File, number: int, dpi: float) -> Image.Image:
    with _page(file, number) as page:
        # pdfium rounds the size up, and one more row of pixels would blur a scan.
        return _copy(page.render(scale=dpi / 72 * (1 - 1e-6)))


def _copy(bitmap: pdfium.PdfBitmap) -> Image.Image:
    """Pixels of our own, so that pdfium's are freed under the lock and not by the garbage collector."""
    try:
        image: Image.Image = bitmap.to_pil()
        return image.copy() if image.readonly else image
    finally:
        bitmap.warn_on_close = False
        bitmap.close()
