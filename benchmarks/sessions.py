"""Ten browser sessions examine while a curator imports and the command line adds."""

import os
import subprocess
import time
from pathlib import Path

from harness import EXEMPLAR, App, Order, click, heading, row, upload
from inputs import write_readings

import exemplar

SESSIONS, ROUNDS, COMMANDS = 10, 3, 5
FAULTS = ("encountered an error", "went wrong", "Could not be", "held the database", "stopped unexpectedly")


def main(order: Order) -> None:
    folder, sessions = order.folder, 2 if order.trial else SESSIONS
    lab, table = exemplar.Lab(folder / "sessions"), folder / "sessions.csv"
    write_readings(table, 60, 20, order.seed)
    head, *rows = table.read_text().splitlines()

    def part(name: str, some: list[str]) -> Path:
        (folder / name).write_text("\n".join([head, *some]))
        return folder / name

    exemplar.add(lab, "lots", part("first.csv", rows[:400]), kind="paper")
    adds = [[*EXEMPLAR, "add", "lots", str(part(f"add-{n}.csv", rows[700 + 100 * n :][:100]))] for n in range(COMMANDS)]
    with App(order.browser, lab.home) as app:
        pages = [app.open("examine?collection=lots") for _ in range(sessions)]
        curator = app.open("library?collection=lots&tab=import")
        upload(curator, part("curated.csv", rows[400:700]))
        start, strangers = time.perf_counter(), 0
        click(curator, "Add to the collection")
        commands = [
            subprocess.Popen(add, env=os.environ | {"EXEMPLAR_HOME": str(lab.home)}, stdout=subprocess.DEVNULL)
            for add in adds
        ]
        for turn in range(ROUNDS):
            for number, page in enumerate(pages):
                # Every session's file has one name, as a sensor's exports would.
                own = rows[number * 20 + turn].rpartition(",")[0] + f",private-{number}-{turn}"
                sheet = {"name": "sheet.csv", "mimeType": "text/csv", "buffer": f"{head}\n{own}".encode()}
                page.locator("input[type=file]").first.set_input_files(sheet)
            for number, page in enumerate(pages):
                words = f"private-{number}-{turn}"
                page.wait_for_function("words => document.body.textContent.includes(words)", arg=words)
                text = page.locator("body").text_content() or ""
                strangers += sum(f"private-{other}-" in text for other in range(sessions) if other != number)
        curator.get_by_text("Added 300").wait_for()
        errors = sum(each.wait() != 0 for each in commands)
        errors += sum(fault in page.locator("body").inner_text() for page in [*pages, curator] for fault in FAULTS)
        seconds = time.perf_counter() - start
    lost = len(rows) - lab.collection("lots").measurements + len(exemplar.check(lab))
    heading("Sessions", "Errors", "Lost writes", "Another's upload seen", "Time")
    row(
        f"{sessions} examining {ROUNDS} times, a curator, {COMMANDS} commands",
        errors,
        lost,
        strangers,
        f"{seconds:.0f} s",
    )
