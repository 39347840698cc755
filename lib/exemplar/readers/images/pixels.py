"""What the image and PDF readers share: limits of size, and the way from a stored image to plain pixels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from exemplar.errors import InputError
from exemplar.readers.images.resolution import Resolution

MAX_BYTES = 4_000_000_000
MAX_PIXELS = 300_000_000  # A3 at 1200 dpi has 278 million
MAX_PAGES = 2000

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is below A4 at 1200 dpi; `check_pixels` takes its place

_SIDEWAYS = (
    Image.Transpose.ROTATE_90,
    Image.Transpose.ROTATE_270,
    Image.Transpose.TRANSPOSE,
    Image.Transpose.TRANSVERSE,
)
_WHITE_IS_ZERO = 0


@dataclass(frozen=True)
class Raster:
    """An image as stored, and what makes it the page that a viewer shows."""

    open: Callable[[], Image.Image]  # decoding waits until the pixels are wanted
    resolution: Resolution
    turn: Image.Transpose | None = None  # what sets it upright
    drawn: bool = False  # a PDF page that was drawn, not taken from a scan

    @property
    def upright_stretch(self) -> tuple[float, float]:
        return self.resolution.stretch[::-1] if self.turn in _SIDEWAYS else self.resolution.stretch


def check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise InputError(
            f"the image has {size[0]:,} by {size[1]:,} pixels, and the limit is {MAX_PIXELS // 10**6} million in all; "
            "scan it at a lower resolution"
        )


def check_pages(count: int) -> int:
    if count > MAX_PAGES:
        raise InputError(f"the file has more than {MAX_PAGES:,} pages, which is the limit; split it")
    if count == 0:
        raise InputError("the file has no pages")
    return count


def upright_levels(image: Image.Image, raster: Raster, *, colour: bool) -> NDArray[Any]:
    """Square pixels as uint8 or uint16: HxWx3 if `colour` is wanted and stored, or else HxW. Transparency is white."""
    _check_deep_colour(image)
    if not colour:
        image.draft("L", None)  # a JPEG then skips its colour planes
    image = _deep(image) if image.mode[0] in "IF" else _shallow(image, colour=colour)
    if (stretch := raster.resolution.stretch) != (1, 1):
        size = round(image.width * stretch[0]), round(image.height * stretch[1])
        check_pixels(size)
        image = image.resize(size, Image.Resampling.BICUBIC)
    return np.asarray(image if raster.turn is None else image.transpose(raster.turn))


def _check_deep_colour(image: Image.Image) -> None:
    """Pillow keeps the upper 8 bits of 16-bit colour, and a camera that fills only the lower 12 leaves little there."""
    deep = image.mode in ("RGB", "RGBA") and any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))
    if deep and 0 < np.max(image.getextrema()[:3]) < 16:
        raise InputError(
            "this 16-bit colour image fills only its lowest 12 bits, and is nearly black; "
            "save it with 8 bits, or stretched to the full 16"
        )


def _shallow(image: Image.Image, *, colour: bool) -> Image.Image:
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if image.mode == "LAB":
        image = image.convert("RGB")
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    backed = Image.new(mode, image.size, "white")
    backed.paste(image.convert(mode), mask=image.getchannel("A"))
    return backed


def _deep(image: Image.Image) -> Image.Image:
    """More than 8 bits of grey as 16. Pillow's own conversion would clip it to white."""
    inverted = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    if image.mode == "I;16" and not inverted:
        return image
    values = np.array(image)
    if values.dtype.kind != "u":  # 32 bits have no agreed white
        values = np.nan_to_num(values.astype(np.float32, copy=False), copy=False, posinf=0)
        top = float(values.max())
        values *= 65535 / next((white for white in (1, 255, 65535) if top <= white), top)
        values = values.clip(0, 65535, out=values).round(out=values)
    values = values.astype(np.uint16, copy=False)
    return Image.fromarray(~values if inverted else values)
