"""By which a photograph of a texture is known again after it was resized, turned, flipped or saved as JPEG."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.evidence.training import Fingerprint
from exemplar.records import Measurement

SIDE = 64
# Lower orders of the cosine transform follow the lamp, which two fields share; higher ones do not survive resizing.
ORDERS = slice(4, 12)
TOLERANCE = 0.55  # between what copies and what distinct fields differ by: `benchmarks/wood.py copies`


def texture_fingerprint(grey: NDArray[Any]) -> NDArray[np.float32]:
    """64 magnitudes with a mean square of 1, or zeros for a plain image. Keep it as the feature "fingerprint"."""
    small = cv2.resize(np.asarray(grey, np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    sizes = np.abs(cv2.dct(small - small.mean())[ORDERS, ORDERS])
    # A flip changes only signs, and a quarter turn swaps the two sides of the diagonal.
    sizes = np.triu(np.maximum(sizes, sizes.T)) + np.tril(np.minimum(sizes, sizes.T), -1)
    level = np.sqrt((sizes**2).mean())
    return (sizes.ravel() / level if level > 1e-4 * small.max() else np.zeros(sizes.size)).astype(np.float32)


def fingerprint_of(measurement: Measurement) -> Fingerprint | None:
    values = measurement.features["fingerprint"]
    return Fingerprint(values, TOLERANCE) if values.any() else None
