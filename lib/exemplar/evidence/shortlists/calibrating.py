"""From a collection to a model, its limits and their measured error."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.engine import Subject
from exemplar.evidence.rates import Rates
from exemplar.evidence.rounds import Round, source_rounds, specimen_rounds
from exemplar.evidence.shortlists.held_out import Fold, HeldOut, absent, present
from exemplar.evidence.shortlists.judging import Sources
from exemplar.evidence.shortlists.limits import Limits, calibrate, fit_temperature
from exemplar.evidence.shortlists.method import Identifier
from exemplar.evidence.training import Distinct, Indices, Training, components, numbered
from exemplar.options import Settings
from exemplar.records import Progress

ANY = ""  # the limits for an item whose instrument is not stated
BLOCKS = 10  # of sources; each is judged by limits that were set without it


@dataclass(frozen=True)
class Calibrator:
    """One method on one collection."""

    subject: Subject
    method: Identifier[Any]
    settings: Settings
    distinct: Distinct

    @property
    def training(self) -> Training:
        return self.distinct.training

    @cached_property
    def instruments(self) -> list[str]:
        """Of each reference, where there are several and that matters."""
        names = (
            list(map(self.subject.instrument, self.training.measurements)) if self.subject.instruments_differ else []
        )
        return names if len(set(names)) > 1 else []

    def specimen_rounds(self, count: int) -> list[Round]:
        return specimen_rounds(self.training, count, numbered(self.instruments))

    @property
    def prior(self) -> Limits | None:
        return self.method.prior(Rates.of(self.settings), len(self.training.labels))

    def sources(self, model: Any, training: Training) -> Sources:
        place, families = {label: n for n, label in enumerate(training.labels)}, self.method.families(model)
        confused = ([place[label] for label in labels if label in place] for labels in self.distinct.confused)
        links = [(same[0], other) for same in confused for other in same]
        if families is not None:
            first = dict[int, int]()
            links += [(n, first.setdefault(family, n)) for n, family in enumerate(families.tolist())]
        names = [self.subject.source_name(each) for each in training.sources]
        return Sources(training.labels, names, components(len(place), links), training.specimen_counts)

    def source_rounds(self, count: int, families: Indices | None) -> list[Round]:
        positions = [self.subject.source_position(each) for each in self.training.sources]
        return source_rounds(self.training, count, positions, families)

    def hold_out(
        self, model: Any, rounds: Sequence[Round], progress: Progress, *, fitted_without: bool = False
    ) -> Iterator[HeldOut]:
        """`fitted_without` says that `model` is already the only round's."""
        for number, (train, test) in enumerate(rounds):
            progress(number / len(rounds), "Testing on held-out references")
            kept, tested = self.training.only(train), [self.training.measurements[row] for row in test.tolist()]
            try:
                own = model if fitted_without else self.method.refit(model, kept, self.settings)
            except InputError:  # too little is left, so this round shows nothing
                continue
            fold = Fold(own, self.sources(own, kept), kept.references)
            scores = self.method.score(own, [self.subject.blind(each) for each in tested], self.settings)
            yield from (HeldOut(*each, fold) for each in zip(test.tolist(), tested, scores, strict=True))

    def limits(
        self, held_out: Sequence[HeldOut], sources: Sources, like: Mapping[str, Limits] | None = None
    ) -> dict[str, Limits]:
        """For any instrument, and for each one. Limits that are `like` others keep their temperatures."""
        strangers, rates, found = absent(held_out, self.training, sources), Rates.of(self.settings), {}
        for name in {ANY, *self.instruments}:
            own = [each for each in held_out if name == ANY or name == self.instruments[each.row]]
            known = present(own, self.training)
            if like:
                temperature = like[name].temperature
            else:  # odds that are known from elsewhere are softened only by errors
                temperature = None if self.prior and (known.rivals[:, 0] <= 0).all() else fit_temperature(known.rivals)
            found[name] = calibrate(known, strangers, rates, temperature, self.prior)
        return found

    def cross_limits(
        self, held_out: Sequence[HeldOut], sources: Sources, whole: Mapping[str, Limits]
    ) -> Iterator[Limits]:
        """For each held-out reference, limits that its own source had no part in."""
        blocks = sources.families[self.training.y[[each.row for each in held_out]]] % BLOCKS
        without = {
            block: self.limits(
                [each for each, own in zip(held_out, blocks, strict=True) if own != block], sources, whole
            )
            for block in np.unique(blocks)
        }
        for each, block in zip(held_out, blocks, strict=True):
            own, used = (
                limits_for(limits, self.subject.instrument(each.reference)) for limits in (without[block], whole)
            )
            # Where one source fewer is too few, the limit in use is tested as it is.
            finite = {
                name: value for name in ("near", "lead", "far", "margin") if np.isfinite(value := getattr(own, name))
            }
            yield replace(used, **finite)


def limits_for(limits: Mapping[str, Limits], instrument: str) -> Limits:
    return limits.get(instrument, limits[ANY])
