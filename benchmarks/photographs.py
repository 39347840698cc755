"""What the wood and rock benchmarks share: a method run without a home, and a table of how its findings came out."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from exemplar.evidence.engine import Answer, engine_for
from exemplar.kinds import load_kind
from exemplar.learning import weights
from exemplar.options import settle
from exemplar.records import File, Finding, HeldReferences, Measurement, quiet

COLUMNS = ("items", "top1", "right match", "wrong match", "no match", "holds", "shortlist")


class Bench:
    def __init__(self, kind: str, method: str | None = None, **settings: Any) -> None:
        self.kind = load_kind(kind)
        self.method = self.kind.method(method or self.kind.default_method)
        self.settings = settle([*self.kind.options, *self.method.options], settings)
        self.engine = engine_for(self.kind, self.method, self.settings)
        for name in self.method.weights(self.settings):
            weights.fetch(name)

    def measure(self, path: Path, **columns: str) -> Measurement:
        file = File(path.name, path)
        each = Measurement(path.name, {"file": file}, columns, content=file.sha256)
        each = replace(each, features=self.kind.describe(each))
        extractor = self.method.extractor(self.settings)
        return replace(each, features={**each.features, **extractor.run(each)}) if extractor else each

    def task(self, folder: Path, table: str) -> list[Measurement]:
        return [self.measure(folder / row.pop("file"), **row) for row in rows(folder / f"{table}.csv")]

    def fit(self, references: Sequence[Measurement]) -> None:
        self.references, self.fitted = HeldReferences(references), self.engine.fit(references, quiet, measured=False)

    def examine(self, questioned: Sequence[Measurement]) -> list[Finding]:
        answers = self.engine.examine(self.fitted, "identify", questioned, self.references, quiet)
        return [each.finding for each in answers if isinstance(each, Answer)]


def rows(table: Path) -> list[dict[str, str]]:
    with table.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def truth_of(task: Path) -> list[str]:
    return [row["truth"] for row in rows(task / "truth.csv")]


def heading(*more: str) -> None:
    print(f"{'':44}", *(f"{each:>12}" for each in (*COLUMNS, *more)))


def report(name: str, findings: Sequence[Finding], truth: Sequence[str], *more: float) -> None:
    pairs, verdicts = list(zip(findings, truth, strict=True)), np.array([each.verdict for each in findings])
    right, match = np.array([each.candidates[0].label == label for each, label in pairs]), verdicts == "match"
    holds, sizes = [label in each.shortlist for each, label in pairs], [len(each.shortlist) for each in findings]
    shares = (right, match & right, match & ~right, verdicts == "no match", holds, sizes, *more)
    print(f"{name:44} {len(pairs):12}", *(f"{np.mean(each):12.3f}" for each in shares), flush=True)
