"""ENVI: a text header beside raw values. Cubes are mapped a few lines at a time, so their size does not matter."""

import glob
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.readers.encodings import plain_start, start_of
from exemplar.readers.spectra.curves import Curve, Values, stated_units
from exemplar.records import File

Pixels = NDArray[np.float32]  # (lines, samples, bands)

DATA_ENDINGS = ("", ".raw", ".dat", ".img", ".bil", ".bip", ".bsq", ".spec", ".sli", ".bin")
IGNORED = "data ignore value"
BLOCK_VALUES = 4_000_000
MOST_LINE_VALUES = 20_000_000
ENTRY = re.compile(r"(?m)^([^=\n]*)=(?:\s*\{((?s:.*?))(\}[ \t]*$|\Z)|(.*))")  # key, list, its end, plain value


@dataclass(frozen=True)
class Cube:
    file: File
    header: Mapping[str, Any]
    shape: tuple[int, int, int]  # lines, samples, bands
    dtype: np.dtype[Any]
    x: Values  # NaN for a band that the header calls bad

    def number(self, key: str, default: float) -> float:
        try:
            value = float(str(self.header.get(key, default)).replace(",", "."))
        except ValueError:
            value = None
        if value is None or not (math.isfinite(value) or key == IGNORED):
            raise InputError(f"'{key}' in its header is not a number", self.file.name)
        return value

    @property
    def scale(self) -> float:
        return self.number("reflectance scale factor", 1) or 1

    @property
    def columns(self) -> dict[str, str]:
        return stated_units(str(self.header.get("wavelength units", "")), "")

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
            rows = np.where(stored == self.number(IGNORED, np.nan), np.nan, stored).astype(float) / self.scale
        names = dict(enumerate(self.header.get("spectra names", ())))
        return [Curve(self.x, row, self.columns, names.get(index, "")) for index, row in enumerate(rows)]


def is_header(path: Path) -> bool:
    return path.is_file() and plain_start(start_of(path, 32)).upper().split()[:1] == [b"ENVI"]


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


def open_cube(file: File, header_file: File) -> Cube:
    from spectral.io.envi import envi_to_dtype

    header = _read_header(header_file)
    try:
        lines, samples, bands = (int(header[key]) for key in ("lines", "samples", "bands"))
        dtype = np.dtype(envi_to_dtype.get(str(header["data type"]), "F"))
        header["interleave"] = str(header["interleave"]).lower()
        x = np.array(header["wavelength"], dtype=float, ndmin=1)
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
    if min(lines, samples) < 1 or samples * bands > MOST_LINE_VALUES:
        raise InputError(f"a cube needs lines of 1 to {MOST_LINE_VALUES:,} values", header_file.name)

    if header.get("byte order", "0") not in ("0", "1"):
        raise InputError("the header's byte order must be 0 or 1", header_file.name)
    order = ">" if header.get("byte order") == "1" else "<"
    cube = Cube(file, header, (lines, samples, bands), dtype.newbyteorder(order), x)
    line, size = samples * bands * dtype.itemsize, file.path.stat().st_size
    needed = int(cube.number("header offset", 0)) + lines * line
    if not lines * line <= needed <= size < needed + line:
        raise InputError(f"it holds {size:,} bytes where {header_file.name} describes {needed:,}", file.name)
    if "byte order" in header:
        return cube
    return min(cube, replace(cube, dtype=dtype.newbyteorder(">")), key=_roughness)


def _is_library(header: Mapping[str, Any]) -> bool:
    return "library" in str(header.get("file type", "")).lower()


def _roughness(cube: Cube) -> float:
    """Read in the wrong byte order, neighbouring bands have nothing to do with each other."""
    with np.errstate(all="ignore"):
        line = cube.lines(cube.shape[0] // 2, cube.shape[0] // 2 + 1)
        sizes = np.log(np.abs(line[line != 0], dtype=float))
        return float(np.nan_to_num(np.abs(np.diff(sizes)), nan=100, posinf=100).sum())


def _read_header(file: File) -> dict[str, Any]:
    """Keys in lower case; a value in braces is a list. spectral reads only a path, in the machine's own encoding."""
    from exemplar.readers.grids import read_text

    text = "\n".join(line for line in read_text(file).splitlines() if not line.lstrip().startswith(";"))
    header: dict[str, Any] = {}
    for key, listed, end, plain in ENTRY.findall(text.lstrip()[len("ENVI") :]):
        if listed and not end:
            raise InputError("the header cannot be read; look for a brace that never closes", file.name)
        header[" ".join(key.lower().split())] = _items(listed) if end else plain.partition(";")[0].strip()
    return header


def _items(listed: str) -> list[str]:
    if re.fullmatch(r"[\d\s,;]*", listed) and re.search(r";|\d,\d+,\s+\d+,\d+,\s", listed):  # 400,5, 410,5
        listed = re.sub(r"(?<=\d),(?=\d)", ".", listed).replace(";", ",")
    return [each for item in listed.split(",") if (each := item.strip())]
