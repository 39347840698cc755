"""The list of cases, or the one that the address names: its objects on one side, the work beside them."""

import streamlit as st

from exemplar.lab.home import Lab
from exemplar.ui import text
from exemplar.ui.cases import details, finding, overview, review
from exemplar.ui.cases.listing import offer_recall, show_list, status_chip
from exemplar.ui.cases.opened import Opened
from exemplar.ui.examine.inputs import sides
from exemplar.ui.navigation import choose_tab, text_link
from exemplar.ui.state.address import Address, numbered
from exemplar.ui.widgets.tables import Rows, paged, pages_of

OBJECTS_A_PAGE = 10
TABS = {
    "overview": ("Overview", overview.show),
    "details": ("Details and opinion", details.show),
    "review": ("Review and report", review.show),
    "record": ("Record", overview.show_record),
}


def show(lab: Lab) -> None:
    address = Address.read()
    if not address.case:
        show_list(lab, address)
        return
    side, main = sides()
    with side:
        text_link("cases", "All cases", icon="arrow_back")
    with main, text.guarded():
        opened = Opened.at(lab, address)
        with side:
            _contents(opened)
        with st.container():
            opened.show_news()
            offer_recall(lab, case=opened.case.number)
        if address.finding:
            finding.show(opened, opened.case.finding(numbered(address.finding, "finding")))
        else:
            tab = choose_tab(address, {name: title for name, (title, _) in TABS.items()})
            with st.container(key=f"tab-{tab}"):
                TABS[tab][1](opened)


def _contents(opened: Opened) -> None:
    case, address = opened.case, opened.address
    text.heading(f"Case {case.number}")
    text.say(case.title)
    st.html(status_chip(case))
    with paged(f"objects {case.number}", pages_of(case.findings), OBJECTS_A_PAGE) as page:
        rows = Rows("contents", {"": 1}, headed=False)
        rows.link("cases", Address(case=address.case), "The whole case", ["The whole case"], chosen=not address.finding)
        for saved in page.rows:
            name, there = f"{saved.number}. {saved.finding.item}", Address(case=address.case, finding=str(saved.number))
            cell = text.stacked(name, overview.standing_chip(saved))
            rows.link("cases", there, f"Finding {name}", [cell], chosen=address.finding == there.finding)
