"""Clocks, a memory watch, and the app in a real browser on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from exemplar import Lab
from exemplar.lab.jobs import jobs

PATIENCE_SECONDS = float(os.environ.get("BENCHMARK_PATIENCE", 60))  # for a page; raise it on a slow machine
EXEMPLAR = [sys.executable, "-m", "exemplar"]
IDLE = "() => document.querySelector('[data-testid=stApp]')?.getAttribute('data-test-script-state') == 'notRunning'"

failures: list[str] = []


@dataclass(frozen=True)
class Order:
    """What a part of the benchmark is given."""

    folder: Path  # its own, and empty
    browser: Browser
    seed: int
    tasks: Path | None  # holds task folders of real data
    earlier: Path | None  # the lib folder of another release
    trial: bool  # the smallest inputs, to see that it runs


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0

    def __str__(self) -> str:
        took = f"{self.seconds:.1f} s" if self.seconds >= 0.999 else f"{1000 * self.seconds:.3g} ms"
        return f"{took}, {self.megabytes:.0f} MB" if self.megabytes else took


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


@contextmanager
def attempt(name: str) -> Iterator[None]:
    """A row that fails says so, and the run goes on."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        failures.append(name)
        row(name, f"failed: {type(error).__name__}")


def typical(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*map(astuple, costs), strict=True)))


def watched(work: Callable[[], object], pid: int | None = None) -> Cost:
    """Wall time, and the peak resident memory of a process and its children."""
    peak, done = [0], threading.Event()

    def sample() -> None:
        while True:
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                peak.append(sum(each.memory_info().rss for each in [parent, *parent.children(True)]))
            if done.wait(0.1):
                return

    if pid:
        threading.Thread(target=sample, daemon=True).start()
    start = time.perf_counter()
    try:
        work()
    finally:
        done.set()
    return Cost(time.perf_counter() - start, max(peak) / 1e6)


def run(home: Path, *command: object, statuses: Container[int] = (0,), library: Path | None = None) -> tuple[Cost, str]:
    """A whole process, with what it printed. `library` is the lib folder of another release."""
    process = subprocess.Popen(
        list(map(str, command)),
        env=os.environ | {"EXEMPLAR_HOME": str(home)} | ({"PYTHONPATH": str(library)} if library else {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    printed = []
    cost = watched(lambda: printed.append(process.communicate()[0]), process.pid)
    assert process.returncode in statuses, printed
    return cost, printed[0]


def call(home: Path, statement: str, before: str = "", library: Path | None = None) -> Cost:
    """A statement alone, in a new Python that has `exemplar` and `lab`; the memory is the whole process's."""
    set_up = ["import time, exemplar", "lab = exemplar.Lab()", before, "start = time.perf_counter()"]
    script = "\n".join([*set_up, statement, "print(time.perf_counter() - start)"])
    cost, printed = run(home, sys.executable, "-c", script, library=library)
    return Cost(float(printed.split()[-1]), cost.megabytes)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules, "--no-proxy-server"])


class App:
    """The app on a home, for as long as a `with` block lasts."""

    def __init__(self, browser: Browser, home: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.browser, self.home, self._pages = browser, home, []

    def __enter__(self) -> "App":
        command = [*EXEMPLAR, "serve", "--port", str(self.port), "--no-browser"]
        self.server = subprocess.Popen(
            command,
            env=os.environ | {"EXEMPLAR_HOME": str(self.home)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while self.server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                break
            time.sleep(0.1)
        return self

    def __exit__(self, *fault: object) -> None:
        self.close_pages()
        self.server.terminate()
        self.server.wait()

    def open(self, address: str) -> Page:
        page = self.browser.new_page(viewport={"width": 1280, "height": 1000})
        self._pages.append(page)
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.goto(f"http://127.0.0.1:{self.port}/{address}")
        page.get_by_test_id("stMain").get_by_test_id("stElementContainer").locator("visible=true").first.wait_for()
        settle(page)
        return page

    def close_pages(self) -> None:
        while self._pages:
            self._pages.pop().close()

    def wait_for_jobs(self) -> None:
        while any(job.state == "running" for job in jobs.everyones(Lab(self.home))):
            time.sleep(0.1)

    def timed(self, page: Page, act: Callable[[], object], words: str) -> Cost:
        """From the user's action until the page shows these words."""

        def work() -> None:
            act()
            read(page, words)

        return watched(work, self.server.pid)


def settle(page: Page) -> None:
    """Widgets load after the run has ended, and an uploader can drop a file that it gets as it appears."""
    page.wait_for_function(IDLE)
    page.locator("[data-testid=stSkeleton]").first.wait_for(state="detached")
    page.wait_for_timeout(600)


def read(page: Page, words: str) -> None:
    page.wait_for_function("words => document.body.innerText.includes(words)", arg=words, polling=50)


def upload(page: Page, path: Path) -> None:
    page.locator("input[type=file]").first.set_input_files(path)


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def type_mark(app: App, collection: str, step: float, angle: float) -> tuple[Cost, Page]:
    """A look-up on the page, from its last key to its answer."""
    page = app.open(f"look_up?collection={collection}")
    page.get_by_role("textbox", name="Step").fill(f"{step:.2f}")
    read(page, "as well")
    page.wait_for_function(IDLE)
    box = page.get_by_role("textbox", name="Angle")
    return app.timed(page, lambda: box.fill(f"{angle:.1f}"), "this mark within"), page
