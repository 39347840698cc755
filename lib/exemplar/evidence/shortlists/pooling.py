"""Which of an object's readings count, and what their disagreement means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from exemplar.evidence.checks import Check
from exemplar.evidence.engine import Answer
from exemplar.evidence.shortlists.judging import Weighing
from exemplar.evidence.shortlists.method import Identifier
from exemplar.evidence.wording import counted, joined, listed


def pooled(method: Identifier[Any], answers: Sequence[Answer]) -> tuple[Any, Weighing]:
    """The model that scored the readings that count, and their weighing as one."""
    weighed = [(each, each.weighing) for each in answers if each.weighing]
    weighed.sort(key=lambda pair: pair[0].readings[0].content)
    usable = [pair for pair in weighed if not any(check.declines for check in pair[1].scores.checks)] or weighed
    # A stray reading of a label or a ruler is so far from every source that it would decide the mean.
    alike = [pair for pair in usable if pair[1].verdict != "no match"]
    usable = alike if 2 * len(alike) > len(usable) else usable
    # Scores of two models or instruments are on different scales.
    scales = Counter((id(answer.model), weighing.limits) for answer, weighing in usable)
    usable = [pair for pair in usable if (id(pair[0].model), pair[1].limits) == scales.most_common(1)[0][0]]

    model, first = usable[0][0].model, usable[0][1]
    scores = method.pool(model, [answer.readings[0] for answer, _ in usable], [each.scores for _, each in usable])
    whole = replace(first, scores=scores)
    checks = _agreement([weighing for _, weighing in weighed], whole, len(usable))
    details = {**scores.details, "reading_count": len(answers), "counted": len(usable)}
    return model, replace(whole, scores=replace(scores, checks=(*scores.checks, checks), details=details))


def _agreement(readings: Sequence[Weighing], whole: Weighing, used: int) -> Check:
    def said(each: Weighing) -> str:
        return f"matched {each.sources.names[each.scores.best]}" if each.verdict == "match" else f"gave {each.verdict}"

    tally = listed([f"{count} {what}" for what, count in sorted(Counter(map(said, readings)).items())])
    left_out = counted(len(readings) - used, "reading")
    aside = f"Left out as unusable, unlike any reference or measured otherwise: {left_out}."
    summary = joined(f"Of its {len(readings)} readings, taken singly, {tally}.", aside if used < len(readings) else "")
    matched = {each.sources.labels[each.scores.best] for each in readings if each.verdict == "match"}
    if len(matched) > 1 or matched - {whole.sources.labels[place] for place in whole.shortlist}:
        reason = f"Its readings disagree. {summary} Check that they are all of one object."
        return Check("readings disagree", reason, bars_match=True, bars_exclusion=True, sources=tuple(sorted(matched)))
    return Check("several readings", summary)
