"""Reflected light sees one face of a sheet, and not what a sensor or a light table sees."""

from dataclasses import replace

import pytest


@pytest.fixture
def fronts(mill):
    return [mill.surface(n, label=f"L{n}", date=f"201{n}-06-01") for n in range(3) for _ in range(2)]


@pytest.fixture
def both_faces(mill):
    return [
        mill.surface(n + 4 * back, label=f"L{n}", date=f"201{n}-06-01", specimen=f"{n} {sheet}", side=side)
        for n in range(3)
        for sheet in range(2)
        for back, side in enumerate(("Front", "back"))
    ]


def test_fabrics_that_differ_only_by_shear_are_told_apart(mill, examine, fronts):
    found = examine(fronts, [mill.surface(n) for n in range(3)]).findings
    assert [(each.verdict, each.shortlist) for each in found] == [("match", (f"L{n}",)) for n in range(3)]


def test_a_sheet_from_the_edge_of_the_web_is_not_excluded(mill, examine, both_faces):
    sheet = mill.surface(1)
    stretched = replace(sheet, features={**sheet.features, "points": sheet.features["points"] * [1.028, 1]})
    assert examine(both_faces, [stretched]).findings[0].shortlist == ("L1",)


def test_one_face_that_differs_excludes_nothing_and_asks_for_the_backs(mill, examine, fronts):
    (found,) = examine(fronts, [mill.surface(4)]).findings
    assert (found.verdict, len(found.shortlist)) == ("inconclusive", 3)
    assert "surface differs" in found.reason
    assert "backs" in found.reason


def test_a_claim_is_not_excluded_by_one_face(mill, examine, fronts):
    (found,) = examine(fronts, [mill.surface(1, label="L0")], task="verify").findings
    assert found.verdict == "inconclusive"


def test_both_faces_of_the_references_allow_exclusion_and_dating(mill, examine, fronts, both_faces):
    sheets = [mill.surface(2), mill.surface(6), mill.surface(9)]
    front, back, other = examine(both_faces, sheets, claimed_date="2010-07-01").findings
    assert [(each.shortlist, each.details["dating"]) for each in (front, back)] == [(("L2",), "predates")] * 2
    assert other.verdict == "no match"
    assert examine(fronts, sheets[:1], claimed_date="2010-07-01").findings[0].details["dating"] == "cannot tell"


@pytest.mark.parametrize(("front", "verdict", "shortlist"), [(1, "match", ("L1",)), (9, "no match", ())])
def test_both_faces_of_the_sheet_allow_them_too(mill, examine, fronts, front, verdict, shortlist):
    faces = [mill.surface(front, specimen="page", side="front"), mill.surface(5, specimen="page", side="back")]
    whole = examine(fronts, faces).findings[0].combined
    assert (whole.verdict, whole.shortlist) == (verdict, shortlist)


def test_no_lot_is_excluded_across_a_surface_and_a_sensor(mill, examine, both_faces):
    for references, sheet in ((mill.lots(3), mill.surface(0)), (both_faces, mill.sheet(0))):
        (found,) = examine(references, [sheet]).findings
        assert (found.verdict, len(found.shortlist), found.checks) == ("inconclusive", 3, ("other light",))


def test_marks_too_fine_for_a_sensor_exclude_no_lot(mill, examine):
    scan = mill.surface(0)
    fine = replace(scan, features={**scan.features, "points": 2 * scan.features["points"], "reflected": False})
    (found,) = examine(mill.lots(3), [fine]).findings
    assert (found.verdict, len(found.shortlist)) == ("inconclusive", 3)
