"""The Look up screen: typed values in, matching sources out."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.kinds.tasks.lookup import Lookup
from exemplar.lab.examine.lookup import lookup, lookup_exhibits
from exemplar.lab.exhibits import Frozen, freeze
from exemplar.lab.home import Lab
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.navigation import choose_collection, text_link
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import fingerprint, held
from exemplar.ui.widgets.exhibits import show_chart, show_exhibits
from exemplar.ui.widgets.tables import show_table
from exemplar.ui.widgets.uploads import icon_button

PICK = "pick"  # the selection, in a kind's map, whose fields fill in the query
BRIEF_ROWS, BRIEF_COLUMNS = 3, 3


@dataclass
class Query:
    """A form for each repeated part of a query, and one for the rest."""

    parts: list[Form] = field(default_factory=lambda: [Form()])
    rest: Form = field(default_factory=Form)

    def values(self, kind: Kind) -> dict[str, Any] | None:
        """None while nothing is typed. A part that is half filled in is refused, never left out."""
        repeated = [each for each in kind.lookups.query if each.many]
        typed = [{each: str(part.typed.get(each.name, "")).strip() for each in repeated} for part in self.parts]
        for number, part in enumerate(typed, 1):
            if any(part.values()) and (missing := [each.label for each, value in part.items() if not value]):
                raise InputError(f"fill in {missing[0]}{f' in row {number}' if len(typed) > 1 else ''} as well")
        if not (begun := [part for part in typed if any(part.values())]):
            return None
        lists = {each.name: [part[each] for part in begun] for each in repeated}
        return lists | self.rest.settings(each for each in kind.lookups.query if not each.many)


def show(lab: Lab) -> None:
    asking, drawing = st.columns([1.25, 1], gap="large")
    with asking:
        collection, _ = choose_collection(lab, "lookup")
        kind, query = load_kind(collection.kind), held(Query, collection.kind)
        for part in query.parts:
            _part(kind, query, part)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for option in (each for each in kind.lookups.query if not each.many):
                query.rest.option(option, live=True)
            st.button("Add a row", on_click=lambda: query.parts.append(Form()), icon=":material/add:")
        values, found = _answer(lab, collection, query)
        show_table([{text.heading_of(name): value for name, value in row.items()} for row in found.rows])
    with drawing:
        exhibits = [*map(freeze, lookup_exhibits(lab, collection.name, values, found))]
        if exhibits and any(each.get("name") == PICK for each in exhibits[0].get("chart", {}).get("params", ())):
            _map(exhibits.pop(0), query, fingerprint(collection.stamp, values))
        show_exhibits(exhibits)


def show_brief(lab: Lab, collection: Collection) -> None:
    """The first row of the query and the first few answers, for the home page."""
    kind, query = load_kind(collection.kind), held(Query, collection.kind)
    text.explain(kind.terms)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.title(f"Look up in {collection.name}")
        text_link("look_up", "Open the map", Address(collection=collection.name), icon="scatter_plot")
    for part in query.parts:
        _part(kind, query, part)
    rows = _answer(lab, collection, query)[1].rows[:BRIEF_ROWS]
    text.table([{text.heading_of(name): row[name] for name in list(row)[:BRIEF_COLUMNS]} for row in rows])


def _part(kind: Kind, query: Query, part: Form) -> None:
    first = part is query.parts[0]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        for option in (each for each in kind.lookups.query if each.many):
            part.option(option, live=True, autocomplete="off", label_visibility="visible" if first else "collapsed")
        if len(query.parts) > 1:
            icon_button("Remove this row", "close", f"{part.key} remove", lambda: query.parts.remove(part))


def _answer(lab: Lab, collection: Collection, query: Query) -> tuple[dict[str, Any], Lookup]:
    kind = load_kind(collection.kind)
    try:
        if (values := query.values(kind)) is None:
            text.small(kind.prompts.get("lookup", ""))
            return {}, Lookup([])
        found = lookup(lab, collection.name, **values)
    except InputError as error:
        text.notice(text.sentence(str(error)), "doubt")
        return {}, Lookup([])
    text.notice("\n".join(found.statements), "info" if found.rows else "plain")
    return values, found


def _map(exhibit: Frozen, query: Query, key: str) -> None:
    def picked() -> None:
        """Into the last row, so that adding a row and clicking again adds a second point."""
        for point in st.session_state[key]["selection"][PICK][:1] if st.session_state[key]["selection"][PICK] else ():
            query.parts[-1].fill({name: f"{value:g}" for name, value in point.items()})

    text.title(exhibit["title"])
    show_chart(exhibit["chart"], exhibit["title"], key=key, on_select=picked, selection_mode=PICK)
    text.small(exhibit["caption"])
