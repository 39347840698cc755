import numpy as np

from exemplar.learning.splits import folds, specimen_groups
from exemplar.records import Measurement


def reading(label, specimen="", content=""):
    return Measurement("", columns={"label": label, "specimen": specimen}, content=content)


def test_no_specimen_or_copy_is_on_both_sides():
    readings = [reading(label, str(n // 2), f"{label}{n}") for label in "ab" for n in range(8)]
    readings.append(reading("a", "other", "a0"))
    groups, split = specimen_groups(readings)
    assert split == "specimen"
    assert groups[0] == groups[1] == groups[-1] != groups[8]
    rounds = folds([each.label for each in readings], groups, 3)
    assert sorted(np.concatenate([test for _, test in rounds])) == list(range(17))
    assert all(not set(groups[train]) & set(groups[test]) for train, test in rounds)


def test_the_split_is_named_where_specimens_cannot_be_held_out():
    assert specimen_groups([reading(label, "only") for label in "aabb"])[1] == "measurement"
    assert specimen_groups([reading(label) for label in "aabb"])[1] == "measurement"


def test_a_source_with_one_specimen_always_trains():
    assert [test.tolist() for _, test in folds(["a", "b"], [0, 1], 5)] == []
    assert all(2 in train for train, _ in folds(["a", "a", "b"], [0, 1, 2], 5))
