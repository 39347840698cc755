"""Held-out answers: a method is fitted without some references and then asked about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer, Engine
from exemplar.kinds.base import Examination, Kind, Method
from exemplar.learning.cores import in_processes
from exemplar.learning.splits import Indices, folds, specimen_groups
from exemplar.learning.stages import stage
from exemplar.options import Settings
from exemplar.records import SEED, Finding, HeldReferences, Measurement, Progress, References, Trial, quiet

SOURCE_ROUNDS = 4  # each leaves out a quarter of the sources
SINGLE_SPLIT_FOLDS = 7  # one fold in seven is about 15%
MOST_TESTED = 2000  # a round; more would narrow the intervals by little
FEWEST_SIDE_BY_SIDE = 100  # references; fewer are done before the processes have started


def hold_out(
    kind: Kind,
    method: Method,
    references: References,
    settings: Settings,
    progress: Progress,
    *,
    concluded: bool = True,
    side_by_side: bool = False,
) -> tuple[str, list[Trial]]:
    """Whole specimens are held out, and then whole sources, whose items no method should match.

    Findings are `concluded` only for a kind that assesses what it adds. Rounds run `side_by_side`, in processes, for
    methods that use one core.
    """
    measurements = references.select()
    labels = np.array([each.label for each in measurements])
    groups, split = specimen_groups(measurements)
    rounds = folds(labels, groups, method.folds) if method.folds > 1 else folds(labels, groups, SINGLE_SPLIT_FOLDS)[:1]
    if not rounds:
        raise InputError(
            f"validation needs a {kind.source_word} with at least two measurements, so that one can be held out"
        )
    rng = np.random.default_rng(SEED)
    sources = rng.permutation(np.unique(labels))
    if method.folds > 1 and len(sources) > 2:
        for left_out in np.array_split(sources, min(SOURCE_ROUNDS, len(sources))):
            out = np.isin(labels, left_out)
            rounds.append((np.flatnonzero(~out), np.flatnonzero(out)))

    def pick(indices: Indices) -> list[Measurement]:
        return [measurements[index] for index in indices]

    def heard(done: int) -> Progress:
        return stage(progress, done, len(rounds), f"Round {done + 1} of {len(rounds)}. ")

    pairs = [(pick(train), pick(np.sort(rng.permutation(test)[:MOST_TESTED]))) for train, test in rounds]
    work = partial(_answers, kind, method, settings, concluded)
    if side_by_side and len(measurements) >= FEWEST_SIDE_BY_SIDE:
        answers = in_processes(partial(work, quiet), pairs, len(pairs))
    else:
        answers = (work(heard(number), *pair) for number, pair in enumerate(pairs))
    trials = []
    for number, (training, tested) in enumerate(pairs):
        heard(number)(0, "")
        known = {each.label for each in training}
        for each, finding in zip(tested, next(answers), strict=True):
            trials.append(Trial(each, each.label if each.label in known else None, finding))
    next(answers, None)  # lets the pool see that its work is done
    return split, trials


def _answers(
    kind: Kind,
    method: Method,
    settings: Settings,
    concluded: bool,
    progress: Progress,
    kept: Sequence[Measurement],
    tested: Sequence[Measurement],
) -> Sequence[Finding]:
    training = HeldReferences(kept)
    hidden = {"label", "specimen", *(option.name for option in kind.source_columns)}
    questioned = [replace(each, columns={k: v for k, v in each.columns.items() if k not in hidden}) for each in tested]
    model = method.fit(training, settings, progress)
    # An item that the method declines counts against it.
    findings = [
        answer if isinstance(answer, Finding) else Finding(each.item, "inconclusive", answer.cause)
        for each, answer in zip(questioned, method.examine(model, questioned, training, settings), strict=True)
    ]
    if not concluded:
        return findings
    name = next((name for name in kind.methods if kind.methods[name].endswith(f":{type(method).__name__}")), "")
    return kind.conclude(Examination(name, model, settings, training, questioned, findings))


@dataclass(frozen=True)
class OldFitted:
    model: Any


class Old(Engine[Any, OldFitted]):
    """Runs a method that is not on the engine yet."""

    def fit(self, references, progress, *, measured=True, earlier=None):
        return OldFitted(self.method.fit(HeldReferences(references), self.settings, progress))

    def examine(self, fitted, task, questioned, references, progress=quiet):
        done = self.method.examine(fitted.model, questioned, references, self.settings)
        rows = [row for row, each in enumerate(done) if isinstance(each, Finding)]
        asked = [questioned[row] for row in rows]
        name = next(name for name, path in self.subject.methods.items() if path.endswith(type(self.method).__name__))
        examination = Examination(name, fitted.model, self.settings, references, asked, [done[row] for row in rows])
        for row, finding in zip(rows, self.subject.conclude(examination) if rows else [], strict=True):
            done[row] = Answer(finding, [questioned[row]], fitted.model)
        return done

    weigh = pool = rounds = trials = figures = None
