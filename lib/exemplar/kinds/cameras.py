"""Whether an image was taken as the references were. If not, a poor fit says nothing of its source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import cv2
import numpy as np

from exemplar.evidence.training import Floats, Indices, Training
from exemplar.evidence.wording import listed
from exemplar.records import Measurement

SIDE = 256  # pixels along the short side, at most, at which the traits are measured
BLURS = (0.7, 1.4, 2.8, 5.6, 11.2)
# What each run of traits shows, how many there are, and the least difference in them that could matter.
TRAITS = (
    ("the size of its detail (magnification or focus)", 4, 0.02),
    ("its lighting", 2, 0.02),
    ("its colour", 2, 0.02),
    ("its fine colour detail (sensor or compression)", 3, 0.05),
)
SHRINKAGE = 0.1  # of the traits' covariance, towards its diagonal
# An image was taken otherwise if it is stranger than this share of the references are without their own source.
# It only withholds an exclusion, so a false alarm for a fifth of the absent sources is a fair price.
STRANGER_SHARE = 0.8
# A few sources can differ more than two cameras do, so the limit is also kept to this many times the median distance
# from a reference to the nearest other specimen. See the small collections of benchmarks/promises.py.
MOST_SPREADS = 2.5
USUAL_SHARE = 0.98  # of the references pass the limit with only their specimen held out, whatever those two say
MOST_COMPARED = 2000  # references


def camera_traits(pixels: Floats) -> Floats:
    """Of an (H, W, 1 or 3) image in 0..1. Exposure, turns and flips leave them as they are."""
    logs = np.log(np.broadcast_to(pixels, (*pixels.shape[:2], 3)) + 0.03)
    grey, chroma = logs.mean(axis=2), logs[..., ::2] - logs[..., 1:2]

    def band_strengths(image: Floats, blurs: Sequence[float]) -> Floats:
        levels = [image, *(cv2.GaussianBlur(image, (0, 0), blur) for blur in blurs)]
        return np.log([np.abs(fine - coarse).mean() + 1e-4 for fine, coarse in pairwise(levels)])

    bands, colour_bands = band_strengths(grey, BLURS), band_strengths(chroma, BLURS[:3])
    down, across = np.mgrid[-1:1:16j, -1:1:16j].reshape(2, -1)
    terms = np.column_stack([np.ones_like(down), down, across, down**2 + across**2])
    light = np.linalg.lstsq(terms, cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA).ravel())[0]
    lighting = np.hypot(light[1], light[2]), light[3]
    colour_detail = *np.diff(colour_bands), colour_bands[0] - bands[0]
    return np.array([*np.diff(bands), *lighting, *chroma.mean(axis=(0, 1)), *colour_detail], np.float32)


def detail_traits(grey: Floats) -> Floats:
    """Only the size of its detail, for methods that are blind to the lamp."""
    traits = camera_traits(grey[..., None])
    traits[TRAITS[0][1] :] = 0
    return traits


def instrument_of(measurement: Measurement) -> str:
    return measurement.columns.get("instrument", "").casefold()


@dataclass(frozen=True)
class Cameras:
    """How the references of the collection's main camera were taken."""

    others: tuple[str, ...]  # the further cameras that have references; the engine sets limits for each
    traits: Floats
    whitening: Floats
    limit: float

    @classmethod
    def of(cls, training: Training) -> Self:
        instruments = list(map(instrument_of, training.measurements))
        others = [name for name, _ in Counter(instruments).most_common()[1:] if name]
        rows = np.flatnonzero(~np.isin(instruments, others))[:MOST_COMPARED]
        traits = np.array([training.measurements[row].features["camera"] for row in rows.tolist()], float)
        covariance = np.cov(traits.T, bias=True)
        floors = np.concatenate([[least] * count for _, count, least in TRAITS])
        covariance = (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal() + floors**2)
        values, vectors = np.linalg.eigh(covariance)
        # The symmetric root keeps each whitened trait nearest to its own, so that the difference can be named.
        whitening = vectors / np.sqrt(values) @ vectors.T
        traits = traits @ whitening
        lengths = (traits**2).sum(axis=1)
        apart = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * traits @ traits.T, 0))

        def nearest_other(units: Indices, share: float) -> float:
            distances = np.where(units[:, None] == units, np.inf, apart).min(axis=1)
            return float(np.quantile(distances, share)) if np.isfinite(distances).all() else np.inf

        limit = min(
            nearest_other(training.y[rows], STRANGER_SHARE), MOST_SPREADS * nearest_other(training.groups[rows], 0.5)
        )
        limit = max(limit, nearest_other(training.groups[rows], USUAL_SHARE))
        return cls(tuple(sorted(others)), traits, whitening, limit)

    def is_other(self, item: Measurement) -> bool:
        """Whether it is stated to come from one of the further cameras."""
        return instrument_of(item) in self.others

    def difference(self, item: Measurement) -> str:
        """What sets it apart from every reference, the greatest first; empty where it was taken as they were."""
        if self.is_other(item):
            return ""
        squares = (self.traits - item.features["camera"] @ self.whitening) ** 2
        nearest = squares[squares.sum(axis=1).argmin()]
        if nearest.sum() <= self.limit**2:
            return ""
        shares = np.add.reduceat(nearest, np.cumsum([0, *(count for _, count, _ in TRAITS[:-1])]))
        return listed([TRAITS[each][0] for each in np.argsort(-shares) if shares[each] >= shares.max() / 2])
