"""How often dating is wrong, on references whose true dates are known."""

from collections.abc import Sequence

from exemplar.evidence.figures import rate
from exemplar.records import Figure, Trial


def dating_figures(trials: Sequence[Trial]) -> list[Figure]:
    dated = [trial for trial in trials if trial.measurement.columns.get("date")]
    figures = []
    for suffix, which, out in (("", "its lot sampled", False), ("_unsampled", "its lot left out", True)):
        own = [trial for trial in dated if (trial.truth is None) == out]
        windowed = [trial for trial in own if trial.finding.details.get("window")]
        figures += [
            rate(f"false_predates{suffix}", f"True date said to predate the paper, with {which}", own, _accused),
            rate(
                f"window_holds{suffix}",
                f"Window, where one is given, holds the true date, with {which}",
                windowed,
                _held,
                better="higher",
            ),
        ]
    return figures if dated else []


def _accused(trial: Trial) -> bool:
    early = trial.finding.details.get("too_early")
    return bool(early and early["from"] <= trial.measurement.columns["date"] < early["before"])


def _held(trial: Trial) -> bool:
    date = trial.measurement.columns["date"]
    return any((part["opens"] or date) <= date <= (part["closes"] or date) for part in trial.finding.details["window"])
