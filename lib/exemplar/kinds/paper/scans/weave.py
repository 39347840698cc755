"""What a scan's features say of its lighting and of the fabric's weave."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from exemplar.kinds.paper.marks import Floats, to_steps
from exemplar.records import Features

MOST_SHEAR_DEG = 15.0


@dataclass(frozen=True)
class Weave:
    """A lattice by the two nearly square directions that carry its clearest marks, as a fabric's two sets of yarn do.

    Neither a turn of the sheet nor its mirror image changes the spacings, the shear or the repeat.
    """

    waves: Floats  # (2, 2): the shortest wave vector of the lattice in each direction, the wider spacing first
    repeat: int  # how many of the lattice's cells fit in the one that those two span

    @property
    def spacings_mm(self) -> Floats:
        return to_steps(self.waves)[0]

    @property
    def shear_deg(self) -> float:
        return _shear(*self.waves)

    def __str__(self) -> str:
        wide, narrow = self.spacings_mm
        return f"spacings of {wide:.3f} and {narrow:.3f} mm, {self.shear_deg:.1f}° off square"


def find_weave(features: Features) -> Weave | None:
    """None where no lattice explains the marks."""
    basis, held = features["lattice"], features["on_lattice"] > 0
    if not len(basis):
        return None
    orders = np.rint(features["points"][held] @ np.linalg.inv(basis)).astype(int)
    orders //= np.gcd(*orders.T)[:, None]
    directions, which = np.unique(orders, axis=0, return_inverse=True)
    clearness = np.bincount(which, features["ratio"][held])
    square = [
        [first, second]
        for first, second in combinations(range(len(directions)), 2)
        if _shear(directions[first] @ basis, directions[second] @ basis) <= MOST_SHEAR_DEG
    ]
    pair = directions[max(square, key=lambda pair: clearness[pair].prod())] if square else np.eye(2)
    waves = pair @ basis
    return Weave(waves[np.argsort(np.hypot(*waves.T))], abs(round(np.linalg.det(pair))))


def name_lighting(features: Features) -> str:
    return "reflected" if features["reflected"] else "transmitted"


def describe_scan(features: Features) -> dict[str, Any]:
    """The lighting and the lattice, as JSON data."""
    weave = find_weave(features)
    lattice = weave and {
        "spacings_mm": weave.spacings_mm.round(4).tolist(),
        "angles_deg": to_steps(weave.waves)[1].round(2).tolist(),
        "shear_deg": round(weave.shear_deg, 2),
        "repeat": weave.repeat,
        "marks": (np.flatnonzero(features["on_lattice"]) + 1).tolist(),
    }
    return {"lighting": name_lighting(features), "lattice": lattice}


def _shear(first: Floats, second: Floats) -> float:
    """Degrees by which two directions miss a right angle."""
    return float(np.degrees(np.arcsin(min(1, abs(first @ second) / np.hypot(*first) / np.hypot(*second)))))
