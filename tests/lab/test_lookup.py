import numpy as np
import polars as pl
import pytest

import exemplar
from exemplar.errors import NotAllowedError
from exemplar.kinds.paper.marks import BIN, to_points
from exemplar.store import database, points


def test_stored_and_held_points_give_what_a_full_search_gives(lab, tmp_path, monkeypatch):
    rng = np.random.default_rng(3)
    steps, angles = rng.uniform(1.5, 1.8, (400, 3)).round(2), rng.uniform(-8, 30, (400, 3)).round(1)
    steps[0, 0] = 0.05  # far outside the others' cells
    labels = rng.choice([f"{letter}{n}" for letter in "Ébz" for n in range(20)], 400)
    names = [f"{what}_{rank}" for what in ("step", "angle") for rank in (1, 2, 3)]
    pl.DataFrame(np.hstack([steps, angles]), names).with_columns(label=labels).write_csv(tmp_path / "lots.csv")
    exemplar.add(lab, "lots", tmp_path / "lots.csv", kind="paper")
    queries = [{"step": steps[row, 0], "angle": angles[row, 0], "rank": row % 3 or None} for row in range(12)]
    with monkeypatch.context() as patch:
        patch.setattr(points, "MOST_HELD", 0)
        stored = [exemplar.lookup(lab, "lots", **query) for query in queries]
    assert [exemplar.lookup(lab, "lots", **query) for query in queries] == stored
    for query, found in zip(queries, stored, strict=True):
        offsets = np.abs(to_points(steps, angles)) - np.abs(to_points(query["step"], query["angle"]))
        inside = np.linalg.norm(offsets, axis=2) <= 1.5 * BIN
        shown = inside[:, query["rank"] - 1] if query["rank"] else inside.any(axis=1)
        assert sorted(row["label"] for row in found.rows) == sorted(set(labels[shown]))
    assert sum(len(found.rows) for found in stored) > 50


def found(lab):
    return [row["label"] for row in exemplar.lookup(lab, "lots", step=1.7, angle=126).rows]


def test_held_points_follow_changes_and_keep_to_roles(lots):
    assert found(lots) == found(lots) == ["B"]
    with pytest.raises(NotAllowedError):
        found(exemplar.Lab(lots.home, exemplar.User("nobody")))
    elsewhere = exemplar.Lab(lots.home)
    elsewhere.database = database.Database(lots.database.path)  # as another process has it
    exemplar.merge(elsewhere, "lots", ["B"], "0")
    assert found(lots) == found(lots) == ["0"]
    exemplar.retire(elsewhere, "lots", range(1, 13))
    assert found(lots) == found(lots) == []


def test_later_look_ups_leave_the_database_to_others(lots, monkeypatch):
    assert found(lots) == found(lots)
    monkeypatch.delattr(database.duckdb, "connect")
    assert found(exemplar.Lab(lots.home)) == ["B"]
