"""The longest waits, by the clock, in this release and in an earlier one."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import lookup
import polars as pl
import polars.selectors as cs
from harness import (
    EXEMPLAR,
    App,
    Cost,
    Order,
    attempt,
    call,
    click,
    heading,
    read,
    row,
    run,
    type_mark,
    typical,
    upload,
)
from inputs import write_late_lot, write_readings

REPEATS = 3

Rows = Iterator[tuple[str, object]]


@dataclass(frozen=True)
class Home:
    """A home, and the release that works in it."""

    path: Path
    library: Path | None

    def run(self, *words: object) -> tuple[Cost, str]:
        return run(self.path, *EXEMPLAR, *words, library=self.library)

    def time(self, *words: object) -> Cost:
        return self.run(*words)[0]

    def empty(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.run("list")


def main(order: Order) -> None:
    heading("Wait", "Release", "Takes")
    releases = {"this": None} | ({"earlier": order.earlier} if order.earlier else {})
    real = [_wood, _signatures] if order.tasks else []
    for wait in (_import, _added_lot, *real, _review):
        for release, library in releases.items():
            with attempt(f"{wait.__name__}, {release}"):
                (home := Home(order.folder / "home", library)).empty()
                for name, cost in wait(order, home):
                    row(name, release, cost)
    if order.tasks:
        with attempt("wood on the page"):
            _wood_on_the_page(order)
    print()
    _million(order)


def _lots(order: Order, lots: int) -> tuple[Path, int]:
    """A table of 20 readings a lot, written once for all waits, and its number of lots."""
    lots //= 100 if order.trial else 1
    if not (table := order.folder / f"{lots}.csv").exists():
        write_readings(table, lots, 20, order.seed, questioned=1)
    return table, lots


def _task(order: Order, name: str) -> tuple[Path, list[dict[str, str]]]:
    """A copy of a task folder, and its questioned rows."""
    assert order.tasks
    if not (task := order.folder / name).exists():
        shutil.copytree(order.tasks / name, task)
        for table in (task / "reference.csv", task / "questioned.csv") if order.trial else ():
            rows = pl.read_csv(table, infer_schema=False)
            rows.sort(cs.by_name("label", "file", require_all=False)).head(12).write_csv(table)
    return task, pl.read_csv(task / "questioned.csv", infer_schema=False).to_dicts()


def _import(order: Order, home: Home) -> Rows:
    for table, lots in (_lots(order, 1000), _lots(order, 10_000)):
        costs = []
        for _ in range(REPEATS):
            home.empty()
            costs.append(home.time("add", "lots", table, "--kind", "paper"))
        yield f"import {20 * lots:,} rows", typical(costs)


def _added_lot(order: Order, home: Home) -> Rows:
    table, lots = _lots(order, 5000)

    def identify() -> tuple[Cost, dict[str, object]]:
        cost, printed = home.run("identify", "lots", table.with_stem(f"{table.stem}-questioned"), "--json")
        return cost, json.loads(printed) | {"provenance": None}

    home.run("add", "lots", table, "--kind", "paper")
    yield f"the first finding among {lots:,} lots", identify()[0]
    yield "a later one", typical(identify()[0] for _ in range(REPEATS))
    home.run("add", "lots", write_late_lot(order.folder / "late.csv", order.seed))
    cost, updated = identify()
    yield "the first after one lot is added", cost
    if not home.library:
        shutil.rmtree(home.path / "models")
        yield "it is the finding that a full refit gives", updated == identify()[1]


def _review(order: Order, home: Home) -> Rows:
    table, lots = _lots(order, 10_000)
    home.run("add", "lots", table, "--kind", "paper")
    yield f"review {20 * lots:,} readings", call(home.path, "exemplar.review(lab, 'lots')", library=home.library)


def _wood(order: Order, home: Home) -> Rows:
    task, questioned = _task(order, "wood-micrographs")
    yield "import the wood references", home.time("add", "wood", task / "reference.csv", "--kind", "wood")
    first, *later = (home.time("identify", "wood", task / each["file"]) for each in questioned[: 1 + REPEATS])
    yield "the first wood finding, by command", first
    yield "a later one", typical(later)


def _signatures(order: Order, home: Home) -> Rows:
    task, questioned = _task(order, "signature-dutch")
    yield "import the reference signatures", home.time("add", "writers", task / "reference.csv", "--kind", "signature")
    yield f"verify {len(questioned)} signatures", home.time("verify", "writers", task / "questioned.csv")
    later = (home.time("verify", "writers", task / e["file"], "--label", e["label"]) for e in questioned[:REPEATS])
    yield "a later one", typical(later)


def _wood_on_the_page(order: Order) -> None:
    """The import is followed by a job that describes and fits. The examiner comes when that has ended."""
    task, questioned = _task(order, "wood-micrographs")
    with ZipFile(archive := order.folder / "references.zip", "w") as references:
        for name in ("reference.csv", *pl.read_csv(task / "reference.csv")["file"]):
            references.write(task / name, name)
    call(home := order.folder / "page", "exemplar.create(lab, 'wood', 'wood')")
    with App(order.browser, home) as app:
        page = app.open("library?collection=wood&tab=import")
        upload(page, archive)
        read(page, "New references")
        row(
            "import the wood references on the page",
            "this",
            app.timed(page, lambda: click(page, "Add to the collection"), "Added "),
        )
        row("describe and fit them in the background", "this", app.timed(page, app.wait_for_jobs, "Added "))
        for name, each in zip(("the first wood finding on the page", "a later one"), questioned, strict=False):
            app.close_pages()
            page = app.open("examine?collection=wood")
            row(name, "this", app.timed(page, partial(upload, page, task / each["file"]), "Save to a case"))


def _million(order: Order) -> None:
    (folder := order.folder / "million").mkdir()
    lookup.measure(folder, 20 if order.trial else 10_000, order.seed)
    marks = json.loads((folder / "marks.json").read_text())
    with App(order.browser, folder / "home") as app:
        costs = []
        for mark in marks[: 2 + REPEATS]:
            costs.append(type_mark(app, "lots", *mark)[0])
            app.close_pages()
        row("on the page, the first", "", costs[0])
        row("on the page, the second", "", costs[1])
        row("on the page, each later one", "", typical(costs[2:]))
        words = ["lookup", "lots", "--step", marks[0][0], "--angle", marks[0][1]]
        row("by command, while the app holds the marks", "", Home(app.home, None).time(*words))
