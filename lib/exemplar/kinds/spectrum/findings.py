"""What a spectrum's finding adds to the verdict: how it was compared, and each candidate's hit quality."""

from dataclasses import replace
from typing import Any

import numpy as np

from exemplar.evidence.engine import Answer
from exemplar.kinds.spectrum.axes import covering, on_bands
from exemplar.kinds.spectrum.methods.base import Model
from exemplar.kinds.spectrum.methods.treatment import slopes
from exemplar.records import Finding


def described(answer: Answer) -> Finding:
    model: Model[Any] = answer.model
    finding, bands, whole = answer.finding, model.bands, model.sampling.bands
    statements = [f"Compared on {len(bands.x):,} bands from {bands}, as {bands.quantity}. {model.learned.summary}"]
    if not np.array_equal(bands.x, whole.x):
        statements.append(
            f"The references hold {len(whole.x):,} bands from {whole}. The method and its limits were fitted again on "
            "those that this spectrum shares."
        )
    for quantity in sorted({each.columns["quantity"] for each in answer.readings} - {bands.quantity}):
        statements.append(f"It was converted from {quantity} to {bands.quantity}.")
    for used, saturated in (each.features["pixels"] for each in answer.readings if "pixels" in each.features):
        statements.append(f"Its spectrum is the mean of {used:,} pixels; {saturated:,} saturated pixels were left out.")
    details = {"bands": len(bands.x), "range": [float(bands.x[0]), float(bands.x[-1])], "x_unit": bands.unit}
    details |= {"hit_quality": _hit_quality(answer, model), **finding.details}
    return replace(finding, details=details, statements=(*finding.statements, *statements))


def _hit_quality(answer: Answer, model: Model[Any]) -> dict[str, float]:
    """As library searches give it: 100 times the squared correlation of first derivatives."""
    labels = [each.label for each in answer.finding.candidates]
    readings = [
        each for each, fits in zip(answer.readings, covering(answer.readings, model.bands), strict=True) if fits
    ]
    if not answer.weighing or not readings:
        return {}
    shapes = model.outlines.shapes[[answer.weighing.sources.place[label] for label in labels]]
    own, *others = slopes(np.vstack([on_bands(readings, model.bands).mean(axis=0), shapes]), model.bands)
    return {
        label: round(100 * max(float(np.mean(own * each)), 0) ** 2, 1)
        for label, each in zip(labels, others, strict=True)
    }
