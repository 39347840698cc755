"""Pictures for exhibits: arrays as images, images in a row, and a map laid over an image."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from exemplar.kinds.charts import QUESTIONED

LONGEST = 1400
GAP = 12


def to_image(array: NDArray[Any]) -> Image.Image:
    """A grey or colour array, as floats in 0..1, booleans or bytes, no larger than an exhibit may be."""
    if array.dtype != np.uint8:
        array = np.rint(np.clip(array.astype(np.float32), 0, 1) * 255).astype(np.uint8)
    image = Image.fromarray(array)
    image.thumbnail((LONGEST, LONGEST))
    return image


def side_by_side(images: Sequence[Image.Image], captions: Sequence[str] | None = None) -> Image.Image:
    """The images in one row at one height.

    Captions stay text, in `info["panels"]` with each panel's width, so that pages and reports can print any script.
    """
    aspects = [image.width / image.height for image in images]
    gaps = GAP * (len(images) - 1)
    tallest = max(300, *(image.height for image in images))
    height = max(1, int(min(tallest, LONGEST, (LONGEST - gaps) / sum(aspects))))
    widths = [max(1, int(aspect * height)) for aspect in aspects]

    row, left = Image.new("RGB", (sum(widths) + gaps, height), "white"), 0
    for image, width in zip(images, widths, strict=True):
        row.paste(image.convert("RGB").resize((width, height), Image.Resampling.LANCZOS), (left, 0))
        left += width + GAP
    if captions:
        row.info["panels"] = [[width + GAP, caption] for width, caption in zip(widths, captions, strict=True)]
    return row


def draw_box(image: Image.Image, box: Sequence[float]) -> None:
    """Mark a region. The line is edged with white, so that it shows on any colour and without colour vision."""
    left, top, right, bottom = box
    ImageDraw.Draw(image).rectangle((left - 2, top - 2, right + 2, bottom + 2), outline="white", width=7)
    ImageDraw.Draw(image).rectangle((left, top, right, bottom), outline=QUESTIONED, width=3)


def heat_overlay(image: Image.Image, heat: NDArray[Any]) -> Image.Image:
    """The image in grey, tinted where `heat` is high. `heat` is in 0..1, of any size, and covers the whole image."""
    opacity = to_image(0.65 * np.clip(heat, 0, 1)).resize(image.size, Image.Resampling.BICUBIC)
    tint = Image.new("RGB", image.size, ImageColor.getrgb(QUESTIONED))
    return Image.composite(tint, image.convert("L").convert("RGB"), opacity)
