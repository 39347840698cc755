"""The lattice method on simulated collections of other sizes, noise, spacing and instruments.

python benchmarks/paper_robustness.py [--seeds 5]
"""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from paper_dating import outcomes, print_headings, print_row

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.records import Features, Measurement

FIRST_SEED = 100
SHEETS = 6  # questioned, of each lot


@dataclass(frozen=True)
class Design:
    readings: int = 20
    lots: int = 12  # sampled; as many again are not
    mills: int = 1
    sides: int = 1
    variety: float = 1
    reference: Callable[..., Features] = simulate_sensed
    questioned: Callable[..., Features] = simulate_sensed
    noise: Mapping[str, float] = field(default_factory=dict)


DESIGNS = {
    "35 readings a lot": Design(35),
    "4 readings a lot": Design(4),
    "1 reading a lot": Design(1),
    "3 lots": Design(lots=3),
    "2 lots of 1 reading": Design(1, lots=2),
    "twice the shrinkage": Design(noise={"spread": 0.006}),
    "floc at fine steps": Design(noise={"floc_power": 1.5}),
    "lots half as far apart": Design(variety=0.5),
    "twin wires": Design(35, sides=2),
    "four mills": Design(10, lots=24, mills=4),
    "scans, 2 a lot": Design(2, reference=simulate_scanned, questioned=simulate_scanned),
    "scans against readings": Design(questioned=simulate_scanned),
    "readings against scans": Design(2, reference=simulate_scanned),
}


def simulate(design: Design, seed: int) -> tuple[list[Measurement], list[Measurement]]:
    """References of every second lot of each mill, and sheets of all. A mill makes a lot every four months."""
    rng = np.random.default_rng(seed)
    mills = [{}, *({"weave": rng.uniform(85, 110), "rise": rng.uniform(50, 62)} for _ in range(design.mills - 1))]
    references, sheets = [], []
    for lot in range(2 * design.lots):
        period, mill = divmod(lot, design.mills)
        sides = [simulate_fabric(rng, variety=design.variety, **mills[mill]) for _ in range(design.sides)]
        date = f"{2000 + period // 3}-{1 + 4 * (period % 3):02}-01"
        source = {"label": str(lot), "manufacturer": str(mill), "date": date}
        for made, count, measure in (
            (references, 0 if period % 2 else design.readings, design.reference),
            (sheets, SHEETS, design.questioned),
        ):
            for _ in range(count):
                features = measure(sides[rng.integers(design.sides)], rng, **design.noise)
                made.append(Measurement("", columns=source, features=features))
    return references, sheets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="collections of 12 lots; more of smaller ones")
    seeds = parser.parse_args().seeds
    print_headings("Simulated collection")
    for name, design in DESIGNS.items():
        count = seeds * max(1, 12 // design.lots)
        print_row(name, [outcomes(*simulate(design, FIRST_SEED + number)) for number in range(count)])


if __name__ == "__main__":
    main()
