"""Find a case, and work on it."""

import streamlit as st

from exemplar.lab.cases.cases import cases
from exemplar.lab.wording import case_row, moment
from exemplar.ui import text, widgets
from exemplar.ui.casework import show_case
from exemplar.ui.server import current_lab
from exemplar.ui.state import forget

lab = current_lab()
text.page_heading("Cases", "Saved findings, their review and their reports.")
search = st.text_input("Search", placeholder="A number, a title, an item, a candidate or a person", live=True)
page = widgets.paged(f"cases {search}", lambda offset, limit: cases(lab, search, offset=offset, limit=limit), 8)
if not page.rows:
    text.notice(
        "No case holds those words."
        if search
        else "There are no cases yet. Examine an item, and choose Save to a case."
    )
    st.stop()

numbers = [each.number for each in page.rows]
if len(numbers) > 1:
    rows = [case_row(each) | {"changed": moment(each.events[-1].time)} for each in page.rows]
    text.table([{text.heading_of(name): value for name, value in row.items()} for row in rows])
wanted = st.session_state.get("case") or st.query_params.get("case")
st.session_state["case box"] = wanted if wanted in numbers else numbers[0]
number = st.selectbox(
    "Case", numbers, key="case box", on_change=lambda: st.session_state.update(case=st.session_state["case box"])
)
if st.query_params.get("case") != number:  # newly opened, so what the user sees is what is stored
    forget("case")
st.query_params["case"] = st.session_state["case"] = number
show_case(lab, page.rows[numbers.index(number)])
