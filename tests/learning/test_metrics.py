import numpy as np
import pytest
from sklearn.metrics import f1_score

from exemplar.learning.metrics import assess_identification, rate, weighted_f1
from exemplar.records import Candidate, Finding, Measurement, Trial


def test_f1_agrees_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(5, size=(2, 60))
    assert weighted_f1(truth, guess) == pytest.approx(f1_score(truth, guess, average="weighted"))


def test_no_errors_in_twenty_still_leaves_doubt():
    assert rate("", "", [False] * 20).interval == pytest.approx((0, 0.161), abs=0.001)


def test_wrong_matches_are_counted_apart_from_unknown_sources():
    answers = [("a", "a", "match"), ("a", "b", "match"), ("b", "b", "inconclusive"), (None, "a", "match")]
    trials = [
        Trial(Measurement("", id=n), truth, Finding("", verdict, "", (Candidate(named),)))
        for n, (truth, named, verdict) in enumerate(answers)
    ]
    figures = {figure.name: figure.value for figure in assess_identification(trials)[0]}
    del figures["f1"]
    assert figures == pytest.approx({"accuracy": 2 / 3, "right_match": 1 / 3, "wrong_match": 1 / 3, "unknown_match": 1})
