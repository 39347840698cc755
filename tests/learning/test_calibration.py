import json

import numpy as np
import pytest

from exemplar.learning.calibration import Calibration, Scores, calibrate, fit_sharpness, softmax
from exemplar.learning.discriminant import fit_discriminant, held_out_scores


def examine(*, gap, sources=12, each=10, shuffle=False):
    """Findings for new readings of the known sources, of 40 unknown ones, and for one absurd reading."""
    rng = np.random.default_rng(0)
    means = gap * rng.normal(size=(sources + 40, 10))
    y, truth = np.repeat(np.arange(sources), each), np.repeat(np.arange(sources + 40), 20)
    x = means[y] + rng.normal(size=(len(y), 10))
    y = rng.permutation(y) if shuffle else y
    questioned = np.vstack([means[truth] + rng.normal(size=(len(truth), 10)), np.full(10, 1e3)])
    folds = [(np.delete(np.arange(len(y)), i), np.array([i])) for i in range(len(y))]
    stored = json.dumps(calibrate(Scores(held_out_scores(x, y, folds)[0]), y).stored(), allow_nan=False)
    scores = Scores(fit_discriminant(x, y).scores(questioned))
    labels = [str(source) for source in range(sources)]
    findings = Calibration.restore(json.loads(stored)).findings([*map(str, truth), "absurd"], labels, scores)
    return findings[: 20 * sources], findings[20 * sources : -1], findings[-1]


def matched(findings, *, right):
    return np.mean([each.verdict == "match" and (each.candidates[0].label == each.item) == right for each in findings])


@pytest.mark.parametrize(("gap", "least_right"), [(0.5, 0), (1.5, 0.6), (5, 0.97)])
def test_errors_stay_near_their_rates_however_hard_the_job(gap, least_right):
    known, unknown, absurd = examine(gap=gap)
    assert matched(known, right=True) >= least_right
    assert matched(known, right=False) <= 0.05
    assert matched(unknown, right=False) <= 0.16
    assert absurd.verdict == "no match"
    assert np.mean([each.verdict == "no match" for each in known]) <= 0.03


def test_shuffled_labels_give_no_match_and_even_odds():
    known, _, _ = examine(gap=3, shuffle=True)
    assert all(each.verdict != "match" and each.candidates[0].probability < 0.4 for each in known)


@pytest.mark.parametrize(("sources", "each"), [(12, 1), (1, 10)])
def test_references_that_cannot_calibrate_give_no_probability_and_no_match(sources, each):
    known, unknown, absurd = examine(gap=5, sources=sources, each=each)
    assert all(each.verdict != "match" and each.candidates[0].probability is None for each in known + unknown)
    assert absurd.verdict == "no match"


def test_a_planted_sharpness_is_recovered():
    rng = np.random.default_rng(0)
    ranking = rng.normal(size=(4000, 5))
    truth = (softmax(ranking, 2.5).cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1)
    assert fit_sharpness(ranking, truth) == pytest.approx(2.5, rel=0.08)
