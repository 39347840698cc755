"""What one browser session holds. It outlives a visit to another page, and no other session sees it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import streamlit as st

Value = TypeVar("Value")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def held(state: type[Value], *record: object) -> Value:
    """The session's one state of this type for this record."""
    key = f"held {state.__module__}.{state.__qualname__} {record!r}"
    if key not in st.session_state:
        st.session_state[key] = state()
    value: Value = st.session_state[key]
    return value


@dataclass
class Memo(Generic[Value]):
    """The last value that was made, and what it was made from."""

    _last: list[tuple[object, Value]] = field(default_factory=list)

    def get(self, key: object, make: Callable[[], Value]) -> Value:
        if not self._last or self._last[0][0] != key:
            self._last.clear()  # so that two large values are never held at once
            self._last.append((key, make()))
        return self._last[0][1]


def remembered(slot: str, key: object, make: Callable[[], Value]) -> Value:
    """A costly value, made again only when the key has changed."""
    memo: Memo[Value] = held(Memo, slot)
    return memo.get(key, make)
