from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PIL import Image

from exemplar.kinds.wood.kind import Wood
from exemplar.records import File, Measurement


@pytest.fixture(scope="session")
def measure(tmp_path_factory):
    """Saves pixels as a file, and gives its described measurement."""
    folder, numbers = tmp_path_factory.mktemp("wood"), count(1)

    def run(pixels, **columns):
        number = next(numbers)
        path = folder / f"{number}.png"
        Image.fromarray(np.asarray(pixels)).save(path)
        (measurement,) = Wood().read(Measurement(path.name, {"file": File(path.name, path)}, columns, id=number))
        return replace(measurement, features=Wood().describe(measurement))

    return run
