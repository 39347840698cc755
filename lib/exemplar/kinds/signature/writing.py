"""A signature's stored features as one hashable value, so that what is derived from it can be cached."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exemplar.records import Measurement

Points = NDArray[np.float32]  # a row of x and y for each, with y down


@dataclass(frozen=True)
class Writing:
    packed_strokes: bytes
    packed_ink: bytes
    shape: tuple[int, ...]

    @classmethod
    def of(cls, measurement: Measurement) -> Writing:
        features = measurement.features
        return cls(features["strokes"].tobytes(), features["ink"].tobytes(), tuple(features["shape"].tolist()))

    @cached_property
    def strokes(self) -> Points:
        """The centre lines, in the pixels of `ink`."""
        return np.frombuffer(self.packed_strokes, np.int16).reshape(-1, 2).astype(np.float32)

    @cached_property
    def radius(self) -> float:
        """The root-mean-square distance of the centre lines from their centre."""
        return float(np.sqrt(self.strokes.var(axis=0).sum()))

    @property
    def ink(self) -> NDArray[np.uint8]:
        bits = np.unpackbits(np.frombuffer(self.packed_ink, np.uint8), count=self.shape[0] * self.shape[1])
        return bits.reshape(self.shape)


def is_genuine(measurement: Measurement) -> bool:
    return measurement.columns.get("genuine") != "no"


def turning(degrees: float) -> Points:
    """The matrix that turns rows of points anticlockwise, as they are seen."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]], np.float32)
