"""What the user has typed or chosen. Widgets only show it, so it stays when they are redrawn, hidden or left."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from exemplar.errors import ConflictError
from exemplar.options import Option
from exemplar.ui.state.session import fingerprint
from exemplar.ui.text import guarded, inert

Choice = TypeVar("Choice")


@dataclass
class Form:
    """Each field shows what is `stored` until the user changes it."""

    typed: dict[str, Any] = field(default_factory=dict)
    key: str = field(default_factory=lambda: os.urandom(8).hex())

    def fill(self, values: Mapping[str, Any]) -> None:
        self.typed.update(values)
        self.key = os.urandom(8).hex()  # new widgets, which start from these values

    def clear(self) -> None:
        self.typed.clear()
        self.fill({})

    def changes(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in self.typed.items() if value != stored.get(name, "")}

    def text(self, name: str, label: str, stored: str = "", **looks: Any) -> str:
        value: str = self.typed.get(name, stored)
        st.text_input(label, value, **self._bound(name, stored), **looks)
        return value

    def search(self, hint: str) -> str:
        looks = {"icon": ":material/search:", "label_visibility": "collapsed", "autocomplete": "off"}
        return self.text("search", "Search", placeholder=hint, live=True, **looks)

    def paragraph(self, name: str, label: str, stored: str = "", **looks: Any) -> str:
        value: str = self.typed.get(name, stored)
        st.text_area(label, value, **self._bound(name, stored), **looks)
        return value

    def tick(self, name: str, label: str, stored: bool = False, **looks: Any) -> bool:
        value: bool = self.typed.get(name, stored)
        st.checkbox(label, value, **self._bound(name, stored), **looks)
        return value

    def choice(
        self,
        name: str,
        label: str,
        choices: Sequence[Choice],
        stored: Choice | None = None,
        show: Callable[[Choice], str] = str,
        **looks: Any,
    ) -> Choice | None:
        """One that is no longer offered leaves the field empty; no other takes its place."""
        value = self.typed.get(name, stored)
        if looks.get("accept_new_options") and value is not None and value not in choices:
            choices = [*choices, value]
        index = choices.index(value) if value in choices else None
        st.selectbox(label, choices, index, show, **self._bound(name, stored, choices), **looks)
        return None if index is None else choices[index]

    def switch(
        self, name: str, label: str, choices: Sequence[Choice], show: Callable[[Choice], str] = str, **looks: Any
    ) -> Choice:
        """A few choices side by side, of which the first is the default."""
        value: Choice = self.typed[name] if self.typed.get(name) in choices else choices[0]
        st.segmented_control(
            label,
            choices,
            default=value,
            required=True,
            format_func=lambda each: inert(show(each)),
            label_visibility="collapsed",
            **self._bound(name, choices),
            **looks,
        )
        return value

    def several(self, name: str, label: str, choices: Sequence[Choice], stored: Sequence[Choice] = ()) -> list[Choice]:
        value = [each for each in self.typed.get(name, stored) if each in choices]
        st.multiselect(label, choices, value, **self._bound(name, stored, choices))
        return value

    def option(self, option: Option, **looks: Any) -> None:
        """A field for any option but a file. Read it with `settings`, so that a slip in one hides no other."""
        name, label, default = option.name, option.label, option.default
        looks["help"] = option.help or None
        if option.many and option.choices:
            self.several(name, label, option.choices, default or ())
        elif option.choices:
            looks.pop("live", None)
            self.choice(name, label, option.choices, default, placeholder="Not stated", **looks)
        elif option.type == "bool":
            self.tick(name, label, bool(default), help=looks["help"])
        else:
            # Numbers and dates are typed as text, so that either decimal mark works and nothing is rounded.
            values = default if option.many and default else [] if default is None else [default]
            shown = "; ".join(f"{each:.12g}" if isinstance(each, float) else str(each) for each in values)
            self.text(name, label, shown, placeholder="YYYY-MM-DD" if option.type == "date" else shown, **looks)

    def settings(self, options: Iterable[Option]) -> dict[str, Any]:
        """The checked values that differ from their defaults, by name."""
        values = {}
        for option in options:
            typed = self.typed.get(option.name)
            if isinstance(typed, str):
                typed = [part for part in map(str.strip, typed.split(";")) if part] if option.many else typed.strip()
            if (value := option.convert(typed)) != option.default:
                values[option.name] = value
        return values

    def _bound(self, name: str, *drawn_for: object) -> dict[str, Any]:
        key = f"{self.key} {name} {fingerprint(drawn_for)}"
        return {"key": key, "on_change": lambda: self.typed.update({name: st.session_state[key]})}


@dataclass
class Edit:
    """A change to one record, and the version of it that the user had before them."""

    form: Form = field(default_factory=Form)
    _drawn: int | None = None
    _seen: int = 0
    _now: int = 0

    def show(self, version: int) -> Form:
        """Call this as the record is drawn. Once the user has typed, the version that they began from stands."""
        self._seen, self._now = version if self._drawn is None else self._drawn, version
        self._drawn = self._seen if self.form.typed else version
        return self.form

    @contextmanager
    def saving(self) -> Iterator[int]:
        """Gives the version to save against. What was typed is kept if the save is refused."""
        with guarded():
            try:
                yield self._seen
            except ConflictError:
                self._drawn = self._now  # the refusal says what changed, so a second try is a considered one
                raise

    def finish(self) -> None:
        self.form.clear()
        self._drawn = None
