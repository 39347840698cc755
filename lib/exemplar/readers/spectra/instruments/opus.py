"""Bruker OPUS. A file holds interferograms, backgrounds and results; the newest result is the spectrum."""

import numpy as np
from brukeropus import read_opus as open_opus

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import Curve
from exemplar.records import File

RESULTS = {
    "a": "absorbance",
    "logr": "absorbance",
    "atr": "absorbance",
    "t": "transmittance",
    "r": "reflectance",
    "km": "kubelka-munk",
    "ra": "intensity",
    "e": "intensity",
    "pas": "intensity",
}
SINGLE_CHANNEL = {"sm": "intensity"}
X_UNITS = {"WN": "cm-1", "MI": "um"}


def read_opus(file: File) -> list[Curve]:
    opus = open_opus(str(file.path))
    for quantities in (RESULTS, SINGLE_CHANNEL):
        for key in opus.all_data_keys:  # newest first
            block, quantity = getattr(opus, key), quantities.get(key.partition("_")[0])
            if quantity and block.params.dxu in X_UNITS:
                columns = {"x_unit": X_UNITS[block.params.dxu], "quantity": quantity}
                instrument = " ".join(str(opus.params[key]) for key in ("ins", "srn") if key in opus.params.keys())  # noqa: SIM118
                columns |= {"instrument": instrument} if instrument else {}
                return [Curve(block.x, y, columns) for y in np.atleast_2d(block.y).astype(float)]
    raise InputError("this OPUS file holds no whole spectrum of a sample; it may be cut short, or only a background")
