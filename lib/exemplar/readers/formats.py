"""What a file is, by its first bytes: instruments choose all sorts of endings, and users rename files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from exemplar.errors import InputError
from exemplar.records import File

AS_TEXT = "export the spectrum as CSV or JCAMP-DX"
AS_TIFF = "save it as TIFF or PNG"
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
ZIP, OLE = rb"PK\x03\x04", rb"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Format:
    name: str  # completes "this seems to be ..."
    holds: Literal["image", "spectra", "other"]
    start: bytes  # a pattern for its first bytes
    reader: str = ""  # "module:function" under `readers.spectra.instruments`, or Pillow's name for an image
    advice: str = ""  # for a format that is not read
    endings: str = ""  # a pattern, where the first bytes alone do not tell
    text: bool = False  # then it may be in UTF-16


PDF = Format("a PDF", "image", rb".*%PDF-\d", "PDF")
ENVI_HEADER = Format(
    "an ENVI header", "other", rb"(?i)\s*ENVI\s", advice="give its data file with it, under the same name", text=True
)
WORKBOOK = Format("a workbook", "other", ZIP + b"|" + OLE)
# The first that fits names the file.
FORMATS = (
    Format("a camera's raw photograph", "image", b"", advice=AS_TIFF, endings="cr[23]|nef|arw|dng|orf|raf|rw2"),
    Format("a PNG image", "image", rb"\x89PNG", "PNG"),
    Format("a JPEG image", "image", rb"\xff\xd8\xff", "JPEG"),
    Format("a TIFF image", "image", rb"II[*+]\0|MM\0[*+]", "TIFF"),
    Format("a BMP image", "image", rb"BM....\0\0\0\0", "BMP"),
    Format("a WebP image", "image", rb"RIFF....WEBP", "WEBP"),
    Format("an AVIF image", "image", rb"....ftyp.{0,24}avi[fs]", "AVIF"),
    Format("a HEIC image", "image", rb"....ftyp(he[iv][cxms]|m[is]f1)", "HEIF"),
    Format("a GIF image", "image", rb"GIF8[79]a", advice=AS_TIFF),
    Format("a JPEG 2000 or JPEG XL image", "image", rb"\0\0\0\x0c(jP  |JXL )|\xff\x4f\xff\x51", advice=AS_TIFF),
    Format("a Photoshop image", "image", rb"8BPS\0", advice=AS_TIFF),
    Format("a Zeiss CZI image", "image", rb"ZISRAWFILE", advice=AS_TIFF),
    Format("a Word document", "other", WORKBOOK.start, advice="give the original images or tables", endings="docx?"),
    Format("a JASCO file", "spectra", OLE + rb"|L~S ", advice=AS_TEXT, endings="jws"),
    Format("a Shimadzu file", "spectra", OLE, advice=AS_TEXT, endings="i?spc|ispd|vspd"),
    Format("an Ocean Optics ProcSpec file", "spectra", ZIP, advice="export it as text", endings="procspec"),
    WORKBOOK,
    Format("a RAR, 7z or gzip archive", "other", rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b\x08", advice="unpack it first"),
    Format("an HDF5 or MATLAB file", "other", rb"\x89HDF|MATLAB \d", advice="export its values as CSV"),
    ENVI_HEADER,
    Format("an OPUS file", "spectra", rb"\n\n\xfe\xfe", "opus:read_opus"),
    Format("an OMNIC file", "spectra", rb"Spectral Data File", "omnic:read_omnic"),
    Format("an OMNIC series or map", "spectra", rb"Spectral Exte File", advice="save its spectra as .spa or CSV"),
    Format("a PerkinElmer spectrum", "spectra", rb"PEPE2D", "perkin_elmer:read_sp"),
    Format("a PerkinElmer image", "spectra", rb"PEPE", advice="save its spectra as .sp or CSV"),
    Format("a Renishaw WiRE file", "spectra", rb"WDF1", "renishaw:read_wdf"),
    Format("an ASD file", "spectra", rb"(ASD|as[d2-8]).{0,480}\0", "asd:read_asd"),
    Format("a binary Avantes file", "spectra", rb"AVS8", advice="export it from AvaSoft as text"),
    Format(
        "a binary Avantes file", "spectra", rb".*\0", advice="export it from AvaSoft as text", endings="abs|trm|roh"
    ),
    Format("a WITec project", "spectra", rb"WIT_(PR|DA)", advice=AS_TEXT),
    Format("an Agilent Cary file", "spectra", rb".Varian UV-VIS", advice=AS_TEXT),
    Format("a Horiba LabSpec file", "spectra", rb"LabSpec6|.{0,8}NGSNextGen", advice=AS_TEXT),
    Format(
        "a JCAMP-DX file",
        "spectra",
        rb"(?i)(\s|\$\$[^\n]*)*+## ?TITLE *=|.*## ?JCAMP-?DX *=",
        "jcamp_dx:read_jcamp",
        text=True,
    ),
    PDF,
    Format("an SPC file", "spectra", rb"(?!(\0[ -~]){3}).[KLM].{0,60}\0", "spc:read_spc"),
    Format("a LAS well log", "other", rb"(?i)(\s|#[^\n]*)*+~V", text=True),
)


def format_of(file: File) -> Format | None:
    """None for plain text, and for what is unknown."""
    start, ending = start_of(file.path), file.name.rpartition(".")[2].casefold()
    letters = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # without UTF-16's zeros and byte-order marks
    for each in FORMATS:
        if re.fullmatch(each.endings or ".*", ending) and re.match(each.start, letters if each.text else start, re.S):
            return each
    return None


def refusal(file: File, wanted: str) -> InputError:
    """For a file that is not the `wanted` thing, such as "an image": what it seems to be, and what to do."""
    found = format_of(file)
    if found is None:
        return InputError(f"this is not {wanted} in any format that is read", file.name)
    if found.advice:
        verdict = "" if found is ENVI_HEADER else ", which is not read"
        return InputError(f"this seems to be {found.name}{verdict}; {found.advice}", file.name)
    return InputError(f"this seems to be {found.name}, not {wanted}", file.name)


def start_of(path: Path, size: int = 1024) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)
