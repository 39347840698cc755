from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from exemplar.evidence.engine import engine_for
from exemplar.kinds.pictures import to_image
from exemplar.kinds.rock.example.simulate import BEDS, simulate_rock
from exemplar.kinds.rock.kind import Rock
from exemplar.kinds.tasks.examining import Examination
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


class Bench:
    """One method, used as the lab uses it."""

    def __init__(self, folder, name, **settings):
        self.folder, self.name, self.kind, self.ids = folder, name, Rock(), count(1)
        self.method = self.kind.method(name)
        self.settings = settle((*Rock.options, *Rock.view_options, *self.method.options), settings)
        self.engine = engine_for(self.kind, self.method, self.settings)

    def measure(self, pixels, name="caving.png", **columns):
        number = next(self.ids)
        path = self.folder / f"{number}.png"
        to_image(pixels).save(path, compress_level=1)
        file = File(name, path)
        each = Measurement(name, {"file": file}, columns, id=number, content=file.sha256)
        each = replace(each, features=self.kind.describe(each))
        return replace(each, features={**each.features, **self.method.extractor(self.settings).run(each)})

    def stock(self, beds, each, size=(126, 126)):
        rng = np.random.default_rng(1)
        return self.fit(
            self.measure(
                simulate_rock(bed, rng, size=size),
                f"well_{depth}m_{n}.png",
                specimen=str(n),
                lithology="shale" if bed.layering else "sandstone",
            )
            for depth, bed in beds.items()
            for n in range(each)
        )

    def fit(self, references):
        self.references = HeldReferences([self.kind.as_reference(each) for each in references])
        self.fitted = self.engine.fit(self.references.select(), quiet)
        return self

    def examine(self, *questioned, **settings):
        settings = {**self.settings, **settings}
        engine = engine_for(self.kind, self.method, settings)
        answers = engine.examine(self.fitted, "identify", questioned, self.references, quiet)
        return Examination(self.name, settings, self.references, answers)

    def finding(self, pixels, **settings):
        return self.examine(self.measure(pixels), **settings).findings[0]


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    return lambda name, **settings: Bench(tmp_path_factory.mktemp("rock"), name, **settings)


@pytest.fixture(scope="session")
def well(bench):
    """A simulated well from 2400 to 2480 m, whose shales at 2430 and 2470 m are nearly alike."""
    return bench("texture").stock(BEDS, 4, (126, 252))


@pytest.fixture
def rng():
    return np.random.default_rng(7)
