import numpy as np
import pytest

from exemplar.evidence.shortlists.limits import fit_temperature, softmax, upper_limit


@pytest.mark.parametrize("count", [6, 12, 40, 200])
@pytest.mark.parametrize("shape", ["normal", "exponential", "gumbel"])
def test_a_new_value_passes_the_limit_no_more_often_than_promised(shape, count):
    rng = np.random.default_rng(0)
    draw = getattr(rng, shape)
    limits = [upper_limit(draw(size=count), np.arange(count), 0.05) for _ in range(1500)]
    passed = 1 - np.searchsorted(np.sort(draw(size=50_000)), limits) / 50_000
    assert 0.02 < passed.mean() < 0.056


def test_many_readings_of_few_specimens_count_as_few():
    rng = np.random.default_rng(0)
    values = rng.normal(size=8)
    repeated = upper_limit(values.repeat(50), np.arange(8).repeat(50), 0.05)
    assert repeated == pytest.approx(upper_limit(values, np.arange(8), 0.05), rel=0.25)
    assert repeated > values.max()


def test_equal_values_do_not_make_a_limit_without_room():
    assert upper_limit(np.array([2.0] * 14 + [1.0] * 7), np.arange(21), 0.01) > 2.5


def test_a_planted_temperature_is_recovered():
    rng = np.random.default_rng(0)
    ranking = rng.normal(size=(4000, 5))
    truth = (softmax(ranking, 0.4).cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1)
    own = np.arange(5) == truth[:, None]
    rivals = -np.sort(-(ranking[~own].reshape(-1, 4) - ranking[own][:, None]))
    assert fit_temperature(rivals) == pytest.approx(0.4, rel=0.08)
