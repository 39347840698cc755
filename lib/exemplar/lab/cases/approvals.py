"""The methods and settings that a lab has approved for a collection, each on the strength of a validation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.cases.software import software_of, software_then
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cite_settings, cited_settings
from exemplar.lab.examine.validating import stored_validation, validations
from exemplar.lab.home import Lab
from exemplar.lab.wording import settings_text
from exemplar.store import audit, lab_records
from exemplar.store.collections import Collection
from exemplar.store.logs import Event


@dataclass(frozen=True)
class Approval:
    validation: int  # its number
    method: str
    settings: Mapping[str, Any]  # those that change the error rates
    revision: int  # of the collection, when it was validated
    actor: str
    time: str
    comment: str
    current: bool  # False once a release has changed the method


def approvals(lab: Lab, collection: str) -> list[Approval]:
    return _approvals(lab, lab.collection(collection))


def approve_method(lab: Lab, collection: str, validation: int, *, comment: str = "") -> Approval:
    """Approve the method and settings of a stored validation, given by its `number`."""
    lab.require("curator")
    now = lab.collection(collection)
    done = next((each for each in validations(lab, collection) if each.number == validation), None)
    if done is None:
        raise InputError(f"the collection {now.name} has no validation {validation}")
    settings = cited_settings(done.settings, lab.originals)
    setup = Setup(lab, now, done.method, settings, download=False, recorded=True)
    if done.revision != now.revision or stored_validation(setup) is None:
        raise InputError(f"the references or the method have changed since validation {validation}; validate again")
    data = {
        "method": done.method,
        "settings": done.settings,
        "revision": done.revision,
        "comment": comment.strip(),
        "software": software_of(setup.kind, done.method),
        "weights": setup.weights,
    }
    summary = f"{done.method} (settings: {settings_text(done.settings)}), on validation {validation}"
    _record(lab, now, validation, data, "approve method", f"{summary}: {comment}" if comment else summary)
    return next(each for each in _approvals(lab, now) if each.validation == validation)


def withdraw_approval(lab: Lab, collection: str, validation: int) -> None:
    lab.require("curator")
    now = lab.collection(collection)
    if str(validation) not in _records(lab, now):
        raise InputError(f"nothing is approved for {now.name} on validation {validation}")
    _record(lab, now, validation, None, "withdraw approval", f"the one on validation {validation}")


def approval_statements(setup: Setup) -> tuple[str, ...]:
    """What a finding says if the lab has approved methods for its collection, and it was made in another way."""
    records = _records(setup.lab, setup.collection).values()
    if not records:
        return ()
    used = cite_settings(setup.settings)
    alike = [each.data for each in records if each.data["method"] == setup.name and _holds(each.data["settings"], used)]
    software = software_of(setup.kind, setup.name)
    if any((each["software"], each["weights"]) == (software, setup.weights) for each in alike):
        return ()
    start = f"This finding was not made in a way that the laboratory has approved for {setup.collection.name}"
    if alike:
        return (f"{start}: the method {setup.name} has changed since it was approved.",)
    listed = (f"{each.data['method']} (settings: {settings_text(each.data['settings'])})" for each in records)
    return (f"{start}. It has approved {' and '.join(dict.fromkeys(listed))}.",)


def approval_of(lab: Lab, made: Mapping[str, Any], time: str) -> Event | None:
    """The approval, in force at that time, that covers a finding with this provenance."""
    with lab.database.connect() as connection:
        history = lab_records.history(connection, _topic(lab.collection(made["collection"])))
    for event in {key: event for key, event in history if event.time <= time}.values():
        if (
            (data := event.data)
            and (data["method"], data["weights"]) == (made["method"], made["weights"])
            and _holds(data["settings"], made["settings"])
            and data["software"] == software_then(made)
        ):
            return event
    return None


def _holds(wanted: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    return all(given.get(name) == value for name, value in wanted.items())


def _topic(collection: Collection) -> str:
    return f"approvals of collection {collection.id}"


def _records(lab: Lab, collection: Collection) -> dict[str, Event]:
    with lab.database.connect() as connection:
        return lab_records.current(connection, _topic(collection))


def _approvals(lab: Lab, collection: Collection) -> list[Approval]:
    kind = load_kind(collection.kind)
    return [
        Approval(
            validation=int(key),
            actor=event.actor,
            time=event.time,
            current=event.data["software"] == software_of(kind, event.data["method"]),
            **{name: event.data[name] for name in ("method", "settings", "revision", "comment")},
        )
        for key, event in _records(lab, collection).items()
    ]


def _record(
    lab: Lab, collection: Collection, validation: int, data: Mapping[str, Any] | None, action: str, summary: str
) -> None:
    with lab.database.transaction() as connection:
        lab_records.put(connection, _topic(collection), str(validation), data)
        audit.record(lab.database, lab.user.name, action, collection.name, summary, collection=collection.id)
