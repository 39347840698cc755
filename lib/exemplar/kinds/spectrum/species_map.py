"""The source that each patch of a cube is most like."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from exemplar.kinds.charts import NEUTRAL, QUESTIONED
from exemplar.kinds.pictures import side_by_side
from exemplar.kinds.spectrum.axes import Bands, on_bands
from exemplar.kinds.spectrum.charts import COLOURS
from exemplar.kinds.spectrum.cubes import colour_preview, open_scene
from exemplar.kinds.spectrum.method import SpectrumMethod
from exemplar.learning.calibration import Calibration
from exemplar.learning.splits import Indices
from exemplar.readers.images import region_box
from exemplar.readers.spectra.curves import ascending
from exemplar.readers.spectra.envi import Cube
from exemplar.records import Exhibit, Measurement, Model

MOST_PATCHES = 64  # along a side
LEAST_SIDE = 4  # pixels; a single one is far noisier than any reference
PALE = 0.3
UNREAD = -1


def classify_patches(
    method: SpectrumMethod, model: Model, cube: Cube, item: Measurement
) -> tuple[Indices, NDArray[np.bool_], int]:
    """Each patch's likeliest source or UNREAD, whether that source is not excluded, and a patch's side in pixels."""
    (height, width, _), scene, bands = cube.shape, open_scene(cube, item), Bands.restore(model)
    side = max(min(LEAST_SIDE, max(height, width) // 16 or 1), -(-max(height, width) // MOST_PATCHES))
    lefts, far = np.arange(0, width, side), Calibration.restore(model).far
    sources = np.full((-(-height // side), len(lefts)), UNREAD)
    close, wanted = np.zeros(sources.shape, bool), np.isin(cube.x, item.features["x"])
    for row, top in enumerate(range(0, height, side)):
        sums, counts, _ = (np.add.reduceat(each, lefts) for each in scene.sums(top, min(top + side, height)))
        read = np.flatnonzero(counts[:, wanted].all(axis=1))
        if len(read):
            spectra = (ascending(cube.x[wanted], y) for y in sums[read][:, wanted] / counts[read][:, wanted])
            patches = [replace(item, features={"x": x, "y": y}) for x, y in spectra]
            scores = method.compare(model, on_bands(patches, bands))
            sources[row, read], close[row, read] = scores.best, far is not None and scores.fit >= far
    return sources, close, side


def species_map(method: SpectrumMethod, model: Model, cube: Cube, item: Measurement) -> Exhibit:
    sources, close, side = classify_patches(method, model, cube, item)
    counts = np.bincount(sources[sources != UNREAD], minlength=len(model["labels"]))
    commonest = [source for source in np.argsort(-counts, kind="stable")[: len(COLOURS)] if counts[source]]
    palette = np.tile(ImageColor.getrgb(NEUTRAL), (len(counts) + 1, 1)).astype(float)
    palette[UNREAD] = 0
    key = []
    for source, (name, colour) in zip(commonest, COLOURS.items(), strict=False):
        palette[source] = ImageColor.getrgb(colour)
        key.append(f"{name}: {model['labels'][source]}, {(sources == source).mean():.0%} of the cube.")
    strength = np.where(close | (sources == UNREAD), 1, PALE)[..., None]
    patches = Image.fromarray((255 + strength * (palette[sources] - 255)).astype(np.uint8))

    preview, (height, width, _) = colour_preview(cube, 680).image, cube.shape
    found = patches.resize(preview.size, Image.Resampling.NEAREST, (0, 0, width / side, height / side))
    if item.columns.get("region"):
        box = np.array(region_box(item, cube.shape)) * preview.width / width
        for image in (preview, found):
            ImageDraw.Draw(image).rectangle(box.tolist(), outline=QUESTIONED, width=3)
    caption = (
        f"The source that each patch of {side} by {side} pixels is most like. {' '.join(key)} Grey is any other "
        "source, and black is saturated or empty. A pale patch is unlike every reference, which noise alone can cause. "
        "The map is a guide to choosing a region; the verdict rests on the region's mean."
    )
    return Exhibit(
        "Sources across the cube", side_by_side([preview, found], ["Colour preview", "Likeliest source"]), caption
    )
