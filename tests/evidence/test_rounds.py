import numpy as np
import pytest
from sklearn.metrics import f1_score

from exemplar.evidence.figures import rate, weighted_f1
from exemplar.evidence.rounds import folds, source_rounds, specimen_rounds
from exemplar.evidence.shortlists.measures import identification_figures
from exemplar.evidence.training import Training, numbered
from exemplar.records import Candidate, Finding, Measurement, Trial

ONE_INSTRUMENT = np.zeros(0, np.intp)


def reading(label, specimen="", item=""):
    return Measurement(item, columns={"label": label, "specimen": specimen})


def test_no_specimen_is_on_both_sides():
    training = Training.of([reading(label, str(n // 2)) for label in "ab" for n in range(8)])
    rounds = specimen_rounds(training, 3, ONE_INSTRUMENT)
    assert training.split == "specimen"
    assert sorted(np.concatenate([test for _, test in rounds])) == list(range(16))
    assert all(not set(training.specimens[train]) & set(training.specimens[test]) for train, test in rounds)


def test_the_split_is_named_where_specimens_cannot_be_held_out():
    assert Training.of([reading(label, "only") for label in "aabb"]).split == "measurement"
    assert Training.of([reading(label) for label in "aabb"]).split == "measurement"


def test_a_source_with_one_specimen_always_trains():
    assert folds(np.array([0, 1]), np.array([0, 1]), 5) == []
    assert all(2 in train for train, _ in folds(np.array([0, 0, 1]), np.arange(3), 5))


def test_neighbours_stay_and_a_family_goes_together():
    training = Training.of([reading(label) for label in "abcdef"])
    tested = [test.tolist() for _, test in source_rounds(training, 2, [0, 2, 4, 1, 3, 5], None)]
    assert tested == [[0, 1, 2], [3, 4, 5]]
    assert source_rounds(training, 10, [0] * 6, np.array([0, 1, 0, 2, 3, 4]))[0].test.tolist() == [0, 2]


def test_a_second_instrument_is_tested_on_sources_that_lack_it():
    training = Training.of([reading(label, str(n)) for label in "abc" for n in range(3)] + [reading("a", "0")] * 2)
    second = numbered([0] * 9 + [1] * 2)
    with_second = [each for each in specimen_rounds(training, 3, second) if second[each.test].any()]
    assert [(train.tolist(), test.tolist()) for train, test in with_second] == [(list(range(1, 9)), [9, 10])]


def test_a_large_collection_is_tested_in_few_rounds():
    training = Training.of([reading(str(n // 4), str(n)) for n in range(20_000)])
    rounds = specimen_rounds(training, 5, ONE_INSTRUMENT) + source_rounds(training, 10, [0] * 5000, None)
    assert len(rounds) == 2
    assert all(150 <= len(test) <= 300 for _, test in rounds)


def trials(answers):
    return [
        Trial(reading(truth or "absent", item=str(n)), truth, Finding("", verdict, "", (Candidate(named),)))
        for n, (truth, named, verdict) in enumerate(answers)
    ]


def test_f1_agrees_with_scikit_learn():
    truth, named = np.random.default_rng(0).integers(5, size=(2, 60)).astype(str).tolist()
    figure = weighted_f1(trials([("a", "a", "match")] * 60), truth, named)
    assert figure.value == pytest.approx(f1_score(truth, named, average="weighted"))


def test_a_rate_on_one_absent_source_is_in_doubt_however_many_its_readings():
    def interval(truth):
        return rate("", "", trials([(truth, "a", "no match")] * 200), lambda trial: False).interval

    assert interval("a")[1] < 0.02
    assert interval(None)[1] > 0.8


def test_wrong_matches_are_a_share_of_all_items():
    answers = [("a", "a", "match"), ("a", "b", "match"), ("b", "b", "no match"), (None, "a", "match")]
    figures = {figure.name: figure.value for figure in identification_figures(trials(answers))}
    expected = {"accuracy": 2 / 3, "right_match": 1 / 3, "wrong_match": 1 / 2, "wrongly_excluded": 1 / 3}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["unknown_match"] == 1
