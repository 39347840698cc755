"""What the lines above a spectrum's numbers say of it, in the words of many instruments."""

import re
from collections.abc import Sequence

from exemplar.readers.spectra.curves import QUANTITIES, stated_units

X_UNIT = re.compile(r"(?im)^\W*(?:x ?(?:axis ?)?units?|axisunit\[1\])[\t :=]+(.*)")
Y_UNIT = re.compile(r"(?im)^\W*(?:y ?(?:axis ?)?units?|axistype\[0\]|dataunit)[\t :=]+(.*)")
INSTRUMENT = re.compile(
    r"(?im)^\W*(?:data measured with )?(?:instrument|spectrometers?|espectrómetros|(?:device )?serial number)"
    r"(?:[ /]?\[?(?:name|serial number|data system)\]?)? *[:=\t][\t :=]*(\S.*?)(?: ?\[\d\])? *$"
)
SVC = re.compile(r"(?im)^data= *\Z")  # .sig
SPECTRAL_EVOLUTION = re.compile(r"(?im)^data: *\nwvl\b")  # .sed
JAZ = {"W": "Wavelength", "D": "Dark", "R": "Reference", "S": "Sample", "P": "Processed"}  # Ocean Optics


def noted_columns(text: str) -> dict[str, str]:
    """The unit, the quantity and the instrument, as far as they are stated."""
    x_unit, y_unit, instrument = (
        found[1] if (found := each.search(text)) else "" for each in (X_UNIT, Y_UNIT, INSTRUMENT)
    )
    alone = next((line for line in text.casefold().splitlines() if line.strip() in QUANTITIES), "")
    columns = stated_units("nm" if SPECTRAL_EVOLUTION.search(text) else x_unit, y_unit or alone)
    return columns | ({"instrument": " ".join(instrument.split())} if instrument else {})


def known_headings(text: str, written: Sequence[str]) -> list[str] | None:
    """For the formats whose columns are fixed, and unnamed or named by a letter."""
    if SVC.search(text) and len(written) == 4:
        return ["Wavelength (nm)", "Reference", "Target", "Reflectance (%)"]
    if written[0] == "W" and written[-1] == "P" and set(written) <= JAZ.keys():
        return [JAZ[letter] for letter in written]
    return None
