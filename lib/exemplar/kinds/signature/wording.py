"""What findings and reports say about signatures."""

from dataclasses import replace
from pathlib import PurePosixPath

from exemplar.records import Finding, Measurement

# The names of the checks that are alarms.
COPIED, PASTED = "copy of a reference", "copy of a questioned signature"
UNCONFIRMED = "unconfirmed region"
SAME_SIZE = 0.02  # scans of one sheet differ by less

LIMITS = (
    "Only the shape of the strokes and their relative darkness are compared. The order of strokes, indentations and "
    "the ink itself need the original and an examiner.",
    "A signature that is not the writer's natural one may be an imitation, or the writer's own in disguise. Illness, "
    "age, haste or an awkward posture can have the same effect. The comparison cannot tell these apart.",
    "A genuine signature can be pasted or traced onto a document. That is noticed only if its model is among the "
    "references, or is examined with it.",
    "The shipped calibration rests on volunteers' Latin and Devanagari signatures and on volunteers' imitations. "
    "Other scripts, references from other years and practised forgers may give more errors.",
)
TERMS = {
    "natural signature": "One that the writer made in the usual way, without disguise or hindrance.",
    "likelihood ratio": "How many times more probable the likeness is under one proposition than under the other.",
    "known forgery": "An imitation among the references. It measures errors, and never counts as genuine.",
    "pressure": "Which strokes are darker or broader than the rest of the same signature.",
    "equal error rate": "The error where genuine signatures are rejected as often as forgeries are accepted.",
    "Cllr": "The cost of the likelihood ratios: 0 if they are faultless, and 1 if they tell nothing.",
}
NOT_NATURAL = (
    "It may be another person's imitation, or the writer's own hand, disguised or hindered; this comparison cannot "
    "tell which."
)
HEADLINES = {
    COPIED: "This is a likely tracing or copy of a reference",
    PASTED: "This is a likely tracing or copy of another questioned signature",
    UNCONFIRMED: "Confirm where the signature is before it is judged",
    "too coarse": "The scan is too coarse to judge",
    "too few references": "The writer has too few references for a verdict",
    "references disagree": "The writer's references disagree, so no verdict can be given",
}


def interpreted(finding: Finding) -> Finding:
    details = {**finding.details, "leans_genuine": finding.details["leans_true"]}
    if finding.verdict == "no match":
        return replace(finding, details=details, reason=f"{finding.reason} {NOT_NATURAL}")
    if details["log10_lr"] is not None and PASTED not in finding.checks:
        return replace(finding, details=details)
    headline = next((text for name, text in HEADLINES.items() if name in finding.checks), finding.headline)
    tone = "alarm" if {COPIED, PASTED} & set(finding.checks) else finding.tone
    return replace(finding, details=details, headline=headline, tone=tone)


def name_of(measurement: Measurement) -> str:
    """Without the folders on the way to it."""
    return PurePosixPath(measurement.item).name


def resizing(item: Measurement, other: Measurement, scale: float) -> str:
    """A clause on the size of one beside the other, where it differs. `scale` is between their stored inks."""
    own, their = (
        float(each.features["size_px"].max() / each.features["shape"].max() / (each.features["dpi"] or float("nan")))
        for each in (item, other)
    )
    share = own / their / scale
    return f", at {share:.0%} of its size" if abs(share - 1) > SAME_SIZE else ""
