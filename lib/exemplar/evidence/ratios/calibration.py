"""From the scores of held-out true and false items to likelihood ratios, for each number of references."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exemplar.evidence.ratios.claims import LEAST_REFERENCES, LEAST_SCORES, Enrolment, Profile
from exemplar.evidence.ratios.likelihood import RatioScale, fit_ratios
from exemplar.evidence.training import Floats, Indices, numbered
from exemplar.records import Measurement, Progress

REFERENCE_COUNTS = (LEAST_REFERENCES, 5, 8)  # fewer references tell less; beyond the last, scores change little
LEAST_SOURCES = 3  # for a collection's calibration to hold for sources that had no part in it
ROUNDS = 6  # in which a source's references are held out
FOLDS = 10  # in which the scale itself is tested
STEPS = 10  # to a power of ten, in a tally of ratios


@dataclass(frozen=True)
class Level:
    """For one number of references: the scale, and tallies of the log10 ratios, in `STEPS`, of held-out claims."""

    scale: RatioScale
    true: Mapping[int, int]
    false: Mapping[int, int]


@dataclass(frozen=True)
class Calibration:
    sources: int
    levels: Mapping[int, Level]
    origin: str = ""  # of a shipped one, such as "in the public set X"
    labels: tuple[str, ...] = ()  # of a collection's own

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Calibration":
        def level(each: Mapping[str, Any]) -> Level:
            true, false = ({int(step): count for step, count in each[side].items()} for side in ("true", "false"))
            return Level(RatioScale(**each["scale"]), true, false)

        return cls(data["sources"], {int(count): level(each) for count, each in data["levels"].items()}, data["origin"])

    def covers(self, label: str) -> bool:
        return self.sources >= LEAST_SOURCES or label in self.labels


def level_for(references: int) -> int:
    """The number of references whose calibration is used for a source with this many."""
    return max((count for count in REFERENCE_COUNTS if count <= references), default=LEAST_REFERENCES)


def calibrate(
    enrolments: Sequence[Enrolment], fit: Callable[[Enrolment], Profile], counts: Iterable[int], progress: Progress
) -> Calibration | None:
    """Every item is scored once for each count, against that many references. None where they are too few."""
    usable = [each for each in enrolments if each.false and len(each.known) > LEAST_REFERENCES]
    if min(sum(len(each.known) for each in usable), sum(len(each.false) for each in usable)) < LEAST_SCORES:
        return None
    rows: dict[int, list[tuple[float, bool, int]]] = {count: [] for count in counts}
    for done, source in enumerate(usable):
        progress(done / len(usable), "Calibrating")
        for turn, (rest, true, false) in enumerate(_rounds(source)):
            fold = (done if len(usable) >= FOLDS else done * ROUNDS + turn) % FOLDS
            for count, scored in rows.items():
                profile = fit(Enrolment(source.label, rest[:count], ()))
                scored += [(profile.score(each), side is true, fold) for side in (true, false) for each in side]
    levels = {count: _level(*map(np.array, zip(*scored, strict=True))) for count, scored in rows.items()}
    return Calibration(len(usable), levels, labels=tuple(each.label for each in usable))


def _rounds(source: Enrolment) -> Iterator[tuple[list[Measurement], list[Measurement], Sequence[Measurement]]]:
    """References, and the true and false items to score against them. Specimens go whole where enough remain."""
    known = source.known
    turns = numbered(each.specimen or row for row, each in enumerate(known)) % ROUNDS
    if len(known) - np.bincount(turns).max() < LEAST_REFERENCES:
        turns = np.arange(len(known)) % ROUNDS
    count = int(turns.max()) + 1
    for turn in range(count):
        # Each round starts at another reference, so that the first few do not always stand for the source.
        order = np.roll(np.arange(len(known)), -turn * len(known) // count).tolist()
        rest, true = ([known[row] for row in order if (turns[row] == turn) == out] for out in (False, True))
        yield rest, true, source.false[turn::count]


def _level(scores: Floats, true: np.ndarray, folds: Indices) -> Level:
    def scale(among: np.ndarray) -> RatioScale:
        return fit_ratios(scores[among & true], scores[among & ~true])

    ratios = np.zeros(len(scores))
    for fold in np.unique(folds):
        ratios[folds == fold] = scale(folds != fold).log10_lr(scores[folds == fold])
    steps = np.trunc(np.round(ratios * STEPS, 2)).astype(int)
    tallies = (dict(sorted(Counter(steps[side].tolist()).items())) for side in (true, ~true))
    return Level(scale(np.ones_like(true)), *tallies)
