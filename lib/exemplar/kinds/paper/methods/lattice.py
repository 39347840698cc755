"""The default method: a sheet is a set of marks, tried on both faces against the marks that recur in each lot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.paper.marks.catalogue import Catalogue, Learner
from exemplar.kinds.paper.marks.overlay import overlay
from exemplar.kinds.paper.marks.patterns import stack
from exemplar.kinds.paper.marks.search import SHORTLIST
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.marks.weighing import Limits, Weighing, weigh, weigh_laid
from exemplar.kinds.paper.wording import counted, listed
from exemplar.learning.calibration import FEWEST_TRIALS, fit_sharpness
from exemplar.options import Settings
from exemplar.records import SEED, Candidate, Exhibit, Finding, Measurement, Model, Progress, References, Verdict

CANDIDATES = 5
FOLDS = 3
MOST_TRIALS = 300
MOST_TRIAL_LOTS = 50
UNKNOWN_RATE = 0.1  # of held-out lots that may still match another
STRICTEST_LEAD = 0.96  # four marks of one reading seldom give more
RIVAL = 0.02  # the least probability at which the reason names a lot


class Lattice(Method):
    summary = (
        "Treats a sheet as a set of marks, whatever their ranks, and lays it on the marks that recur in each lot, on "
        "both faces and, for scans, at any turn. Rare marks count for most, and floc noise for nothing."
    )
    citation = "Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225 (dating paper by its wire marks)"

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        learner = Learner(references.select())
        catalogue = learner.catalogue(progress)
        progress(0.9, "Testing on held-out specimens and lots")
        return catalogue.stored() | set_limits(learner, catalogue).stored()

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        catalogue, limits = Catalogue.restore(model), Limits.restore(model)
        return [
            to_finding(each, weigh(to_sheets([each.features]), catalogue), catalogue.labels, limits)
            for each in questioned
        ]

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.maps import pattern_map

        return [pattern_map(Learner(references.select()).catalogue(progress))]


def set_limits(learner: Learner, catalogue: Catalogue) -> Limits:
    """Weigh references with their specimen held out, and again with every lot of their fabric held out."""
    rng = np.random.default_rng(SEED)
    repeated = [each for each in learner.readings if each.specimens.any()]
    chosen = [repeated[number] for number in rng.permutation(len(repeated))[:MOST_TRIAL_LOTS]]
    if not chosen or len(catalogue.labels) < 2:
        return Limits()
    patterns, most = catalogue.patterns, MOST_TRIALS // (FOLDS * len(chosen))
    relearned = np.isin(2 * patterns.lot + patterns.scanned, [2 * each.lot + each.sheets.scanned[0] for each in chosen])
    known, unknown, truth = [], [], []
    for fold in range(FOLDS):
        held = [(each.specimens + each.lot) % FOLDS == fold for each in chosen]
        parts = [
            learner.finder.patterns(each.only(np.flatnonzero(~out))) for each, out in zip(chosen, held, strict=True)
        ]
        trial = replace(catalogue, patterns=stack([*(one for part in parts for one in part), patterns[~relearned]]))
        for each, out in zip(chosen, held, strict=True):
            for row in np.flatnonzero(out)[:most]:
                sheet = each.sheets[[row]]
                rows = trial.index.shortlist(sheet, trial.noise)
                laid = overlay(sheet, trial.patterns[rows], trial.noise)
                weighing = weigh_laid(laid, trial, rows)
                known.append(weighing)
                truth.append(each.lot)
                fabric = weighing.lots[: weighing.alike]
                others = ~np.isin(trial.patterns.lot[rows], fabric if each.lot in fabric else each.lot)
                if others.any():
                    unknown.append(weigh_laid(laid[others], trial, rows[others]))
    if len(known) < FEWEST_TRIALS:
        return Limits()
    limits = Limits(_sharpness(known, truth), trials=len(known))
    leads = [limits.probabilities(each)[0][0] * limits.is_sampled(each) for each in unknown]
    needed = np.quantile(leads, 1 - UNKNOWN_RATE) if leads else 0
    return replace(limits, lead=float(np.clip(needed, limits.lead, STRICTEST_LEAD)))


def _sharpness(known: Sequence[Weighing], truth: Sequence[int]) -> float:
    """Held-out errors may soften the model's odds, and never sharpen them."""
    ranking = np.full((len(known), SHORTLIST), -np.inf)
    places = np.full(len(known), -1)
    for row, (weighing, lot) in enumerate(zip(known, truth, strict=True)):
        ranking[row, : len(weighing.scores)] = weighing.scores
        ranking[row, 1 : weighing.alike] = -np.inf  # one fabric counts once
        for place in np.flatnonzero(weighing.lots == lot):
            places[row] = 0 if place < weighing.alike else place
    found = places >= 0
    contested = found & (np.isfinite(ranking).sum(axis=1) > 1)
    if not (places[contested] > 0).any():
        return 1.0
    return float(np.clip(fit_sharpness(ranking[contested], places[contested]), 0.75, 1))


def to_finding(sheet: Measurement, weighing: Weighing, labels: Sequence[str], limits: Limits) -> Finding:
    shares, unsampled = limits.probabilities(weighing)
    names = [labels[lot] for lot in weighing.lots]
    told = limits.trials > 0 and len(sheet.features["points"]) > 0
    candidates = tuple(
        Candidate(name, round(float(share), 4) if told else None, round(float(score), 3))
        for name, share, score in list(zip(names, shares, weighing.scores, strict=True))[
            : max(CANDIDATES, weighing.alike)
        ]
    )
    details = {
        "marks_agreeing": int(weighing.agreeing[0]),
        "telling_marks": weighing.telling,
        "indistinguishable": names[: weighing.alike] if weighing.alike > 1 else [],
        "unsampled_probability": round(unsampled, 4) if told else None,
    }
    if not len(sheet.features["points"]):
        reason = "The scan shows no wire marks. Marks show only in transmitted light, on enough bare paper."
        return Finding(sheet.item, "inconclusive", reason, candidates, details)
    return Finding(sheet.item, *_verdict(weighing, names, limits), candidates, details)


def _verdict(weighing: Weighing, names: Sequence[str], limits: Limits) -> tuple[Verdict, str]:
    shares, _ = limits.probabilities(weighing)
    first, marks = names[0], counted(weighing.telling, "telling mark")
    if common := weighing.agreeing[0] - weighing.telling:
        marks += f" (and {common} that most lots have)"
    lacks = f"lacks {counted(weighing.stray, 'clear mark')} that the sheet shows"
    if limits.is_excluded(weighing):
        return "no match", (
            f"No lot in the collection has this sheet's marks: even the nearest, {first}, {lacks}. The sheet's lot "
            "or manufacturer is probably missing from the references."
        )
    if not weighing.telling and weighing.alike == 1:
        return "inconclusive", (
            "The sheet shares no telling mark with any lot: only marks that most lots have, or floc noise. "
            "Measure another part of the sheet."
        )
    if limits.is_sampled(weighing):
        doubt = ""
    elif weighing.contradicted:
        doubt = f"The sheet and {first} each have a mark that the other lacks, so it may be from an unsampled lot."
    else:
        doubt = "The evidence is too slight to rule out a lot that nobody sampled."
    rivals = [name for name, share in zip(names, shares, strict=True) if share >= RIVAL]
    rivals = [name for name in rivals if name not in names[: weighing.alike]]
    if weighing.alike > 1:
        also = f"It could also be from {listed(rivals)}." if rivals else ""
        return "inconclusive", _joined(
            f"The sheet fits {listed(names[: weighing.alike])}, which cannot be told apart: their references show no "
            "clear difference in marks, as when one fabric stays in use.",
            also,
            doubt,
        )
    if not doubt and shares[0] >= limits.lead:
        return "match", _joined(
            f"The sheet shares {marks} with {first}, and no other lot in the collection fits nearly as well. "
            "This points to that lot's forming fabric, which unsampled lots of the same period share.",
            f"The lot {lacks}, which is too little to outweigh this." * bool(weighing.stray),
            "" if limits.trials else "The references are too few to measure how often such a match is wrong.",
        )
    also = f", but {listed(rivals)} cannot be ruled out." if rivals else "."
    return "inconclusive", _joined(
        f"The likeliest lot is {first}, with {marks} in agreement{also}",
        doubt,
        "More readings of the sheet may settle it.",
    )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
