"""Held-out genuine signatures and false claims, and the errors made on them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.signature.writers import LEAST_REFERENCES, MOST_REFERENCES, by_writer, evenly
from exemplar.kinds.signature.writing import is_genuine
from exemplar.learning.likelihood import cllr, equal_error_rate, least_cllr
from exemplar.learning.metrics import rate, weighted_f1
from exemplar.learning.splits import folds, specimen_groups
from exemplar.options import Settings
from exemplar.records import (
    SEED,
    Exhibit,
    Figure,
    Finding,
    HeldReferences,
    Measurement,
    Progress,
    References,
    Trial,
    quiet,
)

MOST_TESTED = 3000  # signatures, taken writer by writer; more would narrow the intervals by little


def hold_out(method: Method, references: References, settings: Settings, progress: Progress) -> tuple[str, list[Trial]]:
    """Known forgeries are the false claims. Without any, other writers' signatures stand in, and the name says so."""
    measurements, rng = _sample(references), np.random.default_rng(SEED)
    groups, split = specimen_groups(measurements)
    writers = list(by_writer(measurements))
    forgeries = by_writer(each for each in measurements if not is_genuine(each))
    # A writer's only forgery can be held out too, so those are dealt as one class.
    classes = [
        f"genuine {each.label}" if is_genuine(each) else f"forged {each.label}" * (len(forgeries[each.label]) > 1)
        for each in measurements
    ]
    rounds, trials = folds(classes, groups, method.folds), []
    for done, (train, test) in enumerate(rounds):
        progress(done / len(rounds), f"Round {done + 1} of {len(rounds)}")
        training, tested = HeldReferences([measurements[i] for i in train]), [measurements[i] for i in test]
        claims = [(each, each.label if is_genuine(each) else None) for each in tested]
        if not forgeries and len(writers) > 1:
            for each in tested:
                other = writers[(writers.index(each.label) + rng.integers(1, len(writers))) % len(writers)]
                claims.append((replace(each, columns={**each.columns, "label": other}), None))
        model = method.fit(training, settings, quiet)
        answers = method.examine(model, [each for each, _ in claims], training, settings)
        trials += [
            Trial(each, truth, answer)
            for (each, truth), answer in zip(claims, answers, strict=True)
            if isinstance(answer, Finding) and answer.details["references"] >= LEAST_REFERENCES
        ]
    if not any(trial.truth for trial in trials):
        raise InputError(
            f"validation needs a writer with at least {LEAST_REFERENCES + 1} distinct genuine signatures on "
            "different specimens, so that one can be held out"
        )
    return split if forgeries or len(writers) == 1 else f"{split}, other writers as forgers", trials


def _sample(references: References) -> list[Measurement]:
    """Writers with known forgeries come first, as they tell the most."""
    grouped = list(by_writer(references.select()).values())
    shuffled = [grouped[index] for index in np.random.default_rng(SEED).permutation(len(grouped))]
    chosen: list[Measurement] = []
    for own in sorted(shuffled, key=lambda own: all(map(is_genuine, own))):
        if len(chosen) < MOST_TESTED and sum(map(is_genuine, own)) >= LEAST_REFERENCES:
            for genuine in (True, False):
                chosen += evenly([each for each in own if is_genuine(each) == genuine], MOST_REFERENCES)
    return chosen


def percentages(truth: NDArray[np.bool_], accepted: NDArray[np.bool_]) -> dict[str, float | None]:
    """The paper's four figures, with genuine as the positive class. One that has no cases is None."""
    shares = {
        "Precision (%)": truth[accepted],
        "Recall (%)": accepted[truth],
        "True-negative rate (%)": ~accepted[~truth],
        "Accuracy (%)": truth == accepted,
    }
    return {name: round(100 * float(flags.mean()), 1) if len(flags) else None for name, flags in shares.items()}


def _answers(trials: Iterable[Trial]) -> NDArray[np.bool_]:
    """Two rows: whether each claim was true, and whether the evidence leaned towards it."""
    return np.array([(trial.truth is not None, trial.finding.details["leans_genuine"]) for trial in trials]).T


def assess(trials: Sequence[Trial]) -> tuple[list[Figure], list[Exhibit]]:
    from exemplar.kinds.signature.plots import det_plot, tippett_plot

    true, false = ([trial for trial in trials if (trial.truth is not None) == wanted] for wanted in (True, False))
    stand_ins = bool(false) and all(is_genuine(trial.measurement) for trial in false)
    others = "Other writers' signatures" if stand_ins else "Forgeries"
    truth, accepted = _answers(trials)
    scores, ratios = (
        [np.array([v for trial in side if (v := trial.finding.details[name]) is not None]) for side in (true, false)]
        for name in ("score", "log10_lr")
    )
    rated = all(map(len, ratios))

    def given(verdict: str, among: Sequence[Trial]) -> list[bool]:
        return [trial.finding.verdict == verdict for trial in among]

    figures = [
        rate("accuracy", "Evidence leaned the right way", (truth == accepted).tolist()),
        Figure("f1", "Weighted F1", weighted_f1(truth.astype(np.intp), accepted.astype(np.intp))),
        rate("wrong_match", f"{others} given a match", given("match", false)),
        rate("right_match", "Genuine signatures given a match", given("match", true)),
        rate("genuine_rejected", "Genuine signatures given no match", given("no match", true)),
        rate("inconclusive", "Inconclusive", given("inconclusive", trials)),
        Figure("eer", "Equal error rate", equal_error_rate(*scores) if false else None),
        Figure("cllr", "Cllr (0 is faultless, 1 is no evidence)", cllr(*ratios) if rated else None),
        Figure("cllr_min", "Cllr under the best calibration", least_cllr(*ratios) if rated else None),
    ]
    caution = (
        " The collection has no known forgeries, so other writers' own signatures stand in for them. Those are far "
        "easier to reject than imitations, and these figures say nothing of a skilled forger."
    ) * stand_ins
    exhibits = [det_plot(scores[0], scores[1], others)] if false else []
    exhibits += [tippett_plot(ratios[0], ratios[1], others)] if len(ratios[0]) else []
    return figures, [replace(each, caption=each.caption + caution) for each in (*exhibits, _per_writer(trials))]


def _per_writer(trials: Sequence[Trial]) -> Exhibit:
    import polars as pl

    grouped: dict[str, list[Trial]] = {}
    for trial in trials:
        grouped.setdefault(trial.measurement.label, []).append(trial)
    rows = []
    for label, own in sorted(grouped.items()):
        truth, accepted = _answers(own)
        counts = {"Genuine": int(truth.sum()), "Not genuine": int((~truth).sum())}
        rows.append({"Writer": label, **counts, **percentages(truth, accepted)})
    caption = (
        "A signature counts as accepted here if the evidence leaned towards the writer at all, even where the verdict "
        "was inconclusive. Recall is the share of genuine signatures accepted, and the true-negative rate is the "
        "share of the others rejected."
    )
    return Exhibit("Each writer", pl.DataFrame(rows, infer_schema_length=None), caption)
