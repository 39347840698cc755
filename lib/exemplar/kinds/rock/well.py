"""A collection as a well: its sources in order of depth, the stretch that each stands for, and the open hole."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.evidence.training import Floats
from exemplar.kinds.rock.depths import one_depth, reference_depth
from exemplar.options import Settings
from exemplar.readers.units import METRES
from exemplar.records import Measurement

Hole = tuple[float, float]  # casing shoe and bit, in metres

WHOLE_HOLE: Hole = (0.0, np.inf)


@dataclass(frozen=True)
class Well:
    labels: list[str]  # shallowest first
    spans: Floats  # (sources, 2): the top and base of each one's references, in metres
    unit: str  # in which most references give their depth, and findings are worded
    # What each source's references say; empty where they say nothing.
    lithologies: list[str]
    formations: list[str]

    @classmethod
    def of(cls, references: Sequence[Measurement]) -> Self:
        depths = [reference_depth(each) for each in references]
        rows: dict[str, list[int]] = {}
        for row, each in enumerate(references):
            rows.setdefault(each.label, []).append(row)
        spans = {
            label: (min(depths[row].metres[0] for row in own), max(depths[row].metres[1] for row in own))
            for label, own in rows.items()
        }
        labels = sorted(spans, key=lambda label: (sum(spans[label]), rows[label][0]))

        def noted(column: str) -> list[str]:
            said = ({references[row].columns.get(column, "") for row in rows[label]} for label in labels)
            return [", ".join(sorted(each - {""})) for each in said]

        unit = "ft" if 2 * sum(each.unit == "ft" for each in depths) > len(depths) else "m"
        return cls(labels, np.array([spans[label] for label in labels]), unit, noted("lithology"), noted("formation"))

    @cached_property
    def index(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def middles(self) -> Floats:
        return self.spans.mean(axis=1)

    @cached_property
    def spacing(self) -> float:
        steps = np.diff(np.unique(self.middles))
        return float(np.quantile(steps, 0.5, method="lower")) if steps.size else 1.0

    @cached_property
    def stretches(self) -> Floats:
        """(sources, 2): each reaches halfway to its neighbours. Where a sample is missing, it reaches as usual."""
        tops, bases = self.spans.T
        below, above = np.append(np.unique(tops), np.inf), np.append(-np.inf, np.unique(bases))
        point = tops == bases
        # A point's neighbour lies strictly beyond it; an interval's may begin where it ends.
        down = below[np.searchsorted(below, np.where(point, np.nextafter(bases, np.inf), bases))] - bases
        up = tops - above[np.searchsorted(above, np.where(point, tops, np.nextafter(tops, np.inf))) - 1]
        room, usual = np.column_stack([up, down]), max(self.spacing - float(np.median(bases - tops)), 0)
        reach = np.where(room > usual + self.spacing / 2, usual, room) / 2
        return np.maximum(self.spans + reach * [-1, 1], 0).round(4)

    @cached_property
    def gaps(self) -> Floats:
        """(n, 2): where a sample is missing, up to one spacing beyond the stretches. Nothing is known farther off."""
        covered = np.array(joined(self.stretches))
        found = [(max(covered[0, 0] - self.spacing, 0), covered[0, 0])]
        for top, base in zip(covered[:-1, 1], covered[1:, 0], strict=True):
            short = base - top <= 2.5 * self.spacing
            found += [(top, base)] if short else [(top, top + self.spacing), (base - self.spacing, base)]
        return np.array([*found, (covered[-1, 1], covered[-1, 1] + self.spacing)]).round(4)

    def within(self, hole: Hole) -> NDArray[np.bool_]:
        """The sources whose stretch reaches into the open hole."""
        return (self.stretches[:, 1] > hole[0]) & (self.stretches[:, 0] < hole[1])

    def extent(self, hole: Hole) -> tuple[float, float]:
        """From the first gap to the last, within the open hole."""
        return max(float(self.gaps[0, 0]), hole[0]), min(float(self.gaps[-1, 1]), hole[1])

    def in_unit(self, metres: float) -> float:
        return round(metres / METRES[self.unit], 2)

    def name(self, top: float, base: float | None = None) -> str:
        """A depth or an interval, given in metres, as a sentence names it."""
        return name_interval(top, top if base is None else base, self.unit)


def joined(cells: Floats) -> list[list[float]]:
    """Intervals from the top down, joined where they touch, and without the empty ones."""
    found: list[list[float]] = []
    for top, base in sorted(cells[cells[:, 1] > cells[:, 0]].tolist()):
        if found and top <= found[-1][1] + 1e-3:
            found[-1][1] = max(found[-1][1], base)
        else:
            found.append([top, base])
    return found


def open_hole(settings: Settings) -> Hole:
    stated = zip((settings.get("casing_shoe"), settings.get("bit")), WHOLE_HOLE, strict=True)
    shoe, bit = (one_depth(text) if text else otherwise for text, otherwise in stated)
    if shoe >= bit:
        raise InputError(f"the casing shoe, at {settings['casing_shoe']}, must lie above the bit, at {settings['bit']}")
    return shoe, bit


def name_interval(top: float, base: float, unit: str) -> str:
    shallow, deep = (f"{round(metres / METRES[unit], 2):.10g}" for metres in (top, base))
    return f"{shallow} {unit}" if shallow == deep else f"{shallow} to {deep} {unit}"
