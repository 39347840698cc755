"""PNG, JPEG, TIFF, BMP and PDF files as upright pixels. Every function is safe on many threads at once."""

import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from exemplar.errors import InputError
from exemplar.readers.encodings import start_of
from exemplar.readers.pixels import (
    MAX_BYTES,
    MAX_PAGES,
    Raster,
    check_pages,
    check_pixels,
    stated_dpi,
    upright_levels,
)
from exemplar.records import File, Measurement, Preview

Box = tuple[int, int, int, int]  # left, top, right, bottom

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|BM....\0\0\0\0", re.DOTALL)
_PDF_START = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-")
_EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LARGE_PIXELS = 50_000_000
_LARGE = threading.Lock()  # such images are decoded one at a time, so memory does not grow with the number of cores


@dataclass(frozen=True)
class Picture:
    pixels: NDArray[Any]  # HxW or HxWx3
    dpi: tuple[float, float] | None  # across and down, as the file states it
    drawn: bool = False  # a PDF page that is not one scan, drawn as a viewer shows it


def is_image(file: File) -> bool:
    """By content, whatever the name says. A PDF counts."""
    return bool(_IMAGE_START.match(start_of(file.path))) or _is_pdf(file)


def image_pages(given: Measurement) -> Iterator[Measurement]:
    """A measurement a page. A file of one page keeps its item and has no part."""
    with _refusals(given.file):
        pages = _count_pages(given.file)
    if pages == 1:
        yield given
    else:
        for page in range(1, pages + 1):
            yield replace(given, item=f"{given.item}, page {page}", part=page)


def load_image(measurement: Measurement, *, colour: bool = False) -> Picture:
    """The page as float32 from 0 (black) to 1, cropped to its `region` column."""
    picture = load_levels(measurement, colour=colour)
    left, top, right, bottom = region_box(measurement, picture.pixels.shape)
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
        image = raster.image
        check_pixels(image.size)
        with _LARGE if image.width * image.height > _LARGE_PIXELS else nullcontext():
            return Picture(upright_levels(raster, colour=colour), raster.upright_dpi, raster.drawn)


def preview_image(measurement: Measurement, longest: int) -> Preview:
    """The whole page, uncropped, at most `longest` pixels a side."""
    return preview_levels(load_levels(measurement, colour=True).pixels, longest)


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
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, OverflowError, struct.error) as error:
        # Pillow's decoders raise each of these for damaged files.
        if isinstance(error, UnidentifiedImageError) and not is_image(file):
            raise InputError("this is not a PNG, JPEG, TIFF, BMP or PDF file", file.name) from None
        raise InputError("the image is cut short or damaged; copy or scan it again", file.name, place) from error


def _is_pdf(file: File) -> bool:
    return bool(_PDF_START.match(start_of(file.path, 64)))


def _count_pages(file: File) -> int:
    if _is_pdf(file):
        from exemplar.readers.pdf import count_pages

        return count_pages(file)
    with file.path.open("rb") as stream:
        return check_pages(sum(1 for _ in islice(_pages(Image.open(stream, formats=_FORMATS)), MAX_PAGES + 1)))


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    """The image, moved to each page in turn. Only a TIFF has several, and its thumbnails are not pages."""
    check_pixels(image.size)
    yield image
    if image.format == "TIFF":
        for frame in count(1):
            try:
                image.seek(frame)
            except EOFError:
                return
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
                yield image


@contextmanager
def _raster(measurement: Measurement, *, bare: bool) -> Iterator[Raster]:
    file, page = measurement.file, measurement.part or 1
    if _is_pdf(file):
        from exemplar.readers.pdf import read_page

        yield read_page(file, page, bare=bare)
        return
    with file.path.open("rb") as stream:
        image = next(islice(_pages(Image.open(stream, formats=_FORMATS)), page - 1, None), None)
        if image is None:
            raise InputError("the file has no such page")
        check_pixels(image.size)
        turn = _EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
        raster = Raster(image, stated_dpi(image), turn)
        # Pillow turns a TIFF itself as it decodes.
        yield Raster(image, raster.upright_dpi) if image.format == "TIFF" else raster
