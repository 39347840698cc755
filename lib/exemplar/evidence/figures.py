"""How often held-out answers were wrong. An interval counts independent specimens or sources, not rows."""

from collections.abc import Callable, Hashable, Sequence
from typing import Literal

import numpy as np

from exemplar.evidence.training import Indices, numbered
from exemplar.records import SEED, Figure, Trial

RESAMPLINGS = 200


def specimen_of(trial: Trial) -> Hashable:
    each = trial.measurement
    return each.label, each.specimen or each.content or each.item


def unit_of(trial: Trial) -> Hashable:
    """What one independent observation is: a specimen, or a whole source where that was left out."""
    return trial.measurement.label if trial.truth is None else specimen_of(trial)


def units(trials: Sequence[Trial], unit: Callable[[Trial], Hashable] = unit_of) -> int:
    return len(set(map(unit, trials)))


def rate(
    name: str,
    label: str,
    trials: Sequence[Trial],
    counts: Callable[[Trial], bool],
    unit: Callable[[Trial], Hashable] = unit_of,
    better: Literal["higher", "lower"] = "lower",
) -> Figure:
    """The share of the trials that count, with Jeffreys' 95% interval on their independent units."""
    if not trials:
        return Figure(name, label, None, better=better)
    from scipy.special import betaincinv

    share, count = sum(map(counts, trials)) / len(trials), units(trials, unit)
    low, high = betaincinv(share * count + 0.5, (1 - share) * count + 0.5, [0.025, 0.975]).tolist()
    return Figure(name, label, share, (min(low, share), max(high, share)), better)


def mean(name: str, label: str, trials: Sequence[Trial], value: Callable[[Trial], float]) -> Figure:
    """The mean of an error or a size, with Student's 95% interval on the independent units."""
    if not trials:
        return Figure(name, label, None)
    from scipy.special import stdtrit

    values, count = np.array([value(trial) for trial in trials], float), units(trials)
    middle = float(values.mean())
    margin = float(stdtrit(count - 1, 0.975) * values.std() / (count - 1) ** 0.5) if count > 1 else 0
    return Figure(name, label, middle, (max(middle - margin, 0), middle + margin) if margin else None, "lower")


def weighted_f1(trials: Sequence[Trial], truth: Sequence[Hashable], named: Sequence[Hashable]) -> Figure:
    """F1 of each class, weighted by its share of the truth. The interval resamples specimens."""
    if not trials:
        return Figure("f1", "Weighted F1", None)
    actual, guessed = numbered([*truth, *named]).reshape(2, -1)
    specimens, rng = numbered(map(specimen_of, trials)), np.random.default_rng(SEED)
    count = specimens.max() + 1
    draws = (rng.multinomial(count, np.full(count, 1 / count))[specimens] for _ in range(RESAMPLINGS))
    low, high = np.percentile([_f1(actual, guessed, weights) for weights in draws], [2.5, 97.5]).tolist()
    # Resampling a faultless result cannot show its doubt; the accuracy's interval does.
    interval = (low, high) if low < high else None
    return Figure("f1", "Weighted F1", _f1(actual, guessed, np.ones_like(actual)), interval, "higher")


def _f1(truth: Indices, named: Indices, weights: Indices) -> float:
    """As scikit-learn's `f1_score`, whose import and 200 calls would take longer than most fits."""
    size = max(truth.max(), named.max()) + 1
    actual, guessed = np.bincount(truth, weights, size), np.bincount(named, weights, size)
    hits = np.bincount(truth, weights * (truth == named), size)
    return float(np.average(2 * hits / np.maximum(actual + guessed, 1), weights=actual))


def verdict_rates(
    trials: Sequence[Trial], right: Callable[[Trial], bool], unit: Callable[[Trial], Hashable] = unit_of
) -> list[Figure]:
    """The rates that every kind reports. `right` tells whether a trial's `match` would be with its true source."""
    present = [trial for trial in trials if trial.truth is not None]

    def matched(trial: Trial) -> bool:
        return trial.finding.verdict == "match"

    return [
        rate("right_match", "Match with the right source", present, lambda t: matched(t) and right(t), unit, "higher"),
        rate("wrong_match", "Wrong match, of all items", trials, lambda t: matched(t) and not right(t), unit),
        rate("wrongly_excluded", "True source excluded", present, lambda t: t.finding.verdict == "no match", unit),
    ]
