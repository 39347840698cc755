"""How often dating is wrong, on references whose true dates are known."""

from collections.abc import Sequence

from exemplar.evidence.figures import rate
from exemplar.records import Figure, Trial


def dating_figures(trials: Sequence[Trial]) -> list[Figure]:
    dated = [trial for trial in trials if trial.measurement.columns.get("date")]
    sampled, unsampled = ([trial for trial in dated if (trial.truth is None) == out] for out in (False, True))
    windowed = [trial for trial in sampled if trial.finding.details.get("window")]
    figures = [
        rate("window_holds", "Window holds the true date, with its lot sampled", windowed, _held, better="higher"),
        rate("false_predates", "True date said to predate, with its lot sampled", sampled, _accused),
        rate(
            "false_window_unsampled",
            "Window given that misses the true date, with its lot left out",
            unsampled,
            _missed,
        ),
        rate("false_predates_unsampled", "True date said to predate, with its lot left out", unsampled, _accused),
    ]
    return figures if dated else []


def _missed(trial: Trial) -> bool:
    return bool(trial.finding.details.get("window")) and not _held(trial)


def _accused(trial: Trial) -> bool:
    early = trial.finding.details.get("too_early")
    return bool(early and early["from"] <= trial.measurement.columns["date"] < early["before"])


def _held(trial: Trial) -> bool:
    date = trial.measurement.columns["date"]
    return any((part["opens"] or date) <= date <= (part["closes"] or date) for part in trial.finding.details["window"])
