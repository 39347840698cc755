"""From genuine signatures and known forgeries to likelihood ratios, for each number of references."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

import numpy as np

from exemplar.kinds.signature.writers import LEAST_REFERENCES, MOST_REFERENCES, Writer, evenly
from exemplar.kinds.signature.writing import Writing
from exemplar.learning.likelihood import Floats, RatioScale, fit_ratios
from exemplar.records import SEED, Progress

REFERENCE_COUNTS = (LEAST_REFERENCES, 5, 8)  # fewer references tell less; beyond the last, scores change little
LEAST_SCORES = 20  # of each class; fewer could not support a ratio that decides anything
LEAST_WRITERS = 3  # for a collection's calibration to hold for writers who had no part in it
ROUNDS = 6

# JSON data: the `writers`, the numbers of `genuine` and `forged` signatures, and `scales` by number of references.
Calibration = Mapping[str, Any]


class Profile(Protocol):
    """What a method makes of a writer's references."""

    own: Floats  # the score of each against the others

    def score(self, questioned: Writing) -> float: ...


def calibrate(
    writers: Sequence[Writer],
    profile: Callable[[tuple[Writing, ...]], Profile],
    counts: Iterable[int],
    progress: Progress,
) -> Calibration | None:
    """Every signature is scored once for each count, against that many others. None where they are too few."""
    usable = [each for each in writers if each.forged and len(each.genuine) > LEAST_REFERENCES]
    forged = [evenly(each.forged, MOST_REFERENCES) for each in usable]
    sizes = {"genuine": sum(len(each.genuine) for each in usable), "forged": sum(map(len, forged))}
    if min(sizes.values()) < LEAST_SCORES:
        return None
    scores: dict[int, tuple[list[float], list[float]]] = {count: ([], []) for count in counts}
    for done, (writer, forgeries) in enumerate(zip(usable, forged, strict=True)):
        progress(done / len(usable), "Calibrating on the known forgeries")
        rng, genuine = np.random.default_rng(SEED), writer.writings
        rounds = min(ROUNDS, len(genuine))
        for turn in range(rounds):
            rest = [genuine[index] for index in rng.permutation(len(genuine)) if index % rounds != turn]
            for count, (true, false) in scores.items():
                known = profile(tuple(rest[:count]))
                true += map(known.score, genuine[turn::rounds])
                false += (known.score(Writing.of(each)) for each in forgeries[turn::rounds])
    scales = {
        str(count): asdict(fit_ratios(np.array(true), np.array(false))) for count, (true, false) in scores.items()
    }
    return {"writers": [each.label for each in usable], **sizes, "scales": scales}


def counted(references: int) -> int:
    """The number of references whose calibration is used for a writer with this many."""
    return max((count for count in REFERENCE_COUNTS if count <= references), default=LEAST_REFERENCES)


@cache
def _shipped() -> Mapping[str, Calibration]:
    return json.loads(files(__package__).joinpath("shipped.json").read_bytes())


def scale_for(own: Calibration | None, name: str, writer: Writer) -> tuple[RatioScale, str]:
    """The collection's own calibration where it holds for this writer, or else the shipped one; and its origin."""
    if own and (len(own["writers"]) >= LEAST_WRITERS or writer.label in own["writers"]):
        used, writers = own, len(own["writers"])
        origin = f"{writers} {'writer' if writers == 1 else 'writers'} in this collection"
    else:
        used = _shipped()[name]
        origin = used["origin"] + ", and not on the known forgeries in this collection" * bool(writer.forged)
    scale = RatioScale(**used["scales"][str(counted(len(writer.genuine)))])
    return scale, f"{used['genuine']:,} genuine signatures and {used['forged']:,} known forgeries of {origin}"
