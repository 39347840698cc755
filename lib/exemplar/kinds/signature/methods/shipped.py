"""The calibrations that come with the methods. `benchmarks/signature.py calibrate` derives them."""

import json
from functools import cache
from importlib.resources import files

from exemplar.evidence.ratios.calibration import Calibration


@cache
def shipped(name: str) -> Calibration:
    return Calibration.from_json(json.loads(files(__package__).joinpath("shipped.json").read_bytes())[name])
