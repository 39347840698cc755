"""How strongly the marks of two pages say that they are one paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, both_faces, squared_gaps, to_waves
from exemplar.records import Features

SHRINKAGE = 0.004  # sheets of one paper differ by a stretch of about this share, which moves all their marks together
SCATTER = 0.001  # per mm: what is left of each mark's difference after that
STRENGTH_SCATTER = 0.3  # of a mark's log strength from sheet to sheet
HIDDEN = 0.02  # the chance that print hides even a strong mark

# By the number of marks that agree; roughly a natural logarithm of odds, but not calibrated. Any turn lays one mark on
# another of its step, a mill's papers share their strongest, and the first two marks of a lattice fix the next two.
AGREEMENT = np.array([0, 0.5, 2, 3, 3, 6, 8])


@dataclass(frozen=True)
class _Stack:
    """The features of n pages, padded with NaN to one length."""

    waves: Waves
    sigma: Floats  # (n,), each page's largest
    unsure: Waves
    band: Floats
    faintest: Floats

    @classmethod
    def of(cls, pages: Sequence[Features]) -> "_Stack":
        def padded(name: str) -> Waves:
            waves = np.full((len(pages), max(len(page[name]) for page in pages)), np.nan, dtype=complex)
            for row, page in zip(waves, pages, strict=True):
                row[: len(page[name])] = to_waves(page[name])
            return waves

        band, faintest = (np.array([page[name] for page in pages]) for name in ("band", "faintest"))
        return cls(
            padded("points"), np.array([page["sigma"].max() for page in pages]), padded("unsure"), band, faintest
        )


def look_for(page: Features, other: Features) -> tuple[Bools, Bools]:
    """For each mark of a page: whether the other page has it too, and whether it could well be hidden there."""
    found, hidden = _look_for(page, _Stack.of([other]))
    return found[0], hidden[0] > 0.25


def weigh_pairs(pages: Sequence[Features]) -> tuple[Floats, Ints]:
    """For each pair of pages, the weight of evidence for one paper and the number of marks that agree."""
    stack, counts = _Stack.of(pages), np.array([len(page["points"]) for page in pages])
    matched, against = np.zeros((len(pages), len(pages)), np.intp), np.zeros((len(pages), len(pages)))
    for row, page in enumerate(pages):
        found, hidden = _look_for(page, stack)
        matched[row], against[row] = found.sum(axis=1), -np.where(found, 0, np.log(hidden)).sum(axis=1)
    agree = np.minimum(matched, matched.T)
    credit = AGREEMENT[np.minimum(agree, len(AGREEMENT) - 1)]
    # A page with no mark of its own may just be a poorer scan of the other's paper.
    contained = np.maximum(matched, matched.T) >= np.minimum.outer(counts, counts)
    return np.where(contained, credit, credit - against - against.T), agree


def _look_for(page: Features, others: _Stack) -> tuple[Bools, Floats]:
    """Whether each of n pages has each of these m marks, at its best turn and face, and the chance of a miss there."""
    own = to_waves(page["points"])
    noise = np.sqrt(SCATTER**2 + page["sigma"] ** 2 + others.sigma[:, None] ** 2)
    reach = 3 * np.hypot(noise, SHRINKAGE * np.abs(own))
    faces = _stretched(both_faces(own, others.waves, reach, True), others.waves, reach, noise)
    found = squared_gaps(faces, others.waves).min(axis=-1) <= (3 * noise) ** 2
    best = found.sum(axis=-1).argmax(axis=0), np.arange(len(noise))
    low, high = np.log(others.band.T[..., None])
    place = (np.log(np.abs(own)) - low) / (high - low)
    last = others.faintest.shape[1] - 1
    faintest = np.take_along_axis(others.faintest, np.rint(place * last).clip(0, last).astype(int), axis=1)
    too_faint = np.where((place < 0) | (place > 1), 1, ndtr(np.log(faintest / page["strength"]) / STRENGTH_SCATTER))
    obscured = squared_gaps(faces[best], others.unsure).min(axis=-1, initial=np.inf) <= (5 * noise) ** 2
    return found[best], np.where(obscured, 1, HIDDEN + (1 - HIDDEN) * too_faint)


def _stretched(marks: Waves, waves: Waves, reach: Floats, noise: Floats) -> Waves:
    """Marks (2, n, m) after the small linear map that fits them best to the nearest waves within reach."""
    gaps = squared_gaps(marks, waves)
    nearest = np.take_along_axis(waves[None], gaps.argmin(axis=-1), axis=-1)
    offsets = nearest * np.sign((nearest * marks.conj()).real) - marks
    weights = (gaps.min(axis=-1) <= reach**2) / noise**2
    basis = np.stack([marks, marks.conj()], axis=-1)  # any linear map of the plane is a z + b conj(z)
    moved = marks
    for _ in range(3):  # a mark that is near by chance loses its pull
        pull = basis.conj().swapaxes(-1, -2) * weights[..., None, :]
        fit = np.linalg.solve(pull @ basis + np.eye(2) * (2 / SHRINKAGE) ** 2, pull @ offsets[..., None])
        moved = marks + (basis @ fit)[..., 0]
        weights = (weights > 0) / (noise**2 + np.abs(marks + offsets - moved) ** 2 / 4)
    return moved
