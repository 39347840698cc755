from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import exemplar
from exemplar.errors import InputError
from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.marks import to_points, to_steps


def history(mill, fabrics, maker="M", **options):
    """A lot on 1 June of each year from 2010."""
    return [
        reading
        for year, fabric in enumerate(fabrics, 2010)
        for reading in mill.lot(
            f"{maker}{year}",
            *np.atleast_1d(fabric),
            columns={"date": f"{year}-06-01", "manufacturer": maker},
            **options,
        )
    ]


def dated(examination, *claims):
    findings = (Paper().interpret(examination.answers, examination.references, {"claimed_date": c})[0] for c in claims)
    return [each.details["dating"] for each in findings]


def window(examination):
    return [(part["opens"], part["closes"]) for part in examination.findings[0].details["window"]]


def test_the_window_opens_at_the_last_lot_known_to_differ(mill, examine):
    found = examine(history(mill, [0, 1, 2, 3, 4]), [mill.sheet(3)])
    assert window(found) == [("2012-06-01", "2014-06-01")]
    assert dated(found, "2010-06-01", "2012-05-31") == ["predates"] * 2
    assert dated(found, "2012-06-01", "2013-01-01", "2030-01-01") == ["possible"] * 3
    assert dated(found, "2010-05-31") == ["cannot tell"]
    assert "assumes that the sheet's manufacturer" in found.findings[0].statements[-1]
    assert "dating" not in found.findings[0].details


def test_a_fabric_that_returns_has_two_parts(mill, examine):
    found = examine(history(mill, [0, 1, 2, 3, 4, 2]), [mill.sheet(2)])
    assert window(found) == [("2011-06-01", "2013-06-01"), ("2014-06-01", None)]
    assert dated(found, "2011-01-01", "2014-01-01") == ["predates", "possible"]


def test_the_earliest_lot_never_predates(mill, examine):
    found = examine(history(mill, [0, 1, 2]), [mill.sheet(0)])
    assert window(found) == [(None, "2011-06-01")]
    assert dated(found, "2005-01-01", "2010-06-01") == ["cannot tell", "possible"]


def test_no_match_cannot_tell(mill, examine):
    found = examine(history(mill, [0, 1, 2]), [mill.sheet(10)])
    assert (window(found), dated(found, "2010-07-01")) == ([], ["cannot tell"])


def test_an_undated_lot_blocks_only_if_it_may_have_the_fabric(mill, examine):
    lots, sheet = history(mill, [0, 1, 2, 3]), mill.sheet(3)
    for fabric, dating in ((3, "cannot tell"), (5, "predates")):
        found = examine(lots + mill.lot("Undated", fabric, columns={"manufacturer": "M"}), [sheet])
        assert dated(found, "2011-01-01") == [dating]


def test_a_poor_reading_is_not_known_to_differ(mill, examine):
    source = {"date": "2011-01-01", "manufacturer": "M"}
    poor = mill.lot("Poor", 5, count=1, columns=source, shown=np.zeros(5), floc_power=10)
    found = examine(history(mill, [0, 1, 2, 3, 4]) + poor, [mill.sheet(4)])
    assert window(found) == [("2013-06-01", None)]
    assert dated(found, "2012-01-01") == ["cannot tell"]


def test_another_manufacturer_neither_bounds_nor_covers(mill, examine):
    late = [each for each in history(mill, [4, 4, 4, 5, 6], "N") if each.columns["date"] > "2013"]
    found = examine(history(mill, [0, 1, 2, 3]) + late, [mill.sheet(6)])
    assert window(found) == [("2013-06-01", None)]
    assert dated(found, "2011-01-01") == ["cannot tell"]


def test_every_plausible_manufacturer_must_agree(mill, examine):
    found = examine(history(mill, [0, 1, 2, 3]) + history(mill, [4, 5, 3], "N"), [mill.sheet(3)])
    assert dated(found, "2011-01-01", "2012-01-01") == ["predates", "possible"]


@pytest.mark.parametrize(("count", "dating"), [(2, "cannot tell"), (10, "predates")])
def test_a_twin_wire_lot_must_be_read_on_both_sides_to_differ(mill, examine, count, dating):
    early = mill.lot("Early", 6, count=count, columns={"date": "2009-06-01", "manufacturer": "M"})
    found = examine(early + history(mill, [(0, 4), (1, 5), (2, 3)], count=16), [mill.sheet(3)])
    assert dated(found, "2010-01-01") == [dating]


def test_a_sheet_that_may_be_of_an_unsampled_fabric_is_not_accused(mill, examine):
    sheet = mill.sheet(3, shown=np.array([1, 1, 1, 1, 0]))
    other_drainage = replace(sheet, features={"points": np.vstack([sheet.features["points"], to_points(1.2, 110)])})
    for unsure in (mill.sheet(3, shown=np.array([1, 1, 0, 0, 0])), other_drainage):
        assert dated(examine(history(mill, [0, 1, 2, 3], shown=np.ones(5)), [unsure]), "2011-01-01") == ["cannot tell"]


def test_only_a_lot_on_the_shortlist_makes_a_date_possible(mill, examine):
    sheets = [mill.sheet(n % 5, shown=np.full(5, 0.7)) for n in range(30)]
    findings = examine(history(mill, range(5), count=4), sheets).findings
    windowed = [each for each in findings if each.details["window"]]
    assert len(windowed) > 15
    assert all(set(part["lots"]) <= set(each.shortlist) for each in windowed for part in each.details["window"])


def test_a_tables_own_dates_are_used_and_a_future_lot_is_refused(lab, mill, tmp_path):
    def table(name, rows):
        marks = ([*to_steps(row.features["points"])] for row in rows)
        cells = [
            {f"{what}_{n + 1}": each[k][n] for k, what in enumerate(("step", "angle")) for n in range(10)}
            for each in marks
        ]
        pl.DataFrame([{**row.columns, **own} for row, own in zip(rows, cells, strict=True)]).write_csv(tmp_path / name)
        return tmp_path / name

    exemplar.add(lab, "mill", table("lots.csv", history(mill, [0, 1, 2, 3])), kind="paper")
    sheets = [
        replace(mill.sheet(3, floc_power=9), columns={"claimed_date": day}) for day in ("31/01/2011", "31/01/2013")
    ]
    findings = exemplar.identify(
        lab, "mill", table("sheets.csv", sheets), settings={"claimed_date": "2000-01-01"}
    ).findings
    assert [(each.details["dating"], each.tone) for each in findings] == [("predates", "alarm"), ("possible", "sound")]
    with pytest.raises(InputError, match="future"):
        exemplar.add(lab, "mill", table("late.csv", mill.lot("Late", 5, count=1, columns={"date": "2099-01-01"})))
