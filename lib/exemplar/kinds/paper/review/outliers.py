"""The published screening of sensor readings: z-scores, seven principal components, and DBSCAN."""

from collections.abc import Sequence

import altair as alt
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KDTree
from sklearn.preprocessing import StandardScaler

from exemplar.evidence.wording import counted
from exemplar.kinds.charts import QUESTIONED, REFERENCE
from exemplar.kinds.paper.exhibits.maps import lot_style
from exemplar.kinds.paper.marks import Floats, is_scan, to_steps
from exemplar.kinds.paper.marks.align import Bools
from exemplar.kinds.paper.methods.ranks import FEWEST_RANKS, rank_points
from exemplar.records import SEED, Exhibit, Flag, Measurement

RANKS, COMPONENTS, EPS, LEAST_POINTS = 10, 7, 5.0, 7
FEWEST_READINGS = 4 * LEAST_POINTS  # with fewer, sound readings lack neighbours too
PLOTTED_COMPONENTS = 4
MOST_PLOTTED = 800
MOST_FLAGS = 200


def dbscan_outliers(scores: Floats) -> Bools:
    """The points that DBSCAN calls noise, without its table of all neighbours, which grows with the square."""
    # Nearly every point already has its neighbours within a sample.
    sample = KDTree(scores[:: max(1, len(scores) // 200)])
    core = sample.query(scores, LEAST_POINTS)[0][:, -1] <= EPS
    outliers, doubtful = np.zeros(len(scores), dtype=bool), np.flatnonzero(~core)
    if len(doubtful):
        distances, neighbours = KDTree(scores).query(scores[doubtful], LEAST_POINTS)
        core[doubtful] = distances[:, -1] <= EPS
        outliers[doubtful] = ~(core[neighbours] & (distances <= EPS)).any(axis=1)
    return outliers


def screen(measurements: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    lengths = np.array([0 if is_scan(each.features) else len(each.features["points"]) for each in measurements])
    if (lengths >= FEWEST_RANKS).sum() <= COMPONENTS:
        return [], []
    ranks = min(RANKS, int(np.median(lengths[lengths >= FEWEST_RANKS])))
    readings = [measurements[row] for row in np.flatnonzero(lengths >= ranks).tolist()]
    values = np.hstack(to_steps(rank_points(readings, ranks))).round(4)
    if len(readings) <= COMPONENTS or not np.ptp(values, axis=0).any():
        return [], []
    pca = PCA(min(COMPONENTS, values.shape[1]), random_state=SEED)
    scores = pca.fit_transform(StandardScaler().fit_transform(values))
    screened = len(readings) >= FEWEST_READINGS
    outliers = dbscan_outliers(scores) if screened else np.zeros(len(readings), dtype=bool)
    farthest = sorted(np.flatnonzero(outliers), key=lambda row: -np.linalg.norm(scores[row]))[:MOST_FLAGS]
    flags = [
        Flag(
            f"{readings[row].item} of {readings[row].label} is an outlier: its steps and angles, rank by rank, lie far "
            "from all other readings. Check it for a typing error, and retire it or keep it.",
            (readings[row].id,),
            retire=True,
        )
        for row in farthest
    ]

    shown = [*np.random.default_rng(SEED).permutation(np.flatnonzero(~outliers))[:MOST_PLOTTED], *farthest]
    names = [f"PC{n} ({share:.0%})" for n, share in enumerate(pca.explained_variance_ratio_[:PLOTTED_COMPONENTS], 1)]
    rows = [
        dict(zip(names, scores[row].round(2).tolist(), strict=False))
        | {"reading": readings[row].item, "lot": readings[row].label, "status": "Outlier" if outliers[row] else "Kept"}
        for row in shown
    ]
    found = f"DBSCAN (eps {EPS:g}, {LEAST_POINTS} points) finds {counted(int(outliers.sum()), 'outlier')}."
    caption = f"The first {len(names)} of {pca.n_components_} principal components of the z-scored steps and angles. "
    caption += found if screened else f"Outliers are sought once there are {FEWEST_READINGS} readings."
    if len(shown) < len(readings):
        caption += f" {len(shown):,} of {len(readings):,} readings are drawn."
    return flags, [Exhibit("PCA pair plots", _pair_plots(rows, names), caption), _scores_by_lot(rows, names)]


def _pair_plots(rows: Sequence[dict[str, object]], names: Sequence[str]) -> alt.VConcatChart:
    kinds, legend = ["Kept", "Outlier"], alt.Legend(title=None, orient="top")
    panel = alt.Chart().mark_point(filled=True).properties(width=160, height=130)
    panel = panel.encode(
        color=alt.Color("status:N", scale=alt.Scale(domain=kinds, range=[REFERENCE, QUESTIONED]), legend=legend),
        shape=alt.Shape("status:N", scale=alt.Scale(domain=kinds, range=["circle", "cross"]), legend=legend),
        size=alt.when(alt.datum.status == "Kept").then(alt.value(14)).otherwise(alt.value(90)),
        tooltip=["reading:N", "lot:N"],
    )
    lines = [
        alt.hconcat(*(panel.encode(x=f"{across}:Q", y=f"{down}:Q") for across in names[:place]))
        for place, down in enumerate(names[1:], 1)
    ]
    return alt.vconcat(*lines, data=alt.InlineData(rows))


def _scores_by_lot(rows: Sequence[dict[str, object]], names: Sequence[str]) -> Exhibit:
    kept = [row for row in rows if row["status"] == "Kept"]
    chart = alt.Chart(alt.InlineData(kept)).mark_point(size=35).properties(height=320)
    chart = chart.encode(
        x=f"{names[0]}:Q", y=f"{names[1]}:Q", tooltip=["reading:N", "lot:N"], **lot_style(len({r["lot"] for r in kept}))
    )
    caption = "Without the outliers. A lot may split here merely because ranks swap or sheets lie face down."
    return Exhibit("The first two components, by lot", chart, caption)
