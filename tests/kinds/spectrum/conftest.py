import hashlib
from dataclasses import replace

import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.evidence.engine import engine_for
from exemplar.kinds.spectrum.example import WAVELENGTHS, simulate
from exemplar.kinds.spectrum.kind import Spectrum
from exemplar.kinds.tasks.examining import Examination
from exemplar.learning.storage import load_model, save_model
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


def digest(y):
    return hashlib.sha256(y.tobytes()).hexdigest()


class Bench:
    """The kind, driven as the lab drives it."""

    kind = Spectrum()

    def __init__(self, folder):
        self.folder = folder

    def files(self, path, role="file"):
        gathered = self.kind.gather(path).items()
        names = {"file": role, "header": "header" if role == "file" else f"{role}.header"}
        return {names[part]: File(each.name, each) for part, each in gathered}

    def load(self, path, files=None, **columns):
        measurements = []
        for each in self.kind.read(Measurement(path.name, self.files(path) | (files or {}), columns)):
            if isinstance(each, InputError):
                raise each
            features = each.features or self.kind.describe(each)
            measurements.append(replace(each, features=features, content=digest(features["y"]), id=len(measurements)))
        return measurements

    def spectrum(self, y, x=WAVELENGTHS, number=0, **columns):
        columns = {"x_unit": "nm", "quantity": "reflectance"} | columns
        return Measurement(f"item {number}", columns=columns, features={"x": x, "y": y}, id=number, content=digest(y))

    def simulated(self, counts, seed=0):
        rng = np.random.default_rng(seed)
        rows = [(str(species), y) for species, count in enumerate(counts) for y in simulate(species, count, rng)]
        return [self.spectrum(y, number=number, label=label) for number, (label, y) in enumerate(rows, 1)]

    def examine(self, references, questioned, name="discriminant", **given):
        method = self.kind.method(name)
        engine = engine_for(self.kind, method, settle(method.options, given))
        save_model(engine.fit(references, quiet), self.folder / "model")
        self.fitted, held = load_model(self.folder / "model"), HeldReferences(references)
        blind = [self.kind.blind(each) for each in questioned]
        answers = engine.examine(self.fitted, "identify", blind, held, quiet)
        self.refused = [each for each in answers if isinstance(each, InputError)]
        return Examination(name, engine.settings, held, [each for each in answers if each not in self.refused])


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
