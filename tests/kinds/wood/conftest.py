from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PIL import Image

from exemplar.evidence.engine import engine_for
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.wood.kind import Wood
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


class Bench:
    """A method fitted on some references, and used as the lab uses it."""

    def __init__(self, references, name="frozen", progress=quiet, **given):
        self.name, self.method, self.references = name, Wood().method(name), HeldReferences(references)
        self.settings = settle([*Wood.options, *Wood.tables, *self.method.options], given)
        self.engine = engine_for(Wood(), self.method, self.settings)
        self.fitted = self.engine.fit(references, progress)

    def examine(self, *questioned, task="identify"):
        answers = self.engine.examine(self.fitted, task, questioned, self.references, quiet)
        return Examination(self.name, self.settings, self.references, answers)

    def finding(self, item, task="identify"):
        return self.examine(item, task=task).findings[0]


@pytest.fixture(scope="session")
def bench():
    return Bench


@pytest.fixture(scope="session")
def measure(tmp_path_factory):
    """Saves pixels as a file, and gives its described measurement."""
    folder, numbers = tmp_path_factory.mktemp("wood"), count(1)

    def run(pixels, **columns):
        number = next(numbers)
        path = folder / f"{number}.png"
        Image.fromarray(np.asarray(pixels)).save(path)
        (measurement,) = Wood().read(
            Measurement(path.name, {"file": File(path.name, path)}, columns, id=number, content=str(number))
        )
        return replace(measurement, features=Wood().describe(measurement))

    return run
