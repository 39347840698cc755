"""Validation in metres: how far off held-out references were placed, and whether their intervals held the truth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import altair as alt
import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Kind, Method
from exemplar.kinds.charts import NEUTRAL, REFERENCE
from exemplar.kinds.rock.depths import reference_depth
from exemplar.kinds.rock.methods.base import DepthMethod
from exemplar.kinds.rock.well import Floats, Well, depth_folds, pairs_won
from exemplar.kinds.trials import hold_out
from exemplar.learning.metrics import Z_95, assess_identification, rate, specimen_count
from exemplar.learning.splits import Indices, folds, specimen_groups
from exemplar.options import Settings
from exemplar.records import (
    Exhibit,
    Figure,
    Finding,
    HeldReferences,
    Measurement,
    Model,
    Progress,
    References,
    Trial,
    quiet,
)

MOST_POINTS = 3000


def depth_trials(
    kind: Kind, method: Method, references: References, settings: Settings, progress: Progress
) -> tuple[str, list[Trial]]:
    """The usual trials over the whole well, each with the share of choices between two depths that it won."""
    assert isinstance(method, DepthMethod)
    measurements = references.select()
    # References come from the cased hole too, so the limits of one examination do not apply.
    settings = {**settings, "casing_shoe": None, "bit": None}
    well = Well.of(measurements)
    sources = np.array([well.index[each.label] for each in measurements])
    if len(well.labels) > 2 and not folds(sources, specimen_groups(measurements)[0], method.folds):
        return "depth", _neighbour_trials(method, measurements, depth_folds(sources, method.folds), settings, progress)
    paired = _Paired(method, {(each.id, each.item): each.label for each in measurements})
    return hold_out(kind, paired, references, settings, progress)


def _neighbour_trials(
    method: Method,
    measurements: Sequence[Measurement],
    rounds: Sequence[tuple[Indices, Indices]],
    settings: Settings,
    progress: Progress,
) -> list[Trial]:
    """With one photograph a depth, all that can be measured is how near the other depths place it."""
    trials = []
    for number, (train, test) in enumerate(rounds):
        progress(number / len(rounds), f"Round {number + 1} of {len(rounds)}.")
        training, tested = HeldReferences([measurements[each] for each in train]), [measurements[each] for each in test]
        answers = method.examine(method.fit(training, settings, quiet), tested, training, settings)
        for each, answer in zip(tested, answers, strict=True):
            finding = answer if isinstance(answer, Finding) else Finding(each.item, "inconclusive", answer.cause)
            trials.append(Trial(each, None, finding))
    return trials


class _Paired(Method):
    """A finding lists only the leading depths, so the true one's place among all is noted as each is examined."""

    def __init__(self, method: DepthMethod, truths: dict[tuple[int, str], str]) -> None:
        self.method, self.truths = method, truths

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        return self.method.fit(references, settings, progress)

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        index = Well.restore(model).index
        answers: list[Finding | InputError] = []
        for each, answer in zip(questioned, self.method.answers(model, questioned, settings), strict=True):
            if isinstance(answer, InputError):
                answers.append(answer)
                continue
            finding, scores = answer
            truth = index.get(self.truths[each.id, each.item])
            if truth is not None and len(scores) > 1:
                won = float(pairs_won(scores[None], np.array([truth]))[0])
                finding = replace(finding, details={**finding.details, "pairs_won": won})
            answers.append(finding)
        return answers


def assess_depths(trials: Sequence[Trial], references: References) -> tuple[list[Figure], list[Exhibit]]:
    figures = assess_identification(trials)[0]
    placed = [trial for trial in trials if trial.finding.candidates]
    known, unknown = ([trial for trial in placed if (trial.truth is None) == left_out] for left_out in (False, True))
    errors, specimens = _errors(known), specimen_count(known)
    pairs = np.array([trial.finding.details["pairs_won"] for trial in known if "pairs_won" in trial.finding.details])
    widths = np.array([sum(base - top for top, base in trial.finding.details["intervals_m"]) for trial in known])
    figures += [
        _mean("pairwise_accuracy", "Right in a choice between two depths (the paper's figure)", pairs, specimens, 1),
        _mean("mean_error_m", "Mean error (m)", errors, specimens),
        Figure("median_error_m", "Median error (m)", float(np.median(errors)) if known else None),
        rate("coverage", "90% intervals that held the true depth", map(_covered, known), independent=specimens),
        _mean("width_m", "Mean total length of the 90% intervals (m)", widths, specimens),
        _mean(
            "unsampled_error_m",
            "Mean error when the true depth was left out (m)",
            _errors(unknown),
            specimen_count(unknown),
        ),
        rate(
            "unsampled_coverage",
            "90% intervals that held the true depth when it was left out",
            map(_covered, unknown),
            independent=specimen_count(unknown),
        ),
    ]
    return figures, [_scatter(known or unknown)] if placed else []


def _truth(trial: Trial) -> tuple[float, float]:
    return reference_depth(trial.measurement).metres


def _errors(trials: Sequence[Trial]) -> Floats:
    """From the likeliest depth to the true depth, or to the nearer end of a true interval."""
    estimates = np.array([trial.finding.details["depth_m"] for trial in trials])
    return np.abs(estimates - np.clip(estimates, *np.array([_truth(trial) for trial in trials]).reshape(-1, 2).T))


def _covered(trial: Trial) -> bool:
    depth = sum(_truth(trial)) / 2
    return any(top <= depth <= base for top, base in trial.finding.details["intervals_m"])


def _mean(name: str, label: str, values: Floats, independent: int, most: float = np.inf) -> Figure:
    if not values.size:
        return Figure(name, label, None)
    mean, margin = float(values.mean()), Z_95 * float(values.std()) / independent**0.5
    return Figure(name, label, mean, (max(mean - margin, 0), min(mean + margin, most)) if margin else None)


def _scatter(trials: Sequence[Trial]) -> Exhibit:
    counts = Counter((sum(_truth(trial)) / 2, trial.finding.details["depth_m"]) for trial in trials)
    pairs = sorted(counts.items())[:: -(-len(counts) // MOST_POINTS)]
    rows = [{"true": true, "estimate": estimate, "count": count} for (true, estimate), count in pairs]
    ends = [min(map(min, counts)), max(map(max, counts))]
    axis = alt.Axis(format="~f")
    x = alt.X("estimate:Q", title="Likeliest depth (m)", scale=alt.Scale(zero=False), axis=axis)
    y = alt.Y("true:Q", title="True depth (m)", scale=alt.Scale(zero=False, reverse=True), axis=axis)
    diagonal = alt.Chart(alt.InlineData([{"true": end, "estimate": end} for end in ends])).mark_line(color=NEUTRAL)
    points = alt.Chart(alt.InlineData(rows)).mark_circle(color=REFERENCE, opacity=0.7)
    size = alt.Size("count:Q", title="References", legend=alt.Legend(format="d", tickMinStep=1))
    chart = diagonal.encode(x, y) + points.encode(x, y, size, tooltip=["true:Q", "estimate:Q", "count:Q"])
    caption = "Held-out references. Right answers lie on the line; clusters far from it are beds that look alike."
    return Exhibit("Likeliest against true depth", chart.properties(height=400), caption)
