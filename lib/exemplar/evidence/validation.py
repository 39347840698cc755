"""The whole procedure repeated without some references: tuning, fitting, calibration and interpretation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from exemplar.errors import InputError
from exemplar.evidence.engine import Engine
from exemplar.learning.stages import stage
from exemplar.records import HeldReferences, Measurement, Progress, Trial


def cross_validate(
    engine: Engine[Any, Any], references: Sequence[Measurement], progress: Progress
) -> tuple[str, list[Trial]]:
    """The name of the split, and each held-out answer."""
    training, rounds = engine.rounds(references, progress)
    if not rounds:
        word = engine.subject.source_word
        raise InputError(f"validation needs a {word} with at least two distinct measurements, so that one is held out")
    trials, heard = [], partial(stage, progress, count=len(rounds))
    for number, (train, test) in enumerate(rounds):
        kept, tested = ([training.measurements[row] for row in rows.tolist()] for rows in (train, test))
        fitted = engine.fit(kept, heard(number, heading=f"Round {number + 1} of {len(rounds)}. "), measured=False)
        trials += engine.trials(fitted, tested, HeldReferences(kept))
    return training.split, trials
