"""Tables: long ones, ones in pages, and ones whose rows are clicked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from exemplar.lab.library.browsing import Page
from exemplar.ui import text
from exemplar.ui.navigation import link
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import fingerprint, held

Row = TypeVar("Row")
SHORT_TABLE = 15


class Rows:
    """A table in which each row is a real button or link for its own record, whatever place that has in the list."""

    def __init__(
        self, name: str, columns: Mapping[str, float], *, headed: bool = True, height: int = 0, wrap: bool = False
    ) -> None:
        self._style = "ex-wrap" if wrap else ""
        self._name, self._widths = name, " ".join(f"minmax(0, {share:g}fr)" for share in columns.values())
        whole = st.container(key=f"rows-{fingerprint(name)}", gap=None)
        if headed:
            whole.html(self._line([text.prose(title) for title in columns], "ex-head"))
        self._body = whole.container(
            key=f"rows-in-{fingerprint(name)}", gap=None, height=height or "content", border=False
        )

    def button(
        self, record: object, label: str, cells: Sequence[object], click: Callable[[], None], *, chosen: bool = False
    ) -> None:
        with self._row(record, cells, chosen):
            st.button(text.inert(label), key=f"{self._name} {record}", on_click=click, width="stretch")

    def link(self, page: str, address: Address, label: str, cells: Sequence[object], *, chosen: bool = False) -> None:
        with self._row(address, cells, chosen):
            link(page, label, address, width="stretch")

    @contextmanager
    def _row(self, record: object, cells: Sequence[object], chosen: bool) -> Iterator[None]:
        with self._body.container(key=f"row-{fingerprint(self._name, record)}", gap=None):
            st.html(self._line(cells, "ex-chosen" if chosen else ""))
            yield

    def _line(self, cells: Sequence[object], style: str) -> str:
        inside = "".join(f"<div>{text.markup(cell)}</div> " for cell in cells)
        return f'<div class="ex-row {self._style} {style}" style="grid-template-columns: {self._widths}">{inside}</div>'


@dataclass
class Place:
    """Which page of a list is open."""

    number: int = 1


@contextmanager
def paged(key: str, fetch: Callable[[int, int], Page[Row]], size: int) -> Iterator[Page[Row]]:
    """One page of a long list, with the way to the others beneath it. `fetch` takes an offset and a limit."""
    place = held(Place, key)
    found = fetch((place.number - 1) * size, size)
    if place.number > 1 and not found.rows:
        place.number = 1
        found = fetch(0, size)
    yield found
    if found.total > size:
        pages = -(-found.total // size)
        widget = f"page {key} {pages}"
        turning, total = st.columns([5, 1], vertical_alignment="center")
        turning.pagination(
            pages,
            default=place.number,
            key=widget,
            on_change=lambda: setattr(place, "number", st.session_state[widget]),
            width="stretch",
        )
        total.html(f'<div class="ex-small ex-right">{found.total:,} in all</div>')


def pages_of(rows: Sequence[Row]) -> Callable[[int, int], Page[Row]]:
    return lambda offset, limit: Page(list(rows[offset : offset + limit]), len(rows))


def show_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """A long one scrolls and sorts. Its cells are plain text too."""
    if len(rows) <= SHORT_TABLE:
        text.table(rows)
    else:
        import polars as pl

        st.dataframe(pl.DataFrame(rows, infer_schema_length=None, strict=False), placeholder="")
