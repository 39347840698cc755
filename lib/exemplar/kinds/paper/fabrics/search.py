"""The patterns that a sheet is likeliest to have, so that only those need to be scored in full."""

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Ints
from exemplar.kinds.paper.marks.noise import INSTRUMENT_ERROR, Noise, fabric_density
from exemplar.kinds.paper.marks.overlay import Patterns, unseen_share
from exemplar.kinds.paper.marks.pose import REACH
from exemplar.kinds.paper.marks.sheets import Sheets

LIKELIEST = 96
TURN_CELLS = 90


class MarkIndex:
    """Every pattern's marks in order of frequency, which neither turning nor mirroring changes."""

    def __init__(self, patterns: Patterns) -> None:
        self.patterns = patterns
        row, column = np.nonzero(patterns.chance)
        order = np.argsort(np.abs(patterns.marks[row, column]))
        self.row, column = row[order], column[order]
        marks, chance = patterns.marks[self.row, column], patterns.chance[self.row, column]
        self.radius = np.abs(marks)
        self.angle = np.angle(marks) % np.pi / np.pi  # in half turns
        self.variance = patterns.variance[self.row, column]
        self.log_peak = np.log(chance / (1 - chance) / (2 * np.pi))
        self.typical_variance = float(np.median(self.variance)) if len(row) else 0.0
        self.missing = np.log1p(-patterns.chance).sum(axis=1)  # the score if no mark showed

    def likeliest(self, sheet: Sheets, noise: Noise) -> Ints:
        """The rows of the patterns that most of one sheet's marks vote for. A vote is about its share of the score."""
        count = len(self.patterns)
        if count <= LIKELIEST:
            return np.arange(count)
        scanned, present = bool(sheet.scanned[0]), ~np.isnan(sheet.marks[0])
        radius, angle = np.abs(sheet.marks[0, present]), np.angle(sheet.marks[0, present]) % np.pi / np.pi
        variance = sheet.variance[0, present] + (noise.shrinkage**2 + scanned * INSTRUMENT_ERROR**2) * radius**2
        reach = REACH * np.sqrt(variance + self.typical_variance)
        first, last = np.searchsorted(self.radius, [radius - reach, radius + reach])
        mark = np.arange(len(radius)).repeat(last - first)
        ring = np.arange(len(mark)) + (last - (last - first).cumsum())[mark]

        rows, spread, unseen = (
            self.row[ring],
            self.variance[ring] + variance[mark],
            unseen_share(self.patterns, sheet.light),
        )
        by_chance = noise.floc_at(radius, scanned)[mark] + fabric_density(radius)[mark] * unseen[rows]
        votes = (
            self.log_peak[ring] - np.log(spread * by_chance) - (self.radius[ring] - radius[mark]) ** 2 / (2 * spread)
        )
        turns = np.array([self.angle[ring] - angle[mark], self.angle[ring] + angle[mark]])
        tally = _tally(rows, turns, np.maximum(votes, 0), (np.pi * radius[mark]) ** 2 / (2 * spread), count)
        # Marks that no vote explains cost more where the references leave less room for them.
        tally += self.missing + 2 * np.log(unseen + 0.05)
        return np.sort(np.argpartition(-tally, LIKELIEST)[:LIKELIEST])


def _tally(rows: Ints, turns: Floats, votes: Floats, steepness: Floats, count: int) -> Floats:
    """For each pattern, the votes for its best face and turn. A vote falls as it lies farther from that."""
    best = np.zeros(count)
    for turn in turns:
        cells = rows * TURN_CELLS + np.floor(turn * TURN_CELLS).astype(np.intp) % TURN_CELLS
        following = np.where(cells % TURN_CELLS == TURN_CELLS - 1, cells + 1 - TURN_CELLS, cells + 1)
        cast = np.zeros(count * TURN_CELLS, dtype=np.float32)
        np.add.at(cast, cells, votes.astype(np.float32))
        near, most, rough = cast[cells] + cast[following], np.zeros(count, dtype=np.float32), np.zeros(count)
        np.maximum.at(most, rows, near)
        leading = near == most[rows]
        rough[rows[leading]] = cells[leading] % TURN_CELLS + 1
        aside = turn - rough[rows] / TURN_CELLS
        aside -= np.rint(aside)
        pull = (np.abs(aside) <= 1 / TURN_CELLS) * votes
        aside -= (np.bincount(rows, pull * aside, count) / np.maximum(np.bincount(rows, pull, count), 1e-9))[rows]
        best = np.maximum(best, np.bincount(rows, np.maximum(votes - steepness * aside**2, 0), count))
    return best
