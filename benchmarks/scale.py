"""A national collection's size: a million readings, and twenty thousand images."""

import sys
from pathlib import Path
from statistics import median

from features import FILTER, FILTER_SET_UP
from harness import EXEMPLAR, IDLE, App, Cost, heading, row, run, typical, watched
from inputs import write_pictures, write_readings, write_scans
from playwright.sync_api import Browser, Page

import exemplar

# Times a rerun inside the page, from the key press until Streamlit has run the script and drawn its result.
RERUN = """() => new Promise(resolve => {
    const app = document.querySelector('[data-testid=stApp]'), start = performance.now();
    new MutationObserver((_, watcher) => {
        if (app.getAttribute('data-test-script-state') == 'notRunning') {
            watcher.disconnect();
            resolve((performance.now() - start) / 1000);
        }
    }).observe(app, {attributeFilter: ['data-test-script-state']});
    document.activeElement.blur();
    for (const type of ['keydown', 'keyup'])
        document.body.dispatchEvent(new KeyboardEvent(type, {key: 'r', code: 'KeyR', keyCode: 82, bubbles: true}));
})"""


def main(folder: Path, browser: Browser, seed: int) -> None:
    heading("Check", "Measured", "Against", "Ratio")
    small, large = folder / "small", folder / "large"
    for kind in ("paper", "wood"):
        run(small, *EXEMPLAR, "example", kind)

    def compare(check: str, cost: Cost, against: Cost, which: str) -> None:
        row(check, cost, f"{which}: {against}", f"{cost.seconds / against.seconds:.2f}")

    def add(home: Path, name: str, path: Path, kind: str) -> Cost:
        return run(home, *EXEMPLAR, "add", name, path, "--kind", kind)[0]

    run(folder / "tenth", *EXEMPLAR, "list")
    write_readings(folder / "20k.csv", 1000, 20, seed)
    marks = write_readings(folder / "200k.csv", 10_000, 20, seed, questioned=1)
    tenth = add(folder / "tenth", "lots", folder / "20k.csv", "paper")
    compare("import 200,000 rows", add(large, "lots", folder / "200k.csv", "paper"), tenth, "20,000")
    tenth = add(folder / "tenth", "scans", write_scans(folder / "30", 30, seed), "paper")
    compare(
        "import 300 scans",
        add(folder / "tenth", "more", write_scans(folder / "300", 300, seed + 30), "paper"),
        tenth,
        "30",
    )
    tenth = add(folder / "tenth", "wood", write_pictures(folder / "2k", 2000, seed), "wood")
    compare(
        "import 20,000 small images",
        add(large, "wood", write_pictures(folder / "20k", 20_000, seed + 1), "wood"),
        tenth,
        "2,000",
    )

    def process(home: Path, *command: object) -> Cost:
        return Cost(median(run(home, *command)[0].seconds for _ in range(11)))

    step, angle = marks[0]
    few = process(small, *EXEMPLAR, "lookup", "lee2025", "--step", 1.6, "--angle", 132.5)
    compare(
        "`exemplar lookup` on lee2025",
        few,
        process(small, sys.executable, "-c", "import duckdb, polars"),
        "importing DuckDB and Polars",
    )
    many = process(large, *EXEMPLAR, "lookup", "lots", "--step", step, "--angle", angle)
    compare("`exemplar lookup` on 200,000 readings", many, few, "lee2025")
    row(
        "first `exemplar identify` among 10,000 lots",
        run(large, *EXEMPLAR, "identify", "lots", folder / "200k-questioned.csv")[0],
        "",
        "",
    )
    row("each later one", run(large, *EXEMPLAR, "identify", "lots", folder / "200k-questioned.csv")[0], "", "")

    usual = _reruns(browser, small, "simulated-paper", "simulated-wood", (1.6, 132.5), folder / "200k-questioned.csv")
    for name, cost in _reruns(browser, large, "lots", "wood", marks[0], folder / "200k-questioned.csv").items():
        compare(f"rerun of {name}", cost, usual[name], "the example")

    table, lab = folder / "1m.csv", exemplar.Lab(folder / "million")
    marks = write_readings(table, 10_000, 100, seed)
    row("import 1,000,000 rows", add(lab.home, "lots", table, "paper"), "", "")
    alone, second, later, filtered = side_by_side(lab, table, marks)
    compare("look-up among them on an open connection: the first", alone, filtered, "a Polars filter in memory")
    row("the second, which loads the marks", second, "", "")
    compare("each later one", later, filtered, "the same filter")


def side_by_side(lab: exemplar.Lab, table: Path, marks: list[tuple[float, float]]) -> list[Cost]:
    """Medians over the marks. Each is looked up once in a burst, so that no answer is a repeat."""
    held: dict[str, object] = {}
    exec(FILTER_SET_UP.format(table=table, step=1, angle=0), held)
    alone, burst, filtered, found = [], [], [], []

    def look_up(step: float, angle: float) -> float:
        return watched(lambda: found.append(exemplar.lookup(lab, "lots", step=step, angle=angle).rows)).seconds

    for mark in marks:
        with lab.database.connect():
            alone.append(look_up(*mark))
    with lab.database.connect():
        for step, angle in marks:
            burst.append(look_up(step, angle))
            exec(FILTER_SET_UP.format(table=table, step=step, angle=angle).splitlines()[-1], held)
            assert {each["label"] for each in found[-1]} == {label for label, _ in eval(FILTER, held)} != set()
            found.clear()  # neither side keeps its results
            filtered.append(typical(lambda: eval(FILTER, held), 3).seconds)
    return [Cost(median(each)) for each in (alone, burst[1:2], burst[2:], filtered)]


def _reruns(
    browser: Browser, home: Path, paper: str, wood: str, mark: tuple[float, float], sheet: Path
) -> dict[str, Cost]:
    costs = {}
    with App(browser, home) as app:

        def time(name: str, page: Page, words: str = "") -> None:
            if words:
                page.get_by_text(words).first.wait_for()
            page.wait_for_timeout(1500)
            page.wait_for_function(IDLE)
            costs[name] = Cost(median(page.wait_for_timeout(300) or page.evaluate(RERUN) for _ in range(9)))

        time("Home", app.open(""))
        page = app.open(f"look_up?collection={paper}")
        page.get_by_role("textbox", name="Step").fill(f"{mark[0]:.2f}")
        page.get_by_role("textbox", name="Angle").fill(f"{mark[1]:.1f}")
        time("Look up", page, "Step and angle map")
        page = app.open(f"examine?collection={paper}")
        page.locator("input[type=file]").first.set_input_files(sheet)
        time("Examine, with a finding", page, "What produced this finding")
        time("Methods", app.open(f"methods?collection={paper}"))
        app.close_pages()
        page = app.open(f"library?collection={paper}")
        time("Library, references", page)
        page.get_by_role("tab", name="Sources").click()
        time("Library, sources", page, "Tick one to")
        page = app.open(f"library?collection={wood}")
        page.get_by_text("Gallery").click()
        time("Library, gallery of images", page, "18. ")
    return costs
