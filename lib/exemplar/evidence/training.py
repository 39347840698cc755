"""References as independent evidence: copies are one, and order and names decide nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exemplar.records import HeldReferences, Measurement, Source

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

MOST_DIRECT = 20_000_000  # differences that take less time than importing and building a tree


class Fingerprint(NamedTuple):
    """Two readings are copies if no value differs by more than the larger of their tolerances."""

    values: Floats  # a few dozen, and as many for every reading; they must survive rounding and saving again
    tolerance: float


@dataclass(frozen=True)
class Fingerprints:
    """Of several readings."""

    rows: Indices  # of those that have one
    values: Floats
    tolerances: Floats

    @classmethod
    def of(cls, found: Sequence[Fingerprint | None]) -> Fingerprints:
        rows = [row for row, each in enumerate(found) if each is not None]
        values, tolerances = ([each[part] for each in found if each is not None] for part in (0, 1))
        return cls(np.array(rows, np.intp), np.array(values, np.float32), np.array(tolerances))

    def copies_in(self, other: Fingerprints) -> set[tuple[int, int]]:
        """Pairs of a row here and a row there."""
        if not len(self.rows) or not len(other.rows):
            return set()
        if len(self.rows) * other.values.size <= MOST_DIRECT:
            gaps = np.abs(self.values[:, None] - other.values).max(axis=2)
            here, there = np.nonzero(gaps <= np.maximum(self.tolerances[:, None], other.tolerances))
            return set(zip(self.rows[here].tolist(), other.rows[there].tolist(), strict=True))
        found = self._within_tolerance(other)
        return found if other is self else found | {(here, there) for there, here in other._within_tolerance(self)}

    def _within_tolerance(self, other: Fingerprints) -> set[tuple[int, int]]:
        from scipy.spatial import KDTree

        near = KDTree(other.values, balanced_tree=False).query_ball_point(
            self.values, self.tolerances, p=np.inf, workers=-1
        )
        here, there = self.rows.tolist(), other.rows.tolist()
        return {(row, there[each]) for row, found in zip(here, near, strict=True) for each in found}


def numbered(keys: Iterable[Hashable]) -> Indices:
    """A number for each key, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def places_within(sources: Indices) -> Indices:
    """Each reading's place among those of its source, from 0. `sources` must be sorted."""
    return np.arange(len(sources)) - np.searchsorted(sources, sources)


def components(count: int, links: Iterable[tuple[int, int]]) -> Indices:
    """A number for each of `count` things, shared by those that are linked."""
    if not (joined := [(a, b) for a, b in links if a != b]):
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(joined)), tuple(np.transpose(joined))), (count, count))
    return numbered(connected_components(graph, directed=False)[1].tolist())


def copy_numbers(measurements: Sequence[Measurement], fingerprints: Fingerprints) -> Indices:
    """A number for each reading, shared by its copies."""
    first: dict[str, int] = {}
    exact = [(row, first.setdefault(each.content, row)) for row, each in enumerate(measurements) if each.content]
    return components(len(measurements), [*exact, *fingerprints.copies_in(fingerprints)])


def in_content_order(measurements: Iterable[Measurement]) -> list[Measurement]:
    """A content is a hash, so this is a shuffle that neither the order nor the names of the references can change."""
    return sorted(measurements, key=lambda each: (each.content, each.label))


@dataclass(frozen=True)
class Training:
    """What a method is fitted on. Labels are in no meaningful order."""

    measurements: Sequence[Measurement]
    labels: Sequence[str]
    y: Indices  # each measurement's place in `labels`
    specimens: Indices  # a number that the readings of one specimen share

    @classmethod
    def of(cls, measurements: Sequence[Measurement]) -> Training:
        """A reading that names no specimen counts as one."""
        labels = [each.label for each in measurements]
        specimens = numbered((each.label, each.specimen or row) for row, each in enumerate(measurements))
        return cls(measurements, list(dict.fromkeys(labels)), numbered(labels), specimens)

    def only(self, rows: Indices) -> Training:
        present, y = np.unique(self.y[rows], return_inverse=True)
        kept = [self.measurements[row] for row in rows.tolist()]
        return Training(kept, [self.labels[source] for source in present.tolist()], y, self.specimens[rows])

    @cached_property
    def sources(self) -> list[Source]:
        firsts = (self.measurements[row] for row in np.unique(self.y, return_index=True)[1].tolist())
        return [Source(each.label, each.columns) for each in firsts]

    @cached_property
    def references(self) -> HeldReferences:
        return HeldReferences(self.measurements, {each.label: each for each in self.sources})

    @cached_property
    def specimen_counts(self) -> Indices:
        """Of each source."""
        return np.bincount(self.y[np.unique(self.specimens, return_index=True)[1]], minlength=len(self.labels))

    @cached_property
    def split(self) -> str:
        """Where most sources have one specimen, holding it out would leave nothing to find, so readings go instead."""
        named = sum(bool(each.specimen) for each in self.measurements)
        if not named or 2 * (self.specimen_counts > 1).sum() < (np.bincount(self.y) > 1).sum():
            return "measurement"
        return "specimen" if named == len(self.measurements) else "specimen where named"

    @property
    def groups(self) -> Indices:
        """What is held out together."""
        return np.arange(len(self.y)) if self.split == "measurement" else self.specimens


@dataclass(frozen=True)
class Distinct:
    """A collection with each reading once."""

    training: Training
    references: Sequence[Measurement]  # all of them, in content order
    fingerprints: Fingerprints
    copies: Indices  # a number that the copies of one reading share
    confused: Sequence[tuple[str, ...]]  # labels that cannot be told apart, since one has only the other's readings

    @classmethod
    def of(
        cls, references: Iterable[Measurement], fingerprint: Callable[[Measurement], Fingerprint | None]
    ) -> Distinct:
        ordered = in_content_order(references)
        fingerprints = Fingerprints.of([fingerprint(each) for each in ordered])
        copies = copy_numbers(ordered, fingerprints)
        if copies.max() + 1 == len(ordered):
            return cls(Training.of(ordered), ordered, fingerprints, copies, ())
        rounding = np.zeros(len(ordered))
        rounding[fingerprints.rows] = fingerprints.tolerances
        filed: dict[int, dict[str, int]] = {}
        for row in np.argsort(rounding, kind="stable").tolist():  # the least rounded copy stands for the others
            filed.setdefault(int(copies[row]), {}).setdefault(ordered[row].label, row)
        # A reading under two labels is wrong under one of them, so it is used only for a source that has no other.
        sound = Counter(label for rows in filed.values() if len(rows) == 1 for label in rows)
        kept = [row for rows in filed.values() for label, row in rows.items() if len(rows) == 1 or not sound[label]]
        confused = [tuple(rows) for rows in filed.values() if not all(sound[label] for label in rows) and len(rows) > 1]
        named = _with_specimens(ordered, copies)
        return cls(Training.of([named[row] for row in sorted(kept)]), ordered, fingerprints, copies, confused)


def _with_specimens(readings: Sequence[Measurement], copies: Indices) -> Sequence[Measurement]:
    """A copy is of its original's specimen, whatever name it was added under."""
    first = dict[tuple[str, object], int]()
    links = [
        (row, first.setdefault((each.label, key), row))
        for row, (each, copy) in enumerate(zip(readings, copies.tolist(), strict=True))
        for key in (copy, each.specimen or copy)
    ]
    specimens = components(len(readings), links).tolist()
    names = {number: each.specimen for number, each in zip(specimens, readings, strict=True) if each.specimen}
    return [
        each
        if (name := names.get(number, "")) == each.specimen
        else replace(each, columns={**each.columns, "specimen": name})
        for number, each in zip(specimens, readings, strict=True)
    ]
