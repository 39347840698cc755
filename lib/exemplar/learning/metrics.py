"""How often held-out answers were right, with intervals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from exemplar.records import SEED, Exhibit, Figure, Trial

Z_95 = 1.96
CONFUSION_SOURCES = 40


def rate(name: str, label: str, flags: Iterable[bool], *, independent: int | None = None) -> Figure:
    """The share of true flags, with Wilson's 95% interval on `independent` observations (by default, all)."""
    values = list(flags)
    if not values:
        return Figure(name, label, None)
    count, share = independent or len(values), sum(values) / len(values)
    centre = share + Z_95**2 / (2 * count)
    margin = Z_95 * sqrt(share * (1 - share) / count + Z_95**2 / (4 * count**2))
    scale = 1 + Z_95**2 / count
    return Figure(name, label, share, (max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)))


def weighted_f1(truth: NDArray[np.intp], guess: NDArray[np.intp]) -> float:
    """F1 of each class, weighted by its share of the truth. Classes are numbered from 0."""
    classes = int(max(truth.max(), guess.max())) + 1
    actual, named = np.bincount(truth, minlength=classes), np.bincount(guess, minlength=classes)
    hits = np.bincount(truth[truth == guess], minlength=classes)
    return float((actual * 2 * hits / np.maximum(actual + named, 1)).sum() / len(truth))


def _first(trial: Trial) -> str:
    return trial.finding.candidates[0].label if trial.finding.candidates else ""


def _specimen(trial: Trial) -> str:
    each = trial.measurement
    return f"{each.label}\n{each.specimen}" if each.specimen else str(each.id)


def specimen_count(trials: Sequence[Trial]) -> int:
    """Readings of one specimen are not independent evidence of an error rate."""
    return len({_specimen(trial) for trial in trials})


def assess_identification(trials: Sequence[Trial]) -> tuple[list[Figure], list[Exhibit]]:
    known = [trial for trial in trials if trial.truth is not None]
    unknown = [trial for trial in trials if trial.truth is None]

    def share(name: str, label: str, among: Sequence[Trial], flags: Iterable[bool]) -> Figure:
        return rate(name, label, flags, independent=specimen_count(among))

    def matched(trial: Trial) -> bool:
        return trial.finding.verdict == "match"

    figures = [
        share("accuracy", "Right source named first", known, (_first(t) == t.truth for t in known)),
        _f1(known),
        share(
            "right_match", "Match with the right source", known, (matched(t) and _first(t) == t.truth for t in known)
        ),
        share("wrong_match", "Match with a wrong source", known, (matched(t) and _first(t) != t.truth for t in known)),
        share("unknown_match", "Match when the true source was left out", unknown, map(matched, unknown)),
    ]
    return figures, [_confusion(known)] if known else []


def _f1(known: Sequence[Trial]) -> Figure:
    if not known:
        return Figure("f1", "Weighted F1", None)
    names = [str(trial.truth) for trial in known] + [_first(trial) for trial in known]
    truth, guess = np.unique(names, return_inverse=True)[1].reshape(2, -1)
    specimens = np.unique([_specimen(trial) for trial in known], return_inverse=True)[1]
    rng, count = np.random.default_rng(SEED), specimens.max() + 1
    repeats = (np.bincount(rng.integers(count, size=count), minlength=count)[specimens] for _ in range(300))
    low, high = np.percentile([weighted_f1(truth.repeat(n), guess.repeat(n)) for n in repeats], [2.5, 97.5])
    # Resampling a faultless result cannot show its doubt; the accuracy's interval does.
    return Figure("f1", "Weighted F1", weighted_f1(truth, guess), (float(low), float(high)) if low < high else None)


def _confusion(known: Sequence[Trial]) -> Exhibit:
    import altair as alt

    pairs = Counter((str(trial.truth), _first(trial) or "(none)") for trial in known)
    totals = Counter(str(trial.truth) for trial in known)
    shown = sorted(totals, key=lambda label: pairs[label, label] - totals[label])[:CONFUSION_SOURCES]
    rows = [
        {"truth": truth, "named": named, "count": count, "share": count / totals[truth]}
        for (truth, named), count in sorted(pairs.items())
        if truth in shown
    ]
    grid = alt.Chart(alt.InlineData(rows)).encode(
        x=alt.X("named:N", title="Named first"),
        y=alt.Y("truth:N", title="True source"),
        tooltip=["truth:N", "named:N", "count:Q"],
    )
    scale = alt.Scale(scheme="blues", domain=[0, 1])
    cells = grid.mark_rect().encode(color=alt.Color("share:Q", title="Share of row", scale=scale))
    ink = alt.when(alt.datum.share > 0.5).then(alt.value("white")).otherwise(alt.value("black"))
    chart = (cells + grid.mark_text(fontSize=10).encode(text="count:Q", color=ink)).properties(height=alt.Step(22))
    caption = (
        "Held-out measurements by their true source and the source named first. Right answers lie on the diagonal."
    )
    if len(totals) > CONFUSION_SOURCES:
        caption += f" Only the {CONFUSION_SOURCES} sources with the most errors are shown."
    return Exhibit("Confusion matrix", chart, caption)
