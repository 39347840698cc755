"""Cases: findings filed under a number, signed off by a second person, and afterwards only amended."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from exemplar.errors import ConflictError, InputError, NotAllowedError
from exemplar.lab.examine.provenance import cite_settings, finding_from_data, finding_to_data
from exemplar.lab.exhibits import freeze, keep_exhibits
from exemplar.lab.home import Lab
from exemplar.lab.library.browsing import Page
from exemplar.options import Settings
from exemplar.records import File, Finding
from exemplar.store import audit, files, logs
from exemplar.store.logs import Event

if TYPE_CHECKING:
    from exemplar.lab.examine.examining import Result

SIGN_OFF = "sign off"
LONGEST_NUMBER = 100


@dataclass(frozen=True)
class SavedFinding:
    number: int  # within its case, from 1
    time: str
    actor: str
    finding: Finding
    description: str  # of the item
    notes: str
    exhibits: str  # the hash under which they are kept
    withdrawn: bool = False


@dataclass(frozen=True)
class Case:
    number: str
    events: Sequence[Event]

    @property
    def version(self) -> int:
        """Give it as `seen`, and a change is refused if someone else has made one since."""
        return len(self.events)

    @property
    def title(self) -> str:
        return self._latest("title")

    @property
    def notes(self) -> str:
        return self._latest("case_notes")

    @property
    def status(self) -> str:
        if self.events[-1].action == SIGN_OFF:
            return "signed off"
        return "amended, awaiting review" if self.was_signed_off else "open"

    @property
    def was_signed_off(self) -> bool:
        return any(event.action == SIGN_OFF for event in self.events)

    @property
    def findings(self) -> list[SavedFinding]:
        saved: list[SavedFinding] = []
        for event in self.events:
            for each in event.data.get("findings", ()):
                finding = finding_from_data(each["finding"])
                saved.append(SavedFinding(len(saved) + 1, event.time, event.actor, **{**each, "finding": finding}))
            if change := event.data.get("change"):
                saved[change["number"] - 1] = replace(saved[change["number"] - 1], **change)
        return saved

    def finding(self, number: int) -> SavedFinding:
        if not 1 <= number <= len(saved := self.findings):
            raise InputError(f"case {self.number} has no finding {number}")
        return saved[number - 1]

    def _latest(self, name: str) -> str:
        return next((str(event.data[name]) for event in reversed(self.events) if name in event.data), "")


def case(lab: Lab, number: str) -> Case:
    if (found := find_case(lab, number)) is None:
        raise InputError(f"there is no case '{number}'")
    return found


def find_case(lab: Lab, number: str) -> Case | None:
    lab.require("examiner")
    with lab.database.connect() as connection:
        events = logs.case_events(connection, number.strip())
    return Case(events[0].data["number"], events) if events else None


def cases(lab: Lab, search: str = "", *, offset: int = 0, limit: int = 50) -> Page[Case]:
    """Cases whose number, title, notes, items, candidates or people hold every word searched for."""
    lab.require("examiner")
    with lab.database.connect() as connection:
        numbers, total = logs.case_page(connection, search, offset, limit)
        return Page([case(lab, number) for number in numbers], total)


def save_to_case(
    lab: Lab,
    number: str,
    result: "Result",
    *,
    indices: Iterable[int] | None = None,
    description: str = "",
    notes: str = "",
    amendment: str = "",
    view: Settings | None = None,
) -> Case:
    """File findings, by default all of a result's, with their files and charts. A new number opens a case."""
    _check_open(find_case(lab, number), number, amendment)
    saved, words, known, findings = [], [description, notes], result.files(view), result.findings
    hashes, cited = set[str](), set[str]()
    for index in range(len(findings)) if indices is None else indices:
        finding = findings[index]
        exhibits = keep_exhibits(lab, map(freeze, result.exhibits(index, view)))
        shown = {name: value for name, value in result.settings(view).items() if isinstance(value, File)}
        if shown:  # a log that was only drawn is cited too
            settings = {**finding.provenance["settings"], **cite_settings(shown)}
            finding = replace(finding, provenance={**finding.provenance, "settings": settings})
        cited |= {file["sha256"] for each in finding.provenance["measurements"] for file in each["files"].values()}
        cited |= {file.sha256 for file in shown.values()}
        hashes.add(exhibits)
        saved.append(
            {"finding": finding_to_data(finding), "description": description, "notes": notes, "exhibits": exhibits}
        )
        words += [finding.item, finding.verdict, *(candidate.label for candidate in finding.candidates[:1])]
    if not saved:
        raise InputError("there is no finding to save")
    hashes |= {lab.originals.keep(known[sha256]) for sha256 in cited}
    summary = f"{len(saved)} findings" if len(saved) > 1 else saved[0]["finding"]["item"]  # type: ignore[index]
    return _append(lab, number, "save finding", summary, {"findings": saved}, words, amendment=amendment, hashes=hashes)


def describe_case(
    lab: Lab, number: str, *, title: str, notes: str, amendment: str = "", seen: int | None = None
) -> Case:
    """Set a case's title and notes. A new number opens a case."""
    summary = f"title: '{title}'; notes: '{notes}'"
    data = {"title": title, "case_notes": notes}
    return _append(lab, number, "describe case", summary, data, [title, notes], amendment=amendment, seen=seen)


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
    """Change what was written about a finding, or withdraw it. The finding itself never changes."""
    old = case(lab, number).finding(finding)
    given = {"description": description, "notes": notes, "withdrawn": withdrawn}
    change = {name: value for name, value in given.items() if value not in (None, getattr(old, name))}
    if not change:
        raise InputError("nothing was changed")
    summary = f"finding {finding}: " + "; ".join(f"{k} from '{getattr(old, k)}' to '{v}'" for k, v in change.items())
    data, words = {"change": {"number": finding, **change}}, [description or "", notes or ""]
    return _append(lab, number, "edit finding", summary, data, words, amendment=amendment, seen=seen)


def sign_off(lab: Lab, number: str, *, comment: str = "", reviewer: str = "", seen: int | None = None) -> Case:
    """Approve a case as its reviewer, who must have had no hand in it. `reviewer` names one where nobody signs in."""
    now, reviewer = case(lab, number), reviewer.strip()
    if reviewer and lab.user.signed_in:
        raise NotAllowedError("a reviewer signs in and signs off under their own name")
    if (reviewer or lab.user.name).casefold() in {e.actor.casefold() for e in now.events if e.action != SIGN_OFF}:
        raise NotAllowedError("a case is signed off by a second person, who has not worked on it")
    if now.status == "signed off" or not now.findings:
        raise InputError(f"case {now.number} {'is already signed off' if now.findings else 'has no findings yet'}")
    who = f"{reviewer} (named by {lab.user.name}, without a sign-in)" if reviewer else lab.user.name
    summary = f"reviewed by {who}" + (f": {comment}" if comment else "")
    return _append(lab, number, SIGN_OFF, summary, {"reviewer": who}, [who, comment], seen=seen or now.version)


def _check_open(now: Case | None, number: str, amendment: str) -> None:
    if not 0 < len(number.strip()) <= LONGEST_NUMBER or not number.isprintable():
        raise InputError(f"a case needs a number of 1 to {LONGEST_NUMBER} printable characters")
    if now and now.was_signed_off and not amendment.strip():
        raise InputError(f"case {now.number} has been signed off, so a change is an amendment and needs its reason")


def _append(
    lab: Lab,
    number: str,
    action: str,
    summary: str,
    data: Mapping[str, Any],
    words: Iterable[str],
    *,
    amendment: str = "",
    seen: int | None = None,
    hashes: Iterable[str] = (),
) -> Case:
    lab.require("examiner")
    with lab.database.transaction() as connection:
        now = find_case(lab, number)
        if now and seen is not None and seen != now.version:
            raise ConflictError(f"{now.events[-1].actor} changed this case while you had it open; look at it again")
        if action != SIGN_OFF:
            _check_open(now, number, amendment)
            if now and now.was_signed_off:
                action, summary = "amend", f"{summary}. Reason: {amendment}"
        number = now.number if now else number.strip()
        files.register(connection, hashes)
        text = " ".join([*words, amendment, lab.user.name])
        logs.add_case_event(connection, number, action, text, {"number": number, "summary": summary, **data})
        audit.record(lab.database, lab.user.name, action, f"case {number}", summary)
        return case(lab, number)
