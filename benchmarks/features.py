"""Every feature through the page, the command line and the Python API, beside a baseline, at two sizes."""

import shutil
import sys
from pathlib import Path

from harness import EXEMPLAR, App, Cost, call, click, heading, row, run, settle, upload
from inputs import write_contract, write_cuttings, write_readings, write_sections, write_signatures, write_spectra
from playwright.sync_api import Browser

import exemplar

BENCHMARKS = Path(__file__).parent
# A bare load checks nothing, keeps no original and indexes nothing.
BARE_LOAD = "import duckdb; duckdb.connect('{0}.db').execute(\"CREATE TABLE t AS FROM '{0}'\").close()"
FILTER_SET_UP = """import polars as pl, numpy as np
wide = pl.read_csv('{table}')
marks = pl.concat(wide.select('label', step=f'step_{{n}}', angle=f'angle_{{n}}') for n in range(1, 11))
marks = marks.select('label', x=pl.col('angle').radians().cos() / pl.col('step'),
    y=pl.col('angle').radians().sin() / pl.col('step'))
x, y = np.cos(np.radians({angle})) / {step}, np.sin(np.radians({angle})) / {step}"""
FILTER = """marks.lazy().with_columns(d=((pl.col('x').abs() - abs(x)) ** 2 + (pl.col('y') - y) ** 2).sqrt()).filter(
    pl.col('d') <= 1.5 / 128).group_by('label').agg(pl.col('d').min()).sort('d').collect().rows()"""
PEAKS = f"""import sys, pypdfium2; sys.path.insert(0, {str(BENCHMARKS)!r})
from paper_scans import baseline
for page in pypdfium2.PdfDocument('{{0}}'):
    next(page.get_objects()).get_bitmap().to_pil().save('{{0}}.tif', dpi=(200, 200)); baseline('{{0}}.tif')"""


CHARTS = """for exhibit in exhibits:
    if hasattr(exhibit.body, 'save'):
        exhibit.body.save('{0}/chart.pdf')"""
# For each kind: the task, its inputs, the usual number of sources, and the paper's method with its settings.
KINDS = {
    "spectrum": ("identify", write_spectra, 5, "svm", {}),
    "wood": ("identify", write_sections, 3, "finetune", {"epochs": 3, "augment": False}),
    "rock": ("identify", write_cuttings, 3, "gabor-l2", {}),
    "signature": ("verify", write_signatures, 2, "harris-knn", {}),
}


class Bench:
    """Three homes with the same contents: for the page, for the command and for Python."""

    def __init__(self, work: Path, app: App) -> None:
        self.work, self.app, self.rows = work, app, []
        self.command_home, self.python_home = work / "command", work / "python"

    def prepare(self, statement: str) -> None:
        for home in (self.app.home, self.command_home, self.python_home):
            call(home, statement)

    def time(
        self, what: tuple[str, str], page: Cost, words: list[object], statement: str, baseline: tuple[str, ...]
    ) -> None:
        """`baseline` is its name, its statement, and perhaps what comes before it, untimed."""
        self.app.close_pages()
        command = run(self.command_home, *EXEMPLAR, *words)[0]
        # Both sides of a look-up have their libraries loaded, since those would be all that is measured.
        ours = call(self.python_home, statement, statement if words[0] == "lookup" else "")
        theirs = call(self.python_home, *baseline[1:])
        self.rows.append((*what, page, command, ours, theirs, baseline[0], f"{theirs.seconds / ours.seconds:.2g}"))
        print(*self.rows[-1], sep=" | ", file=sys.stderr, flush=True)


def main(folder: Path, browser: Browser, seed: int) -> None:
    tables = []
    for scale in (1, 10):
        (work := folder / f"features-{scale}").mkdir()
        with App(browser, work / "page") as app:
            bench = Bench(work, app)
            sheets = _paper(bench, scale, seed + scale)
            for kind in KINDS:
                _other_kind(bench, kind, scale, seed + scale)
            _casework(bench, sheets, scale, seed + scale)
        tables.append(bench.rows)
    heading("Feature", "Size", "Page", "Command", "Python", "Baseline", "Which", "Times as fast")
    for usual, large in zip(*tables, strict=True):
        row(*usual)
        row(*large)


def _paper(bench: Bench, scale: int, seed: int) -> Path:
    app, table, sheets = bench.app, bench.work / "lots.csv", bench.work / "lots-questioned.csv"
    step, angle = (round(value, 2) for value in write_readings(table, 10 * scale, 20, seed, questioned=10 * scale)[0])
    readings = f"{200 * scale:,} readings"
    bench.prepare("exemplar.create(lab, 'lots', 'paper')")

    page = app.open("library?collection=lots")
    page.get_by_role("tab", name="Import").click()
    page.get_by_text("All are added, or none").wait_for()
    settle(page)
    cost = app.timed(page, lambda: (upload(page, table), click(page, "Add to the collection")), "Added ")
    statement, baseline = f"exemplar.add(lab, 'lots', '{table}')", ("a bare DuckDB load", BARE_LOAD.format(table))
    bench.time(("import", readings), cost, ["add", "lots", table], statement, baseline)

    page = app.open("look_up?collection=lots")
    page.get_by_role("textbox", name="Step").fill(str(step))
    cost = app.timed(page, lambda: page.get_by_role("textbox", name="Angle").fill(str(angle)), "this mark within")
    statement = f"exemplar.lookup(lab, 'lots', step={step}, angle={angle})"
    set_up = FILTER_SET_UP.format(table=table, step=step, angle=angle)
    baseline = ("Polars, from the table", f"{set_up}\n{FILTER}", "import polars")
    bench.time(("look up", readings), cost, ["lookup", "lots", "--step", step, "--angle", angle], statement, baseline)

    _examine(bench, ("identify paper", f"{10 * scale} against {200 * scale:,}"), "lots", sheets, "forest", {})

    page = app.open("methods?collection=lots")
    cost = app.timed(page, lambda: click(page, "Validate"), "Right source named first")
    baseline = ("`tree`", "exemplar.validate(lab, 'lots', method='tree')")
    bench.time(("validate", readings), cost, ["validate", "lots"], "exemplar.validate(lab, 'lots')", baseline)
    return sheets


def _other_kind(bench: Bench, kind: str, scale: int, seed: int) -> None:
    task, write, sources, method, settings = KINDS[kind]
    references, questioned = write(bench.work, sources * scale, seed)
    bench.prepare(f"exemplar.add(lab, '{kind}', '{references}', kind='{kind}')")
    if questioned.is_dir():
        questioned = Path(shutil.make_archive(str(bench.work / f"{kind}-questioned"), "zip", questioned))
    lab = exemplar.Lab(bench.python_home)
    size = f"{len(list(exemplar.inspect(lab, questioned, kind=kind)))} against {lab.collection(kind).measurements}"
    _examine(bench, (f"{task} {kind}", size), kind, questioned, method, settings)


def _examine(bench: Bench, what: tuple[str, str], name: str, items: Path, method: str, settings: dict) -> None:
    """The first examination against a collection, so that fitting is included."""
    task, page = what[0].split()[0], bench.app.open(f"examine?collection={name}")
    cost = bench.app.timed(page, lambda: upload(page, items), "Save to a case")
    statement = f"exemplar.{task}(lab, '{name}', '{items}'"
    baseline = (f"`{method}`", f"{statement}, method='{method}', settings={settings})")
    bench.time(what, cost, [task, name, items], f"{statement})", baseline)


def _casework(bench: Bench, sheets: Path, scale: int, seed: int) -> None:
    app, work = bench.app, bench.work
    contract, page = write_contract(work / "contract.pdf", 4 * scale, seed), app.open("compare")
    cost = app.timed(page, lambda: upload(page, contract), "Save to a case")
    statement, baseline = f"exemplar.compare(lab, '{contract}')", ("fft2 and peak_local_max", PEAKS.format(contract))
    bench.time(("compare", f"{4 * scale} pages"), cost, ["compare", contract], statement, baseline)

    result = f"result = exemplar.identify(lab, 'lots', '{sheets}')"
    bench.prepare(f"{result}; exemplar.save_to_case(lab, '1', result, indices=range({scale}))")
    page = app.open("cases")
    cost = app.timed(page, lambda: click(page, "Make the report"), "Download the report")
    drawn = f"{result}; exhibits = [each for n in range({scale}) for each in result.exhibits(n)]"
    statement = f"exemplar.report(lab, '1', '{work}/b.pdf')"
    baseline = ("Altair saving its charts as PDFs", CHARTS.format(work), drawn)
    bench.time(("report", f"findings: {scale}"), cost, ["report", "1", work / "a.pdf"], statement, baseline)

    page = app.open("upkeep")
    page.get_by_role("tab", name="Check and back up").click()
    cost = app.timed(page, lambda: click(page, "Back up"), "The backup is")
    statement = f"exemplar.backup(lab, '{work}/b.zip')"
    without_models = "import shutil; shutil.rmtree(lab.home / 'models')"
    baseline = ("zipping the closed home", f"shutil.make_archive('{work}/c', 'zip', lab.home)", without_models)
    bench.time(("backup", "all of the above"), cost, ["backup", work / "a.zip"], statement, baseline)
