"""What shows how the pages of a document compare."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import polars as pl

from exemplar.kinds.charts import AGREE, QUESTIONED, REFERENCE
from exemplar.kinds.paper.marks import to_steps
from exemplar.kinds.paper.marks.align import Bools
from exemplar.kinds.paper.scans.likeness import look_for, weigh_pairs
from exemplar.kinds.paper.scans.measure import survey_scan
from exemplar.kinds.paper.scans.pictures import draw_spectrum
from exemplar.kinds.pictures import side_by_side
from exemplar.records import Exhibit, Features, Measurement

MOST_PAGES = 60  # in the heat map
MOST_PAPERS = 3  # shown beside the main one


def page_exhibits(pages: Sequence[Measurement], groups: Sequence[int | None]) -> list[Exhibit]:
    papers: dict[int, list[int]] = {}
    for index, group in enumerate(groups):
        if group is not None:
            papers.setdefault(group, []).append(index)
    if sum(map(len, papers.values())) < 2:
        return []
    main, *others = (
        max(papers[group], key=lambda index: len(pages[index].features["points"])) for group in sorted(papers)
    )
    exhibits = [_heat_map(pages, papers)]
    for odd in others[:MOST_PAPERS]:
        exhibits += _differences(pages, odd, main)
    return exhibits


def _heat_map(pages: Sequence[Measurement], papers: dict[int, list[int]]) -> Exhibit:
    # Each paper gives a page in turn, so a lone odd page is always among those shown.
    turns = sorted((turn, index) for members in papers.values() for turn, index in enumerate(members))
    shown = sorted(index for _, index in turns[:MOST_PAGES])
    _, agree = weigh_pairs([pages[index].features for index in shown])
    counts, numbers = np.diag(agree), np.add(shown, 1)
    cells = pl.DataFrame(
        {
            "page": np.repeat(numbers, len(shown)),
            "other": np.tile(numbers, len(shown)),
            "agree": agree.ravel(),
            "share": (2 * agree / np.add.outer(counts, counts)).ravel().round(2),
        }
    )
    grid = alt.Chart(cells, height=min(560, max(220, 45 * len(shown)))).encode(
        alt.X("page:O", title="Page", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        alt.Y("other:O", title="Page", axis=alt.Axis(labelOverlap=True)),
        tooltip=[
            alt.Tooltip("page:O", title="Page"),
            alt.Tooltip("other:O", title="Other page"),
            alt.Tooltip("agree:Q", title="Marks that agree"),
        ],
    )
    shade = alt.Color("share:Q", title="Marks that agree", scale=alt.Scale(domain=[0, 1], range=["#F3F6F9", REFERENCE]))
    layers = [grid.mark_rect().encode(shade.legend(format="%"))]
    if len(shown) <= 15:
        ink = alt.when(alt.datum.share > 0.55).then(alt.value("white")).otherwise(alt.value("black"))
        layers.append(grid.mark_text().encode(alt.Text("share:Q", format=".0%"), color=ink))
    caption = "The share of two pages' marks that agree at the best turn and face. An odd page shows as a pale cross."
    if len(shown) < len(turns):
        caption += f" {len(shown)} of the {len(turns)} pages are shown, taken from each paper in turn."
    return Exhibit("How alike the pages are", alt.layer(*layers).configure_view(discreteWidth=420), caption)


def _differences(pages: Sequence[Measurement], odd: int, main: int) -> list[Exhibit]:
    ours, theirs = pages[odd].features, pages[main].features
    rows, spectra = [], []
    for index, other, colour in ((odd, theirs, QUESTIONED), (main, ours, REFERENCE)):
        shared, hidden = look_for(pages[index].features, other)
        rows.append(_mark_rows(index + 1, pages[index].features, shared, hidden))
        if pages[index].files:
            highest = max(np.hypot(*each["points"].T).max() for each in (ours, theirs))
            colours = [AGREE if each else colour for each in shared]
            spectra.append(draw_spectrum(survey_scan(pages[index]), highest, colours, squares=shared.tolist()))
    caption = "Every turn and both faces were tried, allowing for the slight stretch between sheets of one paper."
    exhibits = [Exhibit(f"Marks of page {odd + 1} and page {main + 1}", pl.concat(rows), caption)]
    if spectra:
        picture = side_by_side(spectra, [f"Page {odd + 1}", f"Page {main + 1}, for the main paper"])
        caption = "Each page's spectrum as it was scanned. Circled marks differ; those in green squares are on both."
        exhibits.insert(0, Exhibit(f"Page {odd + 1} beside the rest", picture, caption))
    return exhibits


def _mark_rows(page: int, features: Features, shared: Bools, hidden: Bools) -> pl.DataFrame:
    steps, angles = to_steps(features["points"])
    missing = np.where(hidden, "not found, but could be hidden", "not found")
    return pl.DataFrame(
        {
            "Page": np.full(len(steps), page),
            "Mark": np.arange(1, len(steps) + 1),
            "Step (mm)": steps.round(3),
            "Angle (degrees)": angles.round(1),
            "Strength (%)": features["strength"].round(2),
            "On the other page": np.where(shared, "agrees", missing),
        }
    )
