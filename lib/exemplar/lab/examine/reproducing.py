"""Run a saved finding again: against the references as they were, or as they are today."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.cases import case
from exemplar.lab.examine.examining import compare_items, examine_items
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cited_measurements, cited_settings, finding_from_data, finding_to_data
from exemplar.lab.examine.results import Examined, Result
from exemplar.lab.home import Lab
from exemplar.lab.library.tables import current_table
from exemplar.lab.measuring import Item, Rereader
from exemplar.lab.references import StoredReferences
from exemplar.records import Finding, Progress, quiet

TOLERANCE = 1e-3  # other processors round otherwise


@dataclass(frozen=True)
class Reproduction:
    finding: Finding  # the new one
    differences: tuple[str, ...]
    software: tuple[str, ...]  # what has changed since, whether or not it mattered
    saved: Finding

    @property
    def agrees(self) -> bool:
        return not self.differences

    @property
    def revision(self) -> int | None:
        """Of the references that it ran on."""
        return self.finding.provenance.get("revision")

    @property
    def rule_changed(self) -> bool:
        return _rule(self.saved) != _rule(self.finding)


def reproduction_from_data(data: Mapping[str, Any]) -> Reproduction:
    """From a job's result."""
    finding, saved = finding_from_data(data["finding"]), finding_from_data(data["saved"])
    return Reproduction(finding, tuple(data["differences"]), tuple(data["software"]), saved)


def reproduce(
    lab: Lab, number: str, finding: int, *, today: bool = False, download: bool = True, progress: Progress = quiet
) -> Reproduction:
    """Measure the stored files afresh and examine them with the recorded method and settings. Changes nothing."""
    saved = case(lab, number).finding(finding).finding
    again = finding_again(lab, saved, today=today, download=download, progress=progress)
    then, now = ({**each.provenance["versions"], **each.provenance.get("weights", {})} for each in (saved, again))
    software = tuple(
        f"{name}: {then[name]} then, {now.get(name, 'absent')} now" for name in then if then[name] != now.get(name)
    )
    gone = saved.provenance.get("settings", {}).keys() - _known_settings(saved.provenance)
    software += tuple(f"the setting {name} no longer exists" for name in sorted(gone))
    differences = answer_changes(saved, again)
    if _rule(saved) == _rule(again):  # the numbers of two rules are not comparable
        differences = tuple(dict.fromkeys(differences + _number_changes(saved, again)))
    return Reproduction(again, differences, software, saved)


def examine_again(
    lab: Lab, saved: Finding, *, today: bool, download: bool, progress: Progress
) -> tuple[Result, Examined]:
    """The readings that a finding cites, and the object that it is about."""
    made = saved.provenance
    kind, items = load_kind(made["kind"]), list[Item]()
    rereader = Rereader(kind)
    for each in cited_measurements(made["measurements"], lab.originals):
        for file in each.files.values():
            lab.originals.require_sound(file)
        items.append(
            rereader.read(each, keep_item=True) if each.files else InputError(each.columns["error"], each.item)
        )
    used = lab.collection(made["collection"], None if today else made["revision"]) if "collection" in made else None
    if made["task"] == "compare":
        result = compare_items(made["kind"], items, progress, used and StoredReferences(lab, used, progress=progress))
        return result, result.objects[0]
    assert used is not None
    settings = cited_settings({name: made["settings"][name] for name in _known_settings(made)}, lab.originals)
    if today:
        settings |= {table.name: current_table(lab, table.name) for table in kind.tables}
    setup = Setup(lab, used, made["method"], settings, download=download, progress=progress, recorded=True)
    result = examine_items(setup, made["task"], items)
    if result.errors:
        raise result.errors[0]
    return result, next(each for each in result.objects if made["position"] in each.readings)


def finding_again(lab: Lab, saved: Finding, *, today: bool, download: bool, progress: Progress) -> Finding:
    result, examined = examine_again(lab, saved, today=today, download=download, progress=progress)
    # Exemplar 0.2 saved a finding for each reading.
    return examined.finding if _rule(saved) else result.findings[saved.provenance.get("position", 0)]


def _known_settings(made: Mapping[str, Any]) -> set[str]:
    """Those of a finding that today's method still has."""
    if "method" not in made:
        return set()
    kind = load_kind(made["kind"])
    options = (*kind.options, *kind.view_options, *kind.tables, *kind.method(made["method"]).options)
    return {option.name for option in options} & set(made["settings"])


def answer_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
    """How the conclusion differs, leaving scores and probabilities aside."""
    found = []
    if saved.verdict != again.verdict:
        found.append(f"The verdict was '{saved.verdict}' and is now '{again.verdict}'.")
    elif saved.verdict == "match" and (before := _first(saved, 1)) != (after := _first(again, 1)):
        found.append(f"The match was with {before} and is now with {after}.")
    elif _rule(saved) and set(saved.shortlist) != set(again.shortlist):
        before, after = (", ".join(each.shortlist) or "empty" for each in (saved, again))
        found.append(f"The shortlist was {before} and is now {after}.")
    for name, value in saved.details.items():
        if isinstance(value, str) and value != (new := again.details.get(name)):
            found.append(f"The finding's {name.replace('_', ' ')} was '{value}' and is now '{new or 'not given'}'.")
    if wording.groups_text(saved) != wording.groups_text(again):
        found.append(f"The groups were {wording.groups_text(saved)} and are now {wording.groups_text(again)}.")
    if not found and saved.headline and saved.headline != again.headline:
        found.append(f"The answer was '{saved.headline}' and is now '{again.headline}'.")
    return tuple(found) or _stated_changes(saved, again)


def _stated_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
    """Dates and names in the details are conclusions too, where the statements change with them."""
    if saved.statements == again.statements:
        return ()
    then, now = (finding_to_data(each)["details"] for each in (saved, again))
    if "combined" in then and again.combined:  # as Exemplar 0.2 saved it
        then["combined"], now["combined"] = then["combined"]["verdict"], again.combined.verdict
    changed = [name for name in then if name in now and not _alike(then[name], now[name], numbers=False)]
    return tuple(f"The finding's {name.replace('_', ' ')} differs." for name in changed)


def _number_changes(saved: Finding, again: Finding) -> tuple[str, ...]:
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


def _rule(finding: Finding) -> str:
    return str(finding.provenance["versions"].get("rule", ""))


def _first(finding: Finding, count: int) -> str:
    return ", ".join(each.label for each in finding.candidates[:count]) or "none"


def _alike(a: object, b: object, *, numbers: bool = True) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return not numbers or math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(_alike(x, y, numbers=numbers) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_alike(value, b.get(name), numbers=numbers) for name, value in a.items())
    return a == b
