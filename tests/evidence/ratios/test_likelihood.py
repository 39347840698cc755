import numpy as np
import pytest
from scipy.stats import norm

from exemplar.evidence.ratios.likelihood import cllr, equal_error_rate, fit_ratios, least_cllr


def normal(true_count, false_count, apart):
    rng = np.random.default_rng(0)
    return rng.normal(apart / 2, 1, true_count), rng.normal(-apart / 2, 1, false_count)


def test_the_known_ratio_of_two_normals_is_recovered_whatever_the_class_sizes():
    scale = fit_ratios(*normal(20_000, 2000, 2))
    scores = np.array([-1, 0, 1.5])
    assert scale.log10_lr(scores) == pytest.approx(2 * scores / np.log(10), abs=0.06)


def test_ratios_never_exceed_what_the_counts_can_support():
    scale = fit_ratios(*normal(200, 30, 20))
    assert 10 < 10 ** scale.log10_lr(1e6) <= 31
    assert 31 < 10 ** -scale.log10_lr(-1e6) <= 201


@pytest.mark.parametrize("apart", [0, -3])
def test_useless_or_reversed_scores_are_no_evidence(apart):
    assert np.abs(fit_ratios(*normal(500, 500, apart)).log10_lr([-5, 5])).max() < 0.1


def test_identical_scores_are_no_evidence():
    assert fit_ratios(np.ones(30), np.ones(30)).log10_lr(2) == pytest.approx(0, abs=0.02)


def test_cllr_is_one_for_silence_and_punishes_overstatement():
    assert cllr(np.zeros(5), np.zeros(3)) == pytest.approx(1)
    true, false = (2 * side / np.log(10) for side in normal(5000, 5000, 2))
    assert least_cllr(true, false) == pytest.approx(cllr(true, false), abs=0.01)
    assert cllr(5 * true, 5 * false) > 1.5 * least_cllr(5 * true, 5 * false)


def test_equal_error_rate():
    assert equal_error_rate(*normal(20_000, 20_000, 2)) == pytest.approx(norm.cdf(-1), abs=0.006)
    assert equal_error_rate(*normal(10, 10, 20)) == 0


def test_misfiled_claims_narrow_the_bounds_and_leave_the_slope():
    true, false = normal(2000, 2000, 3)
    clean, spoilt = fit_ratios(true, false), fit_ratios(true, np.append(false, [5.0] * 20))
    assert spoilt.slope == pytest.approx(clean.slope, rel=0.05)
    assert spoilt.upper <= 2 < clean.upper


def test_the_bounds_and_costs_are_those_of_lir():
    """As `benchmarks/ratios_against_lir.py` prints them, with lir 1.3.1."""
    true, false = normal(300, 100, 0.5)
    scale = fit_ratios(true, false)
    ratios = scale.log10_lr(true), scale.log10_lr(false)
    assert (scale.lower, scale.upper) == pytest.approx((-0.29, 0.40), abs=0.005)
    assert (cllr(*ratios), least_cllr(*ratios)) == pytest.approx((0.9535, 0.9279), abs=1e-4)
