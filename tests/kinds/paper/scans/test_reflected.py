import io

import numpy as np
import pytest
from PIL import Image

from exemplar.kinds.paper.marks import to_points
from exemplar.kinds.paper.scans.detection.lattice import fit_lattice
from exemplar.kinds.paper.scans.measure import measure, survey_features, survey_pixels
from exemplar.kinds.paper.scans.pictures import scan_exhibits
from exemplar.kinds.paper.scans.simulate import (
    FLATBED,
    lattice_marks,
    simulate_scan,
    simulate_sheet,
    simulate_type,
    write_scan,
)
from exemplar.kinds.paper.scans.weave import describe_scan
from exemplar.records import File, Measurement

BASIS = to_points([0.78, 1.07], [48, 142])
MARKS = lattice_marks(*BASIS, seed=1, count=10)
NONE = np.empty((0, 2))


def scan(points, *, seed=0, dpi=300, size_mm=(70, 50), printed=False, quality=0, contrasts=None, **scanner):
    light = simulate_sheet(points, seed=seed, dpi=dpi, size_mm=size_mm, contrasts=contrasts, reflected=True)
    if printed:
        light *= 1 - 0.85 * simulate_type(light.shape[::-1], seed=seed, dpi=dpi)
    image = simulate_scan(light, seed=seed, **(FLATBED | scanner))
    if quality:
        image.save(stream := io.BytesIO(), "JPEG", quality=quality)
        image = Image.open(stream)
    return np.asarray(image)


def features(pixels, dpi=300):
    return survey_features(survey_pixels(pixels, dpi))


def misses(points, among):
    return np.linalg.norm(points[:, None] - np.concatenate([among, -among]), axis=2).min(axis=1, initial=np.inf)


def assert_found(found, truth, least):
    assert len(found["points"]) >= least
    assert (misses(found["points"], truth) < 0.01).all()


@pytest.mark.parametrize(("dpi", "quality"), [(200, 0), (300, 75), (300, 90), (400, 0), (600, 0)])
def test_faint_marks_on_a_nearly_white_scrap(dpi, quality):
    found = features(scan(MARKS, dpi=dpi, size_mm=(60, 25), quality=quality), dpi)
    assert_found(found, MARKS, 5)
    assert found["reflected"]


def test_paper_that_is_nearly_all_clipped_still_shows_marks():
    pixels = scan(MARKS, level=258)
    assert (pixels == 255).mean() > 0.85
    assert_found(features(pixels), np.mgrid[-8:9, :9].reshape(2, -1).T @ BASIS, 8)  # clipping adds overtones


@pytest.mark.parametrize("quality", [0, 85])
def test_print_hides_few_marks_and_adds_none(quality):
    assert_found(features(scan(MARKS, printed=True, quality=quality, size_mm=(90, 70))), MARKS, 8)


@pytest.mark.parametrize("seed", range(8))
def test_banding_blocks_and_print_are_no_marks(seed):
    random = np.random.default_rng(seed)
    pixels = scan(
        NONE,
        seed=seed,
        printed=seed % 2,
        quality=int(random.choice([0, 60, 88])),
        banding=random.choice([0.001, 0.004, 0.01]),
        level=random.uniform(240, 256),
    )
    assert len(features(pixels)["points"]) == 0


@pytest.mark.parametrize("angle", [0.4, 89.6])
def test_a_mark_half_a_degree_from_an_axis_is_kept(angle):
    mark = to_points([0.4], [angle])
    assert_found(features(scan(mark, contrasts=[0.0006])), mark, 1)


def test_a_mark_on_an_axis_is_kept_only_where_the_others_foretell_it():
    first, second = np.array([[0.9, 1.0], [-1.3, 1.0]])
    marks = np.array([first, second, first + second, first - second])
    assert_found(features(scan(marks, contrasts=[0.001] * 4)), marks, 4)
    assert len(features(scan(marks[3:], contrasts=[0.001]))["points"]) == 0


def test_marks_are_as_fine_as_the_resolution_allows_and_their_aliases_are_dropped():
    marks = np.concatenate([MARKS, [[5, -3] @ BASIS, [6, 2] @ BASIS]])  # 0.14 and 0.13 mm
    contrasts = np.full(len(marks), 0.0006)
    assert_found(features(scan(marks, dpi=600, size_mm=(50, 40), contrasts=contrasts), 600), marks, 12)
    assert_found(features(scan(marks, dpi=200, contrasts=contrasts), 200), marks, 9)


@pytest.mark.parametrize("lid", [20, 240, 253, 255])
def test_a_scrap_is_found_under_any_lid(lid):
    bed = np.random.default_rng(0).normal(lid, 0.5 * (lid < 255), (1000, 1200)).round().astype(np.uint8)
    bed[100:395, 200:909] = scan(MARKS, size_mm=(60, 25))
    assert_found(features(bed), MARKS, 6)


def test_the_lighting_is_told_by_cloudiness_and_not_by_brightness():
    assert features(scan(MARKS, level=140))["reflected"]
    assert not features(np.asarray(simulate_scan(simulate_sheet(MARKS, seed=0), seed=0, level=215)), 200)["reflected"]


@pytest.mark.parametrize(("turn", "mirrored"), [(2, False), (91, True), (37, False)])
def test_the_lattice_is_the_same_at_any_turn_and_on_either_face(tmp_path, turn, mirrored):
    marks = np.array([[1, 0], [0, 1], [1, 1], [1, -1], [2, 1], [0, 2]]) @ BASIS
    write_scan(path := tmp_path / "a.png", marks, seed=0, turn_deg=turn, mirrored=mirrored, reflected=True)
    described = describe_scan(measure(Measurement("a", {"file": File("a.png", path)})))
    assert described["lighting"] == "reflected"
    assert described["lattice"]["spacings_mm"] == pytest.approx([1.07, 0.78], abs=0.001)
    assert described["lattice"]["shear_deg"] == pytest.approx(4, abs=0.1)
    assert described["lattice"]["marks"] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("seed", range(10))
def test_a_lattice_is_recovered_among_strays(seed):
    random = np.random.default_rng(seed)
    marks = random.permutation(lattice_marks(*BASIS, seed=seed, count=9)) + random.normal(0, 0.001, (9, 2))
    waves = np.insert(marks, [1, 4], random.uniform(-3, 3, (2, 2)), axis=0)
    lattice = fit_lattice(waves, np.full(11, 0.001), np.zeros(11))
    assert np.flatnonzero(~lattice.holds(waves, 0.001)).tolist() == [1, 5]
    assert abs(np.linalg.det(lattice.basis)) == pytest.approx(abs(np.linalg.det(BASIS)), rel=0.01)


def test_the_imprint_is_drawn_to_scale(tmp_path):
    write_scan(path := tmp_path / "a.jpg", MARKS, seed=0, reflected=True)
    mask, _, imprint, *_ = scan_exhibits(Measurement("a", {"file": File("a.jpg", path)}))
    assert "reflected light" in mask.caption
    assert mask.mm_per_px * mask.body.width == pytest.approx(96, abs=0.1)
    pattern = np.asarray(imprint.body)[..., 2].astype(float)
    power = np.abs(np.fft.rfft2(pattern - pattern.mean()))
    row, column = np.unravel_index(power.argmax(), power.shape)
    wave = np.array([column, -np.fft.fftfreq(len(power), 1 / len(power))[row]]) / (len(power) * imprint.mm_per_px)
    assert misses(wave[None], MARKS[:2]) < 0.1
