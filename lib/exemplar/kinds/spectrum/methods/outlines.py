"""A check on the overall outline of a spectrum.

Derivatives throw the outline away, so a featureless spectrum of some other material can lie nearer to a source than
that source's own noisy references do.
"""

from dataclasses import dataclass

import numpy as np

from exemplar.evidence.training import Indices
from exemplar.kinds.spectrum.methods.treatment import standard_normal
from exemplar.learning.discriminant import source_means
from exemplar.readers.spectra.curves import Values

# Unlikeness is 1 less the correlation.
ALWAYS_ALIKE, NEVER_ALIKE = 0.1, 0.6
REACH = 6  # times the unlikeness of the least typical references


@dataclass(frozen=True)
class Outlines:
    shapes: Values  # each source's mean spectrum, scaled to mean 0 and spread 1
    limit: float  # the greatest unlikeness of a match

    @property
    def foreign(self) -> float:
        """The unlikeness beyond which a spectrum is of some other material altogether."""
        return max(self.limit, NEVER_ALIKE)

    @classmethod
    def of(cls, spectra: Values, y: Indices, count: int) -> "Outlines":
        own = standard_normal(spectra)
        shapes = standard_normal(np.nan_to_num(source_means(own, y, count)).astype(float))
        worst = float(np.quantile(1 - (own * shapes[y]).mean(axis=1), 0.99))
        return cls(shapes, max(min(max(REACH * worst, ALWAYS_ALIKE), NEVER_ALIKE), 1.5 * worst))

    def unlikeness(self, spectra: Values, sources: Indices) -> Values:
        """Of each spectrum to the source given for it."""
        return np.asarray(1 - (standard_normal(spectra) * self.shapes[sources]).mean(axis=1))
