"""Each instrument's format gives the spectrum that was planted in it."""

import struct

import numpy as np
import pytest

import exemplar
from exemplar.errors import InputError, UnstatedError

X, R = np.arange(400.0, 460, 5), np.arange(10.0, 34, 2)
DARK, WHITE = np.linspace(900, 1100, 12), np.linspace(20_000, 25_500, 12)
SAMPLE = DARK + (WHITE - DARK) * R / 100


@pytest.fixture
def read(lab):
    def spectra(path, **columns):
        found = list(exemplar.inspect(lab, path, kind="spectrum", columns=columns))
        if isinstance(found[0], InputError):
            raise found[0]
        return found

    return spectra


def text(head, *columns, separator="\t"):
    return head + "".join(separator.join(f"{each:.4f}" for each in row) + "\r\n" for row in zip(*columns, strict=True))


def asd(version, measured, *blocks):
    header = bytearray(version.ljust(484, b"\0"))
    header[186], header[199] = measured, 2
    struct.pack_into("<ff", header, 191, 400, 5)
    struct.pack_into("<H", header, 204, 12)
    return bytes(header) + (b"\xff\xff" + bytes(16) + b"\2\0ab").join(each.tobytes() for each in blocks)


def perkin_elmer():
    def block(tag, content):
        return struct.pack("<Hi", tag, len(content)) + content

    members = {35698: struct.pack("<2xdd", 455, 400), 35701: struct.pack("<2xI", 12), 35703: b"#u\2\0nm"}
    members |= {35704: b"#u\2\0%R", 35708: bytes(6) + R[::-1].tobytes()}
    return b"PEPE2D".ljust(44, b"\0") + block(120, b"".join(block(*each) for each in members.items()))


def omnic():
    directory = struct.pack("<BxII6x", 2, 400, 140) + struct.pack("<BxII6x", 3, 600, 48)
    header = struct.pack("<4xIB3xB3xff", 12, 3, 11, 400, 455)
    start = b"Spectral Data File".ljust(294, b"\0") + struct.pack("<H8x", 2) + directory
    return start.ljust(400, b"\0") + header.ljust(200, b"\0") + R.astype("<f4").tobytes()


def ocean():
    return "##TITLE=a\n##JCAMP-DX=5\n" + "".join(
        text(f"##TITLE=a: {name} SPECTRUM\n##XUNITS=NM\n##YUNITS=Reflection (%)\n##XYPOINTS=(XY..XY)\n", X, y)
        for name, y in (("PROCESSED", SAMPLE), ("DARK", DARK), ("REFERENCE", WHITE))
    )


AVANTES = "Data measured with spectrometer name: 0804U1\0\0\0\r\n"
AVANTES += "Wave;Dark;Ref;Sample;Reflectance\r\n[nm];[counts];[counts];[counts];[%]\r\n"
FILES = {
    "a.ttt": text(AVANTES, X, DARK, WHITE, SAMPLE, R, separator=";").replace(".", ","),
    "a.sed": text("Instrument: PSR [3]\nData:\nWvl\tRad. (Ref.)\tRad. (Target)\tTgt./Ref. %\n", X, WHITE, SAMPLE, R),
    "a.sig": text("/*** SIG ***/\ninstrument= HI: 7\ndata= \n", X, WHITE, SAMPLE, R, separator="  "),
    "a.csv": text(
        "Pixel,nm,Dark,Reference,Sample,%R,%R SD\n", range(12), X, DARK, WHITE, SAMPLE, R, R / 9, separator=","
    ),
    "a.jdx": ocean(),
    "a.asd": asd(b"as7", 1, WHITE * R, WHITE),
    "a.000": asd(b"ASD", 1, R),
    "a.sp": perkin_elmer(),
    "a.spa": omnic(),
}


@pytest.mark.parametrize("name", FILES)
def test_one_sample_gives_one_spectrum(read, write, name):
    [found] = read(write(name, FILES[name]))
    assert (found["item"], found["x_unit"], found["quantity"]) == (name, "nm", "reflectance")
    np.testing.assert_allclose([found["x"], found["y"]], [X, R], rtol=1e-6)


def test_a_renishaw_block_without_a_length_is_refused(read, write):
    with pytest.raises(InputError, match="Renishaw file is cut short or damaged"):
        read(write("a.wdf", b"WDF1" + bytes(600)))


@pytest.mark.parametrize("name", ["a.asd", "a.sp", "a.spa"])
def test_a_binary_file_cut_short_is_refused(read, write, name):
    with pytest.raises(InputError, match=f"{name}: .*damaged"):
        read(write(name, FILES[name][:-9]))


def test_the_instrument_comes_from_the_file_unless_the_user_names_it(lab, write):
    for name, columns, expected in (
        ("a.ttt", {}, "0804U1"),
        ("a.sed", {}, "PSR"),
        ("a.sig", {"instrument": "Field"}, "Field"),
    ):
        preview = exemplar.preview_import(
            lab, "x", write(name, FILES[name]), kind="spectrum", columns={"label": "A", **columns}
        )
        assert preview.rows[0]["instrument"] == expected


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (text("Wavelength\tDark\tReference\tSample\n", X, DARK, WHITE, SAMPLE), "sample over reference"),
        (text("", X, DARK, WHITE, R / 100), "column 4"),
        (text("nm\tAbsorbance\tReflectance\n", X, -np.log10(R / 100), R / 100), "Reflectance"),
        (text("nm\tWhite\tCream\tIvory\n", X, R / 100, R / 90, R / 80), "all"),
    ],
    ids=range(4),
)
def test_columns_without_evidence_are_asked_about(read, write, content, answer):
    with pytest.raises(UnstatedError) as asked:
        read(write("a.txt", content))
    assert asked.value.column == "column" and answer in asked.value.choices
    assert read(write("a.txt", content), column=answer)[0]["y"] == pytest.approx(R / 100)


def test_a_label_that_holds_a_role_s_word_is_a_label(read, write):
    assert len(read(write("a.txt", text("nm\tWhite oak\tDark meranti\n", X, R, R + 3)))) == 2


@pytest.mark.parametrize(
    ("name", "content", "seems"),
    [
        ("a.rfl8", b"AVS82" + bytes(99), "binary Avantes file, which is not read; export it from AvaSoft"),
        ("a.srs", b"Spectral Exte File" + bytes(99), "OMNIC series"),
        ("a.csv", b"\x89PNG" + bytes(99), "PNG image, not a spectrum"),
    ],
)
def test_a_refusal_names_what_the_file_seems_to_be(read, write, name, content, seems):
    with pytest.raises(InputError, match=seems):
        read(write(name, content))


def test_envi_wavelengths_may_be_the_names_of_its_bands(read, write):
    write("a.img", R.astype("<f4").tobytes())
    names = ", ".join(f"Band {n} ({x} nm)" for n, x in enumerate(X, 1))
    head = "ENVI\nsamples=1\nlines=1\nbands=12\ndata type=4\ninterleave=bip\nbyte order=0\n"
    [found] = read(write("a.hdr", f"{head}band names={{{names}}}"))
    assert (found["x_unit"], found["x"], found["y"]) == ("nm", list(X), list(R))


def test_jcamp_lines_must_agree_with_the_axis(read, write):
    head = "##TITLE=a\n##FIRSTX=1\n##LASTX=6\n##NPOINTS=6\n##XYDATA=(X++(Y..Y))\n"
    with pytest.raises(InputError, match="x values of its lines disagree"):
        read(write("a.jdx", head + "1 5 5 5\n40 6 6 6\n"))


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        *((name, X, [R]) for name in ("field.sed", "field.sig", "three-blocks.jdx")),
        ("nirscan.csv", X + 600, [-np.log10(R / 100)]),
        ("random-z.spc", X, [R, R + 1]),
        ("uneven-x.jdx", 1000 + np.arange(12) ** 2, [range(1, 13)]),
        ("firsty-zero.jdx", range(1000, 1012), [range(1, 13)]),
        ("gains.hdr", range(400, 460, 10), [[0.2, 0.5, 0.4, 0.9, 0.6, 1.3]]),
        ("overlap.txt", [*range(900, 990, 4), *range(994, 1100, 4)], [[40] * 23 + [44] * 27]),
        ("semicolon-latin1.csv", X, [R / 100 + 0.01, R / 100 + 0.02] * 2),
    ],
)
def test_files_that_were_once_misread(read, shared, name, x, y):
    found = read(shared / "faults" / name)
    np.testing.assert_allclose(found[0]["x"], x)
    np.testing.assert_allclose([each["y"] for each in found], y, rtol=1e-5)


def test_a_time_axis_is_refused(read, shared):
    with pytest.raises(InputError, match="but milliseconds"):
        read(shared / "faults/milliseconds.jdx")


def test_a_file_s_own_quantity_gives_way_only_on_request(read, write):
    path = write("a.sig", FILES["a.sig"])
    assert read(path, quantity="transmittance")[0]["quantity"] == "reflectance"
    assert read(path, quantity="transmittance", override="yes")[0]["quantity"] == "transmittance"
