"""From the scores of the sampled depths to probabilities and intervals along the hole.

A caving seldom falls from the very depth of a sample. Each depth's probability is therefore shared with its neighbours,
and a cell of the hole is in the intervals if its share passes a conformal limit. The limit depends on how far the cell
lies from a sample (Mondrian conformal prediction; Vovk, Gammerman and Shafer 2005): it is set on references with their
specimen held out, and for the gaps on references with their whole depth left out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exemplar.evidence.shortlists.limits import FEWEST_SOURCES, FEWEST_SPECIMENS, softmax, upper_limit
from exemplar.evidence.training import Floats, numbered
from exemplar.kinds.rock.depths import reference_depth
from exemplar.kinds.rock.methods.base import DepthScores
from exemplar.kinds.rock.well import Hole, Well, joined
from exemplar.records import Measurement

SAMPLED_RATE, UNSAMPLED_RATE = 0.1, 0.15  # how often the intervals may miss a depth with references, and one without
# In spacings: the scale over which a depth's probability is shared (chosen by cross-validation among the references
# of a real core), and how far a depth within a sampled stretch lies from its sample on average. A gap lies at 1.
REACH, WITHIN_STRETCH = 0.35, 0.25
NEIGHBOURS = 4  # on each side; farther ones count for nothing
TEMPERATURES = np.geomspace(0.02, 4, 24)  # times the usual lead of the best depth over the median one
LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class DepthLimits:
    temperature: float
    unsampled: float  # the least share of a gap in the intervals
    sampled: float | None = None  # and of a stretch; None where the depths have one specimen each


@dataclass(frozen=True)
class Placed:
    """Over the well's stretches and then its gaps, cut to the open hole."""

    cells: Floats  # (n, 2), in metres
    probabilities: Floats
    chosen: NDArray[np.bool_]

    @property
    def intervals(self) -> list[list[float]]:
        return joined(self.cells[self.chosen])


def calibrate_depths(held_out: Sequence[tuple[Measurement, DepthScores]]) -> DepthLimits | None:
    """None where too few depths could be left out to show how the rock changes between samples."""
    labels = numbered(each.label for each, _ in held_out)
    absent = np.array([each.label not in scores.well.index for each, scores in held_out], bool)
    if len(np.unique(labels[absent])) < FEWEST_SOURCES:
        return None
    lead = np.median([scores.pieces.max() - np.median(scores.pieces) for _, scores in held_out])
    temperatures = (lead or 1) * TEMPERATURES

    def surprise(reference: Measurement, scores: DepthScores) -> Floats:
        depth = np.mean(reference_depth(reference).metres, keepdims=True)
        return -np.log(_shares(scores.well, softmax(scores.pieces / temperatures[:, None], 1), depth)[:, 0])

    losses = np.array([surprise(*each) for each in held_out])
    best = int((np.where(absent, WITHIN_STRETCH, 1 - WITHIN_STRETCH) @ losses).argmin())
    temperature, left_out = float(temperatures[best]), (losses[absent, best], labels[absent])
    specimens = numbered((each.label, each.specimen or row) for row, (each, _) in enumerate(held_out))[~absent]
    if len(np.unique(specimens)) < FEWEST_SPECIMENS:
        return DepthLimits(temperature, math.exp(-upper_limit(*left_out, SAMPLED_RATE)))
    at_sample = upper_limit(losses[~absent, best], specimens, SAMPLED_RATE)
    in_gap = max(upper_limit(*left_out, UNSAMPLED_RATE), at_sample)
    return DepthLimits(temperature, math.exp(-in_gap), math.exp(-at_sample - WITHIN_STRETCH * (in_gap - at_sample)))


def place(scores: DepthScores, limits: DepthLimits, hole: Hole) -> Placed:
    """Pieces from several depths each add their own intervals."""
    well, count = scores.well, len(scores.well.labels)
    middles = np.concatenate([well.middles, well.gaps.mean(axis=1)])
    probabilities = softmax(scores.pieces, limits.temperature)
    shares = _shares(well, probabilities, middles)
    if limits.sampled is None:
        # Only gaps were tested, so a stretch is judged as one: its own probability would go to its two neighbours.
        padded = np.pad(probabilities, ((0, 0), (1, 1)), "reflect")
        shares[:, :count] = np.maximum(shares[:, :count], (padded[:, :-2] + probabilities + padded[:, 2:]) / 2)
    least = np.where(np.arange(len(middles)) < count, limits.sampled or limits.unsampled, limits.unsampled)
    chosen = shares.max(axis=0) >= least
    chosen[scores.pieces.argmax(axis=1)] = True
    cells = np.clip(np.concatenate([well.stretches, well.gaps]), *hole)
    masses = shares * np.diff(cells)[:, 0]
    return Placed(cells, (masses / masses.sum(axis=1, keepdims=True)).mean(axis=0), chosen)


def _shares(well: Well, probabilities: Floats, depths: Floats) -> Floats:
    """(rows, depths) from (rows, sources): a mean of the nearest sources' probabilities, weighted by nearness."""
    near = np.searchsorted(well.middles, depths)[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    exists, near = (near >= 0) & (near < len(well.middles)), near.clip(0, len(well.middles) - 1)
    closeness = np.where(exists, -np.abs(well.middles[near] - depths[:, None]), -np.inf)
    return (probabilities[:, near] * softmax(closeness, REACH * well.spacing)).sum(axis=2) + LEAST_SHARE
