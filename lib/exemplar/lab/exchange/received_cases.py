"""A case from another home. It stays that home's record, word for word, and is never changed here."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.case import Case, CaseItem, IssuedReport, Recheck
from exemplar.lab.exchange.manifest import CaseEvent, CitedFile, Manifest, Reading, Sha256, read_json, shaped
from exemplar.lab.exchange.received_collections import unpacked_file
from exemplar.lab.home import Lab
from exemplar.records import Finding
from exemplar.store import audit, files, logs
from exemplar.store.files import Originals
from exemplar.store.logs import Event

RECEIVE = "receive"
TEXTS = ("title", "notes", "customer", "request", "examiner", "opinion")

Base64 = Annotated[str, Meta(pattern=r"^iVBORw0KGgo[A-Za-z0-9+/]*=*\Z")]  # of a PNG


class Provenance(Struct):
    task: Literal["identify", "verify", "compare"]
    kind: str
    versions: dict[str, str]
    measurements: Annotated[list[Reading], Meta(min_length=1)]
    collection: str = ""
    revision: int = 0
    method: str = ""
    settings: dict[str, Any] = {}
    weights: dict[str, str] = {}


class Saved(Struct):
    time: str
    actor: str
    finding: Finding
    readings: tuple[Finding, ...]
    description: str
    notes: str
    exhibits: Sha256
    withdrawn: bool
    recheck: Recheck | None


class Drawn(Struct):
    title: str
    caption: str
    chart: dict[str, Any] | None = None
    table: dict[str, list[Any]] | None = None
    image: Base64 | None = None
    layers: dict[str, Base64] = {}
    mm_per_px: float | None = None


def received_events(
    sent: Sequence[CaseEvent], number: str, listed: Manifest, names: Sequence[str], originals: Originals
) -> Case:
    """The case as it will stand here, with its findings pointing to the collections that came with it."""
    here = {(each.name, each.revision): name for each, name in zip(listed.collections, names, strict=True)}
    events = []
    try:
        for place, each in enumerate(sent, 1):
            datetime.datetime.fromisoformat(each.time)
            there = {"time": each.time, "actor": each.actor, "action": each.action, "from": listed.sender}
            data = _pointed(each.data, here) | {"number": number, "received": there}
            events.append(Event(place, each.time, each.actor, each.action, data))
        case = Case(number, events)
        _check(case, dict(zip(names, (each.kind for each in listed.collections), strict=True)), originals)
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, RecursionError) as error:
        raise InputError("the case is not as Exemplar writes it") from error
    return case


def store_case(lab: Lab, case: Case, summary: str) -> None:
    """Inside a transaction. The audit trail says who received each event, and the event who made it."""
    found = [saved.finding for saved in case.findings]
    words = " ".join([case.title, case.customer, case.received_from, *(each.item for each in found)])
    with lab.database.connect() as connection:
        files.register(connection, case.hashes)
        for event in case.events:
            logs.add_case_event(connection, case.number, RECEIVE, words if event.number == 1 else "", event.data)
            said = f"entry {event.number} of {len(case.events)}, {summary}"
            audit.record(lab.database, lab.user.name, RECEIVE, f"case {case.number}", said)


def _pointed(data: Any, here: Mapping[tuple[str, int], str]) -> Any:
    if isinstance(data, list):
        return [_pointed(each, here) for each in data]
    if not isinstance(data, dict):
        return data
    if {"task", "collection", "revision"} <= data.keys():  # a finding's provenance
        return data | {"collection": here[data["collection"], data["revision"]], "revision": 1}
    return {name: each if name in ("columns", "details") else _pointed(each, here) for name, each in data.items()}


def _check(case: Case, kinds: Mapping[str, str], originals: Originals) -> None:
    """Read all of it as pages and reports will, so that a faulty case is refused and breaks no list of cases."""
    shaped([getattr(case, name) for name in TEXTS], list[str], "the case's text")
    shaped([event.data["summary"] for event in case.events], list[str], "the case's record")
    shaped([asdict(each) for each in case.items], list[CaseItem], "an item")
    shaped([asdict(each) for each in case.reports], list[IssuedReport], "a report")
    if not case.hashes >= {each.sha256 for each in case.reports} | {saved.exhibits for saved in case.findings}:
        raise InputError("the case cites a file by something other than its hash")
    for sha256 in case.hashes:
        unpacked_file(CitedFile(sha256, sha256), originals)
    for saved in case.findings:
        what = f"finding {saved.number}"
        shaped(asdict(saved), Saved, what)
        _check_provenance(shaped(saved.finding.provenance, Provenance, what), kinds, what)
        for drawn in shaped(read_json(originals.path(saved.exhibits)), list[Drawn], f"a chart of {what}"):
            if [drawn.chart, drawn.table, drawn.image].count(None) != 2 or _leads_out(drawn.chart):
                raise InputError(f"a chart of {what} is not as Exemplar draws them")
        wording.provenance_rows(saved.finding)
        wording.candidate_rows(saved.finding)
    wording.case_row(case)
    wording.case_record(case)


def _check_provenance(made: Provenance, kinds: Mapping[str, str], what: str) -> None:
    """Reproducing it must read nothing but what came with it."""
    kind = load_kind(made.kind)
    if (made.collection or made.task != "compare") and kinds.get(made.collection) != made.kind:
        raise InputError(f"{what} was made on a collection that did not come with it")
    own = kind.method(made.method).options if made.method in kind.methods else ()
    for option in (*kind.options, *kind.view_options, *own):
        if option.type == "file":  # as text, it would be taken for a path on this machine
            shaped(made.settings.get(option.name), CitedFile | None, what)  # type: ignore[arg-type]


def _leads_out(chart: object) -> bool:
    """Whether a Vega-Lite chart has a link, options for how it is run, or an address that is not an inline picture."""
    if isinstance(chart, list):
        return any(map(_leads_out, chart))
    if not isinstance(chart, dict):
        return False
    address = chart.get("url")
    fetches = isinstance(address, str) and not address.startswith("data:image/")
    return fetches or "href" in chart or "usermeta" in chart or _leads_out(list(chart.values()))
