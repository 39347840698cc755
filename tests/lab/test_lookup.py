import numpy as np
import polars as pl
import pytest

import exemplar
from exemplar.errors import NotAllowedError
from exemplar.kinds.paper.marks import BIN, to_points


def test_stored_and_held_points_give_what_a_full_search_gives(lab, tmp_path):
    rng = np.random.default_rng(3)
    steps, angles = rng.uniform(1.5, 1.8, (400, 3)).round(2), rng.uniform(-8, 30, (400, 3)).round(1)
    steps[0, 0] = 0.05  # far outside the others' cells
    labels = rng.choice([f"{letter}{n}" for letter in "Ébz" for n in range(20)], 400)
    names = [f"{what}_{rank}" for what in ("step", "angle") for rank in (1, 2, 3)]
    pl.DataFrame(np.hstack([steps, angles]), names).with_columns(label=labels).write_csv(tmp_path / "lots.csv")
    exemplar.add(lab, "lots", tmp_path / "lots.csv", kind="paper")
    queries = [{"step": steps[row, 0], "angle": angles[row, 0], "rank": row % 3 or None} for row in range(12)]
    stored = [exemplar.lookup(lab, "lots", **query) for query in queries]
    with lab.database.connect():
        assert [exemplar.lookup(lab, "lots", **query) for query in queries * 2] == stored * 2
    for query, found in zip(queries, stored, strict=True):
        offsets = np.abs(to_points(steps, angles)) - np.abs(to_points(query["step"], query["angle"]))
        inside = np.linalg.norm(offsets, axis=2) <= 1.5 * BIN
        shown = inside[:, query["rank"] - 1] if query["rank"] else inside.any(axis=1)
        assert sorted(row["label"] for row in found.rows) == sorted(set(labels[shown]))
    assert sum(len(found.rows) for found in stored) > 50


def test_a_burst_sees_changes_and_keeps_to_roles(lots):
    def found(lab=lots):
        return [row["label"] for row in exemplar.lookup(lab, "lots", step=1.7, angle=126).rows]

    with lots.database.connect():
        assert found() == found() == ["B"]
        with pytest.raises(NotAllowedError):
            found(exemplar.Lab(lots.home, exemplar.User("nobody")))
        exemplar.merge(lots, "lots", ["B"], "0")
        assert found() == found() == ["0"]
        exemplar.retire(lots, "lots", range(1, 13))
        assert found() == found() == []
    assert not lots.database.memo
