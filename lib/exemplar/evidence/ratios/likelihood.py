"""Scores as likelihood ratios, and how good those are. Ratios are in log10; a positive one supports a true claim."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from exemplar.evidence.training import Floats

BOUND_STEP = 0.01
MISLEADING = 2  # log10; chance alone seldom makes a ratio so wrong


@dataclass(frozen=True)
class RatioScale:
    """A straight line from score to log10 ratio, cut off where the calibration data stop supporting it."""

    slope: float
    intercept: float
    lower: float
    upper: float

    def log10_lr(self, scores: ArrayLike) -> Floats:
        return np.clip(self.slope * np.asarray(scores, float) + self.intercept, self.lower, self.upper)


NO_EVIDENCE = RatioScale(0, 0, 0, 0)


def fit_ratios(true: Floats, false: Floats) -> RatioScale:
    """From the scores of true and of false claims, which weigh the same whatever their numbers.

    A claim that is wholly misleading, such as a misfiled one, costs the same under any slope once ratios are bounded.
    So it narrows the bounds, and is left out of a second fit of the line, which it would only flatten.
    """
    if not len(true) or not len(false):
        return NO_EVIDENCE
    first = _bounded(*_line(true, false), true, false)
    lower, upper = min(first.lower, -MISLEADING), max(first.upper, MISLEADING)
    sound = true[first.slope * true + first.intercept > lower], false[first.slope * false + first.intercept < upper]
    return first if sum(map(len, sound)) == len(true) + len(false) else _bounded(*_line(*sound), true, false)


def _line(true: Floats, false: Floats) -> tuple[float, float]:
    """The slope and intercept of a logistic regression, in log10."""
    from sklearn.linear_model import LogisticRegression

    scores, sizes = np.concatenate([true, false]), [len(true), len(false)]
    spread = float(scores.std()) or 1.0
    # Platt's softened targets keep the slope finite where the two classes do not overlap.
    target = np.repeat([1 - 1 / (len(true) + 2), 1 / (len(false) + 2)], sizes)
    weight = np.repeat(len(scores) / np.array(sizes), sizes)
    fitted = LogisticRegression(C=1e4, tol=1e-8).fit(
        np.tile((scores - scores.mean()) / spread, 2)[:, None],
        np.repeat([1, 0], len(scores)),
        sample_weight=np.concatenate([weight * target, weight * (1 - target)]),
    )
    slope = float(fitted.coef_[0, 0] / spread / np.log(10))
    return slope, float(fitted.intercept_[0] / np.log(10) - slope * scores.mean())


def _bounded(slope: float, intercept: float, true: Floats, false: Floats) -> RatioScale:
    if slope <= 0:  # scores that run the wrong way are no evidence
        return NO_EVIDENCE
    true_lr, false_lr = slope * true + intercept, slope * false + intercept
    return RatioScale(slope, intercept, -_upper_bound(-false_lr, -true_lr), _upper_bound(true_lr, false_lr))


def _upper_bound(true: Floats, false: Floats) -> float:
    """The highest odds at which acting on these ratios still beats ignoring them, and that any of them reached.

    This is the empirical bound of Vergeer et al. (2016), Science and Justice 56, 482-491. Each class is given one
    wholly misleading ratio more, so n false claims never support more than n + 1.
    """
    odds = np.arange(0, np.log10(len(false) + 1) + 2 * BOUND_STEP, BOUND_STEP)
    missed = (np.searchsorted(np.sort(true), odds, "right") + 1) / (len(true) + 1)
    accepted = (len(false) - np.searchsorted(np.sort(false), odds, "right") + 1) / (len(false) + 1)
    first_loss = int(np.argmax(missed + 10**odds * accepted > 1))
    return float(np.clip(max(true.max(), false.max()), 0, odds[max(first_loss - 1, 0)]))


def cllr(true: Floats, false: Floats) -> float:
    """The cost of log10 ratios in bits: 0 is faultless, and 1 is the cost of always answering "no evidence"."""
    costs = np.logaddexp(0, -true * np.log(10)).mean() + np.logaddexp(0, false * np.log(10)).mean()
    return float(costs / (2 * np.log(2)))


def least_cllr(true: Floats, false: Floats) -> float:
    """The Cllr that the best order-keeping calibration of these scores would have had."""
    from sklearn.isotonic import IsotonicRegression

    sizes = [len(true), len(false)]
    chance = IsotonicRegression().fit_transform(
        np.concatenate([true, false]), np.repeat([1.0, 0.0], sizes), sample_weight=np.repeat(1 / np.array(sizes), sizes)
    )
    return abs(float(np.log2(chance[: len(true)]).mean() + np.log2(1 - chance[len(true) :]).mean())) / 2


def error_rates(true: Floats, false: Floats) -> tuple[Floats, Floats]:
    """The shares of true claims rejected and of false claims accepted, as the threshold rises through every score."""
    cuts = np.append(np.unique(np.concatenate([true, false])), np.inf)
    return np.searchsorted(np.sort(true), cuts) / len(true), 1 - np.searchsorted(np.sort(false), cuts) / len(false)


def equal_error_rate(true: Floats, false: Floats) -> float:
    rejected, accepted = error_rates(true, false)
    nearest = np.argmin(np.abs(rejected - accepted))
    return float(rejected[nearest] + accepted[nearest]) / 2
