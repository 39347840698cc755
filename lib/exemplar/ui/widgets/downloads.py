"""Handing files to the user."""

import hashlib
from pathlib import Path, PurePath

import streamlit as st

from exemplar.store.files import safe_name
from exemplar.ui.text import notice

LARGEST = 500_000_000


def download(label: str, content: bytes, name: str, *, primary: bool = False) -> None:
    """Streamlit tells large downloads apart by name, so the name carries the hash."""
    path = PurePath(safe_name(name))
    unique = f"{path.stem}-{hashlib.sha256(content).hexdigest()[:12]}{path.suffix}"
    look = {"icon": ":material/download:", "type": "primary" if primary else "secondary"}
    st.download_button(label, content, unique, on_click="ignore", **look)  # type: ignore[arg-type]


def download_file(label: str, path: Path, name: str, otherwise: str) -> None:
    """A download sits in memory, so a very large file is not offered."""
    if path.stat().st_size > LARGEST:
        notice(f"It is too large to download through the browser. {otherwise}", "doubt")
    else:
        download(label, path.read_bytes(), name, primary=True)
