"""Verification by a likelihood ratio: calibrate on known false items, then weigh each claim against its source."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.checks import Check
from exemplar.evidence.engine import Answer, Engine
from exemplar.evidence.ratios.calibration import Calibration, calibrate, level_for
from exemplar.evidence.ratios.claims import LEAST_REFERENCES, Claims, Enrolment, Noticed, Profile, Verifier
from exemplar.evidence.ratios.findings import Evidence, pooled, verification
from exemplar.evidence.ratios.likelihood import RatioScale
from exemplar.evidence.ratios.measures import calibration_data, calibration_error, validation_figures
from exemplar.evidence.ratios.rounds import by_label, claim_rounds, stand_in_claims
from exemplar.evidence.rounds import Round
from exemplar.evidence.training import Training
from exemplar.evidence.wording import counted, listed
from exemplar.records import Exhibit, Figure, MeasuredError, Measurement, Progress, References, Task, Trial, quiet

MOST_CALIBRATED = 200  # sources
# Log10 ratios of a typical reference against the others: a mix of sources stays below the first, and at the second
# the references would exclude each other.
LEAST_AGREEMENT, STRANGERS = 0.25, -1


@dataclass(frozen=True)
class Calibrations:
    """Nothing else is learned, so a new source needs only its references."""

    model: Calibration | None  # the collection's own
    errors: Mapping[tuple[bool, int], MeasuredError]  # by whether that one is used, and by the number of references


@dataclass(frozen=True)
class Weighed:
    """An answer's `model`."""

    enrolment: Enrolment
    profile: Profile
    evidence: Evidence


class LikelihoodRatios(Engine[Verifier, Calibrations]):
    subject: Claims

    def fit(
        self,
        references: Sequence[Measurement],
        progress: Progress,
        *,
        measured: bool = True,
        earlier: Calibrations | None = None,
    ) -> Calibrations:
        grouped, is_true, own = by_label(references), self.subject.is_true, None
        # A source's references may turn out to hold copies, and so to be fewer.
        most = max((sum(map(is_true, each)) for each in grouped.values()), default=0)
        counts = sorted({level_for(count) for count in range(most + 1)})
        if self.settings["calibration"] == "collection":
            labels = [label for label, each in grouped.items() if not all(map(is_true, each))][:MOST_CALIBRATED]
            enrolments = [self.subject.enrol(label, grouped[label]) for label in labels]
            own = calibrate(enrolments, lambda each: self.method.fit(each, self.settings), counts, progress)
        errors = {
            (calibration is own, count): calibration_error(calibration, count, self.subject, self.settings)
            for calibration in (own, self.method.shipped(self.settings))
            if calibration and measured
            for count in counts
        }
        return Calibrations(own, errors)

    def weigh(
        self,
        fitted: Calibrations,
        task: Task,
        questioned: Sequence[Measurement],
        references: References,
        progress: Progress,
    ) -> list[Answer | InputError]:
        claims: dict[str, list[int]] = {}
        for row, each in enumerate(questioned):
            claims.setdefault(each.label, []).append(row)
        enrolled = by_label(references.select(labels=claims.keys() & references.sources.keys()))
        answers: dict[int, Answer | InputError] = {}
        for label, rows in claims.items():
            progress(len(answers) / len(questioned), "Holding it against the references")
            enrolment, items = self.subject.enrol(label, enrolled.get(label, [])), [questioned[row] for row in rows]
            if not enrolment.known:
                cause = self._untestable(enrolment, references.sources)
                answers |= {row: InputError(cause, questioned[row].item) for row in rows}
                continue
            profile = self.method.fit(enrolment, self.settings)
            for row, item, noticed in zip(rows, items, self.subject.notice(items, enrolment), strict=True):
                evidence = self._evidence(fitted, enrolment, profile, item, noticed)
                finding = verification(item.item, evidence, self.subject, self.settings)
                answers[row] = Answer(finding, [item, *noticed.related], Weighed(enrolment, profile, evidence))
        return [answers[row] for row in range(len(questioned))]

    def pool(self, fitted: Calibrations, task: Task, answers: Sequence[Answer], references: References) -> Answer:
        evidence = pooled([each.model.evidence for each in answers], self.settings)
        readings = [each.readings[0] for each in answers]
        finding = verification(readings[0].specimen, evidence, self.subject, self.settings)
        return Answer(finding, readings, replace(answers[0].model, evidence=evidence))

    def rounds(self, references: Sequence[Measurement], progress: Progress) -> tuple[Training, list[Round]]:
        return claim_rounds(references, self.subject, self.method.folds)

    def trials(self, fitted: Calibrations, tested: Sequence[Measurement], references: References) -> list[Trial]:
        """Known false items are the false claims. Without any, other sources' items stand in."""
        claims = [(each, each.label if self.subject.is_true(each) else None) for each in tested]
        if all(map(self.subject.is_true, [*tested, *references.select()])):
            claims += [(each, None) for each in stand_in_claims(tested, list(by_label(references.select())))]
        answers = self.weigh(fitted, "verify", [each for each, _ in claims], references, quiet)
        return [
            Trial(each, truth, answer.finding)
            for (each, truth), answer in zip(claims, answers, strict=True)
            if isinstance(answer, Answer) and len(answer.model.enrolment.known) >= LEAST_REFERENCES
        ]

    def figures(self, trials: Sequence[Trial]) -> list[Figure]:
        return validation_figures(trials, self.subject)

    def exhibits(self, trials: Sequence[Trial]) -> list[Exhibit]:
        from exemplar.evidence.ratios.plots import validation_plots

        return validation_plots(trials, self.subject)

    def needs(self, references: Sequence[Measurement]) -> list[str]:
        grouped = by_label(references)
        few = sorted(label for label, own in grouped.items() if sum(map(self.subject.is_true, own)) < LEAST_REFERENCES)
        return [f"Add {self.subject.words.true} of {listed(few)}: each needs {LEAST_REFERENCES}."] if few else []

    def _evidence(
        self, fitted: Calibrations, enrolment: Enrolment, profile: Profile, item: Measurement, noticed: Noticed
    ) -> Evidence:
        label, count, own = enrolment.label, len(enrolment.known), fitted.model
        calibration = own if own and own.covers(label) else self.method.shipped(self.settings)
        level = calibration.levels[level_for(count)]
        data = calibration_data(calibration, level, self.subject)
        if enrolment.false and calibration is not own:
            data += f", and not on the {self.subject.words.false} in this collection"
        score = profile.score(item)
        ratio = None if profile.uncalibrated else round(float(level.scale.log10_lr(score)), 3)
        error = fitted.errors.get((calibration is own, level_for(count)))
        evidence = Evidence(label, score, ratio, (), level.scale, data, error, {"references": count, **noticed.details})
        checks = list(noticed.checks)
        if count < LEAST_REFERENCES:
            reason = (
                f"{label} has only {counted(count, 'distinct reference')}. At least {LEAST_REFERENCES} "
                f"{self.subject.words.true} are needed to know how they vary, and eight are better."
            )
            checks.append(Check.declining("too few references", reason))
        checks += profile.checks(item, leans_true=evidence.leans_true)
        if ratio is not None and not replace(evidence, checks=checks).barring:
            checks += self._disagreement(evidence, profile, level.scale)
        return replace(evidence, checks=checks)

    def _disagreement(self, evidence: Evidence, profile: Profile, scale: RatioScale) -> Iterator[Check]:
        """References that do not match each other let a stranger in, and cannot reject what is as near as they are."""
        verdict, agreement = evidence.verdict(self.settings), scale.log10_lr(profile.own.mean())
        lets_in = verdict == "match" and agreement < LEAST_AGREEMENT
        as_near = verdict == "no match" and evidence.score > np.percentile(profile.own, 25)
        if lets_in or as_near or agreement <= STRANGERS:
            reason = (
                f"The references of {evidence.label} differ from each other too much to support a verdict. Check that "
                f"they are all of one {self.subject.source_word}, in one style, and marked correctly."
            )
            yield Check.declining("references disagree", reason)

    def _untestable(self, enrolment: Enrolment, labels: Iterable[str]) -> str:
        word, words = self.subject.source_word, self.subject.words
        if not enrolment.label:
            return f"no claimed {word} is given; choose one, with --label or a label column"
        if enrolment.false:
            return f"the collection holds only {words.false} for {enrolment.label}; add {words.true}"
        spelled = {each.casefold(): each for each in labels}
        close = ", ".join(spelled[each] for each in get_close_matches(enrolment.label.casefold(), spelled))
        absent = f"the claim is untestable, since the collection has no {word} '{enrolment.label}'"
        return f"{absent}; the nearest names are {close}" if close else absent
