"""Every feature through the page, the command line and Python, at two sizes, then alternatives and floors."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import polars as pl
from harness import EXEMPLAR, App, Cost, Order, attempt, call, click, heading, read, row, run, settle, type_mark, upload
from inputs import (
    write_contract,
    write_cuttings,
    write_late_lot,
    write_readings,
    write_sections,
    write_signatures,
    write_spectra,
)
from playwright.sync_api import Page

import exemplar
from exemplar.kinds import load_kind
from exemplar.lab.library.browsing import labels

BARE_LOAD = "import duckdb; duckdb.connect('{0}.db').execute(\"CREATE TABLE t AS FROM '{0}'\").close()"
READY_TO_ISSUE = """exemplar.set_profile(lab, name='Laboratory', address='1 High Street')
item = exemplar.CaseItem('Q1', 'Sheets', condition='Loose', received='2026-12-01')
exemplar.describe_case(lab, '1', customer='Court', examiner='Examiner', opinion='As found.', items=[item])
exemplar.sign_off(lab, '1', reviewer='Reviewer')"""
SIZES = (1, 10)  # questioned items, and findings in the case


def _write_lots(folder: Path, lots: int, seed: int) -> tuple[Path, Path]:
    write_readings(folder / "lots.csv", lots, 20, seed, questioned=lots)
    return folder / "lots.csv", folder / "lots-questioned.csv"


@dataclass(frozen=True)
class Trade:
    """A kind's inputs, and the published method that a user could pick in place of the default."""

    write: Callable[[Path, int, int], tuple[Path, Path]]
    sources: tuple[int, int]  # at each size
    alternative: str
    settings: dict[str, object] = field(default_factory=dict)


KINDS = {
    "paper": Trade(_write_lots, (10, 100), "forest"),
    "spectrum": Trade(write_spectra, (5, 50), "svm"),
    "wood": Trade(write_sections, (3, 12), "finetune", {"epochs": 1, "augment": False}),
    "rock": Trade(write_cuttings, (3, 12), "gabor-l2"),
    "signature": Trade(write_signatures, (2, 20), "harris-knn"),
}


class Bench:
    """Three homes with the same contents: for the page, for the command and for Python."""

    def __init__(self, work: Path, app: App, size: int, seed: int) -> None:
        self.work, self.app, self.size, self.seed = work, app, size, seed
        self.command_home, self.python_home = work / "command", work / "python"
        self.floors: list[tuple[object, ...]] = []

    def prepare(self, statement: str) -> None:
        for home in (self.app.home, self.command_home, self.python_home):
            call(home, statement)

    def time(self, name: str, size: str, on_page: Callable[[], Cost], words: Sequence[object], statement: str) -> Cost:
        """Prints the row, and gives Python's cost. Review alone has no command."""
        page = command = python = Cost(0)
        with attempt(f"{name} on the page"):
            page = on_page()
        self.app.close_pages()
        self.app.wait_for_jobs()
        with attempt(name):
            statuses = (0, 1) if "recall" in words else (0,)  # 1 says that an answer would change
            command = run(self.command_home, *EXEMPLAR, *words, statuses=statuses)[0] if words else command
            python = call(self.python_home, statement)
        row(name, size, *(cost if cost.seconds else "" for cost in (page, command, python)))
        return python

    def pressed(self, address: str, button: str, words: str, file: Path | None = None) -> Callable[[], Cost]:
        """On the page at this address, from a button until these words. `file` is uploaded first."""

        def work() -> Cost:
            page = self.app.open(address)
            if file:
                upload(page, file)
                read(page, button)
                settle(page)
            return self.app.timed(page, partial(click, page, button), words)

        return work

    def examined(self, address: str, items: Path, ask: Callable[[Page], None] | None = None) -> Callable[[], Cost]:
        """On the page at this address, from an upload until its answer."""

        def work() -> Cost:
            page = self.app.open(address)
            if ask:
                ask(page)
            return self.app.timed(page, partial(upload, page, items), "Save to a case")

        return work


def main(order: Order) -> None:
    for step, size in enumerate(SIZES[:1] if order.trial else SIZES):
        (work := order.folder / f"size-{size}").mkdir()
        heading("First finding", "Size", "Default", "Alternative", "Which")
        questioned = {}
        for kind in KINDS:
            with attempt(kind):
                questioned[kind] = _first_finding(work, kind, step, order.seed + size)
        for way in ("page", "command"):
            shutil.copytree(work / "python", work / way)
        heading("Feature", "Size", "Page", "Command", "Python")
        with App(order.browser, work / "page") as app:
            bench = Bench(work, app, size, order.seed + size)
            for kind, items in questioned.items():
                with attempt(kind):
                    _examine(bench, kind, items)
            for group in (_compare, _casework, _library):
                with attempt(group.__name__):
                    group(bench, questioned)
        heading("Feature", "Size", "Python", "Floor", "Which")
        for floor in bench.floors:
            row(*floor)


def _first_finding(work: Path, kind: str, step: int, seed: int) -> Path:
    """With the fitting, by the default method and by the alternative, each in a home that has only imported."""
    trade, home, task = KINDS[kind], work / "python", "verify" if kind == "signature" else "identify"
    references, every = trade.write(work, trade.sources[step], seed)
    items = _some(every, SIZES[step])
    call(home, f"exemplar.add(lab, '{kind}', '{references}', kind='{kind}')")
    shutil.copytree(home, other := work / f"alternative-{kind}")
    statement = f"exemplar.{task}(lab, '{kind}', '{items}'"
    default, alternative = call(home, f"{statement})"), ""
    if not (step and trade.alternative == "finetune"):  # that takes minutes
        alternative = call(other, f"{statement}, method='{trade.alternative}', settings={trade.settings})")
    size = f"{SIZES[step]} against {exemplar.Lab(home).collection(kind).measurements:,}"
    row(f"{task} {kind}", size, default, alternative, f"`{trade.alternative}`")
    return items


def _some(items: Path, count: int) -> Path:
    """One file with the first few rows of a table, or the first few images of a folder."""
    if items.is_file():
        pl.read_csv(items).head(count).write_csv(some := items.with_stem(f"{items.stem}-{count}"))
        return some
    with ZipFile(some := items.with_name(f"{items.name}-{count}.zip"), "w") as archive:
        for image in sorted(items.rglob("*.png"))[:count]:
            archive.write(image, image.relative_to(items))
    return some


def _examine(bench: Bench, kind: str, items: Path) -> None:
    lab, address, tasks = exemplar.Lab(bench.python_home), f"examine?collection={kind}", load_kind(kind).tasks
    size, label = f"{bench.size} against {lab.collection(kind).measurements:,}", labels(lab, kind)[0]

    def claim(page: Page) -> None:
        if "identify" in tasks:
            page.get_by_text("Is the claim true?").click()
        page.get_by_role("combobox", name=f"Claimed {load_kind(kind).source_word}").click()
        page.get_by_role("option").first.click()
        settle(page)

    if "identify" in tasks:
        statement = f"exemplar.identify(lab, '{kind}', '{items}')"
        bench.time(f"identify {kind}", size, bench.examined(address, items), ["identify", kind, items], statement)
    if "verify" in tasks:
        words = ["verify", kind, items, "--label", label]
        statement = f"exemplar.verify(lab, '{kind}', '{items}', label='{label}')"
        bench.time(f"verify {kind}", size, bench.examined(address, items, claim), words, statement)


def _compare(bench: Bench, questioned: dict[str, Path]) -> None:
    work, count = bench.work, max(bench.size, 2)
    for kind, size, items in (
        ("paper", f"{4 * bench.size} pages", write_contract(work / "contract.pdf", 4 * bench.size, bench.seed)),
        ("spectrum", f"{count} spectra", _some(work / "spectra-questioned.csv", count)),
        ("signature", f"{count} signatures", _some(work / "questioned", count)),
    ):
        on_page, statement = (
            bench.examined(f"compare?kind={kind}", items),
            f"exemplar.compare(lab, '{items}', kind='{kind}')",
        )
        bench.time(f"compare {kind}", size, on_page, ["compare", items, "--kind", kind], statement)


def _casework(bench: Bench, questioned: dict[str, Path]) -> None:
    work, size, address = bench.work, f"findings: {bench.size}", "cases?case=1&tab=review"
    result = f"result = exemplar.identify(lab, 'paper', '{questioned['paper']}')"
    saved = f"{result}\nfor number in '12': exemplar.save_to_case(lab, number, result)"
    bench.prepare(f"{saved}\n{READY_TO_ISSUE}")

    on_page = bench.pressed(address, "Make the draft", "Download the draft")
    bench.time("report", size, on_page, ["report", 1, work / "a.pdf"], f"exemplar.report(lab, '1', '{work}/b.pdf')")

    on_page = bench.pressed(address, "Issue the report", "Download report")
    bench.time("issue", size, on_page, ["issue", 1], "exemplar.issue_report(lab, '1')")

    on_page = bench.pressed(address, "Make the case's file", "Download the case's file")
    statement = f"exemplar.pack_case(lab, '1', '{work}/case.zip')"
    bench.time("pack a case", size, on_page, ["pack", "--case", 1, work / "case-a.zip"], statement)

    bench.prepare(f"exemplar.add(lab, 'paper', '{write_late_lot(work / 'late.csv', bench.seed)}')")
    on_page = bench.pressed("cases?case=2", "Examine again", "Examined again")
    bench.time("recall, with the refit", size, on_page, ["recall", "--case", 2], "exemplar.recall(lab, case='2')")


def _library(bench: Bench, questioned: dict[str, Path]) -> None:
    work, lots = bench.work, 10 * bench.size
    size, table, theirs = f"{20 * lots:,} readings", work / "new.csv", work / "theirs.csv"
    step, angle = (round(value, 2) for value in write_readings(table, lots, 20, bench.seed + 100)[0])
    bench.prepare("exemplar.create(lab, 'new', 'paper')")
    on_page = bench.pressed("library?collection=new&tab=import", "Add to the collection", "Added ", table)
    cost = bench.time("import", size, on_page, ["add", "new", table], f"exemplar.add(lab, 'new', '{table}')")
    bench.floors.append(("import", size, cost, call(bench.python_home, BARE_LOAD.format(table)), "a bare DuckDB load"))

    words = ["lookup", "new", "--step", step, "--angle", angle]
    statement = f"exemplar.lookup(lab, 'new', step={step}, angle={angle})"
    bench.time("look up", size, lambda: type_mark(bench.app, "new", step, angle)[0], words, statement)

    on_page = bench.pressed("methods?collection=paper", "Validate", "Every validation")
    bench.time(
        "validate", f"{20 * (lots + 1):,} readings", on_page, ["validate", "paper"], "exemplar.validate(lab, 'paper')"
    )

    on_page = bench.pressed("library?collection=new&tab=review", "Review the collection", "to look at")
    bench.time("review", size, on_page, [], "exemplar.review(lab, 'new')")

    write_readings(theirs, lots, 20, bench.seed + 200)
    packing = f"exemplar.pack_collection(lab, 'theirs', '{(packed := work / 'theirs.zip')}')"
    call(work / "theirs", packing, f"exemplar.add(lab, 'theirs', '{theirs}', kind='paper')")
    on_page = bench.pressed("library?tab=new", "Open it", "It has arrived whole", packed)
    bench.time("unpack a collection", size, on_page, ["unpack", packed], f"exemplar.unpack(lab, '{packed}')")

    on_page = bench.pressed("upkeep?tab=backups", "Back up", "The backup is")
    bench.time(
        "back up", "all of the above", on_page, ["backup", work / "a.zip"], f"exemplar.backup(lab, '{work}/b.zip')"
    )
