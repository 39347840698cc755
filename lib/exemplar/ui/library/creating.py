"""Start a collection, take in one from another lab, or bring a retired one back."""

import streamlit as st

from exemplar.lab.home import Lab
from exemplar.lab.library.curating import create
from exemplar.lab.library.describing import reinstate_collection
from exemplar.ui import text
from exemplar.ui.kinds import size_of, working_kinds
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.widgets.exchange import offer_unpacking


def show(lab: Lab) -> None:
    lab.require("curator")
    new, other = st.columns(2, gap="large")
    with new, text.guarded():
        _create(lab)
    with other, text.guarded():
        text.title("Or open a collection from another lab")
        offer_unpacking(lab, "A file that Exemplar packed")
        if retired := lab.collections(retired=True):
            text.title("Retired collections")
        for each in retired:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.say(f"{each.name}: {size_of(each)}")
                if st.button("Bring it back", key=f"reinstate {each.id}"):
                    Address(collection=reinstate_collection(lab, each.name).name).open()
                    text.done(f"{each.name} is in use again.")


def _create(lab: Lab) -> None:
    kinds, asked = working_kinds(), Address.read().kind
    form = held(Form, "new collection", asked)
    text.heading("A new collection")
    kind = form.choice("kind", "Kind", list(kinds), asked or next(iter(kinds)), lambda each: kinds[each].title)
    text.small(kinds[kind].accepts if kind else "")
    name = form.text("name", "Name")
    note = form.text("note", "Where its references come from", help="Reports print this.")
    if st.button("Create", type="primary", disabled=not kind) and kind:
        name = create(lab, name, kind, note=note).name
        form.clear()
        Address(collection=name, tab="import").open()
        text.done(f"The collection {name} is ready for references.")
