import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import vl_convert
from scipy import ndimage

from exemplar.errors import InputError
from exemplar.kinds.rock.example.simulate import BEDS, Bed, simulate_rock
from exemplar.kinds.rock.exhibits.finding import washout_statement
from exemplar.kinds.rock.kind import Rock
from exemplar.learning import weights
from exemplar.learning.storage import load_model, save_model
from exemplar.readers.logs import Curve, Log
from exemplar.records import File, HeldReferences, quiet

THREE = {depth: BEDS[depth] for depth in (2400, 2430, 2450)}


def holds(finding, depth):
    return any(top <= depth <= base for top, base in finding.details["intervals_m"])


def test_a_turned_piece_in_dim_light_is_matched(well, rng):
    finding = well.finding(ndimage.rotate(0.7 * simulate_rock(BEDS[2450], rng), 33, order=1))
    assert (finding.verdict, finding.candidates[0].label, finding.details["depth_m"]) == ("match", "2450", 2450)
    assert holds(finding, 2450) and not holds(finding, 2430)
    assert "2450 m" in finding.reason


def test_a_repeated_bed_gives_two_intervals_until_the_casing_rules_one_out(well, rng):
    shale = simulate_rock(BEDS[2470], rng, degrees=35)
    finding = well.finding(shale)
    assert finding.verdict == "inconclusive"
    assert holds(finding, 2430) and holds(finding, 2470) and not holds(finding, 2450)
    limited = well.finding(shale, casing_shoe="2445m", bit="2472 m")
    assert limited.details["intervals_m"] == [[2465, 2472]]
    assert {each.label for each in limited.candidates} == {"2450", "2460", "2470"}


def test_a_piece_of_the_cased_hole_is_never_matched_below_the_shoe(well, rng):
    finding = well.finding(simulate_rock(BEDS[2400], rng), casing_shoe="2445m")
    assert finding.verdict != "match"
    assert any("outside the open hole" in each for each in finding.statements)
    with pytest.raises(InputError, match="no reference lies between"):
        well.finding(simulate_rock(BEDS[2400], rng), casing_shoe="3000m")


def test_something_foreign_gets_no_match_and_no_narrow_interval(well, rng):
    finding = well.finding(rng.random((126, 126, 3)))
    assert finding.verdict == "no match"
    assert finding.details["intervals_m"] == [[2395, 2410], [2420, 2485]]


def test_name_and_stated_depth_do_not_sway_a_finding(well, rng):
    pixels = simulate_rock(BEDS[2450], rng)
    misnamed = well.measure(pixels, "well_2400m_01.png", label="2400", depth_m="2400")
    assert list(Rock().read(misnamed)) == [misnamed]
    assert replace(well.examine(misnamed).findings[0], item="caving.png") == well.finding(pixels)


def test_a_grey_piece_is_refused_by_colour_references_and_the_batch_goes_on(well, rng):
    pixels = simulate_rock(BEDS[2450], rng)
    grey, coloured = well.examine(well.measure(pixels.mean(axis=2)), well.measure(pixels)).findings
    assert "grey" in grey.cause
    assert coloured.candidates[0].label == "2450"


def test_a_larger_photograph_is_compared_at_the_references_scale(well, rng):
    large = well.measure(simulate_rock(BEDS[2450], rng, size=(1000, 1210)))
    assert Rock().inspect(large)["reduction"] == 2
    assert well.examine(large).findings[0].candidates[0].label == "2450"


def test_one_photograph_a_depth_is_calibrated_on_its_neighbours_and_never_matched(bench, rng):
    beds = {1000 + 5 * step: Bed(2.5 * 1.15**step) for step in range(14)}
    sparse = bench("texture").stock(beds, 1)
    split, trials = Rock().trials(sparse.method, sparse.references, sparse.settings, quiet)
    values = {each.name: each.value for each in Rock().assess(trials, sparse.references)[0]}
    assert (split, values["accuracy"]) == ("depth", None)
    assert 5 <= values["unsampled_error_m"] < 8
    finding = sparse.finding(simulate_rock(beds[1030], rng))
    assert finding.verdict == "inconclusive"
    assert holds(finding, 1030) and not holds(finding, 1000) and not holds(finding, 1065)


@pytest.mark.parametrize("name", ["texture", "gabor-threshold", "gabor-l2"])
@pytest.mark.parametrize("depths", [1, 3])
def test_too_few_references_give_no_probability(bench, rng, name, depths):
    few = bench(name).stock(dict(list(THREE.items())[:depths]), 1, size=(64, 64))
    finding = few.finding(simulate_rock(BEDS[2400], rng, size=(64, 64)))
    assert (finding.verdict, finding.candidates[0].probability) == ("inconclusive", None)
    assert holds(finding, 2400)


def test_the_default_method_places_a_piece_and_survives_storage(bench, rng, tmp_path):
    pytest.importorskip("torch")
    weights.fetch("facebook/dinov2-small")
    default = bench(Rock().default_method).stock(THREE, 2)
    piece = default.measure(np.rot90(simulate_rock(BEDS[2430], rng, degrees=20)) * 0.8)
    [finding] = default.examine(piece).findings
    assert finding.candidates[0].label == "2430"
    save_model(default.model, tmp_path / "model")
    default.model = load_model(tmp_path / "model")
    assert default.examine(piece).findings == [finding]


@pytest.mark.parametrize("name", ["gabor-threshold", "gabor-l2"])
def test_the_papers_methods_place_a_piece_and_draw_their_study(bench, rng, name):
    paper = bench(name, weight_contrast=1.6, weight_energy=0).stock(THREE, 3)
    assert paper.model["tiles"].shape[:2] == (5, 84)
    assert paper.finding(simulate_rock(BEDS[2430], rng, size=(126, 126))).candidates[0].label == "2430"
    by_tau, by_subset = (each.body.to_dict() for each in paper.method.study(paper.references, paper.settings, quiet))
    assert '"tau": 0.5' in json.dumps(by_tau)
    assert "5: all" in json.dumps(by_subset)


def test_the_papers_methods_import_no_torch():
    code = "import sys, exemplar.kinds.rock.methods.galvis; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_validation_reports_metres_coverage_and_the_papers_figure(well):
    split, trials = Rock().trials(well.method, well.references, well.settings | {"bit": "2410m"}, quiet)
    figures, [chart] = Rock().assess(trials, well.references)
    values = {each.name: each.value for each in figures}
    assert split == "specimen"
    assert 0.6 < values["accuracy"] < values["pairwise_accuracy"] < 1
    errors = [abs(float(each.finding.candidates[0].label) - float(each.truth)) for each in trials if each.truth]
    assert values["mean_error_m"] == pytest.approx(np.mean(errors))
    assert values["coverage"] >= 0.9 and values["width_m"] < 40
    assert "True depth (m)" in chart.body.to_json()


def test_the_track_shows_logs_tops_and_several_pieces(well, rng, tmp_path):
    rows = "".join(f"{depth / 0.3048} {12 if 2445 < depth < 2455 else 8.5} 60\n" for depth in range(2500, 2380, -1))
    (tmp_path / "las").write_text(f"~V\nVERS. 2.0:\nWRAP. NO:\n~C\nDEPT.FT :\nCALI.IN :\nGR.API :\n~A\n{rows}")
    (tmp_path / "tops").write_text("formation,top_m\nUpper,2300\nMiddle <b>,2445\n")
    pieces = [well.measure(simulate_rock(BEDS[depth], rng), f"piece {depth}") for depth in (2450, 2400)]
    files = {name: File(name, tmp_path / name) for name in ("las", "tops")}
    examination = well.examine(*pieces, casing_shoe="2398m", **files)
    track, *_, pictures = Rock().exhibits(examination, 0)
    assert "lies in Middle <b>" in track.caption and "corroborates" in track.caption
    assert pictures.body.width <= 1400
    [together] = Rock().overview(examination)
    assert "2 is piece 2400" in together.caption
    drawn = vl_convert.vegalite_to_svg(together.body.to_dict())
    for text in ("Piece 1", "Piece 2", "Caliper", "Gamma ray", "Middle &lt;b&gt;", "Casing shoe", "<image"):
        assert text in drawn


def test_the_caliper_is_read_at_each_of_two_beds_that_look_alike(well, rng, tmp_path):
    rows = "".join(f"{depth} {12 if 2467 < depth < 2473 else 8.5}\n" for depth in range(2380, 2500))
    (tmp_path / "las").write_text(f"~V\nVERS. 2.0:\nWRAP. NO:\n~C\nDEPT.M :\nCALI.IN :\n~A\n{rows}")
    examination = well.examine(well.measure(simulate_rock(BEDS[2430], rng)), las=File("las", tmp_path / "las"))
    caption = Rock().exhibits(examination, 0)[0].caption
    assert caption.count("a washout") == caption.count("too little") == 1


def test_a_change_of_bit_size_is_no_washout():
    depths = np.arange(1000.0, 1400)
    log = Log(depths, {"caliper": Curve("CALI", "in", np.where(depths < 1200, 12.25, 8.5))})
    assert "along 0% of this stretch" in washout_statement(log, 1185, 1195)
    assert "no caliper reading" in washout_statement(log, 10, 20)


def test_review_finds_a_depth_under_two_labels_and_a_label_that_contradicts_its_depth(well):
    first, second, *others = well.references.select()
    relabelled = [
        replace(each, columns={**each.columns, "label": label}) for each, label in ((first, "2400.0"), (second, "2900"))
    ]
    assert Rock().review(well.references)[0] == []
    contradiction, split = Rock().review(HeldReferences([*relabelled, *others]))[0]
    assert contradiction.ids == (second.id,)
    assert split.edits == {first.id: {"label": "2400"}, second.id: {"label": "2400"}}


def test_the_example_is_called_simulated(tmp_path):
    example = Rock().example(tmp_path)
    names = [line.split(",")[0] for line in example.references.read_text().splitlines()[1:]]
    assert all("simulated" in name and (example.references.parent / name).is_file() for name in names)
    assert all("simulated" in caption and path.is_file() for caption, path in example.questioned.items())
