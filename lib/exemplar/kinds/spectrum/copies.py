"""By which a spectrum is known again after it was rounded and saved."""

import numpy as np

from exemplar.evidence.training import Fingerprint
from exemplar.kinds.spectrum.axes import FRACTIONS, full_scale
from exemplar.records import Measurement

BANDS = 48
SINGLE_PRECISION = 1e-6
COARSEST = 0.02  # of the spectrum's range; values rounded more coarsely no longer tell two readings apart


def fingerprint(measurement: Measurement) -> Fingerprint:
    """Some of its values, give or take half of the last digit to which they were written."""
    y = measurement.features["y"]
    values = y[np.linspace(0, len(y) - 1, BANDS).astype(int)]
    magnitudes = np.floor(np.log10(np.abs(values).clip(1e-30)))
    # The last digit stands at one place if they were rounded to decimals, and moves if to significant digits.
    places = np.stack([np.full(BANDS, magnitudes.max()), magnitudes])
    steps = 10.0 ** (places[:, None] - np.arange(1, 6)[:, None])
    whole = values / steps
    written = steps[(np.abs(whole - np.rint(whole)) < 0.02).all(axis=2)]
    rounding = min(written.max(initial=0) / 2, COARSEST * float(np.ptp(values)))
    scale = float(full_scale(y)[0]) if measurement.columns.get("quantity") in FRACTIONS else 1
    return Fingerprint(values / scale, (rounding + SINGLE_PRECISION * float(np.abs(values).max())) / scale)
