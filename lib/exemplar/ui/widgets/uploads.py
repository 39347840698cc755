"""Getting files from the user: uploaded, pasted, or picked from the home's inbox or a kind's example."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab
from exemplar.readers.folders import CLUTTER
from exemplar.readers.names import shown_name
from exemplar.ui import text
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.state.trays import Tray

INBOX_SHOWN = 1000
FILES_SHOWN = 4


def choose_files(lab: Lab, kind: Kind, tray: Tray, key: str, examples: Mapping[str, Path] | None = None) -> None:
    """Fill the tray. Files that arrive are added to those that it has."""
    # Pasted rows cannot bring files with them, so they serve only a kind whose tables hold the values themselves.
    pasting = "file" not in kind.template.partition("\n")[0].split(",")
    ways = ["Files", "Folder", *(["Paste"] if pasting else []), "Inbox"]
    form = held(Form, "files", key)
    way = form.switch("way", "Take it from", ways, width="stretch", size="small")
    if way == "Inbox":
        found = {path.name: path for path in sorted(islice(lab.inbox.glob("[!.]*"), INBOX_SHOWN))}
        _pick(tray, "File or folder", found, f"{key} inbox", "Choose" if found else "The inbox is empty")
        text.small(f"For files too large to upload: put them in {lab.inbox}")
    elif way == "Paste":
        headings = ", ".join(kind.template.partition("\n")[0].split(",")[:6])
        rows = form.paragraph("rows", "Rows from a spreadsheet, under their headings", placeholder=f"{headings}, ...")
        if st.button("Read the rows", key=f"{key} read") and rows.strip():
            tray.remove("pasted.txt")
            tray.add(lab, [("pasted.txt", rows.encode())])
        st.download_button("Template", kind.template.encode("utf-8-sig"), "template.csv", type="tertiary")
    else:
        uploader(
            "Files to add", f"{key} {way} {tray.changes}", lambda files: tray.add(lab, files), folder=way == "Folder"
        )
    if examples:
        _pick(tray, "Or a simulated item", examples, f"{key} example", "Choose one to try")
    if tray.origin in (examples or ()):
        text.small(f"{tray.origin}.")  # the box is too narrow for all of it
    else:
        list_files(tray, key)


def one_file(lab: Lab, label: str, key: str) -> Tray:
    """For work that takes a single file. A new one replaces the last."""
    tray = held(Tray, key)

    def replace(files: Iterable[tuple[str, bytes]]) -> None:
        tray.clear()
        tray.add(lab, islice(files, 1))

    uploader(label, f"{key} {tray.changes}", replace, label_visibility="visible")
    list_files(tray, key)
    return tray


def uploader(
    label: str, key: str, take: Callable[[Iterable[tuple[str, bytes]]], object], *, folder: bool = False, **looks: Any
) -> None:
    """Hands over what arrives and keeps nothing, so the key must change with each upload."""

    def arrived() -> None:
        # The browser names files again until this uploader is gone from its page, though they have been taken.
        files, context = (
            [each for each in st.session_state[key] if isinstance(each, UploadedFile)],
            get_script_run_ctx(),
        )
        names = [file.name.split("/", 1)[-1] if folder else file.name for file in files]  # without the folder itself
        wanted = [(name, file) for name, file in zip(names, files, strict=True) if not _litter(name)]
        if wanted:
            take((name, file.getvalue()) for name, file in wanted)
        for file in files if context else ():  # or each upload would stay in memory until the session ends
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[union-attr]

    looks.setdefault("label_visibility", "collapsed")
    st.file_uploader(label, accept_multiple_files="directory" if folder else True, key=key, on_change=arrived, **looks)


def list_files(tray: Tray, key: str) -> None:
    if tray.origin:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(f'<div class="ex-line ex-file">{text.markup(tray.origin)}</div>')
            icon_button(f"Remove {tray.origin}", "close", f"{key} remove", tray.clear)
    if tray.origin or not tray.files:
        return
    with st.container(gap=None):
        for number, name in enumerate(islice(tray.files, FILES_SHOWN), 1):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                own = shown_name(name).rpartition("/")[2]
                place = f"{number}. " if len(tray.files) > 1 else ""
                st.html(f'<div class="ex-line ex-file">{place}{text.markup(own)}</div>')
                remove_button(tray, name, key)
        if len(tray.files) > FILES_SHOWN:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.small(f"And {len(tray.files) - FILES_SHOWN:,} more.")
                st.button("Remove all", key=f"{key} clear", on_click=tray.clear, type="tertiary", size="small")


def remove_button(tray: Tray, name: str, key: str) -> None:
    label = f"Remove {shown_name(name)}"
    icon_button(label, "close", f"{key} remove {name}", lambda: tray.remove(name), disabled=bool(tray.origin))


def icon_button(label: str, icon: str, key: str, click: Callable[[], None], *, disabled: bool = False) -> None:
    """Its label is for screen readers."""
    looks: dict[str, Any] = {"icon": f":material/{icon}:", "type": "tertiary", "size": "small", "disabled": disabled}
    st.button(text.inert(label), key=f"icon-{key}", on_click=click, **looks)


def _pick(tray: Tray, label: str, paths: Mapping[str, Path], key: str, placeholder: str) -> None:
    def picked() -> None:
        if name := st.session_state[key]:
            tray.point(name, paths[name])
        else:
            tray.clear()

    choices: Sequence[str] = list(paths)
    st.session_state[key] = tray.origin if tray.origin in paths else None
    st.selectbox(label, choices, None, key=key, on_change=picked, placeholder=placeholder)


def _litter(name: str) -> bool:
    return any(CLUTTER.match(part) for part in name.split("/"))
