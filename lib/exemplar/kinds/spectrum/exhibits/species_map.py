"""The source that each patch of a cube is most like."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from exemplar.evidence.training import Indices
from exemplar.kinds.charts import NEUTRAL
from exemplar.kinds.pictures import draw_box, side_by_side
from exemplar.kinds.spectrum.axes import on_bands
from exemplar.kinds.spectrum.cubes import colour_preview, open_scene
from exemplar.kinds.spectrum.exhibits.charts import COLOURS
from exemplar.kinds.spectrum.methods.base import Model, SpectrumMethod
from exemplar.readers.images import region_box
from exemplar.readers.spectra.curves import ascending
from exemplar.readers.spectra.envi import Cube
from exemplar.records import Exhibit, Measurement

MOST_PATCHES = 64  # along a side
LEAST_SIDE = 4  # pixels; a single one is far noisier than any reference
MOST_NUMBERED = 5  # areas of a source
PALE = 0.3
UNREAD = -1


def classify_patches(
    method: SpectrumMethod[Any], model: Model[Any], far: float, cube: Cube, item: Measurement
) -> tuple[Indices, NDArray[np.bool_], int]:
    """Each patch's likeliest source or UNREAD, whether that source is not excluded, and a patch's side in pixels."""
    (height, width, _), scene, bands = cube.shape, open_scene(cube, item), model.bands
    side = max(min(LEAST_SIDE, max(height, width) // 16 or 1), -(-max(height, width) // MOST_PATCHES))
    lefts = np.arange(0, width, side)
    sources = np.full((-(-height // side), len(lefts)), UNREAD)
    close, wanted = np.zeros(sources.shape, bool), np.isin(cube.x, item.features["x"])
    for row, top in enumerate(range(0, height, side)):
        sums, counts, _ = (np.add.reduceat(each, lefts) for each in scene.sums(top, min(top + side, height)))
        read = np.flatnonzero(counts[:, wanted].all(axis=1))
        if len(read):
            spectra = (ascending(cube.x[wanted], y) for y in sums[read][:, wanted] / counts[read][:, wanted])
            patches = [replace(item, features={"x": x, "y": y}) for x, y in spectra]
            ranking, closeness = method.compare(model, on_bands(patches, bands))
            sources[row, read] = best = ranking.argmax(axis=1)
            close[row, read] = closeness[np.arange(len(best)), best] > far
    return sources, close, side


def middles(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The innermost patch of each of the largest areas, where its number is written."""
    areas = ndimage.label(mask)[0]
    largest = np.argsort(-np.bincount(areas[mask])[1:])[:MOST_NUMBERED] + 1
    inside = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    return list(ndimage.maximum_position(inside, areas, largest))


def species_map(
    method: SpectrumMethod[Any], model: Model[Any], far: float, cube: Cube, item: Measurement, candidates: Sequence[str]
) -> Exhibit:
    """The candidates keep the colours that they have in the charts."""
    sources, close, side = classify_patches(method, model, far, cube, item)
    counts = np.bincount(sources[sources != UNREAD], minlength=len(model.labels))
    commonest = np.argsort(-counts, kind="stable").tolist()
    coloured = dict.fromkeys([*map(model.labels.index, candidates), *commonest])
    colours = dict(zip(coloured, COLOURS.items(), strict=False))
    shown = [source for source in commonest if source in colours and counts[source]]
    palette = np.tile(ImageColor.getrgb(NEUTRAL), (len(counts) + 1, 1)).astype(float)
    palette[UNREAD] = 0
    key = []
    for number, source in enumerate(shown, 1):
        name, colour = colours[source]
        palette[source] = ImageColor.getrgb(colour)
        key.append(f"{number} ({name.lower()}): {model.labels[source]}, {(sources == source).mean():.0%} of the cube.")
    strength = np.where(close | (sources == UNREAD), 1, PALE)[..., None]
    patches = Image.fromarray((255 + strength * (palette[sources] - 255)).astype(np.uint8))

    preview, (height, width, _) = colour_preview(cube, 680).image, cube.shape
    found = patches.resize(preview.size, Image.Resampling.NEAREST, (0, 0, width / side, height / side))
    for number, source in enumerate(shown, 1):
        for row, column in middles(sources == source):
            place = (np.array([column, row]) + 0.5) * side * preview.width / width
            ImageDraw.Draw(found).text(
                place.clip(10, np.array(found.size) - 10).tolist(),
                str(number),
                "black",
                font_size=20,
                anchor="mm",
                stroke_width=2,
                stroke_fill="white",
            )
    if item.columns.get("region"):
        box = np.array(region_box(item, cube.shape)) * preview.width / width
        for image in (preview, found):
            draw_box(image, box.tolist())
    caption = (
        f"The source that each patch of {side} by {side} pixels is most like. {' '.join(key)} Grey is any other "
        "source, and black is saturated or empty. A pale patch is unlike every reference, which noise alone can cause. "
        "The map is a guide to choosing a region; the verdict rests on the region's mean."
    )
    return Exhibit(
        "Sources across the cube", side_by_side([preview, found], ["Colour preview", "Likeliest source"]), caption
    )
