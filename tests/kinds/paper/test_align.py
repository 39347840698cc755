import numpy as np
import pytest

from exemplar.kinds.paper.marks.align import agreement, both_faces


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_turn_and_face_are_recovered(seed):
    rng = np.random.default_rng(seed)
    waves = rng.uniform(0.4, 1.2, 7) * np.exp(1j * rng.uniform(0, np.pi, 7))
    turn, mirrored = rng.uniform(1, 179), bool(seed % 2)
    moved = (waves.conj() if mirrored else waves)[:5] * np.exp(1j * np.radians(turn))
    targets = (moved[::-1] + rng.normal(0, 0.001, (5, 2)) @ [1, 1j])[None]
    faces = both_faces(waves, targets, 0.008, True)[:, 0]
    agreed = agreement(faces, targets[0], 0.008)
    assert (agreed.argmax(), round(agreed.max())) == (mirrored, 5)
    assert faces[int(mirrored), :5] ** 2 == pytest.approx(moved**2, abs=0.01)  # a mark and its negative are one


def test_nothing_agrees_with_no_marks():
    marks = np.array([0.7 + 0.1j])
    assert agreement(marks, marks[:0], 0.01) == agreement(marks[:0], marks, 0.01) == 0
