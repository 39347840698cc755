"""A finding's probability by formation, with the lithology of the references there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exemplar.evidence.training import Floats
from exemplar.kinds.rock.findings.intervals import Placed
from exemplar.kinds.rock.well import Well
from exemplar.readers.logs.tops import Top

LEAST_PROBABILITY = 0.005


class Formation(NamedTuple):
    formation: str
    probability: float
    lithology: str  # the likeliest first


def by_formation(placed: Placed, well: Well, tops: Sequence[Top]) -> list[Formation]:
    """The likeliest first. Without tops, a depth is in the formation that its references name."""
    if tops:
        depths = [0, *(top.depth_m for top in tops), np.inf]
        names = [f"above {tops[0].formation}", *(top.formation for top in tops)]
        beds = np.column_stack([depths[:-1], depths[1:]])
    elif any(well.formations):
        edges = [0, *(well.middles[1:] + well.middles[:-1]) / 2, np.inf]
        names = [name or "no named formation" for name in well.formations]
        beds = np.column_stack([edges[:-1], edges[1:]])
    else:
        return []
    # A table of tops may use one name, such as "undifferentiated", for beds far apart. Only neighbours are joined.
    starts = [row for row, name in enumerate(names) if not row or name != names[row - 1]]
    found = []
    for start, stop in zip(starts, [*starts[1:], len(names)], strict=True):
        top, base = beds[start, 0], beds[stop - 1, 1]
        masses = placed.probabilities * _share_within(placed.cells, top, base)
        if masses.sum() >= LEAST_PROBABILITY:
            inside = np.flatnonzero((well.middles >= top) & (well.middles < base))
            lithologies = (well.lithologies[level] for level in inside[np.argsort(-masses[inside], kind="stable")])
            repeated = top and sum(names[row] == names[start] for row in starts) > 1
            name = f"{names[start]} from {well.name(top)}" if repeated else names[start]
            lithology = "; ".join(list(dict.fromkeys(filter(None, lithologies)))[:3])
            found.append(Formation(name, round(float(masses.sum()), 4), lithology))
    return sorted(found, key=lambda each: -each.probability)


def _share_within(cells: Floats, top: float, base: float) -> Floats:
    return np.diff(cells.clip(top, base))[:, 0] / np.maximum(np.diff(cells)[:, 0], 1e-9)
