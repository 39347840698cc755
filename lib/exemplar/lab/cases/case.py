"""A case is the sum of its events. Nothing here touches the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from exemplar.errors import InputError
from exemplar.lab.examine.provenance import finding_from_data
from exemplar.records import Finding
from exemplar.store.files import SHA256
from exemplar.store.logs import Event

# These actions leave a case's content as it is. Any other is work on it, and bars its actor from reviewing.
SIGN_OFF, RETURN, ISSUE, RECHECK, FLAG = "sign off", "return", "issue report", "recheck", "flag"
NOT_WORK = (SIGN_OFF, RETURN, ISSUE, RECHECK, FLAG)

Status = Literal["open", "returned", "signed off", "amended, awaiting review", "issued", "received"]
STATUS_AFTER: dict[str, Status] = {SIGN_OFF: "signed off", RETURN: "returned", ISSUE: "issued"}


@dataclass(frozen=True)
class CaseItem:
    """An object as the laboratory received it."""

    name: str
    description: str = ""
    condition: str = ""
    received: str = ""  # an ISO date


@dataclass(frozen=True)
class Recheck:
    """What a finding's item gave when it was last examined again."""

    time: str
    basis: Mapping[str, str]  # the collection's revision and the software's versions
    answer: str
    differences: Sequence[str]  # empty where the answer is the same
    upheld: str = ""  # the examiner's reason for keeping the finding all the same


@dataclass(frozen=True)
class SavedFinding:
    number: int  # within its case, from 1
    time: str
    actor: str
    finding: Finding  # about the object
    description: str  # of the item
    notes: str
    exhibits: str  # the hash under which they are kept
    withdrawn: bool = False
    readings: tuple[Finding, ...] = ()  # where there are several
    recheck: Recheck | None = None

    @property
    def flagged(self) -> bool:
        """Its answer would be different today, and nobody has dealt with that."""
        return bool(self.recheck and self.recheck.differences and not (self.recheck.upheld or self.withdrawn))


@dataclass(frozen=True)
class IssuedReport:
    number: str
    time: str
    actor: str
    sha256: str  # of the stored PDF
    replaces: str = ""  # an earlier report's number


@dataclass(frozen=True)
class Case:
    number: str
    events: Sequence[Event]

    @property
    def version(self) -> int:
        """Give it as `seen`, and a change is refused if someone else has made one since."""
        return sum(event.action != RECHECK for event in self.events)

    @property
    def title(self) -> str:
        return self._latest("title")

    @property
    def notes(self) -> str:
        return self._latest("case_notes")

    @property
    def customer(self) -> str:
        return self._latest("customer")

    @property
    def request(self) -> str:
        """What the customer asked."""
        return self._latest("request")

    @property
    def examiner(self) -> str:
        """The name that the report prints in place of the accounts that worked on the case."""
        return self._latest("examiner")

    @property
    def opinion(self) -> str:
        return self._latest("opinion")

    @property
    def items(self) -> list[CaseItem]:
        return [CaseItem(**each) for each in self._latest("items")]

    @property
    def received_from(self) -> str:
        """The laboratory whose record this is, for a case that came from another home."""
        return next((str(each.data["received"]["from"]) for each in self.events if "received" in each.data), "")

    @property
    def status(self) -> Status:
        if any("received" in event.data for event in self.events):
            return "received"
        last = next(event.action for event in reversed(self.events) if event.action not in (RECHECK, FLAG))
        return STATUS_AFTER.get(last, "amended, awaiting review" if self.was_signed_off else "open")

    @property
    def work(self) -> list[Event]:
        return [event for event in self.events if event.action not in NOT_WORK]

    @property
    def was_signed_off(self) -> bool:
        return any(event.action == SIGN_OFF for event in self.events)

    @property
    def sign_off(self) -> Event | None:
        """The one that covers the case as it now stands."""
        last = next(event for event in reversed(self.events) if event.action not in (ISSUE, RECHECK, FLAG))
        return last if last.action == SIGN_OFF else None

    @property
    def comments(self) -> str:
        """Those with which a reviewer last returned the case, until it is signed off."""
        reviews = [event for event in self.events if event.action in (RETURN, SIGN_OFF)]
        return str(reviews[-1].data.get("comments", "")) if reviews else ""

    def may_review(self, name: str) -> bool:
        """Whether this person has had no hand in the case."""
        hands = {self.examiner, *(event.actor for event in self.work), *(saved.actor for saved in self.findings)}
        return name.strip().casefold() not in {hand.casefold() for hand in hands}

    @cached_property
    def findings(self) -> list[SavedFinding]:
        """Withdrawn ones too. One that was removed leaves a gap in their numbers."""
        saved: dict[int, SavedFinding] = {}
        count = 0
        for event in self.record:
            for each in event.data.get("findings", ()):
                count += 1
                if each:
                    saved[count] = _saved_finding(count, event, each)
            if change := event.data.get("change"):
                saved[change["number"]] = replace(saved[change["number"]], **change)
            for number, each in event.data.get("rechecks", {}).items():
                saved[int(number)] = replace(saved[int(number)], recheck=Recheck(**{"time": event.time, **each}))
        return list(saved.values())

    @property
    def standing(self) -> list[SavedFinding]:
        return [saved for saved in self.findings if not saved.withdrawn]

    @property
    def flagged(self) -> bool:
        return any(event.action == FLAG for event in self.events) and any(saved.flagged for saved in self.findings)

    def finding(self, number: int) -> SavedFinding:
        if (found := next((saved for saved in self.findings if saved.number == number), None)) is None:
            raise InputError(f"case {self.number} has no finding {number}")
        return found

    @property
    def reports(self) -> list[IssuedReport]:
        issues = (event for event in self.events if event.action == ISSUE)
        return [IssuedReport(time=event.time, actor=event.actor, **event.data["report"]) for event in issues]

    @property
    def current_report(self) -> IssuedReport | None:
        """The issued report, unless the case has changed or been flagged since."""
        return self.reports[-1] if self.status == "issued" and not self.flagged else None

    @cached_property
    def record(self) -> list[Event]:
        """The events, with nothing left in them of a misfiled finding: it may be another customer's."""
        removed = {event.data["removed"] for event in self.events if "removed" in event.data}
        record, count = [], 0
        for event in self.events:
            data = dict(event.data)
            if "findings" in data:
                data["findings"] = [{} if n in removed else each for n, each in enumerate(data["findings"], count + 1)]
                count += len(data["findings"])
            if "change" in data and data["change"]["number"] in removed:
                data["change"] = {}
            if "rechecks" in data:
                data["rechecks"] = {n: each for n, each in data["rechecks"].items() if int(n) not in removed}
            if removed and data != event.data:
                data["summary"] = "not shown, as it concerns a finding that was misfiled"
            record.append(replace(event, data=data))
        return record

    @property
    def hashes(self) -> set[str]:
        """Of every stored file that the case cites: originals, charts and issued reports."""
        return {sha256 for event in self.record for sha256 in cited_hashes(event.data)}

    @property
    def collections(self) -> set[tuple[str, int]]:
        """The name and revision of each collection that a finding was made on."""
        made = (saved.finding.provenance for saved in self.findings)
        return {(each["collection"], each["revision"]) for each in made if "collection" in each}

    def _latest(self, name: str) -> Any:
        return next((event.data[name] for event in reversed(self.events) if name in event.data), "")


def cited_hashes(data: object) -> Iterator[str]:
    if isinstance(data, Mapping):
        for name, value in data.items():
            if name in ("sha256", "exhibits") and isinstance(value, str) and SHA256.fullmatch(value):
                yield value
            elif name not in ("columns", "details"):
                yield from cited_hashes(value)
    elif isinstance(data, list):
        for value in data:
            yield from cited_hashes(value)


def _saved_finding(number: int, event: Event, data: Mapping[str, Any]) -> SavedFinding:
    typed = {
        "finding": finding_from_data(data["finding"]),
        "readings": tuple(map(finding_from_data, data.get("readings", ()))),
    }
    # A finding that was moved here brings its own time and actor.
    return SavedFinding(number, **{"time": event.time, "actor": event.actor, **data, **typed})
