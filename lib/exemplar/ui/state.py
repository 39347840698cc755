"""What one browser session remembers. Nothing here is shared between sessions."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st

from exemplar.ui.text import guarded

Value = TypeVar("Value")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def remembered(slot: str, key: object, make: Callable[[], Value]) -> Value:
    """The slot's value, made again only when the key has changed."""
    held = st.session_state.get(f"held {slot}")
    if held is None or held[0] != key:
        forget(slot)
        held = st.session_state[f"held {slot}"] = key, make()
    value: Value = held[1]
    return value


def forget(slot: str) -> None:
    st.session_state.pop(f"held {slot}", None)


@contextmanager
def changing(slot: str) -> Iterator[None]:
    """Save an edit to the record remembered in a slot. Saved or refused, the record is then read afresh."""
    with guarded():
        try:
            yield
        finally:
            forget(slot)
