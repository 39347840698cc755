"""Learn a lot's patterns from its readings: one, or one a side where twin wires left different marks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, agreement, both_faces, squared_gaps
from exemplar.kinds.paper.marks.differences import differ
from exemplar.kinds.paper.marks.overlay import REACH, Noise, Patterns, fabric_density, overlay, relative_score, within
from exemplar.kinds.paper.marks.sheets import Sheets, pad

MOST_PATTERNS = 4  # a lot and instrument
MOST_MARKS = 16  # a pattern
LEAST_SHARE = 0.1  # of a lot's readings; a smaller group is taken for strays
LEAST_ODDS = 3.0  # that a mark is the fabric's and not floc noise
SEEDS = 6
STRAY_SCORE = 5.0  # by which a similar fabric must explain a reading better for it to be left out
LATTICE_SUPPORT = 30.0  # how much likelier a real mark than noise is the sum or difference of two others

# The density of fabric marks at some sensor marks, as the rest of the collection suggests it.
Familiarity = Callable[[Waves], Floats]


def find_patterns(sheets: Sheets, specimens: Ints, noise: Noise, familiar: Familiarity) -> list[Patterns]:
    """The patterns of one lot's readings by one kind of instrument, a row each. There is always at least one."""
    if len(sheets) == 1:
        return [_recurring(sheets, specimens, noise, familiar)]
    found: list[Patterns] = []
    left, fewest = np.arange(len(sheets)), LEAST_SHARE * len(sheets)
    for _ in range(MOST_PATTERNS):
        pattern, members = _grow(sheets[left], specimens[left], noise, familiar)
        if not found or (members.sum() > fewest and differ(pattern, stack(found))[0].all()):
            found.append(pattern)
        left = left[~members]
        if len(left) <= fewest:
            break
    if len(found) == 1 and members.all():
        return found
    # Growing is strict, to keep sides apart. Now each reading that fits tolerably joins the pattern that it fits best.
    overlays = [overlay(sheets, pattern, noise) for pattern in found]
    best = np.argmax([laid.score for laid in overlays], axis=0)
    for number, laid in enumerate(overlays):
        members = (best == number) & (laid.score > relative_score(laid) - STRAY_SCORE)
        if members.any():
            found[number] = _recurring(replace(sheets, marks=laid.marks)[members], specimens[members], noise, familiar)
    return found


def _grow(sheets: Sheets, specimens: Ints, noise: Noise, familiar: Familiarity) -> tuple[Patterns, Bools]:
    """From the most typical reading, gather those that fit it better than they would fit a similar fabric."""
    seed = _most_typical(sheets, noise)
    pattern = _recurring(sheets[[seed]], specimens[[seed]], noise, familiar, least_odds=0)
    members, before = np.zeros(len(sheets), dtype=bool), sheets.marks
    for _ in range(3):
        laid = overlay(sheets, pattern, noise)
        now = laid.score > np.maximum(relative_score(laid), 0)
        now[seed] |= not now.any()
        if (now == members).all() and not (np.abs(laid.marks - before) > 0.05).any():
            break
        members, before = now, laid.marks
        pattern = _recurring(replace(sheets, marks=laid.marks)[members], specimens[members], noise, familiar)
    return pattern, members


def _most_typical(sheets: Sheets, noise: Noise) -> int:
    """Among the readings richest in marks too fine for floc, the one that agrees most with the others."""
    radius = np.abs(sheets.marks)
    fabric = fabric_density(radius)
    richness = np.nansum(fabric / (fabric + noise.floc_at(radius, sheets.scanned[:, None])), axis=1)
    seeds = np.argsort(-richness, kind="stable")[:SEEDS]
    if len(sheets) < 3:
        return int(seeds[0])
    others = sheets[np.tile(np.arange(len(sheets))[:: 1 + len(sheets) // 16], len(seeds))]
    targets = sheets.marks[seeds].repeat(len(others) // len(seeds), axis=0)
    reach = REACH * np.sqrt(2 * noise.variance(others))
    agreed = agreement(both_faces(others.marks, targets, reach, others.scanned), targets, reach).max(axis=0)
    return int(seeds[agreed.reshape(len(seeds), -1).sum(axis=1).argmax()])


def _recurring(
    laid: Sheets, specimens: Ints, noise: Noise, familiar: Familiarity, *, least_odds: float = LEAST_ODDS
) -> Patterns:
    """The marks that aligned readings share more often than floc noise would."""
    scanned = bool(laid.scanned[0])
    row, column = np.nonzero(~np.isnan(laid.marks))
    marks, variance = laid.marks[row, column], noise.variance(laid)[row, column]
    reach = REACH**2 * variance[:, None]
    near = squared_gaps(marks, marks) <= 1.5 * reach
    crowd = near.sum(axis=1) - np.arange(len(marks)) / (len(marks) + 1)
    peaks = np.flatnonzero((near * crowd).max(axis=1, initial=0) <= crowd)
    near = near[peaks]
    for _ in range(2):
        centres = np.sqrt((near * marks**2).sum(axis=1) / np.maximum(near.sum(axis=1), 1))
        near = squared_gaps(centres, marks) <= reach[peaks]
    shown = near.sum(axis=1)

    # Two readings of one specimen can share their floc, so only distinct specimens count as recurrence.
    holds = np.unique(specimens)[:, None] == specimens[row]
    total, recurred = len(holds), np.maximum((near @ holds.T).sum(axis=1), 1)
    radius = np.abs(centres)
    floc = noise.floc_at(radius, scanned)
    by_chance = total * floc * np.pi * reach[peaks, 0]
    log_factorials = np.log(np.maximum(np.arange(total), 1)).cumsum()
    log_floc = np.log(total * floc) + (recurred - 1) * np.log(by_chance) - by_chance - log_factorials[recurred - 1]
    prior = fabric_density(radius) + (0 if scanned else familiar(centres))
    odds = np.exp(np.minimum(np.log(4 * prior * recurred / (total + 1) ** 2) - log_floc, 50))
    odds = np.where(_on_lattice(centres, odds > 0.5), LATTICE_SUPPORT * odds, odds)

    # Before any reading: a scan shows its strong marks nearly always, and a sensor's floc crowds out about a third.
    faint = 2 * (near & laid.faint[row, column]).sum(axis=1) > shown
    hits, misses = np.where(faint, 0.5, 3 if scanned else 1), np.where(faint, 1.5, 1)
    chance = (np.minimum(shown, len(laid)) + hits) / (len(laid) + hits + misses) * odds / (1 + odds)
    kept = np.flatnonzero((odds > least_odds) & (shown > 0))
    kept = kept[np.argsort(-chance[kept], kind="stable")][:MOST_MARKS]
    kept = kept[~np.tril(squared_gaps(centres[kept], centres[kept]) <= reach[peaks[kept]], -1).any(axis=1)]
    return Patterns(
        marks=pad([centres[kept]], complex(np.nan)),
        variance=pad([(near @ variance)[kept] / (shown * recurred)[kept]], 1.0),
        chance=pad([chance[kept]], 0.0),
        seen=pad([np.ones(len(kept), dtype=bool)], False),
        band=np.median(laid.band, axis=0, keepdims=True) if scanned else _widest(laid.band),
        scanned=np.array([scanned]),
        specimens=np.array([total]),
        lot=np.array([0]),
    )


def _widest(bands: Floats) -> Floats:
    return np.array([[bands[:, 0].min(), bands[:, 1].max()]])


def _sums(marks: Waves) -> tuple[Waves, Ints, Ints]:
    """The sum and the difference of each pair, and the pair's indices."""
    first, second = np.nonzero(~np.eye(len(marks), dtype=bool))
    return marks[first] + np.where(first < second, 1, -1) * marks[second], first, second


def _on_lattice(marks: Waves, likely: Bools) -> Bools:
    """Which likely marks are the sum or difference of two others: a woven fabric's marks are, and floc is not."""
    found = np.zeros(len(marks), dtype=bool)
    found[likely] = (squared_gaps(marks[likely], _sums(marks[likely])[0]) <= 1.6**2).any(axis=1)
    return found


def complete_lattice(pattern: Patterns) -> Patterns:
    """Add the sums and differences of a pattern's marks that its few sensor readings may well have missed."""
    if pattern.scanned[0] or pattern.specimens[0] > 4 or not 1 < pattern.seen.sum() < 6:
        return pattern
    marks, variance, chance = pattern.marks[0], pattern.variance[0], pattern.chance[0]
    for _ in range(2):  # the weave mark and a give b, and then a + b
        sums, first, second = _sums(marks)
        likely = np.minimum(np.minimum(chance[first], chance[second]) * 0.6, 0.8 / (pattern.specimens[0] + 1))
        new = within(sums[None], pattern.band)[0] & (np.abs(sums) > 60) & (squared_gaps(sums, marks) > 9).all(axis=1)
        new &= ~np.tril((squared_gaps(sums, sums) <= 9) & new, -1).any(axis=1)
        new &= new.cumsum() <= 2
        marks, chance = np.append(marks, sums[new]), np.append(chance, likely[new])
        variance = np.append(variance, (variance[first] + variance[second])[new])
    seen = np.arange(len(marks)) < pattern.marks.shape[1]
    return replace(pattern, marks=marks[None], variance=variance[None], chance=chance[None], seen=seen[None])


def stack(patterns: Sequence[Patterns]) -> Patterns:
    fills = {"marks": complex(np.nan), "variance": 1.0, "chance": 0.0, "seen": False}
    return Patterns(
        **{
            name: pad([row for each in patterns for row in getattr(each, name)], fills[name])
            if name in fills
            else np.concatenate([getattr(each, name) for each in patterns])
            for name in vars(patterns[0])
        }
    )
