"""Findings into a case, and out of it again. A finding itself never changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from exemplar.errors import InputError
from exemplar.lab.cases.case import Case, cited_hashes
from exemplar.lab.cases.cases import append, case, changed_texts, check_open, editing, find_case
from exemplar.lab.examine.provenance import cite_settings, finding_to_data
from exemplar.lab.exhibits import Frozen, freeze, keep_exhibits
from exemplar.lab.home import Lab
from exemplar.options import Settings
from exemplar.records import File, Finding

if TYPE_CHECKING:
    from exemplar.lab.examine.results import Examined, Result

READINGS_DRAWN = 3  # of one object; the charts of fifty readings would bury the finding
Entry = dict[str, Any]  # a finding as an event holds it


def save_to_case(
    lab: Lab,
    number: str,
    result: Result,
    *,
    indices: Iterable[int] | None = None,
    description: str = "",
    notes: str = "",
    amendment: str = "",
    view: Settings | None = None,
) -> Case:
    """File one finding for each object, with its readings, files and charts. A new number opens a case.

    `indices` are places in `result.findings`, and choose the objects that have those readings.
    """
    check_open(find_case(lab, number), number, amendment)
    places = range(len(result.findings))
    chosen = set(places) if indices is None else {places[index] for index in indices}
    drawn = [(each, [index for index in each.readings if index in chosen]) for each in result.objects]
    entries = keep_objects(lab, result, [pair for pair in drawn if pair[1]], view, description, notes)
    if not entries:
        raise InputError("there is no finding to save")
    summary = f"{len(entries)} findings" if len(entries) > 1 else entries[0]["finding"]["item"]
    with editing(lab, number):
        append(lab, number, "save finding", summary, {"findings": entries}, search_words(entries), amendment=amendment)
    return case(lab, number)


def keep_objects(
    lab: Lab,
    result: Result,
    objects: Iterable[tuple[Examined, Sequence[int]]],
    view: Settings | None,
    description: str,
    notes: str,
) -> list[Entry]:
    """Store the files of these objects, and for each the charts of the readings given with it."""
    entries, findings, known = [], result.findings, result.files(view)
    shown = cite_settings({name: value for name, value in result.settings(view).items() if isinstance(value, File)})
    for examined, drawn in objects:
        finding, several = examined.finding, len(examined.readings) > 1
        exhibits: list[Frozen] = []
        for index in drawn[:READINGS_DRAWN]:
            of = f" ({findings[index].item})" if several else ""
            exhibits += [freeze(replace(each, title=each.title + of)) for each in result.exhibits(index, view)]
        if shown:  # a log that was only drawn is cited too
            made = finding.provenance
            finding = replace(finding, provenance={**made, "settings": {**made["settings"], **shown}})
        entry: Entry = {"finding": finding_to_data(finding), "description": description, "notes": notes}
        if several:
            entry["readings"] = [finding_to_data(_bare(findings[index])) for index in examined.readings]
        entries.append(entry | {"exhibits": keep_exhibits(lab, exhibits)})
    for sha256 in set(cited_hashes([entry["finding"] for entry in entries])):
        lab.originals.keep(known[sha256])
    return entries


def search_words(entries: Iterable[Entry]) -> list[str]:
    words = []
    for entry in entries:
        finding = entry["finding"]
        words += [entry["description"], entry["notes"], finding["item"], finding["verdict"]]
        words += [each["label"] for each in finding["candidates"][:1]]
        words += [each["item"] for each in entry.get("readings", ())]
    return list(dict.fromkeys(words))


def amend_finding(
    lab: Lab,
    number: str,
    finding: int,
    *,
    description: str | None = None,
    notes: str | None = None,
    withdrawn: bool | None = None,
    amendment: str = "",
    seen: int | None = None,
) -> Case:
    """Change what was written about a finding, or withdraw it. A withdrawn finding stays on record."""
    with editing(lab, number, seen):
        old = case(lab, number).finding(finding)
        texts = changed_texts(old, {"description": description, "notes": notes})
        change: dict[str, object] = {"number": finding, **texts}
        said = [f"{name} from '{getattr(old, name)}' to '{text}'" for name, text in texts.items()]
        if withdrawn not in (None, old.withdrawn):
            change["withdrawn"] = withdrawn
            said.append("withdrawn" if withdrawn else "no longer withdrawn")
        if said:
            summary = f"finding {finding}: {'; '.join(said)}"
            append(lab, number, "edit finding", summary, {"change": change}, texts.values(), amendment=amendment)
    return case(lab, number)


def remove_finding(
    lab: Lab, number: str, finding: int, *, reason: str, amendment: str = "", seen: int | None = None
) -> Case:
    """Take a misfiled finding out of a case and its reports. The audit trail keeps it."""
    if not reason.strip():
        raise InputError("say why the finding does not belong in this case")
    with editing(lab, number, seen):
        case(lab, number).finding(finding)
        summary = f"finding {finding} was misfiled: {reason.strip()}"
        append(lab, number, "remove finding", summary, {"removed": finding}, amendment=amendment)
    return case(lab, number)


def move_finding(lab: Lab, number: str, finding: int, to: str, *, amendment: str = "", seen: int | None = None) -> Case:
    """Move a misfiled finding to another case, which may be new. Returns the case that it left."""
    with editing(lab, number, seen):
        source, target = case(lab, number), find_case(lab, to)
        if target and target.number == source.number:
            raise InputError(f"finding {finding} is in case {source.number} already")
        saved = source.finding(finding)
        entry = [each for event in source.events for each in event.data.get("findings", ())][finding - 1]
        entry = entry | {name: getattr(saved, name) for name in ("time", "actor", "description", "notes", "withdrawn")}
        # Neither event names the other case, since each record may go to its own customer.
        left = {"removed": finding}
        append(lab, number, "remove finding", f"finding {finding} was moved to another case", left, amendment=amendment)
        summary, arrived = f"{saved.finding.item}, moved from another case", {"findings": [entry]}
        append(lab, to, "save finding", summary, arrived, search_words([entry]), amendment=amendment)
    return case(lab, number)


def _bare(reading: Finding) -> Finding:
    """Without what its object's finding holds for all readings."""
    return replace(reading, combined=None, error=None, provenance={})
