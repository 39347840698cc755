"""From a cube's pixels to spectra: white and dark references, pixels left out, a region's mean and a colour picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import Values
from exemplar.readers.spectra.envi import IGNORED, Cube, Pixels, open_cube
from exemplar.readers.spectra.files import read_curves
from exemplar.records import Features, Measurement, Preview

FULL_SCALES = frozenset(2**bits - 1 for bits in range(8, 17))
RED_GREEN_BLUE = (640, 550, 460)  # nm
CLIPPED_BANDS = 3  # a true peak does not hold one value for so many


@dataclass(frozen=True)
class Scene:
    """A cube with what turns its values into the quantity measured: (value - dark) * gain, by sample and band."""

    cube: Cube
    dark: Pixels
    gain: Pixels
    ceiling: float  # the stored value at which the sensor saturates

    def blocks(self, top: int, bottom: int) -> Iterator[tuple[Pixels, NDArray[np.bool_], NDArray[np.bool_]]]:
        """Corrected values, which pixels are usable, and which are saturated."""
        ignored = self.cube.number(IGNORED, 0)
        good = np.isfinite(self.cube.x)
        for block in self.cube.blocks(top, bottom):
            block[..., ~good] = np.nan
            peaks = np.fmax.reduce(block, axis=2)
            saturated = (peaks >= self.ceiling) & (peaks != ignored)
            if ignored:
                block[block == ignored] = np.nan
            block -= self.dark
            block *= self.gain
            yield block, np.isfinite(peaks) & (peaks != ignored) & (peaks != 0) & ~saturated, saturated

    def sums(self, top: int, bottom: int) -> tuple[Values, Values, NDArray[np.int64]]:
        """By sample and band, the sum and count of usable values in these lines; by sample, usable and saturated."""
        sums, counts = np.zeros((2, *self.cube.shape[1:]))
        pixels = np.zeros((self.cube.shape[1], 2), np.int64)
        for block, usable, saturated in self.blocks(top, bottom):
            counted = np.isfinite(block)
            counted[~usable] = False
            block[~counted] = 0
            sums += block.sum(axis=0, dtype=np.float64)
            counts += counted.sum(axis=0, dtype=np.int32)
            pixels += np.column_stack([usable.sum(axis=0), saturated.sum(axis=0)])
        return sums, counts, pixels


def picture_cube(measurement: Measurement) -> Cube | None:
    """The measurement's cube, unless it is not one."""
    if "header" not in measurement.files:
        return None
    cube = open_cube(measurement)
    return cube if cube.spectra() is None else None


def open_scene(cube: Cube, measurement: Measurement) -> Scene:
    dark, gain = correction(measurement, cube.x, cube.shape[1])
    ceiling = _ceiling(cube, measurement)
    stored_dark = (dark - cube.offset) / cube.gain
    return Scene(cube, stored_dark.astype(np.float32), (gain * cube.gain).astype(np.float32), ceiling)


def correction(measurement: Measurement, x: Values, samples: int = 1) -> tuple[Values, Values]:
    """The dark level and the gain that the measurement's references give; NaN where the white is no brighter."""
    white, dark = (_reference(measurement, role, x, samples) for role in ("white", "dark"))
    dark = np.zeros((1, len(x))) if dark is None else dark
    if white is None:
        return dark, np.ones((1, len(x)))
    lit = white - dark > 0
    if lit.mean() < 0.5:
        raise InputError(
            "the white reference is saturated, or no brighter than the dark", measurement.files["white"].name
        )
    return dark, 1 / np.where(lit, white - dark, np.nan)


def _reference(measurement: Measurement, role: str, x: Values, samples: int) -> Values | None:
    """A white or dark reference by sample and band, since each sample of a line camera has its own sensitivity."""
    if role not in measurement.files:
        return None
    file, header = measurement.files[role], measurement.files.get(f"{role}.header")
    own = Measurement(file.name, {"file": file} | ({"header": header} if header else {}), measurement.columns)
    if cube := picture_cube(own):
        scene = open_scene(cube, own)
        # A dark frame is level by nature, and may be all zero.
        sums, counts, _ = (replace(scene, ceiling=np.inf) if role == "dark" else scene).sums(0, cube.shape[0])
        if cube.shape[1] != samples:
            sums, counts = sums.sum(axis=0, keepdims=True), counts.sum(axis=0, keepdims=True)
        bands, values = cube.x, sums / np.maximum(counts, 1)
    else:
        first = next(read_curves(own))
        if isinstance(first, InputError):
            raise first
        bands, values = first[1].x, first[1].y[None]
    if len(bands) != len(x) or (np.abs(bands - x) > 1e-4 * np.abs(x)).any():
        raise InputError(f"the {role} reference has other bands than {measurement.file.name}", file.name)
    return values


def _ceiling(cube: Cube, measurement: Measurement) -> float:
    """As the user or the header states it; otherwise the highest value, if it is a full scale or a flat top."""
    if stated := measurement.columns.get("saturation"):
        return float(stated)
    if cube.dtype.kind != "f" and ("ceiling" in cube.header or "bit depth" in cube.header):
        return cube.number("ceiling", 2 ** min(cube.number("bit depth", 64), 64) - 1)
    peak, values, pixels, ignored = -np.inf, 0, 0, cube.number(IGNORED, np.inf)
    for block in cube.blocks(0, cube.shape[0]):
        highest = float(np.max(block, where=(block < np.inf) & (block != ignored), initial=-np.inf))
        if highest > peak:
            peak, values, pixels = highest, 0, 0
        if highest == peak:
            hits = (block == peak).sum(axis=2)
            values, pixels = values + int(hits.sum()), pixels + int((hits > 0).sum())
    flat = values >= CLIPPED_BANDS * pixels and 2 * pixels < cube.shape[0] * cube.shape[1]
    return peak if peak in FULL_SCALES or flat else np.inf


def region_mean(cube: Cube, measurement: Measurement) -> Features:
    """The mean spectrum of the `region` column, with the counts of pixels used and of saturated ones left out."""
    from exemplar.readers.images import region_box

    left, top, right, bottom = region_box(measurement, cube.shape)
    sums, counts, pixels = (each[left:right].sum(axis=0) for each in open_scene(cube, measurement).sums(top, bottom))
    if not pixels[0]:
        raise InputError("every pixel of the region is saturated or empty", measurement.file.name)
    return {"x": cube.x, "y": sums / np.where(counts, counts, np.nan), "pixels": pixels}


def colour_preview(cube: Cube, longest: int) -> Preview:
    """True colour where the cube covers the visible range in nanometres, and otherwise three bands spread across it."""
    from PIL import Image

    x, (height, width, _) = cube.x, cube.shape
    visible = np.nanmin(x) <= min(RED_GREEN_BLUE) and max(RED_GREEN_BLUE) <= np.nanmax(x)
    wanted = RED_GREEN_BLUE if visible and cube.columns.get("x_unit") != "cm-1" else np.nanquantile(x, [0.8, 0.5, 0.2])
    bands = [int(np.nanargmin(np.abs(x - each))) for each in wanted]
    step = max(1, max(height, width) // longest)
    colours = np.concatenate([cube.lines(line, line + 1, bands)[:, ::step] for line in range(0, height, step)])
    colours = np.nan_to_num(colours, posinf=0, neginf=0).clip(0)
    # One stretch for all three keeps the hue.
    colours = (colours / (np.quantile(colours, 0.99) or 1)).clip(0, 1) ** (1 / 1.8)
    zoom = longest / max(height, width)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    image = Image.fromarray((colours * 255).astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    return Preview(image, (width, height))
