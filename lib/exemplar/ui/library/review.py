"""Doubtful references, for the curator to mend or keep."""

import streamlit as st

from exemplar.errors import DownloadNeededError
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing
from exemplar.lab.library.reviewing import accept
from exemplar.records import Flag
from exemplar.store.collections import Collection
from exemplar.ui import text, widgets
from exemplar.ui.exhibits import show_exhibits
from exemplar.ui.library.references import EMPTY, gallery, thumbnail
from exemplar.ui.work import finished, offer_download, restart

FLAGS_A_PAGE, PICTURES_A_FLAG = 10, 6


def show(lab: Lab, collection: Collection) -> None:
    text.small(
        "Looks for outliers, near-copies, likely mislabels and sources that split in two. It changes nothing by itself."
    )
    if not collection.measurements:
        text.notice(EMPTY)
        return
    try:
        Setup(lab, collection, download=False)
    except DownloadNeededError as need:
        offer_download(lab, need)
        return
    topic = f"review {collection.id}"
    if st.button("Review the collection", type="primary"):
        restart(lab, "Reviewing", topic, "review", collection=collection.name, download=False)
    if (job := finished(lab, topic)) is None:
        return
    settled: set[int] = st.session_state.setdefault(f"settled {job.folder.name}", set())
    flags = [(number, flag) for number, flag in enumerate(job.result["flags"]) if number not in settled]
    text.notice(
        f"Doubts to look at: {len(flags):,}." if flags else "There is nothing to look at.", "doubt" if flags else "good"
    )
    if job.result["revision"] != collection.revision:
        text.small("The collection has changed since this review.")
    if job.result["exhibits"]:
        with st.expander("Charts", expanded=not flags):
            show_exhibits(job.result["exhibits"])
    page = widgets.paged(
        topic, lambda offset, limit: browsing.Page(flags[offset : offset + limit], len(flags)), FLAGS_A_PAGE
    )
    for number, data in page.rows:
        flag = Flag(
            data["reason"], tuple(data["ids"]), data["retire"], {int(id): edit for id, edit in data["edits"].items()}
        )
        with st.container(border=True):
            text.say(flag.reason)
            shown = browsing.by_id(lab, collection.name, flag.ids[:PICTURES_A_FLAG])
            if any(thumbnail(collection, each) for each in shown):
                gallery(collection, shown)
            with st.container(horizontal=True):
                label = (
                    ("Retire it" if len(flag.ids) == 1 else f"Retire these {len(flag.ids):,}")
                    if flag.retire
                    else "Accept the change"
                )
                taken = (flag.retire or flag.edits) and st.button(label, key=f"accept {number}")
                st.button("Keep as it is", key=f"keep {number}", on_click=settled.add, args=(number,))
            if taken:
                with text.guarded():
                    accept(lab, collection.name, flag, seen=job.result["revision"])
                    settled.add(number)
                    text.flash("Done. It is in the collection's history.")
