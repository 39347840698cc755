import itertools
from dataclasses import replace

import numpy as np
import pytest

from exemplar.evidence.engine import engine_for
from exemplar.kinds.paper.example.simulate import scan_features, simulate_sensed
from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.marks.align import from_waves
from exemplar.kinds.tasks.examining import Examination
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


class Mill:
    """Simulated fabrics that lie clearly apart, and readings of them."""

    def __init__(self):
        self.rng, self.ids = np.random.default_rng(0), itertools.count(1)

    @staticmethod
    def fabric(number):
        a = complex(-50 - 3 * (number % 3), 54 + 3 * (number // 3))
        return np.array([97, a, a + 97, 2 * a + 97, complex(4 + 5 * number, 101)])

    def sheet(self, number, simulate=simulate_sensed, **noise):
        """A questioned sheet that shows every mark, unless `shown` says otherwise."""
        if simulate is simulate_sensed:
            noise.setdefault("shown", np.ones(5))
        return Measurement("sheet", features=simulate(self.fabric(number), self.rng, **{"spread": 0.001, **noise}))

    def lot(self, label, *sides, count=8, simulate=simulate_sensed, columns=None, **noise):
        return [
            Measurement(
                f"{label} {row}",
                columns={"label": label, **(columns or {})},
                features=simulate(self.fabric(sides[row % len(sides)]), self.rng, **noise),
                id=next(self.ids),
            )
            for row in range(count)
        ]

    def surface(self, number, **columns):
        """A scan in reflected light of a face that shows a whole lattice. Fabrics differ only by 3 degrees of shear."""
        across, along = 1 + self.rng.normal(0, 0.003, 2)
        lattice = np.array([1.17 * h + (0.05 * number + 0.77j) * k for h in range(-2, 3) for k in range(1, 5)])
        marks = (across * lattice.real + 1j * along * lattice.imag) * np.exp(1j * self.rng.uniform(0, np.pi))
        features = scan_features(from_waves(marks[self.rng.random(len(marks)) < 0.8]), reflected=True)
        return Measurement("scan", columns=columns, features=features, id=next(self.ids))

    def lots(self, count=6, readings=8, **options):
        return [each for lot in range(count) for each in self.lot(f"L{lot}", lot, count=readings, **options)]


@pytest.fixture
def mill():
    return Mill()


@pytest.fixture(scope="session")
def read_paper():
    def read(path):
        rows = Paper().read(Measurement(path.name, {"file": File(path.name, path)}))
        return [replace(row, id=n) if isinstance(row, Measurement) else row for n, row in enumerate(rows, 1)]

    return read


@pytest.fixture(scope="session")
def lee2025(shared, read_paper):
    return read_paper(shared / "paper" / "lee2025.csv")


@pytest.fixture(scope="session")
def examine():
    """Fit and examine, as the lab does."""

    def run(measurements, questioned, name="lattice", task="identify", *, measured=False, **given):
        kind, references = Paper(), HeldReferences(measurements)
        method = kind.method(name)
        settings = settle((*kind.options, *method.options), given)
        engine = engine_for(kind, method, settings)
        fitted = engine.fit(measurements, quiet, measured=measured)
        return Examination(name, settings, references, engine.examine(fitted, task, questioned, references, quiet))

    return run
