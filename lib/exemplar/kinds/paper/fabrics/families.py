"""Which lots were made on one fabric."""

import numpy as np

from exemplar.kinds.paper.marks.align import Bools, Ints
from exemplar.kinds.paper.marks.differences import differ
from exemplar.kinds.paper.marks.noise import Noise
from exemplar.kinds.paper.marks.overlay import Patterns, other_surface

FEWEST_SHARED = 3  # marks
CELL = 0.006  # of a frequency; a mark is sought in its own cell and the two beside it
CELLS = 900
ROWS, PAIRS = 512, 2000  # at a time


def same_fabric(patterns: Patterns, new: Bools, noise: Noise) -> Ints:
    """(n, 2): pairs of lots that share several marks and are not known to differ. One of each has a `new` pattern."""
    row, column = np.nonzero(patterns.seen)
    cell = np.clip(np.log(np.abs(patterns.marks[row, column]) / 8) / CELL, 1, CELLS - 2).astype(np.intp)
    used, place = np.unique([cell - 1, cell, cell + 1], return_inverse=True)
    own, around = np.zeros((2, len(patterns), len(used)), dtype=np.float32)
    np.add.at(own, (row, place[1]), 1)
    around[row, place] = 1
    counts = own.sum(axis=1)
    needed = np.maximum(FEWEST_SHARED, 0.7 * counts)

    # No pose changes the length of a mark by much, so lengths alone rule out nearly all pairs.
    found = [np.empty((0, 2), dtype=np.intp)]
    for start in range(0, new.sum(), ROWS):
        rows = np.flatnonzero(new)[start : start + ROWS]
        likely = (own[rows] @ around.T >= needed[rows, None]) | (around[rows] @ own.T >= needed)
        one, other = np.nonzero(likely & (patterns.lot[rows, None] != patterns.lot))
        comparable = ~other_surface(patterns.light[rows[one]], patterns.light[other])
        found.append(np.sort(np.column_stack([rows[one], other])[comparable], axis=1))
    pairs = np.unique(np.concatenate(found), axis=0)
    alike = np.zeros(len(pairs), dtype=bool)
    for start in range(0, len(pairs), PAIRS):
        one, other = pairs[start : start + PAIRS].T
        differs, shared = differ(patterns[one], patterns[other], noise)
        needed = np.maximum(FEWEST_SHARED, np.minimum(counts[one], counts[other]) / 2)
        alike[start : start + PAIRS] = ~differs & (shared >= needed)
    return patterns.lot[pairs[alike]]
