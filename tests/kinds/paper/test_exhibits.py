import numpy as np
import pytest

from exemplar.kinds.paper.example.simulate import simulate_scanned, simulate_sensed
from exemplar.kinds.paper.exhibits.sheet import finding_exhibits
from exemplar.kinds.paper.marks import to_points


@pytest.mark.parametrize("simulate", [simulate_sensed, simulate_scanned])
def test_the_reference_is_drawn_as_the_sheet_lies(mill, examine, simulate):
    found = examine(mill.lots(3), [mill.sheet(2, simulate) for _ in range(4)])
    for index, finding in enumerate(found.findings):
        marks, table = finding_exhibits(found, index)
        drawn = {
            role: np.array(
                [to_points(r["step"], r["angle"]) for r in marks.body.layer[0].data.values if r["role"] == role]
            )
            for role in ("Agrees", "The lot's marks")
        }
        own, theirs = drawn.values()
        gaps = np.minimum(*(np.linalg.norm(own[:, None] + sign * theirs, axis=2) for sign in (1, -1)))
        assert (gaps.min(axis=1) < 0.012).sum() >= 4
        assert (table.body["Result"] == "Agrees").sum() == finding.details["marks_agreeing"] == len(own)


def test_the_timeline_shows_periods_and_a_returning_fabric(mill, examine):
    lots = [
        reading
        for year, fabric in enumerate([0, 1, 1, 2, 1], 2010)
        for reading in mill.lot(str(year), fabric, columns={"date": f"{year}-06-01"})
    ]
    chart = finding_exhibits(examine(lots, [mill.sheet(1)], claimed_date="2011-01-01"), 0)[0].body
    windows, periods = (layer.data.values for layer in chart.layer[:2])
    assert [each["date"] for each in windows] == ["2010-06-01", "2013-06-01"]
    assert [(each["fabric"][-1], each["date"][:4], each["until"][:4]) for each in periods] == [
        ("1", "2010", "2010"),
        ("2", "2011", "2012"),
        ("3", "2013", "2013"),
        ("2", "2014", "2014"),
    ]
    assert chart.to_dict()
