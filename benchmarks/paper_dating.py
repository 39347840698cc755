"""What dating tells a court, on a task of dated sensor readings: sheets laid askew, and lots that were not sampled.

python benchmarks/paper_dating.py TASK
"""

import argparse
import csv
import datetime
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from exemplar.evidence.engine import Answer, engine_for
from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.marks import to_points, to_steps
from exemplar.options import settle
from exemplar.records import SEED, File, Finding, HeldReferences, Measurement, quiet

BACKDATED = datetime.timedelta(days=365)
DRAWS = 10


def examine(references: Sequence[Measurement], questioned: Sequence[Measurement]) -> list[Finding]:
    kind = Paper()
    engine = engine_for(kind, kind.method("lattice"), settle(kind.options, {}))
    fitted = engine.fit(references, quiet, measured=False)
    answers = engine.examine(fitted, "identify", questioned, HeldReferences(references), quiet)
    return [each.finding for each in answers if isinstance(each, Answer)]


def outcomes(references: Sequence[Measurement], sheets: Sequence[Measurement]) -> dict[str, list[bool]]:
    """The sheets carry their true `label` and `date`, which the method never sees."""
    sampled, first = {each.label for each in references}, min(each.columns["date"] for each in references)
    found: dict[str, list[bool]] = {name: [] for name in HEADINGS}
    for sheet, finding in zip(sheets, examine(references, [replace(each, columns={}) for each in sheets]), strict=True):
        date, early, window = sheet.columns["date"], finding.details["too_early"], finding.details["window"]
        backdated = (datetime.date.fromisoformat(date) - BACKDATED).isoformat()
        accused, caught = (bool(early and early["from"] <= day < early["before"]) for day in (date, backdated))
        if window:
            found["Window holds"].append(any((p["opens"] or date) <= date <= (p["closes"] or date) for p in window))
        if sheet.label not in sampled:
            found["Unsampled matched"].append(finding.verdict == "match")
            found["False predates, unsampled"].append(accused)
            continue
        right = finding.candidates[0].label == sheet.label
        found["Right first"].append(right)
        found["Right match"].append(right and finding.verdict == "match")
        found["Wrong match"].append(not right and finding.verdict == "match")
        found["Excluded"].append(finding.verdict == "no match")
        found["False predates, sampled"].append(accused)
        found["Backdating found"] += [caught] if backdated >= first else []
    return found


HEADINGS = (
    *("Right first", "Right match", "Wrong match", "Excluded", "Unsampled matched", "Window holds"),
    *("False predates, sampled", "False predates, unsampled", "Backdating found"),
)


def print_headings(first: str) -> None:
    print(f"| {first} | {' | '.join(HEADINGS)} |\n{'|---' * (len(HEADINGS) + 1)}|")


def print_row(name: str, draws: Sequence[dict[str, list[bool]]]) -> None:
    columns = ([flag for draw in draws for flag in draw[heading]] for heading in HEADINGS)
    print(f"| {name} | {' | '.join(f'{np.mean(each):.3f}' if each else '' for each in columns)} |", flush=True)


def turned(reading: Measurement, degrees: float) -> Measurement:
    steps, angles = to_steps(reading.features["points"])
    return reading.measured({"points": to_points(steps, angles + degrees)})


def read(path: Path) -> list[Measurement]:
    rows = Paper().read(Measurement(path.name, {"file": File(path.name, path)}))
    return [each for each in rows if isinstance(each, Measurement)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", type=Path)
    task, rng = parser.parse_args().task, np.random.default_rng(SEED)
    references = read(task / "reference.csv")
    dates = {each.label: each.columns["date"] for each in references}
    with (task / "truth.csv").open(newline="") as stream:
        pairs = zip(read(task / "questioned.csv"), (row["truth"] for row in csv.DictReader(stream)), strict=True)
        sheets = [replace(each, columns={"label": lot, "date": dates[lot]}) for each, lot in pairs if lot]
    labels = sorted(dates, key=dates.__getitem__)

    def of(lots: Sequence[str], most: int | None = None) -> list[Measurement]:
        own = ([each for each in references if each.label == lot] for lot in lots)
        return [each[row] for each in own for row in rng.permutation(len(each))[:most]]

    print_headings("References and sheets")
    print_row("as they are", [outcomes(references, sheets)])
    turns = (-3, -2, -1, 1, 2, 3)
    print_row("sheets turned by 1 to 3°", [outcomes(references, [turned(m, turn) for m in sheets]) for turn in turns])
    askew = ([turned(each, rng.uniform(-3, 3)) for each in part] for part in (references, sheets))
    print_row("all turned at random, up to 3°", [outcomes(*askew)])
    print_row("every second lot", [outcomes(of(labels[start::2]), sheets) for start in (0, 1)])
    for name, count, most in (
        ("half the lots, at random", len(labels) // 2, None),
        ("half the lots, one reading each", len(labels) // 2, 1),
        ("two lots, one reading each", 2, 1),
    ):
        print_row(name, [outcomes(of(rng.permutation(labels)[:count].tolist(), most), sheets) for _ in range(DRAWS)])


if __name__ == "__main__":
    main()
