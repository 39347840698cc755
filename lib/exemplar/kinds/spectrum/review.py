"""Doubts about a collection of spectra, for its curator."""

from collections.abc import Iterator, Sequence

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.spectrum.axes import Bands, axis_in, by_axis, collection_bands
from exemplar.kinds.spectrum.charts import SOURCE_COLOURS, spectra_chart
from exemplar.kinds.spectrum.exhibits import quantity_title, source_spectra
from exemplar.kinds.spectrum.method import Training
from exemplar.kinds.spectrum.treatment import treat
from exemplar.kinds.spectrum.tuned import SHRINKAGES, band_weights, recipes
from exemplar.learning.calibration import Scores
from exemplar.learning.discriminant import held_out_scores
from exemplar.records import Exhibit, Flag, Measurement

NARROW = 0.8  # of the commonest range
STRANGE = 4  # spreads beyond the usual distance from a source


def review(references: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    if not references:
        return [], []
    try:
        bands = collection_bands(references)
    except InputError as error:
        others = [references[index].id for group in by_axis(references)[1:] for index in group]
        return [
            Flag(f"These are measured differently from most, and no method can be fitted: {error}.", (*others,))
        ], []
    training = Training.of(references, bands)
    labels = [training.labels[i] for i in training.largest(len(SOURCE_COLOURS))]
    chart = spectra_chart(bands, source_spectra(references, labels, bands), quantity_title(bands))
    exhibit = Exhibit("The largest sources", chart, "The mean of each source's references, and their range.")
    return [*_narrow(references, bands), *_misfits(references, training)], [exhibit]


def _narrow(references: Sequence[Measurement], bands: Bands) -> Iterator[Flag]:
    groups = by_axis(references)
    axes = [axis_in(references[group[0]], bands) for group in groups]
    for group, x in zip(groups, axes, strict=True):
        shared = min(x[-1], axes[0][-1]) - max(x[0], axes[0][0])
        if shared < NARROW * np.ptp(axes[0]):
            reason = f"These cover only {x[0]:.5g} to {x[-1]:.5g} {bands.unit}, which narrows every comparison."
            yield Flag(reason, tuple(references[index].id for index in group), retire=True)


def _misfits(references: Sequence[Measurement], training: Training) -> Iterator[Flag]:
    """References that, held out, lie far from their own source."""
    rows, rounds = training.inner(5)
    if not rounds:
        return
    sources, y = np.unique(training.y[rows], return_inverse=True)
    treated = treat(training.spectra[rows], training.bands, recipes(training.bands)[0])
    scores = Scores(held_out_scores(treated * band_weights(treated, y), y, rounds, shrinkages=SHRINKAGES[:1])[0])
    own = scores.ranking[np.arange(len(y)), y]
    usual = np.median(own[np.isfinite(own)])
    spread = max(1.48 * float(np.median(np.abs(own[np.isfinite(own)] - usual))), 0.3)
    for row, best, fit, own_fit in zip(rows, sources[scores.best], scores.fit, own, strict=True):
        each, other = references[row], training.labels[best]
        if not -np.inf < own_fit < usual - STRANGE * spread:
            continue
        if fit >= usual - STRANGE * spread / 2:
            reason = f"{each.item} is labelled {each.label}, but its spectrum is like those of {other}."
            yield Flag(reason, (each.id,), edits={each.id: {"label": other}})
        else:
            yield Flag(f"{each.item} is far from the other spectra of {each.label}.", (each.id,), retire=True)
