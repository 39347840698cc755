from dataclasses import replace
from functools import cache
from itertools import count

import pytest

from exemplar.evidence.engine import engine_for
from exemplar.kinds.signature.example.simulate import imitated, signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.tasks.examining import Examination
from exemplar.options import settle
from exemplar.records import File, HeldReferences, Measurement, quiet


@pytest.fixture(scope="session")
def measure(tmp_path_factory):
    """A picture as a described measurement, claimed for writer 0 unless the columns say otherwise."""
    folder, numbers = tmp_path_factory.mktemp("signatures"), count(1)

    def measured(picture, ending="bmp", **columns):
        path = folder / f"{(number := next(numbers))}.{ending}"
        picture.save(path, **({"dpi": picture.info["dpi"]} if "dpi" in picture.info else {}))
        given = Measurement(path.name, {"file": File(path.name, path)}, {"label": "W0", **columns}, id=number)
        return replace(given, features=Signature().describe(given))

    return measured


@pytest.fixture(scope="session")
def enrol(measure):
    """A simulated writer's genuine signatures, then imitations of them."""

    @cache
    def one(writer, attempt, genuine):
        strokes = (signed if genuine == "yes" else imitated)(writer, attempt)
        return measure(slip(strokes, dpi=200), label=f"W{writer}", genuine=genuine)

    def enrolled(writer=0, genuine=8, forged=0):
        return [one(writer, n, "yes") for n in range(genuine)] + [one(writer, n, "no") for n in range(forged)]

    return enrolled


@pytest.fixture(scope="session")
def examine():
    def examined(references, *questioned, name="strokes", **given):
        kind, held = Signature(), HeldReferences(references)
        method = kind.method(name)
        settings = settle((*kind.options, *method.options), given)
        engine = engine_for(kind, method, settings)
        answers = engine.examine(engine.fit(references, quiet), "verify", questioned, held, quiet)
        return Examination(name, settings, held, answers)

    return examined
