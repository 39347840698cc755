"""Time the whole product on freshly simulated inputs, and print Markdown tables. Needs Linux and Chromium.

python benchmarks/run.py [waits] [features] [limits] [sessions] [scale] [--seed N] [--tasks FOLDER] [--earlier LIB]
"""

import argparse
import secrets
import sys
import tempfile
import time
from pathlib import Path

import features
import limits
import scale
import sessions
import waits
from harness import Order, attempt, chromium, failures

PARTS = {part.__name__: part.main for part in (waits, features, limits, sessions, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    parser.add_argument("--tasks", type=Path, help="a folder with the tasks wood-micrographs and signature-dutch")
    parser.add_argument("--earlier", type=Path, help="the lib folder of another release, whose waits are timed too")
    parser.add_argument("--trial", action="store_true", help="the smallest inputs only, to see that it runs")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    print(f"Seed {given.seed}")
    with chromium() as browser:
        for name in given.parts:
            start = time.perf_counter()
            with tempfile.TemporaryDirectory() as folder, attempt(name):
                PARTS[name](Order(Path(folder), browser, given.seed, given.tasks, given.earlier, given.trial))
            print(f"\nThe part {name} took {time.perf_counter() - start:.0f} s.", flush=True)
    sys.exit(f"Failed: {', '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
