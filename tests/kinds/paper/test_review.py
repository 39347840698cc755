from dataclasses import replace

import numpy as np
from sklearn.cluster import DBSCAN

from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.review.outliers import dbscan_outliers
from exemplar.records import HeldReferences


def test_outliers_are_dbscans():
    scores = np.random.default_rng(0).standard_t(2, (1500, 7))
    expected = DBSCAN(eps=5, min_samples=7).fit_predict(scores) < 0
    assert expected.any()
    np.testing.assert_array_equal(dbscan_outliers(scores), expected)


def test_twin_wire_sides_are_told_from_a_mirror(mill):
    plain, twin = mill.lot("Plain", 1, count=20), mill.lot("Twin", 2, 6, count=20)
    flags, exhibits = Paper().review(HeldReferences(plain + twin))
    sides, faces = (flag for flag in flags if flag.edits)
    assert "twin-wire" in sides.reason
    assert "mirror" in faces.reason
    top, bottom = (
        {sides.edits[each.id]["side"] for each in twin[start::2] if each.id in sides.ids} for start in (0, 1)
    )
    assert sorted([*top, *bottom]) == ["A", "B"]
    assert exhibits[0].body.to_dict()["vconcat"]

    edits = {**sides.edits, **faces.edits}
    recorded = [replace(each, columns={**each.columns, **edits.get(each.id, {})}) for each in plain + twin]
    assert not any(flag.edits for flag in Paper().review(HeldReferences(recorded))[0])


def test_a_mislabelled_reading_is_flagged_with_its_likely_lot(mill):
    (wrong,) = mill.lot("L0", 2, count=1, shown=np.ones(5))
    flag = Paper().review(HeldReferences([*mill.lots(3, 15), wrong]))[0][0]
    assert (flag.ids, flag.retire) == ((wrong.id,), True)
    assert "fits L2" in flag.reason


def test_twelve_real_readings_raise_no_flag(lee2025):
    assert Paper().review(HeldReferences(lee2025))[0] == []
