"""The Compare screen: are some items alike? It needs no references."""

import streamlit as st

from exemplar.errors import InputError
from exemplar.kinds.tasks.comparing import ComparesByCollection
from exemplar.lab.examine.examining import compare
from exemplar.lab.examine.results import Result
from exemplar.lab.home import Lab
from exemplar.lab.library.examples import example_files
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.bench import Bench, Items
from exemplar.ui.examine.inputs import choose_items, reading_columns, reading_options, sides
from exemplar.ui.examine.results import Shown, show_failure, show_result
from exemplar.ui.kinds import working_kinds
from exemplar.ui.navigation import choose_kind
from exemplar.ui.state.session import fingerprint, held
from exemplar.ui.widgets.work import progress_bar


def show(lab: Lab) -> None:
    inputs, output = sides()
    with inputs:
        kinds = {name: kind for name, kind in working_kinds().items() if "compare" in kind.tasks}
        name, address = choose_kind(kinds)
        kind, place, example = kinds[name], f"compare {name}", example_files(lab, name)
        items, bench = held(Items, place), held(Bench, place)
        scale = _collection_for_scale(lab, name, bench) if isinstance(kind, ComparesByCollection) else None
        choose_items(lab, kind, items, place, example.documents if example else None, [])
        with st.expander("How the files are read", key="reading"):
            items.reading.draw(lab, kind, reading_options(kind))
    with output, text.guarded():
        if not items.tray.files:
            text.blank(
                kind.prompts.get("compare", "Are these items alike?"), f"{kind.accepts} No references are needed."
            )
            return
        columns = reading_columns(kind, items)
        key = fingerprint(name, items.tray.version, columns, items.reading.version, scale)

        def run() -> Result:
            with progress_bar() as progress:
                return compare(
                    lab,
                    items.tray.paths,
                    kind=name,
                    collection=scale.name if scale else None,
                    columns=columns,
                    progress=progress,
                )

        try:
            result = bench.result.get(key, run)
        except InputError as error:
            show_failure(lab, kind, bench, items.tray, [error])
        else:
            show_result(Shown(lab, bench, items.tray, address, result, key))


def _collection_for_scale(lab: Lab, kind: str, bench: Bench) -> Collection | None:
    offered = {each.name: each for each in lab.collections() if each.kind == kind and each.measurements}
    about = "Its references show how far items of one source differ, and how far those of two."
    name = bench.question.choice("scale", "Collection for scale", ["None", *offered], "None", help=about)
    return offered.get(name or "")
