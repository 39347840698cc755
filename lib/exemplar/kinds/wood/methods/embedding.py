"""The frozen features of an image: the mean and spread of the backbone's patch tokens, for each view."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.wood.methods.views import View, cut_views, lay, paint
from exemplar.learning.backbone import patch_tokens
from exemplar.readers.images import load_image
from exemplar.records import Features, Measurement

# Early layers follow the camera and the last ones follow objects; texture lies between.
LAYERS = (5, 7, 8)


def embed(measurement: Measurement, backbone: str) -> Features:
    """`views` is (views, features) and `zooms` gives each one's magnification, coarsest first."""
    views = cut_views(lay(load_image(measurement).pixels)[0])
    rows = [np.concatenate(_moments(_tokens(view, backbone))) for view in views]
    return {"views": np.array(rows, np.float16), "zooms": np.array([view.zoom for view in views], np.float32)}


def pull_map(
    measurement: Measurement, backbone: str, chosen: NDArray[np.intp], direction: NDArray[Any]
) -> NDArray[Any]:
    """How far each part of the image moves the features of the chosen views along `direction`."""
    laid, back = lay(load_image(measurement).pixels)
    views = [view for index, view in enumerate(cut_views(laid)) if index in chosen]
    on_mean, on_spread = np.split(direction, 2)
    pulls = []
    for view in views:
        tokens = _tokens(view, backbone)
        mean, spread = _moments(tokens)
        # The change in the features, to first order, if one patch weighed more.
        offset = tokens - mean
        pulls.append(offset @ on_mean + (offset**2 - spread**2) @ (on_spread / (2 * spread + 1e-6)))
    return back(paint(views, pulls, laid.shape))


def _tokens(view: View, backbone: str) -> NDArray[np.float32]:
    """(tiles, rows, columns, features). Each token is standardised, as a few are many times longer than the rest."""
    tokens = patch_tokens(view.tiles, layers=LAYERS, backbone=backbone)
    tokens -= tokens.mean(axis=-1, keepdims=True)
    tokens /= tokens.std(axis=-1, keepdims=True)
    return np.concatenate(list(tokens), axis=-1)


def _moments(tokens: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    return tokens.mean(axis=(0, 1, 2)), tokens.std(axis=(0, 1, 2))
