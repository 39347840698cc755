"""Spectra held against each other: their correlation, and what replicates or a collection make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.pairs import Scale, collection_scale, comparison, replicate_scale
from exemplar.evidence.training import Distinct, Indices, numbered
from exemplar.kinds.spectrum.axes import Bands, collection_bands, on_bands
from exemplar.kinds.spectrum.copies import fingerprint
from exemplar.kinds.spectrum.instruments import instrument_of
from exemplar.kinds.spectrum.methods.treatment import slopes, standard_normal, treat
from exemplar.kinds.spectrum.methods.tuned import Choice, fit_choices, recipes
from exemplar.learning.discriminant import source_means
from exemplar.readers.spectra.curves import Values
from exemplar.records import Finding, Measurement

MOST_SPECTRA = 100
MOST_REFERENCES = 1500
FOLDS, SHRINKAGE = 5, 0.5


@dataclass(frozen=True)
class Compared:
    """The spectra that could be read, on the bands that they share."""

    readings: list[Measurement]
    bands: Bands
    spectra: Values
    objects: Indices  # a number that the readings of one specimen share
    names: list[str]  # of the objects

    @classmethod
    def of(cls, pages: Sequence[Measurement], references: Sequence[Measurement] = ()) -> "Compared":
        readings = [each for each in pages if each.features]
        if not 2 <= len(readings) <= MOST_SPECTRA:
            raise InputError(f"a comparison takes 2 to {MOST_SPECTRA} spectra, and {len(readings):,} could be read")
        bands = collection_bands([*readings, *references])
        objects = numbered(each.specimen or row for row, each in enumerate(readings))
        names = {int(number): each.specimen or each.item for number, each in zip(objects, readings, strict=True)}
        return cls(readings, bands, on_bands(readings, bands), objects, list(names.values()))


def unlikeness(rows: Values) -> Values:
    """Between each two rows: the logarithm of their mean squared difference."""
    squares = (rows**2).sum(axis=1)
    return np.log(np.maximum(squares[:, None] - 2 * rows @ rows.T + squares, 1e-12) / rows.shape[1])


def by_collection(compared: Compared, references: Sequence[Measurement]) -> tuple[Values, Scale]:
    """Distances that discount how readings of one source differ, and their scale.

    What to discount is learned without the sources whose distances set the scale.
    """
    training = Distinct.of(references, fingerprint).training
    training = training.only(np.sort(np.argsort(training.y, kind="stable")[:MOST_REFERENCES]))
    spectra, y = np.vstack([on_bands(training.measurements, compared.bands), compared.spectra]), training.y
    treated, count = treat(spectra, compared.bands, (recipe := recipes(compared.bands)[0])), len(y)
    between, questioned = np.empty((count, count)), []
    for fold in np.unique(y % FOLDS):
        out = y % FOLDS == fold
        kept = np.flatnonzero(out if out.all() else ~out)
        (model,) = fit_choices(treated[kept], y[kept], len(training.labels), [Choice(recipe, SHRINKAGE)])
        distances = unlikeness(model.discriminant.whiten(treated * model.weights).astype(float))
        between[out] = distances[:count, :count][out]
        questioned.append(distances[count:, count:])
    return np.mean(questioned, axis=0), collection_scale(between, training)


def compare(pages: Sequence[Measurement], references: Sequence[Measurement] | None) -> Finding:
    compared = Compared.of(pages, references or ())
    if references:
        distances, scale = by_collection(compared, references)
    else:
        distances = unlikeness(slopes(compared.spectra, compared.bands))
        scale = replicate_scale(distances, compared.objects)
    instruments = [instrument_of(each) for each in compared.readings]
    finding = comparison(pages, compared.names, compared.objects, distances, instruments, scale)
    means = source_means(compared.spectra, compared.objects, len(compared.names)).astype(float)
    levels, steepness = standard_normal(means), slopes(means, compared.bands)
    pairs = [
        pair
        | {"correlation": round(float(np.mean(levels[a] * levels[b])), 5)}
        | {"slope_correlation": round(float(np.mean(steepness[a] * steepness[b])), 5)}
        for pair, (a, b) in zip(finding.details["pairs"], combinations(range(len(means)), 2), strict=True)
    ]
    said = f"Compared on {len(compared.bands.x):,} bands from {compared.bands}, as {compared.bands.quantity}."
    return replace(finding, details={**finding.details, "pairs": pairs}, statements=(said,))
