"""Identification by shortlist: fit, calibrate on held-out references, then weigh questioned items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer, Engine
from exemplar.evidence.rates import Rates
from exemplar.evidence.rounds import Round
from exemplar.evidence.shortlists.calibrating import Calibrator, limits_for
from exemplar.evidence.shortlists.claims import verification
from exemplar.evidence.shortlists.findings import Support, identification
from exemplar.evidence.shortlists.held_out import HeldOut, absent, present
from exemplar.evidence.shortlists.judging import Sources, Weighing
from exemplar.evidence.shortlists.limits import Limits
from exemplar.evidence.shortlists.measures import as_trial, basis, confusion, identification_figures
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.shortlists.pooling import pooled
from exemplar.evidence.shortlists.register import Register, unread_checks
from exemplar.evidence.shortlists.review import copy_flags, misfit_flags
from exemplar.evidence.training import Distinct, Training
from exemplar.learning.stages import stage
from exemplar.records import (
    Exhibit,
    Figure,
    Finding,
    Flag,
    MeasuredError,
    Measurement,
    Progress,
    References,
    Task,
    Trial,
    quiet,
)

VALIDATION_SOURCE_ROUNDS = 6
ADAPTED_KEPT = 4
BATCH = 500

Changes = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Calibrated:
    model: Any
    sources: Sources
    limits: Mapping[str, Limits]  # by instrument
    has_prior: bool
    needs: tuple[str, ...]
    register: Register
    learned: Any = None  # by the kind
    error: MeasuredError | None = None
    adapted: dict[Changes, "Calibrated"] = field(default_factory=dict, init=False)  # fitted again for some items


class Shortlisting(Engine[Identifier[Any], Calibrated]):
    def fit(
        self,
        references: Sequence[Measurement],
        progress: Progress,
        *,
        measured: bool = True,
        earlier: Calibrated | None = None,
    ) -> Calibrated:
        calibrator, method = self._calibrator(references), self.method
        training, rounds = calibrator.training, calibrator.specimen_rounds(method.folds)
        # A slow method is fitted once, on all but the references that calibrate it.
        once = method.folds == 1
        fitted_on = training.only(rounds[0].train) if once and rounds else training
        fit = partial(method.update, earlier.model) if earlier else method.fit
        model = fit(fitted_on, self.settings, progress if once else stage(progress, 0, 2))
        sources = calibrator.sources(model, fitted_on)
        rounds += [] if once else calibrator.source_rounds(2 * method.folds, sources.families)
        held_out = list(calibrator.hold_out(model, rounds, stage(progress, 1, 2), fitted_without=once))

        counts = present(held_out, training).specimens, absent(held_out, training, sources).sources
        needs = Support(*(len(np.unique(each)) for each in counts)).needs(self.subject, leaves_sources_out=not once)
        limits, register = calibrator.limits(held_out, sources), Register.of(calibrator.distinct, self.subject)
        fitted = Calibrated(model, sources, limits, calibrator.prior is not None, tuple(needs), register)
        weighings = [self._weighing(fitted, each.reference, each.scores, each.fold.sources) for each in held_out]
        learned = self.subject.learn([(each.reference, own) for each, own in zip(held_out, weighings, strict=True)])
        fitted = replace(fitted, learned=learned)
        return replace(fitted, error=self._error(fitted, calibrator, held_out)) if measured else fitted

    def weigh(
        self,
        fitted: Calibrated,
        task: Task,
        questioned: Sequence[Measurement],
        references: References,
        progress: Progress,
    ) -> list[Answer | InputError]:
        answers, suited = dict[int, Answer | InputError](), dict[Changes, list[int]]()
        blind = [self.subject.blind(each) for each in questioned]
        for row, item in enumerate(questioned):
            try:
                if task == "verify" and not item.label:
                    word = self.subject.source_word
                    raise InputError(f"no claimed {word} is given; state one, with --label or a label column")
                suited.setdefault(tuple(self.method.adapt(fitted.model, blind[row]).items()), []).append(row)
            except InputError as error:
                error.file = error.file or item.item
                answers[row] = error
        shared = fitted.register.checks(questioned, self.subject, references)
        lost = unread_checks(references.sources.keys() - fitted.sources.place.keys())
        batches = [(key, rows[at : at + BATCH]) for key, rows in suited.items() for at in range(0, len(rows), BATCH)]
        for changes, rows in batches:
            progress(len(answers) / len(questioned), "Holding it against the references")
            own = self._adapted(fitted, changes, references)
            for row, scores in zip(
                rows, self.method.score(own.model, [blind[n] for n in rows], self.settings), strict=True
            ):
                item, raised = questioned[row], {check.name for check in scores.checks}
                checks = (*scores.checks, *(check for check in shared[row] if check.name not in raised), *lost)
                weighing = self._weighing(own, item, replace(scores, checks=checks), own.sources)
                finding = self._finding(own, task, item.item, weighing, item.label, references)
                answers[row] = Answer(finding, [item], own.model, weighing, own.learned)
        return [answers[row] for row in range(len(questioned))]

    def pool(self, fitted: Calibrated, task: Task, answers: Sequence[Answer], references: References) -> Answer:
        model, weighing = pooled(self.method, answers)
        readings = [each.readings[0] for each in answers]
        like, first = next(each for each in answers if each.model is model), readings[0]
        own = replace(fitted, error=like.finding.error)
        finding = self._finding(own, task, first.specimen, weighing, first.label, references)
        return replace(like, finding=finding, readings=readings, weighing=weighing)

    def rounds(self, references: Sequence[Measurement], progress: Progress) -> tuple[Training, list[Round]]:
        calibrator, method = self._calibrator(references), self.method
        training = calibrator.training
        rounds = calibrator.specimen_rounds(method.folds)
        if method.folds > 1:
            has_families = type(method).families is not Identifier.families
            families = method.families(method.fit(training, self.settings, quiet)) if has_families else None
            rounds += calibrator.source_rounds(VALIDATION_SOURCE_ROUNDS, families)
        return training, rounds

    def trials(self, fitted: Calibrated, tested: Sequence[Measurement], references: References) -> list[Trial]:
        answers = self.weigh(fitted, "identify", [self.subject.blind(each) for each in tested], references, quiet)
        findings = iter(self.interpreted([each for each in answers if isinstance(each, Answer)], references))
        # An item that the method declines counts against it.
        return [
            as_trial(each, next(findings), fitted.sources, answer.weighing)
            if isinstance(answer, Answer)
            else as_trial(each, Finding(each.item, "inconclusive", answer.cause), fitted.sources, None)
            for each, answer in zip(tested, answers, strict=True)
        ]

    def figures(self, trials: Sequence[Trial]) -> list[Figure]:
        return identification_figures(trials)

    def exhibits(self, trials: Sequence[Trial]) -> list[Exhibit]:
        known = [each for each in trials if each.truth is not None]
        return [confusion(known)] if known else []

    def review(self, references: Sequence[Measurement], progress: Progress) -> list[Flag]:
        calibrator = self._calibrator(references)
        if self.subject.finds_misfits:
            return list(copy_flags(calibrator.distinct))
        model = self.method.fit(calibrator.training, self.settings, stage(progress, 0, 2))
        rounds = calibrator.specimen_rounds(self.method.folds)
        held_out = list(calibrator.hold_out(model, rounds, stage(progress, 1, 2)))
        return [*copy_flags(calibrator.distinct), *misfit_flags(held_out)]

    def needs(self, references: Sequence[Measurement]) -> list[str]:
        training = Training.of(references)
        if self.method.prior(Rates.of(self.settings), len(training.labels)):
            return []
        counts = np.bincount(training.y[np.unique(training.groups, return_index=True)[1]])
        support = Support(int(counts[counts > 1].sum()), len(training.labels))
        return support.needs(self.subject, leaves_sources_out=self.method.folds > 1)

    def _calibrator(self, references: Sequence[Measurement]) -> Calibrator:
        if not references:
            raise InputError("the collection has no references yet")
        return Calibrator(self.subject, self.method, self.settings, Distinct.of(references, self.subject.fingerprint))

    def _weighing(self, fitted: Calibrated, item: Measurement, scores: Scores, sources: Sources) -> Weighing:
        return Weighing(scores, sources, limits_for(fitted.limits, self.subject.instrument(item)), fitted.has_prior)

    def _error(self, fitted: Calibrated, calibrator: Calibrator, held_out: Sequence[HeldOut]) -> MeasuredError:
        limits, trials = calibrator.cross_limits(held_out, fitted.sources, fitted.limits), list[Trial]()
        for _, group in groupby(held_out, key=lambda each: id(each.fold)):
            tested = list(group)
            fold, answers = tested[0].fold, []
            for each in tested:
                weighing = Weighing(each.scores, fold.sources, next(limits), fitted.has_prior)
                finding = identification(each.reference.item, weighing, self.subject, (), None)
                answers.append(
                    Answer(finding, [self.subject.blind(each.reference)], fold.model, weighing, fitted.learned)
                )
            for each, answer, finding in zip(tested, answers, self.interpreted(answers, fold.references), strict=True):
                trials.append(as_trial(each.reference, finding, fold.sources, answer.weighing))
        references = calibrator.training.references
        figures = (*self.figures(trials), *self.subject.figures(trials, references, self.settings)) if trials else ()
        return MeasuredError(figures, basis(trials, calibrator.training.split, self.subject))

    def _adapted(self, fitted: Calibrated, changes: Changes, references: References) -> Calibrated:
        if not changes:
            return fitted
        if (found := fitted.adapted.get(changes)) is None:
            engine = Shortlisting(self.subject, self.method, {**self.settings, **dict(changes)})
            found = engine.fit(references.select(), quiet, measured=fitted.error is not None)
            if len(fitted.adapted) >= ADAPTED_KEPT:
                fitted.adapted.clear()
            fitted.adapted[changes] = found
        return found

    def _finding(
        self, fitted: Calibrated, task: Task, item: str, weighing: Weighing, claim: str, references: References
    ) -> Finding:
        found = identification(item, weighing, self.subject, fitted.needs, fitted.error)
        return verification(found, weighing, claim, self.subject, references.sources) if task == "verify" else found
