"""The pages of an image file that Pillow decodes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import IO

from PIL import ExifTags, Image, ImageFile

from exemplar.errors import InputError
from exemplar.readers.images.pixels import MAX_PAGES, Raster, check_pages, check_pixels
from exemplar.readers.images.resolution import tagged

EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = range(5, 9)


def page_numbers(stream: IO[bytes], form: str) -> list[int]:
    numbers = [number for number, _ in islice(_pages(stream, form), MAX_PAGES + 1)]
    check_pages(len(numbers))
    return numbers


def read_page(stream: IO[bytes], form: str, page: int | None) -> Raster:
    """A page by its number, or the first. The stream must stay open until it is decoded."""
    image = next((each for number, each in _pages(stream, form) if page in (number, None)), None)
    if image is None:
        raise InputError("the file has no such page")
    resolution, orientation = tagged(image), image.getexif().get(ExifTags.Base.Orientation, 1)
    if form != "TIFF":
        return Raster(lambda: image, resolution, EXIF_TURNS.get(orientation))
    # Pillow turns a TIFF itself as it decodes.
    return Raster(
        lambda: image, replace(resolution, aspect=resolution.aspect ** (-1 if orientation in SIDEWAYS else 1))
    )


def _pages(stream: IO[bytes], form: str) -> Iterator[tuple[int, Image.Image]]:
    """The image, moved to each page in turn. Only a TIFF has several, and its thumbnails are not pages.

    A thumbnail in front still takes the number 1, since stored parts count it.
    """
    if form == "HEIF":
        from pi_heif import register_heif_opener

        register_heif_opener()
    image, found, number = Image.open(stream, formats=[form]), False, 0
    for frame in count() if form == "TIFF" else [image.tell()]:
        try:
            image.seek(frame)
        except EOFError:
            break
        check_pixels(image.size)
        page = _full_size(image) if form == "TIFF" else image
        number += bool(page) or not number
        if page:
            found = True
            yield number, page
    if not found:
        raise InputError("the file holds only a thumbnail")


def _full_size(image: ImageFile.ImageFile) -> Image.Image | None:
    """A TIFF's frame, or the full image that is stored beneath a thumbnail."""
    if not _is_thumbnail(image):
        return image
    if ExifTags.Base.SubIFDs not in image.getexif():
        return None
    for offset in image.tag_v2[ExifTags.Base.SubIFDs]:  # type: ignore[attr-defined]
        tags: Mapping[int, int] = image.getexif()._get_ifd(offset) or {}
        # Pillow decodes every child as it lists them.
        check_pixels((tags.get(ExifTags.Base.ImageWidth, 0), tags.get(ExifTags.Base.ImageLength, 0)))
    return max((each for each in image.get_child_images() if each.width > image.width), key=_width, default=None)


def _is_thumbnail(image: Image.Image) -> bool:
    return bool(image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1)


def _width(image: Image.Image) -> int:
    return image.width
