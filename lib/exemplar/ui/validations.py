"""Validations on a page, side by side and one at a time."""

from collections.abc import Sequence

import streamlit as st

from exemplar.kinds.charts import REFERENCE
from exemplar.lab import wording
from exemplar.lab.examine.validating import Validation
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.home import Lab, Scratch
from exemplar.ui import text, widgets
from exemplar.ui.exhibits import show_exhibits
from exemplar.ui.state import remembered

CHARTED = ("f1", *wording.CHIEF_FIGURES)


def name(validation: Validation) -> str:
    return f"{validation.method} (no. {validation.number})"


def show_comparison(validations: Sequence[Validation]) -> None:
    rows, points = [], []
    for each in validations:
        row = {"Method": name(each)}
        for figure in (figure for figure in each.figures if figure.name in CHARTED and figure.value is not None):
            value, interval = wording.figure_text(figure)
            row[figure.label] = f"{value} ({interval})" if interval else value
            low, high = figure.interval or (figure.value, figure.value)
            points.append(
                {"method": name(each), "figure": figure.label, "value": figure.value, "low": low, "high": high}
            )
        rows.append(row)
    text.table(rows)
    text.small("Shares from 0 to 1, with their 95% intervals.")
    if len(validations) > 1:
        share = {"type": "quantitative", "scale": {"domain": [0, 1]}, "title": "Share"}
        layers = [
            {
                "mark": {"type": "rule", "color": REFERENCE},
                "encoding": {"x": {"field": "low", **share}, "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "size": 70, "color": REFERENCE, "opacity": 1},
                "encoding": {"x": {"field": "value", **share}},
            },
        ]
        panel = {"width": 320, "encoding": {"y": {"field": "method", "title": None, "sort": None}}, "layer": layers}
        facet = {"facet": {"field": "figure", "title": None}, "columns": 2, "spacing": 40}
        st.vega_lite_chart({"data": {"values": points}, "spec": panel, **facet}, width="content")


def show_validation(lab: Lab, validation: Validation) -> None:
    text.say(wording.split_statement(validation))
    text.small(
        f"Revision {validation.revision}, run by {validation.actor} on {wording.moment(validation.time)}. "
        f"Settings: {wording.settings_text(validation.settings)}."
    )
    text.table(wording.figure_rows(validation))
    text.small(wording.figure_notes(validation))
    if st.button("Make a PDF"):
        from exemplar.lab.cases.reports import validation_report

        scratch = Scratch(lab)
        with text.guarded(), st.spinner("Typesetting"):
            path = validation_report(lab, validation.collection, validation.number, scratch.path / "validation.pdf")
            widgets.download("Download the PDF", path.read_bytes(), f"validation {validation.method}.pdf", primary=True)
    show_exhibits(remembered("validation", validation.exhibits, lambda: kept_exhibits(lab, validation.exhibits)))
