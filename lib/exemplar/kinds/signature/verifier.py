"""What the methods share: the claimed writer, the check for copies, and the way from a score to a verdict."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.signature.calibration import LEAST_SCORES, Profile, calibrate, counted, scale_for
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.strokes import is_simple
from exemplar.kinds.signature.wording import ratio_sentence, read_scale, strength, times
from exemplar.kinds.signature.writers import LEAST_REFERENCES, MOST_REFERENCES, Writer, by_writer, writer_of
from exemplar.kinds.signature.writing import Writing, is_genuine
from exemplar.learning.likelihood import Floats, RatioScale
from exemplar.options import Option, Settings
from exemplar.records import Finding, Measurement, Model, Progress, References, Verdict

MOST_CALIBRATED_WRITERS = 200
LEAST_AGREEMENT = 0.25  # log10 ratio of a typical reference against the others; a mix of hands stays below it

CALIBRATION = Option(
    "calibration",
    "Calibration",
    default="collection",
    choices=("collection", "shipped"),
    help=f"The collection's own known forgeries are used once there are {LEAST_SCORES}; 'shipped' never uses them.",
)


class Verifier(Method):
    options: ClassVar[tuple[Option, ...]] = (CALIBRATION,)

    @abstractmethod
    def profile(self, references: tuple[Writing, ...], settings: Settings) -> Profile: ...

    @abstractmethod
    def shipped_name(self, settings: Settings) -> str:
        """Its entry in shipped.json."""

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        """Only the calibration is learned, so a new writer needs nothing but references."""
        if settings["calibration"] == "shipped":
            return {"calibration": None}
        grouped = by_writer(references.select())
        imitated = [label for label, own in grouped.items() if not all(map(is_genuine, own))]
        writers = [writer_of(label, grouped[label]) for label in imitated[:MOST_CALIBRATED_WRITERS]]
        # A writer's references may turn out to hold copies, and so to be fewer.
        most = max((sum(map(is_genuine, own)) for own in grouped.values()), default=0)
        counts = sorted({counted(count) for count in range(most + 1)})
        return {"calibration": calibrate(writers, lambda known: self.profile(known, settings), counts, progress)}

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        read_scale(settings["verbal_scale"])  # a faulty scale is no fault of one item
        claimed = {each.label for each in questioned} & references.sources.keys()
        enrolled = by_writer(references.select(labels=claimed))
        answers: dict[int, Finding | InputError] = {}
        writer = None
        for index, each in sorted(enumerate(questioned), key=lambda pair: pair[1].label):
            if each.label not in enrolled:
                answers[index] = InputError(_unknown_writer(each.label, list(references.sources)), each.item)
                continue
            if writer is None or writer.label != each.label:
                writer = writer_of(each.label, enrolled[each.label])
            answers[index] = self._examine_one(model, each, writer, settings)
        return [answers[index] for index in range(len(questioned))]

    def _examine_one(
        self, model: Model, questioned: Measurement, writer: Writer, settings: Settings
    ) -> Finding | InputError:
        if not writer.genuine:
            cause = f"the collection holds only known forgeries for {writer.label}; add genuine signatures"
            return InputError(cause, questioned.item)
        finding = self.weigh(model, questioned, writer, settings)
        writing, count = Writing.of(questioned), len(writer.genuine)
        overlay = best_overlay(writing, [Writing.of(each) for each in writer.enrolled])
        copied = writer.enrolled[overlay.index].item if overlay.gap < writer.tracing_gap else None
        if copied:
            finding = _withheld(
                finding,
                f"This is a likely tracing or copy: it lies almost exactly over the reference {copied}, and nobody "
                "signs twice alike. One may have been made from the other, or both may be scans of one signature. "
                "Examine the originals.",
            )
        elif count < LEAST_REFERENCES:
            finding = _withheld(
                finding,
                f"{writer.label} has only {count} distinct genuine {'reference' if count == 1 else 'references'}. "
                f"At least {LEAST_REFERENCES} are needed to know how the writer varies, and eight are better.",
            )
        elif finding.verdict == "match" and is_simple(writing):
            finding = _withheld(
                finding,
                "The signature is like the references, but it has so few strokes that another person could have "
                "made it as well. The calibration does not cover signatures so simple.",
            )
        details = {"label": writer.label, "references": count, "copy_of": copied, **finding.details}
        return replace(finding, details=details, statements=(*finding.statements, *_notes(questioned, writer)))

    def weigh(self, model: Model, questioned: Measurement, writer: Writer, settings: Settings) -> Finding:
        """The finding that the score gives. `leans_genuine` is the answer if one had to be given."""
        profile = self.profile(writer.writings, settings)
        score = profile.score(Writing.of(questioned))
        scale, origin = scale_for(model["calibration"], self.shipped_name(settings), writer)
        ratio, words = round(float(scale.log10_lr(score)), 3), read_scale(settings["verbal_scale"])
        needed = math.log10(settings["decisive_ratio"])
        verdict: Verdict = "match" if ratio >= needed else "no match" if ratio <= -needed else "inconclusive"
        reason = ratio_sentence(ratio, writer.label, words)
        if not scale.lower < scale.slope * score + scale.intercept < scale.upper:
            reason += " The calibration data can support no larger figure."
        if verdict == "inconclusive":
            reason += f" A verdict needs a ratio of {settings['decisive_ratio']:,g}."
        statement = (
            f"The likelihood ratio was calibrated on {origin}. These can support ratios of up to {times(scale.upper)} "
            f"for the writer and {times(scale.lower)} for an imitation. It is the strength of this evidence, and not "
            "the chance that the signature is genuine."
        )
        details = {"score": score, "log10_lr": ratio, "strength": strength(ratio, words), "leans_genuine": ratio > 0}
        finding = Finding(questioned.item, verdict, reason, details=details, statements=(statement,))
        if len(profile.own) and _references_disagree(verdict, score, profile.own, scale):
            return _withheld(
                finding,
                f"The references of {writer.label} differ from each other too much to support a verdict. "
                "Check that they are all by one writer, in one style, and marked correctly.",
            )
        return finding


def _references_disagree(verdict: Verdict, score: float, own: Floats, scale: RatioScale) -> bool:
    """References that do not match each other let a stranger in, and cannot reject what is as near as they are."""
    if verdict == "match":
        return bool(scale.log10_lr(own.mean()) < LEAST_AGREEMENT)
    return verdict == "no match" and bool(score > np.percentile(own, 25))


def _withheld(finding: Finding, reason: str) -> Finding:
    """Inconclusive and without a ratio, because the calibration does not cover the case."""
    details = {"score": finding.details["score"], "log10_lr": None, "strength": None, "leans_genuine": False}
    return Finding(finding.item, "inconclusive", reason, details=details)


def _unknown_writer(label: str, known: Sequence[str]) -> str:
    if not label:
        return "no claimed writer is given; choose one, with --label or a label column"
    from difflib import get_close_matches

    spelled = {each.casefold(): each for each in known}
    close = [spelled[each] for each in get_close_matches(label.casefold(), spelled)]
    return f"the collection has no writer '{label}'" + (f"; the nearest names are {', '.join(close)}" if close else "")


def _notes(questioned: Measurement, writer: Writer) -> list[str]:
    notes = []
    if questioned.features["chosen"]:
        box = ",".join(map(str, questioned.features["region"].tolist()))
        notes.append(
            f"No region was marked and the page holds other writing, so the suggested region {box} (left, top, right, "
            "bottom, in pixels) was measured. Check in the pictures that it holds the signature and nothing else."
        )
    if len(writer.enrolled) > MOST_REFERENCES:
        notes.append(f"Of {len(writer.enrolled):,} genuine references, {MOST_REFERENCES} evenly spaced ones were used.")
    if writer.copies:
        names = "; ".join(f"{copy.item} of {original.item}" for copy, original in writer.copies)
        notes.append(f"References that are copies of another were counted once: {names}.")
    return notes
