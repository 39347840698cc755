"""Widgets made from a kind's options, and the choices that several pages offer."""

import datetime
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, TypeVar

import streamlit as st

from exemplar.errors import ExemplarError, UnstatedError
from exemplar.lab.home import Lab
from exemplar.lab.library.browsing import Page, history
from exemplar.options import Option
from exemplar.records import Task
from exemplar.store.collections import Collection
from exemplar.store.files import safe_name
from exemplar.ui.kinds import working_kinds
from exemplar.ui.text import notice, sentence, small
from exemplar.ui.uploads import stage

Row = TypeVar("Row")
PAGE_ROWS = 50
LARGEST_DOWNLOAD = 500_000_000
DATES = datetime.date(1000, 1, 1), datetime.date(2200, 1, 1)


def choose_collection(lab: Lab, tasks: Sequence[Task] = ()) -> Collection:
    """The choice follows the user from page to page, and survives a reload through the address."""
    kinds = working_kinds()
    able = {name for name, kind in kinds.items() if set(tasks) & set(kind.tasks)}
    offered = {each.name: each for each in lab.collections() if not tasks or each.kind in able}
    if not offered:
        raise ExemplarError("there is no collection of a kind that this page works with")
    wanted = st.session_state.get("collection") or st.query_params.get("collection")
    st.session_state["collection box"] = wanted if wanted in offered else next(iter(offered))
    name = st.selectbox(
        "Collection",
        offered,
        key="collection box",
        on_change=lambda: st.session_state.update(collection=st.session_state["collection box"]),
    )
    st.query_params["collection"] = name
    st.session_state.setdefault("collection", name)
    chosen = offered[name]
    if chosen.kind not in kinds:
        raise ExemplarError(f"this collection is of the kind {chosen.kind}, which is missing or could not be loaded")
    small(
        f"{kinds[chosen.kind].title}. References: {chosen.measurements:,}. Sources: {chosen.sources:,}. {chosen.note}"
    )
    return chosen


def option_widget(lab: Lab, option: Option, key: str) -> Any:
    label, help = option.label, option.help or None
    key = f"{key} {option.name} {option.default}"
    if option.type == "file":
        folder = stage(lab, st.file_uploader(label, accept_multiple_files=True, help=help, key=key), key)
        return folder and min(folder.iterdir())
    if option.many and option.choices:
        return st.multiselect(label, option.choices, option.default, help=help, key=key)
    if option.many:
        typed = st.text_input(label, "; ".join(map(str, option.default or ())), help=help, key=key)
        return [part.strip() for part in typed.split(";") if part.strip()]
    if option.choices:
        index = option.choices.index(option.default) if option.default in option.choices else None
        return st.selectbox(label, option.choices, index, help=help, key=key, placeholder="Not stated")
    if option.type == "bool":
        return st.toggle(label, bool(option.default), help=help, key=key)
    if option.type == "date":
        day = st.date_input(label, option.default, *DATES, format="YYYY-MM-DD", help=help, key=key)
        return day and day.isoformat()
    # Numbers are typed as text too, so that either decimal mark works and nothing is rounded.
    shown = "" if option.default is None else f"{option.default:g}" if option.type == "float" else str(option.default)
    return option.convert(st.text_input(label, shown, help=help, key=key).strip())


def option_widgets(lab: Lab, options: Iterable[Option], key: str) -> dict[str, Any]:
    """The values that the user has set, by name. The lab knows the defaults."""
    listed, values = list(options), {}
    columns = st.columns(2 if any(option.type == "file" for option in listed) else 3) if listed else []
    for place, option in enumerate(listed):
        with columns[place % len(columns)]:
            if (value := option_widget(lab, option, key)) != option.default:
                values[option.name] = value
    return {name: value for name, value in values.items() if value not in (None, "", [])}


def answers(key: str) -> dict[str, str]:
    """What the user has answered about these files. An answer is never carried over to others."""
    given: dict[str, str] = st.session_state.setdefault(f"answers {key}", {})
    if given:
        with st.container(horizontal=True, vertical_alignment="center"):
            small(
                "You stated: " + "; ".join(f"{name.replace('_', ' ')} {value}" for name, value in given.items()) + "."
            )
            st.button("Change", key=f"change {key}", on_click=given.clear, type="tertiary")
    return given


def ask(error: ExemplarError, key: str, options: Iterable[Option] = ()) -> None:
    """Show a fault. If it is a value that nobody has stated, take the user's answer."""
    if not (isinstance(error, UnstatedError) and error.column):
        notice(sentence(str(error)), "bad")
        return
    notice(sentence(str(error)), "doubt", "One thing is needed")
    label = next(
        (each.label for each in options if each.name == error.column), error.column.replace("_", " ").capitalize()
    )
    name = f"ask {key} {error.column}"
    value = st.selectbox(label, error.choices, None, key=name) if error.choices else st.text_input(label, key=name)
    given = st.session_state.setdefault(f"answers {key}", {})
    if value and given.get(error.column) != value:
        given[error.column] = value
        st.rerun()


def paged(key: str, fetch: Callable[[int, int], Page[Row]], size: int = PAGE_ROWS) -> Page[Row]:
    """One page of a long list. `fetch` takes an offset and a limit."""
    number = st.session_state.get(f"page {key}", 1)
    found = fetch((number - 1) * size, size)
    if number > 1 and not found.rows:
        st.session_state[f"page {key}"] = 1
        found = fetch(0, size)
    if found.total > size:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.pagination(-(-found.total // size), key=f"page {key}")
            small(f"{found.total:,} in all")
    return found


def grid(rows: Sequence[Mapping[str, Any]], key: str | None = None, *, many: bool = False) -> list[int]:
    """A long table. With a key, rows can be ticked, and their positions come back."""
    import polars as pl

    frame = pl.DataFrame(rows, infer_schema_length=None, strict=False)
    if key is None:
        st.dataframe(frame, placeholder="")
        return []
    event = st.dataframe(
        frame, key=key, on_select="rerun", selection_mode="multi-row" if many else "single-row", placeholder=""
    )
    return [row for row in event["selection"]["rows"] if row < len(rows)]


def download(label: str, content: bytes, name: str, *, primary: bool = False) -> None:
    """Streamlit tells large downloads apart by name, so the name carries the hash."""
    path = PurePath(safe_name(name))
    unique = f"{path.stem}-{hashlib.sha256(content).hexdigest()[:12]}{path.suffix}"
    st.download_button(
        label,
        content,
        unique,
        on_click="ignore",
        icon=":material/download:",
        type="primary" if primary else "secondary",
    )


def download_file(label: str, path: Path, name: str, otherwise: str) -> None:
    """A download sits in memory, so a very large file is not offered."""
    if path.stat().st_size > LARGEST_DOWNLOAD:
        notice(f"It is too large to download through the browser. {otherwise}", "doubt")
    else:
        download(label, path.read_bytes(), name, primary=True)


def audit_trail(lab: Lab, collection: str | None = None) -> None:
    search = st.text_input("Search", placeholder="A person, an action, a date", live=True, key="audit search")
    page = paged(
        f"audit {collection} {search}",
        lambda offset, limit: history(lab, collection, search=search, offset=offset, limit=limit),
    )
    names = {
        "number": "Entry",
        "time": "Time (UTC)",
        "actor": "By",
        "action": "Action",
        "subject": "Of",
        "summary": "What",
    }
    if not page.rows:
        notice("Nothing was found.")
        return
    rows = [{title: getattr(entry, name) for name, title in names.items()} for entry in page.rows]
    grid([row | {"Time (UTC)": row["Time (UTC)"].replace("T", " ").removesuffix("Z")} for row in rows])
