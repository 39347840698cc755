"""The lattice method on simulated collections of other sizes, noise, spacing and instruments.

python benchmarks/paper_robustness.py [--seeds 3]
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from exemplar.kinds.base import Examination
from exemplar.kinds.paper.dating.chronicle import chronicle_of
from exemplar.kinds.paper.dating.windows import judge
from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.methods.lattice import Lattice
from exemplar.records import Features, Finding, HeldReferences, Measurement, quiet

FIRST_SEED = 100
SHEETS = 6  # questioned, of each lot


@dataclass(frozen=True)
class Design:
    readings: int = 20
    lots: int = 12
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
    "twice the shrinkage": Design(noise={"spread": 0.006}),
    "floc at fine steps": Design(noise={"floc_power": 1.5}),
    "lots half as far apart": Design(variety=0.5),
    "twin wires": Design(35, sides=2),
    "four mills": Design(10, lots=24, mills=4),
    "scans, 2 a lot": Design(2, reference=simulate_scanned, questioned=simulate_scanned),
    "scans against readings": Design(questioned=simulate_scanned),
    "readings against scans": Design(2, reference=simulate_scanned),
}


def trials(design: Design, seed: int) -> Iterator[tuple[bool, bool, bool, bool]]:
    """For each sheet: its lot is sampled, that lot is first, the verdict is match, its true date is said to predate."""
    rng = np.random.default_rng(seed)
    mills = [{}, *({"weave": rng.uniform(85, 110), "rise": rng.uniform(50, 62)} for _ in range(design.mills - 1))]
    references, questioned, truth = [], [], []
    for lot in range(design.lots * 4 // 3):  # a quarter of the lots are unsampled
        sides = [simulate_fabric(rng, variety=design.variety, **mills[lot % design.mills]) for _ in range(design.sides)]
        source = {"label": str(lot), "manufacturer": str(lot % design.mills), "date": f"{2000 + lot}-06-01"}
        for _ in range(design.readings * (lot < design.lots)):
            features = design.reference(sides[rng.integers(design.sides)], rng, **design.noise)
            references.append(Measurement("", columns=source, features=features))
        for _ in range(SHEETS):
            features = design.questioned(sides[rng.integers(design.sides)], rng, **design.noise)
            questioned.append(Measurement("", features=features))
            truth.append(lot)
    held = HeldReferences(references)
    model = Lattice().fit(held, {}, quiet)
    findings = [each for each in Lattice().examine(model, questioned, held, {}) if isinstance(each, Finding)]
    chronicle = chronicle_of(Examination("lattice", model, {}, held, questioned, findings))
    for lot, sheet, finding in zip(truth, questioned, findings, strict=True):
        histories, sampled = chronicle.histories(sheet, finding)
        predates = judge(histories, f"{2000 + lot}-06-01", sampled=sampled) == "predates"
        yield lot < design.lots, finding.candidates[0].label == str(lot), finding.verdict == "match", predates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds)
    print("| Simulated collection | Right first | Right match | Wrong match | Unsampled matched | Wrong `predates` |")
    print("|---|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        known, right, match, predates = np.array([each for seed in seeds for each in trials(design, seed)]).T
        shares = (right[known], (match & right)[known], (match & ~right)[known], match[~known], predates[known])
        print(f"| {name} | {' | '.join(f'{each.mean():.3f}' for each in shares)} |", flush=True)


if __name__ == "__main__":
    main()
