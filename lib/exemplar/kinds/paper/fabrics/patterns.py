"""Learn each lot's patterns from its readings: one, or one a side where the two faces show different marks."""

from dataclasses import replace

import numpy as np

from exemplar.kinds.paper.fabrics.lattice import complete_lattices
from exemplar.kinds.paper.fabrics.recurring import Background, Readings, recurring
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, runs
from exemplar.kinds.paper.marks.differences import differ
from exemplar.kinds.paper.marks.noise import Noise, fabric_density, radii
from exemplar.kinds.paper.marks.overlay import Overlay, Patterns, clarity, overlay, relative_score, stack
from exemplar.kinds.paper.marks.pose import Pose
from exemplar.kinds.paper.marks.sheets import Light

MOST_PATTERNS = 4  # a lot and light
LEAST_SHARE = 0.1  # of a lot's readings; a smaller group is taken for strays
FIRST_READINGS = 8  # the richest, from which a pattern is sketched
STRAY_SCORE = 5.0  # by which a similar fabric must explain a reading better for it to be left out
BOTH_SIDES_LIKELY = 6  # sensor readings or transmitted scans, laid at random


def find_patterns(readings: Readings, background: Background) -> Patterns:
    """At least one pattern for each lot and light, in that order. What one lot gets depends on no other."""
    readings = replace(readings, group=runs(readings.group)[2])
    sizes = np.bincount(readings.group)
    found, groups, members = [], [], []
    left = readings
    for _ in range(MOST_PATTERNS):
        patterns, joined = _grow(left, background)
        starts, _, place = runs(left.group)
        found.append(patterns)
        groups.append(left.group[starts])
        members.append(np.bincount(place, joined))
        rest = np.bincount(place, ~joined)[place]
        left = left[~joined & (rest > LEAST_SHARE * sizes[left.group])]
        if not len(left):
            break
    group, count = np.concatenate(groups), np.concatenate(members)
    order = np.lexsort((-count, group))
    patterns, group, count = stack(found)[order], group[order], count[order]
    kept = np.append(True, np.diff(group) > 0) | (count > LEAST_SHARE * sizes[group])
    kept[kept] = _distinct(patterns[kept], group[kept], background.noise)

    # Growing is strict, to keep sides apart. Now each reading that fits tolerably joins the pattern that it fits best.
    row, laid = best_patterns(readings, patterns[kept], background.noise)
    fits = laid.score > relative_score(laid) - STRAY_SCORE
    fits |= (np.bincount(readings.group, fits) == 0)[readings.group]
    chosen = np.flatnonzero(fits)[np.argsort(row[fits], kind="stable")]
    patterns = recurring(_as_laid(replace(readings, group=row)[chosen], laid.pose[chosen]), background)
    group = readings.group[chosen[runs(row[chosen])[0]]]
    one_sided = _one_sided(readings) & (np.bincount(group) == 1)
    return complete_lattices(replace(patterns, one_sided=one_sided[group]))


def best_patterns(readings: Readings, patterns: Patterns, noise: Noise) -> tuple[Ints, Overlay]:
    """For each reading, the row of the best pattern of its own lot and light, and how it lies on that."""
    keys, wanted = (len(Light) * each.lot + each.light for each in (patterns, readings))
    first = np.searchsorted(keys, wanted)
    counts = np.searchsorted(keys, wanted, side="right") - first
    reading, starts = np.arange(len(readings)).repeat(counts), counts.cumsum() - counts
    row = np.arange(len(reading)) - (starts - first)[reading]
    laid = overlay(readings[reading], patterns[row], noise)
    best = np.lexsort((-laid.score, reading))[starts]
    return row[best], laid[best]


def _grow(readings: Readings, background: Background) -> tuple[Patterns, Bools]:
    """From each group's richest reading, gather those that fit it better than they would fit a similar fabric."""
    starts, _, place = runs(readings.group)
    radius = radii(readings.marks)
    fabric, floc = fabric_density(radius), background.noise.floc_at(radius, readings.scanned[:, None])
    richness = (~np.isnan(readings.marks) * clarity(readings, readings) * fabric / (fabric + floc)).sum(axis=1)
    by_richness = np.lexsort((-richness.round(9), place))
    seeds, richest = by_richness[starts], np.sort(by_richness[np.arange(len(place)) - starts[place] < FIRST_READINGS])
    patterns = recurring(readings[seeds], background, least_odds=0.1)
    for rows in (richest, np.arange(len(place))):
        tried, own = readings[rows], place[rows]
        laid = overlay(tried, patterns[own], background.noise)
        members = (laid.score > np.maximum(relative_score(laid), 0)) & (tried.side == readings.side[seeds][own])
        members[np.searchsorted(rows, seeds)] |= np.bincount(own, members) == 0
        patterns = recurring(_as_laid(tried[members], laid.pose[members]), background)
    return patterns, members


def _as_laid(readings: Readings, pose: Pose) -> Readings:
    """The readings in one frame for each group: that of their mean size, and of their usual turn."""
    starts, sizes, place = runs(readings.group)
    scale, skew = (
        np.add.reduceat(pose.scale, starts) / sizes,
        (np.add.reduceat(pose.skew, starts) / sizes).astype(complex),
    )
    turn = pose.turn[np.lexsort((pose.turn, place))[starts + (sizes - 1) // 2]]
    mean = replace(pose[starts], mirrored=np.zeros(len(starts), dtype=bool), turn=turn, scale=scale, skew=skew)
    marks: Waves = mean[place].undo(pose.apply(readings.marks))
    return replace(readings, marks=marks)


def _distinct(patterns: Patterns, group: Ints, noise: Noise) -> Bools:
    """Which patterns are known to differ from all the earlier ones of their group."""
    later = np.concatenate([np.flatnonzero(group[lag:] == group[:-lag]) + lag for lag in range(1, MOST_PATTERNS)])
    earlier = np.concatenate([np.flatnonzero(group[lag:] == group[:-lag]) for lag in range(1, MOST_PATTERNS)])
    distinct = np.ones(len(group), dtype=bool)
    if len(later):
        differs, shared = differ(patterns[later], patterns[earlier], noise)
        # Readings that merely missed the same marks are no second side: each must have a mark that the other lacks.
        counts = patterns.seen.sum(axis=1)
        distinct[later[~differs | (shared >= np.minimum(counts[later], counts[earlier]))]] = False
    return distinct


def _one_sided(readings: Readings) -> Bools:
    """For each group, whether all its readings may be of one side. People scan the printed face, however often."""
    starts, sizes, _ = runs(readings.group)
    least, most = np.minimum.reduceat(readings.side, starts), np.maximum.reduceat(readings.side, starts)
    at_random = (most == 0) & (sizes >= BOTH_SIDES_LIKELY) & (readings.light[starts] != Light.REFLECTED)
    return (least == most) & ~at_random
