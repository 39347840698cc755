"""A woven fabric's marks lie on a lattice: the sum or difference of two is a third."""

from dataclasses import replace

import numpy as np

from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, squared_gaps
from exemplar.kinds.paper.marks.overlay import Patterns, stack, within

ON_LATTICE = 1.6  # bins
DISTINCT = 3.0  # bins from every other mark, for an implied one
FEW_SPECIMENS = 4  # sensor readings, which may all have missed a mark
SHORTEST = 60.0  # bins; among the floc below this, an implied mark would be met by chance


def on_lattice(marks: Waves) -> Bools:
    """Which marks are the sum or difference of two others in their row, as floc is not."""
    return squared_gaps(marks, _sums(marks)[0]).min(axis=2, initial=np.inf) <= ON_LATTICE**2


def complete_lattices(patterns: Patterns) -> Patterns:
    """With the marks that each pattern's lattice implies and that its few sensor readings may well have missed.

    A scan gets none: it may faintly show the other face's lattice too, which would then pass for its own.
    """
    lengths = patterns.seen.sum(axis=1)
    few = ~patterns.scanned & (patterns.specimens <= FEW_SPECIMENS) & (lengths > 1) & (lengths < 6)
    if not few.any():
        return patterns
    completed = _with_sums(_with_sums(stack([patterns[few]])))  # the weave mark and a give b, and then a + b
    return stack([patterns[~few], completed])[np.argsort(np.argsort(few, kind="stable"))]


def _with_sums(patterns: Patterns) -> Patterns:
    """Adds the two likeliest sums or differences."""
    sums, first, second = _sums(patterns.marks)
    chance = np.minimum(patterns.chance[:, first], patterns.chance[:, second])
    chance = np.minimum(0.6 * chance, 0.8 / (patterns.specimens[:, None] + 1))
    new = within(sums, patterns.band) & (np.abs(sums) > SHORTEST)
    new &= (squared_gaps(sums, patterns.marks) > DISTINCT**2).all(axis=2)
    new &= ~np.tril((squared_gaps(sums, sums) <= DISTINCT**2) & new[:, None, :], -1).any(axis=2)
    order = np.argsort(-(chance * new).round(9), axis=1, kind="stable")[:, :2]
    added = {
        "marks": np.where(new, sums, np.nan),
        "variance": patterns.variance[:, first] + patterns.variance[:, second],
        "chance": chance * new,
        "strength": np.zeros(new.shape),
        "seen": np.zeros(new.shape, dtype=bool),
    }
    joined = {
        name: np.hstack([getattr(patterns, name), np.take_along_axis(each, order, 1)]) for name, each in added.items()
    }
    return stack([replace(patterns, **joined)])


def _sums(marks: Waves) -> tuple[Waves, Ints, Ints]:
    """The sum and the difference of each pair in a row, and the pair's indices."""
    first, second = np.nonzero(~np.eye(marks.shape[-1], dtype=bool))
    return marks[:, first] + np.where(first < second, 1, -1) * marks[:, second], first, second
