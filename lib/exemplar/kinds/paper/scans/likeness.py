"""How strongly the marks of two pages say that they are one paper."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from exemplar.kinds.paper.align import both_faces, squared_gaps, to_waves
from exemplar.kinds.paper.marks import Floats
from exemplar.records import Features

SHEET_SCATTER = 0.003  # of a wave vector's length: sheets of one paper shrink differently
STRENGTH_SCATTER = 0.45  # of a mark's log strength from sheet to sheet
HIDDEN = 0.05  # the chance that print hides even a strong mark

# Weights of evidence are roughly natural logarithms of likelihood ratios, but they are not calibrated.
FIRST_AGREEMENT = 0.5  # any turn lays one mark on another of its step, and a mill's papers share their strongest
FURTHER_AGREEMENT = 2.0


def tolerance(page: Features, other_sigma: Floats | float) -> Floats:
    """How far each of a page's marks may lie from its twin on another sheet, per mm."""
    shrinkage = SHEET_SCATTER * np.maximum(np.hypot(*page["points"].T), 0.75)
    return np.asarray(3 * np.sqrt(shrinkage**2 + page["sigma"] ** 2 + np.square(other_sigma)))


def faintest(page: Features, frequencies: Floats) -> Floats:
    """The least strength that the page's scan could show at each frequency; infinite outside its band."""
    known = np.geomspace(*page["band"], len(page["faintest"]))
    return np.asarray(np.interp(frequencies, known, page["faintest"], left=np.inf, right=np.inf))


def weigh_pairs(pages: Sequence[Features]) -> tuple[Floats, NDArray[np.int64]]:
    """For each pair of pages, the weight of evidence for one paper and the number of marks that agree."""
    counts = np.array([len(page["points"]) for page in pages])
    waves = np.full((len(pages), counts.max()), np.nan, dtype=complex)
    strengths = np.full(waves.shape, np.nan)
    for row, page in enumerate(pages):
        waves[row, : counts[row]], strengths[row, : counts[row]] = to_waves(page["points"]), page["strength"]
    sigmas = np.array([[np.median(page["sigma"])] for page in pages])
    found, against = np.zeros((len(pages), len(pages)), np.int64), np.zeros((len(pages), len(pages)))
    for row, page in enumerate(pages):
        # Every page's marks are looked for on this one, at the better of the two faces.
        reach = tolerance(page, sigmas)
        faces = both_faces(waves[row, : counts[row]], waves, reach, True)
        seen = (squared_gaps(faces, waves) <= reach[..., None] ** 2).any(axis=-2)
        seen = seen[seen.sum(axis=-1).argmax(axis=0), np.arange(len(pages))]
        too_faint = ndtr(np.log(faintest(page, np.abs(waves)) / strengths) / STRENGTH_SCATTER)
        found[row] = seen.sum(axis=1)
        against[row] = -np.nansum(np.where(seen, 0, np.log(HIDDEN + (1 - HIDDEN) * too_faint)), axis=1)
    agree = np.minimum(found, found.T)
    weights = np.where(agree > 0, FIRST_AGREEMENT + FURTHER_AGREEMENT * (agree - 1), 0) - against - against.T
    # A page with no mark of its own may just be a poor scan of the other's paper.
    contained = agree == np.minimum.outer(counts, counts)
    return np.where(contained, np.maximum(weights, FIRST_AGREEMENT), weights), agree
