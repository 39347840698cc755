"""Whether an item is from the source that is claimed for it. The shortlist decides, so the same promises hold."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

from exemplar.evidence.engine import Subject
from exemplar.evidence.shortlists.judging import Weighing
from exemplar.evidence.wording import joined, listed
from exemplar.records import Finding, Source, Tone, Verdict

TONES: dict[Verdict, Tone] = {"match": "sound", "no match": "alarm", "inconclusive": "open"}


def verification(
    found: Finding, weighing: Weighing, claim: str, subject: Subject, sources: Mapping[str, Source]
) -> Finding:
    """From the finding about which source it is. A claim names a source, or a group of them such as a genus."""
    word, plural, shortlist = subject.source_word, subject.source_plural, set(found.shortlist)
    named = [claim] if claim in sources else [label for label in sources if _folded(label) == _folded(claim)]
    claimed = set(named or subject.members(claim, sources))
    # A match may be wrong more often than a true claim may be excluded, so it does not exclude its close rivals.
    kept = weighing.spared | weighing.contenders if shortlist else weighing.spared
    possible = shortlist | set(compress(weighing.sources.labels, kept))
    unweighed = claimed - set(weighing.sources.labels)  # none of their references can be read any more
    possible |= unweighed
    checks = found.checks
    verdict: Verdict = "inconclusive"
    if claimed == unweighed:
        checks += ("untestable claim",)
        headline = f"The claim of {claim} cannot be tested"
        reason = f"The collection has no references of {claim}, so that claim is untestable."
    elif weighing.is_near and shortlist and shortlist <= claimed:
        verdict, headline, reason = "match", f"The claim of {claim} is supported", ""
    # A group has members that were never sampled, so only a close fit elsewhere excludes it.
    elif not possible & claimed and (named or weighing.is_near):
        verdict, headline = "no match", f"It is not from {claim}"
        reason = f"The references of {listed(sorted(claimed))} exclude it."
    else:
        headline, reason = f"The claim of {claim} is neither supported nor excluded", ""
        if not possible & claimed:
            reason = f"It is from none of the sampled {plural} of {claim}, but may be from a {word} that is absent."
    details = {"label": named[0] if named else claim, "claimed_sources": sorted(claimed), **found.details}
    said = joined(reason, found.reason)
    return replace(
        found, verdict=verdict, reason=said, headline=headline, tone=TONES[verdict], checks=checks, details=details
    )


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()
