"""The references of one writer: distinct genuine signatures, and known forgeries apart from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from exemplar.kinds.signature.overlay import originals
from exemplar.kinds.signature.writing import Writing, is_genuine
from exemplar.records import Measurement

LEAST_REFERENCES = 3
MOST_REFERENCES = 40  # compared with each other; more add cost and no accuracy


@dataclass(frozen=True)
class Writer:
    label: str
    enrolled: Sequence[Measurement]  # every genuine one
    genuine: Sequence[Measurement]  # those that count: no copies of each other, and at most `MOST_REFERENCES`
    forged: Sequence[Measurement]
    copies: Sequence[tuple[Measurement, Measurement]]  # each with its original
    tracing_gap: float

    @property
    def writings(self) -> tuple[Writing, ...]:
        return tuple(map(Writing.of, self.genuine))


def evenly(measurements: Sequence[Measurement], most: int) -> list[Measurement]:
    places = np.linspace(0, len(measurements) - 1, min(most, len(measurements)))
    return [measurements[round(place)] for place in places]


def writer_of(label: str, measurements: Sequence[Measurement]) -> Writer:
    enrolled = [each for each in measurements if is_genuine(each)]
    used = evenly(enrolled, MOST_REFERENCES)
    first, tracing_gap = originals(tuple(map(Writing.of, used)))
    return Writer(
        label,
        enrolled,
        [each for index, each in enumerate(used) if first[index] == index],
        [each for each in measurements if not is_genuine(each)],
        [(each, used[first[index]]) for index, each in enumerate(used) if first[index] != index],
        tracing_gap,
    )


def by_writer(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    grouped: dict[str, list[Measurement]] = {}
    for each in measurements:
        grouped.setdefault(each.label, []).append(each)
    return grouped
