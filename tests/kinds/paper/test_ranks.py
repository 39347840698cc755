import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.kinds.paper.example.simulate import simulate_scanned
from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.methods import trees
from exemplar.learning.storage import load_model, save_model
from exemplar.records import Finding, quiet

METHODS = ["univariate", "tree", "forest", "xgboost"]


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(trees, "MOST_TREES", 20)


@pytest.mark.parametrize("name", METHODS)
def test_a_published_method_learns_and_is_stored(mill, examine, tmp_path, name):
    lots = [each for lot in (0, 4, 8) for each in mill.lot(f"L{lot}", lot, count=30, shown=np.ones(5))]
    found = examine(lots, [*(mill.sheet(4) for _ in range(10)), mill.sheet(4, simulate_scanned), mill.sheet(14)], name)
    assert sum(each.finding.candidates[0].label == "L4" for each in found.answers[:10]) >= 6

    scan, unknown = found.answers[-2:]
    assert isinstance(scan, InputError)
    assert unknown.finding.verdict == "no match"

    save_model(found.model, tmp_path / "model")
    method, model = Paper().method(name), load_model(tmp_path / "model")
    (again,) = method.score(model, found.answers[0].readings, found.settings)
    assert again.ranking.tolist() == found.answers[0].weighing.scores.ranking.tolist()
    assert all(each.body.to_dict() for each in method.study(found.references, found.settings, quiet))


@pytest.mark.parametrize("name", METHODS)
def test_one_reading_a_lot_gives_no_match_on_a_guess(mill, examine, name):
    (finding,) = examine(mill.lots(readings=1), [mill.sheet(2)], name, ranks=10).findings
    assert isinstance(finding, Finding)
    assert (finding.verdict, finding.candidates[0].probability) == ("inconclusive", None)


def test_scans_alone_are_refused(mill, examine):
    with pytest.raises(InputError, match="sensor readings"):
        examine(mill.lots(simulate=simulate_scanned), [], "forest")
