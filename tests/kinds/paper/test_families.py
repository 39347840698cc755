import numpy as np

from exemplar.evidence.training import Training
from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.fabrics.catalogue import learn_catalogue
from exemplar.records import Measurement


def test_lots_of_one_fabric_are_found_whatever_measured_them():
    rng = np.random.default_rng(0)
    fabrics = [simulate_fabric(rng, weave=80 + 2 * number) for number in range(20)]
    references = [
        Measurement("", columns={"label": str(lot)}, features=simulate(fabrics[lot // 3], rng))
        for lot, simulate in enumerate([simulate_sensed, simulate_sensed, simulate_scanned] * 20)
        for _ in range(rng.integers(3, 8))
    ]
    families = learn_catalogue(Training.of(references)).families.reshape(20, 3)
    assert (families == families[:, :1]).all()
    assert len(set(families[:, 0])) == 20
