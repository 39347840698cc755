"""The open-set rule: from a method's scores to probabilities, and to a verdict with its reason.

A `match` needs a close fit and a clear lead, and both limits come from the references alone. References scored with
their specimen held out show how close a true source comes and how far a lead can be trusted. The same references with
their whole source held out show how close an item of no known source comes.

    calibration = calibrate(Scores(held_out), truth)     # in `fit`; keep `calibration.stored()` in the Model
    Calibration.restore(model).findings(items, labels, Scores(questioned), word="species")     # in `examine`

Held-out rows cost rows x sources, so calibrate a very large collection on a sample of a few thousand.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from exemplar.learning.discriminant import Floats, Integers
from exemplar.records import Candidate, Finding, Verdict

FEWEST_TRIALS = 6  # held-out references, below which nothing is calibrated
RIVALS = 50  # sources beyond these add nothing to the fit of the sharpness
# Questioned items vary more than references taken together, so limits lie beyond the weakest true fits: by these
# multiples of the gap between a typical true fit and a weak one.
MATCH_REACH, EXCLUSION_REACH = 2.0, 0.5


@dataclass(frozen=True)
class Scores:
    """How like each source some items are, as (items, sources). Higher is more alike; minus infinity is ruled out."""

    ranking: Floats  # orders the sources, on a scale like a log-likelihood's
    closeness: Floats | None = None  # such as minus a log distance; needed where `ranking` is only relative (an SVM)

    @property
    def best(self) -> Integers:
        return self.ranking.argmax(axis=1)

    @property
    def fit(self) -> Floats:
        """Each item's closeness to its best source."""
        closeness = self.ranking if self.closeness is None else self.closeness
        return closeness[np.arange(len(closeness)), self.best]

    def rows(self, chosen: Any) -> Scores:
        return Scores(self.ranking[chosen], None if self.closeness is None else self.closeness[chosen])

    def without(self, sources: Integers) -> Scores:
        """With one source ruled out for each item."""
        ranking = self.ranking.copy()
        ranking[np.arange(len(ranking)), sources] = -np.inf
        return Scores(ranking, self.closeness)


@dataclass(frozen=True)
class Calibration:
    """Limits learned from held-out references. With no `sharpness` there are no probabilities and no `match`."""

    trials: int = 0  # held-out references whose source had another specimen
    sharpness: float | None = None  # scores times this are log-odds
    lead: float = 1.0  # the least probability of a match
    close: float | None = None  # the least closeness of a match
    far: float | None = None  # below this closeness every source is excluded

    def probabilities(self, ranking: Floats) -> Floats | None:
        """(items, sources), given that the source is one of these. No surer than the number of trials can show."""
        if self.sharpness is None:
            return None
        possible, doubt = np.isfinite(ranking), 1 / (self.trials + 2)
        even = possible / np.maximum(possible.sum(axis=1, keepdims=True), 1)
        return (1 - doubt) * softmax(ranking, self.sharpness) + doubt * even

    def findings(
        self, items: Sequence[str], labels: Sequence[str], scores: Scores, *, word: str = "source", keep: int = 5
    ) -> list[Finding]:
        """A finding for each item, with its best `keep` candidates. `word` is the kind's word for a source."""
        probabilities, findings = self.probabilities(scores.ranking), []
        for row, (item, ranking, fit) in enumerate(zip(items, scores.ranking, scores.fit, strict=True)):
            candidates = tuple(
                Candidate(labels[i], None if probabilities is None else float(probabilities[row, i]), float(ranking[i]))
                for i in np.argsort(-ranking, kind="stable")[:keep]
                if np.isfinite(ranking[i])
            )
            findings.append(Finding(item, *self.verdict(candidates, float(fit), word=word), candidates))
        return findings

    def verdict(self, candidates: Sequence[Candidate], fit: float, *, word: str = "source") -> tuple[Verdict, str]:
        """The verdict and its reason. `fit` is the closeness to the first candidate."""
        if not candidates:
            return "inconclusive", f"It could not be compared with any {word} in the collection."
        first = candidates[0]
        if self.far is not None and fit < self.far:
            return "no match", (
                f"It is unlike every {word} in the collection: even the nearest, {first.label}, is farther from it "
                f"than the references allow. Its {word} may be missing, or it may have been measured in another way."
            )
        if first.probability is None or self.close is None:
            return "inconclusive", (
                f"{first.label} is the nearest, but the references are too few to show how often that is right. "
                f"That takes more than one {word}, and {FEWEST_TRIALS} references whose {word} has another specimen."
            )
        if fit < self.close:
            return "inconclusive", (
                f"{first.label} is the nearest, but the fit is not close enough to rule out a {word} that the "
                "collection lacks."
            )
        rival = f" The next is {_named(candidates[1])}." if len(candidates) > 1 else ""
        if first.probability < self.lead:
            return "inconclusive", f"The likeliest is {_named(first)}, but its lead is too small for a match.{rival}"
        return "match", (
            f"It fits {_named(first)} more closely than an item of another {word} is likely to, with a clear lead."
            f"{rival} The limits were set on {self.trials:,} held-out references."
        )

    def stored(self) -> dict[str, Any]:
        return {"calibration": asdict(self)}

    @classmethod
    def restore(cls, model: Mapping[str, Any]) -> Calibration:
        return cls(**model["calibration"])


def calibrate(
    held_out: Scores,
    truth: Integers,
    *,
    unknown: Scores | None = None,
    lead: float = 0.8,
    wrong_rate: float = 0.03,
    unknown_rate: float = 0.1,
) -> Calibration:
    """Limits from references that were each scored by a model fitted without their specimen.

    `truth` is each row's column. A row that scores minus infinity there, because its source has no other specimen,
    counts only as an item of no known source. `unknown` holds references scored without their whole source; by default
    it is `held_out` with the true column ruled out, which suits a model that treats each source apart.

    A match needs a probability of `lead`, or more if that leaves over `wrong_rate` of the held-out references matched
    wrongly, and a closeness that at most `unknown_rate` of the unknown ones reach with such a lead.
    """
    unknown = held_out.without(truth) if unknown is None else unknown
    unknown = unknown.rows(np.isfinite(unknown.ranking).any(axis=1))
    usable = np.isfinite(held_out.ranking[np.arange(len(truth)), truth])
    known, truth = held_out.rows(usable), truth[usable]
    if len(truth) < FEWEST_TRIALS:
        # All that can be said is that an item is stranger than the references are to each other.
        enough = len(unknown.ranking) >= FEWEST_TRIALS
        return Calibration(len(truth), far=_beyond(unknown.fit, EXCLUSION_REACH) if enough else None)
    far = _beyond(known.fit, EXCLUSION_REACH)
    if not len(unknown.ranking):
        return Calibration(len(truth), far=far)

    odds = Calibration(len(truth), fit_sharpness(known.ranking, truth))
    known_lead, unknown_lead = (_top_probability(odds, each.ranking) for each in (known, unknown))
    reached = np.where(unknown_lead >= lead, unknown.fit, -np.inf)
    # However seldom unknown items have a lead, a fit that most of them better is no match.
    close = max(_passed_by(reached, unknown_rate), _passed_by(unknown.fit, 0.75), _beyond(known.fit, MATCH_REACH))
    wrong = (known.best != truth) & (known.fit >= close)
    lead = max(lead, _passed_by(np.where(wrong, known_lead, 0), wrong_rate))
    return Calibration(len(truth), odds.sharpness, lead, close, min(far, close))


def softmax(ranking: Floats, sharpness: float) -> Floats:
    """Rows that sum to 1; all zero where every source is ruled out."""
    top = ranking.max(axis=1, keepdims=True)
    weights = np.exp(sharpness * (ranking - np.where(np.isfinite(top), top, 0)))
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def fit_sharpness(ranking: Floats, truth: Integers) -> float:
    """The factor that makes the true sources likeliest (temperature scaling). True scores must be finite.

    References that are all named rightly would drive it to infinity, so the closest calls are taken to hold one error
    between them, as in Platt's smoothing.
    """
    own = ranking[np.arange(len(truth)), truth]
    rivals = Scores(ranking).without(truth).ranking - own[:, None]
    rivals = np.sort(rivals, axis=1)[:, ::-1][:, :RIVALS]
    rivals = rivals[np.isfinite(rivals[:, 0])]
    scale = float(np.abs(rivals[:, 0]).mean()) if len(rivals) else 0.0
    if not scale:
        return 1e-9
    closest = np.sort(np.abs(rivals[:, 0]))[: max(FEWEST_TRIALS, len(rivals) // 5)]
    table = np.column_stack([np.zeros(len(rivals)), rivals])
    finite = np.where(np.isfinite(table), table, 0)
    low, high = np.log(1e-3 / scale), np.log(1e3 / scale)
    for _ in range(24):  # the loss is convex, so bisect on its slope
        middle = (low + high) / 2
        slope = (softmax(table, np.exp(middle)) * finite).sum() + closest.sum() / (len(closest) + 2)
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(np.exp(low))


def _top_probability(odds: Calibration, ranking: Floats) -> Floats:
    probabilities = odds.probabilities(ranking)
    assert probabilities is not None
    return probabilities.max(axis=1)


def _passed_by(values: Floats, share: float) -> float:
    """The lowest limit that at most `share` of the values reach."""
    allowed = min(int(share * len(values)), len(values) - 1)
    return float(np.nextafter(np.sort(values)[::-1][allowed], np.inf))


def _beyond(fits: Floats, reach: float) -> float:
    weak, typical = np.quantile(fits, [0.025, 0.5])
    return float(weak - reach * (typical - weak))


def _named(candidate: Candidate) -> str:
    probability = candidate.probability or 0.0
    shown = "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"
    return f"{candidate.label} ({shown})"
