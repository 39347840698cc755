import itertools
from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.base import Examination
from exemplar.kinds.paper.example.simulate import simulate_sensed
from exemplar.kinds.paper.kind import Paper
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
    """Fit, examine and conclude, as the lab does."""

    def run(measurements, questioned, name="lattice", **given):
        kind, references = Paper(), HeldReferences(measurements)
        method = kind.method(name)
        settings = settle((*kind.options, *method.options), given)
        model = method.fit(references, settings, quiet)
        findings = method.examine(model, questioned, references, settings)
        examination = Examination(name, model, settings, references, questioned, findings)
        return replace(examination, findings=kind.conclude(examination))

    return run
