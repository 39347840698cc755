"""Which references are held out, and when. Nothing is drawn at random: references come in content order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from exemplar.evidence.training import Indices, Training, numbered, places_within

MOST_SOURCES = 200  # tested; more would narrow the limits by little
MOST_TESTED = 1500  # readings with their specimen held out, and as many again with their source held out
MOST_SCORES = 1_500_000  # readings tested times sources, so that a very large collection is tested as quickly
LEAST_TESTED = 150
SINGLE_SPLIT_FOLDS = 7  # one fold in seven is about 15%
FEWEST_TO_LEAVE_OUT = 3  # sources; two must remain


class Round(NamedTuple):
    train: Indices
    test: Indices


def folds(y: Indices, groups: Indices, count: int) -> list[Round]:
    """Up to `count` rounds, with each source's groups dealt evenly among them.

    A source with a single group is never tested: it stays in every training set.
    """
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    source_of = y[first]
    order = np.lexsort((first, source_of))
    order = order[np.bincount(source_of)[source_of[order]] > 1]
    fold_of = np.full(len(first), -1)
    fold_of[order] = np.arange(len(order)) % count
    tested = (fold_of[group_of] == fold for fold in range(count))
    return [Round(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested if test.any()]


def specimen_rounds(training: Training, count: int, instruments: Indices) -> list[Round]:
    """Whole specimens are held out. A `count` of 1 holds out about 15% once.

    An instrument that measured only some sources is tested as it will meet the others: on sources that lack it.
    """
    y, groups, rounds = training.y, training.groups, list[Round]()
    # A large collection has enough to test in its first folds.
    needed = folds(y, groups, count if count > 1 else SINGLE_SPLIT_FOLDS)[
        : min(count, -(-count * _most(training) // len(y)))
    ]
    eligible = np.isin(np.arange(len(y)), np.concatenate([y[:0], *(test for _, test in needed)]))
    for instrument in np.unique(instruments) if count > 1 else ():
        measured = instruments == instrument
        # The main instrument is tested as usual, even if a few sources lack it.
        if len(np.unique(y[measured])) < len(training.labels) and 2 * measured.sum() < len(y):
            rounds += _instrument_rounds(y, groups, measured, count)
            eligible &= ~measured
    wanted = _sample(y, eligible, _most(training))
    tested = (test[wanted[test]] for _, test in needed)
    return rounds + [Round(np.flatnonzero(~np.isin(groups, groups[each])), each) for each in tested if len(each)]


def source_rounds(training: Training, count: int, positions: Sequence[float], families: Indices | None) -> list[Round]:
    """Whole sources are held out, each with those that cannot be told from it, and without its neighbours."""
    of_row = training.y if families is None else numbered(families.tolist())[training.y]
    if (total := int(of_row.max()) + 1) < FEWEST_TO_LEAVE_OUT:
        return []
    wanted = _sample(of_row, np.ones(len(of_row), bool), _most(training))
    chosen, first = np.unique(of_row[wanted], return_index=True)
    chosen = chosen[np.argsort(np.take(positions, training.y[wanted][first]), kind="stable")]
    count = min(-(-count * len(chosen) // total), len(chosen))
    left_out = (np.isin(of_row, chosen[turn::count]) for turn in range(count))
    return [Round(np.flatnonzero(~out), np.flatnonzero(out & wanted)) for out in left_out]


def _instrument_rounds(y: Indices, groups: Indices, measured: np.ndarray, count: int) -> Iterator[Round]:
    sources = np.intersect1d(y[measured], y[~measured])
    for turn in range(min(count, len(sources))):
        test = measured & np.isin(y, sources[turn::count])
        out = np.isin(groups, groups[test])
        # A source keeps its other instrument's readings of these specimens if it has nothing else.
        out &= test | np.isin(y, y[~out])
        yield Round(np.flatnonzero(~out), np.flatnonzero(test))


def _most(training: Training) -> int:
    return int(np.clip(MOST_SCORES // len(training.labels), LEAST_TESTED, MOST_TESTED))


def _sample(sources: Indices, eligible: np.ndarray, most: int) -> np.ndarray:
    """Which readings are tested: all of a small collection; of a large one, as many from each of its first sources."""
    rows = np.flatnonzero(eligible & np.isin(sources, np.unique(sources[eligible])[:MOST_SOURCES]))
    rows = rows[np.argsort(sources[rows], kind="stable")]
    place = places_within(sources[rows])
    wanted = np.zeros(len(sources), bool)
    wanted[rows[np.argsort(place, kind="stable")[:most]]] = True
    return wanted
