"""The references of one writer: distinct genuine signatures, and known forgeries apart from them."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from exemplar.evidence.ratios.claims import Enrolment
from exemplar.kinds.signature.overlay import originals
from exemplar.kinds.signature.reading.writing import Writing, is_coarse, is_genuine
from exemplar.records import Measurement

MOST_REFERENCES = 40  # compared with each other; more add cost and no accuracy


@dataclass(frozen=True)
class Writer(Enrolment):
    enrolled: Sequence[Measurement]  # every genuine one
    copies: Sequence[tuple[Measurement, Measurement]]  # each with its original
    unusable: Sequence[Measurement]  # left out, unless the writer has no others
    tracing_gap: float


def writings(measurements: Iterable[Measurement]) -> tuple[Writing, ...]:
    return tuple(map(Writing.of, measurements))


def is_usable(measurement: Measurement) -> bool:
    return not (measurement.features["doubtful"] or is_coarse(measurement))


def in_ink_order(measurements: Iterable[Measurement]) -> list[Measurement]:
    """A shuffle that only the signatures themselves decide."""
    return sorted(measurements, key=lambda each: (zlib.crc32(each.features["ink"].tobytes()), each.item))


def writer_of(label: str, measurements: Sequence[Measurement]) -> Writer:
    ordered = in_ink_order(measurements)
    enrolled = [each for each in ordered if is_genuine(each)]
    used = ([each for each in enrolled if is_usable(each)] or enrolled)[:MOST_REFERENCES]
    first, tracing_gap = originals(writings(used))
    return Writer(
        label,
        [each for index, each in enumerate(used) if first[index] == index],
        [each for each in ordered if is_usable(each) and not is_genuine(each)][:MOST_REFERENCES],
        enrolled,
        [(each, used[first[index]]) for index, each in enumerate(used) if first[index] != index],
        [each for each in ordered if not is_usable(each)],
        tracing_gap,
    )
