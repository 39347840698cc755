"""What a finding says of formations and cavings, and how it is drawn and written."""

import io
import re
from dataclasses import replace

import lasio
import numpy as np
import pytest
import vl_convert

from exemplar.errors import UnstatedError
from exemplar.kinds.rock.cavings import caving_record
from exemplar.kinds.rock.example.simulate import BEDS, BETWEEN, simulate_rock
from exemplar.kinds.rock.exhibits.caliper import caliper_statement
from exemplar.kinds.rock.kind import Rock
from exemplar.readers.logs import Curve, Log
from exemplar.records import File, Measurement

TOPS = "formation,top_m\nUpper,2300\nMiddle <b>,2425\nLower,2445\n"


@pytest.fixture
def file(write):
    return lambda name, text: File(name, write(name, text))


@pytest.fixture(scope="module")
def in_feet(bench, well):
    """The same numbers as feet, with each reference's formation."""
    references = [
        replace(each, columns={"depth_ft": each.label, "formation": "Sand" if each.label < "2425" else "Deep"})
        for each in well.references.select()
    ]
    return bench("texture").fit(references)


def test_two_beds_that_look_alike_share_the_probability_between_their_formations(well, rng, file):
    finding = well.finding(simulate_rock(BETWEEN, rng), tops=file("tops.csv", TOPS))
    formations = {each["formation"]: each for each in finding.details["formations"]}
    cells = finding.details["probabilities_m"]
    middle = sum(probability for top, _, probability in cells if 2425 <= top < 2445)
    assert formations["Middle <b>"]["probability"] == pytest.approx(middle, abs=0.003)
    assert sum(each["probability"] for each in formations.values()) == pytest.approx(1, abs=0.01)
    assert min(formations[name]["probability"] for name in ("Middle <b>", "Lower")) > 0.1
    assert formations["Middle <b>"]["lithology"] == "shale"
    assert finding.details["formation"] in finding.headline


def test_a_top_within_a_stretch_splits_it(well, rng, file):
    finding = well.finding(simulate_rock(BEDS[2450], rng), tops=file("tops.csv", "Chalk,2452.5 m\n"))
    above, below = finding.details["formations"]
    assert (above["formation"], below["formation"]) == ("above Chalk", "Chalk")
    assert above["probability"] == pytest.approx(0.75, abs=0.05)


def test_tops_without_a_unit_point_to_the_field(well, rng, file):
    with pytest.raises(UnstatedError) as doubt:
        well.finding(simulate_rock(BEDS[2450], rng), tops=file("tops.csv", "Upper,2300\n"))
    assert doubt.value.column == "log_unit"


def test_a_well_in_feet_is_answered_in_feet(in_feet, rng):
    examination = in_feet.examine(in_feet.measure(simulate_rock(BEDS[2450], rng)), bit="2475 ft")
    (finding,) = examination.findings
    assert [finding.details[name] for name in ("depth", "depth_unit", "intervals")] == [2450, "ft", [[2445, 2455]]]
    assert (finding.details["depth_m"], finding.details["formation"]) == (746.76, "Deep")
    assert not re.search(r"\d m\b", " ".join((finding.headline, finding.reason, *finding.statements)))
    assert "Depth (ft)" in Rock().exhibits(examination, 0)[0].body.to_json()
    assert lasio.read(io.StringIO(Rock().export(examination, ".las").decode())).index_unit == "FT"


def test_the_log_of_probabilities_reads_back(well, rng):
    pieces = [well.measure(simulate_rock(BEDS[2450], rng), "Pièce:\n~A 1.png"), well.measure(rng.random((126, 126, 3)))]
    examination = well.examine(*pieces)
    log = lasio.read(io.StringIO(Rock().export(examination, ".las").decode()))
    assert log["PROB1"].sum() * log.well["STEP"].value == pytest.approx(1, abs=0.01)
    assert 2445 <= log.index[log["PROB1"].argmax()] <= 2455
    assert log.index[log["IN90_1"] > 0].mean() == pytest.approx(2450, abs=0.6)
    assert np.isnan(log["PROB2"]).all()
    np.testing.assert_array_equal(log["CAVINGS"], log["PROB1"])
    assert log.curves["PROB1"].descr == "Piece___A 1.png"


def test_a_cavings_own_columns_win_and_a_doubtful_one_is_named():
    def record(settings, **columns):
        return caving_record([Measurement("", columns=columns)], settings)

    details, (said,) = record({"shape": "blocky", "size_mm": 30.0}, time="31.3.2027 4:05", shape="Splintery")
    assert details == {"time": "2027-03-31 04:05", "size_mm": 30, "shape": "splintery"}
    assert "tensile failure" in said
    details, statements = record({}, time="01/02/2027 10:00", shape="round", size_mm="12 mm")
    assert details == {"size_mm": 12}
    assert ["not recorded" in each for each in statements] == [True, True]


def test_the_track_shows_logs_tops_several_pieces_and_their_times(well, rng, file):
    rows = "".join(f"{depth / 0.3048} {12 if 2444 < depth < 2456 else 8.5} 60\n" for depth in range(2500, 2380, -1))
    las = file("las", f"~V\nVERS. 2.0:\nWRAP. NO:\n~C\nDEPT.FT :\nCALI.IN :\nXYZ.API :\n~A\n{rows}")
    pieces = [
        well.measure(simulate_rock(BEDS[depth], rng), f"piece {depth}", time=f"2027-03-0{day} 14:30", shape="tabular")
        for day, depth in enumerate((2450, 2400), 1)
    ]
    examination = well.examine(*pieces, casing_shoe="2398m", las=las, gamma_curve="XYZ", tops=file("tops", TOPS))
    track, *_, pictures = Rock().exhibits(examination, 0)
    assert "reaches 12 IN, against 8.5" in track.caption and "corroborate" not in track.caption
    assert pictures.body.width <= 1400
    together, formations, times = Rock().overview(examination)
    assert "2 is piece 2400" in together.caption
    drawn = vl_convert.vegalite_to_svg(together.body.properties(width=600).to_dict())
    for text in ("Piece 1", "Piece 2", "Caliper", "Gamma ray", "Middle &lt;b&gt;", "Casing shoe", "<image"):
        assert text in drawn
    assert dict(formations.body[:2, :2].rows()) == pytest.approx({"Upper": 1, "Lower": 1}, abs=0.11)
    assert "02 Mar" in vl_convert.vegalite_to_svg(times.body.to_dict())
    assert Rock().case_exhibits(examination.findings)[0].body.to_dict() == times.body.to_dict()


def test_the_caliper_is_read_at_each_of_two_beds_that_look_alike(well, rng, file):
    rows = "".join(f"{depth} {12 if 2464 < depth < 2476 else 8.5}\n" for depth in range(2380, 2500))
    las = file("las", f"~V\nVERS. 2.0:\nWRAP. NO:\n~C\nDEPT.M :\nCALI.IN :\n~A\n{rows}")
    caption = Rock().exhibits(well.examine(well.measure(simulate_rock(BETWEEN, rng)), las=las), 0)[0].caption
    assert "From 2465 to 2475 m the caliper reaches 12" in caption
    assert "From 2425 to 2435 m the caliper reaches 8.5" in caption


def test_a_change_of_bit_size_is_no_washout():
    depths = np.arange(1000.0, 1400)
    log = Log(depths, {"caliper": Curve("CALI", "in", np.where(depths < 1200, 12.25, 8.5))})
    assert "along 0% of the stretch" in caliper_statement(log, 1185, 1195, "m")
    assert "no caliper reading" in caliper_statement(log, 10, 20, "m")
