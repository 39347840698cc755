"""A national collection's size: large imports of images, and each screen among 200,000 readings and 20,000 images."""

from pathlib import Path
from statistics import median

from harness import EXEMPLAR, IDLE, App, Cost, Order, attempt, heading, read, row, run, type_mark, upload
from inputs import write_pictures, write_readings, write_scans
from playwright.sync_api import Page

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


def main(order: Order) -> None:
    heading("Check", "Large", "Small", "Ratio")
    folder, seed, part = order.folder, order.seed, 100 if order.trial else 1
    small, large = folder / "small", folder / "large"

    def compare(check: str, cost: Cost, against: Cost) -> None:
        row(check, cost, against, f"{cost.seconds / against.seconds:.2f}")

    def add(home: Path, name: str, path: Path, kind: str) -> Cost:
        return run(home, *EXEMPLAR, "add", name, path, "--kind", kind)[0]

    marks = {}
    for home, lots in ((large, 10_000 // part), (small, 10)):
        marks[home] = write_readings(home.with_suffix(".csv"), lots, 20, seed, questioned=1)[0]
        add(home, "lots", home.with_suffix(".csv"), "paper")
        run(home, *EXEMPLAR, "identify", "lots", f"{home}-questioned.csv")
    for name, kind, write, count in (("scans", "paper", write_scans, 300), ("images", "wood", write_pictures, 20_000)):
        with attempt(name):
            many, few = count // part, max(count // part // 10, 1)
            cost = add(large, name, write(folder / f"many {name}", many, seed), kind)
            against = add(small, name, write(folder / f"few {name}", few, seed), kind)
            compare(f"import {many:,} {name}, and {few:,}", cost, against)
    usual = _reruns(order, small, marks[small])
    for name, cost in _reruns(order, large, marks[large]).items():
        compare(f"rerun of {name}", cost, usual[name])


def _reruns(order: Order, home: Path, mark: tuple[float, float]) -> dict[str, Cost]:
    costs = {}
    with App(order.browser, home) as app:

        def time(name: str, page: Page, words: str = "") -> None:
            read(page, words)
            page.wait_for_timeout(1000)
            page.wait_for_function(IDLE)
            costs[name] = Cost(median(page.wait_for_timeout(200) or page.evaluate(RERUN) for _ in range(5)))
            app.close_pages()

        time("Home", app.open(""))
        time("Look up", type_mark(app, "lots", *mark)[1])
        page = app.open("examine?collection=lots")
        upload(page, Path(f"{home}-questioned.csv"))
        time("Examine, with a finding", page, "Save to a case")
        time("Methods", app.open("methods?collection=lots"))
        time("Library, references", app.open("library?collection=lots"))
        time("Library, sources", app.open("library?collection=lots&tab=sources"))
        page = app.open("library?collection=images")
        page.get_by_text("Gallery").click()
        time("Library, gallery of images", page)
    return costs
