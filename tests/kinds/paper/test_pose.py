import numpy as np
import pytest

from exemplar.kinds.paper.marks.align import squared_gaps
from exemplar.kinds.paper.marks.pose import lay

LATTICE = np.array([[h * (2.1 + 0.2j) + k * (0.3 + 1.4j) for h in range(-1, 3) for k in range(1, 4)]])


def agreeing(marks, targets):
    laid = lay(marks, targets, 0.002**2, shrinkage=0.004).apply(marks)
    return int((squared_gaps(laid, targets).min(axis=2) < 0.007**2).sum())


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_pose_is_recovered(seed):
    rng = np.random.default_rng(seed)
    waves = rng.uniform(0.4, 4, (1, 12)) * np.exp(1j * rng.uniform(0, np.pi, 12))
    turn, mirrored = rng.uniform(-1.5, 1.5), bool(seed % 2)
    shrunk = waves.real * 1.01 + 1j * waves.imag
    moved = (shrunk.conj() if mirrored else shrunk)[:, :8] * np.exp(1j * turn)
    targets = moved[:, ::-1] * rng.choice([-1, 1], 8) + rng.normal(0, 0.001, (8, 2)) @ [1, 1j]
    pose = lay(waves, targets, 0.001**2, shrinkage=0.004)
    assert (pose.mirrored[0], pose.turn[0]) == (mirrored, pytest.approx(turn, abs=0.002))
    assert pose.apply(waves)[:, :8] == pytest.approx(moved, abs=0.004)
    assert pose.undo(pose.apply(waves)) == pytest.approx(waves)


def test_a_turn_does_not_hide_a_shear():
    def sheared(degrees):
        return (LATTICE + np.radians(degrees) * LATTICE.imag) * np.exp(0.7j)

    assert agreeing(sheared(0.4), LATTICE) == 12
    assert agreeing(sheared(2.5), LATTICE) <= 4


def test_marks_with_nothing_to_meet_stay_as_they_lie():
    marks = np.array([[0.7 + 0.1j]])
    for targets in (marks[:, :0], 2 * marks, np.full((1, 1), complex(np.nan))):
        assert lay(marks, targets, 1e-6, shrinkage=0.004).apply(marks) == marks
