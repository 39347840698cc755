"""Every lot's patterns, and the noise that the collection's repeat readings show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.paper.marks import Floats, is_scan
from exemplar.kinds.paper.marks.align import Bools, Ints, Waves
from exemplar.kinds.paper.marks.differences import differ
from exemplar.kinds.paper.marks.overlay import RADII, USUAL_FLOC, USUAL_NOISE, USUAL_SPREAD, Noise, Patterns, overlay
from exemplar.kinds.paper.marks.patterns import complete_lattice, find_patterns, stack
from exemplar.kinds.paper.marks.search import MarkIndex
from exemplar.kinds.paper.marks.sheets import Sheets, to_sheets
from exemplar.learning.cores import in_processes
from exemplar.records import Measurement, Model, Progress, quiet

MOST_READINGS = 60  # of a lot and instrument; more would move its marks by under a twentieth of a bin
BOTH_SIDES_LIKELY = 6  # readings laid at random
NOISE_READINGS = 800
MAP_BINS = 256
SHARE = 100  # lots learned at a time
FEWEST_SHARES = 3  # that are worth starting a process for


@dataclass(frozen=True)
class Catalogue:
    labels: Sequence[str]
    patterns: Patterns
    noise: Noise
    one_sided: Bools  # a lot: its readings may all be of one side

    @cached_property
    def index(self) -> MarkIndex:
        return MarkIndex(self.patterns)

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def _compared(self) -> dict[int, dict[int, bool]]:
        return defaultdict(dict)

    def differing(self, row: int, rows: Ints) -> Bools:
        """Which of these patterns are known to differ from one. Sheets of a lot ask about the same pairs."""
        known = self._compared[row]
        if new := [each for each in rows.tolist() if each not in known]:
            known.update(zip(new, differ(self.patterns[[row]], self.patterns[new])[0].tolist(), strict=True))
        return np.array([known[each] for each in rows.tolist()])

    def stored(self) -> Model:
        arrays = {f"pattern_{name}": values for name, values in vars(self.patterns).items()}
        return {"lots": list(self.labels), "one_sided": self.one_sided, **vars(self.noise), **arrays}

    @classmethod
    def restore(cls, model: Model) -> Catalogue:
        patterns = Patterns(**{each.name: model[f"pattern_{each.name}"] for each in fields(Patterns)})
        return cls(model["lots"], patterns, Noise(model["floc"], float(model["spread"])), model["one_sided"])


@dataclass(frozen=True)
class Readings:
    """One lot's readings by one kind of instrument."""

    lot: int
    sheets: Sheets
    specimens: Ints
    sides: Ints  # as the curator recorded them; 0 where they did not

    def only(self, rows: Ints) -> Readings:
        return Readings(self.lot, self.sheets[rows], self.specimens[rows], self.sides[rows])

    @property
    def one_sided(self) -> bool:
        recorded = set(self.sides.tolist())
        return len(recorded) == 1 and (recorded != {0} or len(self.sheets) < BOTH_SIDES_LIKELY)


@dataclass(frozen=True)
class Finder:
    """What learning one lot's patterns takes from the whole collection."""

    noise: Noise
    density: Floats  # of sensor marks

    def patterns(self, readings: Readings) -> list[Patterns]:
        """Sides that the curator recorded are learned apart, unless they turn out to show the same marks."""

        def find(part: Readings) -> list[Patterns]:
            return find_patterns(part.sheets, part.specimens, self.noise, self._familiar)

        sides = np.unique(readings.sides)
        found = []
        if 1 < len(sides) <= 3:
            found = [each for side in sides for each in find(readings.only(np.flatnonzero(readings.sides == side)))]
        if not found or not differ(found[0], stack(found[1:]))[0].any():
            found = find(readings)
        return [replace(complete_lattice(each), lot=np.array([readings.lot])) for each in found]

    def stacked(self, lots: Sequence[Readings]) -> Patterns:
        return stack([pattern for readings in lots for pattern in self.patterns(readings)])

    def _familiar(self, marks: Waves) -> Floats:
        """A mill's fabrics resemble each other, so a mark is likelier real where other lots have marks too."""
        x, y = (np.minimum(np.abs(part).round().astype(int), MAP_BINS - 1) for part in (marks.real, marks.imag))
        return np.maximum(self.density[x, y] - 2 * self.noise.floc_at(np.abs(marks), False), 0)


class Learner:
    """Holds a collection's readings while its patterns are learned."""

    def __init__(self, measurements: Sequence[Measurement]) -> None:
        if not measurements:
            raise InputError("the collection has no references")
        grouped: dict[tuple[str, bool], list[Measurement]] = defaultdict(list)
        for each in measurements:
            grouped[each.label, is_scan(each.features)].append(each)
        self.labels = sorted({label for label, _ in grouped})
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.readings = [_readings(numbers[key[0]], grouped[key]) for key in sorted(grouped)]
        self.finder = Finder(USUAL_NOISE, _map_marks(self.readings))
        for _ in range(2):
            self.finder = replace(self.finder, noise=self._measure_noise())

    def catalogue(self, progress: Progress = quiet) -> Catalogue:
        shares = [(self.readings[start : start + SHARE],) for start in range(0, len(self.readings), SHARE)]
        found: list[Patterns] = []
        for number, patterns in enumerate(in_processes(self.finder.stacked, shares, len(shares) // FEWEST_SHARES)):
            progress(0.9 * number / len(shares), "Finding the marks that recur in each lot")
            found.append(patterns)
        patterns = stack(found)
        counts = np.bincount(2 * patterns.lot + patterns.scanned, minlength=2 * len(self.labels))
        one_sided = counts.reshape(-1, 2).max(axis=1) == 1
        for readings in self.readings:
            one_sided[readings.lot] &= readings.one_sided
        return Catalogue(self.labels, patterns, self.finder.noise, one_sided)

    def _measure_noise(self) -> Noise:
        """What repeat readings leave unexplained is floc, and what they agree on shows the spread between sheets."""
        repeated = [each for each in self.readings if len(np.unique(each.specimens)) > 1]
        floc_radii, excess, floc_readings = [np.empty(0)], [np.empty(0)], 0
        for each in repeated[:: 1 + sum(len(each.sheets) for each in repeated) // NOISE_READINGS]:
            patterns = self.finder.patterns(each)
            overlays = [overlay(each.sheets, pattern, self.finder.noise) for pattern in patterns]
            best = np.argmax([laid.score for laid in overlays], axis=0)
            for number, (pattern, laid) in enumerate(zip(patterns, overlays, strict=True)):
                sheets, laid, count = each.sheets[best == number], laid[best == number], pattern.specimens[0]
                radius = np.abs(sheets.marks)
                if count > 3 and not pattern.scanned[0]:
                    floc_radii.append(radius[~laid.close.any(axis=2) & ~np.isnan(radius)])
                    floc_readings += len(sheets)
                pairs = np.nonzero(laid.gaps <= 25 * laid.variance)
                shown = np.bincount(pairs[2], minlength=pattern.marks.shape[1])[pairs[2]]
                row, mark, target = (each[(shown > 1) & (pattern.chance[0, pairs[2]] > 0.3)] for each in pairs)
                shown = np.bincount(target, minlength=pattern.marks.shape[1])[target]
                observed = laid.gaps[row, mark, target] / 2 * shown / np.maximum(shown - 1, 1)
                excess.append((observed - sheets.variance[row, mark]) / radius[row, mark] ** 2)
        # The usual values count as ten readings, so a small collection moves them little.
        edges = np.append(RADII, RADII[-1] * RADII[1] / RADII[0]) * np.sqrt(RADII[0] / RADII[1])
        counted = np.histogram(np.concatenate(floc_radii), edges)[0] / (np.pi / 2 * np.diff(edges**2))
        floc = (counted + 10 * USUAL_FLOC) / (floc_readings + 10)
        variances = np.concatenate([*excess, np.full(10, USUAL_SPREAD**2)])
        return Noise(floc, float(np.sqrt(max(variances.mean(), (USUAL_SPREAD / 2) ** 2))))


def _readings(lot: int, measurements: Sequence[Measurement]) -> Readings:
    chosen = [measurements[row] for row in _evenly(len(measurements), MOST_READINGS)]
    names = [f"={each.specimen}" if each.specimen else each.content or f"{row}" for row, each in enumerate(chosen)]
    sides = np.unique(["", *(each.columns.get("side", "").casefold() for each in chosen)], return_inverse=True)[1][1:]
    return Readings(lot, to_sheets([each.features for each in chosen]), np.unique(names, return_inverse=True)[1], sides)


def _evenly(count: int, most: int) -> Ints:
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).permutation(count)[:most])


def _map_marks(readings: Sequence[Readings]) -> Floats:
    """Sensor marks a square bin and reading, both faces folded together, from one reading of each lot."""
    firsts = [each.sheets.marks[0] for each in readings if not each.sheets.scanned[0]]
    marks = np.concatenate([np.empty(0, dtype=complex), *firsts])
    edges = np.arange(MAP_BINS + 1) - 0.5
    counts = np.histogram2d(np.abs(marks.real), np.abs(marks.imag), [edges, edges])[0]
    blur = np.exp(-(np.subtract.outer(edges[1:], edges[1:]) ** 2) / (2 * 4.0**2)) / (np.sqrt(2 * np.pi) * 4.0)
    others = blur @ counts @ blur - 2 * blur[0, 0] ** 2  # the mark itself and one neighbour prove nothing
    return others / (2 * max(len(firsts), 1))
