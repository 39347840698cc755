"""What a scan's features say of its lighting and of the fabric's weave."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from exemplar.kinds.paper.marks import Floats, to_steps
from exemplar.records import Features

MOST_SHEAR_DEG = 15.0
CLEAR_SHARE = 0.15  # of the power of the clearest mark in its direction


@dataclass(frozen=True)
class Weave:
    """A lattice by the two nearly square directions that carry its clearest marks, as a fabric's two sets of yarn do.

    Neither a turn of the sheet nor its mirror image changes the spacings or the shear.
    """

    waves: Floats  # (2, 2): a wave vector of the lattice in each direction, the wider spacing first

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
    if not held.any() or np.linalg.matrix_rank(features["points"][held], tol=0.1) < 2:
        return None
    orders, ratios = np.rint(features["points"][held] @ np.linalg.inv(basis)).astype(int), features["ratio"][held]
    multiples = np.gcd(*orders.T)
    directions, which = np.unique(orders // multiples[:, None], axis=0, return_inverse=True)
    clearness = np.bincount(which, ratios)
    # Faint marks come and go from sheet to sheet, so a direction's spacing is that of its coarsest clear one.
    clear = ratios >= CLEAR_SHARE * np.array([ratios[which == each].max() for each in which])
    waves = [direction @ basis * multiples[clear & (which == each)].min() for each, direction in enumerate(directions)]
    first, second = max(
        combinations(range(len(waves)), 2),
        key=lambda pair: (_shear(*(waves[each] for each in pair)) <= MOST_SHEAR_DEG, clearness[list(pair)].prod()),
    )
    return Weave(np.array(sorted((waves[first], waves[second]), key=lambda wave: np.hypot(*wave))))


def name_lighting(features: Features) -> str:
    return "reflected" if features["reflected"] else "transmitted"


def describe_scan(features: Features) -> dict[str, Any]:
    """The lighting and the lattice, as JSON data."""
    weave = find_weave(features)
    lattice = weave and {
        "spacings_mm": weave.spacings_mm.round(4).tolist(),
        "angles_deg": to_steps(weave.waves)[1].round(2).tolist(),
        "shear_deg": round(weave.shear_deg, 2),
        "marks": (np.flatnonzero(features["on_lattice"]) + 1).tolist(),
    }
    return {"lighting": name_lighting(features), "lattice": lattice}


def _shear(first: Floats, second: Floats) -> float:
    """Degrees by which two directions miss a right angle."""
    return float(np.degrees(np.arcsin(min(1, abs(first @ second) / np.hypot(*first) / np.hypot(*second)))))
