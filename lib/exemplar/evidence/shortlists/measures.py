"""The figures and the chart of held-out identifications."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from exemplar.evidence.engine import Subject
from exemplar.evidence.figures import mean, rate, units, verdict_rates, weighted_f1
from exemplar.evidence.shortlists.judging import Sources, Weighing
from exemplar.evidence.wording import counted, joined
from exemplar.records import Exhibit, Figure, Finding, Measurement, Trial

CONFUSION_SOURCES = 40


def as_trial(reference: Measurement, finding: Finding, sources: Sources, weighing: Weighing | None) -> Trial:
    if (place := sources.place.get(reference.label)) is None:
        return Trial(reference, None, finding)
    alike, won = sources.families == sources.families[place], None
    if weighing and not alike.all():
        own, others = weighing.scores.ranking[place], weighing.scores.ranking[~alike]
        won = float(np.mean((own > others) + (own == others) / 2))
    return Trial(
        reference, reference.label, finding, tuple(sources.labels[n] for n in np.flatnonzero(alike).tolist()), won
    )


def named_first(trial: Trial) -> str:
    """A source that cannot differ from the true one counts as the true one."""
    first = trial.finding.candidates[0].label if trial.finding.candidates else "(none)"
    return trial.truth if trial.truth is not None and first in trial.alike else first


def identification_figures(trials: Sequence[Trial]) -> list[Figure]:
    present, absent = ([each for each in trials if (each.truth is None) == out] for out in (False, True))

    def right(trial: Trial) -> bool:
        return named_first(trial) == trial.truth

    return [
        rate("accuracy", "Right source named first", present, right, better="higher"),
        weighted_f1(present, [each.truth for each in present], [named_first(each) for each in present]),
        *verdict_rates(trials, right),
        rate("unknown_match", "Match when the true source was left out", absent, _matched),
        rate("shortlist_holds", "True source on the shortlist", present, _held, better="higher"),
        mean("shortlist_size", "Mean length of the shortlist", present, lambda t: len(t.finding.shortlist)),
    ]


def _held(trial: Trial) -> bool:
    return trial.truth in trial.finding.shortlist


def _matched(trial: Trial) -> bool:
    return trial.finding.verdict == "match"


def basis(trials: Sequence[Trial], split: str, subject: Subject) -> str:
    """What a measured error rests on."""
    present, absent = ([each for each in trials if (each.truth is None) == out] for out in (False, True))
    word, plural = subject.source_word, subject.source_plural
    if not trials:
        return f"No error could be measured, since no reference can be held out. Add specimens of each {word}."
    held = f"{counted(units(present), 'reference specimen')} examined by models fitted without them" if present else ""
    left = f"{counted(units(absent), word, plural)} left out in turn" if absent else ""
    single = (
        f"The references do not name several specimens of each {word}, so single measurements were held out, and the "
        "error on a new specimen may be higher."
    )
    measured = f"Measured on {', and on '.join(filter(None, (held, left)))}."
    return joined(measured, single if present and split == "measurement" else "")


def confusion(trials: Sequence[Trial]) -> Exhibit:
    import altair as alt

    pairs = Counter((str(trial.truth), named_first(trial)) for trial in trials)
    totals = Counter(str(trial.truth) for trial in trials)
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
