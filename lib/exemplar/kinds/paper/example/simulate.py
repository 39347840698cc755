"""Simulated fabrics and sensor readings, shaped after the published ones, for the example, tests and benchmarks."""

from typing import Any

import numpy as np

from exemplar.kinds.paper.marks import BIN, Floats, to_points, to_steps
from exemplar.kinds.paper.marks.align import Waves, from_waves
from exemplar.records import Features

SHOWN = np.array([1.0, 0.95, 0.7, 0.5, 0.5])  # how often a reading lists each mark of a fabric
RANKS = 10
SCAN_SIGMA = 0.0004  # per mm


def simulate_fabric(rng: np.random.Generator, *, weave: float = 97.2, rise: float = 58.5, variety: float = 1) -> Waves:
    """In bins: the weave mark, the lattice points a, b and a + b, and a drainage mark.

    `weave` and `rise` are a mill's habit; `variety` is how far its fabrics lie apart.
    """
    weave += rng.normal(0, 0.3)
    a = complex(-weave / 2 - variety * rng.uniform(0, 8), rise + variety * rng.uniform(-2.5, 2.5))
    drainage = complex(variety * rng.uniform(-20, 20), 102 + variety * rng.uniform(-3, 3))
    return np.array([weave, a, a + weave, 2 * a + weave, drainage])


def simulate_sheet(fabric: Waves, rng: np.random.Generator, *, spread: float = 0.003) -> Waves:
    """One sheet's marks: it shrinks a little along each axis, and lies on either face."""
    across, along = 1 + rng.normal(0, spread, 2)
    return rng.choice([-1, 1]) * across * fabric.real + 1j * along * fabric.imag


def simulate_reading(
    fabric: Waves, rng: np.random.Generator, *, spread: float = 0.003, shown: Floats = SHOWN, floc_power: float = 3.5
) -> tuple[Floats, Floats]:
    """Ten steps and angles as a sensor prints them. A lower `floc_power` lets floc noise reach finer steps."""
    marks = simulate_sheet(fabric, rng, spread=spread)
    weave = round(abs(marks[0]))
    real = marks[1:][rng.random(len(marks) - 1) < shown[1:]]
    count = RANKS - 2 - len(real)
    radius = 38.5 * rng.uniform((38.5 / 125) ** floc_power, 1, count) ** (-1 / floc_power)
    floc = np.sort(radius) * np.exp(1j * rng.uniform(0, np.pi, count))
    ranks = np.append(np.arange(len(real)) * 1.2, 1.5 + np.arange(count)) + rng.normal(0, 1, RANKS - 2)
    listed = np.concatenate([[1j - weave, weave], np.append(real, floc)[np.argsort(ranks)].round()])
    steps, angles = to_steps(from_waves(listed) * BIN)
    angles[1] = 360
    return steps.round(2), angles.round(1)


def simulate_sensed(fabric: Waves, rng: np.random.Generator, **noise: Any) -> Features:
    """A sensor reading's features. `noise` goes to `simulate_reading`."""
    return {"points": to_points(*simulate_reading(fabric, rng, **noise))}


def simulate_scanned(fabric: Waves, rng: np.random.Generator, *, spread: float = 0.003) -> Features:
    """A scan's features, at any turn. Now and then print hides a mark."""
    marks = simulate_sheet(fabric, rng, spread=spread) * np.exp(2j * np.pi * rng.random())
    marks = marks[rng.random(len(marks)) < 0.96]
    points = from_waves(marks) * BIN + rng.normal(0, SCAN_SIGMA, (len(marks), 2))
    return scan_features(points)


def scan_features(points: Floats, *, reflected: bool = False) -> Features:
    """Of a scan on which these marks stand clear of the noise."""
    return {
        "points": points,
        "sigma": np.full(len(points), SCAN_SIGMA),
        "strength": np.ones(len(points)),
        "band": np.array([1 / 3.5, 1 / 0.15]),
        "faintest": np.full(12, 0.2),
        "reflected": np.array(reflected),
    }
