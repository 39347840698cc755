"""Finding a case, describing it, and the one way in which any event is added to it."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

from exemplar.errors import ConflictError, InputError, NotAllowedError
from exemplar.lab.cases.case import FLAG, ISSUE, NOT_WORK, RECHECK, SIGN_OFF, Case, CaseItem, cited_hashes
from exemplar.lab.home import Lab
from exemplar.lab.library.browsing import Page
from exemplar.options import Option
from exemplar.store import audit, files, logs

LONGEST_NUMBER = 100
RECEIVED = Option("received", "The date of receipt", "date", "")
Only = Literal["open", "to review", "flagged"]


def case(lab: Lab, number: str) -> Case:
    if (found := find_case(lab, number)) is None:
        raise InputError(f"there is no case '{number}'")
    return found


def find_case(lab: Lab, number: str) -> Case | None:
    lab.require("examiner")
    with lab.database.connect() as connection:
        events = logs.case_events(connection, number.strip())
    return Case(events[0].data["number"], events) if events else None


def load_cases(lab: Lab, numbers: Sequence[str]) -> list[Case]:
    with lab.database.connect() as connection:
        events = logs.events_by_case(connection, numbers)
    return [Case(number, events[number]) for number in numbers]


def cases(lab: Lab, search: str = "", *, only: Only | None = None, offset: int = 0, limit: int = 50) -> Page[Case]:
    """Cases whose number, details, items, candidates or people hold every word searched for, the last changed first.

    `only` keeps those that are not signed off, those that this user could sign off now, or those that are flagged.
    """
    lab.require("examiner")
    if only not in (None, "open", "to review", "flagged"):
        raise InputError(f"cases can be listed as open, to review or flagged, not as '{only}'")
    with lab.database.connect() as connection:
        actions = logs.case_actions(connection, search)
    if only is None:
        return Page(load_cases(lab, list(actions)[offset : offset + limit]), len(actions))
    # The actions alone rule most cases out, so their findings need not be loaded.
    if only == "flagged":
        found = [each for each in load_cases(lab, [n for n in actions if FLAG in actions[n]]) if each.flagged]
    else:
        unsettled = load_cases(lab, [number for number in actions if not _is_settled(actions[number])])
        found = [each for each in unsettled if each.status != "received"]
    if only == "to review":
        found = [each for each in found if _awaits(lab, each)]
    return Page(found[offset : offset + limit], len(found))


def describe_case(
    lab: Lab,
    number: str,
    *,
    title: str | None = None,
    notes: str | None = None,
    customer: str | None = None,
    request: str | None = None,
    examiner: str | None = None,
    opinion: str | None = None,
    items: Iterable[CaseItem] | None = None,
    amendment: str = "",
    seen: int | None = None,
) -> Case:
    """Set what is given of a case's details. A new number opens a case."""
    given = {"title": title, "notes": notes, "customer": customer, "request": request}
    given |= {"examiner": examiner, "opinion": opinion}
    with editing(lab, number, seen) as now:
        old = now or Case(number, ())
        texts = changed_texts(old, given)
        data: dict[str, Any] = {"case_notes" if name == "notes" else name: text for name, text in texts.items()}
        said = [f"{name}: '{text}'" for name, text in texts.items()]
        if items is not None and (listed := _checked_items(items)) != old.items:
            data["items"] = [asdict(each) for each in listed]
            said.append(f"items: {'; '.join(', '.join(filter(None, each.values())) for each in data['items'])}")
        if said or not now:
            summary = "; ".join(said) or "opened"
            words = [*texts.values(), *(text for each in data.get("items", ()) for text in each.values())]
            append(lab, number, "describe case", summary, data, words, amendment=amendment)
    return case(lab, number)


def changed_texts(old: object, given: Mapping[str, str | None]) -> dict[str, str]:
    """Those that differ from the attributes of `old`, but for line endings and outer spaces."""
    texts = {name: _tidy(text) for name, text in given.items() if text is not None}
    return {name: text for name, text in texts.items() if text != _tidy(getattr(old, name))}


@contextmanager
def editing(lab: Lab, number: str, seen: int | None = None) -> Iterator[Case | None]:
    """One transaction, with the case as it then stands. None for a new number."""
    lab.require("examiner")
    with lab.database.transaction():
        now = find_case(lab, number)
        check_seen(now, seen)
        yield now


def check_seen(now: Case | None, seen: int | None) -> None:
    if now and seen is not None and seen != now.version:
        actor = next(event.actor for event in reversed(now.events) if event.action != RECHECK)
        raise ConflictError(f"{actor} changed this case while you had it open; look at it again")


def check_own(now: Case) -> None:
    if now.status == "received":
        raise NotAllowedError(f"case {now.number} is the record of {now.received_from}, and cannot be changed here")


def check_open(now: Case | None, number: str, amendment: str) -> None:
    if not 0 < len(number.strip()) <= LONGEST_NUMBER or not number.isprintable():
        raise InputError(f"a case needs a number of 1 to {LONGEST_NUMBER} printable characters")
    if now:
        check_own(now)
    if now and now.was_signed_off and not amendment.strip():
        raise InputError(f"case {now.number} has been signed off, so a change is an amendment and needs its reason")


def append(
    lab: Lab,
    number: str,
    action: str,
    summary: str,
    data: Mapping[str, Any],
    words: Iterable[str] = (),
    *,
    amendment: str = "",
) -> None:
    """Add an event and its audit entry, inside `editing`. The files that it cites must be stored already."""
    now = find_case(lab, number)
    if action not in NOT_WORK:
        check_open(now, number, amendment)
        if now and now.was_signed_off:
            action, summary = "amend", f"{summary}. Reason: {amendment}"
    if amendment.strip():
        data = {**data, "reason": amendment.strip()}
    number = now.number if now else number.strip()
    with lab.database.connect() as connection:
        files.register(connection, set(cited_hashes(data)))
        text = " ".join([*words, amendment, lab.user.name])
        logs.add_case_event(connection, number, action, text, {"number": number, "summary": summary, **data})
        audit.record(lab.database, lab.user.name, action, f"case {number}", summary)


def _is_settled(actions: Sequence[str]) -> bool:
    return next(action for action in reversed(actions) if action not in (RECHECK, FLAG)) in (SIGN_OFF, ISSUE)


def _awaits(lab: Lab, found: Case) -> bool:
    """Where nobody signs in, whoever has the machine can name the reviewer."""
    ready = found.status != "returned" and bool(found.findings) and not found.flagged
    return ready and (not lab.user.signed_in or found.may_review(lab.user.name))


def _tidy(text: str) -> str:
    return "\n".join(text.strip().splitlines())


def _checked_items(items: Iterable[CaseItem]) -> list[CaseItem]:
    checked: dict[str, CaseItem] = {}
    latest = (datetime.date.today() + datetime.timedelta(days=1)).isoformat()  # the user's time zone may be ahead
    for each in items:
        name, received = _tidy(each.name), RECEIVED.convert(each.received)
        if not name:
            raise InputError("each item needs a name or a number")
        if name.casefold() in checked:
            raise InputError(f"two items are named '{name}'")
        if received > latest:
            raise InputError(f"the date of receipt of {name}, {received}, is in the future")
        checked[name.casefold()] = CaseItem(name, _tidy(each.description), _tidy(each.condition), received)
    return list(checked.values())
