import csv

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.paper.marks import to_points, to_steps
from exemplar.kinds.paper.scans.measure import measure, survey_features, survey_pixels
from exemplar.kinds.paper.scans.pictures import scan_exhibits
from exemplar.kinds.paper.scans.simulate import simulate_scan, simulate_sheet, simulate_type, write_scan
from exemplar.records import File, Measurement

MARKS = to_points([1.32, 1.61, 1.74, 1.09], [1.0, 132.0, 53.0, 97.0])
NONE = np.empty((0, 2))


def given(path, **columns):
    return Measurement(path.name, {"file": File(path.name, path)}, columns)


def saved(path, light, *, dpi=200, level=150, **options):
    simulate_scan(light, seed=1, level=level).save(path, dpi=(dpi, dpi), **options)
    return given(path)


def misses(truth, found):
    return np.linalg.norm(truth[:, None] - np.concatenate([found, -found]), axis=2).min(axis=1, initial=np.inf)


def assert_marks(features, truth, within=0.002):
    assert len(features["points"]) == len(truth)
    assert (misses(truth, features["points"]) < within).all()


def printed(light, seed=0, dpi=200):
    return light * (1 - 0.85 * simulate_type(light.shape[::-1], seed=seed, dpi=dpi))


def test_planted_marks_come_back_in_order_with_their_strength_and_uncertainty(tmp_path):
    contrasts = np.array([0.02, 0.008, 0.005, 0.003])
    features = measure(saved(tmp_path / "a.png", simulate_sheet(MARKS, seed=0, contrasts=contrasts)))
    assert (np.linalg.norm(features["points"] - MARKS, axis=1) < 4 * features["sigma"]).all()
    assert features["sigma"].max() < 0.0004
    np.testing.assert_allclose(features["strength"], 100 * contrasts, rtol=0.2)
    np.testing.assert_allclose(1 / features["band"], [3.5, 2.08 * 25.4 / 200], rtol=1e-5)


@pytest.mark.parametrize(("turn", "mirrored"), [(0, False), (90, True), (35, False), (-1, True)])
def test_print_neither_hides_marks_nor_adds_any(tmp_path, turn, mirrored):
    write_scan(tmp_path / "a.jpg", MARKS, seed=3, printed=True, turn_deg=turn, mirrored=mirrored)
    steps, angles = to_steps(MARKS)
    assert_marks(measure(given(tmp_path / "a.jpg")), to_points(steps, (-angles if mirrored else angles) + turn))


@pytest.mark.parametrize(("dpi", "step"), [(150, 0.4), (300, 0.31), (300, 3.4), (600, 0.31), (1200, 1.3)])
def test_the_whole_range_of_steps_and_resolutions(tmp_path, dpi, step):
    mark = to_points([step], [20])
    light = simulate_sheet(mark, seed=0, dpi=dpi, size_mm=(50, 50), contrasts=[0.03])
    assert_marks(measure(saved(tmp_path / "a.tif", light, dpi=dpi)), mark)


def test_twelve_bits():
    light = simulate_sheet(MARKS, seed=0, dpi=300, size_mm=(100, 100))
    assert_marks(survey_features(survey_pixels((2000 * light).astype(np.uint16), 300)), MARKS)


@pytest.mark.parametrize("quality", [40, 90])
@pytest.mark.parametrize("seed", range(2))
def test_type_and_jpeg_blocks_are_not_marks(tmp_path, quality, seed):
    light = printed(simulate_sheet(NONE, seed=seed), seed)
    assert_marks(measure(saved(tmp_path / "a.jpg", light, quality=quality)), NONE)


@pytest.mark.parametrize("level", [235, 300])
def test_print_that_shows_through_from_the_back_is_no_mark(tmp_path, level):
    light = printed(simulate_sheet(NONE, seed=0, floc=0.004))
    light *= 1 - 0.04 * np.roll(simulate_type(light.shape, seed=5), 20, axis=0)[:, ::-1]
    assert_marks(measure(saved(tmp_path / "a.jpg", light, level=level)), NONE)


def test_the_lattice_of_typewriting_on_the_back_gives_no_marks(tmp_path):
    typed = np.mgrid[1:4, -3:4].reshape(2, -1).T @ to_points([2.54, 5.9], [2, 92])
    light = simulate_sheet(typed, seed=0, contrasts=np.full(len(typed), 0.008))
    assert_marks(measure(saved(tmp_path / "a.png", light)), NONE)


def test_a_symmetric_fabric_laid_exactly_square_keeps_its_marks(tmp_path):
    marks = np.array([[0, 122], [48.5, 61], [-48.5, 61]]) / 128
    assert_marks(
        measure(saved(tmp_path / "a.png", simulate_sheet(marks, seed=0, contrasts=[0.012, 0.006, 0.005]))), marks
    )


@pytest.mark.parametrize("fault", ["ruled lines", "streaks", "shaded box"])
def test_other_regular_patterns_are_not_marks(tmp_path, fault):
    light = simulate_sheet(MARKS, seed=2)
    if fault == "ruled lines":
        light[::55] *= 0.9
    elif fault == "streaks":
        light *= 1 + 0.01 * np.random.default_rng(0).standard_normal(light.shape[1])
    else:
        light[200:400, 100:600] *= 1 + 0.04 * np.cos(np.add.outer(np.arange(200), np.arange(500)))
    assert_marks(measure(saved(tmp_path / "a.png", light)), MARKS)


@pytest.mark.parametrize("bed", [0.1, 1.4, 2.0])
def test_the_sheet_is_found_beside_a_ruler(tmp_path, bed):
    light = np.pad(printed(simulate_sheet(MARKS, seed=0)), 200, constant_values=bed)
    light[:, 30:130] = 1.2
    light[::8, 30:100] = 0.2
    assert_marks(measure(saved(tmp_path / "a.png", light)), MARKS)


def test_a_mark_that_wanders_is_one_mark_with_a_wider_uncertainty(tmp_path):
    light = simulate_sheet(NONE, seed=0)
    phase = 2 * np.pi * np.cumsum(np.linspace(0.73, 0.79, len(light))) * 25.4 / 200
    features = measure(saved(tmp_path / "a.png", light + 0.03 * np.cos(phase)[:, None]))
    assert_marks(features, np.array([[0, 0.76]]), within=0.005)
    assert features["sigma"][0] > 0.002


def test_a_region_and_a_range_of_steps_choose_what_is_measured(tmp_path):
    other = to_points([0.8], [45])
    path = saved(
        tmp_path / "a.png", np.hstack([simulate_sheet(MARKS, seed=0), simulate_sheet(other, seed=1)])
    ).file.path
    assert_marks(measure(given(path, region="1010,0,2016,1008")), other)
    assert_marks(measure(given(path, region="0,0,1000,1008", min_step_mm="1.2", max_step_mm="1.7")), MARKS[:2])
    with pytest.raises(InputError, match=r"a\.png: .*at least 8 mm"):
        measure(given(path, region="0,0,50,500"))
    with pytest.raises(InputError, match="must be less than the largest"):
        measure(given(path, min_step_mm="4"))


@pytest.mark.parametrize("tag", [{}, {"dpi": (72, 72)}, {"dpi": (96, 96)}])
@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_an_unknown_scale_is_asked_for(tmp_path, ending, tag):
    simulate_scan(simulate_sheet(MARKS, seed=0), seed=0).save(path := tmp_path / f"a.{ending}", **tag)
    with pytest.raises(UnstatedError) as raised:
        measure(given(path))
    assert (raised.value.column, raised.value.file) == ("dpi", path.name)
    assert_marks(measure(given(path, dpi="200")), MARKS)


def test_a_stated_scale_wins_over_the_files(tmp_path):
    assert_marks(
        measure(given(saved(tmp_path / "a.png", simulate_sheet(MARKS, seed=0), dpi=300).file.path, dpi="200")), MARKS
    )


def test_a_pdf_page_that_is_no_scan_is_refused(tmp_path):
    with pdfium.PdfDocument.new() as document:
        document.new_page(200, 200)
        document.save(tmp_path / "typed.pdf")
    with pytest.raises(InputError, match=r"typed\.pdf: the page is not a single"):
        measure(given(tmp_path / "typed.pdf"))


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_an_empty_image_has_no_marks_and_still_has_pictures(tmp_path, grey):
    Image.new("L", (400, 400), grey).save(tmp_path / "a.png", dpi=(200, 200))
    assert measure(given(tmp_path / "a.png"))["points"].shape == (0, 2)
    assert scan_exhibits(given(tmp_path / "a.png"), 1)[0].title == "The scan and its mask"


def test_the_isolated_pattern_is_the_chosen_mark(tmp_path):
    write_scan(tmp_path / "a.jpg", MARKS, seed=0, printed=True)
    mask, spectrum, *_, isolated, table = scan_exhibits(given(tmp_path / "a.jpg"), 2)
    assert isolated.title.startswith("Mark 2 alone: 1.61 mm at 132.")
    assert len(table.body) == len(MARKS)
    assert all(max(each.body.size) <= 1400 for each in (mask, spectrum, isolated))
    pattern = np.asarray(isolated.body.convert("L"))[:680, -680:]
    shown = survey_pixels(np.ascontiguousarray(pattern), 680 / 40 * 25.4)
    assert misses(MARKS[1:2], survey_features(shown)["points"][:1]) < 0.01


def test_the_shared_scans_give_their_true_marks_and_no_others(shared):
    folder = shared / "paper" / "known-marks"
    rows = list(csv.DictReader((folder / "truth.csv").read_text().splitlines()))
    for name in {row["file"] for row in rows}:
        truth = [to_points(float(row["step_mm"]), float(row["angle_deg"])) for row in rows if row["file"] == name]
        assert_marks(measure(given(folder / name)), np.array(truth), within=0.001)


def test_real_laid_paper_uncropped(shared):
    folder = shared / "paper" / "laid"
    near = [
        np.any(
            np.abs(to_steps(measure(given(folder / row["file"]))["points"][:1])[0] / float(row["step_mm"]) - 1) < 0.03
        )
        for row in csv.DictReader((folder / "rough-steps.csv").read_text().splitlines())
    ]
    assert np.mean(near) >= 0.9
