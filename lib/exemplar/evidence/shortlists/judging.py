"""The one place where scores, limits and checks become a verdict and a shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.shortlists.limits import Limits, softmax
from exemplar.evidence.shortlists.method import Scores
from exemplar.evidence.training import Floats, Indices
from exemplar.records import Verdict

# The probability at which a match overrules rivals that would be on the shortlist. Where few items are matched, the
# promised rate alone would let a large share of those matches be wrong.
SURE = 0.9

# What decided: a check, or how the scores stand against the limits.
Ground = Literal["check", "uncalibrated", "far", "far from one specimen", "rivals", "not near", "one family", "match"]


@dataclass(frozen=True)
class Sources:
    """Of a model, in the order of its scores."""

    labels: Sequence[str]
    names: Sequence[str]  # for sentences
    families: Indices  # shared by sources that cannot be told apart
    specimens: Indices  # how many each has

    @cached_property
    def place(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def margin(self, scores: Scores) -> float:
        """By which the best source leads the next that can differ from it."""
        others = scores.ranking[self.families != self.families[scores.best]].max(initial=-np.inf)
        return float(scores.ranking[scores.best] - others) if others > -np.inf else np.inf


@dataclass(frozen=True)
class Weighing:
    """One item's scores, held against the limits."""

    scores: Scores
    sources: Sources
    limits: Limits
    known_spread: bool = False  # how far a source's specimens differ is known from outside the collection

    @cached_property
    def probabilities(self) -> Floats | None:
        """Of each source, given that the item is from one of them."""
        temperature = self.limits.temperature
        return None if temperature is None else softmax(self.scores.ranking, temperature)

    @property
    def is_near(self) -> bool:
        """Whether it fits its best source more closely than items of absent sources do, and no check objects."""
        return self.scores.fit > self.limits.near and not any(check.bars_match for check in self.scores.checks)

    @property
    def verdict(self) -> Verdict:
        return "match" if self.ground == "match" else "no match" if self.ground == "far" else "inconclusive"

    @property
    def ground(self) -> Ground:
        return self._judged[0]

    @cached_property
    def shortlist(self) -> list[int]:
        """The places of the sources that cannot be excluded, best first."""
        kept = np.flatnonzero(self._judged[1])
        return list(kept[np.argsort(-self.scores.ranking[kept], kind="stable")].tolist())

    @cached_property
    def contenders(self) -> np.ndarray:
        """The sources within the lead of the best. Beside a match they are not on the shortlist."""
        ranking, families = self.scores.ranking, self.sources.families
        return np.isin(families, families[ranking >= ranking.max() - self.limits.lead]) & self._possible

    @cached_property
    def spared(self) -> np.ndarray:
        """The sources that some check keeps from being excluded. Beside a match they are not on the shortlist."""
        spared = np.zeros(len(self.sources.labels), bool)
        for check in self.scores.checks:
            if check.bars_exclusion:
                spared |= np.isin(self.sources.labels, check.sources) if check.sources else self._possible
        return spared

    @property
    def deciding_checks(self) -> list[Check]:
        barring = (check for check in self.scores.checks if check.bars_match or check.bars_exclusion)
        return list(barring) if self.ground == "check" else []

    @cached_property
    def _judged(self) -> tuple[Ground, np.ndarray]:
        ground, kept = self._by_scores()
        barred = [check for check in self.scores.checks if check.bars_match]
        objects = (self.spared & ~kept).any() or any(check.bars_exclusion or ground == "not near" for check in barred)
        return ("check", kept | self.spared) if objects and ground not in ("match", "one family") else (ground, kept)

    @property
    def _possible(self) -> np.ndarray:
        possible = self.scores.ranking > -np.inf
        return possible if possible.any() else ~possible

    def _by_scores(self) -> tuple[Ground, np.ndarray]:
        scores, limits, families = self.scores, self.limits, self.sources.families
        if scores.ranking[scores.best] == -np.inf:
            return "uncalibrated", self._possible
        if scores.fit == -np.inf or scores.fit < limits.far:
            # One specimen does not show how far its source's specimens differ.
            if scores.fit == -np.inf or self.known_spread or self.sources.specimens[scores.best] > 1:
                return "far", np.zeros(len(families), bool)
            return "far from one specimen", self._possible
        if limits.lead == np.inf:
            return "uncalibrated", self._possible
        margin = self.sources.margin(scores)
        sure = margin > limits.margin and self.probabilities is not None and self.probabilities.max() > SURE
        if self.is_near and (margin > limits.lead or sure):
            kept = (families == families[scores.best]) & self._possible
            return "match" if kept.sum() == 1 else "one family", kept
        return "not near" if margin > limits.lead else "rivals", self.contenders
