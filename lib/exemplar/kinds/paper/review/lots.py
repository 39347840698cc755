"""Doubts for the curator: outliers, readings that do not fit their lot, and lots that split into groups."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import polars as pl

from exemplar.kinds.paper.marks import is_scan
from exemplar.kinds.paper.marks.catalogue import Catalogue, Learner
from exemplar.kinds.paper.marks.overlay import overlay, relative_score
from exemplar.kinds.paper.marks.patterns import STRAY_SCORE
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.marks.weighing import Limits, weigh
from exemplar.kinds.paper.review.outliers import screen
from exemplar.kinds.paper.wording import counted, listed
from exemplar.records import Exhibit, Flag, Measurement, References

MOST_FLAGS = 100  # of each sort
MOST_ROWS = 1000
FACE_SHARE = 0.15  # of a lot's readings on the rarer face, for the lot to count as split


def review(references: References) -> tuple[list[Flag], list[Exhibit]]:
    measurements = references.select()
    if not measurements:
        return [], []
    catalogue = Learner(measurements).catalogue()

    def key(each: Measurement) -> tuple[str, bool]:
        return each.label, is_scan(each.features)

    misfits: list[Measurement] = []
    twins, mirrors, rows = [], [], []
    for (label, scanned), group in groupby(sorted(measurements, key=key), key):
        readings = list(group)
        sides, twin, strays = _sides(readings, catalogue) if len(readings) > 1 else ({}, False, [])
        misfits += strays
        if not sides:
            continue
        counts = listed([str(count) for count in np.unique(list(sides.values()), return_counts=True)[1]])
        unrecorded = {each.id: {"side": sides[each.id]} for each in readings if each.id in sides}
        recorded = any(each.columns.get("side") for each in readings)
        rows.append((label, "Scans" if scanned else "Sensor", counts, "Marks differ" if twin else "Mirror", recorded))
        if twin and not recorded:
            reason = (
                f"{label} splits into groups of {counts} readings whose marks really differ, as do the two sides of a "
                "twin-wire sheet. Accept to record them as sides. If one group belongs to another lot, relabel it."
            )
            twins.append(Flag(reason, tuple(sides), edits=unrecorded))
        elif not recorded:
            reason = (
                f"{label} splits into groups of {counts} readings, but one is merely the mirror image of the other: "
                "the same marks, with the sheet face down. Matching allows for this. Accept to record the faces."
            )
            mirrors.append(Flag(reason, tuple(sides), edits=unrecorded))

    flags = [_misfit_flag(each, catalogue) for each in misfits[:MOST_FLAGS]]
    outliers, exhibits = screen(measurements)
    flagged = {flag.ids for flag in flags}
    flags += [*twins[:MOST_FLAGS], *(flag for flag in outliers if flag.ids not in flagged), *mirrors[:MOST_FLAGS]]
    if rows:
        rows.sort(key=lambda row: row[3] == "Mirror")
        names = ["Lot", "Measured by", "Readings in each group", "The groups", "Sides recorded"]
        caption = f"Splits in {counted(len(rows), 'lot')}. Marks that differ suggest twin wires; a mirror is harmless."
        exhibits.append(Exhibit("Lots that split", pl.DataFrame(rows[:MOST_ROWS], names, orient="row"), caption))
    return flags, exhibits


def _sides(readings: Sequence[Measurement], catalogue: Catalogue) -> tuple[dict[int, str], bool, list[Measurement]]:
    """Each reading's side by id, if the lot splits; whether the sides' marks differ; and readings that fit none."""
    sheets, patterns = to_sheets([each.features for each in readings]), catalogue.patterns
    rows = np.flatnonzero(
        (patterns.lot == catalogue.numbers[readings[0].label]) & (patterns.scanned == sheets.scanned[0])
    )
    overlays = [overlay(sheets, patterns[[row]], catalogue.noise) for row in rows]
    best = np.argmax([laid.score for laid in overlays], axis=0), np.arange(len(readings))
    fits = np.array([laid.score - np.maximum(relative_score(laid), 0) for laid in overlays])[best] > -STRAY_SCORE
    telling = np.array([laid.close.any(axis=2).sum(axis=1) for laid in overlays])[best] > 1
    strays = [each for each, fit in zip(readings, fits, strict=True) if not fit]
    placed, twin = np.flatnonzero(fits & telling).tolist(), len(rows) > 1
    if twin:
        return {readings[row].id: chr(ord("A") + best[0][row]) for row in placed}, True, strays
    mirrored = overlays[0].mirrored[placed]
    rarer = min(mirrored.sum(), (~mirrored).sum())
    if sheets.scanned[0] or rarer < max(2, FACE_SHARE * len(placed)):
        return {}, False, strays
    faces = np.where(mirrored == mirrored[0], "A", "A, face down").tolist()
    return {readings[row].id: face for row, face in zip(placed, faces, strict=True)}, False, strays


def _misfit_flag(reading: Measurement, catalogue: Catalogue) -> Flag:
    weighing = weigh(to_sheets([reading.features]), catalogue)
    other = catalogue.labels[weighing.lots[0]]
    instead = f" It fits {other} instead." if other != reading.label and Limits().is_sampled(weighing) else ""
    reason = f"{reading.item} does not have the marks of its lot, {reading.label}.{instead} Relabel, retire or keep it."
    return Flag(reason, (reading.id,), retire=True)
