"""Identify one sheet among many simulated lots, by the index and by an exhaustive search.

python benchmarks/paper_search.py [--lots 10000] [--readings 20] [--trials 300]
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np

from exemplar.evidence.training import Training
from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.fabrics.catalogue import Catalogue, learn_catalogue
from exemplar.kinds.paper.fabrics.weighing import Weighed, weigh, weigh_among
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.records import Measurement


def timed_firsts(search: Iterator[Weighed], catalogue: Catalogue) -> tuple[np.ndarray, float]:
    start = time.process_time()
    firsts = catalogue.patterns.lot[[each.rows[0] for each in search]]
    return firsts, 1000 * (time.process_time() - start) / len(firsts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lots", type=int, default=10_000)
    parser.add_argument("--readings", type=int, default=20, help="of each lot")
    parser.add_argument("--mills", type=int, default=100)
    parser.add_argument("--trials", type=int, default=300)
    options = parser.parse_args()

    rng = np.random.default_rng(0)
    mills = rng.uniform([85, 48], [115, 62], (options.mills, 2))
    habits = mills[np.arange(options.lots) % options.mills]
    fabrics = [simulate_fabric(rng, weave=weave, rise=rise) for weave, rise in habits]
    references = [
        Measurement("", columns={"label": f"{lot:06}"}, features=simulate_sensed(fabric, rng))
        for lot, fabric in enumerate(fabrics)
        for _ in range(options.readings)
    ]
    start = time.perf_counter()  # fitting runs in other processes too
    catalogue = learn_catalogue(Training.of(references))
    print(f"Fitted {len(references):,} readings of {options.lots:,} lots in {time.perf_counter() - start:.1f} s")
    start = time.process_time()
    print(f"Indexed {len(catalogue.index.row):,} marks in {1000 * (time.process_time() - start):.0f} ms")

    every = np.arange(len(catalogue.patterns))[None]
    print("sheet        index ms  exhaustive ms  faster  same first  right first")
    for name, simulate in (("sensor", simulate_sensed), ("scan", simulate_scanned)):
        truth = rng.integers(options.lots, size=options.trials)
        sheets = to_sheets([simulate(fabrics[lot], rng) for lot in truth])
        quick, quick_ms = timed_firsts(weigh(sheets, catalogue), catalogue)
        exhaustive = (next(weigh_among(sheets[[row]], catalogue, every)) for row in range(len(sheets)))
        full, full_ms = timed_firsts(exhaustive, catalogue)
        print(
            f"{name:8} {quick_ms:12.1f} {full_ms:14.1f} {full_ms / quick_ms:7.1f}"
            f" {np.mean(quick == full):11.1%} {np.mean(quick == truth):12.1%}"
        )


if __name__ == "__main__":
    main()
