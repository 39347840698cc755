"""The steps of Su et al. (2025) between a treated spectrum and a classifier: scaling, PCA and SMOTE."""

from dataclasses import dataclass, replace

import numpy as np

from exemplar.evidence.training import Indices
from exemplar.kinds.spectrum.methods.treatment import Recipe
from exemplar.learning.discriminant import principal_axes
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED

STEPS = (
    Option("smooth", "Savitzky-Golay smoothing", "bool", True, "A parabola through each five bands."),
    Option("derivative", "First derivative", "bool", True, "Compares slopes instead of levels."),
    Option("scaling", "Scaling", "text", "z-score", "Gives each band an equal say.", ("z-score", "min-max", "none")),
    Option("pca", "PCA", "bool", True, "Keeps the components that hold 95% of the variance."),
    Option("smote", "SMOTE", "bool", True, "Makes synthetic spectra until every source has as many as the largest."),
)
VARIANCE_KEPT = 0.95
NEIGHBOURS = 5
WINDOW = 5


def recipe_of(settings: Settings) -> Recipe:
    return Recipe(window=WINDOW if settings["smooth"] else 0, derivative=int(settings["derivative"]))


@dataclass(frozen=True)
class Steps:
    """The scaling and the components, from real spectra only."""

    offset: Values
    spread: Values
    centre: Values | None = None
    components: Values | None = None

    @classmethod
    def of(cls, treated: Values, settings: Settings) -> "Steps":
        offset, spread = np.zeros(treated.shape[1]), np.ones(treated.shape[1])
        if settings["scaling"] == "z-score":
            offset, spread = treated.mean(axis=0), treated.std(axis=0)
        elif settings["scaling"] == "min-max":
            offset, spread = treated.min(axis=0), np.ptp(treated, axis=0)
        steps = cls(offset, np.where(spread > 1e-12 * np.abs(treated).max(), spread, 1))
        if settings["pca"]:
            x = steps.scaled(treated)
            axes, variances = principal_axes(x - x.mean(axis=0))
            if len(variances):
                kept = np.searchsorted(np.cumsum(variances), VARIANCE_KEPT * variances.sum()) + 1
                return replace(steps, centre=x.mean(axis=0), components=axes[:, :kept].astype(float))
        return steps

    def scaled(self, treated: Values) -> Values:
        return (treated - self.offset) / self.spread

    def projected(self, x: Values) -> Values:
        return x if self.centre is None or self.components is None else (x - self.centre) @ self.components


def oversampled(x: Values, y: Indices) -> tuple[Values, Indices]:
    """The real rows, then synthetic ones. A source of one spectrum has nothing to draw between, and stays as it is."""
    counts = np.bincount(y)
    short = np.flatnonzero((counts > 1) & (counts < counts.max()))
    if not len(short):
        return x, y
    from imblearn.over_sampling import SMOTE

    neighbours = np.minimum(counts[short] - 1, NEIGHBOURS)
    for count in np.unique(neighbours):
        wanted = dict.fromkeys(short[neighbours == count].tolist(), int(counts.max()))
        x, y = SMOTE(sampling_strategy=wanted, k_neighbors=int(count), random_state=SEED).fit_resample(x, y)
    return x, y
