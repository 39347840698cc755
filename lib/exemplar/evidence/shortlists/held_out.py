"""References scored by models that were fitted without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exemplar.evidence.shortlists.judging import Sources
from exemplar.evidence.shortlists.limits import RIVALS, Absent, Present
from exemplar.evidence.shortlists.method import Scores
from exemplar.evidence.training import Floats, Training
from exemplar.records import HeldReferences, Measurement


@dataclass(frozen=True)
class Fold:
    """A model that was fitted without some references."""

    model: Any
    sources: Sources
    references: HeldReferences


@dataclass(frozen=True)
class HeldOut:
    row: int  # in the whole training
    reference: Measurement
    scores: Scores
    fold: Fold

    @property
    def truth(self) -> int | None:
        """Its source's place in the scores; None where that was left out."""
        return self.fold.sources.place.get(self.reference.label)

    @cached_property
    def margin(self) -> float:
        return self.fold.sources.margin(self.scores)

    @cached_property
    def rival_fit(self) -> float:
        families = self.fold.sources.families
        return float(self.scores.fits[families != families[self.truth]].max(initial=-np.inf))

    @cached_property
    def rivals(self) -> Floats:
        """How far the best wrong sources led the true one, the greatest first."""
        families, ranking = self.fold.sources.families, self.scores.ranking
        own = families == families[self.truth]
        best = np.sort(ranking[~own & (ranking > -np.inf)])[::-1][:RIVALS] - ranking[own].max()
        return np.pad(best, (0, RIVALS - len(best)), constant_values=-np.inf)


def present(held_out: Sequence[HeldOut], training: Training) -> Present:
    """One that a check spares from exclusion cannot be excluded wrongly, and so says nothing of the limits."""
    kept = [each for each in held_out if each.truth is not None and not _spared(each)]
    rivals = np.array([each.rivals for each in kept]).reshape(-1, RIVALS)
    fits, margins, rival_fits = np.reshape([(each.scores.fit, each.margin, each.rival_fit) for each in kept], (-1, 3)).T
    return Present(fits, margins, rivals, rival_fits, training.groups[[each.row for each in kept]])


def absent(held_out: Sequence[HeldOut], training: Training, sources: Sources) -> Absent:
    kept = [each for each in held_out if each.truth is None]
    margins = [-np.inf if any(check.bars_match for check in each.scores.checks) else each.margin for each in kept]
    families = sources.families[training.y[[each.row for each in kept]]]
    return Absent(np.array([each.scores.fit for each in kept]), np.array(margins), families)


def _spared(each: HeldOut) -> bool:
    label = each.reference.label
    return any(check.bars_exclusion and label in (check.sources or (label,)) for check in each.scores.checks)
