"""Whether the references show that two patterns come from different fabrics."""

from dataclasses import replace

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, agreement, both_faces, squared_gaps
from exemplar.kinds.paper.marks.overlay import REACH, Patterns, chances, radii

DRIFT = 0.003  # of a mark's frequency between lots made on one fabric, as shrinkage varies
MOVED = 2.5  # extra evidence from two unpaired marks within a few bins, which is how a similar fabric differs
MOVED_BINS = 10.0
MOST_FROM_ONE = 6.0  # no single mark is trusted further
KNOWN = 4.0  # the evidence, as a log likelihood ratio, at which patterns are known to differ


def differ(one: Patterns, others: Patterns) -> tuple[Bools, Ints]:
    """Which of the others are known to differ from one pattern, and how many marks each shares with it.

    A mark that a pattern lacks counts by how unlikely its readings were to miss it, and a pattern with only the weave
    mark, or none, is not known to differ from anything.
    """
    one, others = _as_seen(one), _as_seen(others)
    marks = np.broadcast_to(one.marks, (len(others), one.marks.shape[1]))
    drift = (DRIFT * radii(marks)) ** 2
    variance = (one.variance + drift)[:, :, None] + others.variance[:, None, :]
    reach = REACH * np.sqrt(variance.min(axis=2))
    faces = both_faces(marks, others.marks, reach, one.scanned | others.scanned)
    gaps = squared_gaps(faces, others.marks)

    lacked, lacks = _missed(one, others), _missed(others, one)
    unpaired = lacked[:, :, None] + lacks[:, None, :]
    cost = np.minimum(gaps / (2 * variance) - 0.5, unpaired + MOVED)
    paired = (gaps <= MOVED_BINS**2) & (gaps <= gaps.min(axis=2, keepdims=True))
    paired &= gaps <= gaps.min(axis=3, keepdims=True)
    evidence = lacked.sum(axis=1) + lacks.sum(axis=1) + np.where(paired, cost - unpaired, 0).sum(axis=(2, 3))
    shared = (agreement(faces[..., None], others.marks[:, None, :], reach[..., None]) > 0).sum(axis=2)
    return evidence.min(axis=0) > _limit(one, others), shared.max(axis=0)


def could_be_alike(one: Patterns, others: Patterns) -> Bools:
    """False only for patterns that `differ` would find different, at a fraction of its cost.

    No turn or face brings two marks nearer than the difference of their frequencies, nor, between square readings,
    than that of their heights.
    """
    one, others = _as_seen(one), _as_seen(others)
    radius, square = np.abs(others.marks), ~(one.scanned | others.scanned)[:, None]
    lacked, least = _missed(one, others), np.zeros(len(others))
    for column, (mark, variance) in enumerate(zip(one.marks[0], one.variance[0], strict=True)):
        gaps = np.maximum((radius - abs(mark)) ** 2, square * (np.abs(others.marks.imag) - abs(mark.imag)) ** 2)
        cost = gaps / (2 * (others.variance + variance + (DRIFT * abs(mark)) ** 2)) - 0.5
        least += np.fmin(np.fmin.reduce(cost, axis=1), lacked[:, column])
    return least <= _limit(one, others)


def _limit(one: Patterns, others: Patterns) -> Floats:
    """The evidence needed. A scan's many marks include weak ones that come and go, so it grows with their number."""
    own, theirs = one.seen.sum(), others.seen.sum(axis=1)
    return np.where((own > 1) & (theirs > 1), KNOWN * np.maximum(1, (own + theirs) / 12), np.inf)


def _as_seen(patterns: Patterns) -> Patterns:
    """Without the marks that the lattice only implies, which come last."""
    width = slice(max(1, patterns.seen.sum(axis=1).max()))
    seen = patterns.seen[:, width]
    marks = np.where(seen, patterns.marks[:, width], np.nan)
    return replace(
        patterns, marks=marks, variance=patterns.variance[:, width], chance=patterns.chance[:, width], seen=seen
    )


def _missed(having: Patterns, lacking: Patterns) -> Floats:
    """Minus the log probability that all the readings of `lacking` missed each mark of `having`."""
    chance = chances(having, lacking.band, lacking.scanned)
    # Another instrument may not see a mark however often it tries, and one sensor reading's mark may be floc.
    trusted = (having.scanned == lacking.scanned) & (having.scanned | (having.specimens > 1))
    most = np.where(trusted, MOST_FROM_ONE, MOST_FROM_ONE / 3)[:, None] * chance
    return np.minimum(-lacking.specimens[:, None] * np.log1p(-chance), most)
