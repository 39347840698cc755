"""What produced a finding, as JSON data from which it can be run again."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from exemplar.evidence.engine import RULE
from exemplar.options import Settings
from exemplar.records import Candidate, CitedMeasurement, Figure, File, Finding, MeasuredError, Measurement
from exemplar.store.collections import to_json
from exemplar.store.files import Originals, cite

LIBRARIES = ("exemplar", "numpy", "scipy", "scikit-learn", "opencv-python-headless", "pillow", "torch", "transformers")


@cache
def versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0], "rule": str(RULE)}
    for name in LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:  # an extra
            continue
    return found


def cite_measurement(measurement: Measurement) -> CitedMeasurement:
    return {
        "item": measurement.item,
        "part": measurement.part,
        "columns": dict(measurement.columns),
        "files": cite(measurement.files),
    }


def cited_measurements(cited: Sequence[CitedMeasurement], originals: Originals) -> list[Measurement]:
    return [
        Measurement(each["item"], originals.files(each["files"]), each["columns"], part=each["part"]) for each in cited
    ]


def cite_settings(settings: Settings) -> dict[str, Any]:
    return {name: cite({"": value})[""] if isinstance(value, File) else value for name, value in settings.items()}


def cited_settings(cited: Settings, originals: Originals) -> dict[str, Any]:
    return {name: originals.file(value) if isinstance(value, dict) else value for name, value in cited.items()}


def finding_to_data(finding: Finding) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(to_json(asdict(finding)))
    return data


def finding_from_data(data: Mapping[str, Any]) -> Finding:
    error, combined = data.get("error"), data.get("combined")
    typed: dict[str, Any] = {
        "candidates": tuple(Candidate(**each) for each in data["candidates"]),
        "error": error and MeasuredError(figures_from_data(error["figures"]), error["basis"]),
        "combined": combined and finding_from_data(combined),
        **{name: tuple(data.get(name, ())) for name in ("statements", "shortlist", "checks")},
    }
    return Finding(**{**data, **typed})


def figures_from_data(data: Sequence[Mapping[str, Any]]) -> tuple[Figure, ...]:
    return tuple(Figure(**{**each, "interval": each["interval"] and tuple(each["interval"])}) for each in data)
