"""A signature's stored features as one hashable value, so that what is derived from it can be cached."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.records import Measurement

Points = NDArray[np.float32]  # a row of x and y for each, with y down

# In a scan's own pixels: a signature is too coarse below the first length, or below the second if its strokes are
# finer than this. Set by `benchmarks/signature_faults.py` on the calibration writers.
SHORTEST, SHORTEST_IF_FINE, FINE_STROKE = 100, 240, 2.0
USUAL_ENDS = -0.3, -0.3  # counted with the ends of strokes, for a signature that has few


@dataclass(frozen=True)
class Writing:
    packed_strokes: bytes
    packed_pressure: bytes
    packed_ink: bytes
    shape: tuple[int, ...]

    @classmethod
    def of(cls, measurement: Measurement) -> Writing:
        features = measurement.features
        strokes, pressure, ink = (features[name].tobytes() for name in ("strokes", "pressure", "ink"))
        return cls(strokes, pressure, ink, tuple(features["shape"].tolist()))

    @cached_property
    def strokes(self) -> Points:
        """The centre lines, in the pixels of `ink`."""
        return np.frombuffer(self.packed_strokes, np.int16).reshape(-1, 2).astype(np.float32)

    @property
    def pressure(self) -> NDArray[np.float32]:
        """At each point of `strokes`, from -0.5 for the lightest to 0.5 for the heaviest; NaN where print hid it."""
        ranks = np.frombuffer(self.packed_pressure, np.uint8)
        return np.where(ranks > 0, ranks / np.float32(255) - 0.5, np.nan)

    @cached_property
    def bluntness(self) -> float:
        """The mean pressure at the ends of strokes. A fluent hand lands and leaves in flight; an imitator stops."""
        columns, rows = self.strokes.astype(int).T
        path = np.zeros(self.shape, np.uint8)
        path[rows, columns] = 1
        ends = cv2.boxFilter(path, -1, (3, 3), normalize=False)[rows, columns] == 2
        return float(np.nanmean([*self.pressure[ends], *USUAL_ENDS]))

    @cached_property
    def radius(self) -> float:
        """The root-mean-square distance of the centre lines from their centre."""
        return float(np.sqrt(self.strokes.var(axis=0).sum()))

    @cached_property
    def radii(self) -> NDArray[np.float32]:
        """Quantiles of the path's distance from its centre, which are the same at any turn and size."""
        distances = np.sort(np.hypot(*(self.strokes - self.strokes.mean(axis=0)).T))
        return distances[len(distances) * np.arange(1, 16) // 16] / self.radius

    @cached_property
    def axis(self) -> float:
        """The direction in which it is longest, in degrees clockwise from level."""
        return float(np.angle((((self.strokes - self.strokes.mean(axis=0)) @ (1, 1j)) ** 2).sum(), deg=True)) / 2

    @property
    def ink(self) -> NDArray[np.uint8]:
        bits = np.unpackbits(np.frombuffer(self.packed_ink, np.uint8), count=self.shape[0] * self.shape[1])
        return bits.reshape(self.shape)


def is_genuine(measurement: Measurement) -> bool:
    return measurement.columns.get("genuine") != "no"


def is_coarse(measurement: Measurement) -> bool:
    features = measurement.features
    return bool(features["size_px"].max() < (SHORTEST_IF_FINE if features["stroke_px"] < FINE_STROKE else SHORTEST))


def turning(degrees: float) -> Points:
    """The matrix that turns rows of points anticlockwise, as they are seen."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]], np.float32)
