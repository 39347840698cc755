"""Damaged bytes give a result or an InputError, and never another exception. Set FUZZ_ROUNDS to look harder."""

import io
import os
import random
import re
import struct
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter
from PIL import Image

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.intake import Intake
from exemplar.readers.archives import unpack
from exemplar.readers.images import image_pages, load_levels
from exemplar.readers.logs import read_log, read_tops
from exemplar.readers.tables.dates import read_dates
from exemplar.records import File, Measurement

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
NUMBERS = [b"", b"0", b"-1", b"1", b"9" * 12, b"9" * 400, b"1e999", b"nan", b"0.0001", b"1,5", b"1.000", b"{1}", b"?"]
SIGNS = [bytes([each]) for each in b'\0\n\r\t ,;.-"#=~{}$e\xff'] + ["²".encode(), "٣".encode()]

JCAMP = b"##TITLE=t\n##XUNITS=1/CM\n##FIRSTX=1\n##LASTX=8\n##NPOINTS=8\n##YFACTOR=0.5\n##FIRSTY=5\n"
PAIRS = b"".join(b"%d.5,0.%d\n" % (400 + n, 37 * n % 100) for n in range(8))
SPECTRA = {
    "jcamp": JCAMP + b"##XYDATA=(X++(Y..Y))\n1 10 10 10 12\n5 14 16 -3 5\n##END=\n",
    "jcamp-packed": JCAMP + b"##XYDATA=(X++(Y..Y))\n1A0%TKU\n6A6j9Q\n8E\n##END=\n",
    "jcamp-pairs": b"##TITLE=t\n##XYPOINTS=(XY..XY)\n" + PAIRS + b"##END=\n",
    "spc": struct.pack("<BcxbIddIBB", 4, b"K", 4, 6, 400, 900, 1, 3, 129).ljust(544, b"\0") + bytes(range(24)),
    "spc-old": struct.pack("<BchfffBB", 0, b"M", 4, 6, 400, 900, 3, 129).ljust(256, b"\0") + bytes(range(24)),
    "columns": b"Sample 7\nWavelength (nm),Reflectance\n" + PAIRS,
    "rows": b"label;date;400;410;420;430;440\noak;2021-03-14;0,1;0,3;0,2;0,5;0,4\nash;14/03/2021;1;3;2;5;4\n",
}
HEADER = (
    b"ENVI\nsamples = 3\nlines = 2\nbands = 6\nheader offset = 0\ndata type = 12\ninterleave = %s\nbyte order = 0\n"
    b"bit depth = 12\ndata ignore value = 7\nreflectance scale factor = 100\nbbl = {1, 1, 1, 1, 1, 0}\n"
    b"wavelength = {400, 410, 420,\n430, 440, 450}\n"
)
LAS = (
    b"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nSTRT.M 100 :\nNULL. -999.25 :\n~C\nDEPT.M :\nCALI.IN :\nGR.GAPI :\n"
    b"~A\n100 8.5 40\n101 -999.25 50\n102 9 60\n"
)


def damaged(whole):
    """Seeded copies with bytes changed, added, dropped or repeated, with numbers replaced, or cut short."""
    rng = random.Random(0)
    for _ in range(ROUNDS):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(min(len(content), rng.choice([32, len(content)])) + 1)
            stop, numbers = start + rng.randint(1, 20), list(re.finditer(rb"[\d.]+", bytes(content)))
            match rng.randrange(9):
                case 0 | 1:
                    content[start : start + 1] = rng.randbytes(1)
                case 2:
                    content[start:start] = rng.choice(SIGNS)
                case 3:
                    del content[start:stop]
                case 4:
                    content[start:start] = content[start:stop]
                case 5:
                    del content[start:]
                case _ if numbers:
                    content[slice(*rng.choice(numbers).span())] = rng.choice(NUMBERS)
        yield bytes(content)


def withstands(read, path, whole):
    path.write_bytes(whole)
    read(File(path.name, path))
    for number, content in enumerate(damaged(whole)):
        path.write_bytes(content)
        os.utime(path, ns=(number, number))  # tables are cached by their time and size
        try:
            read(File(path.name, path))
        except InputError as error:
            assert error.cause and error.file, content


def read_spectra(**files):
    kind = load_kind("spectrum")
    for each in kind.read(Measurement("item", files)):
        if isinstance(each, InputError):
            raise each
        features = each.features or kind.describe(each)
        assert np.isfinite(features["y"]).all() and (np.diff(features["x"]) > 0).all()


@pytest.mark.parametrize("form", SPECTRA)
def test_spectra(tmp_path, form):
    withstands(lambda file: read_spectra(file=file), tmp_path / "spectrum", SPECTRA[form])


@pytest.mark.parametrize("interleave", [b"bil", b"bsq"])
def test_envi_headers(tmp_path, write, interleave):
    data = File("cube", write("cube", np.arange(36, dtype="<u2").tobytes()))
    withstands(lambda header: read_spectra(file=data, header=header), tmp_path / "cube.hdr", HEADER % interleave)


@pytest.mark.parametrize(
    ("read", "whole"),
    [
        (read_log, LAS),
        (read_log, b"Depth (m),CALI (in),GR\n100,8.5,40\n101,,50\n102,9,60\n"),
        (read_tops, b"Well 7\nformation;top;base\n;m;m\nTor;3850,5;3900\nHod;4047 m;4100\n"),
    ],
    ids=["las", "table", "tops"],
)
def test_logs(tmp_path, read, whole):
    withstands(read, tmp_path / "log", whole)


def test_tables_that_list_files(tmp_path, lab, write):
    def read(file):
        for each in Intake(lab, kind, file.path, {}).items:
            if isinstance(each, InputError):
                raise each
            kind.as_reference(each)

    kind = load_kind("rock")
    Image.new("L", (4, 4)).save(write("in/a.png", b""))
    withstands(read, tmp_path / "in/list.csv", b"file;page;top_m;base_m;dpi\na.png;1;2450;2455,5;300\nA.PNG;1;9;12;\n")


def test_workbooks(tmp_path):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, ["Tor", "3850 m"])
    withstands(read_tops, tmp_path / "tops.xlsx", stream.getvalue())


@pytest.mark.parametrize("date", ["2021-03-14T10:00", "14/03/21", "Sep 19th, 2020 3 pm", "2020년 9월 19일", "44256.5"])
def test_dates(date):
    for content in damaged(date.encode()):
        with suppress(InputError):
            [day] = read_dates([content.decode(errors="ignore")]).values()
            assert day is None or re.fullmatch(r"\d{4}-\d\d-\d\d", day)


def test_pdf_pages(tmp_path, monkeypatch):
    def read(file):
        for page in image_pages(Measurement("item", {"file": file})):
            assert all(load_levels(page, bare=bare).pixels.size for bare in (False, True))

    monkeypatch.setattr("exemplar.readers.images.pdf.DRAWN_PIXELS", 10_000)
    pages = [Image.new(mode, (16, 12)) for mode in ("L", "P")]
    pages[0].save(stream := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:], creationDate="", modDate="")
    withstands(read, tmp_path / "scan", stream.getvalue())


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_archives(tmp_path, tmp_path_factory, packing):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name in ("oak/1.csv", "참나무/2.csv"):
            archive.writestr(zipfile.ZipInfo(name), PAIRS, packing)
    withstands(lambda file: unpack(file, tmp_path_factory.mktemp("out"), {}), tmp_path / "a.zip", stream.getvalue())
