import numpy as np

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.marks.catalogue import Learner
from exemplar.kinds.paper.marks.differences import could_be_alike, differ
from exemplar.records import Measurement


def test_the_quick_test_never_drops_a_pattern_that_may_be_alike():
    rng = np.random.default_rng(0)
    fabrics = [simulate_fabric(rng) for _ in range(20)]
    references = [
        Measurement("", columns={"label": str(lot)}, features=simulate(fabrics[lot // 3], rng))
        for lot, simulate in enumerate([simulate_sensed, simulate_sensed, simulate_scanned] * 20)
        for _ in range(rng.integers(1, 8))
    ]
    patterns = Learner(references).catalogue().patterns
    kept = np.array([could_be_alike(patterns[[row]], patterns) for row in range(len(patterns))])
    differs = np.array([differ(patterns[[row]], patterns)[0] for row in range(len(patterns))])
    assert differs[~kept].all()
    assert not kept.all()
    assert not differs.diagonal().any()
