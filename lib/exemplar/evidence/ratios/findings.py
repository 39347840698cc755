"""From a ratio and the checks to a verdict, in words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from exemplar.evidence.checks import Check
from exemplar.evidence.ratios.claims import Claims
from exemplar.evidence.ratios.likelihood import RatioScale
from exemplar.evidence.ratios.wording import read_scale, strength, times
from exemplar.evidence.wording import joined
from exemplar.options import Settings
from exemplar.records import Finding, MeasuredError, Tone, Verdict

TONES: dict[Verdict, Tone] = {"match": "sound", "no match": "alarm", "inconclusive": "open"}


@dataclass(frozen=True)
class Evidence:
    """All that a verdict on one claim rests on."""

    label: str
    score: float
    log10_lr: float | None  # None where the method's score has no calibration
    checks: Sequence[Check]
    scale: RatioScale
    calibrated_on: str
    error: MeasuredError | None
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def leans_true(self) -> bool:
        return (self.score if self.log10_lr is None else self.log10_lr) > 0

    @property
    def barring(self) -> list[Check]:
        """The checks that bar the way in which it leans. The calibration does not cover such cases."""
        return [each for each in self.checks if (each.bars_match if self.leans_true else each.bars_exclusion)]

    def verdict(self, settings: Settings) -> Verdict:
        return "inconclusive" if self.log10_lr is None or self.barring else verdict_of(self.log10_lr, settings)


def verdict_of(log10_lr: float, settings: Settings) -> Verdict:
    needed = math.log10(settings["decisive_ratio"])
    return "match" if log10_lr >= needed else "no match" if log10_lr <= -needed else "inconclusive"


def pooled(readings: Sequence[Evidence], settings: Settings) -> Evidence:
    """Readings of one specimen are not independent, so their log ratios are averaged and never added."""
    ratios = [each.log10_lr for each in readings if each.log10_lr is not None]
    checks = list(dict.fromkeys(check for each in readings for check in each.checks))
    verdicts = [each.verdict(settings) for each in readings]
    if {"match", "no match"} <= set(verdicts):
        reason = (
            f"Its readings disagree: of {len(verdicts)}, the claim is supported by {verdicts.count('match')} and "
            f"excluded by {verdicts.count('no match')}. See the finding on each."
        )
        checks.insert(0, Check.declining("readings disagree", reason))
    else:
        reason = f"The ratio is the geometric mean of those of its {len(readings)} readings, which are not independent."
        checks.append(Check("several readings", reason))
    # A detail is kept where the readings that have it agree.
    details = {}
    for name in readings[0].details:
        first, *others = [value for each in readings if (value := each.details[name]) is not None] or [None]
        details[name] = first if all(each == first for each in others) else None
    score, ratio = fmean(each.score for each in readings), round(fmean(ratios), 3) if ratios else None
    return replace(readings[0], score=score, log10_lr=ratio, checks=checks, details=details)


def verification(item: str, evidence: Evidence, subject: Claims, settings: Settings) -> Finding:
    verdict, barring = evidence.verdict(settings), evidence.barring
    ratio, words, supported = None if barring else evidence.log10_lr, None, None
    statements = [each.reason for each in evidence.checks if each not in barring]
    if ratio is None:
        headline, reason = "No verdict can be given", joined(*(each.reason for each in barring))
    else:
        propositions = subject.propositions(evidence.label)
        supported, other = propositions if ratio > 0 else propositions[::-1]
        words = strength(ratio, read_scale(settings["verbal_scale"]))
        headline = f"There is {words} support that {supported}"
        reason = (
            f"The degree of likeness found is about {times(ratio)} times more probable if {supported} than if {other}. "
            f"That is {words} support for the proposition that {supported}."
        )
        if times(ratio) == "1.0":
            supported, reason = None, f"The likeness found is as probable if {propositions[0]} as if {propositions[1]}."
        if not round(evidence.scale.lower, 3) < ratio < round(evidence.scale.upper, 3):
            reason += " The calibration data can support no larger figure."
        if verdict == "inconclusive":
            headline = f"The evidence does not settle whether {propositions[0]}"
            reason += f" A verdict needs a ratio of {settings['decisive_ratio']:,g}."
        statements.insert(0, _calibration_statement(evidence))
    details = {
        "label": evidence.label,
        "score": evidence.score,
        "log10_lr": ratio,
        "strength": words,
        "supports": supported,
        "leans_true": evidence.leans_true and (not barring or evidence.log10_lr is None),
        **evidence.details,
    }
    return Finding(
        item,
        verdict,
        reason,
        details=details,
        statements=tuple(statements),
        shortlist=() if verdict == "no match" else (evidence.label,),
        headline=headline,
        tone=TONES[verdict],
        checks=tuple(dict.fromkeys(each.name for each in (*barring, *evidence.checks))),
        error=evidence.error,
    )


def _calibration_statement(evidence: Evidence) -> str:
    return (
        f"The likelihood ratio was calibrated on {evidence.calibrated_on}. These can support ratios of up to "
        f"{times(evidence.scale.upper)} for the claim and {times(evidence.scale.lower)} against it. It is the strength "
        "of this evidence, and not the chance that the claim is true."
    )
