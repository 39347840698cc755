"""From references to patterns, and to the noise that their repeat readings show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from exemplar.evidence.training import Training, numbered
from exemplar.kinds.paper.fabrics.patterns import best_patterns, find_patterns
from exemplar.kinds.paper.fabrics.recurring import Background, Readings
from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Ints, runs
from exemplar.kinds.paper.marks.noise import RADII, USUAL_FLOC, USUAL_NOISE, USUAL_SHRINKAGE, Noise
from exemplar.kinds.paper.marks.overlay import Patterns, stack
from exemplar.kinds.paper.marks.sheets import Light, to_sheets
from exemplar.learning.cores import Done, in_processes
from exemplar.records import Measurement, Progress, quiet

MOST_READINGS = 60  # of a lot in one light; more would move its marks by under a twentieth of a bin
BACKGROUND_LOTS = 48  # more would move the noise by little, and each change to one of them means learning all again
MAP_BINS = 256
USUAL_WEIGHT = 10  # the usual noise counts as so many readings, so that a small collection moves it little
SHARE = 2000  # readings learned at a time
FEWEST_SHARES = 10  # that are worth starting a process for


def to_readings(training: Training, rows: Ints) -> tuple[Readings, Ints]:
    """Some of the references by lot, light and content, and their rows."""
    chosen = [training.measurements[row] for row in rows.tolist()]
    sheets, lot = to_sheets([each.features for each in chosen]), training.y[rows]
    group = len(Light) * lot + sheets.light
    order = np.lexsort((np.array([each.content for each in chosen], "S8"), group))
    readings = Readings(
        **vars(sheets), lot=lot, group=group, specimen=training.specimens[rows], side=side_numbers(chosen)
    )
    return readings[order], rows[order]


def side_numbers(measurements: Sequence[Measurement]) -> Ints:
    """A number for each side's name, and 0 for none."""
    names = [each.columns.get("side", "") for each in measurements]
    return numbered(["", *map(str.casefold, names)])[1:] if any(names) else np.zeros(len(names), dtype=np.intp)


def learn(readings: Readings, background: Background, progress: Progress = quiet) -> Patterns:
    return stack(in_shares(partial(learn_share, background=background), readings, progress))


def learn_share(readings: Readings, background: Background) -> Patterns:
    return find_patterns(_at_most(readings, MOST_READINGS), background)


def in_shares(work: Callable[[Readings], Done], readings: Readings, progress: Progress = quiet) -> list[Done]:
    """Whole groups, a few at a time, and in several processes where they are many."""
    starts, _, place = runs(readings.group)
    cuts = [*runs(starts[place] // SHARE)[0], len(readings)]
    shares, done = [(readings[start:stop],) for start, stop in pairwise(cuts)], list[Done]()
    for each in in_processes(work, shares, len(shares) // FEWEST_SHARES):
        progress(len(done) / len(shares), "Finding the marks that recur in each lot")
        done.append(each)
    return done


def measure_background(readings: Readings) -> Background:
    readings = _at_most(readings, MOST_READINGS // 3)
    background = Background(USUAL_NOISE, _map_marks(readings))
    _, sizes, place = runs(readings.group)
    repeated = readings[sizes[place] > 1]
    for _ in range(2 if len(repeated) else 0):
        background = replace(background, noise=_measure_noise(repeated, background))
    return background


def _measure_noise(readings: Readings, background: Background) -> Noise:
    """What repeat readings leave unexplained is floc, and what they agree on shows how sheets shrink."""
    patterns = find_patterns(readings, background)
    row, laid = best_patterns(readings, patterns, background.noise)
    radius = np.abs(readings.marks)
    sensed = (patterns.specimens[row] > 3) & ~readings.scanned
    floc_radii = radius[sensed[:, None] & ~laid.close.any(axis=2) & ~np.isnan(radius)]
    edges = np.append(RADII, RADII[-1] * RADII[1] / RADII[0]) * np.sqrt(RADII[0] / RADII[1])
    counted = np.histogram(floc_radii, edges)[0] / (np.pi / 2 * np.diff(edges**2))

    # A mark's length does not depend on the turn, so its scatter beyond the error of measuring is shrinkage.
    reading, mark, target = np.nonzero((laid.gaps <= 25 * laid.variance) & (patterns.chance[row] > 0.3)[:, None, :])
    _, cell, shown = np.unique(row[reading] * laid.gaps.shape[2] + target, return_inverse=True, return_counts=True)
    length, count = radius[reading, mark], shown[cell]
    scatter = (length - np.bincount(cell, length)[cell] / count) ** 2 * count / np.maximum(count - 1, 1)
    excess = ((scatter - readings.variance[reading, mark]) / length**2)[count > 1]
    variance = (excess.sum() + USUAL_WEIGHT * USUAL_SHRINKAGE**2) / (len(excess) + USUAL_WEIGHT)
    floc = (counted + USUAL_WEIGHT * USUAL_FLOC) / (sensed.sum() + USUAL_WEIGHT)
    return Noise(floc, round(float(np.sqrt(max(variance, (USUAL_SHRINKAGE / 2) ** 2))), 9))


def _at_most(readings: Readings, most: int) -> Readings:
    starts, _, place = runs(readings.group)
    return readings[np.arange(len(readings)) - starts[place] < most]


def _map_marks(readings: Readings) -> Floats:
    """Sensor marks a square bin and reading, both faces folded together, from one reading of each lot."""
    firsts = _at_most(readings[~readings.scanned], 1).marks
    marks = firsts[~np.isnan(firsts)]
    edges = np.arange(MAP_BINS + 1) - 0.5
    counts = np.histogram2d(np.abs(marks.real), np.abs(marks.imag), [edges, edges])[0]
    blur = np.exp(-(np.subtract.outer(edges[1:], edges[1:]) ** 2) / (2 * 4.0**2)) / (np.sqrt(2 * np.pi) * 4.0)
    others = blur @ counts @ blur - 2 * blur[0, 0] ** 2  # the mark itself and one neighbour prove nothing
    return np.maximum(others, 0).round(9) / (2 * max(len(firsts), 1))
