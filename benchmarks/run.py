"""Time the whole product on freshly simulated inputs, and print Markdown tables. Needs Linux and Chromium.

python benchmarks/run.py [features] [scale] [sessions] [limits] [--seed N]
"""

import argparse
import secrets
import tempfile
from pathlib import Path

import features
import limits
import scale
import sessions
from harness import chromium

PARTS = {part.__name__: part.main for part in (features, scale, sessions, limits)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    given = parser.parse_args()
    print(f"Seed {given.seed}")
    with chromium() as browser:
        for name in given.parts:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[name](Path(folder), browser, given.seed)


if __name__ == "__main__":
    main()
