"""Which references a validation holds out, and the false claims that stand in where none is known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from exemplar.errors import InputError
from exemplar.evidence.ratios.claims import LEAST_REFERENCES, Claims
from exemplar.evidence.rounds import Round, folds
from exemplar.evidence.training import Training, in_content_order, numbered
from exemplar.records import Measurement

MOST_TESTED = 3000  # items, taken source by source; more would narrow the intervals by little


@dataclass(frozen=True)
class _Named(Training):
    name: str

    @cached_property
    def split(self) -> str:
        return self.name


def by_label(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    """In content order, so neither names nor the order of rows decide anything."""
    grouped: dict[str, list[Measurement]] = {}
    for each in in_content_order(measurements):
        grouped.setdefault(each.label, []).append(each)
    return grouped


def claim_rounds(references: Sequence[Measurement], subject: Claims, count: int) -> tuple[Training, list[Round]]:
    """Copies count once. Sources with known false items come first, as they tell the most."""
    chosen: list[Measurement] = []
    largest = 0
    for label, own in sorted(by_label(references).items(), key=lambda pair: all(map(subject.is_true, pair[1]))):
        if len(chosen) < MOST_TESTED and len((source := subject.enrol(label, own)).known) >= LEAST_REFERENCES:
            chosen += [*source.known, *source.false]
            largest = max(largest, len(source.known))
    if largest <= LEAST_REFERENCES:
        raise InputError(
            f"validation needs a {subject.source_word} with at least {LEAST_REFERENCES + 1} distinct "
            f"{subject.words.true} on different specimens, so that one can be held out"
        )
    training = Training.of(chosen)
    # False items are dealt as one class, so that a source's only one is tested too.
    rounds = folds(numbered(subject.is_true(each) and each.label for each in chosen), training.groups, count)
    if all(map(subject.is_true, chosen)) and len(training.labels) > 1:
        name = f"{training.split}, with {subject.words.stand_ins} as the false claims"
        training = _Named(chosen, training.labels, training.y, training.specimens, name)
    return training, rounds


def stand_in_claims(tested: Sequence[Measurement], labels: Sequence[str]) -> Iterator[Measurement]:
    """Each item, claimed for one of the other sources in turn."""
    for turn, each in enumerate(tested):
        if others := [label for label in labels if label != each.label]:
            yield replace(each, columns={**each.columns, "label": others[turn % len(others)]})
