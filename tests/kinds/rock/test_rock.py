import json
from dataclasses import replace

import numpy as np
import pytest
import vl_convert
from scipy import ndimage

from exemplar.errors import InputError
from exemplar.evidence.validation import cross_validate
from exemplar.kinds.rock.example.simulate import BEDS, BETWEEN, Bed, simulate_rock
from exemplar.kinds.rock.kind import Rock
from exemplar.learning import weights
from exemplar.learning.storage import load_model, save_model
from exemplar.records import HeldReferences, quiet

THREE = {depth: BEDS[depth] for depth in (2400, 2430, 2450)}


def holds(finding, depth):
    return any(top <= depth <= base for top, base in finding.details["intervals_m"])


def test_a_piece_in_dim_light_is_matched_and_still_placed_once_turned(bench, well, rng):
    piece = 0.7 * simulate_rock(BEDS[2450], rng)
    # Beds that look alike show how near an unsampled one can come, and so make a match harder.
    distinct = bench("texture").fit(each for each in well.references.select() if each.label != "2470")
    assert distinct.finding(piece).verdict == "match"
    finding = well.finding(ndimage.rotate(piece, 33, order=1))
    assert (finding.shortlist, finding.details["depth_m"]) == (("2450",), 2450)
    assert holds(finding, 2450) and not holds(finding, 2430)
    assert "2450 m" in finding.reason


def test_a_repeated_bed_gives_two_intervals_until_the_casing_rules_one_out(well, rng):
    shale = simulate_rock(BETWEEN, rng, degrees=35)
    finding = well.finding(shale)
    assert finding.verdict == "inconclusive"
    assert holds(finding, 2430) and holds(finding, 2470) and not holds(finding, 2450)
    limited = well.finding(shale, casing_shoe="2445m", bit="2472 m")
    assert limited.details["intervals_m"] == [[2465, 2472]]
    assert {each.label for each in limited.candidates} == {"2450", "2460", "2470"}


def test_a_piece_of_the_cased_hole_is_never_matched_below_the_shoe(well, rng):
    finding = well.finding(simulate_rock(BEDS[2400], rng), casing_shoe="2445m")
    assert (finding.verdict, finding.checks) == ("inconclusive", ("outside the open hole",))
    assert "more like 2400 m" in finding.reason
    with pytest.raises(InputError, match="no reference lies between"):
        well.finding(simulate_rock(BEDS[2400], rng), casing_shoe="3000m")


def test_the_likeliest_depth_never_lies_behind_the_casing(well, rng):
    finding = well.finding(simulate_rock(BEDS[2450], rng), casing_shoe="2452m")
    assert (finding.details["depth_m"], finding.details["intervals_m"][0][0]) == (2452, 2452)
    assert any("likeliest depth is 2452 m" in each for each in finding.statements)


def test_something_foreign_gets_no_narrow_interval(well, rng):
    finding = well.finding(rng.random((126, 126, 3)))
    assert finding.verdict != "match"
    assert (finding.details["intervals_m"], finding.details["probabilities_m"]) == ([[2385, 2495]], [])


def test_another_magnification_excludes_nothing(well, rng):
    finding = well.finding(ndimage.zoom(simulate_rock(BEDS[2450], rng, size=(64, 64)), (3, 3, 1), order=1))
    assert (finding.verdict, finding.checks, len(finding.shortlist)) == ("inconclusive", ("another magnification",), 9)
    assert finding.details["intervals_m"] == [[2385, 2495]]


def test_pieces_of_one_depth_get_one_answer_and_a_mixed_tray_keeps_its_depths(well, rng):
    def tray(*depths):
        pieces = (well.measure(simulate_rock(BEDS[depth], rng), specimen="tray") for depth in depths)
        return well.examine(*pieces).findings[0].combined

    assert tray(2450, 2450, 2450).details["intervals_m"] == [[2445, 2455]]
    mixed = tray(2400, 2450, 2450, 2480)
    assert (mixed.verdict, mixed.headline) == ("inconclusive", "Its pieces fell from several depths")
    assert all(holds(mixed, depth) and str(depth) in mixed.shortlist for depth in (2400, 2450, 2480))
    assert not holds(mixed, 2430)


def test_name_and_stated_depth_do_not_sway_a_finding(well, rng):
    pixels = simulate_rock(BEDS[2450], rng)
    misnamed = well.measure(pixels, "well_2400m_01.png", label="2400", depth_m="2400")
    assert list(Rock().read(misnamed)) == [misnamed]
    assert replace(well.examine(misnamed).findings[0], item="caving.png") == well.finding(pixels)


def test_a_grey_piece_is_refused_by_colour_references_and_the_batch_goes_on(well, rng):
    pixels = simulate_rock(BEDS[2450], rng)
    grey, coloured = well.examine(well.measure(pixels.mean(axis=2)), well.measure(pixels)).answers
    assert "grey" in grey.cause
    assert coloured.finding.candidates[0].label == "2450"


def test_a_larger_photograph_is_compared_at_the_references_scale(well, rng):
    large = well.measure(simulate_rock(BEDS[2450], rng, size=(1000, 1210)))
    assert Rock().inspect(large)["reduction"] == 2
    assert well.examine(large).findings[0].candidates[0].label == "2450"


def test_one_photograph_a_depth_is_calibrated_on_its_neighbours_and_never_matched(bench, rng):
    beds = {1000 + 5 * step: Bed(2.5 * 1.15**step) for step in range(14)}
    sparse = bench("texture").stock(beds, 1)
    values = {each.name: each.value for each in sparse.fitted.error.figures}
    assert values["accuracy"] is None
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
    weights.fetch("facebook/dinov2-small")
    default = bench(Rock().default_method).stock(THREE, 2)
    piece = default.measure(np.rot90(simulate_rock(BEDS[2430], rng, degrees=20)) * 0.8)
    [finding] = default.examine(piece).findings
    assert finding.candidates[0].label == "2430"
    save_model(default.fitted, tmp_path / "model")
    default.fitted = load_model(tmp_path / "model")
    assert default.examine(piece).findings == [finding]


@pytest.mark.parametrize("name", ["gabor-threshold", "gabor-l2"])
def test_the_papers_methods_place_a_piece_and_draw_their_study(bench, rng, name):
    paper = bench(name, weight_contrast=1.6, weight_energy=0).stock(THREE, 3)
    assert paper.fitted.model.learned.tiles.shape[:2] == (5, 84)
    assert paper.finding(simulate_rock(BEDS[2430], rng, size=(126, 126))).candidates[0].label == "2430"
    charts = [each.body.to_dict() for each in paper.method.study(paper.references, paper.settings, quiet)]
    by_tau, by_subset, histograms, scatter, pairs = charts
    assert '"tau": 0.5' in json.dumps(by_tau)
    assert "5: all" in json.dumps(by_subset)
    assert "homogeneity" in vl_convert.vegalite_to_svg(histograms)
    assert "correlation against mean" in vl_convert.vegalite_to_svg(scatter)
    (cells,) = pairs["datasets"].values()
    assert len(cells) == 2 * 3 and min(each["share"] for each in cells) > 0.8


def test_validation_reports_metres_coverage_and_the_papers_figure(well):
    split, trials = cross_validate(well.engine, well.references.select(), quiet)
    figures = [*well.engine.figures(trials), *Rock().figures(trials, well.references, well.settings)]
    values = {each.name: each.value for each in figures}
    assert split == "specimen"
    assert 0.6 < values["accuracy"] <= values["pairwise_accuracy"]
    errors = [abs(float(each.finding.candidates[0].label) - float(each.truth)) for each in trials if each.truth]
    assert values["mean_error_m"] == pytest.approx(np.mean(errors))
    assert values["coverage"] >= 0.88 and values["width_m"] < 40
    assert values["unsampled_coverage"] >= 0.8
    assert "True depth (m)" in Rock().trial_exhibits(trials, well.references)[0].body.to_json()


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
