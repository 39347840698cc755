"""Every lot's patterns, as a fitted model holds them."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exemplar.evidence.training import Training, components
from exemplar.kinds.paper.fabrics.families import same_fabric
from exemplar.kinds.paper.fabrics.learning import BACKGROUND_LOTS, learn, measure_background, side_numbers, to_readings
from exemplar.kinds.paper.fabrics.recurring import Background
from exemplar.kinds.paper.fabrics.search import MarkIndex
from exemplar.kinds.paper.marks.align import Bools, Ints, runs
from exemplar.kinds.paper.marks.differences import differ
from exemplar.kinds.paper.marks.noise import Noise
from exemplar.kinds.paper.marks.overlay import Patterns, stack
from exemplar.kinds.paper.marks.sheets import Light
from exemplar.records import Progress, quiet

TWIN_SHARE = 0.1  # of the lots with repeat readings


@dataclass(frozen=True)
class Catalogue:
    labels: Sequence[str]
    digests: Sequence[str]  # of each lot's references
    patterns: Patterns  # in order of lot and light
    background: Background
    links: Ints  # (n, 2): lots of one fabric

    @property
    def noise(self) -> Noise:
        return self.background.noise

    @cached_property
    def index(self) -> MarkIndex:
        return MarkIndex(self.patterns)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def families(self) -> Ints:
        """A number for each lot, shared by the lots of one fabric."""
        return components(len(self.labels), self.links.tolist())

    @cached_property
    def mark_counts(self) -> Ints:
        return self.patterns.seen.sum(axis=1)

    @cached_property
    def seen_both_ways(self) -> Bools:
        """Which lots were both scanned in reflected light and looked through."""
        reflected = np.bincount(self.patterns.lot, self.patterns.light == Light.REFLECTED)
        return (reflected > 0) & (reflected < np.bincount(self.patterns.lot))

    @cached_property
    def twin_wire(self) -> bool:
        """Whether so many lots show two patterns when looked through that a lot with one may have another."""
        patterns = self.patterns
        through = patterns.light != Light.REFLECTED
        _, sides, group = runs((len(Light) * patterns.lot + patterns.light)[through])
        return bool(
            (sides > 1).sum() >= max(1, TWIN_SHARE * (np.bincount(group, patterns.specimens[through]) > 1).sum())
        )

    @cached_property
    def _compared(self) -> dict[int, dict[int, bool]]:
        return defaultdict(dict)

    def differing(self, row: int, rows: Ints) -> Bools:
        """Which of these patterns are known to differ from one. Sheets of a lot ask about the same pairs."""
        known = self._compared[row]
        if new := [each for each in rows.tolist() if each not in known]:
            differs = differ(self.patterns[[row]], self.patterns[new], self.noise)[0]
            known.update(zip(new, differs.tolist(), strict=True))
        return np.array([known[each] for each in rows.tolist()], dtype=bool)


def learn_catalogue(training: Training, progress: Progress = quiet, earlier: Catalogue | None = None) -> Catalogue:
    """An `earlier` catalogue only saves time: lots whose references are unchanged are not learned again."""
    digests = _digests(training)
    sample = np.argsort(digests)[:BACKGROUND_LOTS]
    if earlier and sorted(earlier.digests)[:BACKGROUND_LOTS] == [digests[lot] for lot in sample]:
        return _updated(earlier, training, digests, progress)
    readings = to_readings(training, np.arange(len(training.y)))[0]
    background = measure_background(readings[np.isin(readings.lot, sample)])
    patterns = learn(readings, background, progress)
    links = same_fabric(patterns, np.ones(len(patterns), dtype=bool), background.noise)
    return Catalogue(training.labels, digests, patterns, background, links)


def _updated(earlier: Catalogue, training: Training, digests: Sequence[str], progress: Progress) -> Catalogue:
    places = {digest: lot for lot, digest in enumerate(digests)}
    moved = np.array([places.get(digest, -1) for digest in earlier.digests])
    kept = replace(earlier.patterns, lot=moved[earlier.patterns.lot])
    parts = [kept[kept.lot >= 0]]
    if len(rows := np.flatnonzero(~np.isin(training.y, moved))):
        parts.append(learn(to_readings(training, rows)[0], earlier.background, progress))
    patterns = stack(parts)
    patterns = patterns[np.argsort(patterns.lot, kind="stable")]
    links = moved[earlier.links]
    links = np.concatenate(
        [links[(links >= 0).all(axis=1)], same_fabric(patterns, ~np.isin(patterns.lot, moved), earlier.noise)]
    )
    return Catalogue(training.labels, digests, patterns, earlier.background, links)


def relearn(whole: Catalogue, training: Training) -> Catalogue:
    """On part of the references, with the noise that the whole showed."""
    return _updated(whole, training, _digests(training), quiet)


def _digests(training: Training) -> list[str]:
    """Of all that each lot's patterns depend on, which no name is part of."""
    order = np.argsort(training.y, kind="stable")
    lots, starts = training.y[order], runs(training.y[order])[0]
    contents = [
        each.content or hashlib.sha256(each.features["points"].tobytes()).hexdigest() for each in training.measurements
    ]
    sides = side_numbers(training.measurements)[order]
    table = np.empty(len(order), [("content", "S24"), ("specimen", "i4"), ("side", "i4")])
    table["content"] = np.array(contents, "S24")[order]
    for name, values in (("specimen", training.specimens[order]), ("side", sides)):
        # Each value becomes the place, within its lot, where it first stands.
        _, first, same = np.unique(lots * (values.max() + 1) + values, return_index=True, return_inverse=True)
        table[name] = first[same] - starts[lots]
    table["side"][sides == 0] = -1
    digests, times = [], Counter[str]()
    for own in np.split(table, starts[1:]):
        digest = hashlib.sha256(own.tobytes()).hexdigest()[:24]
        times[digest] += 1  # two lots may hold the very same readings
        digests.append(f"{digest} {times[digest]}")
    return digests
