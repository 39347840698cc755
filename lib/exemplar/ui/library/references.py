"""Browse, search, edit, retire and restore a collection's references."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.lab.library import browsing, curating
from exemplar.lab.references import StoredReferences
from exemplar.lab.stated import INSTRUMENT
from exemplar.options import Option
from exemplar.records import File, Measurement
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.pictures import picture_of, preview_of
from exemplar.ui.library.picking import EMPTY, LIST_AND_PANEL, Picking
from exemplar.ui.state.forms import Edit
from exemplar.ui.state.session import held, remembered
from exemplar.ui.widgets.measured import measured_cell, picture_cell, show_measured
from exemplar.ui.widgets.tables import Rows, paged
from exemplar.ui.widgets.viewer import data_url, show_picture

ROWS_A_PAGE, PICTURES_A_PAGE = 13, 18
THUMBNAIL_PIXELS = 240


def show(lab: Lab, collection: Collection) -> None:
    picking: Picking[int] = held(Picking, "references", collection.id)
    listed, panel = st.columns(LIST_AND_PANEL, gap="medium")
    with listed:
        with st.container(horizontal=True, vertical_alignment="center"):
            search = picking.filters.search("A label, a specimen, a file or a note")
            retired, pictures = picking.filters.tick("retired", "Retired"), picking.filters.tick("gallery", "Gallery")
            several = lab.may("curator") and picking.offer_several()
        picking.keep_among(retired)
        find = partial(browsing.references, lab, collection.name, search=search, retired=retired)
        key, size = (
            f"references {collection.id} {search} {retired} {pictures}",
            PICTURES_A_PAGE if pictures else ROWS_A_PAGE,
        )
        with paged(key, lambda offset, limit: find(offset=offset, limit=limit), size) as page:
            if not page.rows:
                text.blank("Nothing was found" if search or retired else EMPTY)
            elif pictures:
                gallery(collection, page.rows)
            else:
                _rows(lab, collection, page.rows, picking, retired)
            if several and st.button("Choose all on this page", type="tertiary"):
                picking.chosen = list(dict.fromkeys([*picking.chosen, *(each.id for each in page.rows)]))
                st.rerun()
    with panel, text.guarded():
        if chosen := browsing.by_id(lab, collection.name, picking.chosen) if picking.chosen else []:
            _panel(lab, collection, chosen, picking)
        elif page.rows:
            text.blank("Click a row", "To see it, edit it or retire it." if lab.may("curator") else "To see it.")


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
    preview = preview_of(load_kind(kind), Measurement("", dict(files), part=part), THUMBNAIL_PIXELS)
    return data_url(preview.image) if preview else ""


def _rows(lab: Lab, collection: Collection, page: Sequence[Measurement], picking: Picking[int], retired: bool) -> None:
    kind = load_kind(collection.kind)

    def measure() -> list[tuple[Measurement, text.Html]]:
        stored = StoredReferences(lab, collection)
        return [(each, _measured(collection, each)) for each in stored.with_features(page)]

    measured = remembered("reference rows", (collection.stamp, [each.id for each in page]), measure)
    sources = remembered("sources", collection.stamp, lambda: StoredReferences(lab, collection).sources)
    extra = {each.name: each.label for each in kind.source_columns if each.type == "date"}
    extra |= {each.name: text.heading_of(each.name) for each in kind.yes_no_columns}
    columns = {"No.": 0.4, kind.source_word.capitalize(): 1.6, "Specimen": 1.3} | dict.fromkeys(extra.values(), 1.3)
    rows = Rows(f"reference {collection.id}", columns | {"Measured": 4.6} | ({"Why retired": 1.5} if retired else {}))
    for each, cell in measured:
        about = {**each.columns, **(sources[each.label].columns if each.label in sources else {})}
        cells = [
            each.id,
            each.label,
            each.specimen or each.item.rpartition("/")[2],
            *(about.get(name) for name in extra),
            cell,
        ]
        cells += [each.columns.get(curating.WHY_RETIRED)] if retired else []
        click = partial(picking.click, each.id)
        rows.button(each.id, f"Reference {each.id}, {each.label}", cells, click, chosen=each.id in picking.chosen)


def _measured(collection: Collection, reference: Measurement) -> text.Html:
    if not reference.features:
        return text.chip("Cannot be read: see Review", "doubt")
    picture = picture_cell(url) if (url := thumbnail(collection, reference)) else ""
    return text.Html(picture + measured_cell(load_kind(collection.kind).inspect(reference)))


def _panel(lab: Lab, collection: Collection, chosen: Sequence[Measurement], picking: Picking[int]) -> None:
    ids, kind, only = [each.id for each in chosen], load_kind(collection.kind), chosen[0] if len(chosen) == 1 else None
    text.title(f"Reference {only.id}: {only.item}" if only else f"{len(ids):,} references: {', '.join(map(str, ids))}")
    if lab.may("curator"):
        _edit(
            lab,
            collection,
            ids,
            only.columns if only else {},
            picking,
            any(thumbnail(collection, each) for each in chosen[:PICTURES_A_PAGE]),
        )
    if only is None:
        return
    if picture := remembered("reference", (collection.id, only.id), lambda: picture_of(kind, only)):
        show_picture(picture, only.item, 240)
    with suppress(InputError):
        show_measured(browsing.measured(lab, collection.name, only))
    with st.expander("Its files and history"):
        text.facts((f"SHA-256 of {file.name}", file.sha256) for file in only.files.values())
        text.table(browsing.versions(lab, collection.name, only.id))


def _edit(
    lab: Lab, collection: Collection, ids: list[int], stored: Mapping[str, str], picking: Picking[int], pictured: bool
) -> None:
    edit, retired = held(Edit, "references", collection.id, ids), bool(picking.among)
    form, fields = edit.show(collection.revision), _fields(load_kind(collection.kind), stored, pictured)
    places = st.columns(2)
    for place, each in enumerate(fields):
        with places[place % 2]:
            hint = "Unchanged" if len(ids) > 1 else None
            form.text(
                each.name, text.inert(each.label), stored.get(each.name, ""), help=each.help or None, placeholder=hint
            )
    with st.container(horizontal=True):
        save = st.button("Save changes", key=f"save {collection.id} {ids}", type="primary")
        move = st.button("Restore" if retired else "Retire", key=f"move {collection.id} {ids} {retired}")
    if save or move:
        with edit.saving() as seen:
            changes = form.changes(stored)
            reason = changes.pop("note", "") if move else ""
            if changes:  # what was typed is saved with either button
                curating.edit(lab, collection.name, dict.fromkeys(ids, changes), seen=seen)
            if move:
                change = curating.reinstate if retired else curating.retire
                change(lab, collection.name, ids, reason=reason, seen=None if changes else seen)
                picking.chosen = []
            edit.finish()
            moved = "Restored." if retired else "Retired. Tick Retired to see or restore it."
            text.done(moved if move else "Saved." if changes else "Nothing was changed.")


def _fields(kind: Kind, stored: Mapping[str, str], pictured: bool) -> list[Option]:
    """The kind's own columns, and any other that this reference has."""
    known = [Option("label", "Label"), Option("specimen", "Specimen"), INSTRUMENT]
    known += [each for each in kind.columns if each.type != "file" and (pictured or each.name in stored)]
    known += [Option(each.name, f"{each.label} (yes or no)") for each in kind.yes_no_columns]
    named = {"note", *(each.name for each in (*known, *kind.source_columns))}
    others = [Option(name, text.heading_of(name)) for name in stored if name not in named]
    return [*known, *others, Option("note", "Note", help="With Retire, it is kept as the reason.")]
