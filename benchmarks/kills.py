"""Kill a process in the middle of its work, again and again, and see that the home is whole each time. Needs Linux.

python benchmarks/kills.py [--kills 1000] [--seed 0]

A kill is a signal that the process does not handle, so like SIGKILL it runs no clean-up. It comes after a random share
of the work's CPU time, which spreads kills evenly whatever else the machine is doing.
"""

import argparse
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import exemplar

WORK = ("add", "edit", "save to a case", "backup", "restore")
HEADINGS = "label,specimen,step_1,step_2,step_3,angle_1,angle_2,angle_3\n"
ROWS = 50  # of an import


class Bench:
    """One home. Only forked processes touch it, since Polars cannot be forked once it has run."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.shelf, self.lab = folder, folder / "shelf", exemplar.Lab(folder / "home")
        self.shelf.mkdir()

    def table(self, number: int, rows: int = ROWS) -> Path:
        lines = (f"L{number},s{number}-{n},1.7,1.8,1.25,{126 + n / 100},51,91\n" for n in range(rows))
        (path := self.folder / "table.csv").write_text(HEADINGS + "".join(lines))
        return path

    def state(self) -> dict:
        lab = self.lab
        assert exemplar.check(lab) == []
        references = exemplar.references(lab, "lots", limit=10**6).rows
        indexed = {row["label"] for row in exemplar.lookup(lab, "lots", step=1.7, angle=126).rows}
        assert indexed == {each.label for each in references}
        cases = exemplar.cases(lab).rows
        return {
            "references": len(references),
            "note": references[0].columns.get("note", ""),
            "findings": sum(len(each.findings) for each in cases),
            "entries": exemplar.history(lab).total,
        }

    def found(self) -> None:
        exemplar.add(self.lab, "lots", self.table(0), kind="paper")
        exemplar.backup(self.lab, self.folder / "first.zip")

    def ready(self, work: str, number: int) -> Callable[[], object]:
        lab = self.lab
        if work == "add":
            return lambda: exemplar.add(lab, "lots", self.table(number))
        if work == "edit":
            return lambda: exemplar.edit(lab, "lots", {1: {"note": str(number)}})
        if work == "backup":
            return lambda: exemplar.backup(lab, self.shelf / "backup.zip")
        if work == "restore":
            return lambda: exemplar.restore(lab, self.folder / "first.zip", force=True)
        result = exemplar.identify(lab, "lee2025", self.table(number, rows=1))
        exemplar.Result.exhibits = lambda *_, **__: []  # drawing would take nearly all the time, and writes nothing
        return lambda: exemplar.save_to_case(lab, "1", result)

    def tidy(self, done: bool, work: str) -> None:
        """A backup is whole or absent, and a restore has kept what it replaced."""
        assert [path.name for path in self.shelf.iterdir()] in ([], ["backup.zip"])
        kept = list((self.lab.home / "backups").glob("*.zip"))
        for path in (*self.shelf.iterdir(), *kept):
            with zipfile.ZipFile(path) as archive:
                assert archive.testzip() is None
            path.unlink()
        assert kept or not (done and work == "restore")
        shutil.rmtree(self.lab.home / "scratch", ignore_errors=True)


def forked(work: Callable[[], object]) -> object:
    """Its result, or None if it was killed."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        try:
            os.write(writer, json.dumps(work()).encode())
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as stream:
        printed = stream.read()
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if status not in (0, -signal.SIGPROF):
        sys.exit(f"A process failed with the status {status}.")
    return json.loads(printed) if status == 0 else None


def attempt(bench: Bench, work: str, number: int, allowed: float) -> float:
    """The CPU time that the work took. It dies after `allowed` seconds of that, unless that is 0."""
    run, start = bench.ready(work, number), time.process_time()
    signal.setitimer(signal.ITIMER_PROF, allowed)
    run()
    signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def outcome(work: str, number: int, before: dict, first: dict) -> dict:
    """The state after the whole work."""
    if work == "backup":
        return before
    if work == "restore":
        return first | {"entries": first["entries"] + 1}
    changes = {
        "add": {"references": before["references"] + ROWS},
        "edit": {"note": str(number)},
        "save to a case": {"findings": before["findings"] + 1},
    }
    return before | changes[work] | {"entries": before["entries"] + 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in exemplar.__all__:  # imported once, for every forked process
        getattr(exemplar, name)
    rng, counts, seconds = random.Random(given.seed), Counter(), {}
    with tempfile.TemporaryDirectory() as folder:
        bench, number, kills = Bench(Path(folder)), 0, 0
        forked(bench.found)
        first = state = forked(bench.state)
        while kills < given.kills:
            number, work = number + 1, WORK[kills % len(WORK)]
            # The first of each runs to its end, to time it. Later kills lean to the end, where the writing is.
            allowed = seconds[work] * rng.triangular(0.01, 1.1, 1) if work in seconds else 0
            took = forked(lambda: attempt(bench, work, number, allowed))  # noqa: B023 (called at once)
            before, whole = state, outcome(work, number, state, first)
            state = forked(bench.state)
            assert state == whole or (took is None and state == before), (work, before, state)
            done = (bench.shelf / "backup.zip").exists() if work == "backup" else state != before
            bench.tidy(done, work)
            if took is None:
                kills += 1
                counts[work, done] += 1
            else:
                seconds[work] = took
    print("| Killed in | Kills | Nothing had changed | All had changed |\n|---|---|---|---|")
    for work in WORK:
        print(f"| {work} | {counts[work, False] + counts[work, True]} | {counts[work, False]} | {counts[work, True]} |")
    print(f"After each of {kills:,} kills, `check` passed and nothing was lost or half done.")


if __name__ == "__main__":
    main()
