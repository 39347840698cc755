"""The figures of Murtopo et al., for a validation."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.evidence.ratios.measures import leans_true
from exemplar.kinds.signature.reading.writing import is_genuine
from exemplar.records import Exhibit, Trial


def percentages(truth: NDArray[np.bool_], accepted: NDArray[np.bool_]) -> dict[str, float | None]:
    """The paper's four figures, with genuine as the positive class. One that has no cases is None."""
    shares = {
        "Precision (%)": truth[accepted],
        "Recall (%)": accepted[truth],
        "True-negative rate (%)": ~accepted[~truth],
        "Accuracy (%)": truth == accepted,
    }
    return {name: round(100 * float(flags.mean()), 1) if len(flags) else None for name, flags in shares.items()}


def per_writer(trials: Sequence[Trial]) -> Exhibit:
    grouped: dict[str, list[Trial]] = {}
    for trial in trials:
        grouped.setdefault(trial.measurement.label, []).append(trial)
    stand_ins = any(trial.truth is None and is_genuine(trial.measurement) for trial in trials)
    rows = []
    for label, own in sorted(grouped.items()):
        truth, accepted = np.array([(trial.truth is not None, leans_true(trial)) for trial in own]).T
        counts = {"Genuine": int(truth.sum()), "Of other writers" if stand_ins else "Not genuine": int((~truth).sum())}
        rows.append({"Writer": label, **counts, **percentages(truth, accepted)})
    caption = (
        "A signature counts as accepted here if the evidence leaned towards the writer at all, even where the verdict "
        "was inconclusive. Recall is the share of genuine signatures accepted, and the true-negative rate is the "
        "share of the others rejected."
    )
    if stand_ins:
        caption += " The others are other writers' own signatures, so these figures say nothing of imitations."
    return Exhibit("Each writer", pl.DataFrame(rows, infer_schema_length=None), caption)
