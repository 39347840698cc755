"""The Examine screen: questioned items against a collection."""

from typing import Any

import streamlit as st

from exemplar.errors import DownloadNeededError, InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab.examine.examining import identify, verify
from exemplar.lab.examine.fitting import Setup, options_of
from exemplar.lab.examine.results import Result
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.lab.library import browsing
from exemplar.lab.library.examples import example_files, example_name
from exemplar.options import Option, Settings
from exemplar.readers.names import tidy
from exemplar.records import Measurement, Task
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.bench import Bench, Items
from exemplar.ui.examine.inputs import OBJECT, choose_items, reading_columns, reading_options, sides
from exemplar.ui.examine.results import Shown, show_failure, show_result
from exemplar.ui.kinds import working_kinds
from exemplar.ui.library.importing import require_references
from exemplar.ui.navigation import choose_collection
from exemplar.ui.state.address import Address
from exemplar.ui.state.session import fingerprint, held
from exemplar.ui.widgets.options import Fields
from exemplar.ui.widgets.work import offer_download, progress_bar, wait_for_model, watch

NAMES_SHOWN = 5
QUESTIONS: dict[Task, str] = {"identify": "Which {}?", "verify": "Is the claim true?"}


def show(lab: Lab) -> None:
    _add_example(lab)
    inputs, output = sides()
    with inputs:
        collection, address = choose_collection(lab)
    with output:
        require_references(lab, collection)
    kind = load_kind(collection.kind)
    example = example_files(lab, collection.kind) if collection.name == example_name(collection.kind) else None
    place = f"examine {collection.kind} {bool(example)}"
    items, bench = held(Items, place), held(Bench, collection.id)
    if example and not items.begun:
        items.tray.point(*next(iter(example.questioned.items())))
    items.begun = True
    with inputs:
        task, claim = _question(lab, collection, bench, simulated=bool(example))
        dates = [each for each in kind.options if each.type == "date"]
        choose_items(lab, kind, items, place, example.questioned if example else None, [OBJECT, *dates])
        items.dates.draw(lab, kind, dates, live=True)
        method, own, fitted = _settings(lab, collection, bench, items)
    with output, text.guarded():
        if not items.tray.files or method is None:
            text.blank(kind.prompts.get(task, kind.summary), f"{kind.accepts} Nothing is kept unless you save it.")
            return
        settings = items.dates.values(dates) | bench.settings.values(own) | bench.by_method[method].values(fitted)
        try:
            setup = Setup(lab, collection, method, settings, download=False)
            wait_for_model(lab, setup)
            key, result = _examined(setup, task, claim, settings, items, bench)
        except DownloadNeededError as need:
            offer_download(lab, need)
        except InputError as error:
            show_failure(lab, kind, bench, items.tray, [error])
        else:
            if task == "verify" and claim is None and _names_no_source(result):
                text.notice(f"Choose the claimed {kind.source_word}.", "doubt", "One thing is needed")
                show_failure(lab, kind, bench, items.tray, [])
            else:
                _mention_other_claims(result, claim)
                show_result(Shown(lab, bench, items.tray, address, result, key))


def _examined(
    setup: Setup, task: Task, claim: str | None, settings: Settings, items: Items, bench: Bench
) -> tuple[str, Result]:
    """The result, and a key made from all that it depends on. It is made again only when that changes."""
    columns = reading_columns(setup.kind, items) | {"label": claim}
    files = items.tray.version, items.reading.version, bench.settings.version
    key = fingerprint(files, setup.collection.stamp, task, setup.name, setup.settings, columns)

    def run() -> Result:
        order: dict[str, Any] = {"method": setup.name, "settings": settings, "columns": columns, "download": False}
        with progress_bar() as progress:
            examine = verify if task == "verify" else identify
            return examine(setup.lab, setup.collection.name, items.tray.paths, **order, progress=progress)

    return key, bench.result.get(key, run)


def _mention_other_claims(result: Result, claim: str | None) -> None:
    if claim and (others := sorted({each.label for each in result.questioned} - {tidy(claim)})):
        named = ", ".join(others[:NAMES_SHOWN]) + (" and others" if len(others) > NAMES_SHOWN else "")
        text.notice(f"Items that name their own {result.kind.source_word} are held against it: {named}.")


def _add_example(lab: Lab) -> None:
    """A link to a kind's example makes it on first use."""
    name = Address.read().collection
    kind = next((each for each in working_kinds() if example_name(each) == name), None)
    if kind is None or not lab.may("curator"):
        return
    topic = f"example {kind}"
    if any(each.name == name for each in lab.collections()):
        return
    if not any(job.state != "done" for job in jobs.jobs(lab, topic)):
        jobs.start(lab, "Making the simulated example", topic, "add_example", {"kind": kind})
    watch(lab, topic)
    st.stop()


def _question(lab: Lab, collection: Collection, bench: Bench, *, simulated: bool) -> tuple[Task, str | None]:
    kind = load_kind(collection.kind)
    tasks = [task for task in QUESTIONS if task in kind.tasks]
    task = tasks[0]
    if len(tasks) > 1:
        wording = {each: QUESTIONS[each].format(kind.source_word) for each in tasks}
        task = bench.question.switch("task", "Question", tasks, wording.__getitem__, width="stretch", size="small")
    if task != "verify":
        return task, None
    claims = browsing.labels(lab, collection.name)
    claim = bench.question.choice(
        "claim",
        f"Claimed {kind.source_word}",
        claims,
        claims[0] if simulated else None,
        placeholder="As a table or folder names it",
        help="Choose one, or type the name of a group of them. An item that names its own keeps that.",
        accept_new_options=True,
    )
    return task, claim


def _settings(
    lab: Lab, collection: Collection, bench: Bench, items: Items
) -> tuple[str | None, list[Option], list[Option]]:
    """Draws them. Gives the method, the kind's options and the method's."""
    kind: Kind = load_kind(collection.kind)
    own = [each for each in options_of(collection, kind.default_method)[0] if each.type != "date"]
    # Facts of the case have no default, and stay in sight.
    facts = [each for each in own if each.default is None and not each.validated and not each.choices]
    bench.settings.draw(lab, kind, facts, live="600ms")
    with st.expander("How the files are read", key="reading"):
        items.reading.draw(lab, kind, reading_options(kind))
    with st.expander("Method and settings", key="settings"):
        about = "The first is the default. Validate another before you rely on it."
        method = bench.question.choice("method", "Method", list(kind.methods), kind.default_method, help=about)
        bench.settings.draw(lab, kind, [each for each in own if each not in facts])
        if method is None:
            return None, own, []
        fitted = options_of(collection, method)[1]
        bench.by_method.setdefault(method, Fields()).draw(lab, kind, fitted)
    return method, own, fitted


def _names_no_source(result: Result) -> bool:
    """Nothing was examined, and no item that could be read came with a label."""
    read = [each for each in result.intake.items if isinstance(each, Measurement)] if result.intake else []
    return bool(read) and not result.findings and not any(each.label for each in read)
