"""Text on a page. Most of Streamlit renders Markdown, so whatever a user may have written goes through here."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NoReturn

import streamlit as st

from exemplar.errors import ExemplarError
from exemplar.lab.wording import cell_text
from exemplar.ui.state.session import held

Tone = Literal["good", "doubt", "bad", "info", "plain"]
DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:]+)?")


class Html(str):
    """Markup that is already escaped."""


@dataclass
class Voice:
    """What is still to be said: terms that this page has not explained yet, and a word on the last action."""

    terms: dict[str, str] = field(default_factory=dict)
    done: str = ""


def explain(terms: Mapping[str, str]) -> None:
    """From here on, each of these is explained where it first appears."""
    held(Voice).terms |= {term.casefold(): meaning for term, meaning in terms.items()}


def prose(text: str) -> Html:
    terms = held(Voice).terms
    if not terms:
        return Html(escape(text))
    pattern = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    pieces = re.split(rf"(?<![\w-])({pattern})(?=s?\b)", text, flags=re.IGNORECASE)
    for place, piece in enumerate(pieces):
        meaning = escape(terms.pop(piece.casefold(), "") if place % 2 else "")
        term = f'<abbr tabindex="0" aria-description="{meaning}" data-meaning="{meaning}">{escape(piece)}</abbr>'
        pieces[place] = term if meaning else escape(piece)
    return Html("".join(pieces))


def markup(value: object) -> Html:
    return value if isinstance(value, Html) else Html(escape(cell_text(value)))


def chip(text: str, tone: Tone) -> Html:
    """Each tone has a sign of its own, so that none rests on colour."""
    return Html(f'<span class="ex-chip ex-{tone}">{escape(text)}</span>')


def stacked(first: object, second: object) -> Html:
    return Html(f'<div class="ex-line">{markup(first)}</div><div class="ex-line ex-small">{markup(second)}</div>')


def unbroken(text: str) -> Html:
    return Html(f'<span class="ex-line">{escape(text)}</span>')


def say(*paragraphs: str) -> None:
    for each in filter(None, paragraphs):
        st.html(f'<div class="ex-text">{prose(each)}</div>')


def small(text: str) -> None:
    if text:
        st.html(f'<div class="ex-small">{prose(text)}</div>')


def heading(text: str) -> None:
    st.html(f'<div class="ex-heading" role="heading" aria-level="1">{escape(text)}</div>')


def title(text: str) -> None:
    st.html(f'<div class="ex-title" role="heading" aria-level="2">{prose(text)}</div>')


def notice(text: str, tone: Tone = "info", heading: str = "", *, about: str = "") -> None:
    lead = f'<div class="ex-small">{escape(about)}</div>' if about else ""
    lead += f"<strong>{prose(heading)}</strong>" if heading else ""
    st.html(f'<div class="ex-notice ex-{tone}" role="status"><div>{lead}{prose(text)}</div></div>')


def blank(heading: str, text: str = "") -> None:
    """Stands where a result will appear."""
    st.html(f'<div class="ex-blank"><strong>{prose(heading)}</strong>{prose(text)}</div>')


def table(rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        names = list(dict.fromkeys(name for row in rows for name in row))
        head = _row(map(prose, names), "th")
        _table(head + "".join(_row([row.get(name) for name in names], "td") for row in rows))


def facts(pairs: Iterable[tuple[str, object]]) -> None:
    _table("".join(f'<tr><th scope="row">{prose(name)}</th><td>{markup(value)}</td></tr>' for name, value in pairs))


def sentence(text: str) -> str:
    """An error as a sentence. One that starts with a file's name keeps that name's case."""
    first = text.partition(" ")[0]
    return (text[:1].upper() + text[1:] if first.isalpha() else text) + ("" if text.endswith((".", "?")) else ".")


def heading_of(field: str) -> str:
    """A JSON field as a column's heading: step_mm is "Step (mm)"."""
    return re.sub(r"(?<!per) (mm|deg|bins|m|px|g)$", r" (\1)", field.replace("_", " ")).capitalize()


def inert(text: str) -> str:
    """For the places that take only Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def done(text: str) -> NoReturn:
    """Draw the page again, with a word on what was done. It floats, so that no button moves under the pointer."""
    held(Voice).done = text
    st.rerun()


@contextmanager
def guarded() -> Iterator[None]:
    """Show a fault that the user can mend, and go on after this block."""
    try:
        yield
    except (ExemplarError, OSError) as error:
        notice(sentence(str(error)), "bad")


def _row(cells: Iterable[object], tag: str) -> str:
    marked = (unbroken(each) if isinstance(each, str) and DATE.fullmatch(each) else markup(each) for each in cells)
    return "<tr>" + "".join(f"<{tag}>{each}</{tag}>" for each in marked) + "</tr>"


def _table(rows: str) -> None:
    if rows:
        st.html(f'<div class="ex-scroll"><table class="ex-table">{rows}</table></div>')
