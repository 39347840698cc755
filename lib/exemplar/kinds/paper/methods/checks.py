"""What a sheet's scores cannot show: too few marks for a match, and lots that a poor fit cannot exclude."""

from collections.abc import Iterator

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.wording import counted, listed
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.kinds.paper.fabrics.lattice import FEW_SPECIMENS
from exemplar.kinds.paper.fabrics.weighing import Weighed
from exemplar.kinds.paper.marks.align import Bools
from exemplar.kinds.paper.marks.overlay import other_surface, within
from exemplar.kinds.paper.marks.sheets import Light, Sheets

ONE_FACE, SLIGHT = "one face", "slight references"
FEWEST_MARKS = 3  # of a match, the weave mark included; any two fix a turn and a face
MARKS_A_STRAY = 3  # agreeing marks for each that the lot lacks, in a match; a rich scan has a few that come and go
ASKEW = np.radians(1.5)

NO_MARKS = Check.declining(
    "no marks", "The scan shows no wire marks. Scan a larger area of bare paper, at 600 dpi and without compression."
)


def sheet_checks(catalogue: Catalogue, sheet: Sheets, weighed: Weighed, *, fits: bool) -> Iterator[Check]:
    """`fits` says that the sheet probably has its best pattern."""
    yield from _sparing(catalogue, sheet, weighed, fits=fits)
    if not fits:
        return
    if weighed.agreeing[0] < FEWEST_MARKS or not weighed.telling:
        reason = "Too few of its marks agree to tell one fabric from another. Measure another part of the sheet."
        yield Check("few marks", reason, bars_match=True)
    elif weighed.stray * MARKS_A_STRAY > weighed.agreeing[0]:
        reason = "So many marks differ that it may be from a related fabric that nobody sampled."
        yield Check("marks differ", reason, bars_match=True)
    if abs(weighed.turn) > ASKEW and Light.SENSOR == sheet.light[0] == catalogue.patterns.light[weighed.rows[0]]:
        turn = counted(round(abs(np.degrees(weighed.turn))), "degree")
        yield Check("askew", f"The sheet lay about {turn} askew of the references. This was allowed for.")


def _sparing(catalogue: Catalogue, sheet: Sheets, weighed: Weighed, *, fits: bool) -> Iterator[Check]:
    """Lots whose references could not have shown the sheet's marks. The fabric that it fits needs no sparing."""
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
