"""Validation in metres: how far off held-out references were placed, and whether their intervals held the truth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exemplar.evidence.figures import mean, rate
from exemplar.kinds.charts import NEUTRAL, REFERENCE
from exemplar.kinds.rock.depths import reference_depth
from exemplar.readers.units import METRES
from exemplar.records import Exhibit, Figure, Trial

MOST_POINTS = 3000
PAIRWISE = "Right in a choice between two depths (the paper's figure)"


def depth_figures(trials: Sequence[Trial]) -> list[Figure]:
    known, unknown = _placed(trials)
    pairs = mean(
        "pairwise_accuracy",
        PAIRWISE,
        [each for each in known if each.pairs_won is not None],
        _pairs_won,
    )
    median = float(np.median([_error(each) for each in known])) if known else None
    left_out = "when the true depth was left out"
    return [
        replace(pairs, interval=pairs.interval and (pairs.interval[0], min(pairs.interval[1], 1)), better="higher"),
        mean("mean_error_m", "Mean error (m)", known, _error),
        Figure("median_error_m", "Median error (m)", median, better="lower"),
        rate("coverage", "90% intervals that held the true depth", known, _covered, better="higher"),
        mean("width_m", "Mean total length of the 90% intervals (m)", known, _width),
        mean("unsampled_error_m", f"Mean error {left_out} (m)", unknown, _error),
        rate("unsampled_coverage", f"90% intervals that held it {left_out}", unknown, _covered, better="higher"),
    ]


def _placed(trials: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    """With the true depth among the references, and with it left out."""
    placed = [each for each in trials if each.finding.candidates]
    return [each for each in placed if each.truth is not None], [each for each in placed if each.truth is None]


def _pairs_won(trial: Trial) -> float:
    return trial.pairs_won or 0


def _width(trial: Trial) -> float:
    return sum(base - top for top, base in trial.finding.details["intervals_m"])


def _truth(trial: Trial) -> tuple[float, float]:
    return reference_depth(trial.measurement).metres


def _error(trial: Trial) -> float:
    """From the likeliest depth to the true depth, or to the nearer end of a true interval."""
    (top, base), estimate = _truth(trial), float(trial.finding.details["depth_m"])
    return max(top - estimate, estimate - base, 0)


def _covered(trial: Trial) -> bool:
    depth = sum(_truth(trial)) / 2
    return any(top <= depth <= base for top, base in trial.finding.details["intervals_m"])


def depth_scatter(trials: Sequence[Trial]) -> list[Exhibit]:
    import altair as alt

    known, unknown = _placed(trials)
    if not (shown := known or unknown):
        return []
    unit = shown[0].finding.details["depth_unit"]
    depths = ((sum(_truth(each)) / 2, each.finding.details["depth_m"]) for each in shown)
    counts = Counter((round(true / METRES[unit], 2), round(found / METRES[unit], 2)) for true, found in depths)
    pairs = sorted(counts.items())[:: -(-len(counts) // MOST_POINTS)]
    rows = [{"true": true, "estimate": estimate, "count": count} for (true, estimate), count in pairs]
    ends = [min(map(min, counts)), max(map(max, counts))]
    axis = alt.Axis(format="~f")
    x = alt.X("estimate:Q", title=f"Likeliest depth ({unit})", scale=alt.Scale(zero=False), axis=axis)
    y = alt.Y("true:Q", title=f"True depth ({unit})", scale=alt.Scale(zero=False, reverse=True), axis=axis)
    diagonal = alt.Chart(alt.InlineData([{"true": end, "estimate": end} for end in ends])).mark_line(color=NEUTRAL)
    points = alt.Chart(alt.InlineData(rows)).mark_circle(color=REFERENCE, opacity=0.7)
    size = alt.Size("count:Q", title="References", legend=alt.Legend(format="d", tickMinStep=1))
    chart = diagonal.encode(x, y) + points.encode(x, y, size, tooltip=["true:Q", "estimate:Q", "count:Q"])
    caption = "Held-out references. Right answers lie on the line; clusters far from it are beds that look alike."
    return [Exhibit("Likeliest against true depth", chart.properties(height=400), caption)]
