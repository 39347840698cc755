"""How a finding that was made again differs from the saved one."""

import math
import re

from exemplar.lab import wording
from exemplar.lab.examine.provenance import finding_to_data
from exemplar.records import Finding

TOLERANCE = 1e-3  # other processors round otherwise
SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
PERCENT = re.compile(r"(over |under )?[\d.]+%")


def answer_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
    """How the conclusion differs, leaving scores and probabilities aside."""
    found = []
    if saved.verdict != again.verdict:
        found.append(f"The verdict was '{saved.verdict}' and is now '{again.verdict}'.")
    elif saved.verdict == "match" and (before := _first(saved, 1)) != (after := _first(again, 1)):
        found.append(f"The match was with {before} and is now with {after}.")
    elif rule_of(saved) and set(saved.shortlist) != set(again.shortlist):
        before, after = (", ".join(each.shortlist) or "empty" for each in (saved, again))
        found.append(f"The shortlist was {before} and is now {after}.")
    for name, value in saved.details.items():
        if isinstance(value, str) and value != (new := again.details.get(name)):
            found.append(f"The finding's {name.replace('_', ' ')} was '{value}' and is now '{new or 'not given'}'.")
    if wording.groups_text(saved) != wording.groups_text(again):
        found.append(f"The groups were {wording.groups_text(saved)} and are now {wording.groups_text(again)}.")
    if not found and saved.headline and PERCENT.sub("", saved.headline) != PERCENT.sub("", again.headline):
        found.append(f"The answer was '{saved.headline}' and is now '{again.headline}'.")
    return tuple(found) or _stated_changes(saved, again)


def _stated_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
    """Dates and names in the details are conclusions too, where the statements change with them."""
    then, now = (finding_to_data(each)["details"] for each in (saved, again))
    whole = then.pop("combined", None)  # as Exemplar 0.2 saved it
    if whole and again.combined and whole["verdict"] != again.combined.verdict:
        return (f"The specimen's verdict was '{whole['verdict']}' and is now '{again.combined.verdict}'.",)
    if all(_words(then[name]) == _words(now[name]) for name in then.keys() & now.keys()):
        return ()
    before, after = ([s for text in each.statements for s in SENTENCE_END.split(text)] for each in (saved, again))
    if new := [each for each in after if each not in before]:
        return (f"It now says: {' '.join(new)}",)
    gone = [each for each in before if each not in after]
    return (f"It no longer says: {' '.join(gone)}",) if gone else ()


def number_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
    then, now = finding_to_data(saved), finding_to_data(again)
    found = []
    if (before := _first(saved, 3)) != (after := _first(again, 3)):
        found.append(f"The first candidates were {before} and are now {after}.")
    elif not _alike(then["candidates"][:3], now["candidates"][:3]):
        found.append("The first candidates are the same, with other probabilities or scores.")
    for name, value in then["details"].items():
        if not isinstance(value, str) and not _alike(value, new := now["details"].get(name)):
            change = "differs" if isinstance(value, list | dict) else f"was {value} and is now {new}"
            found.append(f"The finding's {name.replace('_', ' ')} {change}.")
    return tuple(found)


def rule_of(finding: Finding) -> str:
    """The version of the verdict rule. Exemplar 0.2 recorded none."""
    return str(finding.provenance["versions"].get("rule", ""))


def _first(finding: Finding, count: int) -> str:
    return ", ".join(each.label for each in finding.candidates[:count]) or "none"


def _words(data: object) -> set[str]:
    if isinstance(data, dict | list):
        return {word for each in (data.values() if isinstance(data, dict) else data) for word in _words(each)}
    return {data} if isinstance(data, str) else set()


def _alike(a: object, b: object) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_alike, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_alike(value, b.get(name)) for name, value in a.items())
    return a == b
