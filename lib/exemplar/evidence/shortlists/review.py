"""Doubts for the curator that any method's held-out scores raise."""

from collections.abc import Iterator, Sequence

import numpy as np

from exemplar.evidence.shortlists.held_out import HeldOut
from exemplar.evidence.shortlists.limits import FEWEST_SPECIMENS
from exemplar.evidence.training import Distinct
from exemplar.evidence.wording import listed
from exemplar.records import Flag, Measurement

# Robust spreads below the usual fit. The conformal limits would not do here: a mislabel itself widens them.
STRANGE, TYPICAL = 4, 2
MAD_TO_SPREAD = 1.4826


def copy_flags(distinct: Distinct) -> Iterator[Flag]:
    used = {each.id for each in distinct.training.measurements}
    copies: dict[int, list[Measurement]] = {}
    for row in np.flatnonzero(np.bincount(distinct.copies)[distinct.copies] > 1).tolist():
        copies.setdefault(int(distinct.copies[row]), []).append(distinct.references[row])
    for same in copies.values():
        labels, items = sorted({each.label for each in same}), listed(sorted(each.item for each in same))
        if len(labels) > 1:
            reason = f"{items} are one reading, filed under {listed(labels)}. Retire it where it does not belong."
            yield Flag(reason, tuple(sorted(each.id for each in same)))
        else:
            spare = tuple(sorted(each.id for each in same if each.id not in used))
            yield Flag(f"{items} are copies of one reading, and count as one.", spare, retire=True)


def misfit_flags(held_out: Sequence[HeldOut]) -> Iterator[Flag]:
    """References that, held out, lie far from their own source."""
    own = np.array([each.scores.fits[each.truth] for each in held_out])
    if np.isfinite(own).sum() < FEWEST_SPECIMENS:
        return
    usual = np.median(own[np.isfinite(own)])
    spread = MAD_TO_SPREAD * np.median(np.abs(own[np.isfinite(own)] - usual))
    gap = usual - np.median([each.scores.fits[each.truth] + each.rivals[0] for each in held_out])
    # Where a source's readings hardly differ, one must still lie a good part of the way to the next source.
    spread = max(spread, gap / (2 * STRANGE)) if np.isfinite(gap) else spread
    for each, fit in zip(held_out, own, strict=True):
        if fit >= usual - STRANGE * spread:
            continue
        reference, other = each.reference, each.fold.sources.labels[each.scores.best]
        if each.rivals[0] > 0 and each.scores.fit >= usual - TYPICAL * spread:
            reason = f"{reference.item} is labelled {reference.label}, but held out it fits {other} far better."
            yield Flag(reason, (reference.id,), edits={reference.id: {"label": other}})
        else:
            reason = f"{reference.item} is far from the other references of {reference.label}."
            yield Flag(reason, (reference.id,), retire=True)
