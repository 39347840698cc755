"""Weigh one sheet against a catalogue: how probable is each lot, and a lot that nobody sampled?"""

from __future__ import annotations

from dataclasses import asdict, dataclass

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints
from exemplar.kinds.paper.marks.catalogue import Catalogue
from exemplar.kinds.paper.marks.overlay import Overlay, overlay, relative_score
from exemplar.kinds.paper.marks.search import SHORTLIST
from exemplar.kinds.paper.marks.sheets import Sheets
from exemplar.learning.calibration import softmax
from exemplar.records import Model

# Prior weights of unsampled lots, for each sampled one.
COUSINS = 0.3  # on a similar fabric
SIBLINGS = 0.03  # on the same lattice, with one mark elsewhere
STRANGERS = 0.1  # unrelated
KEPT = (0.3, 0.9)  # how often a cousin keeps a rare mark, and one that every lot has
USUAL = 0.75  # the chance of showing, from which a mark's absence is remarkable
BESIDE = 4.0  # bins
FEWEST_MARKS = 3  # of a match, the weave mark included
EXCLUDED = 0.9  # the probability of an unsampled lot at which the verdict is no match


@dataclass(frozen=True)
class Weighing:
    """The likeliest lots: the best, then those that the references do not tell from it, then the rest."""

    lots: Ints
    rows: Ints  # of each lot's best pattern
    scores: Floats
    agreeing: Ints  # how many of the sheet's marks each lot has
    alike: int  # how many lots cannot be told apart, the best included
    unsampled_score: float
    telling: int  # of the marks that agree with the best lot, those that most other fabrics lack
    stray: int  # marks too fine for floc noise that the best lot lacks
    contradicted: bool  # the sheet and the best lot each have a mark that the other lacks


@dataclass(frozen=True)
class Limits:
    """What held-out references showed. Without `trials`, probabilities guide the verdict and are not reported."""

    sharpness: float = 1.0
    lead: float = 0.9  # the least probability of a match
    trials: int = 0

    def probabilities(self, weighing: Weighing) -> tuple[Floats, float]:
        """Of each lot, and of an unsampled one. Lots that cannot be told apart share theirs equally."""
        unsampled = np.exp(-np.logaddexp(0, np.logaddexp.reduce(weighing.scores) - weighing.unsampled_score))
        shares = softmax(weighing.scores[None], self.sharpness)[0] * (1 - unsampled)
        shares[: weighing.alike] = shares[: weighing.alike].mean()
        return shares, float(unsampled)

    def is_sampled(self, weighing: Weighing) -> bool:
        """Whether the fit is close enough to take the sheet's fabric for one of the references'."""
        enough = weighing.telling > 0 and weighing.agreeing[0] >= FEWEST_MARKS
        return bool(enough and not weighing.contradicted and self.probabilities(weighing)[1] <= 1 - self.lead)

    def is_excluded(self, weighing: Weighing) -> bool:
        """A sheet that merely lacks marks excludes nothing: it must show marks that the best lot lacks."""
        if weighing.stray > 1 and not weighing.telling:
            return True
        return weighing.stray > 0 and self.probabilities(weighing)[1] >= EXCLUDED

    def stored(self) -> Model:
        return {"limits": asdict(self)}

    @classmethod
    def restore(cls, model: Model) -> Limits:
        return cls(**model.get("limits", {}))


def weigh(sheet: Sheets, catalogue: Catalogue, rows: Ints | None = None) -> Weighing:
    """`sheet` has one row. It meets the patterns in `rows`, by default its shortlist."""
    if rows is None:
        rows = catalogue.index.shortlist(sheet, catalogue.noise)
    return weigh_laid(overlay(sheet, catalogue.patterns[rows], catalogue.noise), catalogue, rows)


def weigh_laid(laid: Overlay, catalogue: Catalogue, rows: Ints) -> Weighing:
    """For a sheet that already lies on the patterns in `rows`."""
    patterns = catalogue.patterns
    order = np.argsort(-laid.score.round(9), kind="stable")
    order = order[np.sort(np.unique(patterns.lot[rows[order]], return_index=True)[1])][:SHORTLIST]
    laid, rows = laid[order], rows[order]

    agrees = np.asarray((laid.close & patterns.seen[rows, None, :]).any(axis=2))
    differs = catalogue.differing(int(rows[0]), rows)
    share = (agrees[differs].sum(axis=0) + 0.5) / (differs.sum() + 1)  # of other fabrics that have each mark
    telling = agrees[0] & (share <= 0.5) & (agrees[0].sum() > 1)
    alike = ~differs & _same_marks(agrees, telling)
    alike[0] = True

    cousins = relative_score(laid, kept=np.clip(share, *KEPT)) + np.log(COUSINS)
    siblings = relative_score(laid, kept=0.8, moved_bins=12, new=0) + np.log(SIBLINGS)
    strangers = np.log(STRANGERS * len(catalogue.labels))
    ranked = np.argsort(~alike, kind="stable")
    return Weighing(
        lots=patterns.lot[rows[ranked]],
        rows=rows[ranked],
        scores=laid.score[ranked],
        agreeing=agrees.sum(axis=1)[ranked],
        alike=int(alike.sum()),
        unsampled_score=float(np.logaddexp.reduce(np.concatenate([cousins, siblings, [strangers]]))),
        telling=int(telling.sum()),
        contradicted=_contradicts(laid[:1]),
        stray=int((laid.stray[0] > 0.5).sum()),
    )


def _contradicts(laid: Overlay) -> bool:
    """Whether a usual mark of the pattern is missing, and the sheet has one beside it or one far too fine for floc."""
    missing = (laid.chance[0] >= USUAL) & ~laid.close[0].any(axis=0)
    beside = (laid.gaps[0][:, missing] <= BESIDE**2).any(axis=1)
    return bool(missing.any() and (laid.stray[0] > np.where(beside, 0.3, 0.9)).any())


def _same_marks(agrees: Bools, telling: Bools) -> Bools:
    """Lots that have a telling mark of the sheet, or all that the best lot has."""
    return (agrees & telling).any(axis=1) | ((agrees >= agrees[0]).all(axis=1) & (agrees[0].sum() > 1))
