"""The marks that readings laid on each other share more often than floc noise would, for many lots at once."""

from dataclasses import dataclass

import numpy as np

from exemplar.kinds.paper.fabrics.lattice import FEW_SPECIMENS, on_lattice
from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, gather, runs
from exemplar.kinds.paper.marks.noise import Noise, fabric_density, radii
from exemplar.kinds.paper.marks.overlay import Patterns, clarity
from exemplar.kinds.paper.marks.pose import REACH
from exemplar.kinds.paper.marks.sheets import Sheets

MOST_MARKS = 32  # a pattern
LEAST_ODDS = 3.0  # that a mark is the fabric's and not floc noise
LATTICE_SUPPORT = 30.0  # how much likelier a real mark than noise is the sum or difference of two others


@dataclass(frozen=True)
class Readings(Sheets):
    """References, in order of group."""

    lot: Ints
    group: Ints  # one lot's readings in one light, or those of them that show one pattern
    specimen: Ints
    side: Ints  # as the curator recorded it; 0 where they did not


@dataclass(frozen=True)
class Background:
    """What learning one lot's patterns takes from the whole collection."""

    noise: Noise
    familiar: Floats  # the density of other lots' sensor marks, bin by bin, with both faces folded together

    def prior(self, marks: Waves, scanned: Bools) -> Floats:
        """The density of fabric marks. A mill's fabrics resemble each other, so it rises where others have marks."""
        x, y = (
            np.minimum(np.abs(part).round().astype(int), len(self.familiar) - 1) for part in (marks.real, marks.imag)
        )
        radius = np.abs(marks)
        return fabric_density(radius) + ~scanned * np.maximum(
            self.familiar[x, y] - 2 * self.noise.floc_at(radius, False), 0
        )


def recurring(laid: Readings, background: Background, *, least_odds: float = LEAST_ODDS) -> Patterns:
    """A pattern for each group."""
    starts, sizes, group = runs(laid.group)
    row, column = np.nonzero(~np.isnan(laid.marks))
    order = np.argsort(group[row] * 1e4 + np.abs(laid.marks[row, column]), kind="stable")
    row, column = row[order], column[order]
    marks, variance = laid.marks[row, column], background.noise.variance(laid)[row, column]
    centres, cluster, member = _clusters(marks, variance, group[row])
    first, shown, _ = runs(cluster)
    owner = group[row[member[first]]]

    def mean(values: Floats) -> Floats:
        return np.bincount(cluster, values[member]) / shown

    # Two readings of one specimen can share their floc, so only distinct specimens count as recurrence.
    specimens, recurred = _distinct(group, laid.specimen), _distinct(cluster, laid.specimen[row[member]])
    scanned, total, variance = laid.scanned[starts][owner], specimens[owner], mean(variance)
    floc = total * background.noise.floc_at(radii(centres), scanned)
    by_chance = floc * np.pi * REACH**2 * variance
    log_factorials = np.log(np.maximum(np.arange(sizes.max()), 1)).cumsum()
    log_floc = np.log(floc) + (recurred - 1) * np.log(by_chance) - by_chance - log_factorials[recurred - 1]
    odds = np.exp(
        np.minimum(np.log(4 * background.prior(centres, scanned) * recurred / (total + 1) ** 2) - log_floc, 50)
    )
    likely = np.flatnonzero((odds > 0.5) & ~scanned & (total <= FEW_SPECIMENS))
    table = gather(centres[likely], runs(owner[likely])[1], np.nan)
    odds[likely[on_lattice(table)[~np.isnan(table)]]] *= LATTICE_SUPPORT

    # Before any reading: a scan shows a mark as often as it is clear, and a sensor's floc crowds out about half.
    clear = mean(np.broadcast_to(clarity(laid, laid), laid.marks.shape)[row, column])
    expected, weight = np.where(scanned, 0.8 * clear, 0.5), np.where(scanned, 3, 2)
    chance = (np.minimum(shown, sizes[owner]) + weight * expected) / (sizes[owner] + weight) * odds / (1 + odds)
    kept = np.flatnonzero(odds > least_odds)
    kept = kept[np.lexsort((-chance[kept].round(9), owner[kept]))]
    kept = kept[np.arange(len(kept)) - np.searchsorted(owner[kept], owner[kept]) < MOST_MARKS]
    lengths = np.bincount(owner[kept], minlength=len(starts))
    return Patterns(
        marks=gather(centres[kept], lengths, np.nan),
        variance=gather((variance / recurred)[kept], lengths, 1),
        strength=gather(mean(laid.strength[row, column])[kept], lengths, 0),
        band=np.column_stack(
            [np.minimum.reduceat(laid.band[:, 0], starts), np.maximum.reduceat(laid.band[:, 1], starts)]
        ),
        faintest=np.add.reduceat(laid.faintest, starts) / sizes[:, None],
        light=laid.light[starts],
        chance=gather(chance[kept], lengths, 0),
        seen=gather(np.ones(len(kept), dtype=bool), lengths, False),
        specimens=specimens,
        lot=laid.lot[starts],
        one_sided=np.zeros(len(starts), dtype=bool),
    )


def _clusters(marks: Waves, variance: Floats, group: Ints) -> tuple[Waves, Ints, Ints]:
    """Marks, in order of group and length, gather around the most crowded. Gives the centres, and who is in each."""
    every, reach = np.arange(len(marks)), REACH * np.sqrt(1.5 * variance)
    place = group * 1e4 + np.abs(marks)
    counts = np.searchsorted(place, place + reach) - every - 1
    one = every.repeat(counts)
    other = np.arange(len(one)) - (counts.cumsum() - counts - every - 1).repeat(counts)
    # Lengths are near already, and a mark is one with its negative, so what is left is the sine of the angle between.
    angle = np.angle(marks).astype(np.float32)
    near = np.abs(np.sin(angle.repeat(counts) - angle[other])) <= (reach / np.abs(marks)).astype(np.float32).repeat(
        counts
    )
    one, other = one[near], other[near]
    crowd = np.bincount(one, minlength=len(marks)) + np.bincount(other, minlength=len(marks)) - every / (len(marks) + 1)
    is_peak = np.ones(len(marks), dtype=bool)
    is_peak[np.where(crowd[one] < crowd[other], one, other)] = False
    peaks, leads, follows = np.flatnonzero(is_peak), is_peak[one], is_peak[other]
    peak = np.concatenate([peaks, one[leads], other[follows]])
    member = np.concatenate([peaks, other[leads], one[follows]])[np.argsort(peak, kind="stable")]
    peak = np.sort(peak)
    cluster = runs(peak)[2]
    offsets = marks[member] * np.sign((marks[member] * marks[peak].conj()).real) - marks[peak]
    inside = np.ones(len(member), dtype=bool)
    for _ in range(2):
        sums = np.bincount(cluster, offsets.real * inside) + 1j * np.bincount(cluster, offsets.imag * inside)
        shift = sums / np.bincount(cluster, inside)
        inside = (np.abs(offsets - shift[cluster]) ** 2 <= REACH**2 * variance[member]) | (member == peak)
    return marks[peaks] + shift, cluster[inside], member[inside]


def _distinct(group: Ints, values: Ints) -> Ints:
    """How many different values each group has."""
    span = values.max(initial=0) + 1
    keys = np.sort(group * span + values)
    return np.bincount(keys[runs(keys)[0]] // span)
