"""By which a spectrum is known again after it was rounded and saved."""

import numpy as np

from exemplar.evidence.training import Fingerprint
from exemplar.readers.spectra.curves import Values

BANDS = 48
SINGLE_PRECISION = 1e-6
COARSEST = 0.02  # of the spectrum's range; values rounded more coarsely no longer tell two readings apart


def fingerprint(y: Values) -> Fingerprint:
    """Some of its values, give or take half of the last digit to which they were written."""
    values = y[np.linspace(0, len(y) - 1, BANDS).astype(int)]
    largest = float(np.abs(values).max()) or 1.0
    # Rounding to significant digits is coarsest in the largest values.
    magnitudes = np.floor(np.log10(np.abs(values) + 1e-300))
    coarsest = values[magnitudes == magnitudes.max()] if (magnitudes == magnitudes.max()).sum() > 3 else values
    steps = 10.0 ** (np.floor(np.log10(largest)) - np.arange(1, 6))
    whole = coarsest / steps[:, None]
    written = steps[(np.abs(whole - np.rint(whole)) < 0.02).all(axis=1)]
    rounding = min(written.max(initial=0) / 2, COARSEST * float(np.ptp(values)))
    return Fingerprint(values, rounding + SINGLE_PRECISION * largest)
