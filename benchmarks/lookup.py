"""Look up marks among a million simulated readings as the page does, against a Polars filter on a table in memory.

python benchmarks/lookup.py [--lots 10000] [--seed 0] [--keep FOLDER]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from inputs import write_readings

import exemplar

READINGS = 100  # of a lot
RADIUS = 1.5 / 128  # the default tolerance, in cycles a millimetre


def timed(work: Callable[[float, float], list], mark: list[float]) -> tuple[float, float]:
    """Milliseconds of CPU and of the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    work(*mark)
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - clock)


def measure(folder: Path, lots: int, seed: int) -> None:
    table, listed, home = folder / "readings.csv", folder / "marks.json", folder / "home"
    if not listed.exists():
        marks = write_readings(table, lots, READINGS, seed)
        exemplar.add(exemplar.Lab(home), "lots", table, kind="paper")
        listed.write_text(json.dumps(marks))
    marks, wide = json.loads(listed.read_text()), pl.read_csv(table)
    long = pl.concat(wide.select("label", step=f"step_{n}", angle=f"angle_{n}") for n in range(1, 11))
    turn = pl.col("angle").radians()
    points = long.select("label", x=turn.cos() / pl.col("step"), y=turn.sin() / pl.col("step"))

    def filtered(step: float, angle: float) -> list:
        x, y = np.cos(np.radians(angle)) / step, np.sin(np.radians(angle)) / step
        near = points.lazy().with_columns(d=((pl.col("x").abs() - abs(x)) ** 2 + (pl.col("y") - y) ** 2).sqrt())
        return near.filter(pl.col("d") <= RADIUS).group_by("label").agg(pl.col("d").min()).sort("d").collect().rows()

    def looked_up(step: float, angle: float) -> list:
        return exemplar.lookup(exemplar.Lab(home), "lots", step=step, angle=angle).rows  # each run has a new Lab

    print("| Look-up | CPU (ms) | Clock (ms) |\n|---|---|---|")
    for name, work, some in (
        ("the first", looked_up, marks[:1]),
        ("the second, which loads the marks", looked_up, marks[1:2]),
        ("each later one", looked_up, marks[2:]),
        ("a Polars filter", filtered, marks[2:]),
    ):
        cpu, clock = map(median, zip(*(timed(work, mark) for mark in some), strict=True))
        print(f"| {name} | {cpu:.1f} | {clock:.1f} |")
    assert all({row["label"] for row in looked_up(*mark)} == {row[0] for row in filtered(*mark)} for mark in marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lots", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which the inputs stay for the next run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(given.keep or Path(folder), given.lots, given.seed)


if __name__ == "__main__":
    main()
