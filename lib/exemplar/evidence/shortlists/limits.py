"""Limits that keep the promised rates, from the scores of held-out references.

One reading is drawn from each specimen, or each source. If those are exchangeable, a new one passes their conformal
quantile no more often than the rate, whatever the scores' distribution (Dunn, Wasserman and Ramdas 2023,
arXiv:1809.07441). With n of them that can promise no rate under 1 / (n + 1); below that, the limit goes past
the greatest score by the exact prediction bound for an exponential tail, which widens quickly as they become fewer.
 The limits of many draws are
averaged, which by Jensen's inequality keeps the rate wherever the scores' density falls through the tail.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from exemplar.evidence.rates import Rates
from exemplar.evidence.training import Floats, Indices
from exemplar.records import SEED

# With fewer, the tail rests on one or two values. Sources come in mutually nearest pairs, which are one observation.
FEWEST_SPECIMENS, FEWEST_SOURCES = 6, 6
TAIL = 1 / 3  # the share of the held-out scores to which the tail is fitted
DRAWS = 64
LEAST_ODDS = 4  # by which the best source must lead another to exclude it, however faultless the references were
RIVALS = 50  # sources beyond these add nothing to the fit of the temperature


@dataclass(frozen=True)
class Limits:
    """The defaults support nothing: no match, no exclusion and no probability."""

    near: float = np.inf  # the least closeness of a match
    lead: float = np.inf  # a source that trails the best by more is excluded
    far: float = -np.inf  # below this closeness every source is excluded
    temperature: float | None = None  # scores divided by this are log-odds
    margin: float = np.inf  # over the next source, that suffices for a match even where it is less than `lead`


@dataclass(frozen=True)
class Present:
    """References that were each scored without their specimen."""

    fit: Floats  # the closeness to the best source
    margin: Floats  # by which that led the next
    rivals: Floats  # (references, RIVALS): how far the best wrong sources led the true one, the greatest first
    rival_fit: Floats  # the closeness to the best wrong source
    specimens: Indices


@dataclass(frozen=True)
class Absent:
    """References that were each scored without their whole source."""

    fit: Floats
    margin: Floats  # minus infinity where a check barred a match
    sources: Indices


def calibrate(
    present: Present, absent: Absent, rates: Rates, temperature: float | None, prior: Limits | None
) -> Limits:
    deficit = present.rivals[:, 0]
    if prior is not None:
        return Limits(
            near=max(prior.near, observed_limit(absent.fit, rates.near)),
            lead=max(prior.lead, observed_limit(deficit, rates.lead)),
            far=min(prior.far, -observed_limit(-present.fit, rates.far)),
            temperature=max(prior.temperature or 0, temperature or 0) or None,
        )
    if len(np.unique(present.specimens)) < FEWEST_SPECIMENS:
        return Limits()
    far = _far(present, rates.far)
    if temperature is None:
        return Limits(far=far)
    least = float(temperature * np.log(LEAST_ODDS))
    lead = max(upper_limit(deficit, present.specimens, rates.lead), least)
    # A match is wrong only if the best source is, so it is that source's margin that must be rare.
    margin = upper_limit(np.where(deficit > 0, present.margin, deficit), present.specimens, rates.margin)
    margin = float(np.clip(margin, least, lead))
    return Limits(max(_near(present, absent, margin, rates.near), far), lead, far, temperature, margin)


def _far(present: Present, rate: float) -> float:
    """References from one sitting vary less than later items, so any gap to the wrong sources is shared out evenly."""
    limit, rivals = -upper_limit(-present.fit, present.specimens, rate), present.rival_fit[present.rival_fit > -np.inf]
    return min(limit, (limit + float(np.median(rivals))) / 2) if len(rivals) else limit


def _near(present: Present, absent: Absent, margin: float, rate: float) -> float:
    if (count := len(np.unique(absent.sources))) < FEWEST_SOURCES:
        return np.inf
    limit = upper_limit(absent.fit, absent.sources, rate)
    if rate * (count + 1) >= 1:  # no tail is fitted, so those without the margin of a match can be counted out
        limit = upper_limit(np.where(absent.margin > margin, absent.fit, -np.inf), absent.sources, rate)
    # The references may hold no look-alikes at all, so a match must also fit as its source's own items do, and the
    # more so the fewer the sources are. The share was set by cross-validation: see benchmarks/promises.py.
    return max(limit, -observed_limit(-present.fit, 1 / (2 * (count + 1))))


def upper_limit(values: Floats, units: Indices, rate: float) -> float:
    """What a value from a new unit exceeds with a chance of at most `rate`."""
    if not (finite := values[np.isfinite(values)]).size:
        return float(values.max())
    order = np.lexsort((values, units))
    _, starts, sizes = np.unique(units[order], return_index=True, return_counts=True)
    count, rng = len(sizes), np.random.default_rng(SEED)
    # Each draw takes one value from each unit, and each unit's values are used evenly.
    places = rng.permuted(np.tile((np.arange(DRAWS) + 0.5) / DRAWS, (count, 1)), axis=1).T
    draws = np.sort(np.maximum(values, finite.min())[order][starts + (places * sizes).astype(int)])[:, ::-1]
    if (rank := rate * (count + 1)) >= 1:
        return float(draws[:, int(rank + 1e-9) - 1].mean())
    if np.isinf(draws).any():
        return np.inf
    tied = int(np.isclose(draws, draws[:, :1]).sum(axis=1).min())  # equal values show nothing of the tail
    tail = min(max(round(TAIL * count), tied), count - 1)
    excess = (draws[:, :tail] - draws[:, tail, None]).sum(axis=1)
    return float(np.mean(draws[:, 0] + excess * _reach(tail, rank)))


@lru_cache(maxsize=256)
def _reach(tail: int, rank: float) -> float:
    """How far beyond the greatest value a new one lies `rank` times in n + 1, in units of the tail's whole excess.

    The gaps between the greatest values of an exponential tail are independent (Renyi 1953), which gives this product.
    """
    from scipy.optimize import brentq

    steps = np.arange(1, tail + 1)
    return float(brentq(lambda reach: np.log1p(reach * steps / (steps + 1)).sum() + np.log(rank), 0, 2 / rank))


def observed_limit(values: Floats, rate: float) -> float:
    """The plain quantile, for checking a limit that is known from elsewhere."""
    return float(np.quantile(values, 1 - rate, method="inverted_cdf")) if len(values) else -np.inf


def softmax(ranking: Floats, temperature: float) -> Floats:
    """Along the last axis; all zero where every source is ruled out."""
    top = ranking.max(axis=-1, keepdims=True)
    weights = np.exp((ranking - np.where(np.isfinite(top), top, 0)) / temperature)
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1)


def fit_temperature(rivals: Floats) -> float | None:
    """The temperature of least log-loss (Guo et al. 2017), or None where too few references had a rival.

    References that are all named rightly would drive it to zero, so the closest calls are taken to hold one error
    between them, as in Platt's smoothing.
    """
    from scipy.optimize import minimize_scalar

    rivals = rivals[np.isfinite(rivals[:, 0])]
    if len(rivals) < FEWEST_SPECIMENS or not (scale := float(np.abs(rivals[:, 0]).mean())):
        return None
    closest = np.sort(np.abs(rivals[:, 0]))[: max(FEWEST_SPECIMENS, len(rivals) // 5)]
    table = np.column_stack([np.zeros(len(rivals)), rivals])

    def log_loss(log_temperature: float) -> float:
        temperature = scale * np.exp(log_temperature)
        errors = np.logaddexp.reduce(table / temperature, axis=1).sum()
        return float(errors + closest.sum() / (len(closest) + 2) / temperature)

    return scale * float(np.exp(minimize_scalar(log_loss, bounds=(-7, 7), method="bounded").x))
