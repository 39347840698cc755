"""Doubts about a collection of spectra, for its curator."""

from collections.abc import Sequence

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.training import Training, in_content_order
from exemplar.kinds.spectrum.axes import axis_in, by_axis
from exemplar.kinds.spectrum.exhibits.charts import SOURCE_COLOURS, spectra_chart
from exemplar.kinds.spectrum.exhibits.finding import quantity_title, source_spectra
from exemplar.kinds.spectrum.instruments import principal_bands
from exemplar.records import Exhibit, Flag, Measurement

NARROW = 0.8  # of the commonest range


def review(references: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    training, groups = Training.of(in_content_order(references)), by_axis(references)
    try:
        bands = principal_bands(training, "")
    except InputError as error:
        others = tuple(references[index].id for group in groups[1:] for index in group)
        return [Flag(f"These are measured differently from most, and no method can be fitted: {error}.", others)], []
    flags, axes = [], [axis_in(references[group[0]], bands) for group in groups]
    for group, x in zip(groups, axes, strict=True):
        shared = min(x[-1], axes[0][-1]) - max(x[0], axes[0][0])
        if max(shared, np.ptp(bands.x)) < NARROW * np.ptp(axes[0]):
            reason = f"These cover only {x[0]:.5g} to {x[-1]:.5g} {bands.unit}, which narrows every comparison."
            flags.append(Flag(reason, tuple(references[index].id for index in group), retire=True))
    largest = np.argsort(-np.bincount(training.y), kind="stable")[: len(SOURCE_COLOURS)]
    sources = source_spectra(references, [training.labels[each] for each in largest], bands)
    chart = spectra_chart(bands, sources, quantity_title(bands))
    return flags, [Exhibit("The largest sources", chart, "The mean of each source's references, and their range.")]
