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
    found = examine(lots, [mill.sheet(4) for _ in range(10)], name)
    assert sum(each.candidates[0].label == "L4" for each in found.findings) >= 6

    save_model(found.model, tmp_path / "model")
    method, model = Paper().method(name), load_model(tmp_path / "model")
    stranger = mill.sheet(14)
    again, scan, unknown = method.examine(
        model, [found.questioned[0], mill.sheet(4, simulate_scanned), stranger], found.references, found.settings
    )
    assert again.candidates == found.findings[0].candidates
    assert isinstance(scan, InputError)
    assert unknown.verdict == "no match"
    assert all(each.body.to_dict() for each in method.study(found.references, found.settings, quiet))


@pytest.mark.parametrize("name", METHODS)
def test_one_reading_a_lot_gives_no_match_on_a_guess(mill, examine, name):
    (finding,) = examine(mill.lots(readings=1), [mill.sheet(2)], name, ranks=10).findings
    assert isinstance(finding, Finding)
    assert (finding.verdict, finding.candidates[0].probability) == ("inconclusive", None)


def test_scans_alone_are_refused(mill, examine):
    with pytest.raises(InputError, match="sensor readings"):
        examine(mill.lots(simulate=simulate_scanned), [], "forest")
