"""How much likelier a sheet's marks are if it has a given pattern than if it has an arbitrary one.

A sheet shows each mark of its pattern with some chance, a little displaced, among floc noise and marks that the
references happened to miss. A mark counts for more the less often noise falls where it lies.
"""

from dataclasses import dataclass

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, both_faces, squared_gaps
from exemplar.kinds.paper.marks.sheets import Rows, Sheets

RADII = np.geomspace(8, 1024, 64)  # bins
# Floc peaks a square bin in one sensor reading. This law follows the twelve published readings.
USUAL_FLOC = 2.5e-3 * np.minimum(1.2, (RADII / 42) ** -5.3)
USUAL_SPREAD = 0.003
INSTRUMENT_ERROR = 0.002  # between the scales of a scanner and a sensor
APART = 1.5  # bins: a mark nearer than this never speaks against a pattern, however precise both are
FABRIC_MARKS = 3.0  # that a reading shows
REACH = 3.5  # standard deviations within which two marks agree
TURN_COST = 5.0  # log of the number of distinct turns, any of which might have fitted by chance


@dataclass(frozen=True)
class Noise:
    """What varies between readings of one lot."""

    floc: Floats  # peaks a square bin in a sensor reading, at RADII
    spread: float  # of a mark between sheets, as a share of its frequency

    def floc_at(self, radius: Floats, scanned: Bools | bool) -> Floats:
        return np.where(scanned, 0.01 * fabric_density(radius), np.interp(radius, RADII, self.floc))

    def variance(self, sheets: Sheets) -> Floats:
        return sheets.variance + (self.spread * radii(sheets.marks)) ** 2


USUAL_NOISE = Noise(USUAL_FLOC, USUAL_SPREAD)


def radii(marks: Waves) -> Floats:
    """Frequencies, with a harmless one for padding."""
    return np.fmax(np.abs(marks), 1)


def fabric_density(radius: Floats) -> Floats:
    """Marks a square bin in a reading of an arbitrary fabric."""
    return 1.3e-4 / np.maximum(1, radius / 128) ** 2


@dataclass(frozen=True)
class Patterns(Rows):
    """The marks that recur on one side of one lot, as one kind of instrument sees them."""

    marks: Waves  # (n, t), padded with NaN
    variance: Floats  # (n, t): of each mark's mean position
    chance: Floats  # (n, t): that a reading shows the mark; 0 for padding
    seen: Bools  # (n, t): False for a mark that only the lattice implies
    band: Floats  # (n, 2)
    scanned: Bools  # (n,)
    specimens: Ints  # (n,): how many it was learned from
    lot: Ints  # (n,)


@dataclass(frozen=True)
class Overlay(Rows):
    """Sheets laid on patterns, row for row, each on its better face."""

    score: Floats  # (n,): the log likelihood ratio
    marks: Waves  # (n, m): the sheet's, as laid
    mirrored: Bools  # (n,): against the measurement
    gaps: Floats  # (n, m, t): squared distances to the pattern's marks
    variance: Floats  # (n, m, t): of each gap, along each axis
    chance: Floats  # (n, t): that this sheet would show each mark
    floc: Floats  # (n, m): the density of noise at each of the sheet's marks
    fabric: Floats  # (n, m): the density of arbitrary fabrics' marks there
    visible: Bools  # (n, m): inside the pattern's band
    unseen: Floats  # (n, 1)
    cost: Floats  # (n,): of the pose, and of the pattern's marks if none showed

    @property
    def close(self) -> Bools:
        """(n, m, t): the pairs that agree."""
        return self.gaps <= REACH**2 * self.variance

    @property
    def stray(self) -> Floats:
        """(n, m): for each mark that the pattern lacks, the probability that it is not floc noise."""
        lacked = self.visible & ~(self.close | (self.gaps <= APART**2)).any(axis=2)
        return np.where(lacked, self.fabric / (self.fabric + self.floc), 0)


def within(marks: Waves, band: Floats) -> Bools:
    radius = np.abs(marks)
    return (radius >= band[:, :1]) & (radius <= band[:, 1:])


def chances(patterns: Patterns, band: Floats, scanned: Bools) -> Floats:
    """That an instrument with this band shows each mark. A sensor has room for only a few of a scan's marks."""
    chance = np.where(within(patterns.marks, band), patterns.chance, 0)
    crowded = np.minimum(0.7, FABRIC_MARKS / np.maximum(chance.sum(axis=1, keepdims=True), 1))
    chance = np.where((patterns.scanned & ~scanned)[:, None], chance * crowded, chance)
    return np.where((scanned & ~patterns.scanned)[:, None], np.minimum(1.3 * chance, 0.85), chance)


def unseen_share(patterns: Patterns, scanned: Bools) -> Floats:
    """The share of a fabric's marks that a new reading shows although its references did not."""
    few = 0.5 / (patterns.specimens + 1.0) ** 1.3 * (2 / np.clip(patterns.seen.sum(axis=1), 2, 4)) ** 2
    return np.maximum(few, np.where(scanned | patterns.scanned, np.where(scanned == patterns.scanned, 0.1, 0.2), 0))


def overlay(sheets: Sheets, patterns: Patterns, noise: Noise) -> Overlay:
    """Either may have a single row, which then meets every row of the other."""
    count = max(len(sheets), len(patterns))
    turning = sheets.scanned | patterns.scanned
    scale_error = INSTRUMENT_ERROR * radii(sheets.marks) * (sheets.scanned != patterns.scanned)[:, None]
    variance = (noise.variance(sheets) + scale_error**2)[:, :, None] + patterns.variance[:, None, :]
    marks = np.broadcast_to(sheets.marks, (count, sheets.marks.shape[1]))
    faces = both_faces(marks, patterns.marks, REACH * np.sqrt(variance.min(axis=2)), turning)
    gaps = squared_gaps(faces, patterns.marks)

    radius = radii(marks)
    floc, fabric = noise.floc_at(radius, sheets.scanned[:, None]), fabric_density(radius)
    floc = floc + fabric * sheets.faint
    visible = within(marks, patterns.band)
    chance = np.broadcast_to(chances(patterns, sheets.band, sheets.scanned), (count, patterns.marks.shape[1]))
    cost = TURN_COST * turning - np.log1p(-chance).sum(axis=1)
    unseen = unseen_share(patterns, sheets.scanned)[:, None]
    shown = (kernel(gaps, variance) * (chance / (1 - chance))[:, None, :]).sum(axis=-1)
    scores = _log_ratio(shown, unseen, floc, fabric, visible) - cost
    better = scores.argmax(axis=0), np.arange(count)
    mirrored = sheets.flipped ^ (better[0] == 1)
    return Overlay(
        scores[better], faces[better], mirrored, gaps[better], variance, chance, floc, fabric, visible, unseen, cost
    )


def relative_score(laid: Overlay, *, kept: Floats | float = 0.3, moved_bins: float = 3.0, new: float = 0.35) -> Floats:
    """The log likelihood ratio for a relative of each pattern: another fabric of the same mill.

    It keeps each of the sheet's marks (m,) with the chance `kept`. Of the others, the share `new` lie anywhere, and the
    rest about `moved_bins` from the pattern's.
    """
    keeps = np.asarray(kept)[..., None]
    close = laid.close
    free = close | ~close.any(axis=1, keepdims=True)  # a mark that showed in its place has not moved as well
    moved = kernel(laid.gaps, laid.variance + moved_bins**2) * free
    density = keeps * kernel(laid.gaps, laid.variance) + (1 - keeps) * (1 - new) * moved
    shown = (density * (laid.chance / (1 - laid.chance))[:, None, :]).sum(axis=-1)
    return _log_ratio(shown, np.maximum(laid.unseen, new), laid.floc, laid.fabric, laid.visible) - laid.cost


def kernel(gaps: Floats, variance: Floats) -> Floats:
    """The density of a displacement in two dimensions: Student's, with 8 degrees of freedom."""
    fall = 1 / (1 + gaps / (8 * variance))
    return np.square(np.square(fall)) * fall / (2 * np.pi * variance)


def _log_ratio(shown: Floats, unseen: Floats, floc: Floats, fabric: Floats, visible: Bools) -> Floats:
    ratio = np.where(visible, (shown + floc + unseen * fabric) / (floc + fabric), 1)
    return np.log(ratio).sum(axis=-1) + FABRIC_MARKS * (1 - unseen[:, 0])
