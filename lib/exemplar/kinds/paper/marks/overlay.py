"""How much likelier a sheet's marks are if it has a given pattern than if it has an arbitrary one.

A sheet shows each mark of its pattern with some chance, a little displaced, among floc noise and marks that the
references happened to miss. A mark counts for more the less often noise falls where it lies.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Rows, Waves, gather, squared_gaps
from exemplar.kinds.paper.marks.noise import INSTRUMENT_ERROR, Noise, fabric_density, radii
from exemplar.kinds.paper.marks.pose import EDGE_COST, REACH, Pose, lay
from exemplar.kinds.paper.marks.sheets import LEVELS, Light, Marks, Sheets, bias_variance

FABRIC_MARKS = 3.0  # that a sensor reading shows
SPLIT, SPLIT_BINS = 0.03, 3.0  # the share of a rich scan's marks that are a side peak of the true one; how far off
RICH = 6  # marks
USUAL = 0.7  # the chance of showing, from which a mark's absence is remarkable
STRENGTH_SCATTER = 0.2  # the logistic scale of a mark's log strength from scan to scan


@dataclass(frozen=True)
class Patterns(Marks):
    """The marks that recur on one side of one lot, in one light."""

    chance: Floats  # (n, t): that a reading shows the mark; 0 for padding
    seen: Bools  # (n, t): False for a mark that only the lattice implies
    specimens: Ints  # (n,): how many it was learned from
    lot: Ints  # (n,)
    one_sided: Bools  # (n,): all the lot's readings in this light may be of one side

    @property
    def rich(self) -> Bools:
        """Scans with so many marks that a lattice, stretched or not, cannot fit them by chance."""
        return self.scanned & (self.seen.sum(axis=1) >= RICH)


def stack(parts: list[Patterns]) -> Patterns:
    """One table, no wider than its longest pattern."""
    fills = {"marks": np.nan, "variance": 1, "strength": 0, "chance": 0, "seen": False}
    present = [~np.isnan(each.marks) for each in parts]
    lengths = np.concatenate([each.sum(axis=1) for each in present])

    def joined(name: str) -> Any:
        if name not in fills:
            return np.concatenate([getattr(each, name) for each in parts])
        values = [getattr(each, name)[kept] for each, kept in zip(parts, present, strict=True)]
        return gather(np.concatenate(values), lengths, fills[name])

    return Patterns(**{name: joined(name) for name in vars(parts[0])})


@dataclass(frozen=True)
class Overlay(Rows):
    """Sheets laid on patterns, row for row, each in its best pose."""

    score: Floats  # (n,): the log likelihood ratio
    pose: Pose
    marks: Waves  # (n, m): the sheet's, as laid
    gaps: Floats  # (n, m, t): squared distances to the pattern's marks
    variance: Floats  # (n, m, t): of each gap, along each axis
    density: Floats  # (n, m, t): of each gap, if the two are one mark
    chance: Floats  # (n, t): that this sheet would show each mark
    floc: Floats  # (n, m): the density of noise, and of marks too faint for the references, at each of the sheet's
    fabric: Floats  # (n, m): the density of arbitrary fabrics' marks there
    visible: Bools  # (n, m): inside the pattern's band
    unseen: Floats  # (n, 1)

    @property
    def close(self) -> Bools:
        """(n, m, t): the pairs that agree."""
        return self.gaps <= REACH**2 * self.variance

    @property
    def stray(self) -> Floats:
        """(n, m): for each mark that the pattern lacks, the probability that its references should have shown it."""
        lacked = self.visible & ~self.close.any(axis=2) & (self.gaps.min(axis=2) > near_miss(self.marks) ** 2)
        return np.where(lacked, self.fabric / (self.fabric + self.floc), 0)

    @property
    def unexplained(self) -> Bools:
        """(n, m): the clear marks that the pattern lacks.

        Floc now and then reaches fine steps, so such a mark is clear only if a usual mark is missing for it.
        """
        stray, missing = self.stray, ((self.chance > USUAL) & ~self.close.any(axis=1)).sum(axis=1, keepdims=True)
        places = np.argsort(np.argsort(-stray, axis=1, kind="stable"), axis=1)
        return stray > np.where(places < missing, 0.5, 0.9)


def near_miss(marks: Waves) -> Floats:
    """The distance within which a mark never speaks against a pattern, however precise both are."""
    return 0.012 * np.maximum(radii(marks), 128)


def within(marks: Waves, band: Floats) -> Bools:
    radius = np.abs(marks)
    return (radius >= band[:, :1]) & (radius <= band[:, 1:])


def clarity(having: Marks, looking: Marks) -> Floats:
    """That each mark of `having` stands above the noise of `looking`. Only scans in one light can be compared so."""
    comparable = (having.scanned & (having.light == looking.light))[:, None]
    if not comparable.any():
        return np.ones((len(comparable), 1))
    level = np.rint(np.interp(np.log(radii(having.marks)), np.log(LEVELS), np.arange(len(LEVELS)))).astype(np.intp)
    margin = having.strength - np.take_along_axis(looking.faintest, level, axis=1)
    return np.where(comparable, 1 / (1 + np.exp(1 - margin / STRENGTH_SCATTER)), 1)


def chances(patterns: Patterns, looking: Marks) -> Floats:
    """That a measurement like `looking` shows each mark. A sensor has room for only a few of a scan's marks."""
    chance = np.where(within(patterns.marks, looking.band), patterns.chance, 0)
    if not (patterns.scanned | looking.scanned).any():
        return chance
    chance = chance * np.minimum(1, clarity(patterns, looking) / clarity(patterns, patterns))
    crowded = np.minimum(0.7, FABRIC_MARKS / np.maximum(chance.sum(axis=1, keepdims=True), 1))
    chance = np.where((patterns.scanned & ~looking.scanned)[:, None], chance * crowded, chance)
    chance = np.where((looking.scanned & ~patterns.scanned)[:, None], np.minimum(1.3 * chance, 0.85), chance)
    return np.where(other_surface(patterns.light, looking.light)[:, None], chance / 3, chance)


def other_surface(one: Ints, other: Ints) -> Bools:
    """Whether one looks at a face and the other through the sheet, so that each may show what the other cannot."""
    return (one == Light.REFLECTED) != (other == Light.REFLECTED)


def unseen_share(patterns: Patterns, light: Ints) -> Floats:
    """The share of a fabric's marks that a new reading shows although its references did not."""
    few = 0.5 / (patterns.specimens + 1.0) ** 1.3 * (2 / np.clip(patterns.seen.sum(axis=1), 2, 4)) ** 2
    other_light = np.where(other_surface(patterns.light, light), 0.8, 0.2)
    return np.maximum(few, np.where(patterns.light == light, 0.1 * patterns.scanned, other_light))


def overlay(sheets: Sheets, patterns: Patterns, noise: Noise) -> Overlay:
    """Either may have a single row, which then meets every row of the other."""
    turning, own = sheets.scanned | patterns.scanned, noise.variance(sheets) + bias_variance(sheets, patterns)
    shrinkage = np.hypot(noise.shrinkage * np.sqrt(1 + 1 / patterns.specimens), INSTRUMENT_ERROR * turning)
    rich = sheets.scanned & patterns.rich
    pose = lay(sheets.marks, patterns.marks, own, patterns.variance, shrinkage=shrinkage, square=~turning, edge=rich)
    marks = pose.apply(sheets.marks)
    gaps, variance = squared_gaps(marks, patterns.marks), own[:, :, None] + patterns.variance[:, None, :]

    radius = radii(marks)
    floc, fabric = noise.floc_at(radius, sheets.scanned[:, None]), fabric_density(radius)
    floc = floc + fabric * (1 / np.maximum(clarity(sheets, patterns), 0.05) - 1)
    visible = within(marks, patterns.band)
    chance = np.broadcast_to(chances(patterns, sheets), (len(marks), patterns.marks.shape[1]))
    unseen = unseen_share(patterns, sheets.light)[:, None]
    density = kernel(gaps, variance)
    if rich.any():
        split = SPLIT * rich[:, None, None]
        density += split * (kernel(gaps, variance + SPLIT_BINS**2) - density)
    laid = Overlay(pose.cost, pose, marks, gaps, variance, density, chance, floc, fabric, visible, unseen)
    return replace(laid, score=_log_ratio(density, chance, unseen, laid) - pose.cost)


def relative_score(laid: Overlay, *, kept: Floats | float = 0.3, moved_bins: float = 3.0, gone: float = 0.35) -> Floats:
    """The log likelihood ratio for a relative of each pattern: another fabric of the same mill or weaver.

    It keeps each of the pattern's marks with the chance `kept`. Of the others, the share `gone` give way to marks that
    lie anywhere, and the rest move by about `moved_bins`.
    """
    kept = np.broadcast_to(kept, laid.chance.shape)
    stays, close = 1 - (1 - kept) * gone, laid.close
    free = close | ~close.any(axis=1, keepdims=True)  # a mark that showed in its place has not moved as well
    moved = kernel(laid.gaps, laid.variance + moved_bins**2) * free
    in_place = (kept / stays)[:, None, :]
    density = in_place * laid.density + (1 - in_place) * moved
    lost = (laid.chance * (1 - stays)).sum(axis=1) / np.maximum(laid.chance.sum(axis=1), 1e-9)
    unseen = 1 - (1 - laid.unseen) * (1 - lost[:, None])
    cost = laid.pose.cost - EDGE_COST * laid.pose.at_edge  # another thread count looks just like an edge sheet
    return _log_ratio(density, laid.chance * stays, unseen, laid) - cost


def kernel(gaps: Floats, variance: Floats) -> Floats:
    """The density of a displacement in two dimensions: Student's, with 8 degrees of freedom."""
    fall = 1 / (1 + gaps / (8 * variance))
    return np.square(np.square(fall)) * fall / (2 * np.pi * variance)


def _log_ratio(density: Floats, chance: Floats, unseen: Floats, laid: Overlay) -> Floats:
    shown = np.einsum("nmt,nt->nm", density, chance / (1 - chance))
    ratio = np.where(laid.visible, (shown + laid.floc + unseen * laid.fabric) / (laid.floc + laid.fabric), 1)
    expected = np.maximum(laid.chance.sum(axis=1), FABRIC_MARKS)  # marks of an arbitrary fabric, measured like this
    return np.log(ratio).sum(axis=1) + np.log1p(-chance).sum(axis=1) + expected * (1 - unseen[:, 0])
