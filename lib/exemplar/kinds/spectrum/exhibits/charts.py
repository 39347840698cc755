"""Charts of spectra."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from exemplar.evidence.training import Indices
from exemplar.kinds.charts import NEUTRAL, QUESTIONED, SERIES
from exemplar.kinds.spectrum.axes import FRACTIONS, Bands
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED

# Amber is too like the questioned item's colour to be one of the first three.
COLOURS = {
    name: SERIES[i] for name, i in {"Blue": 0, "Green": 2, "Pink": 3, "Amber": 1, "Light blue": 4, "Olive": 6}.items()
}
SOURCE_COLOURS = list(COLOURS.values())
# Each source has a dash and a shape as well, for readers without colour vision and for a report printed in grey.
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 5], [13, 3]]
SHAPES = ["circle", "square", "triangle-up", "cross", "triangle-down", "triangle-right"]
AXIS_TITLES = {"nm": "Wavelength (nm)", "um": "Wavelength (µm)", "cm-1": "Wavenumber (1/cm)"}
MOST_POINTS = 1000  # of a line
MOST_PEAKS, LEAST_PROMINENCE = 8, 0.02  # of the spectrum's range
MOST_DOTS = 1200
HEIGHT = 280


def _x(bands: Bands, field: str = "x") -> alt.X:
    # Infrared spectra are read from high wavenumbers to low.
    scale = alt.Scale(domain=[bands.x[0], bands.x[-1]], nice=False, zero=False, reverse=bands.unit == "cm-1")
    return alt.X(f"{field}:Q", title=AXIS_TITLES[bands.unit], scale=scale)


def _legend(**symbols: Any) -> alt.Legend:
    return alt.Legend(orient="top", title=None, columns=4, symbolOpacity=1, labelLimit=220, **symbols)


def _colour(
    names: Sequence[str], colours: Sequence[str], legend: alt.Legend | None, field: str = "source"
) -> alt.Color:
    return alt.Color(f"{field}:N", scale=alt.Scale(domain=list(names), range=list(colours)), legend=legend)


def spectra_chart(
    bands: Bands,
    sources: Mapping[str, Values],
    y_title: str,
    questioned: Values | None = None,
    *,
    peaks: Values | None = None,
) -> alt.TopLevelMixin:
    """Each source's mean and range, with any questioned spectrum over them, and the `peaks` of a spectrum labelled."""
    shown = slice(None, None, -(-len(bands.x) // MOST_POINTS))
    rows, colours = dict(sources), SOURCE_COLOURS[: len(sources)]
    if questioned is not None:
        rows["Questioned item"], colours = questioned[None], [*colours, QUESTIONED]
    frames = (
        pl.DataFrame(
            {"x": bands.x, "run": bands.run, "y": y.mean(axis=0), "low": y.min(axis=0), "high": y.max(axis=0)}
        )[shown].with_columns(source=pl.lit(name))
        for name, y in rows.items()
    )
    base = alt.Chart(pl.concat(frames), height=HEIGHT).encode(_x(bands), detail="run:N")
    legend = _legend(symbolType="stroke", symbolSize=900, symbolStrokeWidth=2)
    dashes = alt.Scale(domain=list(rows), range=[*DASHES[: len(sources)], DASHES[0]])
    scale = alt.Scale(zero=False, padding=14)
    ranges = base.mark_area(opacity=0.2).encode(
        alt.Y("low:Q", title=y_title, scale=scale, stack=None), _colour(list(rows), colours, None), y2="high:Q"
    )
    lines = base.mark_line().encode(
        alt.Y("y:Q", title=y_title, scale=scale),
        _colour(list(rows), colours, legend),
        alt.StrokeDash("source:N", scale=dashes, legend=legend),
        strokeWidth=alt.condition(alt.datum.source == "Questioned item", alt.value(3), alt.value(1.3)),
        tooltip=["source:N", alt.Tooltip("x:Q", title=bands.unit, format=".5~g"), alt.Tooltip("y:Q", format=".4~g")],
    )
    zoom = alt.selection_interval(name="zoom", bind="scales", encodings=["x"])
    layers = [ranges, lines.add_params(zoom), *([] if peaks is None else [_peak_labels(bands, peaks)])]
    return alt.layer(*layers).resolve_scale(color="independent", strokeDash="independent")


def peak_bands(bands: Bands, y: Values) -> Indices:
    """The most prominent absorption bands, which are dips in a spectrum of reflected or transmitted light."""
    from scipy.signal import find_peaks

    absorbed = -y if bands.quantity in FRACTIONS else y
    found, about = find_peaks(absorbed, prominence=LEAST_PROMINENCE * np.ptp(y), distance=max(1, len(y) // 20))
    return np.sort(found[np.argsort(-about["prominences"])[:MOST_PEAKS]])


def _peak_labels(bands: Bands, y: Values) -> alt.Chart:
    found = peak_bands(bands, y)
    chart = alt.Chart(pl.DataFrame({"x": bands.x[found], "y": y[found]}))
    marks = chart.mark_text(
        dy=20 if bands.quantity in FRACTIONS else -16, fontSize=11, color=NEUTRAL, fontWeight="bold"
    )
    return marks.encode(_x(bands), y="y:Q", text=alt.Text("x:Q", format=".4~r"))


def evidence_chart(bands: Bands, evidence: Values, labels: Sequence[str]) -> alt.TopLevelMixin:
    """Evidence by band, summed over short stretches and given as shares of all the evidence either way."""
    stretch = np.arange(len(bands.x)) * min(40, len(bands.x)) // len(bands.x)
    half = np.concatenate([np.gradient(bands.x[run]) for run in bands.runs]) / 2
    edges = {"start": (bands.x - half).clip(bands.x[0]), "stop": (bands.x + half).clip(None, bands.x[-1])}
    frame = pl.DataFrame({"stretch": stretch, "run": bands.run, "share": evidence, **edges})
    frame = frame.group_by("stretch", "run", maintain_order=True).agg(pl.min("start"), pl.max("stop"), pl.sum("share"))
    names = [f"For {label}" for label in labels]
    frame = frame.with_columns(
        share=(pl.col("share") / pl.col("share").abs().sum()).fill_nan(0),
        side=pl.when(pl.col("share") >= 0).then(pl.lit(names[0])).otherwise(pl.lit(names[1])),
    )
    return (
        alt.Chart(frame, height=200)
        .mark_rect()
        .encode(
            _x(bands, "start"),
            alt.X2("stop:Q"),
            alt.Y("share:Q", title="Share of the evidence", axis=alt.Axis(format="%")),
            alt.Y2(datum=0),
            _colour(names, SOURCE_COLOURS[:2], _legend(), "side"),
            tooltip=[
                alt.Tooltip("start:Q", title="From", format=".5~g"),
                alt.Tooltip("stop:Q", title="To", format=".5~g"),
                alt.Tooltip("share:Q", format=".1%"),
            ],
        )
    )


def components_chart(
    points: Values,
    y: Indices,
    labels: Sequence[str],
    named: Sequence[int],
    *,
    real: int,
    domain: Values,
    questioned: Values | None = None,
) -> alt.TopLevelMixin:
    """Spectra on two principal components. Rows from `real` on are synthetic; sources not `named` are grey."""
    names = {source: labels[source] for source in named}
    frame = pl.DataFrame(
        {
            "first": points[:, 0],
            "second": points[:, 1],
            "label": [labels[source] for source in y],
            "source": [names.get(source, "Other sources") for source in y],
            "origin": np.where(np.arange(len(y)) < real, "Measured", "Synthetic"),
        }
    )
    frame = frame.sample(min(len(y), MOST_DOTS), seed=SEED).sort(pl.col("source") != "Other sources")
    colours = dict(zip(names.values(), SOURCE_COLOURS, strict=False))
    shapes = dict(zip(colours, SHAPES, strict=False))
    if len(labels) > len(named):
        colours["Other sources"], shapes["Other sources"] = NEUTRAL, "triangle-left"
    if questioned is not None:
        name = "Questioned item"
        frame = pl.concat([frame, pl.DataFrame([(*questioned, name, name, name)], frame.schema, orient="row")])
        colours[name], shapes[name] = QUESTIONED, "diamond"
    first, second = (alt.Scale(domain=[each.min(), each.max()], padding=12, zero=False) for each in domain.T)
    sizes = {"Measured": 70, "Synthetic": 16} if real < len(y) else {"Measured": 70, "Questioned item": 240}
    origins = alt.Legend(orient="bottom", title=None, symbolFillColor=NEUTRAL) if real < len(y) else None
    shape_scale = alt.Scale(domain=list(shapes), range=list(shapes.values()))
    return (
        alt.Chart(frame, height=HEIGHT)
        .mark_point(filled=True, opacity=0.8)
        .encode(
            alt.X("first:Q", title="First principal component", scale=first),
            alt.Y("second:Q", title="Second principal component", scale=second),
            _colour(list(colours), list(colours.values()), _legend()),
            alt.Shape("source:N", scale=shape_scale, legend=_legend()),
            alt.Size("origin:N", scale=alt.Scale(domain=list(sizes), range=list(sizes.values())), legend=origins),
            tooltip=["label:N", "origin:N"],
        )
    )
