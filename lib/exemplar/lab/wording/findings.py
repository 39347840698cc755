"""What a finding asked and answered."""

from __future__ import annotations

from collections.abc import Sequence

from exemplar.kinds import load_kind
from exemplar.lab.wording.text import chance, listed, sentence, without_empty_columns
from exemplar.records import Candidate, Finding

CANDIDATES_SHOWN = 5
PROBABILITY_NOTE = (
    "A probability weighs the candidates against each other; it is not the chance that the verdict is right. "
    "A score is the method's own measure of likeness, and only its order matters."
)


def question(finding: Finding) -> str:
    made = finding.provenance
    stated = {**made.get("settings", {}), **made["measurements"][made.get("position", 0)]["columns"]}
    kind, task = load_kind(made["kind"]), made["task"]
    if own := kind.question(task, stated):
        return own
    if task == "compare":
        return kind.prompts.get(task, "Do these items all come from one source?")
    if task == "verify":
        claimed = stated.get("label", "the claimed source")
        return f"Did this item come from {claimed}, as the references in the collection {made['collection']} did?"
    return f"Which {kind.source_word} in the collection {made['collection']}, if any, did this item come from?"


def headline(finding: Finding) -> str:
    """Exemplar 0.2 saved none. Its verdict alone could be read as "all is well", so its other conclusions follow."""
    if finding.headline:
        return finding.headline
    others = [f"{name.replace('_', ' ')}: {text}" for name, text in finding.details.items() if isinstance(text, str)]
    return "; ".join([finding.verdict.capitalize(), *others])


def reason_text(finding: Finding) -> str:
    """The verdict comes after the headline: a backdated page is a match too."""
    return f"Verdict: {finding.verdict}. {finding.reason}" if finding.headline else finding.reason


def answer_text(finding: Finding) -> str:
    return f"{sentence(headline(finding))} {reason_text(finding)}"


def shortlist_text(finding: Finding) -> str:
    """Where it is longer than the table of candidates."""
    return f"Not excluded: {listed(finding.shortlist)}." if len(finding.shortlist) > CANDIDATES_SHOWN else ""


def probability_text(finding: Finding, candidate: Candidate) -> str:
    """A probability beside a candidate that the verdict rejects would contradict it."""
    if candidate.probability is None:
        return ""
    if finding.headline and candidate.label not in finding.shortlist:
        return "excluded" if finding.shortlist or finding.verdict == "no match" else ""
    return chance(candidate.probability)


def candidate_rows(finding: Finding) -> list[dict[str, str]]:
    rows = [
        {
            "Place": str(place),
            "Candidate": each.label,
            "Probability": probability_text(finding, each),
            "Score": "" if each.score is None else f"{each.score:.3g}",
        }
        for place, each in enumerate(finding.candidates[:CANDIDATES_SHOWN], 1)
    ]
    return without_empty_columns(rows)


def reading_rows(readings: Sequence[Finding]) -> list[dict[str, str]]:
    """What each reading of one object says alone."""
    rows = [
        {
            "Reading": each.item,
            "Alone": each.verdict,
            "First candidate": each.candidates[0].label if each.candidates else "",
            "Checks raised": ", ".join(each.checks),
        }
        for each in readings
    ]
    return without_empty_columns(rows)


def groups_text(finding: Finding) -> str:
    """Of a comparison: the places of the items that it found alike."""
    groups: dict[int, list[int]] = {}
    for place, each in enumerate(finding.details.get("pages", ()), 1):
        if each["group"] is not None:
            groups.setdefault(each["group"], []).append(place)
    return ", ".join(f"({listed(places)})" for places in groups.values()) or "none"
