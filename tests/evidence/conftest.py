"""A planted problem: sources are points in ten dimensions, and readings scatter about them."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pytest

from exemplar.evidence.engine import Subject, engine_for
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Fingerprint
from exemplar.learning.discriminant import fit_discriminant
from exemplar.records import HeldReferences, Measurement, quiet


class Points(Subject):
    def fingerprint(self, measurement):
        return Fingerprint(measurement.features["x"], 0.006)

    def members(self, claim, sources):
        return [label for label in sources if claim == "even" and int(label) % 2 == 0]


class Discriminating(Identifier):
    summary = ""

    def __init__(self, checks=()):
        self.checks = checks

    def fit(self, training, settings, progress):
        return fit_discriminant(np.array([each.features["x"] for each in training.measurements]), training.y)

    def score(self, model, questioned, settings):
        rows = model.scores(np.array([each.features["x"] for each in questioned]))
        raised = [self.checks if "checked" in each.columns else () for each in questioned]
        return [Scores(row, checks=checks) for row, checks in zip(rows, raised, strict=True)]


@dataclass
class World:
    gap: float = 3
    seed: int = 0

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)
        self.means, self.count = self.gap * self.rng.normal(size=(100, 10)), 0

    def at(self, x, **columns):
        self.count += 1
        content = hashlib.sha256(x.tobytes()).hexdigest()
        return Measurement(f"item {self.count}", columns=columns, features={"x": x}, id=self.count, content=content)

    def readings(self, sources, each=1, **columns):
        places = [(source, self.means[source] + self.rng.normal(size=10)) for source in sources for _ in range(each)]
        return [self.at(x, **{"label": str(source)} | columns) for source, x in places]

    def engine(self, checks=(), **settings):
        return engine_for(Points(), Discriminating(checks), settings)

    def examine(self, references, questioned, task="identify", **given):
        engine = self.engine(**given)
        questioned = [
            engine.subject.blind(each) if task == "identify" and not each.specimen else each for each in questioned
        ]
        answers = engine.examine(engine.fit(references, quiet), task, questioned, HeldReferences(references), quiet)
        return [getattr(each, "finding", each) for each in answers]


@pytest.fixture
def world():
    return World
