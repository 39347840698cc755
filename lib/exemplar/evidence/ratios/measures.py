"""The errors made on held-out true and false claims. A false claim is a trial without a truth."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exemplar.evidence.figures import rate, specimen_of, verdict_rates, weighted_f1
from exemplar.evidence.ratios.calibration import STEPS, Calibration, Level
from exemplar.evidence.ratios.claims import Claims
from exemplar.evidence.ratios.findings import verdict_of
from exemplar.evidence.ratios.likelihood import cllr, equal_error_rate, least_cllr
from exemplar.evidence.training import Floats
from exemplar.evidence.wording import counted
from exemplar.options import Settings
from exemplar.records import Figure, Finding, MeasuredError, Measurement, Trial

OF_TRUE_CLAIMS = ("right_match", "wrongly_excluded")  # the figures that no false claim bears on


def leans_true(trial: Trial) -> bool:
    """The answer if one had to be given."""
    return bool(trial.finding.details["leans_true"])


def has_stand_ins(trials: Sequence[Trial], subject: Claims) -> bool:
    return any(trial.truth is None and subject.is_true(trial.measurement) for trial in trials)


def sides(trials: Sequence[Trial], name: str) -> tuple[Floats, Floats]:
    """A detail's values for the true claims and for the false ones."""
    rated = [(value, each.truth is not None) for each in trials if (value := each.finding.details[name]) is not None]
    return np.array([value for value, true in rated if true]), np.array([value for value, true in rated if not true])


def verdict_figures(trials: Sequence[Trial], false_items: str) -> list[Figure]:
    """One source's items go right or wrong together, so intervals count sources where there are several."""
    several = len({trial.measurement.label for trial in trials}) > 1
    unit = (lambda trial: trial.measurement.label) if several else specimen_of
    false = [trial for trial in trials if trial.truth is None]
    right, wrong, excluded = verdict_rates(trials, lambda trial: trial.truth is not None, unit)
    return [
        right,
        wrong if false else replace(wrong, value=None, interval=None),
        excluded,
        rate("unknown_match", f"{false_items.capitalize()} given a match", false, _matched, unit),
        rate("inconclusive", "Inconclusive", trials, lambda trial: trial.finding.verdict == "inconclusive", unit),
    ]


def _matched(trial: Trial) -> bool:
    return trial.finding.verdict == "match"


def validation_figures(trials: Sequence[Trial], subject: Claims) -> list[Figure]:
    words, stand_ins = subject.words, has_stand_ins(trials, subject)
    truth, leaned = [trial.truth is not None for trial in trials], [leans_true(trial) for trial in trials]
    scores, ratios = sides(trials, "score"), sides(trials, "log10_lr")
    rated = all(map(len, ratios))

    def right(trial: Trial) -> bool:
        return leans_true(trial) == (trial.truth is not None)

    figures = [
        rate("accuracy", "Evidence leaned the right way", trials, right, specimen_of, "higher"),
        weighted_f1(trials, truth, leaned),
        *verdict_figures(trials, words.stand_ins if stand_ins else words.false),
        Figure("eer", "Equal error rate", equal_error_rate(*scores) if all(map(len, scores)) else None, better="lower"),
        Figure("cllr", "Cllr (0 is faultless, 1 is no evidence)", cllr(*ratios) if rated else None, better="lower"),
        Figure("cllr_min", "Cllr under the best calibration", least_cllr(*ratios) if rated else None, better="lower"),
    ]
    caution = f"; not tested on {words.false}"
    return [
        replace(each, label=each.label + caution) if stand_ins and each.name not in OF_TRUE_CLAIMS else each
        for each in figures
    ]


def calibration_data(calibration: Calibration, level: Level, subject: Claims) -> str:
    true, false = (sum(tally.values()) for tally in (level.true, level.false))
    sources = counted(calibration.sources, subject.source_word, subject.source_plural)
    origin = calibration.origin or "in this collection"
    return f"{true:,} {subject.words.true} and {false:,} {subject.words.false} of {sources} {origin}"


def calibration_error(calibration: Calibration, count: int, subject: Claims, settings: Settings) -> MeasuredError:
    """Of the claims that the calibration was made from, each weighed by a scale that was fitted without it."""
    level, trials = calibration.levels[count], list[Trial]()
    # A tally has whole steps, so the ratio needed is rounded down to one, which can only overstate the errors.
    rounded = {
        "decisive_ratio": 10 ** ((math.floor(STEPS * math.log10(settings["decisive_ratio"]) + 1e-9) - 0.5) / STEPS)
    }
    for truth, tally in (("claimed", level.true), (None, level.false)):
        for step, times in tally.items():
            finding = Finding("", verdict_of(step / STEPS, rounded), "")
            for number in range(len(trials), len(trials) + times):  # only the number of sources bears on an interval
                item = Measurement(str(number), columns={"label": str(number % calibration.sources)})
                trials.append(Trial(item, truth, finding))
    basis = (
        f"Measured on {calibration_data(calibration, level, subject)}, each held against up to {count} references and "
        "weighed by a calibration made without it. The checks that withhold a verdict were not applied."
    )
    if calibration.origin:
        basis += " The method was tuned on those data. A validation measures it on this collection."
    return MeasuredError(tuple(verdict_figures(trials, subject.words.false)), basis)
