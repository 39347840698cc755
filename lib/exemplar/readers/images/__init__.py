"""Image files and PDFs as upright, square pixels with their scale. Every function is safe on many threads at once."""

import re
import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from exemplar.errors import InputError, UnstatedError
from exemplar.numerals import parse_number
from exemplar.readers.formats import PDF, format_of, refusal
from exemplar.readers.images import bitmaps
from exemplar.readers.images.pixels import MAX_BYTES, Raster, check_pixels, upright_levels
from exemplar.readers.images.resolution import LEAST_DPI, NO_TAG
from exemplar.records import File, Measurement, Preview

Box = tuple[int, int, int, int]  # left, top, right, bottom

# Pillow's decoders raise each of these for damaged files.
_DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    OverflowError,
    RuntimeError,
    struct.error,
)
_LARGE_PIXELS = 50_000_000
_LARGE = threading.Lock()  # such images are decoded one at a time, so memory does not grow with the number of cores


@dataclass(frozen=True)
class Picture:
    pixels: NDArray[Any]  # HxW or HxWx3
    dpi: tuple[float, float] | None  # the `dpi` column, or else the file's own if it can be trusted; the two are equal
    drawn: bool = False  # a PDF page that is not one scan, drawn as a viewer shows it
    doubt: str = NO_TAG  # why there is no dpi
    stretch: tuple[float, float] = (1, 1)  # these pixels for one of the file's own, across and down

    @property
    def own_size(self) -> tuple[int, int]:
        """Width and height in the file's own pixels, which a `region` counts."""
        return round(self.pixels.shape[1] / self.stretch[0]), round(self.pixels.shape[0] / self.stretch[1])

    def region(self, measurement: Measurement) -> Box:
        """The `region` column in these pixels; all of them where there is none."""
        (left, top, right, bottom), (width, height) = region_box(measurement, self.own_size[::-1]), self.own_size
        across, down = self.pixels.shape[1] / width, self.pixels.shape[0] / height
        return round(left * across), round(top * down), round(right * across), round(bottom * down)

    def known_dpi(self) -> float:
        """For work that needs the scale. Without one, the user is asked."""
        if self.dpi is None:
            raise UnstatedError(f"{self.doubt}; state the dpi at which it was scanned", column="dpi")
        return self.dpi[0]


def is_image(file: File) -> bool:
    """By content, whatever the name says. A PDF counts, and so does an image format that is refused."""
    return (found := format_of(file)) is not None and found.holds == "image"


def image_pages(given: Measurement) -> Iterator[Measurement]:
    """A measurement a page. A file of one page keeps its item, and has no part unless a thumbnail comes first."""
    with _refusals(given.file):
        pages = _page_numbers(given.file)
    if len(pages) == 1:
        yield given if pages[0] == 1 else replace(given, part=pages[0])
    else:
        for page in pages:
            yield replace(given, item=f"{given.item}, page {page}", part=page)


def load_image(measurement: Measurement, *, colour: bool = False) -> Picture:
    """The page as float32 from 0 (black) to 1, cropped to its `region` column."""
    picture = load_levels(measurement, colour=colour)
    left, top, right, bottom = picture.region(measurement)
    levels = picture.pixels[top:bottom, left:right]
    pixels = np.divide(levels, np.iinfo(levels.dtype).max, dtype=np.float32)
    if colour and pixels.ndim == 2:
        pixels = np.repeat(pixels[..., None], 3, axis=2)
    return replace(picture, pixels=pixels)


def load_levels(measurement: Measurement, *, colour: bool = False, bare: bool = False) -> Picture:
    """The whole page as read-only uint8 or uint16, which takes far less memory. Grey stays grey.

    With `bare`, a PDF's scan comes without the page numbers and notes that were laid over it.
    """
    with _refusals(measurement.file, measurement.part), _raster(measurement, bare=bare) as raster:
        dpi = _given_dpi(measurement) or raster.resolution.dpi
        image = raster.open()
        check_pixels(image.size)
        with _LARGE if image.width * image.height > _LARGE_PIXELS else nullcontext():
            levels = upright_levels(image, raster, colour=colour)
    return Picture(levels, (dpi, dpi) if dpi else None, raster.drawn, raster.resolution.doubt, raster.upright_stretch)


def own_dpi(measurement: Measurement) -> float | None:
    """The page's own resolution, if it can be trusted. No pixels are decoded."""
    with _refusals(measurement.file, measurement.part), _raster(measurement, bare=True) as raster:
        return raster.resolution.dpi


def preview_image(measurement: Measurement, longest: int) -> Preview:
    """The whole page, uncropped, at most `longest` pixels a side."""
    picture = load_levels(measurement, colour=True)
    mm_per_px = 25.4 / picture.dpi[0] if picture.dpi and picture.stretch == (1, 1) else None
    return replace(preview_levels(picture.pixels, longest), size=picture.own_size, mm_per_px=mm_per_px)


def preview_levels(levels: NDArray[Any], longest: int) -> Preview:
    size = levels.shape[1], levels.shape[0]
    levels = levels[:: (stride := max(1, max(size) // (4 * longest))), ::stride]
    image = Image.fromarray(levels if levels.dtype == np.uint8 else (levels >> 8).astype(np.uint8))
    image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    return Preview(image.convert("RGB"), size)


def region_box(measurement: Measurement, shape: tuple[int, ...]) -> Box:
    """The `region` column, held within an image of this shape; the whole image where there is none."""
    height, width = shape[:2]
    text = measurement.columns.get("region")
    if not text:
        return 0, 0, width, height
    with _refusals(measurement.file, measurement.part):
        try:
            left, top, right, bottom = (round(float(each)) for each in re.split(r"[,;\s]+", text.strip("()[] ")))
        except (ValueError, OverflowError):
            raise InputError(f"the region must be four numbers, left,top,right,bottom, not '{text}'") from None
        left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        if left >= right or top >= bottom:
            raise InputError(f"the region {text} holds no part of this image of {width} by {height} pixels")
    return left, top, right, bottom


@contextmanager
def _refusals(file: File, page: int | None = None) -> Iterator[None]:
    """Gives every fault its file and page."""
    place = f"page {page}" if page else ""
    try:
        if (size := file.path.stat().st_size) > MAX_BYTES:
            raise InputError(f"the file has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB")
        yield
    except InputError as error:
        raise InputError(error.cause, file.name, place) from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"the file cannot be opened ({error.strerror})", file.name) from None
    except _DAMAGE as error:
        raise InputError("the image is cut short or damaged; copy or scan it again", file.name, place) from error


def _given_dpi(measurement: Measurement) -> float | None:
    dpi = parse_number(measurement.columns["dpi"], mark=".") if measurement.columns.get("dpi") else None
    if dpi is not None and dpi < LEAST_DPI:
        raise InputError(f"the dpi must be at least {LEAST_DPI}, not {dpi:g}")
    return dpi


def _reader(file: File) -> str:
    found = format_of(file)
    if found is None or found.holds != "image" or not found.reader:
        raise refusal(file, "an image")
    return found.reader


def _page_numbers(file: File) -> Sequence[int]:
    if (reader := _reader(file)) == PDF.reader:
        from exemplar.readers.images.pdf import count_pages

        return range(1, count_pages(file) + 1)
    with file.path.open("rb") as stream:
        return bitmaps.page_numbers(stream, reader)


@contextmanager
def _raster(measurement: Measurement, *, bare: bool) -> Iterator[Raster]:
    file, page = measurement.file, measurement.part
    if (reader := _reader(file)) == PDF.reader:
        from exemplar.readers.images.pdf import read_page

        yield read_page(file, page or 1, bare=bare)
    else:
        with file.path.open("rb") as stream:
            yield bitmaps.read_page(stream, reader, page)
