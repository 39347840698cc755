"""Whether the references show that two patterns come from different fabrics."""

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, squared_gaps
from exemplar.kinds.paper.marks.noise import INSTRUMENT_ERROR, Noise, radii
from exemplar.kinds.paper.marks.overlay import Patterns, chances, other_surface
from exemplar.kinds.paper.marks.pose import REACH, lay
from exemplar.kinds.paper.marks.sheets import bias_variance

DRIFT = 0.003  # of a mark's frequency between lots made on one fabric, as shrinkage varies
UNEVEN_DRIFT = 0.002  # by which each mark moves alone
MOVED = 2.5  # extra evidence from two unpaired marks within a few bins, which is how a similar fabric differs
MOVED_BINS = 10.0
MOST_FROM_ONE = 6.0  # no single mark is trusted further
KNOWN = 4.0  # the evidence, as a log likelihood ratio, at which patterns are known to differ


def differ(one: Patterns, others: Patterns, noise: Noise) -> tuple[Bools, Ints]:
    """Row for row, whether the patterns are known to differ, and how many marks they share. `one` may have one row.

    A mark that a pattern lacks counts by how unlikely its readings were to miss it, and a pattern with only the weave
    mark, or none, is not known to differ from anything.
    """
    marks, theirs = (np.where(each.seen, each.marks, np.nan) for each in (one, others))
    turning = one.scanned | others.scanned
    sampling = noise.shrinkage**2 * (1 / one.specimens + 1 / others.specimens)
    shrinkage = np.sqrt(DRIFT**2 + sampling + INSTRUMENT_ERROR**2 * turning)
    own = one.variance + (UNEVEN_DRIFT * radii(marks)) ** 2 + bias_variance(one, others)
    pose = lay(marks, theirs, own, others.variance, shrinkage=shrinkage, square=~turning, edge=one.rich & others.rich)
    gaps, variance = squared_gaps(pose.apply(marks), theirs), own[:, :, None] + others.variance[:, None, :]

    lacked, lacks = _missed(one, others), _missed(others, one)
    unpaired = lacked[:, :, None] + lacks[:, None, :]
    cost = np.minimum(gaps / (2 * variance) - 0.5, unpaired + MOVED)
    paired = (gaps <= MOVED_BINS**2) & (gaps <= gaps.min(axis=1, keepdims=True))
    paired &= gaps <= gaps.min(axis=2, keepdims=True)
    evidence = lacked.sum(axis=1) + lacks.sum(axis=1) + np.where(paired, cost - unpaired, 0).sum(axis=(1, 2))
    shared = (gaps <= REACH**2 * variance).any(axis=2).sum(axis=1)
    return evidence + pose.strain / 2 > _limit(one, others), shared


def _limit(one: Patterns, others: Patterns) -> Floats:
    """The evidence needed. A scan's many marks include weak ones that come and go, so it grows with their number."""
    own, theirs = one.seen.sum(axis=1), others.seen.sum(axis=1)
    comparable = (own > 1) & (theirs > 1) & ~other_surface(one.light, others.light)
    return np.where(comparable, KNOWN * np.maximum(1, (own + theirs) / 12), np.inf)


def _missed(having: Patterns, lacking: Patterns) -> Floats:
    """Minus the log probability that all the readings of `lacking` missed each mark of `having`."""
    chance = chances(having, lacking) * having.seen
    # Another instrument may not see a mark however often it tries, and one sensor reading's mark may be floc.
    trusted = (having.light == lacking.light) & (having.scanned | (having.specimens > 1))
    most = np.where(trusted, MOST_FROM_ONE, MOST_FROM_ONE / 3)[:, None] * chance
    return np.minimum(-lacking.specimens[:, None] * np.log1p(-chance), most)
