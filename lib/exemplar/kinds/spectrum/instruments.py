"""Which instrument a spectrum seems to be from, and the bands on which it can meet the references."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.training import Training
from exemplar.kinds.spectrum.axes import Bands, axis_in, by_axis, collection_bands, covers, nearest_bands, own_bands
from exemplar.readers.spectra.curves import Values
from exemplar.records import Measurement

LEAST_SHARE, LEAST_BANDS = 0.1, 10  # of the collection's range, below which a spectrum is declined
COARSER = 1.5  # a spectrum with bands this much wider is compared on its own bands
AXES_KEPT = 20


def instrument_of(measurement: Measurement) -> str:
    """As stated, or else as the width of its bands suggests."""
    columns = measurement.columns
    return columns.get("instrument", "").casefold() or _width(measurement.features["x"].tobytes(), columns["x_unit"])


@lru_cache(maxsize=AXES_KEPT)
def _width(axis: bytes, unit: str) -> str:
    return f"{unit} {round(float(np.log(np.median(np.diff(np.frombuffer(axis)))) / np.log(COARSER)))}"


def principal_bands(training: Training, exclude: str) -> Bands:
    """The collection's bands. A source's further readings on a second instrument do not narrow them."""
    instruments = [instrument_of(each) for each in training.measurements]
    main = Counter(instruments).most_common(1)[0][0]
    readings = list(zip(training.measurements, instruments, strict=True))
    measured = {each.label for each, instrument in readings if instrument == main}
    return collection_bands([each for each, own in readings if own == main or each.label not in measured], exclude)


@dataclass(frozen=True)
class Sampling:
    """The collection's bands, and those on which its references were measured, the commonest first."""

    bands: Bands
    axes: tuple[Values, ...]

    @classmethod
    def of(cls, references: Sequence[Measurement], bands: Bands) -> "Sampling":
        return cls(bands, tuple(axis_in(references[group[0]], bands) for group in by_axis(references)[:AXES_KEPT]))

    def is_usual(self, x: Values) -> bool:
        return np.array_equal(x, self.bands.x)

    def is_foreign(self, x: Values) -> bool:
        """Whether no reference was sampled like this, where the two overlap."""
        shared = (axis[covers(x, axis)] for axis in self.axes)
        return not any(len(each) and nearest_bands(x, each)[1].mean() > 0.9 for each in shared)

    def bands_for(self, x: Values) -> Bands:
        """Those that a spectrum shares with the collection, at the coarser sampling of the two."""
        bands = self.bands
        own, shared = own_bands(x, bands.unit, bands.quantity), bands.only(covers(x, bands.x))
        if len(shared.x):
            inside = np.logical_or.reduce([(shared.x[run][0] <= x) & (x <= shared.x[run][-1]) for run in shared.runs])
            shared = own.only(inside) if len(shared.x) > COARSER * inside.sum() else shared
        if len(shared.x) < min(LEAST_BANDS, len(bands.x) - 1) or shared.span < LEAST_SHARE * bands.span:
            raise InputError(f"it covers {own} and the references cover {bands}, which leaves too little to compare")
        return shared
