"""Text on a page. Most of Streamlit renders Markdown, so whatever a user may have written goes through here."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from exemplar.errors import ExemplarError
from exemplar.lab.wording import cell_text

Tone = Literal["good", "doubt", "bad", "info", "plain"]


def style() -> None:
    st.html(Path(__file__).with_name("style.css"))


def say(*paragraphs: str) -> None:
    for each in filter(None, paragraphs):
        st.html(f'<div class="ex-text">{escape(each)}</div>')


def small(text: str) -> None:
    if text:
        st.html(f'<div class="ex-small">{escape(text)}</div>')


def title(text: str) -> None:
    st.html(f'<div class="ex-title" role="heading" aria-level="3">{escape(text)}</div>')


def notice(text: str, tone: Tone = "info", heading: str = "") -> None:
    lead = f"<strong>{escape(heading)}</strong>" if heading else ""
    st.html(f'<div class="ex-notice ex-{tone}" role="status">{lead}{escape(text)}</div>')


def sentence(text: str) -> str:
    """An error as a sentence. One that starts with a file's name keeps that name's case."""
    first = text.partition(" ")[0]
    return (text[:1].upper() + text[1:] if first.isalpha() else text) + ("" if text.endswith((".", "?")) else ".")


def table(rows: Sequence[Mapping[str, Any]]) -> None:
    """A short table. Long ones go to `st.dataframe`, whose cells are plain text too."""
    if rows:
        names = list(dict.fromkeys(name for row in rows for name in row))
        _table(_row(names, "th") + "".join(_row([row.get(name) for name in names], "td") for row in rows))


def facts(pairs: Iterable[tuple[str, str]]) -> None:
    _table("".join(_row(pair, "td") for pair in pairs))


def panels(captions: Sequence[tuple[int, str]]) -> None:
    """Captions under the panels of a picture, each with its panel's width in pixels."""
    if captions:
        cells = "".join(
            f'<div class="ex-small" style="flex: {width:d} 1 0">{escape(text)}</div>' for width, text in captions
        )
        st.html(f'<div class="ex-panels" style="max-width: {sum(width for width, _ in captions):d}px">{cells}</div>')


def inert(text: str) -> str:
    """For the few places that take only Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def flash(text: str, tone: Tone = "good") -> None:
    """Draw the page again, with a word on what was done."""
    st.session_state["flash"] = text, tone
    st.rerun()


def page_heading(name: str, purpose: str) -> None:
    st.header(name, anchor=False)
    small(purpose)
    with st.container():
        if "flash" in st.session_state:
            notice(*st.session_state.pop("flash"))


@contextmanager
def guarded() -> Iterator[None]:
    """Show a fault that the user can mend, and go on after this block."""
    try:
        yield
    except (ExemplarError, OSError) as error:
        notice(sentence(str(error)), "bad")


def _row(cells: Iterable[object], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell_text(cell))}</{tag}>" for cell in cells) + "</tr>"


def _table(rows: str) -> None:
    st.html(f'<div class="ex-scroll"><table class="ex-table">{rows}</table></div>')


def heading_of(field: str) -> str:
    """A JSON field as a column's heading: step_mm is "Step (mm)"."""
    return re.sub(r" (mm|deg|bins|m)$", r" (\1)", field.replace("_", " ")).capitalize()
