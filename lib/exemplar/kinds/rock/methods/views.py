"""A surface seen in tiles at eight turns, under changed light and focus, and the statistics of each view.

The mean over the views describes the rock. What differs between them is what a method must learn to ignore.
"""

from itertools import pairwise, product

import numpy as np
from scipy import ndimage

from exemplar.kinds.rock.surface import Pixels, Surface, best_tiles, upright
from exemplar.learning.backbone import PATCH, patch_tokens

SIDE = 9 * PATCH
MOST_TILES = 24
# Degrees, gamma, and blur in pixels; None takes the nearest pixel, which is harsh like a sharpened photograph.
# The turns divide the half circle evenly, and none follows the pixel grid.
VIEWS = (
    (11.25, 0.85, None),
    (213.75, 1.18, None),
    (236.25, 1.18, 0.0),
    (78.75, 0.85, 0.0),
    (101.25, 0.85, 0.45),
    (303.75, 1.18, 0.45),
    (326.25, 1.18, 0.7),
    (168.75, 0.85, 0.7),
)
LEVEL = 0.35  # each tile's median; it leaves room for highlights
LAYERS = (4, 6)  # early layers describe texture, late ones objects
BLURS = (0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0)
QUANTILES = (0.03, 0.15, 0.3, 0.5, 0.7, 0.85, 0.97)


def cut_views(surface: Surface) -> Pixels:
    """Tiles (n, SIDE, SIDE, channels). Tile i has view i mod 8, and n is a multiple of 8."""
    surface = upright(surface)
    axes = [_centres(length) for length in surface.mask.shape]
    centres = list(product(*axes))
    half = SIDE // 2
    cover = [surface.mask[max(y - half, 0) : y + half, max(x - half, 0) : x + half].mean() for y, x in centres]
    chosen = best_tiles(np.array(cover), MOST_TILES)
    planes = list(np.moveaxis(surface.pixels, 2, 0))
    splines = [ndimage.spline_filter(plane, output=np.float32) for plane in planes]
    offsets = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    tiles = []
    for index in range(-(-len(chosen) // len(VIEWS)) * len(VIEWS)):
        degrees, gamma, blur = VIEWS[index % len(VIEWS)]
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        centre = np.array(centres[chosen[index % len(chosen)]])[:, None, None] - 0.5
        points = np.tensordot([[cos, -sin], [sin, cos]], offsets, 1) + centre
        sources, order = (planes, 0) if blur is None else (splines, 3)
        tile = np.dstack(
            [ndimage.map_coordinates(each, points, None, order, "mirror", prefilter=False) for each in sources]
        )
        tile = ndimage.gaussian_filter(tile, blur or 0, axes=(0, 1))
        # Scaling each channel removes the lamp's strength and colour; doing so by tile removes its unevenness.
        level = np.maximum(np.median(tile, axis=(0, 1)), 0.01)
        tiles.append(np.minimum(LEVEL * (np.maximum(tile, 0) / level) ** gamma, 1))
    return np.array(tiles, np.float32)


def texture_statistics(tiles: Pixels) -> Pixels:
    """(views, features): quantiles of the local contrast at each scale, of its change with scale, and of its shape."""
    rows = []
    for tile in tiles:
        grey = np.log(tile.mean(axis=2) + 0.05 * LEVEL)
        levels = [grey, *(ndimage.gaussian_filter(grey, blur, truncate=3) for blur in BLURS)]
        bands = np.array([fine - coarse for fine, coarse in pairwise(levels)])
        power = (bands**2).reshape(len(bands), SIDE // 2, 2, SIDE).sum(axis=2)
        contrast = np.sqrt(ndimage.gaussian_filter(power[..., ::2] + power[..., 1::2], (0, 1.5, 1.5)) / 4 + 1e-8)
        maps = np.concatenate([np.log(contrast), np.diff(np.log(contrast), axis=0), bands[:, ::2, ::2] / contrast])
        ordered = np.sort(maps.reshape(len(maps), -1), axis=1)
        rows.append(ordered[:, (np.array(QUANTILES) * ordered.shape[1]).astype(int)].ravel())
    return _by_view(np.array(rows))


def backbone_statistics(tiles: Pixels, *, backbone: str) -> Pixels:
    """(views, features): the mean of the backbone's patch tokens."""
    tokens = patch_tokens(tiles[..., 0] if tiles.shape[3] == 1 else tiles, layers=LAYERS, backbone=backbone)
    # Every token counts, mirrored rock too: tokens carry their place, so leaving some out would describe the outline.
    return _by_view(np.hstack(list(tokens.mean(axis=(2, 3)))))


def _centres(length: int) -> list[int]:
    count = max(1, round(length / SIDE))
    if count == 1:
        return [length // 2]
    return np.linspace(SIDE // 2, length - SIDE // 2, count).round().astype(int).tolist()


def _by_view(rows: Pixels) -> Pixels:
    return rows.reshape(-1, len(VIEWS), rows.shape[1]).mean(axis=0)
