"""The promised rates on a task's small collections, for claims, and under a shuffle of the references.

python benchmarks/promises.py TASK... [--method NAME] [--draws N]
"""

import argparse
import csv
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import exemplar
from exemplar.evidence.engine import Answer
from exemplar.lab.examine.fitting import Setup
from exemplar.records import SEED, Finding, HeldReferences, Measurement, Task, quiet


def examine(
    setup: Setup, references: Sequence[Measurement], questioned: Sequence[Measurement], task: Task = "identify"
) -> list[Finding]:
    fitted = setup.fitting_engine.fit(references, quiet, measured=False)
    answers = setup.engine.examine(fitted, task, questioned, HeldReferences(references), quiet)
    return [each.finding if isinstance(each, Answer) else Finding("", "inconclusive", "") for each in answers]


def rates(findings: Sequence[Finding], truth: Sequence[str]) -> str:
    """An empty truth is an item of no known source."""
    pairs, known = list(zip(findings, truth, strict=True)), np.array(truth) != ""
    right = np.array([[each.label for each in found.candidates[:1]] == [label] for found, label in pairs])
    verdicts = np.array([each.verdict for each in findings])
    shares = {
        "top1": right[known],
        "right_match": (right & (verdicts == "match"))[known],
        "wrong_match": ~right & (verdicts == "match"),
        "unknown_match": verdicts[~known] == "match",
        "wrongly_excluded": verdicts[known] == "no match",
        "shortlist_holds": np.array([label in found.shortlist for found, label in pairs])[known],
    }
    return "  ".join(f"{name} {flags.mean():.3f}" for name, flags in shares.items() if len(flags))


def report(setup: Setup, questioned: Sequence[Measurement], truth: Sequence[str], draws: int) -> None:
    references, rng = setup.references.select(), np.random.default_rng(SEED)
    labels, whole = sorted(setup.references.sources), examine(setup, references, questioned)
    print(f"  all sources     {rates(whole, truth)}")
    for sizes in ((2, 3, 4), (6, 7, 8)):
        findings, answers = list[Finding](), list[str]()
        for draw in range(draws if len(labels) > sizes[0] else 0):
            chosen = rng.permutation(labels)[: sizes[draw % len(sizes)]].tolist()
            findings += examine(setup, [each for each in references if each.label in chosen], questioned)
            answers += [label if label in chosen else "" for label in truth]
        if findings:
            print(f"  {sizes[0]} to {sizes[-1]} sources  {rates(findings, answers)}")

    shuffled = examine(setup, [references[row] for row in rng.permutation(len(references))], questioned)
    print(f"  shuffled        {sum(a != b for a, b in zip(whole, shuffled, strict=True))} findings changed")

    known = [(each, label) for each, label in zip(questioned, truth, strict=True) if label]
    false = [str(rng.choice([other for other in labels if other != label])) for _, label in known]
    for name, claims in (("true", [label for _, label in known]), ("false", false)):
        pairs = zip(known, claims, strict=True)
        claimed = [replace(each, columns={**each.columns, "label": claim}) for (each, _), claim in pairs]
        verdicts = np.array([each.verdict for each in examine(setup, references, claimed, "verify")])
        shares = f"supported {np.mean(verdicts == 'match'):.3f}  excluded {np.mean(verdicts == 'no match'):.3f}"
        print(f"  {name + ' claims':16}{shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--method")
    parser.add_argument("--draws", type=int, default=30, help="random collections of each range of sizes")
    given = parser.parse_args()
    for task in given.tasks:
        with tempfile.TemporaryDirectory() as home, (task / "truth.csv").open(newline="") as stream:
            lab = exemplar.Lab(home)
            exemplar.add(lab, "task", task / "reference.csv", kind=(task / "kind").read_text().strip())
            result = exemplar.identify(lab, "task", task / "questioned.csv", method=given.method)
            print(task.name, flush=True)
            truth = [row["truth"] for row in csv.DictReader(stream)]
            report(Setup(lab, lab.collection("task"), given.method), result.questioned, truth, given.draws)


if __name__ == "__main__":
    main()
