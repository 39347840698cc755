"""A check on the overall outline of a spectrum.

Derivatives throw the outline away, so a featureless spectrum of some other material can lie nearer to a source than
that source's own noisy references do.
"""

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.spectrum.treatment import standard_normal
from exemplar.learning.discriminant import Integers, source_means
from exemplar.learning.splits import Indices
from exemplar.readers.spectra.curves import Values
from exemplar.records import Model

# Unlikeness is 1 less the correlation.
ALWAYS_ALIKE, NEVER_ALIKE = 0.1, 0.6
REACH = 6  # times the unlikeness of the least typical references


def fit_outlines(spectra: Values, y: Indices) -> Model:
    shapes = standard_normal(spectra)
    outlines = standard_normal(source_means(shapes, y, y.max() + 1).astype(float))
    worst = float(np.quantile(1 - (shapes * outlines[y]).mean(axis=1), 0.99))
    limit = max(min(max(REACH * worst, ALWAYS_ALIKE), NEVER_ALIKE), 1.5 * worst)
    return {"outlines": outlines.astype(np.float32), "outline_limit": limit}


def has_outline(model: Model, spectra: Values, sources: Integers) -> NDArray[np.bool_]:
    """Whether each spectrum has roughly the outline of the source given for it."""
    correlations = (standard_normal(spectra) * model["outlines"][sources]).mean(axis=1)
    return np.asarray(1 - correlations <= model["outline_limit"])
