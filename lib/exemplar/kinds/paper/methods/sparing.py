"""Lots that a poor fit cannot exclude, since their references could not have shown the sheet's marks."""

from collections.abc import Iterator

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.wording import listed
from exemplar.kinds.paper.marks.align import Bools
from exemplar.kinds.paper.marks.catalogue import Catalogue
from exemplar.kinds.paper.marks.lattice import FEW_SPECIMENS
from exemplar.kinds.paper.marks.overlay import other_surface, within
from exemplar.kinds.paper.marks.sheets import Light, Sheets
from exemplar.kinds.paper.marks.weighing import Weighed

ONE_FACE, SLIGHT = "one face", "slight references"


def sparing_checks(catalogue: Catalogue, sheet: Sheets, weighed: Weighed, *, fits: bool) -> Iterator[Check]:
    """`fits` says that the sheet more likely than not has its best pattern, whose own fabric then needs no sparing."""
    patterns, light = catalogue.patterns, sheet.light[0]
    left = catalogue.families != catalogue.families[patterns.lot[weighed.rows[0]]] if fits else True

    def having(rows: Bools) -> Bools:
        return np.bincount(patterns.lot[rows], minlength=len(catalogue.labels)) > 0

    def spare(name: str, lots: Bools, reason: str) -> Iterator[Check]:
        if len(spared := np.flatnonzero(lots & left)):
            labels = sorted(catalogue.labels[lot] for lot in spared.tolist())
            yield Check(name, reason.format(listed(labels)), bars_exclusion=True, sources=tuple(labels))

    comparable = patterns.light == light
    if not comparable.all():
        radius = np.abs(sheet.marks)
        overlap = np.minimum(
            within(radius, patterns.band).sum(1), (within(patterns.marks, sheet.band) & patterns.seen).sum(1)
        )
        comparable |= ~other_surface(patterns.light, sheet.light) & (overlap > 1)
    measured_alike = having(comparable)
    yield from spare(
        "other light",
        ~measured_alike,
        "The references of {} were measured in another way than the sheet, and each way shows marks that the other "
        "cannot, so they are not excluded. Measure the sheet and the references alike.",
    )

    informative = having(comparable & (catalogue.mark_counts > 1))
    slight = weighed.rows[(patterns.specimens[weighed.rows] <= FEW_SPECIMENS) & comparable[weighed.rows]]
    if fits:
        informative[patterns.lot[slight[~catalogue.differing(int(weighed.rows[0]), slight)]]] = False
    yield from spare(
        SLIGHT,
        measured_alike & ~informative,
        "The references of {} show too few marks to be excluded. Add readings of them.",
    )

    if light == Light.REFLECTED or catalogue.twin_wire:
        opening = "" if fits else "The sheet's surface differs from every surface among the references. "
        yield from spare(
            ONE_FACE,
            informative & ~having(comparable & ~patterns.one_sided),
            f"{opening}The two faces of a sheet can bear the marks of different fabrics, and only one face was "
            "measured of this sheet and of {}, so they are not excluded. Measure the backs too, and state each side.",
        )
