"""Doubtful references, for the curator to mend or keep."""

import streamlit as st

from exemplar.errors import DownloadNeededError
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing
from exemplar.lab.library.reviewing import accept, dismiss, open_flags
from exemplar.records import Flag
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.library.picking import EMPTY
from exemplar.ui.library.references import gallery, thumbnail
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import fingerprint, held
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.tables import paged, pages_of
from exemplar.ui.widgets.work import finished, offer_download, restart

FLAGS_A_PAGE, PICTURES_A_FLAG = 10, 6


def show(lab: Lab, collection: Collection) -> None:
    if not collection.measurements:
        text.blank(EMPTY)
        return
    try:
        Setup(lab, collection, download=False)
    except DownloadNeededError as need:
        offer_download(lab, need)
        return
    topic = f"review {collection.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Review the collection", key=topic, type="primary"):
            restart(lab, "Reviewing", topic, "review", collection=collection.name, download=False)
        text.small(
            "Looks for outliers, near-copies, likely mislabels and sources that split in two. It changes nothing."
        )
    if (job := finished(lab, topic)) is None:
        return
    seen = job.result["revision"]
    found = [
        Flag(each["reason"], tuple(each["ids"]), each["retire"], {int(id): edit for id, edit in each["edits"].items()})
        for each in job.result["flags"]
    ]
    flags = open_flags(lab, collection.name, found, seen)
    since = " The collection has changed since this review." if seen != collection.revision else ""
    counted = f"Doubts to look at: {len(flags):,}." if flags else "There is nothing to look at."
    text.notice(counted + since, "doubt" if flags else "good")
    with paged(topic, pages_of(flags), FLAGS_A_PAGE) as page:
        for flag in page.rows:
            with st.container(border=True), text.guarded():
                _decide(lab, collection, flag, seen)
    if job.result["exhibits"]:
        with st.expander("Charts", expanded=not flags):
            show_exhibits(job.result["exhibits"])


def _decide(lab: Lab, collection: Collection, flag: Flag, seen: int) -> None:
    key, name = fingerprint(collection.id, flag), collection.name
    text.say(flag.reason)
    shown = browsing.by_id(lab, name, flag.ids[:PICTURES_A_FLAG])
    if any(thumbnail(collection, each) for each in shown):
        gallery(collection, shown)
    them = "it" if len(flag.ids) == 1 else f"these {len(flag.ids):,}"
    with st.container(horizontal=True):
        offered = f"Retire {them}" if flag.retire else "Accept the change"
        taken = bool(flag.retire or flag.edits) and st.button(offered, key=f"accept {key}")
        kept = st.button("Keep as it is", key=f"keep {key}")
        label = held(Form, "flag", key).text(
            "label", "Right label", placeholder="The right label", label_visibility="collapsed", width=200
        )
        relabelled = st.button(f"Relabel {them}", key=f"relabel {key}")
    if relabelled and not label.strip():
        text.notice("Type the right label first.", "doubt")
    elif kept:
        dismiss(lab, name, flag, seen=seen)
        text.done("Kept. Later reviews leave it out.")
    elif taken or relabelled:
        accept(lab, name, flag, label=label if relabelled else "", seen=seen)
        text.done("Done. It is in the collection's history.")
