"""The records that a page shows, as its address names them."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import streamlit as st

from exemplar.errors import InputError


@dataclass(frozen=True)
class Address:
    """Each change is a step in the browser's history, so only a user's action changes it, never a page as it opens."""

    collection: str = ""
    kind: str = ""
    case: str = ""
    finding: str = ""
    validation: str = ""
    tab: str = ""

    @classmethod
    def read(cls) -> "Address":
        return cls(**{each.name: st.query_params.get(each.name, "") for each in fields(cls)})

    @property
    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def but(self, **changes: Any) -> "Address":
        return replace(self, **{name: str(value) for name, value in changes.items()})

    def open(self) -> None:
        """Go here, on the same page."""
        st.query_params.from_dict(self.query)


def numbered(text: str, what: str) -> int:
    """A record's number, from an address."""
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise InputError(f"there is no {what} '{text}'")
    return int(text)
