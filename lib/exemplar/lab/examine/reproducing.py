"""Run a saved finding again: against the references as they were, or as they are today."""

import math
from dataclasses import dataclass

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.cases.cases import case
from exemplar.lab.examine.examining import compare_items, examine_items
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cited_measurements, cited_settings, finding_to_data
from exemplar.lab.home import Lab
from exemplar.lab.measuring import Item, Rereader
from exemplar.records import Finding, Progress, quiet

TOLERANCE = 1e-3  # other processors round otherwise


@dataclass(frozen=True)
class Reproduction:
    finding: Finding  # the new one
    differences: tuple[str, ...]
    software: tuple[str, ...]  # what has changed since, whether or not it mattered

    @property
    def agrees(self) -> bool:
        return not self.differences


def reproduce(
    lab: Lab, number: str, finding: int, *, today: bool = False, download: bool = True, progress: Progress = quiet
) -> Reproduction:
    """Measure the stored files afresh and examine them with the recorded method and settings. Changes nothing."""
    saved = case(lab, number).finding(finding).finding
    made = saved.provenance
    rereader = Rereader(load_kind(made["kind"]))
    items: list[Item] = []
    for each in cited_measurements(made["measurements"], lab.originals):
        for file in each.files.values():
            lab.originals.require_sound(file)
        items.append(
            rereader.read(each, keep_item=True) if each.files else InputError(each.columns["error"], each.item)
        )
    if made["task"] == "compare":
        answer = compare_items(made["kind"], items, progress)[0]
    else:
        setup = saved_setup(lab, saved, today=today, download=download, progress=progress)
        answer = examine_items(setup, made["task"], items)[made["position"]]
    if isinstance(answer, InputError):
        raise answer
    then, now = ({**each.provenance["versions"], **each.provenance.get("weights", {})} for each in (saved, answer))
    software = tuple(
        f"{name}: {then[name]} then, {now.get(name, 'absent')} now" for name in then if then[name] != now.get(name)
    )
    return Reproduction(answer, _differences(saved, answer), software)


def saved_setup(lab: Lab, saved: Finding, *, today: bool = False, download: bool, progress: Progress) -> Setup:
    made = saved.provenance
    collection = lab.collection(made["collection"], None if today else made["revision"])
    settings = cited_settings(made["settings"], lab.originals)
    return Setup(lab, collection, made["method"], settings, download=download, progress=progress, recorded=True)


def _differences(saved: Finding, again: Finding) -> tuple[str, ...]:
    then, now = finding_to_data(saved), finding_to_data(again)
    found = []
    if saved.verdict != again.verdict:
        found.append(f"The verdict was '{saved.verdict}' and is now '{again.verdict}'.")
    before, after = (", ".join(each.label for each in finding.candidates[:3]) for finding in (saved, again))
    if before != after:
        found.append(f"The first candidates were {before} and are now {after}.")
    elif not _alike(then["candidates"][:3], now["candidates"][:3]):
        found.append("The first candidates are the same, with other probabilities or scores.")
    for name, value in then["details"].items():
        if not _alike(value, new := now["details"].get(name)):
            change = "differs" if isinstance(value, list | dict) else f"was {value} and is now {new}"
            found.append(f"The finding's {name.replace('_', ' ')} {change}.")
    return tuple(found)


def _alike(a: object, b: object) -> bool:
    if isinstance(a, float | int) and isinstance(b, float | int):
        return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_alike, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_alike(value, b.get(name)) for name, value in a.items())
    return a == b
