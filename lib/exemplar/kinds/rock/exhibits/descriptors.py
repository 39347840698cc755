"""The paper's figures 6, 7 and 11 on the user's references: how two depths' descriptors overlap, and every pair."""

from collections.abc import Mapping

import altair as alt
import numpy as np

from exemplar.evidence.training import Floats, Indices
from exemplar.kinds.charts import SERIES
from exemplar.kinds.rock.methods.base import Arranged
from exemplar.kinds.rock.methods.gabor import STATISTICS
from exemplar.kinds.rock.well import Well
from exemplar.records import Exhibit

BINS = 24
MOST_POINTS = 250  # of each depth
MOST_DEPTHS = 40
SCATTERED = ((0, 5), (1, 4), (1, 5), (2, 4))  # the statistics that the paper's four panels pair


def descriptor_charts(data: Arranged, scores: Floats, truth: Indices) -> list[Exhibit]:
    """For the pair of depths whose difficulty is the median. The paper drew a pair at random."""
    shares = _pair_shares(scores, truth)
    pairs = np.argwhere(np.triu(np.isfinite(shares), 1))
    pair = pairs[np.argsort(shares[tuple(pairs.T)], kind="stable")[len(pairs) // 2]].tolist()
    values = {
        data.well.name(*data.well.spans[level]): np.concatenate(
            [data.x[row].reshape(-1, len(STATISTICS)) for row in np.flatnonzero(data.y == level)]
        )
        for level in pair
    }
    colour = alt.Color("depth:N", title="Depth", legend=alt.Legend(orient="top")).scale(range=SERIES[:2])
    which = f"Depths {' and '.join(values)}, a pair of middling difficulty, for each filter and tile."

    bars = []
    for column, name in enumerate(STATISTICS):
        edges = np.histogram_bin_edges(np.concatenate([each[:, column] for each in values.values()]), BINS).tolist()
        for depth, each in values.items():
            counts = (np.histogram(each[:, column], edges)[0] / len(each)).tolist()
            bars += [
                {"statistic": name, "depth": depth, "from": edges[n], "to": edges[n + 1], "share": share}
                for n, share in enumerate(counts)
            ]
    histograms = (
        alt.Chart(alt.InlineData(bars), width=160, height=110)
        .mark_bar(opacity=0.6)
        .encode(
            alt.X("from:Q", title=None, bin="binned", axis=alt.Axis(tickCount=4, format="~g")),
            alt.X2("to:Q"),
            alt.Y("share:Q", title="Share", stack=None, axis=alt.Axis(format="%")),
            colour,
            alt.Facet("statistic:N", title=None, columns=3, sort=STATISTICS),
        )
        .resolve_scale(x="independent", y="independent")
    )

    points = [
        {"panel": f"{STATISTICS[y]} against {STATISTICS[x]}", "depth": depth, "x": row[x], "y": row[y], "mean": mean}
        for x, y in SCATTERED
        for depth, each in values.items()
        for mean, rows in ((False, each[np.linspace(0, len(each) - 1, MOST_POINTS, dtype=int)]), (True, [each.mean(0)]))
        for row in np.round(np.asarray(rows, float), 5).tolist()
    ]
    is_mean = alt.when(alt.datum.mean)
    scatter = (
        alt.Chart(alt.InlineData(points), width=240, height=170)
        .mark_circle(stroke="black")
        .encode(
            alt.X("x:Q", title=None, scale=alt.Scale(zero=False)),
            alt.Y("y:Q", title=None, scale=alt.Scale(zero=False)),
            colour,
            alt.Facet("panel:N", title=None, columns=2),
            order=alt.Order("mean:N"),
            size=is_mean.then(alt.value(160)).otherwise(alt.value(12)),
            strokeWidth=is_mean.then(alt.value(1.5)).otherwise(alt.value(0)),
        )
        .resolve_scale(x="independent", y="independent")
    )
    return [
        Exhibit("Histograms of the descriptors", histograms, f"{which} Where they overlap, one value cannot decide."),
        Exhibit("Descriptors against each other", scatter, f"{which} The large points are each depth's mean."),
    ]


def pair_matrix(well: Well, scores: Mapping[str, Floats], truth: Indices) -> Exhibit:
    """`scores` holds those of held-out references, by method."""
    levels = np.unique(np.linspace(0, len(well.labels) - 1, MOST_DEPTHS).round().astype(int)).tolist()
    names = {level: well.name(*well.spans[level]) for level in levels}
    rows = [
        {"method": method, "first": names[first], "second": names[second], "share": float(shares[first, second])}
        for method, own in scores.items()
        for shares in [_pair_shares(own, truth)]
        for first in levels
        for second in levels
        if first < second and np.isfinite(shares[first, second])
    ]
    order = list(names.values())
    chart = (
        alt.Chart(alt.InlineData(rows), width=250, height=250)
        .mark_rect()
        .encode(
            alt.X("second:N", title=None, sort=order, axis=alt.Axis(labelOverlap=True)),
            alt.Y("first:N", title=None, sort=order, axis=alt.Axis(labelOverlap=True)),
            alt.Color("share:Q", title="Chosen rightly", legend=alt.Legend(format="%", orient="bottom")).scale(
                scheme="redblue", domain=[0, 1]
            ),
            alt.Column("method:N", title=None),
            tooltip=["first:N", "second:N", alt.Tooltip("share:Q", format=".0%")],
        )
    )
    caption = "Held-out references of two depths, in a choice between only those two. A half is chance."
    if len(levels) < len(well.labels):
        caption += f" Of the {len(well.labels):,} depths, {len(levels)} are shown."
    return Exhibit("Each pair of depths", chart, caption)


def _pair_shares(scores: Floats, truth: Indices) -> Floats:
    """(depths, depths), symmetric; a tie is half, and NaN marks a pair that no held-out reference tested."""
    own, (won, tried) = scores[np.arange(len(truth)), truth][:, None], np.zeros((2, scores.shape[1], scores.shape[1]))
    np.add.at(won, truth, np.isfinite(scores) * ((scores < own) + (scores == own) / 2))
    np.add.at(tried, truth, np.isfinite(scores))
    return (won + won.T) / np.where(tried + tried.T > 0, tried + tried.T, np.nan)
