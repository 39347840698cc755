"""Fields made from a kind's options, and questions about what nothing states."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.options import Option
from exemplar.readers.names import shown_name
from exemplar.ui import text
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import fingerprint, held
from exemplar.ui.state.trays import Tray
from exemplar.ui.widgets.uploads import list_files, uploader


@dataclass
class Fields:
    """The user's values for some options, files included."""

    form: Form = field(default_factory=Form)
    attached: dict[str, Tray] = field(default_factory=dict)

    def draw(self, lab: Lab, kind: Kind, options: Iterable[Option], **looks: Any) -> None:
        for option in options:
            if option.type == "file":
                self._attach(lab, kind, option)
            else:
                self.form.option(option, **looks)

    def values(self, options: Iterable[Option]) -> dict[str, Any]:
        """Those that are set, by name. The lab knows the defaults."""
        listed = list(options)
        trays = {each.name: self.attached[each.name] for each in listed if each.name in self.attached}
        files = {name: tray.first for name, tray in trays.items() if tray.files}
        return self.form.settings(each for each in listed if each.type != "file") | files

    @property
    def version(self) -> str:
        return fingerprint({name: tray.changes for name, tray in self.attached.items()})

    def _attach(self, lab: Lab, kind: Kind, option: Option) -> None:
        tray, key = self.attached.setdefault(option.name, Tray()), f"{id(self)} {option.name}"

        def replace(files: Iterable[tuple[str, bytes]]) -> None:
            """An option takes one file with its companions, so what is listed is what is used."""
            if not (added := tray.add(lab, files)):
                return
            with suppress(InputError):  # a companion is still to come
                used = kind.gather(tray.root / added[-1]).values()
                for name in [name for name in tray.files if tray.root / name not in used]:
                    tray.remove(name)
                    held(text.Voice).done = f"{option.label} takes one file, so {shown_name(name)} was taken out."

        uploader(option.label, f"{key} {tray.changes}", replace, help=option.help or None, label_visibility="visible")
        list_files(tray, key)


def ask(
    question: UnstatedError, key: str, options: Sequence[Option], answer: Callable[[dict[str, str]], object]
) -> None:
    """Put a question, and hand the answer on under its column, once it is a valid one."""
    text.notice(text.sentence(str(question)), "doubt", "One thing is needed")
    plain = Option(question.column, text.heading_of(question.column))
    option = next((each for each in options if each.name == question.column), plain)
    form = held(Form, "question", key, question.column, question.item)
    if question.choices:
        value = form.choice("answer", option.label, question.choices, width=420)
    else:
        value = form.text("answer", option.label, help=option.help or None, width=420).strip()
    if value:
        with text.guarded():
            option.convert(value)
            form.clear()
            answer({question.column: value})
            st.rerun()


def ask_for_job(job: jobs.Job, options: Sequence[Option], answer: Callable[[dict[str, str]], object]) -> None:
    """Some values are missed only once the work has begun, such as a scan's resolution."""
    ask(UnstatedError(job.text, **job.question or {}), fingerprint(job.folder, job.arguments), options, answer)
    st.button("Give it up", key=f"give up {job.folder.name}", on_click=jobs.dismiss, args=(job,))


def ask_about_files(errors: Sequence[InputError], tray: Tray, options: Sequence[Option]) -> list[InputError]:
    """Put the first question among these errors. Its answer goes to the files that raised it. Gives the others."""
    questions = [each for each in errors if isinstance(each, UnstatedError) and each.column]
    if not questions:
        return list(errors)
    first = questions[0]
    alike = [each for each in questions if (each.column, each.choices) == (first.column, first.choices)]
    names = {tray.holding(each.file) for each in alike}
    asked = list(tray.files) if None in names else [name for name in tray.files if name in names]
    ask(first, tray.version, options, partial(tray.state, asked))
    if len(asked) > 1:
        text.small(f"The answer is for the {len(asked):,} files that need it.")
    return [each for each in errors if each not in alike]


def show_stated(tray: Tray, key: str) -> None:
    """What was stated about single files, with the way to take it back."""
    stated = sorted({pair for own in tray.paths.files.values() for pair in own.items() if pair[0] != "specimen"})
    if stated:
        said = "; ".join(f"{name.replace('_', ' ')} {value}" for name, value in stated[:6])
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.small(f"Applied: {said}.")
            if st.button("Undo", key=f"{key} unstate", type="tertiary", size="small"):
                tray.state(tray.files, {name: "" for name, _ in stated})
                st.rerun()
