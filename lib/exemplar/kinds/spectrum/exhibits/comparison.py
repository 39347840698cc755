"""Questioned spectra over each other."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from exemplar.kinds.spectrum.compare import Compared
from exemplar.kinds.spectrum.exhibits.charts import SOURCE_COLOURS, spectra_chart
from exemplar.kinds.spectrum.exhibits.finding import quantity_title
from exemplar.kinds.spectrum.methods.treatment import standard_normal
from exemplar.records import Exhibit, Finding, Measurement


def comparison_exhibits(pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
    compared = Compared.of(pages)
    bands, names = compared.bands, compared.names[: len(SOURCE_COLOURS)]
    own = {name: compared.spectra[compared.objects == number] for number, name in enumerate(names)}
    more = f" Only the first {len(names)} objects are drawn." if len(names) < len(compared.names) else ""
    chart = spectra_chart(bands, own, quantity_title(bands), peaks=own[names[0]].mean(axis=0))
    exhibits = [Exhibit("Overlay", chart, f"Each object's mean spectrum; shading is the range of its readings.{more}")]
    first = np.mean(standard_normal(own[names[0]]), axis=0)
    chart = spectra_chart(bands, {name: standard_normal(each) - first for name, each in own.items()}, "Difference")
    caption = f"Each spectrum less the mean of {names[0]}, after all were scaled to the same mean and spread."
    exhibits.append(Exhibit("Difference", chart, caption))
    if pairs := finding.details["pairs"]:
        table = pl.DataFrame(pairs).rename(lambda name: name.replace("_", " ").capitalize())
        caption = "Correlation is 1 for spectra of one shape. That of their slopes is the more telling, and is judged."
        exhibits.append(Exhibit("Each pair", table, caption))
    return exhibits
