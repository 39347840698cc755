"""What a wood finding says beyond the species: its genus or family, the curator's notes, and several images as one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from exemplar.learning.calibration import Calibration, Scores
from exemplar.records import Finding, Source

RANKS = ("genus", "family")
SURE = 0.9  # the least probability at which a genus or family is named
NOTES = {"genus": "genus", "family": "family", "trade_name": "trade name", "cites": "CITES note"}
NOTED = 3  # candidates whose notes are spelled out


def with_taxon(
    findings: Sequence[Finding], scores: Scores, calibration: Calibration, sources: Sequence[Source]
) -> list[Finding]:
    """Where the species is uncertain and the curator's genus or family is not, a finding says so."""
    probabilities = calibration.probabilities(scores.ranking)
    if probabilities is None or calibration.close is None:
        return list(findings)
    names = {rank: np.array([each.columns.get(rank, "").capitalize() for each in sources]) for rank in RANKS}
    result = list(findings)
    for row, (finding, best, fit) in enumerate(zip(findings, scores.best, scores.fit, strict=True)):
        for rank in RANKS if finding.verdict == "inconclusive" else ():
            name = str(names[rank][best])
            kin = names[rank] == name
            probability, close = float(probabilities[row, kin].sum()), bool(fit >= calibration.close)
            # A name that every reference shares was never at stake, and one species' name says nothing new.
            if not name or kin.all() or kin.sum() < 2 or probability < max(SURE, calibration.lead):
                continue
            share = f"its {kin.sum()} species here have a probability of {min(probability, 0.99):.0%} together"
            statement = (
                f"The species is uncertain, but the {rank} is not: it is {name}, for {share}."
                if close
                else f"The species is uncertain. Among the references it points to the {rank} {name}, for {share}; "
                f"a similar timber of a {rank} that the collection lacks is not ruled out."
            )
            taxon = {"rank": rank, "name": name, "probability": probability, "close": close}
            result[row] = replace(finding, details={"taxon": taxon}, statements=(statement,))
            break
    return result


def with_notes(finding: Finding, sources: Mapping[str, Source]) -> Finding:
    """The curator's notes on each candidate. They are not spelled out for candidates that were excluded."""
    notes = {
        each.label: noted
        for each in finding.candidates
        if (noted := {name: text for name in NOTES if (text := sources[each.label].columns.get(name))})
    }
    statements = [
        f"Candidate {each.label}: {'; '.join(f'{NOTES[name]}: {text}' for name, text in notes[each.label].items())}."
        for each in finding.candidates[: 0 if finding.verdict == "no match" else NOTED]
        if each.label in notes
    ]
    return replace(finding, details={**finding.details, "notes": notes}, statements=(*finding.statements, *statements))


def combine(
    specimen: str,
    findings: Sequence[Finding],
    scores: Scores,
    usable: Sequence[bool],
    judge: Callable[[Sequence[str], Scores], list[Finding]],
) -> list[Finding]:
    """The findings of one specimen's images, each with their combined finding.

    Images of one piece are not independent evidence, so their scores are averaged and not added, and the average must
    pass the limits for one image.
    """
    assert scores.closeness is not None
    counted = np.flatnonzero(usable).tolist()
    # A stray picture of a label or a ruler is so far from every species that it would decide the average.
    alike = [row for row in counted if findings[row].verdict != "no match"]
    counted = alike if 2 * len(alike) > len(counted) else counted
    matched = Counter(each.candidates[0].label for each in findings if each.verdict == "match")
    if counted:
        mean = Scores(scores.ranking[counted].mean(axis=0)[None], scores.closeness[counted].mean(axis=0)[None])
        (whole,) = judge([specimen], mean)
    else:
        whole = Finding(specimen, "no match", "None of them shows wood like the references'.", findings[0].candidates)
        if any(each.verdict != "no match" for each in findings):
            whole = replace(whole, verdict="inconclusive", reason="None of them could be compared.")
    if len(matched) > 1 or (matched and whole.verdict == "no match"):
        tally = ", ".join(f"{count} for {label}" for label, count in matched.most_common())
        reason = f"They disagree (matches: {tally}). Check that they all show one piece of wood."
        whole = Finding(specimen, "inconclusive", reason, whole.candidates)
    combined = {
        "specimen": specimen,
        "images": len(findings),
        "counted": len(counted),
        "verdict": whole.verdict,
        "reason": whole.reason,
        "candidates": [asdict(each) for each in whole.candidates],
        **whole.details,
    }
    left_out = len(findings) - len(counted)
    aside = f" ({left_out} left out as unusable or unlike any reference)" if left_out else ""
    heading = f"The {len(findings)} images of specimen {specimen} together{aside}: {whole.verdict}."
    statement = " ".join((heading, whole.reason, *whole.statements))
    return [
        replace(each, details={**each.details, "combined": combined}, statements=(statement, *each.statements))
        for each in findings
    ]
