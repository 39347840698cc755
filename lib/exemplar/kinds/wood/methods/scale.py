"""Which of an image's views show the wood at the magnifications that the collection works at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.wood.reading import stated_scale
from exemplar.records import Measurement

MOST_VIEWS = 4
SPARE_VIEWS = 2  # the coarsest, which only bring a more magnified image down to the references
SLACK = 0.4  # octaves; a little over half the step between two views


@dataclass(frozen=True)
class Band:
    """The views of a typical reference. Magnifications are in octaves from one of its pixels."""

    finest: float
    coarsest: float
    field: float  # its short side in pixels, before any cropping
    um_per_px: float | None

    def knows(self, measurement: Measurement) -> bool:
        """Whether both its scale and the references' are stated."""
        return bool(self.um_per_px and stated_scale(measurement))

    def is_covered(self, measurement: Measurement) -> bool:
        """Whether its views reach from the band's finest magnification to its coarsest. Both scales are stated."""
        places = measurement.features["zooms"] + math.log2((stated_scale(measurement) or 1) / (self.um_per_px or 1))
        return bool(places[-1] <= self.finest + SLACK and places[0] >= self.coarsest - SLACK)

    def choices(self, measurement: Measurement) -> list[NDArray[np.intp]]:
        """The views inside the band, for each size that the image's pixels may have; none if it has no such view.

        Without a stated scale, an image of another size may show the same field as the references or be cut from
        one like theirs. Both are tried.
        """
        if (stated := stated_scale(measurement)) and self.um_per_px:
            offsets = [math.log2(stated / self.um_per_px)]
        else:
            offsets = [math.log2(self.field / float(measurement.features["field"])), 0.0]
        places = [measurement.features["zooms"] + offset for offset in offsets]
        inside = (np.flatnonzero((each >= self.finest - SLACK) & (each <= self.coarsest + SLACK)) for each in places)
        return [np.array(views) for views in dict.fromkeys(tuple(each) for each in inside) if views]


def own_views(measurement: Measurement) -> NDArray[np.intp]:
    """The views that suit the image by itself: the finest ones. Its coarser ones only serve to meet other scales."""
    return np.arange(len(measurement.features["zooms"]))[SPARE_VIEWS:][-MOST_VIEWS:]


def common_band(references: Sequence[Measurement]) -> Band:
    pool = [each for each in references if stated_scale(each)] or references
    scale = median_low(stated_scale(each) or 0 for each in pool)
    alike = [each for each in pool if (stated_scale(each) or 0) == scale]
    typical = sorted(alike, key=lambda each: float(each.features["zooms"][0]))[len(alike) // 2]
    zooms = typical.features["zooms"][own_views(typical)]
    return Band(float(zooms[-1]), float(zooms[0]), float(typical.features["field"]), scale or None)
