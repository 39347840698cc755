"""Run a saved finding again: against the references as they were, or as they are today."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.cases.cases import case
from exemplar.lab.cases.differences import answer_changes, number_changes, rule_of
from exemplar.lab.examine.examining import compare_items, examine_items
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cited_measurements, cited_settings, finding_from_data
from exemplar.lab.examine.results import Examined, Result
from exemplar.lab.home import Lab
from exemplar.lab.library.tables import current_table
from exemplar.lab.measuring import Item, Rereader
from exemplar.lab.references import StoredReferences
from exemplar.records import Finding, Progress, quiet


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
        return rule_of(self.saved) != rule_of(self.finding)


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
    if rule_of(saved) == rule_of(again):  # the numbers of two rules are not comparable
        differences = tuple(dict.fromkeys(differences + number_changes(saved, again)))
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
        references = StoredReferences(lab, used, progress=progress) if used else None
        result = compare_items(made["kind"], items, progress, references)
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
    return examined.finding if rule_of(saved) else result.findings[saved.provenance.get("position", 0)]


def _known_settings(made: Mapping[str, Any]) -> set[str]:
    """Those of a finding that today's method still has."""
    if "method" not in made:
        return set()
    kind = load_kind(made["kind"])
    options = (*kind.options, *kind.view_options, *kind.tables, *kind.method(made["method"]).options)
    return {option.name for option in options} & set(made["settings"])
