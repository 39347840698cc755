"""The checks that every kind shares: is the item one of the references, and was it measured as they were?"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.engine import Subject
from exemplar.evidence.training import Distinct, Fingerprints, Indices
from exemplar.evidence.wording import listed
from exemplar.records import Measurement, References


@dataclass(frozen=True)
class Register:
    """Of every reference, in content order."""

    ids: Indices
    contents: np.ndarray
    fingerprints: Fingerprints
    instruments: tuple[str, ...]  # empty unless every reference names its own, and that matters

    @classmethod
    def of(cls, distinct: Distinct, subject: Subject) -> "Register":
        references = distinct.references
        instruments = {each.columns.get("instrument", "") for each in references}
        return cls(
            np.array([each.id for each in references]),
            np.array([each.content for each in references], "S"),
            distinct.fingerprints,
            tuple(sorted(instruments)) if all(instruments) and subject.instruments_differ else (),
        )

    def checks(self, questioned: Sequence[Measurement], subject: Subject, references: References) -> list[list[Check]]:
        copied: list[set[int]] = [set() for _ in questioned]
        for row, other in Fingerprints.of([subject.fingerprint(each) for each in questioned]).copies_in(
            self.fingerprints
        ):
            copied[row].add(int(self.ids[other]))
        for row, each in enumerate(questioned):
            if content := each.content.encode():
                start, stop = np.searchsorted(self.contents, content), np.searchsorted(self.contents, content, "right")
                copied[row].update(self.ids[start:stop].tolist())
        wanted = set().union(*copied)
        originals = {each.id: each for each in references.select(ids=wanted)} if wanted else {}
        return [
            [*_copy_checks([originals[number] for number in ids]), *self._instrument_checks(each)]
            for each, ids in zip(questioned, copied, strict=True)
        ]

    def _instrument_checks(self, item: Measurement) -> Iterator[Check]:
        stated = item.columns.get("instrument", "")
        if self.instruments and stated.casefold() not in ("", *map(str.casefold, self.instruments)):
            reason = (
                f"It was measured on another instrument ({stated}) than the references ({listed(self.instruments)}), "
                "which alone can spoil a fit, so nothing is excluded. Measure it as they were, or add references that "
                "were measured on both."
            )
            yield Check("another instrument", reason, bars_exclusion=True)


def unread_checks(labels: Set[str]) -> list[Check]:
    """For the sources of a collection that were not scored."""
    reason = f"No reference of {listed(sorted(labels))} can be read, and it may be from there. Mend or retire them."
    return [Check("source left out", reason, bars_exclusion=True)] if labels else []


def _copy_checks(originals: Sequence[Measurement]) -> Iterator[Check]:
    labels = tuple(sorted({each.label for each in originals}))
    if len(labels) > 1:
        reason = f"It is a copy of a reference that is filed under {listed(labels)}, and one of those is wrong."
        yield Check("filed under two labels", reason, bars_match=True, bars_exclusion=True, sources=labels)
    elif labels:
        reason = (
            f"It is a copy of the reference {min(each.item for each in originals)} of {labels[0]}, so its agreement "
            "with the references is no evidence. Check that the right file was examined."
        )
        yield Check("copy of a reference", reason, bars_exclusion=True, sources=labels)
