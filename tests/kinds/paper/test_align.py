import numpy as np
import pytest

from exemplar.kinds.paper.align import align, from_waves


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_turn_and_face_are_recovered(seed):
    rng = np.random.default_rng(seed)
    waves = rng.uniform(0.4, 1.2, 7) * np.exp(1j * rng.uniform(0, np.pi, 7))
    turn, mirrored = rng.uniform(1, 179), bool(seed % 2)
    moved = (waves.conj() if mirrored else waves)[:5] * np.exp(1j * np.radians(turn))
    found = align(from_waves(waves), from_waves(moved[::-1]) + rng.normal(0, 0.001, (5, 2)), 0.008)
    assert found.mirrored == mirrored
    assert found.turn_deg == pytest.approx(turn, abs=0.2)
    assert found.pairs.tolist() == [[row, 4 - row] for row in range(5)]


def test_nothing_agrees_with_no_marks():
    points = np.array([[0.7, 0.1]])
    assert len(align(points, points[:0], 0.01).pairs) == len(align(points[:0], points, 0.01).pairs) == 0
