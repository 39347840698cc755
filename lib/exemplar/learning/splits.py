"""Folds that hold out whole specimens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exemplar.records import SEED, Measurement

Indices = NDArray[np.intp]


def specimen_groups(measurements: Sequence[Measurement]) -> tuple[Indices, str]:
    """A group number for each measurement, and the name of the split that these groups give.

    Copies of one reading always share a group. Where most sources have a single specimen, holding it out would leave
    nothing to find, so measurements are held out instead and the name says so.
    """
    specimens: dict[str, set[str]] = {}
    for index, each in enumerate(measurements):
        specimens.setdefault(each.label, set()).add(each.specimen or f"\0{index}")
    named = sum(bool(each.specimen) for each in measurements)
    by_specimen = named > 0 and 2 * sum(len(names) > 1 for names in specimens.values()) >= len(specimens)

    parents = list(range(len(measurements)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first: dict[object, int] = {}
    for index, each in enumerate(measurements):
        for key in (each.content, by_specimen and each.specimen and (each.label, each.specimen)):
            if key:
                parents[root(index)] = root(first.setdefault(key, index))
    groups = np.unique([root(index) for index in range(len(measurements))], return_inverse=True)[1]
    if not by_specimen:
        return groups, "measurement"
    return groups, "specimen" if named == len(measurements) else "specimen where named"


def folds(labels: ArrayLike, groups: ArrayLike, count: int) -> list[tuple[Indices, Indices]]:
    """Up to `count` pairs of training and test indices, with each source's groups dealt evenly among them.

    A source with a single group is never tested: it stays in every training set.
    """
    sources = np.unique(np.asarray(labels), return_inverse=True)[1]
    _, first, group_of = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
    source_of = sources[first]
    order = np.lexsort((np.random.default_rng(SEED).random(len(first)), source_of))
    order = order[np.bincount(source_of)[source_of[order]] > 1]
    fold_of = np.full(len(first), -1)
    fold_of[order] = np.arange(len(order)) % count
    tested = (fold_of[group_of] == fold for fold in range(count))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested if test.any()]
