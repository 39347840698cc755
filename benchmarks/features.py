"""Every feature through the page, the command line and the Python API, beside a baseline, at two sizes."""

import shutil
from pathlib import Path

from harness import EXEMPLAR, App, call, click, heading, row, run, upload
from inputs import write_contract, write_readings, write_signatures
from playwright.sync_api import Browser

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


def main(folder: Path, browser: Browser, seed: int) -> None:
    heading("Feature", "Size", "Page", "Command", "Python", "Baseline", "Which")
    for scale in (1, 10):
        (work := folder / f"features-{scale}").mkdir()
        with App(browser, work / "page") as app:
            _at_scale(work, app, scale, seed + scale)


def _at_scale(work: Path, app: App, scale: int, seed: int) -> None:
    page_home, command_home, python_home = app.home, work / "command", work / "python"
    table, sheets = work / "lots.csv", work / "lots-questioned.csv"
    step, angle = (round(value, 2) for value in write_readings(table, 10 * scale, 20, seed, questioned=10 * scale)[0])
    contract = write_contract(work / "contract.pdf", 4 * scale, seed)
    references, signatures = write_signatures(work, 2 * scale, seed)
    for home in (page_home, command_home, python_home):
        call(
            home,
            f"exemplar.create(lab, 'lots', 'paper'); exemplar.add(lab, 'writers', '{references}', kind='signature')",
        )

    def show(
        feature: str,
        size: str,
        page: object,
        words: list[object],
        statement: str,
        baseline: tuple[str, ...],
        before: str = "",
    ) -> None:
        app.close_pages()
        costs = run(command_home, *EXEMPLAR, *words)[0], call(python_home, statement, before)
        row(
            feature,
            size,
            page,
            *costs,
            call(python_home, *baseline[1:]) if baseline else "",
            baseline[0] if baseline else "",
        )

    readings = f"{200 * scale:,} readings"
    page = app.open("library?collection=lots")
    page.get_by_role("tab", name="Import").click()
    page.get_by_text("All are added, or none").wait_for()
    cost = app.timed(page, lambda: (upload(page, table), click(page, "Add to the collection")), "Added ")
    statement = f"exemplar.add(lab, 'lots', '{table}')"
    show("import", readings, cost, ["add", "lots", table], statement, ("a bare DuckDB load", BARE_LOAD.format(table)))

    page = app.open("look_up?collection=lots")
    page.get_by_role("textbox", name="Step").fill(str(step))
    cost = app.timed(page, lambda: page.get_by_role("textbox", name="Angle").fill(str(angle)), "this mark within")
    statement = f"exemplar.lookup(lab, 'lots', step={step}, angle={angle})"
    set_up = FILTER_SET_UP.format(table=table, step=step, angle=angle)
    words = ["lookup", "lots", "--step", step, "--angle", angle]
    show(
        "look up",
        readings,
        cost,
        words,
        statement,
        ("Polars, from the table", f"{set_up}\n{FILTER}", "import polars"),
        statement,
    )

    page = app.open("examine?collection=lots")
    cost = app.timed(page, lambda: upload(page, sheets), "Save to a case")
    statement = f"exemplar.identify(lab, 'lots', '{sheets}'"
    baseline = ("the paper's forest", f"{statement}, method='forest')")
    show(
        "fit and identify",
        f"{10 * scale} sheets, {readings}",
        cost,
        ["identify", "lots", sheets],
        f"{statement})",
        baseline,
    )

    page = app.open("methods?collection=lots")
    cost = app.timed(page, lambda: click(page, "Validate"), "Right source named first")
    baseline = ("the paper's tree", "exemplar.validate(lab, 'lots', method='tree')")
    show("validate", readings, cost, ["validate", "lots"], "exemplar.validate(lab, 'lots')", baseline)

    page = app.open("examine?collection=writers")
    zipped = Path(shutil.make_archive(str(signatures), "zip", signatures))
    cost = app.timed(page, lambda: upload(page, zipped), "Save to a case")
    statement = f"exemplar.verify(lab, 'writers', '{signatures}'"
    baseline = ("the paper's harris-knn", f"{statement}, method='harris-knn')")
    show(
        "fit and verify",
        f"{4 * scale} signatures, {16 * scale} references",
        cost,
        ["verify", "writers", signatures],
        f"{statement})",
        baseline,
    )

    page = app.open("compare")
    cost = app.timed(page, lambda: upload(page, contract), "Save to a case")
    baseline = ("fft2 and peak_local_max", PEAKS.format(contract))
    show("compare", f"{4 * scale} pages", cost, ["compare", contract], f"exemplar.compare(lab, '{contract}')", baseline)

    for home in (page_home, command_home, python_home):
        call(
            home, f"exemplar.save_to_case(lab, '1', exemplar.identify(lab, 'lots', '{sheets}'), indices=range({scale}))"
        )
    page = app.open("cases")
    cost = app.timed(page, lambda: click(page, "Make the report"), "Download the report")
    show(
        "report",
        f"findings: {scale}",
        cost,
        ["report", "1", work / "a.pdf"],
        f"exemplar.report(lab, '1', '{work}/b.pdf')",
        (),
    )

    page = app.open("upkeep")
    page.get_by_role("tab", name="Check and back up").click()
    cost = app.timed(page, lambda: click(page, "Back up"), "The backup is")
    baseline = ("zipping the closed home", f"import shutil; shutil.make_archive('{work}/c', 'zip', lab.home)")
    show(
        "backup",
        "all of the above",
        cost,
        ["backup", work / "a.zip"],
        f"exemplar.backup(lab, '{work}/b.zip')",
        baseline,
    )
