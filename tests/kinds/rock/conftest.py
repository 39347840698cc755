from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from exemplar.kinds.base import Examination
from exemplar.kinds.pictures import to_image
from exemplar.kinds.rock.example.simulate import BEDS, simulate_rock
from exemplar.kinds.rock.kind import Rock
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


class Bench:
    """One method, used as the lab uses it."""

    def __init__(self, folder, name, **settings):
        self.folder, self.name, self.kind, self.ids = folder, name, Rock(), count(1)
        self.method = self.kind.method(name)
        self.settings = settle((*Rock.options, *Rock.view_options, *self.method.options), settings)

    def measure(self, pixels, name="caving.png", **columns):
        number = next(self.ids)
        path = self.folder / f"{number}.png"
        to_image(pixels).save(path, compress_level=1)
        each = Measurement(name, {"file": File(name, path)}, columns, id=number)
        each = replace(each, features=self.kind.describe(each))
        return replace(each, features={**each.features, **self.method.extractor(self.settings).run(each)})

    def stock(self, beds, each, size=(126, 126)):
        rng = np.random.default_rng(1)
        self.references = HeldReferences(
            [
                self.kind.as_reference(
                    self.measure(simulate_rock(bed, rng, size=size), f"well_{depth}m_{n}.png", specimen=str(n))
                )
                for depth, bed in beds.items()
                for n in range(each)
            ]
        )
        self.model = self.method.fit(self.references, self.settings, quiet)
        return self

    def examine(self, *questioned, **settings):
        settings = {**self.settings, **settings}
        findings = self.method.examine(self.model, questioned, self.references, settings)
        return Examination(self.name, self.model, settings, self.references, questioned, findings)

    def finding(self, pixels, **settings):
        return self.examine(self.measure(pixels), **settings).findings[0]


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    return lambda name, **settings: Bench(tmp_path_factory.mktemp("rock"), name, **settings)


@pytest.fixture(scope="session")
def well(bench):
    """A simulated well in which the shale of 2430 m comes again at 2470 m."""
    return bench("texture").stock({depth: BEDS[depth] for depth in (2400, 2430, 2450, 2460, 2470, 2480)}, 4)


@pytest.fixture
def rng():
    return np.random.default_rng(7)
