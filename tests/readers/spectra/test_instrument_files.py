import shutil
import struct

import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.readers.spectra.envi import envi_files
from exemplar.readers.spectra.files import read_curves
from exemplar.records import File, Measurement

SPEC = "Wells_rep2_20180628_16h56m_pika_gige_7_plot_611-cube-to-spec-mean.spec"


def read(path):
    files = {role: File(each.name, each) for role, each in envi_files(path).items()}
    return [curve for _, curve in read_curves(Measurement(path.name, files))]


# Spectra, points, first and last x, and first y, each from the file's own header or rows.
@pytest.mark.parametrize(
    ("name", "spectra", "points", "ends", "first", "units"),
    [
        ("BRUKER1.JCM", 1, 3735, (4000.655, 400.162), 91.0666, ["cm-1", "transmittance"]),
        ("PE1800.DX", 1, 3301, (4000, 700), 1.016, ["cm-1", "transmittance"]),
        ("dupdec1.jdx", 1, 3951, (4400, 450), 82.25, ["cm-1", "transmittance"]),
        ("sqzdupd1.jdx", 1, 18669, (5000.03, 499.955), 0.98289, ["cm-1", "transmittance"]),
        ("compound.jdx", 5, 1976, (4400, 450), 0.0467, ["cm-1", "transmittance"]),
        ("OceanOptics_comma.jdx", 1, 3648, (176.36, 893.69), np.nan, ["nm", "transmittance"]),
        ("nir.spc", 20, 700, (1100, 2498), 0.00020048, ["nm", "kubelka-munk"]),
        ("m_ordz.spc", 10, 857, (698.23, 4000.35), 0x002D73E0 / 2**27, ["cm-1", "absorbance"]),
        ("OO_comma.txt", 1, 2048, (178.23, 884.34), 401.471, []),
        ("OceanView.txt", 1, 2389, (187.92, 2116.5), 18.995, []),
        ("ftir_pva_without_header.csv", 1, 863, (674.9918, 3999.809), 0.01356988, []),
    ],
)
def test_a_real_file_is_known_by_its_content(shared, tmp_path, name, spectra, points, ends, first, units):
    shutil.copyfile(shared / "spectra" / "formats" / name, tmp_path / "nameless")
    curves = read(tmp_path / "nameless")
    assert (len(curves), len(curves[0].y)) == (spectra, points)
    assert curves[0].x[[0, -1]] == pytest.approx(ends, rel=1e-5)
    assert curves[0].y[0] == pytest.approx(first, rel=1e-4, nan_ok=True)
    assert [value for name, value in curves[0].columns.items() if name != "instrument"] == units


@pytest.mark.parametrize(
    ("name", "points", "x", "y"),
    [
        ("ftir_ps.0", 2126, (399.2, 4497.5), (0.0130, 0.6112)),
        ("BF_lo_01_soil_cal.1", 1716, (499.7, 3997.4), (0.1041, 1.4669)),  # after atmospheric compensation
        ("raman_atacamit.spc", 559, (117.8, 1050), (0.0766, 585.51)),
        (SPEC, 240, (394.6, 885.2), (0.01352, 0.3414)),
    ],
)
def test_the_result_is_read_and_not_another_block(shared, name, points, x, y):
    [curve] = read(shared / "spectra" / "formats" / name)
    assert len(curve.x) == points
    assert (curve.x.min(), curve.x.max(), curve.y.min(), curve.y.max()) == pytest.approx((*x, *y), rel=1e-3)


@pytest.mark.parametrize("name", ["dupdec1.jdx", "OceanOptics_comma.jdx", "ftir_ps.0", "nir.spc", "m_ordz.spc"])
def test_a_file_cut_short_is_refused_by_name(shared, tmp_path, capsys, name):
    content = (shared / "spectra" / "formats" / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 7])
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)
    assert not capsys.readouterr().out


def jcamp(tmp_path, body, points=8):
    header = f"##TITLE=t\n##FIRSTX=1\n##LASTX=8\n##NPOINTS={points}\n##YFACTOR=0.5\n##XYDATA=(X++(Y..Y))\n"
    (tmp_path / "a.jdx").write_text(f"{header}{body}\n##END=\n")
    return read(tmp_path / "a.jdx")[0]


@pytest.mark.parametrize(
    "body",
    [
        "1 10 10 10 12\n5 14 1.6E+1 -3 5 $$ a comment",
        "1+10+10+10+12+14+16-3+5",
        "1A0A0A0A2A4A6cE",
        "1A0UA2\n5A4A6cE",
        "1A0%TKU\n6A6j9Q\n8E",
        "1A0UKUcE",
    ],
)
def test_every_jcamp_compression_gives_the_same_values(tmp_path, body):
    assert list(jcamp(tmp_path, body).y * 2) == [10, 10, 10, 12, 14, 16, -3, 5]


def test_a_jcamp_repeat_may_have_several_digits(tmp_path):
    assert list(jcamp(tmp_path, "1BKS2", points=13).y) == list(range(1, 14))


def test_a_failed_jcamp_check_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2"):
        jcamp(tmp_path, "1A0%TKU\n6A7j9Q")


def test_a_single_spc_spectrum_is_scaled_by_the_main_exponent(tmp_path):
    header = struct.pack("<BcxbIddIBB", 0, b"K", 4, 6, 400, 900, 1, 3, 129).ljust(512 + 32, b"\0")
    (tmp_path / "a").write_bytes(header + (np.arange(6, dtype="<i4") << 28).tobytes())
    [curve] = read(tmp_path / "a")
    assert list(curve.y) == [0, 1, 2, 3, 4, 5]
    assert curve.columns == {"x_unit": "nm", "quantity": "reflectance"}


PLAIN = (
    "##TITLE=t\n##JCAMP-DX=4\n##FIRSTX=1.5\n##LASTX=5.5\n##NPOINTS=5\n##YFACTOR=0.5\n"
    "##XYDATA=(X++(Y..Y))\n1.5 1.5 3 2.5 5 4\n##END=\n"
)
ENVI = (
    "ENVI\nsamples = 1\nlines = 1\nbands = 5\ndata type = 4\ninterleave = bip\nbyte order = 1\n"
    "wavelength = {1.5, 2.5,\n3.5, 4.5, 5.5}\n"
)
VALUES = [0.75, 1.5, 1.25, 2.5, 2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jdx", PLAIN.encode("utf-16")),
        ("a.jdx", "Exported today\n" + PLAIN.lower()),
        ("a.jdx", PLAIN.replace(".5", ",5")),
        ("a.jdx", PLAIN.replace("=0.5", "=5.0D-01")),
        ("a.hdr", ENVI.encode("utf-16")),
        ("a.hdr", ENVI.swapcase().replace(" = {", " =\n{")),
        ("a.hdr", ENVI.replace(".5", ",5")),
        ("a.hdr", ENVI.replace("byte order = 1", "; byte order = 0\nbyte\xa0 order = 1 ; network")),
    ],
)
def test_untidy_headers_give_the_clean_spectrum(write, name, content):
    write("a.spec", np.array(VALUES, ">f4").tobytes())
    [curve] = read(write(name, content))
    assert (list(curve.x), list(curve.y)) == ([1.5, 2.5, 3.5, 4.5, 5.5], VALUES)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jdx", PLAIN.replace("=0.5", "=half"), "'half' under YFACTOR"),
        ("a.jdx", PLAIN.replace("=5.5", "=1,000.5"), "under LASTX"),
        ("a.jdx", PLAIN.replace("##FIRSTX", "##XUNITS=PPM\n##FIRSTX"), "neither wavelength"),
        ("a.jdx", PLAIN.replace("1.5 1.5 3", "1" + "As99999" * 5000), "at most"),
        ("a.hdr", ENVI.replace("order = 1", "order = big"), "byte order"),
        ("a.hdr", ENVI + "header offset = nan", "header offset"),
        ("a.hdr", ENVI.replace("}", ""), "never closes"),
    ],
    ids=range(7),
)
def test_a_doubtful_header_is_refused(write, name, content, cause):
    write("a.spec", bytes(20))
    with pytest.raises(InputError, match=cause):
        read(write(name, content))


def test_a_library_s_ignored_values_are_empty(write):
    write("a.spec", np.array([1, 2, -1.23e34, 4, 5], ">f4").tobytes())
    [curve] = read(write("a.hdr", ENVI + "data ignore value = -1.23e34"))
    np.testing.assert_array_equal(curve.y, [1, 2, np.nan, 4, 5])
