"""Errors and cost of the signature methods on task folders, and the derivation of the shipped calibration.

    python benchmarks/signature.py score TASK... [--method NAME...] [--references N...]
    python benchmarks/signature.py speed TASK...
    python benchmarks/signature.py calibrate CEDAR_TRAIN HINDI_TRAIN DUTCH_TRAIN [--write]

A task folder holds reference.csv, questioned.csv and truth.csv. Calibrate only on writers who are never scored.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from exemplar.evidence.engine import Answer, engine_for
from exemplar.evidence.ratios.calibration import REFERENCE_COUNTS, calibrate
from exemplar.evidence.ratios.likelihood import cllr, equal_error_rate
from exemplar.evidence.ratios.rounds import by_label
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.methods.harris import METRICS, HarrisKnn
from exemplar.kinds.signature.methods.strokes import Strokes
from exemplar.kinds.signature.reading.writing import is_genuine
from exemplar.options import settle
from exemplar.records import File, Finding, HeldReferences, Measurement, quiet

KIND = Signature()
ORIGIN = (
    "in the public sets CEDAR (Kalera et al. 2004) and SigComp2011 (Liwicki et al. 2011), in Latin script, and "
    "BHSig260 (Pal et al. 2016), in Devanagari"
)


def measured(path: Path, columns: dict[str, str]) -> Measurement:
    given = Measurement(path.name, {"file": File(path.name, path)}, columns)
    return replace(given, features=KIND.describe(given))


def read_task(task: Path, writers: int | None = None) -> tuple[list[Measurement], list[Measurement]]:
    """References, and questioned signatures with the truth in their `genuine` column, which no method reads."""

    def rows(name: str) -> list[dict[str, str]]:
        with (task / f"{name}.csv").open(newline="") as stream:
            return list(csv.DictReader(stream))

    def read(row: dict[str, str], truth: str) -> Measurement:
        columns = {"label": f"{task.name} {row['label']}", "genuine": "yes" if truth == "genuine" else "no"}
        return measured(task / row["file"], columns)

    labels = sorted({row["label"] for row in rows("reference")})[:writers]
    asked = zip(rows("questioned"), rows("truth"), strict=True)
    questioned = [read(row, known["truth"]) for row, known in asked if row["label"] in labels]
    return [read(row, "genuine") for row in rows("reference") if row["label"] in labels], questioned


def examine(
    references: Sequence[Measurement], questioned: Sequence[Measurement], name: str = "strokes"
) -> list[Finding]:
    method = KIND.method(name)
    engine = engine_for(KIND, method, settle((*KIND.options, *method.options), {}))
    fitted = engine.fit(references, quiet, measured=False)
    answers = engine.examine(fitted, "verify", questioned, HeldReferences(references), quiet)
    return [answer.finding for answer in answers if isinstance(answer, Answer)]


def score(task: Path, methods: Sequence[str], counts: Sequence[int]) -> None:
    start = time.process_time()
    references, questioned = read_task(task)
    reading = (time.process_time() - start) / (len(references) + len(questioned))
    genuine = np.array([is_genuine(each) for each in questioned])
    for method in methods:
        for count in counts:
            start = time.process_time()
            findings = examine(
                [each for own in by_label(references).values() for each in own[:count]], questioned, method
            )
            verdicts = np.array([each.verdict for each in findings])
            scores, ratios = (np.array([f.details[name] for f in findings], float) for name in ("score", "log10_lr"))
            rated = ~np.isnan(ratios)
            checks = np.unique([name for each in findings for name in each.checks], return_counts=True)
            print(
                f"{task.name:22} {method:10} references {count}",
                f"eer {equal_error_rate(scores[genuine], scores[~genuine]):.3f}",
                f"forgeries_accepted {(verdicts[~genuine] == 'match').mean():.3f}",
                f"genuine_rejected {(verdicts[genuine] == 'no match').mean():.3f}",
                f"inconclusive {(verdicts == 'inconclusive').mean():.3f}",
                f"cllr {cllr(ratios[genuine & rated], ratios[~genuine & rated]):.3f}",
                f"CPU ms: read {1000 * reading:.0f} examine {1000 * (time.process_time() - start) / len(findings):.0f}",
                "\n    checks:",
                ", ".join(f"{name} {times}" for name, times in zip(*checks, strict=True)),
            )


def speed(task: Path, library: Path | None) -> None:
    """CPU seconds of the commands, with their start."""
    with tempfile.TemporaryDirectory() as home, (task / "questioned.csv").open(newline="") as stream:
        environment = os.environ | {"EXEMPLAR_HOME": home} | ({"PYTHONPATH": str(library)} if library else {})

        def seconds(*arguments: object) -> float:
            before = os.times()
            command = [sys.executable, "-m", "exemplar", *map(str, arguments), "--json"]
            subprocess.run(command, env=environment, check=True, capture_output=True)
            return os.times().children_user + os.times().children_system - before.children_user - before.children_system

        rows = list(csv.DictReader(stream))
        adding = seconds("add", "task", task / "reference.csv", "--kind", "signature")
        every = seconds("verify", "task", task / "questioned.csv")
        one = np.median([seconds("verify", "task", task / row["file"], "--label", row["label"]) for row in rows[:5]])
    print(f"{task.name:22} CPU s: add {adding:.1f}, verify {len(rows)} {every:.1f}, a later one {one:.2f}")


def derive(tasks: Sequence[Path], *, write: bool) -> None:
    signatures = [each for task in tasks for part in read_task(task) for each in part]
    writers = [KIND.enrol(label, own) for label, own in by_label(signatures).items()]
    methods = {f"harris-knn {name}": partial(HarrisKnn().fit, settings={"distance": name, "k": 1}) for name in METRICS}
    shipped = {}
    for name, fit in {"strokes": partial(Strokes().fit, settings={}), **methods}.items():
        found = calibrate(writers, fit, REFERENCE_COUNTS, quiet)
        assert found is not None
        levels = {count: asdict(level) for count, level in found.levels.items()}
        for count, level in levels.items():
            level["scale"] = {key: round(value, 3) for key, value in level["scale"].items()}
            print(name, count, level["scale"])
        shipped[name] = {"origin": ORIGIN, "sources": found.sources, "levels": levels}
    if write:
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in shipped.items())
        Path(str(files("exemplar.kinds.signature.methods") / "shipped.json")).write_text(f"{{\n{lines}\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("score", "speed", "calibrate"))
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--method", nargs="+", default=["strokes"])
    parser.add_argument("--references", type=int, nargs="+", default=[8], help="how many of each writer's to use")
    parser.add_argument("--write", action="store_true", help="replace the shipped calibration")
    parser.add_argument("--library", type=Path, help="the lib folder of another release to time")
    options = parser.parse_args()
    if options.job == "calibrate":
        derive(options.tasks, write=options.write)
        return
    for task in options.tasks:
        if options.job == "score":
            score(task, options.method, options.references)
        else:
            speed(task, options.library)


if __name__ == "__main__":
    main()
