"""The rock in a photograph: without its background, at a working size, and laid the same way up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from exemplar.errors import InputError
from exemplar.evidence.training import Floats
from exemplar.kinds.cameras import SIDE, detail_traits
from exemplar.kinds.fingerprints import texture_fingerprint
from exemplar.readers.images import load_image
from exemplar.records import Features, Measurement

Pixels = NDArray[np.float32]
Mask = NDArray[np.bool_]

SMALLEST_SIDE = 48
WORKING_PIXELS = 300_000  # a photograph is halved while it keeps this many: finer detail is the camera's noise
BLANK = 0.002  # of the full range, half a grey level
FILL_TOLERANCE, TRAY_TOLERANCE = 0.02, 0.07
EDGE = 3  # pixels of rock beside the background are mixed with it


@dataclass(frozen=True)
class Surface:
    pixels: Pixels  # (H, W, 3), or (H, W, 1) for a grey image; the background is replaced by mirrored rock
    mask: Mask  # true on the rock
    reduction: int  # pixels of the photograph to one of these, along a side

    @property
    def grey(self) -> Pixels:
        return self.pixels.mean(axis=2)

    @property
    def traits(self) -> Floats:
        """Of the camera, from the middle of the rock."""
        top, left = (max(length - SIDE, 0) // 2 for length in self.mask.shape)
        return detail_traits(self.grey[top : top + SIDE, left : left + SIDE])

    @property
    def form(self) -> tuple[int, int]:
        """Reduction and channels. Only surfaces of one form can be compared."""
        return self.reduction, self.pixels.shape[2]


def describe_surface(measurement: Measurement) -> Features:
    surface = load_surface(measurement)
    return {
        "form": np.array(surface.form),
        "extent": np.array(surface.mask.shape[::-1]) * surface.reduction,
        "rock_share": np.array([surface.mask.mean()]),
        "camera": surface.traits,
        "fingerprint": texture_fingerprint(surface.grey),
    }


def load_surface(measurement: Measurement, form: tuple[int, int] | None = None) -> Surface:
    try:
        return find_surface(load_image(measurement, colour=True).pixels, form=form)
    except InputError as error:
        raise (error if error.file else InputError(error.cause, measurement.item)) from None


def find_surface(pixels: Pixels, *, form: tuple[int, int] | None = None) -> Surface:
    """`pixels` is (H, W, 3). Without a `form` the reduction suits the image's size, and any colour is kept."""
    height, width = pixels.shape[:2]
    own = 1
    while height * width / (2 * own) ** 2 >= WORKING_PIXELS and min(height, width) // (2 * own) >= 2 * SMALLEST_SIDE:
        own *= 2
    reduction, channels = form or (own, 3)
    _check_size(pixels.shape, reduction, reduction)
    pixels = _reduce(pixels, reduction)
    if channels == 1 or np.array_equal(pixels[..., :2], pixels[..., 1:]):
        pixels = (pixels @ np.array([0.299, 0.587, 0.114], np.float32))[..., None]
    mask = rock_mask(pixels)
    if not mask.any() or pixels[mask].std(axis=0).max() < BLANK:
        dark = "; if it has 16 bits, stretch it to their full range" if 0 < pixels.max() <= 1 / 16 else ""
        raise InputError(f"the image is blank: it shows no texture to measure{dark}")
    box = ndimage.find_objects(mask.view(np.uint8))[0]
    pixels, mask = pixels[box], mask[box]
    _check_size(mask.shape, 1, reduction)
    return Surface(_mirror_into_background(pixels, mask), mask, reduction)


def rock_mask(pixels: Pixels) -> Mask:
    """False on a plain tray that surrounds the piece, and on the corners that turning an image leaves."""
    corners = np.stack([pixels[::down, ::across][:3, :3] for down in (1, -1) for across in (1, -1)])
    colour = np.median(corners, axis=(0, 1, 2))
    if (np.abs(corners - colour).max(axis=(1, 2, 3)) < BLANK * 3).sum() >= 3:
        plain = np.abs(pixels - colour).max(axis=2) < FILL_TOLERANCE
    else:
        plain = _tray(pixels)
    if not plain.any():
        return ~plain
    # Opening first keeps the background from running along cracks and dark grains.
    pieces, _ = ndimage.label(ndimage.maximum_filter(ndimage.minimum_filter(plain, 3), 3))
    outside = np.isin(pieces, _rim(pieces)[_rim(pieces) > 0])
    rock = ndimage.minimum_filter(~outside, 2 * EDGE + 1)
    return ndimage.maximum_filter(ndimage.minimum_filter(rock, 9), 9)


def upright(surface: Surface) -> Surface:
    """The same pixels for all eight quarter turns and mirror images: lying flat, brighter right and below."""
    grey = surface.grey.astype(np.float64)
    down, across = (
        float((profile - profile.mean()) @ np.linspace(-1, 1, len(profile)))
        for profile in (grey.mean(axis=1), grey.mean(axis=0))
    )
    standing = (grey.shape[0], abs(down)) > (grey.shape[1], abs(across))

    def lay(array: NDArray[Any]) -> NDArray[Any]:
        array = array[:: 1 if down >= 0 else -1, :: 1 if across >= 0 else -1]
        return np.ascontiguousarray(array.swapaxes(0, 1) if standing else array)

    return Surface(lay(surface.pixels), lay(surface.mask), surface.reduction)


def best_tiles(cover: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Up to `count` of the tiles that are fullest of rock, spread evenly. `cover` is each one's share of rock."""
    full = np.flatnonzero(cover >= 0.85 * cover.max())
    return full[np.linspace(0, len(full) - 1, min(count, len(full))).round().astype(np.intp)]


def _check_size(shape: tuple[int, ...], divisor: int, reduction: int) -> None:
    if min(shape[:2]) // divisor < SMALLEST_SIDE:
        raise InputError(
            f"the rock must span at least {SMALLEST_SIDE * reduction} pixels each way; "
            "photograph it at the magnification and image size of the references"
        )


def _reduce(pixels: Pixels, factor: int) -> Pixels:
    if factor == 1:
        return pixels
    rows, columns = pixels.shape[0] // factor, pixels.shape[1] // factor
    bands = pixels[: rows * factor, : columns * factor].reshape(rows, factor, -1).mean(axis=1)
    return np.einsum("ijkc->ijc", bands.reshape(rows, columns, factor, 3)) / np.float32(factor)


def _rim(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])


def _tray(pixels: Pixels) -> Mask:
    """Where the image is as smooth as its rim and of the rim's colour, if a rougher piece lies within that rim."""
    smooth = ndimage.uniform_filter(pixels, (5, 5, 1))
    like_rim = np.abs(smooth - np.median(_rim(smooth), axis=0)).max(axis=2) < TRAY_TOLERANCE
    if _rim(like_rim).mean() > 0.9 and like_rim.mean() < 0.97:
        roughness = ndimage.uniform_filter(np.abs(pixels - smooth).mean(axis=2), 7)
        inside = ndimage.minimum_filter(ndimage.binary_fill_holes(~like_rim), 15)
        tray = np.median(_rim(roughness))
        if inside.mean() > 0.02 and np.median(roughness[inside]) > 2 * tray:
            return like_rim & (roughness <= 2 * tray + BLANK)
    return np.zeros_like(like_rim)


def _mirror_into_background(pixels: Pixels, mask: Mask) -> Pixels:
    """So that no filter responds to the piece's outline or to the colour of the tray."""
    if mask.all():
        return pixels
    nearest = ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
    places = np.indices(mask.shape)
    # Unsmoothed, the steps of a slanting outline would shred the mirror image.
    to_edge = ndimage.gaussian_filter((nearest - places).astype(np.float32), (0, 4, 4))
    rows, columns = np.clip(np.rint(places + 2 * to_edge).astype(int), 0, np.array(mask.shape)[:, None, None] - 1)
    return pixels[tuple(np.where(mask, places, nearest[:, rows, columns]))]
