"""Weigh sheets against a catalogue: how well does each lot fit, and how well a fabric that nobody sampled?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.fabrics.lattice import on_lattice
from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Ints
from exemplar.kinds.paper.marks.overlay import other_surface, overlay, relative_score
from exemplar.kinds.paper.marks.sheets import Sheets


class Relative(NamedTuple):
    """A sort of fabric that nobody sampled, against a sampled one. See `relative_score`."""

    weight: float  # its prior, where the sampled one's is 1
    kept_woven: float  # the chance that it keeps a mark of the lattice
    kept_other: float
    moved_bins: float
    gone: float
    stretch: float = 1  # how many times further than a sheet's shrinkage its lattice may be stretched


# Set on simulated mills; benchmarks/paper_robustness.py shows the rates that they give.
RELATIVES = (
    Relative(0.1, 0.2, 0.2, 0.7, 0.1),  # nearly the same weave
    Relative(0.2, 0.3, 0.3, 3.0, 0.35),  # a similar weave
    Relative(0.03, 0.98, 0.2, 12.0, 0.0),  # the same lattice, with other drainage marks
    Relative(0.05, 0.98, 0.2, 12.0, 0.0, stretch=4),  # a slightly different thread count
    Relative(0.1, 0.2, 0.2, 3.0, 1.0),  # another weave that happens to share some marks
)
STRANGERS = 0.1  # unrelated
MOST_KEPT = 0.9  # how often a relative keeps a mark that every lot has
NEAREST = 6  # patterns whose relatives are weighed; those of the others would add nothing
SET_ASIDE = 1000.0
PAIRS_AT_ONCE = 300_000  # of a sheet's mark and a pattern's


@dataclass(frozen=True)
class Weighed:
    """One sheet against its likeliest patterns, the best first."""

    rows: Ints
    scores: Floats  # log likelihood ratios against an arbitrary fabric
    agreeing: Ints  # how many of the sheet's marks each pattern has
    odds: float  # the log odds that its fabric is a sampled one
    telling: int  # of the marks that agree with the best, those that most other fabrics lack
    stray: int  # clear marks of the sheet that the best lacks
    turn: float  # radians, of the sheet against the best


def weigh(sheets: Sheets, catalogue: Catalogue) -> Iterator[Weighed]:
    rows = np.array([catalogue.index.likeliest(sheets[[n]], catalogue.noise) for n in range(len(sheets))])
    step = 1 + PAIRS_AT_ONCE // (rows.shape[1] * sheets.marks.shape[1] * catalogue.patterns.marks.shape[1])
    for start in range(0, len(sheets), step):
        yield from weigh_among(sheets[start : start + step], catalogue, rows[start : start + step])


def weigh_among(sheets: Sheets, catalogue: Catalogue, rows: Ints) -> Iterator[Weighed]:
    """Each sheet meets the patterns in its line of `rows`."""
    patterns, (count, width) = catalogue.patterns, rows.shape
    laid = overlay(sheets[np.arange(count).repeat(width)], patterns[rows.ravel()], catalogue.noise)
    # A pattern seen in another way says next to nothing, so it must not stand for a lot that has a comparable one.
    aside = other_surface(patterns.light[rows], sheets.light[:, None]) & catalogue.seen_both_ways[patterns.lot[rows]]
    scores = (laid.score.reshape(rows.shape) - SET_ASIDE * aside).round(9)
    order = np.argsort(-scores, kind="stable") + width * np.arange(count)[:, None]
    rows, scores = rows.ravel()[order], scores.ravel()[order]

    agrees = (laid.close[order] & patterns.seen[rows][:, :, None, :]).any(axis=3)
    families = catalogue.families[patterns.lot[rows]]
    others = (families != families[:, :1])[..., None]
    share = ((agrees & others).sum(axis=1) + 0.5) / (others.sum(axis=1) + 1)  # of other fabrics that have each mark
    telling = (agrees[:, 0] & (share <= 0.5)).sum(axis=1) * (agrees[:, 0].sum(axis=1) > 1)

    nearest, best = laid[order[:, :NEAREST].ravel()], laid[order[:, 0]]
    common = (nearest.close * share.repeat(min(NEAREST, width), axis=0)[:, :, None]).max(axis=1)
    unsampled = np.full(count, np.log(STRANGERS * len(catalogue.labels)))
    # The fewer the references, the less sure a pattern's marks are, and the more relatives would pass for it.
    blur = np.log1p(0.5 / patterns.specimens[rows[:, :NEAREST]]).ravel()
    distinct, place = np.unique(rows[:, :NEAREST].ravel(), return_inverse=True)
    # In a rich scan, the marks off the lattice are the felt's and the other fabric's, and they come and go.
    near = patterns[distinct]
    woven = np.ones(near.marks.shape, dtype=bool)
    woven[~near.rich] = on_lattice(near.marks[~near.rich])
    for weight, kept_woven, kept_other, moved_bins, gone, stretch in RELATIVES:
        kept = np.maximum(np.where(woven[place], kept_woven, kept_other), np.minimum(common, MOST_KEPT))
        related = relative_score(nearest, kept=kept, moved_bins=moved_bins, gone=gone)
        related += nearest.pose.strain / 2 * (1 - stretch**-2) - 3 * np.log(stretch)  # scale and skew are three numbers
        unsampled = np.logaddexp(
            unsampled, np.logaddexp.reduce((related + blur).reshape(count, -1), axis=1) + np.log(weight)
        )
    odds = np.logaddexp.reduce(scores[:, :NEAREST], axis=1) - unsampled
    summaries = odds, telling, best.unexplained.sum(axis=1), best.pose.turn
    for n, summary in enumerate(zip(*(each.tolist() for each in summaries), strict=True)):
        yield Weighed(rows[n], scores[n], agrees[n].sum(axis=1), *summary)
