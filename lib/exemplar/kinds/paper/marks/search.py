"""A shortlist of patterns for a sheet, so that only those need to be scored in full."""

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Ints
from exemplar.kinds.paper.marks.overlay import (
    INSTRUMENT_ERROR,
    TURN_COST,
    Noise,
    Patterns,
    chances,
    fabric_density,
    unseen_share,
)
from exemplar.kinds.paper.marks.sheets import Sheets

SHORTLIST = 64
VOTE_REACH = 3.5  # standard deviations; generous, because shrinkage moves all the marks of a sheet together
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
        self.angle = (np.angle(marks) % np.pi / np.pi).astype(np.float32)  # in half turns
        self.variance = patterns.variance[self.row, column].astype(np.float32)
        self.log_peak = np.log(chance / (1 - chance) / (2 * np.pi)).astype(np.float32)
        self.typical_variance = float(np.median(self.variance)) if len(row) else 0.0
        self._priors: dict[bool, tuple[Floats, Floats]] = {}

    def shortlist(self, sheet: Sheets, noise: Noise) -> Ints:
        """The rows of the patterns that most of one sheet's marks vote for. A vote is about its share of the score."""
        count = len(self.patterns)
        if count <= SHORTLIST:
            return np.arange(count)
        scanned = bool(sheet.scanned[0])
        totals, unseen = self._prior(sheet)
        square, turned = np.zeros((2, count)), []
        for mark, variance in zip(sheet.marks[0], noise.variance(sheet)[0], strict=True):
            radius, angle = float(abs(mark)), float(np.angle(mark) % np.pi / np.pi)
            variance += scanned * (INSTRUMENT_ERROR * radius) ** 2
            reach = VOTE_REACH * np.sqrt(variance + self.typical_variance)
            ring = slice(*np.searchsorted(self.radius, [radius - reach, radius + reach]))
            if ring.start == ring.stop:
                continue
            rows, spread = self.row[ring], self.variance[ring] + np.float32(variance)
            floc, fabric = float(noise.floc_at(np.array(radius), scanned)), float(fabric_density(np.array(radius)))
            votes = self.log_peak[ring] - np.log(spread * (floc + fabric * unseen[rows]).astype(np.float32))
            votes -= (self.radius[ring] - radius).astype(np.float32) ** 2 / (2 * spread)
            turning = self.patterns.scanned[rows] | scanned
            for face, turn in enumerate((self.angle[ring] - angle, self.angle[ring] + angle)):
                if not scanned:
                    aside = (turn - np.rint(turn)) ** 2 * (np.pi * radius) ** 2 / (2 * spread)
                    square[face] += np.bincount(rows, np.maximum(votes - aside, 0) * ~turning, count)
                if turning.any():
                    turned.append((2 * rows[turning] + face, turn[turning], np.maximum(votes[turning], 0)))
        best = square.max(axis=0)
        if turned:
            faces, turns, votes = map(np.concatenate, zip(*turned, strict=True))
            best = np.maximum(best, _best_turn(faces, turns, votes, count))
        return np.sort(np.argpartition(-(totals + best), SHORTLIST)[:SHORTLIST])

    def _prior(self, sheet: Sheets) -> tuple[Floats, Floats]:
        """Each pattern's score if none of its marks showed, and its share of unseen marks."""
        scanned = bool(sheet.scanned[0])
        if scanned not in self._priors:
            band = np.array([[0.0, np.inf]]) if scanned else sheet.band
            missing = np.log1p(-chances(self.patterns, band, sheet.scanned)).sum(axis=1)
            unseen = unseen_share(self.patterns, sheet.scanned)
            # Marks that no vote explains cost more where the references leave less room for them.
            prior = missing + 2 * np.log(unseen + 0.05) - TURN_COST * (self.patterns.scanned | scanned)
            self._priors[scanned] = prior, unseen
        return self._priors[scanned]


def _best_turn(faces: Ints, turns: NDArray[np.float32], votes: NDArray[np.float32], count: int) -> Floats:
    """For each pattern, the most votes that fall on one face and within two neighbouring cells of turn."""
    cells = faces * TURN_CELLS + np.floor(turns * TURN_CELLS).astype(np.intp) % TURN_CELLS
    following = np.where(cells % TURN_CELLS == TURN_CELLS - 1, cells + 1 - TURN_CELLS, cells + 1)
    tally = np.zeros(2 * count * TURN_CELLS, dtype=np.float32)
    np.add.at(tally, cells, votes)
    best = np.zeros(count, dtype=np.float32)
    np.maximum.at(best, faces // 2, tally[cells] + tally[following])
    return best.astype(float)
