"""What the examiner writes about a case: its customer, its items and the opinion."""

from dataclasses import asdict

import streamlit as st

import exemplar
from exemplar.lab.cases.case import CaseItem
from exemplar.ui import text
from exemplar.ui.cases.opened import Opened
from exemplar.ui.state.forms import Form

ITEM_FIELDS = {"name": "Item", "description": "Description", "condition": "Condition", "received": "Received"}


def show(opened: Opened) -> None:
    case, form = opened.case, opened.form("details")
    fixed = {"disabled": not opened.editable}
    left, right = st.columns(2, gap="medium")
    with left:
        form.text("title", "Title", case.title, **fixed)
        form.paragraph("customer", "Customer, with their address", case.customer, height=68, **fixed)
        form.paragraph("request", "What the customer asked", case.request, height=68, **fixed)
        about = "The report prints it in place of the account's name."
        form.text("examiner", "Examiner's name", case.examiner, help=about, **fixed)
    with right:
        about = "In your own words. It is on the report's first page."
        form.paragraph("opinion", "Your opinion", case.opinion, height=176, help=about, **fixed)
        form.paragraph("notes", "Notes on the case", case.notes, height=120, **fixed)
    text.title("Items received")
    items = _items(form, case.items, opened.editable)
    if not opened.editable:
        return
    reason = opened.amendment(form)
    with st.container(horizontal=True, vertical_alignment="center"):
        save = opened.button("Save", primary=True)
        if form.typed:
            st.button("Discard the changes", on_click=form.clear)
    if save:
        names = "title", "customer", "request", "examiner", "opinion", "notes"
        texts = {name: form.typed.get(name) for name in names}
        listed = items if any(name.startswith("item ") for name in form.typed) else None
        with opened.changing(form, "Saved."):
            exemplar.describe_case(opened.lab, case.number, **texts, items=listed, amendment=reason, seen=opened.seen)


def _items(form: Form, stored: list[CaseItem], editable: bool) -> list[CaseItem]:
    """There is always an empty row for one more, and a row that is emptied is removed."""
    items, row = list[CaseItem](), 0
    while row < len(stored) or (editable and (row == 0 or len(items) == row or f"item {row} name" in form.typed)):
        before = asdict(stored[row]) if row < len(stored) else {}
        values = {}
        for column, (name, label) in zip(st.columns([1, 2, 2, 1]), ITEM_FIELDS.items(), strict=True):
            with column:
                values[name] = form.text(
                    f"item {row} {name}",
                    label,
                    before.get(name, ""),
                    label_visibility="collapsed" if row else "visible",
                    placeholder="YYYY-MM-DD" if name == "received" else None,
                    disabled=not editable,
                )
        if any(value.strip() for value in values.values()):
            items.append(CaseItem(**values))
        row += 1
    return items
