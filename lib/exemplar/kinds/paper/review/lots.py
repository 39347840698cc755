"""Doubts for the curator: outliers, readings that do not fit their lot, and lots that split into groups."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from exemplar.evidence.rates import Rates
from exemplar.evidence.training import Training
from exemplar.evidence.wording import counted, listed
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.fabrics.learning import (
    BACKGROUND_LOTS,
    in_shares,
    learn_share,
    measure_background,
    to_readings,
)
from exemplar.kinds.paper.fabrics.patterns import STRAY_SCORE, best_patterns
from exemplar.kinds.paper.fabrics.recurring import Background, Readings
from exemplar.kinds.paper.marks.align import Bools, Ints, runs
from exemplar.kinds.paper.marks.overlay import Patterns, relative_score, stack
from exemplar.kinds.paper.methods.lattice import Lattice
from exemplar.kinds.paper.methods.scoring import score_sheets
from exemplar.kinds.paper.review.outliers import screen
from exemplar.records import Exhibit, Flag, Measurement, References

MOST_FLAGS = 100  # of each sort
MOST_ROWS = 1000
FACE_SHARE = 0.15  # of a lot's readings on the rarer face, for the lot to count as split
TWIN = (
    "whose marks really differ, as do the two sides of a twin-wire sheet. Accept to record them as sides. If one group "
    "belongs to another lot, relabel it."
)
MIRROR = (
    "of which one is merely the mirror image of the other: the same marks, with the sheet face down. Matching allows "
    "for this. Accept to record the faces."
)


class Placed(NamedTuple):
    """How each reading lies on its own lot's patterns."""

    row: Ints  # of its best pattern; a lot's are numbered in a run
    fits: Bools
    telling: Bools  # it fits with more than one mark
    mirrored: Bools


def review(references: References) -> tuple[list[Flag], list[Exhibit]]:
    training = Training.of(references.select())
    if not training.measurements:
        return [], []
    readings, order = to_readings(training, np.arange(len(training.y)))
    measurements = [training.measurements[row] for row in order.tolist()]
    firsts = runs(readings.lot)[0].tolist()
    sample = np.argsort([measurements[row].content for row in firsts], kind="stable")[:BACKGROUND_LOTS]
    background = measure_background(readings[np.isin(readings.lot, sample)])
    patterns, places = zip(*in_shares(partial(_place, background=background), readings), strict=True)
    placed = Placed(*map(np.concatenate, zip(*places, strict=True)))
    catalogue = Catalogue(training.labels, (), stack(list(patterns)), background, np.empty((0, 2), dtype=np.intp))

    _, sizes, group = runs(readings.group)
    misfits = [measurements[row] for row in np.flatnonzero(~placed.fits & (sizes[group] > 1))[:MOST_FLAGS]]
    flags = list(_misfit_flags(misfits, catalogue))
    twins, mirrors, table = _splits(measurements, readings, placed)
    outliers, exhibits = screen(training.measurements)
    flagged = {flag.ids for flag in flags}
    return [*flags, *twins, *(flag for flag in outliers if flag.ids not in flagged), *mirrors], [*exhibits, *table]


def _place(readings: Readings, background: Background) -> tuple[Patterns, Placed]:
    patterns = learn_share(readings, background)
    row, laid = best_patterns(readings, patterns, background.noise)
    fits = laid.score > np.maximum(relative_score(laid), 0) - STRAY_SCORE
    telling = fits & (laid.close.any(axis=2).sum(axis=1) > 1)
    return patterns, Placed(row, fits, telling, laid.pose.mirrored ^ readings.flipped)


def _splits(
    measurements: Sequence[Measurement], readings: Readings, placed: Placed
) -> tuple[list[Flag], list[Flag], list[Exhibit]]:
    """Flags for lots with two patterns and for lots read on both faces, and a table of both."""
    starts, sizes, group = runs(readings.group)
    first = np.minimum.reduceat(placed.row, starts)
    twin = np.maximum.reduceat(placed.row, starts) > first
    total, down = (np.bincount(group, each) for each in (placed.telling, placed.telling & placed.mirrored))
    faces = ~readings.scanned[starts] & (np.minimum(down, total - down) >= np.maximum(2, FACE_SHARE * total))
    recorded = np.maximum.reduceat(readings.side, starts) > 0
    split = np.concatenate([np.flatnonzero(twin), np.flatnonzero(faces & ~twin)])

    twins: list[Flag] = []
    mirrors: list[Flag] = []
    table = []
    for n in split[np.argsort(recorded[split], kind="stable")][:MOST_ROWS].tolist():
        rows = starts[n] + np.flatnonzero(placed.telling[starts[n] : starts[n] + sizes[n]])
        if twin[n]:
            sides = [chr(ord("A") + each) for each in placed.row[rows] - first[n]]
        else:
            sides = np.where(placed.mirrored[rows] == placed.mirrored[rows[0]], "A", "A, face down").tolist()
        label, counts = measurements[starts[n]].label, listed([str(sides.count(each)) for each in sorted(set(sides))])
        how = "Scans" if readings.scanned[starts[n]] else "Sensor"
        table.append((label, how, counts, "Marks differ" if twin[n] else "Mirror", bool(recorded[n])))
        if not recorded[n] and len(flags := twins if twin[n] else mirrors) < MOST_FLAGS:
            edits = {measurements[row].id: {"side": side} for row, side in zip(rows, sides, strict=True)}
            reason = f"{label} splits into groups of {counts} readings {TWIN if twin[n] else MIRROR}"
            flags.append(Flag(reason, tuple(sorted(edits)), edits=edits))
    names = ["Lot", "Measured by", "Readings in each group", "The groups", "Sides recorded"]
    caption = f"Splits in {counted(len(split), 'lot')}. Marks that differ suggest twin wires; a mirror is harmless."
    frame = pl.DataFrame(sorted(table, key=lambda row: (row[3], row[0])), names, orient="row")
    return twins, mirrors, [Exhibit("Lots that split", frame, caption)] if table else []


def _misfit_flags(misfits: Sequence[Measurement], catalogue: Catalogue) -> Iterator[Flag]:
    near = Lattice().prior(Rates.of({}), len(catalogue.labels)).near
    for reading, scores in zip(misfits, score_sheets(catalogue, misfits), strict=True):
        said, other = (
            f"{reading.item} does not have the marks of its lot, {reading.label}.",
            catalogue.labels[scores.best],
        )
        instead = f" It fits {other} instead." if other != reading.label and scores.fit > near else ""
        yield Flag(f"{said}{instead} Relabel, retire or keep it.", (reading.id,), retire=True)
