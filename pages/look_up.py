"""Typed values in, matching sources out."""

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.examine.lookup import lookup, lookup_exhibits
from exemplar.lab.exhibits import freeze
from exemplar.ui import text, widgets
from exemplar.ui.exhibits import SHORT_TABLE, show_exhibits
from exemplar.ui.server import current_lab

lab = current_lab()
text.page_heading("Look up", "Which lots show this mark? Results follow as you type.")
collection = widgets.choose_collection(lab, ["lookup"])
options = load_kind(collection.kind).query
repeated, single = [each for each in options if each.many], [each for each in options if not each.many]

typed = []
for row in range(st.session_state.setdefault("marks", 1)):
    columns = st.columns(len(options))
    typed.append(
        [
            column.text_input(option.label, key=f"{option.name} {row}", help=option.help, live=True).strip()
            for column, option in zip(columns, repeated, strict=False)
        ]
    )
    if row == 0:
        query: dict[str, object] = {
            option.name: column.text_input(option.label, str(option.default or ""), help=option.help, live=True).strip()
            for column, option in zip(columns[len(repeated) :], single, strict=True)
        }
st.button(
    "Add another mark",
    on_click=lambda: st.session_state.update(marks=st.session_state["marks"] + 1),
    type="tertiary",
    icon=":material/add:",
)

whole = [row for row in typed if all(row)]
if not whole:
    text.notice("Type a step and an angle. In lee2025, try 1.60 and 132.5.")
    st.stop()
query |= {option.name: list(values) for option, values in zip(repeated, zip(*whole, strict=True), strict=True)}
try:
    found = lookup(lab, collection.name, **query)
except InputError as error:
    text.notice(text.sentence(str(error)), "doubt")
    st.stop()
text.notice("\n".join(found.statements), "info" if found.rows else "plain")
rows = [{text.heading_of(name): value for name, value in row.items()} for row in found.rows]
(text.table if len(rows) <= SHORT_TABLE else widgets.grid)(rows)
show_exhibits(map(freeze, lookup_exhibits(lab, collection.name, query, found)))
