"""ENVI: a text header beside raw values. Cubes are mapped a few lines at a time, so their size does not matter."""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.numerals import machine_number, with_decimal_points
from exemplar.readers.encodings import read_text
from exemplar.readers.formats import ENVI_HEADER, format_of
from exemplar.readers.spectra.curves import Curve, Values, stated_units
from exemplar.records import File, Measurement

Pixels = NDArray[np.float32]  # (lines, samples, bands)

CUBE_ENDINGS = (".bil", ".bip", ".bsq", ".raw", ".dat", ".img", ".spec", ".sli", ".bin")
DATA_ENDINGS = ("", *CUBE_ENDINGS[3:6], *CUBE_ENDINGS[:3], *CUBE_ENDINGS[6:])
IGNORED = "data ignore value"
BLOCK_VALUES = 4_000_000
MOST_LINE_VALUES = 20_000_000
BYTE_ORDERS = {"little-endian": "<", "big-endian": ">"}
BAND_SCALES = {"data gain values": 1, "data offset values": 0}
BAND_NAME = re.compile(
    r"(?i)(?:^|\()\s*(\d+\.?\d*)\s*(nm|nanomet\w+|[uµμ]m|micro\w+|cm-1)?\s*\)?$"
)  # "Band 1 (400.5 nm)"
ENTRY = re.compile(r"(?m)^([^=\n]*)=(?:\s*\{((?s:.*?))(\}[ \t]*$|\Z)|(.*))")  # key, list, its end, plain value


@dataclass(frozen=True)
class Cube:
    file: File
    header: Mapping[str, Any]
    shape: tuple[int, int, int]  # lines, samples, bands
    dtype: np.dtype[Any]
    x: Values  # NaN for a band that the header calls bad
    gain: Values  # a band's value is what is stored, times its gain, plus its offset
    offset: Values

    def number(self, key: str, default: float) -> float:
        return _number(self.header, key, default, self.file)

    @property
    def columns(self) -> dict[str, str]:
        sensor = str(self.header.get("sensor type", "unknown"))
        columns = stated_units(str(self.header.get("wavelength units", "")), "")
        return columns | ({"instrument": sensor} if sensor.casefold() not in ("", "unknown") else {})

    def lines(self, top: int, bottom: int, bands: Sequence[int] | None = None) -> Pixels:
        """Values as stored. Each mapping is dropped at once, or its pages would stay in this process's memory."""
        (height, width, depth), count = self.shape, bottom - top
        start = int(self.number("header offset", 0))

        if self.header["interleave"] == "bsq":  # a line lies in as many pieces as bands, too small to map each
            planes = np.empty((len(bands or range(depth)), count, width), self.dtype)
            with self.file.path.open("rb") as stream:
                for plane, band in zip(planes, bands or range(depth), strict=True):
                    stream.seek(start + (band * height + top) * width * self.dtype.itemsize)
                    stream.readinto(plane.view(np.uint8).data)
            return planes.astype(np.float32).transpose(1, 2, 0)
        offset = start + top * width * depth * self.dtype.itemsize
        mapped = np.memmap(self.file.path, self.dtype, "r", offset, (count, width, depth))
        block = mapped.reshape(count, depth, width).transpose(0, 2, 1) if self.header["interleave"] == "bil" else mapped
        return np.array(block[..., bands] if bands else block, np.float32)

    def blocks(self, top: int, bottom: int, bands: Sequence[int] | None = None) -> Iterator[Pixels]:
        step = max(1, BLOCK_VALUES // (self.shape[1] * self.shape[2]))
        for start in range(top, bottom, step):
            yield self.lines(start, min(start + step, bottom), bands)

    def spectra(self) -> list[Curve] | None:
        """The spectra of a .spec file or a spectral library; None for a picture."""
        if self.shape[:2] != (1, 1) and not _is_library(self.header):
            return None
        stored = self.lines(0, self.shape[0])[:, 0]
        with np.errstate(all="ignore"):
            rows = (
                np.where(stored == self.number(IGNORED, np.nan), np.nan, stored).astype(float) * self.gain + self.offset
            )
        names = dict(enumerate(self.header.get("spectra names", ())))
        return [Curve(self.x, row, self.columns, names.get(index, "")) for index, row in enumerate(rows)]


def is_header(path: Path) -> bool:
    return path.is_file() and format_of(File(path.name, path)) is ENVI_HEADER


def envi_files(path: Path) -> dict[str, Path]:
    """The values as "file" and their "header", given either; the path alone if it is not half of such a pair."""
    beside = (path.with_name(name + ending) for name in (path.name, path.stem) for ending in (".hdr", ".HDR"))
    for header in filter(is_header, (path, *beside)):
        data = _data_of(header)
        if data and (header == path or data.samefile(path)):
            return {"file": data if header == path else path, "header": header}
    return {"file": path}


def _data_of(header: Path) -> Path | None:
    for ending in DATA_ENDINGS:
        for path in (header.with_name(header.stem + each) for each in (ending, ending.upper())):
            if path != header and path.is_file():
                return path
    others = (path for path in header.parent.glob(f"{glob.escape(header.stem)}.*") if path.stem == header.stem)
    return max((path for path in others if path != header), key=lambda path: path.stat().st_size, default=None)


def open_cube(measurement: Measurement) -> Cube:
    from spectral.io.envi import envi_to_dtype

    file, header_file = measurement.file, measurement.files["header"]
    header = _read_header(header_file)
    try:
        lines, samples, bands = (int(header[key]) for key in ("lines", "samples", "bands"))
        dtype = np.dtype(envi_to_dtype.get(str(header["data type"]), "F"))
        header["interleave"] = str(header["interleave"]).lower()
        x = np.array(header.get("wavelength") or _named_bands(header), dtype=float, ndmin=1)
        gain, offset = (np.array(header.get(key, plain), float) for key, plain in BAND_SCALES.items())
        bad = np.array(header.get("bbl", np.ones(len(x))), dtype=float) == 0
        x[bad] = np.nan
    except KeyError as missing:
        raise InputError(f"the header gives no {missing}", header_file.name) from None
    except (ValueError, TypeError, IndexError):
        raise InputError("the header's sizes or lists of bands are not valid numbers", header_file.name) from None
    if _is_library(header):
        samples, bands, header["interleave"] = 1, samples, "bip"
    if dtype.kind == "c" or header["interleave"] not in ("bil", "bip", "bsq"):
        raise InputError("only real values in bil, bip or bsq order are read", header_file.name)
    if len(x) != bands:
        raise InputError(f"the header lists {len(x):,} wavelengths for {bands:,} bands", header_file.name)
    if (
        any(each.shape not in ((), (bands,)) or not np.isfinite(each).all() for each in (gain, offset))
        or not gain.all()
    ):
        raise InputError("the header needs a gain and an offset for every band, or for none", header_file.name)
    if min(lines, samples) < 1 or samples * bands > MOST_LINE_VALUES:
        raise InputError(f"a cube needs lines of 1 to {MOST_LINE_VALUES:,} values", header_file.name)

    scale = (_number(header, "reflectance scale factor", 1, header_file) or 1) * np.ones(bands)
    cube = Cube(file, header, (lines, samples, bands), dtype, x, gain / scale, offset / scale)
    line, size = samples * bands * dtype.itemsize, file.path.stat().st_size
    needed = int(cube.number("header offset", 0)) + lines * line
    if not lines * line <= needed <= size < needed + line:
        raise InputError(f"it holds {size:,} bytes where {header_file.name} describes {needed:,}", file.name)
    return cube if dtype.itemsize == 1 else _ordered(cube, _byte_order(cube, measurement))


def _byte_order(cube: Cube, measurement: Measurement) -> str:
    header, name = cube.header, measurement.files["header"].name
    if "byte order" in header:
        if header["byte order"] not in ("0", "1"):
            raise InputError("the header's byte order must be 0 or 1", name)
        return "<>"[int(header["byte order"])]
    if order := BYTE_ORDERS.get(measurement.columns.get("byte_order", "").casefold()):
        return order
    cause = "the header gives no byte order; nearly every camera writes little-endian"
    smoother = min(BYTE_ORDERS, key=lambda word: _roughness(_ordered(cube, BYTE_ORDERS[word])))
    raise UnstatedError(cause, name, column="byte_order", choices=tuple(BYTE_ORDERS), implied=smoother)


def _ordered(cube: Cube, order: str) -> Cube:
    return replace(cube, dtype=cube.dtype.newbyteorder(order))  # type: ignore[arg-type]


def _roughness(cube: Cube) -> float:
    """Read in the wrong byte order, neighbouring bands have nothing to do with each other."""
    with np.errstate(all="ignore"):
        line = cube.lines(cube.shape[0] // 2, cube.shape[0] // 2 + 1)
        sizes = np.log(np.abs(line[line != 0], dtype=float))
        return float(np.nan_to_num(np.abs(np.diff(sizes)), nan=100, posinf=100).sum())


def _number(header: Mapping[str, Any], key: str, default: float, file: File) -> float:
    if key not in header:
        return default
    try:
        return np.nan if key == IGNORED and str(header[key]).casefold() == "nan" else machine_number(str(header[key]))
    except InputError:
        raise InputError(f"'{key}' in its header is not a number", file.name) from None


def _named_bands(header: dict[str, Any]) -> list[str]:
    """Wavelengths given only as the bands' names. Their unit goes into the header."""
    found = [each for name in header.get("band names", ()) if (each := BAND_NAME.search(name))]
    if not found or [float(each[1]) for each in found[:3]] in ([0, 1, 2], [1, 2, 3]):  # numbered, not measured
        raise KeyError("wavelength")
    if found[0][2]:
        header["wavelength units"] = found[0][2]
    return [each[1] for each in found]


def _is_library(header: Mapping[str, Any]) -> bool:
    return "library" in str(header.get("file type", "")).lower()


def _read_header(file: File) -> dict[str, Any]:
    """Keys in lower case; a value in braces is a list. spectral reads only a path, in the machine's own encoding."""
    text = read_text(file)
    # PlantCV states no byte order, and writes that of every PC.
    header: dict[str, Any] = {"byte order": "0"} if "created using PlantCV" in text else {}
    text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(";"))
    for key, listed, end, plain in ENTRY.findall(text.lstrip()[len("ENVI") :]):
        if listed and not end:
            raise InputError("the header cannot be read; look for a brace that never closes", file.name)
        header[" ".join(key.lower().split())] = _items(listed) if end else plain.partition(";")[0].strip()
    return header


def _items(listed: str) -> list[str]:
    if re.fullmatch(r"[\d\s,;]*", listed) and re.search(r";|\d,\d+,\s+\d+,\d+,\s", listed):  # 400,5, 410,5
        listed = with_decimal_points(listed).replace(";", ",")
    return [each for item in listed.split(",") if (each := item.strip())]
