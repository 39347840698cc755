import subprocess
import sys

import pytest

import exemplar
from exemplar.errors import InputError
from exemplar.lab.examine.lookup import lookup_exhibits


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    return exemplar.Lab(tmp_path_factory.mktemp("bundled"))


@pytest.fixture
def look_up(bundled):
    return lambda **query: exemplar.lookup(bundled, "lee2025", **query)


def labels(result):
    return [row["label"] for row in result.rows]


@pytest.mark.parametrize("angle", [132.5, 312.5, -47.5])
def test_angles_wrap(look_up, angle):
    assert look_up(step=1.6, angle=angle).rows[0].items() >= {"label": "H202103", "date": "2021-03-01"}.items()


def test_one_rank_gives_the_published_rule(look_up):
    assert labels(look_up(step=1.64, angle=129.8, rank=3)) == ["H202304", "H202307"]
    assert "H202009" in labels(look_up(step=1.64, angle=129.8))


def test_a_mirrored_hit_follows_a_direct_one_as_near(look_up):
    for angle, order in ((132.4, ["H202112", "H202206"]), (47.6, ["H202206", "H202112"])):
        first, second = look_up(step=1.66, angle=angle).rows[:2]
        assert [(first["label"], first["mirrored"]), (second["label"], second["mirrored"])] == [
            (order[0], False),
            (order[1], True),
        ]


def test_several_marks_must_lie_on_one_face(look_up):
    assert labels(look_up(step=[1.64, 1.68], angle=[129.8, 51.9])) == ["H202307"]
    assert labels(look_up(step=[1.6, 1.75], angle=[132.5, 180 - 53.9])) == []


@pytest.mark.parametrize("turn", [-3, 1, 2])
def test_the_turn_of_several_marks_is_estimated(look_up, turn):
    first = look_up(step=[1.6, 1.75], angle=[132.5 + turn, 53.9 + turn]).rows[0]
    assert (first["label"], first["turn_deg"]) == ("H202103", pytest.approx(turn, abs=0.4))


def test_one_mark_is_turned_if_asked_or_where_it_finds_nothing(look_up):
    assert "H202204" not in labels(look_up(step=1.56, angle=135.5, turn=0))
    assert labels(look_up(step=1.56, angle=135.5)) == ["H202204"]
    assert labels(look_up(step=1.6, angle=132.5, turn=3))[0] == "H202103"


def test_a_mark_that_every_lot_has_is_uninformative(look_up):
    result = look_up(step=1.32, angle=0.2, rank=1)
    assert len(result.rows) == 12
    assert "uninformative" in result.statements[-1]


def test_no_hit_and_bad_queries(look_up):
    assert look_up(step=0.8, angle=45).rows == []
    with pytest.raises(InputError, match="a step and an angle"):
        look_up(step=[1.6, 1.7], angle=50)
    with pytest.raises(InputError, match="at most 360"):
        look_up(step=1.6, angle=13250)


@pytest.mark.parametrize(("step", "angle"), [(1.66, 132.4), (1.32, 180), (0.8, 45), (90, 10)])
def test_the_maps_show_the_query(bundled, look_up, step, angle):
    query = {"step": step, "angle": angle}
    for exhibit in lookup_exhibits(bundled, "lee2025", query, look_up(**query)):
        assert "Query" in {row["role"] for row in exhibit.body.layer[1].data.values}


def test_the_kind_imports_nothing_heavy():
    heavy = "{'altair', 'scipy', 'sklearn', 'polars', 'cv2', 'PIL'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, exemplar.kinds.paper.kind; assert not {heavy} & set(sys.modules)"],
        check=True,
    )
