"""The tables that a kind uses, which the lab keeps once for all its collections."""

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.exhibits import freeze
from exemplar.lab.home import Lab
from exemplar.lab.library.tables import import_table, show_table, withdraw_table
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.inputs import sides
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.uploads import one_file


def show(lab: Lab, collection: Collection) -> None:
    for table in load_kind(collection.kind).tables:
        inputs, output = sides()
        current = show_table(lab, table.name)
        with inputs, text.guarded():
            text.small(f"{table.help} It holds for every collection in this lab.")
            download("Template", table.template.encode("utf-8-sig"), f"{table.name}-template.csv")
            if lab.may("curator"):
                tray = one_file(lab, "A new edition" if current else table.label, f"table {table.name}")
                if tray.files and st.button("Use this table", key=f"import {table.name}", type="primary"):
                    import_table(lab, table.name, tray.first)
                    tray.clear()
                    text.done("Findings use it from now on.")
                if current and st.button("Withdraw the table", key=f"withdraw {table.name}"):
                    withdraw_table(lab, table.name)
                    text.done("It was withdrawn.")
        with output:
            if current:
                show_exhibits([freeze(current)])
            else:
                text.blank(f"The lab has no {table.label.lower()} yet")
