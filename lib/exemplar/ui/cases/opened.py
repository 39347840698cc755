"""The case that is open, and the version of it that this user has read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

import exemplar
from exemplar.lab.cases.case import RECHECK, Case
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.ui import text
from exemplar.ui.navigation import Visited
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.widgets.work import restart, watch


@dataclass
class Reading:
    seen: int | None = None
    forms: dict[object, Form] = field(default_factory=dict)


@dataclass(frozen=True)
class Opened:
    """Every action names this case and `seen`, so none can fall on another case or on a change that nobody read."""

    lab: Lab
    case: Case
    address: Address
    reading: Reading

    @classmethod
    def at(cls, lab: Lab, address: Address) -> "Opened":
        case = exemplar.case(lab, address.case)
        reading = held(Reading, case.number)
        arrived = held(Visited).case_before != address.case
        for job in jobs.jobs(lab, f"change {case.number}"):
            if job.state == "done":  # the user's own change, which they need not be told of
                jobs.dismiss(job)
                case = exemplar.case(lab, address.case)
                reading.seen = min(case.version, job.arguments["seen"] + 1)
        if reading.seen is None or (arrived and not any(form.typed for form in reading.forms.values())):
            reading.seen = case.version
        return cls(lab, case, address, reading)

    @property
    def seen(self) -> int:
        return self.reading.seen or 0

    @property
    def editable(self) -> bool:
        return self.case.status != "received"

    def form(self, *name: object) -> Form:
        return self.reading.forms.setdefault(name, Form())

    def button(self, label: str, *record: object, primary: bool = False, help: str | None = None) -> bool:
        key = f"{label} {self.case.number!r} {self.seen} {record}"
        return st.button(label, key=key, type="primary" if primary else "secondary", help=help)

    def amendment(self, form: Form) -> str:
        return form.text("amendment", "Reason for this amendment") if self.case.was_signed_off else ""

    @contextmanager
    def changing(self, form: Form, outcome: str) -> Iterator[None]:
        """Around one change. If it is refused, what was typed stays."""
        with text.guarded():
            yield
            form.clear()
            version = exemplar.case(self.lab, self.case.number).version
            changed, self.reading.seen = version != self.seen, min(version, self.seen + 1)
            text.done(outcome if changed else "Nothing was changed.")

    def start(self, title: str, action: str, **arguments: object) -> None:
        """A change that takes a job."""
        order = {"number": self.case.number, "seen": self.seen, "download": False, **arguments}
        restart(self.lab, title, f"change {self.case.number}", action, **order)

    def show_news(self) -> None:
        if any(job.state == "running" for job in watch(self.lab, f"change {self.case.number}")):
            st.stop()
        events = [each for each in self.case.record if each.action != RECHECK][self.seen :]
        if self.case.version != self.seen:
            lines = "\n".join(f"{each.actor}: {each.action}, {each.data['summary']}" for each in events)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.notice(lines, "doubt", "This case has changed since you opened it")
                version = self.case.version
                st.button("I have read this", on_click=lambda: setattr(self.reading, "seen", version))
