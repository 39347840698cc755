"""Browse, search, edit, retire and restore a collection's references."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import streamlit as st

from exemplar.kinds import load_kind
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing, curating
from exemplar.records import File, Measurement
from exemplar.store.collections import Collection
from exemplar.ui import text, widgets
from exemplar.ui.exhibits import picture
from exemplar.ui.regions import preview_of
from exemplar.ui.state import changing, fingerprint, forget, remembered

GALLERY_PICTURES, GALLERY_PIXELS = 18, 240
EMPTY = "There are no references yet. A curator adds them under Import."


def show(lab: Lab, collection: Collection) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input("Search", placeholder="A label, a specimen, a file or a note", live=True)
        retired, pictures = st.toggle("Retired"), st.toggle("Gallery")
    key = fingerprint(collection.id, search, retired, pictures)
    page = widgets.paged(
        key,
        lambda offset, limit: browsing.references(
            lab, collection.name, search=search, retired=retired, offset=offset, limit=limit
        ),
        GALLERY_PICTURES if pictures else widgets.PAGE_ROWS,
    )
    if not page.rows:
        text.notice("Nothing was found." if search or retired else EMPTY)
    elif pictures:
        gallery(collection, page.rows)
    else:
        rows = [
            {"Number": each.id, "Label": each.label, "Item": each.item}
            | {
                "Specimen" if name == "specimen" else name: value
                for name, value in each.columns.items()
                if name != "label"
            }
            for each in page.rows
        ]
        # The ticks are positions, so they must not outlive this list of rows.
        chosen = [
            page.rows[n] for n in widgets.grid(rows, fingerprint(key, [each.id for each in page.rows]), many=True)
        ]
        if chosen:
            _chosen(lab, collection, chosen, retired, page.revision)
        else:
            forget("record")
            text.small("Tick a row to see it, edit it or retire it." if lab.may("curator") else "Tick a row to see it.")


def gallery(collection: Collection, measurements: Sequence[Measurement]) -> None:
    columns = st.columns(6)
    for place, each in enumerate(measurements):
        with columns[place % 6]:
            if shown := thumbnail(collection, each):
                st.image(shown, alt=f"Reference {each.id}")
            text.small(f"{each.id}. {each.label}" + ("" if shown else " (no picture)"))


def thumbnail(collection: Collection, reference: Measurement) -> str:
    return _thumbnail(collection.kind, tuple(reference.files.items()), reference.part)


@lru_cache(maxsize=2000)  # a stored file's path is its hash
def _thumbnail(kind: str, files: tuple[tuple[str, File], ...], part: int | None) -> str:
    preview = preview_of(load_kind(kind), Measurement("", dict(files), part=part), GALLERY_PIXELS)
    return picture(preview.image) if preview else ""


def _chosen(lab: Lab, collection: Collection, chosen: Sequence[Measurement], retired: bool, revision: int) -> None:
    ids = [each.id for each in chosen]
    # What the curator saw when they began, so that someone else's change since then is noticed.
    seen, first = remembered("record", (collection.id, ids), lambda: (revision, chosen[0].columns))
    if len(chosen) == 1:
        _measured(lab, collection, chosen[0])
    if not lab.may("curator"):
        return
    with st.form(f"edit {collection.id} {ids}"):
        edits = _fields(collection, first if len(chosen) == 1 else {}, many=len(chosen) > 1)
        with st.container(horizontal=True):
            save = st.form_submit_button("Save changes", type="primary")
            move = st.form_submit_button("Restore" if retired else "Retire")
    if save or move:
        with changing("record"):
            if save:
                curating.edit(lab, collection.name, dict.fromkeys(ids, edits), seen=seen)
            else:
                (curating.reinstate if retired else curating.retire)(lab, collection.name, ids, seen=seen)
            text.flash(
                "Saved." if save else "Restored." if retired else "Retired. Switch on Retired to see or restore it."
            )


def _measured(lab: Lab, collection: Collection, reference: Measurement) -> None:
    if shown := thumbnail(collection, reference):
        st.image(shown, alt=f"Reference {reference.id}")
    with st.expander("Its values, files and history"):
        values = browsing.measured(lab, collection.name, reference)
        for value in values.values():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                text.table(value)
        text.facts((f"SHA-256 of {file.name}", file.sha256) for file in reference.files.values())
        text.table(browsing.versions(lab, collection.name, reference.id))


def _fields(collection: Collection, columns: Mapping[str, str], *, many: bool) -> dict[str, str]:
    """The columns that the curator changes."""
    kind = load_kind(collection.kind)
    labels = {"label": "Label", "specimen": "Specimen", **{o.name: o.label for o in kind.columns if o.type != "file"}}
    labels |= {"genuine": "Genuine (yes or no)"} if "verify" in kind.tasks else {"side": "Side"}
    labels |= {
        name: text.inert(name)
        for name in columns
        if name not in labels and name not in (o.name for o in kind.source_columns)
    }
    labels.setdefault("note", "Note")
    places, typed, helps = st.columns(4), {}, {option.name: option.help or None for option in kind.columns}
    for place, (name, label) in enumerate(labels.items()):
        typed[name] = places[place % 4].text_input(
            label, columns.get(name, ""), help=helps.get(name), placeholder="Unchanged" if many else None
        )
    return {name: value for name, value in typed.items() if value != columns.get(name, "")}
