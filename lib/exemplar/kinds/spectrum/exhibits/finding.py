"""What shows why a spectrum was given its finding."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from exemplar.kinds.spectrum.axes import FRACTIONS, Bands, covering, on_bands
from exemplar.kinds.spectrum.cubes import picture_cube
from exemplar.kinds.spectrum.exhibits.charts import components_chart, evidence_chart, spectra_chart
from exemplar.kinds.spectrum.exhibits.species_map import species_map
from exemplar.kinds.spectrum.methods.base import Model, SpectrumMethod
from exemplar.kinds.spectrum.methods.treatment import Recipe, treat
from exemplar.kinds.tasks.examining import Examination
from exemplar.learning.discriminant import principal_axes
from exemplar.readers.spectra.curves import Values
from exemplar.records import Exhibit, Measurement

CANDIDATES = 3
MOST_DRAWN = 300  # references of a source


def finding_exhibits(method: SpectrumMethod[Any], examination: Examination, index: int) -> list[Exhibit]:
    item, references = examination.questioned[index], examination.references
    labels = [each.label for each in examination.findings[index].candidates[:CANDIDATES]]
    if not labels:
        return []
    answer = examination.answers[index]
    model: Model[Any] = answer.model
    bands = model.bands
    spectrum, sources = on_bands([item], bands), source_spectra(references.select(labels=labels), labels, bands)
    exhibits = before_and_after(bands, model.learned.recipe, sources, spectrum)
    if len(labels) > 1:
        own, rows = model.treated(spectrum), [model.treated(each) for each in sources.values()]
        pair = model.labels.index(labels[0]), model.labels.index(labels[1])
        evidence = method.evidence(
            model.learned.classifier, own[0], pair, np.array([each.mean(axis=0) for each in rows[:2]])
        )
        caption = f"Bars above the line favour {labels[0]}; bars below it favour {labels[1]}, which came second."
        exhibits.append(Exhibit("The bands that decided", evidence_chart(bands, evidence, labels[:2]), caption))
        points = two_components(np.vstack([*rows, own]), len(np.vstack(rows)))
        y = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
        chart = components_chart(
            points[:-1], y, labels, range(len(labels)), real=len(y), domain=points, questioned=points[-1]
        )
        caption = "The two directions in which these references differ most. The method itself uses more than two."
        exhibits.append(Exhibit("Among the candidates' references", chart, caption))
    if answer.weighing and (cube := picture_cube(item)):
        exhibits.insert(1, species_map(method, model, answer.weighing.limits.far, cube, item, labels))
    return exhibits


def source_spectra(references: Sequence[Measurement], labels: Sequence[str], bands: Bands) -> dict[str, Values]:
    references = list(compress(references, covering(references, bands)))
    chosen = {label: [each for each in references if each.label == label] for label in labels}
    return {label: on_bands(own[:: -(-len(own) // MOST_DRAWN)], bands) for label, own in chosen.items()}


def quantity_title(bands: Bands) -> str:
    return bands.quantity.capitalize() + (" (fraction)" if bands.quantity in FRACTIONS else "")


def before_and_after(
    bands: Bands, recipe: Recipe, sources: Mapping[str, Values], questioned: Values | None = None
) -> list[Exhibit]:
    measured = None if questioned is None else questioned[0]
    chart = spectra_chart(bands, sources, quantity_title(bands), measured, peaks=measured)
    caption = (
        "Each thin line is the mean of a source's references, and its shading runs from their least to their most."
    )
    exhibits = [Exhibit("Spectra as measured", chart, caption)]
    if recipe != Recipe():
        rows = {label: treat(each, bands, recipe) for label, each in sources.items()}
        own = None if questioned is None else treat(questioned, bands, recipe)[0]
        chart = spectra_chart(bands, rows, "Preprocessed value (no unit)", own)
        exhibits.append(Exhibit("Spectra after preprocessing", chart, f"The same spectra after {recipe}."))
    return exhibits


def two_components(x: Values, fitted: int) -> Values:
    """Every row on the first two principal components of the first `fitted` rows."""
    centred = x - x[:fitted].mean(axis=0)
    points = centred @ principal_axes(centred[:fitted])[0][:, :2]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
