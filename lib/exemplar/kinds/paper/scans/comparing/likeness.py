"""How strongly the marks of two measurements say that they show one surface."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Waves, squared_gaps
from exemplar.kinds.paper.marks.pose import REACH, Pose, lay
from exemplar.kinds.paper.scans.comparing.views import FOUND_RATIO, MOST_MARKS, REFLECTED, SENSOR, SHRINKAGE, Views

# Weights are roughly natural logarithms of odds. benchmarks/paper_office.py measures how often they err.
DIFFERENT = -3.0
SAME = 3.0
# The weight by the number of directions in which marks agree. Any turn lays one mark on another of its step, a mill's
# papers share their strongest, and the first two marks of a lattice fix the next two.
AGREEMENT = np.array([0, 0.5, 2, 3, 3, *range(6, 29, 2)])
CLEAR_MISS = 1.0  # each side needs this much weight of marks that the other lacks, or it may be a poorer view of it
FADING = 2.5  # the weight of missed marks that real pieces of one paper reach, where two directions agree

CLEAR_MARKS = 6
EDGE_SHRINKAGE, EDGE_COST = 0.009, 2.0  # two real pieces of one paper differ by 2.7%
STRENGTH_SCATTER = 0.3  # of a mark's log strength from sheet to sheet
RATIO_SCATTER = 0.8  # of its log ratio to the noise, beyond what all the marks of a scan share
BLURRED_STEP_MM = 0.4  # JPEG or a soft lens can wipe out every mark finer than this
NEARLY = 0.035  # per mm; some marks of real paper wander this far from their place


@dataclass(frozen=True)
class Search:
    """What became of each mark (n, m) of one side on the other."""

    found: Bools
    excuse: Floats  # the chance that it would be missed there, were both of one surface; 1 for padding

    @property
    def against(self) -> Floats:
        return np.asarray(-np.where(self.found, 0, np.log(self.excuse)).sum(axis=1))


@dataclass(frozen=True)
class Likeness:
    """Of n pairs."""

    weight: Floats
    first: Search
    second: Search

    def or_better(self, other: "Likeness", allowed: Bools) -> "Likeness":
        """The other's row wherever that is allowed and weighs more."""
        taken = allowed & (other.weight > self.weight)
        first, second = (
            Search(np.where(taken[:, None], new.found, old.found), np.where(taken[:, None], new.excuse, old.excuse))
            for old, new in ((self.first, other.first), (self.second, other.second))
        )
        return Likeness(np.where(taken, other.weight, self.weight), first, second)


def weigh(first: Views, second: Views) -> Likeness:
    """Row against row, at the best turn and face."""
    square = (first.instrument == SENSOR) & (second.instrument == SENSOR)

    def posed(count: int, shrinkage: float) -> Pose:
        (waves, variance), (targets, slack) = (
            (each.waves[:, :count], each.variance[:, :count]) for each in (first, second)
        )
        return lay(waves, targets, variance, slack, shrinkage=shrinkage, square=square)

    best = _weigh_laid(first, second, posed(MOST_MARKS, SHRINKAGE))
    if ((first.instrument == REFLECTED) & (best.weight < SAME)).any():
        # The faint marks of a sheet's other fabric can outvote the clear ones.
        best = best.or_better(_weigh_laid(first, second, posed(CLEAR_MARKS, SHRINKAGE)), first.instrument == REFLECTED)
        # Near the edge of the machine's web, paper shrinks far more than usual, but along one direction only.
        pose = posed(MOST_MARKS, EDGE_SHRINKAGE)
        one_way = np.abs(np.abs(pose.skew) - np.abs(pose.scale)) < SHRINKAGE
        best = best.or_better(_weigh_laid(first, second, pose, EDGE_COST), one_way & (first.instrument == REFLECTED))
    return best


def _weigh_laid(first: Views, second: Views, pose: Pose, cost: float = 0) -> Likeness:
    laid = pose.apply(first.waves)
    near = squared_gaps(laid, second.waves) <= REACH**2 * (first.variance[:, :, None] + second.variance[:, None])
    near &= ~np.isnan(laid)[:, :, None] & ~np.isnan(second.waves)[:, None]
    ours = Search(np.asarray(near.any(axis=2)), _excuse(first, laid, second))
    theirs = Search(np.asarray(near.any(axis=1)), _excuse(second, pose.undo(second.waves), first))
    agree = np.minimum(_directions(first, ours.found), _directions(second, theirs.found))
    credit = np.interp(agree, np.arange(len(AGREEMENT)), AGREEMENT) - cost
    # Where some marks of a real surface agree, the others come and go together, as each of its two fabrics does.
    leniency = np.where(first.instrument == REFLECTED, FADING * np.clip(agree - 1, 0, 1), 0)
    weight = credit - ours.against - theirs.against
    weight = np.maximum(weight, np.minimum(weight + leniency, 0))
    weight = np.where(np.minimum(ours.against, theirs.against) < CLEAR_MISS, np.maximum(weight, 0), weight)
    contained = (ours.found | np.isnan(first.waves)).all(axis=1) | (theirs.found | np.isnan(second.waves)).all(axis=1)
    return Likeness(np.where(contained, credit, weight), ours, theirs)


def _directions(views: Views, found: Bools) -> Floats:
    """How many directions the found marks lie in, since a mark's overtones add nothing to it."""
    turns = np.angle(views.waves[:, :, None] * views.waves[:, None].conj())
    repeats = np.tril(found[:, None] & (np.abs(np.sin(turns)) < 0.015), -1).any(axis=2)
    return np.asarray(np.where(found & ~repeats, 1 - views.spurious, 0).sum(axis=1))


def _excuse(own: Views, laid: Waves, other: Views) -> Floats:
    """`laid` are the marks of `own` as they would lie in `other`."""
    low, high = np.log(other.band.T[..., None])
    place = np.nan_to_num((np.log(np.abs(laid)) - low) / (high - low))
    last = other.faintest.shape[1] - 1
    faintest = np.take_along_axis(other.faintest, np.rint(place * last).clip(0, last).astype(int), axis=1)
    # Clipping and JPEG weaken marks and noise alike, so a scan's own marks also tell how well it sees.
    expected = np.log(own.ratio) + (other.clearness - own.clearness)[:, None]
    too_faint = np.maximum(
        ndtr(np.log(faintest / own.strength) / STRENGTH_SCATTER), ndtr((np.log(FOUND_RATIO) - expected) / RATIO_SCATTER)
    )
    finest = np.fmax.reduce(np.abs(other.waves), axis=1, initial=1 / BLURRED_STEP_MM)[:, None]
    too_faint = np.maximum(too_faint, 0.6 * (np.abs(laid) > finest))
    nearly = (other.instrument[:, None] == REFLECTED) & (squared_gaps(laid, other.waves).min(axis=-1) < NEARLY**2)
    too_faint = np.maximum(too_faint, 0.7 * nearly)
    missed = other.misses[:, None] + (1 - other.misses[:, None]) * too_faint
    reach = 5 * np.sqrt(2 * own.variance)
    unseen = (
        np.isnan(laid)
        | (own.instrument != other.instrument)[:, None]
        | (place < 0)
        | (place > 1)
        | (squared_gaps(laid, other.unsure).min(axis=-1) <= reach**2)
        | (np.abs(laid.real) < other.blind[:, :1])
        | (np.abs(laid.imag) < other.blind[:, 1:])
    )
    return np.where(unseen, 1, own.spurious + (1 - own.spurious) * missed)
