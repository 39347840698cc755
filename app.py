"""Navigation and sign-in."""

import gc

import streamlit as st

from exemplar.resources import page_file
from exemplar.ui.server import admit, app_options
from exemplar.ui.text import guarded, style

PAGES = {
    "home": ("Home", "home"),
    "look_up": ("Look up", "search"),
    "examine": ("Examine", "biotech"),
    "compare": ("Compare pages", "difference"),
    "cases": ("Cases", "folder_open"),
    "library": ("Library", "library_books"),
    "methods": ("Methods", "rule"),
    "upkeep": ("Upkeep", "verified_user"),
}


@st.cache_resource(ttl=60, show_spinner=False)
def collect_garbage() -> None:
    """Frees what ended runs left in cycles, such as a large upload."""
    gc.collect()


def main() -> None:
    st.set_page_config(page_title="Exemplar", page_icon="🔍", layout="wide")
    style()
    collect_garbage()
    with guarded():
        admit()
        pages = [
            st.Page(page_file(name), title=title, icon=f":material/{icon}:", default=name == "home")
            for name, (title, icon) in PAGES.items()
        ]
        st.navigation(pages).run()


app = st.App(main, **app_options())  # `streamlit run` looks for this very call
