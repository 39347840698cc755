"""Filing a result in a case."""

from collections.abc import Callable

import streamlit as st

import exemplar
from exemplar.lab.cases.cases import find_case
from exemplar.lab.examine.results import Examined, Result
from exemplar.lab.home import Lab
from exemplar.options import Settings
from exemplar.ui import text
from exemplar.ui.examine.bench import Bench
from exemplar.ui.navigation import button_link
from exemplar.ui.state.address import Address


def offer_saving(
    lab: Lab, bench: Bench, result: Result, key: str, opened: Examined, view: Callable[[], Settings]
) -> None:
    """The case number starts empty every time, and the form says which case a typed one is."""
    form, count = bench.saving, len(result.objects)
    if number := bench.saved.get((key, opened.readings[0])):
        button_link("cases", f"Open case {number}", Address(case=number))
    label = "Save again" if number else "Save to a case"
    with st.popover(label, type="secondary" if number else "primary", key=f"saving {form.key}"):
        left, right = st.columns(2, width=560)
        with left:
            number = form.text("number", "Case number", live=True, autocomplete="off").strip()
            case = find_case(lab, number) if number else None
            if case:
                text.small(f"It is added to case {case.number} ({case.status}). {case.title}")
            else:
                text.small("No case has this number, so one is opened." if number else "A new number opens a case.")
            reason = form.text("reason", "Reason for this amendment") if case and case.was_signed_off else ""
        with right:
            description = form.text("description", "Description of the item")
            notes = form.paragraph("notes", "Your notes", height=68)
        every = count > 1 and form.tick("every", f"Save all {count:,} objects, not only this one")
        if st.button("Save", type="primary", key=f"save {key} {opened.readings[0]}"):
            indices = range(len(result.findings)) if every else opened.readings
            written = {"description": description, "notes": notes, "amendment": reason}
            with text.guarded(), st.spinner("Saving"):
                saved = exemplar.save_to_case(lab, number, result, indices=indices, view=view(), **written)
                bench.saved |= {(key, index): saved.number for index in indices}
                form.clear()
                text.done(f"Saved to case {saved.number}.")
