"""A simulated mill: twelve dated lots, sheets to examine, and a contract with a swapped page."""

import csv
import datetime
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from exemplar.kinds.base import Example
from exemplar.kinds.paper.example.simulate import RANKS, SHOWN, simulate_fabric, simulate_reading, simulate_sheet
from exemplar.kinds.paper.marks import BIN, Floats
from exemplar.kinds.paper.marks.align import Waves, from_waves, to_waves
from exemplar.kinds.paper.scans.simulate import lattice_marks, write_document, write_scan
from exemplar.records import SEED

MILL = "Simulated mill"
FIRST_DATE = datetime.date(2020, 9, 1)
# The fabrics of each lot. One stays for two lots, one returns later, and lot 7 has two sides.
LOTS = ((0,), (1,), (2,), (3,), (3,), (4,), (5, 6), (1,), (7,), (8,), (9,), (10,))
UNSAMPLED = 11
READINGS = 12
SCANNED_LOTS = 4  # the first ones are on a flatbed too, front and back
MARK_COLUMNS = [f"{what}_{rank}" for what in ("step", "angle") for rank in range(1, RANKS + 1)]


def write_example(folder: Path) -> Example:
    rng = np.random.default_rng(SEED)
    fabrics = _distinct_fabrics(rng, UNSAMPLED + 1)
    references = folder / "references"
    references.mkdir(parents=True, exist_ok=True)

    def reading(fabric: int, shown: Floats = SHOWN) -> list[float]:
        return np.concatenate(simulate_reading(fabrics[fabric], rng, shown=shown, floc_power=5)).tolist()

    def laid(marks: Waves) -> Floats:
        return from_waves(simulate_sheet(marks, rng, spread=0.0015) * np.exp(1j * np.radians(rng.uniform(1, 3))))

    def surface(fabric: int, *, back: bool = False) -> Floats:
        """A face shows its fabric's whole lattice, far into the fine steps. The back met another, finer fabric."""
        basis = fabrics[fabric][:2] * (1.3 + 0.02 * fabric if back else 1)
        lattice = to_waves(lattice_marks(*from_waves(basis) * BIN, seed=fabric + UNSAMPLED * back))
        return laid(lattice)

    readings, scans = [], []
    for lot, sides in enumerate(LOTS):
        source = [f"Simulated L{lot + 1:02}", MILL, FIRST_DATE + datetime.timedelta(days=91 * lot)]
        for sheet in range(READINGS):
            readings.append([*source, f"L{lot + 1:02} sheet {sheet + 1}", *reading(sides[sheet % len(sides)])])
        for back, side in enumerate(("front", "back") if lot < SCANNED_LOTS else ()):
            name = f"simulated-L{lot + 1:02}-{side}.jpg"
            write_scan(references / name, surface(sides[0], back=bool(back)), seed=2 * lot + back, reflected=True)
            scans.append([*source, f"L{lot + 1:02} scanned sheet", side, name])
    known = ["label", "manufacturer", "date", "specimen"]
    _write_table(references / "simulated-readings.csv", known + MARK_COLUMNS, readings)
    _write_table(references / "simulated-scans.csv", [*known, "side", "file"], scans)

    questioned = {}
    for caption, name, fabric in (
        ("A simulated sensor reading of lot L10 (November 2022)", "simulated-sheet", LOTS[9][0]),
        ("A simulated reading of a fabric that was used twice", "simulated-returning-fabric", LOTS[1][0]),
        ("A simulated reading from another mill", "simulated-other-mill", UNSAMPLED),
    ):
        questioned[caption] = folder / f"{name}.csv"
        _write_table(questioned[caption], ["specimen", *MARK_COLUMNS], [[name, *reading(fabric, np.ones(len(SHOWN)))]])
    scan = questioned["A simulated flatbed scan of a printed page on lot L03 (March 2021)"] = (
        folder / "simulated-page.jpg"
    )
    write_scan(scan, surface(LOTS[2][0]), seed=20, printed=True, reflected=True)
    contract = folder / "simulated-contract.pdf"
    write_document(contract, [laid(fabrics[LOTS[lot][0]] * BIN) for lot in (2, 2, 9, 2)], seed=30)
    questioned["A simulated contract of 1 April 2021 in transmitted light, with one page on later paper"] = contract
    return Example(references, questioned, {"A simulated contract whose third page was swapped": contract})


def _distinct_fabrics(rng: np.random.Generator, count: int) -> list[Waves]:
    """All but the last are of one mill."""
    fabrics: list[Waves] = []
    while len(fabrics) < count - 1:
        fabric = simulate_fabric(rng, variety=1.5)
        if all(abs(fabric[1] - other[1]) > 1.8 for other in fabrics):
            fabrics.append(fabric)
    return [*fabrics, simulate_fabric(rng, weave=108, rise=51)]


def _write_table(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
