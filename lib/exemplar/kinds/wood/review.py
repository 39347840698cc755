"""Doubts about a wood collection: blank images, near-duplicates and likely mislabels."""

from collections.abc import Sequence

import numpy as np

from exemplar.kinds.pictures import side_by_side
from exemplar.kinds.wood.duplicates import near_duplicates
from exemplar.kinds.wood.exhibits.finding import picture
from exemplar.kinds.wood.methods.base import is_blank
from exemplar.kinds.wood.methods.classifier import pooled
from exemplar.kinds.wood.methods.frozen import Rehearsal, rehearse
from exemplar.records import Exhibit, Flag, Measurement

PAIRS_SHOWN = 6
UNLIKELY = 0.05  # the probability of its own label, below which an image that fits another species is doubted


def review(measurements: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    blank = [each for each in measurements if is_blank(each)]
    flags = [Flag(f"{each.item} is blank.", (each.id,), retire=True) for each in blank]
    measurements = [each for each in measurements if not is_blank(each)]
    if len(measurements) < 2:
        return flags, []
    rehearsal = rehearse(measurements)
    originals = {later: earlier for earlier, later in reversed(near_duplicates(measurements, pooled(rehearsal.views)))}
    exhibits: list[Exhibit] = []
    for later, earlier in sorted(originals.items()):
        pair = first, copy = measurements[earlier], measurements[later]
        reason = f"{copy.item} shows much the same field of view as {first.item}"
        if first.label == copy.label:
            flags.append(Flag(f"{reason}. A repeat adds nothing, and can flatter a validation.", (copy.id,), True))
        else:
            flags.append(Flag(f"{reason}, but is labelled {copy.label} and not {first.label}.", (first.id, copy.id)))
        if len(exhibits) < PAIRS_SHOWN:
            both = side_by_side([picture(each) for each in pair], [f"{each.label}\n{each.item}" for each in pair])
            exhibits.append(Exhibit(f"Near-duplicate: {copy.item}", both, f"{reason}."))
    return flags + _mislabels(measurements, rehearsal), exhibits


def _mislabels(measurements: Sequence[Measurement], rehearsal: Rehearsal) -> list[Flag]:
    scores, calibration = rehearsal.scores, rehearsal.calibration
    probabilities = calibration.probabilities(scores.ranking)
    if probabilities is None or calibration.close is None:
        return []
    flags = []
    for row, (each, own, best, fit) in enumerate(
        zip(measurements, rehearsal.classes, scores.best, scores.fit, strict=True)
    ):
        tested = np.isfinite(scores.ranking[row, own])
        if tested and best != own and probabilities[row, own] < UNLIKELY and fit >= calibration.close:
            other = rehearsal.labels[best]
            reason = f"{each.item} is labelled {each.label}, but with its specimen held out it fits {other} far better."
            flags.append(Flag(reason, (each.id,), edits={each.id: {"label": other}}))
    return flags
