"""Signatures as they were scanned: side by side at one scale, and laid over each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont, ImageOps

from exemplar.evidence.training import Floats
from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.pictures import LONGEST, to_image
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.reading.page import INK_MARGIN
from exemplar.kinds.signature.reading.writing import Writing
from exemplar.kinds.signature.wording import name_of
from exemplar.readers.images import load_levels, preview_levels
from exemplar.records import Exhibit, Measurement

PAPER_SHOWN = 0.06  # around the ink, of its longer side
ASPECT = 1.5  # of a sheet of signatures
GAP, HEADING = 10, 34  # pixels
MARGIN = 40  # pixels of stored ink, around an overlay
ZOOM = 2  # of an overlay, beside the stored ink


@dataclass(frozen=True)
class Scan:
    """A signature cut from its page."""

    measurement: Measurement
    image: Image.Image
    from_ink: Floats  # 3 by 3, from the pixels of the stored ink to those of `image`
    mm_per_px: float | None

    @classmethod
    def of(cls, measurement: Measurement) -> "Scan":
        page, features = load_levels(measurement, colour=True), measurement.features
        corner, size = features["corner_px"], features["size_px"]
        start = (corner - PAPER_SHOWN * size.max()).clip(0).astype(int)
        right, bottom = (corner + size + PAPER_SHOWN * size.max()).astype(int)
        cut = preview_levels(page.pixels[start[1] : bottom, start[0] : right], LONGEST)
        zoom, step = cut.image.width / cut.size[0], size.max() / (features["shape"].max() - 2 * INK_MARGIN)
        from_ink = np.diag([zoom * step, zoom * step, 1])
        from_ink[:2, 2] = zoom * (corner - start - INK_MARGIN * step)
        return cls(measurement, cut.image, from_ink, 25.4 / page.dpi[0] / zoom if page.dpi else None)


def sheet(title: str, scans: Sequence[Scan], questioned: int) -> Exhibit:
    """The first `questioned` of them are framed. Names go in the caption, which can print any script."""
    to_scale = all(each.mm_per_px for each in scans)
    units = [(each.mm_per_px if to_scale else None) or 1 / each.image.width for each in scans]
    width, height = np.max(
        [np.multiply(each.image.size, unit) for each, unit in zip(scans, units, strict=True)], axis=0
    )
    columns = int(np.clip(round(math.sqrt(ASPECT * len(scans) * 1.2 * height / width)), 1, len(scans)))
    rows = math.ceil(len(scans) / columns)
    zoom = min((LONGEST // columns - 2 * GAP) / width, (LONGEST // rows - 2 * GAP - HEADING) / height)
    cell = int(zoom * width) + 2 * GAP, int(zoom * height) + 2 * GAP + HEADING
    image = Image.new("RGB", (columns * cell[0], rows * cell[1]), "white")
    draw, font, names = ImageDraw.Draw(image), ImageFont.load_default(HEADING - 6), []
    for place, (each, unit) in enumerate(zip(scans, units, strict=True)):
        left, top, asked = place % columns * cell[0], place // columns * cell[1], place < questioned
        size = [max(1, round(side * unit * zoom)) for side in each.image.size]
        image.paste(each.image.resize((size[0], size[1]), Image.Resampling.LANCZOS), (left + GAP, top + GAP + HEADING))
        heading = "Questioned" if asked and questioned == 1 else str(place + (questioned > 1))
        frame = left + 2, top + 2, left + cell[0] - 3, top + cell[1] - 3
        draw.rectangle(frame, outline=QUESTIONED if asked else NEUTRAL, width=4 if asked else 1)
        draw.text((left + GAP, top + GAP - 2), heading, QUESTIONED if asked else REFERENCE, font)
        names.append(f"{heading}: {name_of(each.measurement)}.")
    scale = "all at one scale" if to_scale else "at one width, since not every file states its resolution"
    return Exhibit(title, image, f"As scanned, {scale}. {' '.join(names)}", 1 / zoom if to_scale else None)


def overlaid(title: str, questioned: Scan, others: Sequence[Scan]) -> Exhibit:
    """The inks of the questioned one and the first other, with every scan as a layer in the same register."""
    writing = Writing.of(questioned.measurement)
    frame = np.array([[1 / ZOOM, 0, -MARGIN], [0, 1 / ZOOM, -MARGIN], [0, 0, 1]])
    height, width = (ZOOM * (side + 2 * MARGIN) for side in writing.shape)

    def drawn(pixels: NDArray[Any], matrix: Floats, paper: Sequence[float]) -> NDArray[Any]:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, (matrix @ frame)[:2], (width, height), flags=flags, borderValue=paper)

    inks, layers = [], {}
    for place, each in enumerate((questioned, *others)):
        own = Writing.of(each.measurement)
        matrix = np.vstack([best_overlay(writing, [own], thorough=True).matrix, (0, 0, 1)]) if place else np.eye(3)
        name = f"{place}: {name_of(each.measurement)}" if place else "Questioned"
        grey = drawn(np.asarray(each.image.convert("L")), each.from_ink @ matrix, (255,))
        layers[name] = ImageOps.colorize(
            to_image(grey), REFERENCE if place else QUESTIONED, "white", blackpoint=int(grey.min())
        )
        inks.append(drawn(cv2.GaussianBlur(own.ink.astype(np.float32), (0, 0), 0.6), matrix, (0,)))
    caption = (
        f"{name_of(questioned.measurement)} in orange, and {name_of(others[0].measurement)} in blue, which is "
        "shifted, turned and stretched to fit. Two genuine signatures never coincide throughout."
    )
    mm_per_px = questioned.mm_per_px and questioned.mm_per_px * float(questioned.from_ink[0, 0]) / ZOOM
    return Exhibit(title, to_image(tint(inks[0], QUESTIONED) * tint(inks[1], REFERENCE)), caption, mm_per_px, layers)


def tint(amount: Floats, colour: str) -> Floats:
    """White paper under this much of a coloured ink. Multiplying two lays one over the other."""
    return 1 - amount[..., None] * (1 - np.array(ImageColor.getrgb(colour)) / 255)
