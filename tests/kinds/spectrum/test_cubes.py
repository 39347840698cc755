import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.kinds.spectrum.cubes import picture_cube
from exemplar.kinds.spectrum.exhibits.species_map import UNREAD, classify_patches
from exemplar.readers.spectra import envi

X = np.arange(700.0, 399, -25)
VALUES = np.random.default_rng(0).integers(0, 60, (7, 9, len(X))) + np.linspace(900, 2000, len(X)).astype(int)
ORDERS = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}


def write(path, values, interleave="bil", dtype="<u2", extra="", order=True):
    values.transpose(ORDERS[interleave]).astype(dtype).tofile(path)
    lines, samples, bands = values.shape
    path.with_suffix(".hdr").write_text(
        f"ENVI\nLines = {lines}\nsamples = {samples}\nbands = {bands}\ninterleave = {interleave.upper()}\n"
        f"data type = {12 if 'u' in dtype else 4}\nwavelength = {{\n{', '.join(map(str, X))},\n}}\n{extra}\n"
        + (f"byte order = {int(dtype[0] == '>')}\n" if order else ""),
        encoding="cp1252",
    )
    return path


@pytest.mark.parametrize("interleave", ORDERS)
@pytest.mark.parametrize("dtype", ["<u2", ">u2", "<f4", ">f4"])
@pytest.mark.parametrize("order", [True, False])
def test_a_region_is_averaged_however_the_cube_is_stored(bench, tmp_path, monkeypatch, interleave, dtype, order):
    monkeypatch.setattr(envi, "BLOCK_VALUES", 300)
    path = write(tmp_path / "a.odd", VALUES, interleave, dtype, "description = {at 20 °C}", order)
    if not order:
        with pytest.raises(InputError, match="no byte order"):
            bench.load(path.with_suffix(".hdr"))
    answer = {} if order else {"byte_order": "big-endian" if dtype[0] == ">" else "little-endian"}
    [cube] = bench.load(path.with_suffix(".hdr"), region="2,1,8,6", **answer)
    assert list(cube.features["x"]) == sorted(X)
    assert cube.features["y"] == pytest.approx(VALUES[1:6, 2:8].mean(axis=(0, 1))[::-1])


def test_white_and_dark_give_reflectance_sample_by_sample(bench, tmp_path):
    dark, light = VALUES[:1] / 10, VALUES[1:2] * np.linspace(1, 3, 9)[:, None]
    reflectance = np.linspace(0.2, 0.7, len(X))
    references = bench.files(write(tmp_path / "w.raw", (dark + light).repeat(3, 0), dtype="<f4"), "white")
    references |= bench.files(write(tmp_path / "d.raw", dark.repeat(2, 0), dtype="<f4"), "dark")
    path = write(tmp_path / "a.raw", (dark + light * reflectance).repeat(5, 0), dtype="<f4")
    [cube] = bench.load(path, references, quantity="absorbance")
    assert cube.features["y"] == pytest.approx(reflectance[::-1], rel=1e-5)
    assert cube.columns["quantity"] == "reflectance"
    with pytest.raises(InputError, match="no brighter"):
        bench.load(path, bench.files(tmp_path / "d.raw", "white") | bench.files(tmp_path / "w.raw", "dark"))


@pytest.mark.parametrize(
    ("level", "bands", "extra", "columns"),
    [(4095, 1, "", {}), (3000, 4, "", {}), (3000, 1, "ceiling = 3000", {}), (3000, 1, "", {"saturation": "2900"})],
)
def test_saturated_and_empty_pixels_are_left_out(bench, tmp_path, level, bands, extra, columns):
    values = VALUES.copy()
    values[0, :, :bands], values[1] = level, 0
    [cube] = bench.load(write(tmp_path / "a.raw", values, extra=extra), **columns)
    assert cube.features["y"] == pytest.approx(VALUES[2:].mean(axis=(0, 1))[::-1])
    assert list(cube.features["pixels"]) == [45, 9]
    with pytest.raises(InputError, match="saturated or empty"):
        bench.load(tmp_path / "a.raw", region="0,0,9,2", **columns)


def test_half_of_a_pair_or_a_short_cube_is_refused(bench, tmp_path):
    path = write(tmp_path / "a.raw", VALUES)
    (tmp_path / "a.csv").write_text("notes")
    assert bench.kind.gather(tmp_path / "a.csv") == {"file": tmp_path / "a.csv"}
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(InputError, match="1,636 bytes where"):
        bench.load(path)
    with pytest.raises(InputError, match=r"give its \.hdr"):
        bench.load(path.rename(tmp_path / "b.raw"))
    (tmp_path / "a.csv").unlink()
    with pytest.raises(InputError, match="give its data file"):
        bench.load(tmp_path / "a.hdr")


def test_real_cubes(bench, shared):
    folder = shared / "spectra" / "formats"
    [first], [last] = (bench.load(folder / "4_noimage_agg256.hdr", region=box) for box in ("0,0,1,1", "7,7,8,8"))
    assert (first.features["y"][2], last.features["y"][3]) == pytest.approx((1.30845487, 1.35767233))
    assert first.features["x"][:3] == pytest.approx([1990.17823, 2005.60596, 2021.0337])
    [corn] = bench.load(folder / "corn-kernel-hyperspectral.raw")  # its header gives no byte order
    assert 100 < corn.features["y"].max() < 4096
    assert bench.kind.preview(corn, 86).image.size == (86, 62)
    assert len(bench.load(folder / "Radiometric_8x2_1x1.dat")[0].features["x"]) == 363


def test_the_example_and_the_map_of_its_cube(bench, tmp_path):
    example = bench.kind.example(tmp_path)
    questioned = [bench.load(path, quantity="reflectance")[0] for path in example.questioned.values()]
    examination = bench.examine(bench.load(example.references), questioned)
    assert [each.verdict for each in examination.findings[:2]] == ["match", "no match"]

    model, cube = examination.model, questioned[2]
    sources, close, side = classify_patches(
        bench.kind.method("discriminant"), model, bench.fitted.limits[""].far, picture_cube(cube), cube
    )
    assert model.labels[sources[32 // side, 60 // side]] == "Simulated rosewood"
    assert model.labels[sources[-1, 0]] == "Simulated wenge"
    assert close[-1, 0]
    assert sources[9 // side, 13 // side] == UNREAD
    assert "Simulated rosewood, 1" in bench.kind.exhibits(examination, 2)[1].caption
