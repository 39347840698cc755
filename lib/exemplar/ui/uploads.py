"""Getting files from the user: uploaded, pasted, or picked from the home's inbox."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab, Scratch
from exemplar.store.files import safe_name
from exemplar.ui.state import forget, remembered
from exemplar.ui.text import small

INBOX_SHOWN = 1000


def choose_files(
    lab: Lab, kind: Kind, key: str, examples: Mapping[str, Path] | None = None, *, paste: bool = True, label: str = ""
) -> Path | None:
    """A path for the lab to read. It changes whenever the files do."""
    # Pasted rows cannot bring files with them, so they serve only a kind whose tables hold the values themselves.
    paste = paste and "file" not in kind.template.partition("\n")[0].split(",")
    ways = ["Files", "Folder", *["Paste"] * paste, "Inbox", *["Example"] * bool(examples)]
    wanted = st.session_state.pop("start with", None)
    if wanted in ways:
        st.session_state[f"{key} way"] = wanted
    st.session_state.setdefault(f"{key} way", "Files")
    way = st.segmented_control("Take it from", ways, required=True, key=f"{key} way", label_visibility="collapsed")
    if way == "Example" and examples:
        return examples[st.selectbox("Simulated item", examples, key=f"{key} example")]
    if way == "Inbox":
        small(f"For files too large to upload: put them in {lab.inbox}")
        found = {path.name: path for path in sorted(islice(lab.inbox.glob("[!.]*"), INBOX_SHOWN))}
        name = st.selectbox(
            "File or folder", found, None, key=f"{key} inbox", placeholder="Choose" if found else "The inbox is empty"
        )
        return found.get(name or "")
    if way == "Paste":
        text = st.text_area("Rows copied from a spreadsheet, with their headings", key=f"{key} paste")
        st.button("Read the rows", key=f"{key} read")  # the box sends its text only once it is left
        return _write(lab, key, text, {"pasted.txt": text.encode()}) if text.strip() else None
    label = (label or kind.accepts) if way == "Files" else "A folder, with all that is in it."
    files = st.file_uploader(label, accept_multiple_files=True if way == "Files" else "directory", key=f"{key} {way}")
    return stage(lab, files, key, unwrap=way == "Folder")


def stage(lab: Lab, files: Sequence[UploadedFile], slot: str, *, unwrap: bool = False) -> Path | None:
    """Uploads as a folder that lasts while the session has them."""
    if not files:
        forget(f"upload {slot}")
        return None
    contents: dict[str, bytes] = {}
    for file in files:
        parts = [safe_name(part) for part in file.name.split("/") if part]
        if any(part.startswith(".") for part in file.name.split("/")[unwrap:]):
            continue  # clutter such as .DS_Store
        path = Path(*parts[unwrap and len(parts) > 1 :])
        while path.as_posix() in contents:
            path = path.with_stem(f"{path.stem} (another)")
        contents[path.as_posix()] = file.getvalue()
    return _write(lab, slot, [file.file_id for file in files], contents) if contents else None


def _write(lab: Lab, slot: str, key: object, contents: Mapping[str, bytes]) -> Path:
    def write() -> Scratch:
        scratch = Scratch(lab)
        for name, content in contents.items():
            (scratch.path / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch.path / name).write_bytes(content)
        return scratch

    return remembered(f"upload {slot}", key, write).path


def version(path: Path) -> object:
    """Differs once a file or folder in the inbox has been changed."""
    paths = [path, *islice(path.rglob("*"), INBOX_SHOWN)]
    return str(path), [(each.stat().st_mtime_ns, each.stat().st_size) for each in paths]
