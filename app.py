"""Navigation and sign-in."""

import gc

import streamlit as st

from exemplar.resources import page_file
from exemplar.ui.navigation import begin_page, draw_bar
from exemplar.ui.server import admit, app_options
from exemplar.ui.text import guarded

PAGES = {
    "home": "Home",
    "look_up": "Look up",
    "examine": "Examine",
    "compare": "Compare",
    "cases": "Cases",
    "library": "Library",
    "methods": "Methods",
    "upkeep": "Upkeep",
}


@st.cache_resource(ttl=60, show_spinner=False)
def collect_garbage() -> None:
    """Frees what ended runs left in cycles, such as a large upload."""
    gc.collect()


def main() -> None:
    st.set_page_config(page_title="Exemplar", page_icon="🔍", layout="wide")
    begin_page()
    collect_garbage()
    with guarded():
        lab = admit()
        pages = [st.Page(page_file(name), title=title, default=name == "home") for name, title in PAGES.items()]
        page = st.navigation(pages, position="hidden")
        draw_bar(lab, PAGES, page.url_path or "home")
        page.run()


app = st.App(main, **app_options())  # `streamlit run` looks for this very call
