"""What shows how the pages of a document compare."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import polars as pl

from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.paper.marks import is_scan, to_steps
from exemplar.kinds.paper.marks.align import Ints, Waves, from_waves
from exemplar.kinds.paper.scans.comparing.likeness import Search, weigh
from exemplar.kinds.paper.scans.comparing.views import Views
from exemplar.kinds.paper.scans.measure import survey_scan
from exemplar.kinds.paper.scans.pictures import draw_spectrum
from exemplar.kinds.paper.scans.weave import find_weave
from exemplar.kinds.pictures import side_by_side
from exemplar.records import Exhibit, Measurement

AGREES = "agrees"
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
    return exhibits + _lattices(pages, [main, *others])


def _heat_map(pages: Sequence[Measurement], papers: dict[int, list[int]]) -> Exhibit:
    # Each paper gives a page in turn, so a lone odd page is always among those shown.
    turns = sorted((turn, index) for members in papers.values() for turn, index in enumerate(members))
    shown = sorted(index for _, index in turns[:MOST_PAGES])
    views, (first, second) = Views.of([[pages[index].features] for index in shown]), np.triu_indices(len(shown))
    agree = np.zeros((len(shown), len(shown)), int)
    agree[first, second] = agree[second, first] = weigh(views[first], views[second]).first.found.sum(axis=1)
    counts, numbers = np.diag(agree), np.add(shown, 1)
    cells = pl.DataFrame(
        {
            "page": np.repeat(numbers, len(shown)),
            "other": np.tile(numbers, len(shown)),
            "agree": agree.ravel(),
            "share": np.minimum(2 * agree / np.add.outer(counts, counts), 1).ravel().round(2),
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
    views = Views.of([[pages[odd].features], [pages[main].features]])
    likeness = weigh(views[[0]], views[[1]])
    highest = float(np.nanmax(np.abs(views.waves)))
    rows, spectra = [], []
    for index, ranks, waves, search, colour in zip(
        (odd, main), views.ranks, views.waves, (likeness.first, likeness.second), (QUESTIONED, REFERENCE), strict=True
    ):
        page, outcomes = pages[index], _outcomes(ranks, search)
        rows.append(_mark_rows(index + 1, waves[np.argsort(ranks)][-len(outcomes) :], outcomes))
        if page.files and is_scan(page.features):
            shared = [outcomes.get(rank) == AGREES for rank in range(len(page.features["points"]))]
            colours = [AGREE if each else colour if rank in outcomes else NEUTRAL for rank, each in enumerate(shared)]
            spectra.append(draw_spectrum(survey_scan(page), highest, colours, squares=shared))
    caption = "Every turn and both faces were tried, allowing for the slight stretch between sheets of one paper."
    exhibits = [Exhibit(f"Marks of page {odd + 1} and page {main + 1}", pl.concat(rows), caption)]
    if len(spectra) == 2:
        picture = side_by_side(spectra, [f"Page {odd + 1}", f"Page {main + 1}, for the main group"])
        caption = (
            "Each page's spectrum as it was scanned, with its lattice as a blue net. Marks in green squares are on "
            "both pages, those in coloured circles on one only, and those in grey were too faint to use."
        )
        exhibits.insert(0, Exhibit(f"Page {odd + 1} beside the rest", picture, caption))
    return exhibits


def _outcomes(ranks: Ints, search: Search) -> dict[int, str]:
    """For each mark that was compared, by its place among the page's marks."""
    missing = np.where(search.excuse[0] > 0.25, "not found, but could be hidden", "not found")
    outcomes = zip(ranks.tolist(), np.where(search.found[0], AGREES, missing).tolist(), strict=True)
    return {rank: outcome for rank, outcome in sorted(outcomes) if rank >= 0}


def _mark_rows(page: int, waves: Waves, outcomes: dict[int, str]) -> pl.DataFrame:
    ranks = np.array(list(outcomes))
    steps, angles = to_steps(from_waves(waves))
    return pl.DataFrame(
        {
            "Page": np.full(len(steps), page),
            "Mark": ranks + 1,
            "Step (mm)": steps.round(3),
            "Angle (degrees)": angles.round(1),
            "On the other page": list(outcomes.values()),
        }
    )


def _lattices(pages: Sequence[Measurement], leaders: Sequence[int]) -> list[Exhibit]:
    rows = [
        {
            "Group": group,
            "Page": index + 1,
            "Wider spacing (mm)": round(float(weave.spacings_mm[0]), 3),
            "Narrower spacing (mm)": round(float(weave.spacings_mm[1]), 3),
            "Shear (degrees)": round(weave.shear_deg, 1),
        }
        for group, index in enumerate(leaders, 1)
        if is_scan(pages[index].features) and (weave := find_weave(pages[index].features))
    ]
    caption = (
        "From the page of each group that shows most marks. Shear is how far the two sets of lines are off square."
    )
    return [Exhibit("The fabric of each group", pl.DataFrame(rows), caption)] if rows else []
