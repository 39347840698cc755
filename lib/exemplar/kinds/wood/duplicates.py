"""Near-duplicate images: one field of view, perhaps turned, flipped, resized, shifted or saved again."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.wood.methods.views import even_out, resize
from exemplar.readers.images import load_image
from exemplar.records import Measurement

NEIGHBOURS = 4
MOST_PAIRS = 3000  # the most alike, whose pixels are then compared
SIDE = 192
FEWEST_POINTS = 8
LEAST_OVERLAP = 0.6  # of the smaller field
LARGEST_RATIO = 10  # of the fields' areas
LEAST_CORRELATION = 0.7

Landmarks = tuple[NDArray[np.uint8], Any, Any]  # an image, its SIFT points and their descriptors


def near_duplicates(measurements: Sequence[Measurement], features: NDArray[Any]) -> list[tuple[int, int]]:
    """Pairs of indices, the earlier first. Features only propose a pair; the same cells must then be found in both."""

    @lru_cache(maxsize=1000)
    def landmarks(index: int, flipped: bool) -> Landmarks:
        even = even_out(resize(load_image(measurements[index]).pixels, SIDE))
        image = ((even[:, ::-1] if flipped else even) * 255).astype(np.uint8)
        points, descriptors = cv2.SIFT.create(200).detectAndCompute(image, None)
        return image, np.array([point.pt for point in points], np.float32), descriptors

    return [
        (first, second)
        for first, second in sorted(_alike(features))
        if any(_same_field(landmarks(first, False), landmarks(second, flipped)) for flipped in (False, True))
    ]


def _alike(features: NDArray[Any]) -> list[tuple[int, int]]:
    scaled = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)
    lengths, found = (scaled**2).sum(axis=1), {}
    for start in range(0, len(scaled), 1000):
        for row, distances in enumerate(lengths - 2 * scaled[start : start + 1000] @ scaled.T, start):
            for other in np.argpartition(distances, min(NEIGHBOURS, len(scaled) - 1))[: NEIGHBOURS + 1].tolist():
                if other != row:
                    found[min(row, other), max(row, other)] = distances[other] + lengths[row]
    return sorted(found, key=found.__getitem__)[:MOST_PAIRS]


def _same_field(first: Landmarks, second: Landmarks) -> bool:
    (image, points, descriptors), (other, other_points, other_descriptors) = first, second
    if min(len(points), len(other_points)) < FEWEST_POINTS:
        return False
    pairs = cv2.BFMatcher().knnMatch(other_descriptors, descriptors, 2)
    clear = [best for best, second_best in pairs if best.distance < 0.8 * second_best.distance]
    if len(clear) < FEWEST_POINTS:
        return False
    matrix, agree = cv2.estimateAffinePartial2D(
        other_points[[each.queryIdx for each in clear]], points[[each.trainIdx for each in clear]]
    )
    if matrix is None or agree.sum() < FEWEST_POINTS:
        return False
    area = other.size * float(np.linalg.det(matrix[:, :2]))
    if not 1 / LARGEST_RATIO < area / image.size < LARGEST_RATIO:
        return False
    laid, shared = (cv2.warpAffine(each, matrix, image.shape[::-1]) for each in (other, np.ones_like(other)))
    if shared.sum() < LEAST_OVERLAP * min(image.size, area):
        return False
    return bool(np.corrcoef(image[shared > 0], laid[shared > 0])[0, 1] >= LEAST_CORRELATION)
