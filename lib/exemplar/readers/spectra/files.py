"""The spectra in a file, whose format is known by its content, since instruments choose all sorts of endings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

from exemplar.errors import InputError
from exemplar.readers.encodings import plain_start, start_of
from exemplar.readers.spectra.curves import Curve
from exemplar.readers.spectra.envi import is_header, open_cube
from exemplar.records import File, Measurement

MOST_BYTES = 500_000_000
CUBE_ENDINGS = (".bil", ".bip", ".bsq")
TABLE_WITH_ZEROS = rb"PK\x03\x04|\xd0\xcf|\xff\xfe|\xfe\xff|([ -~\t\r\n]\0){8}|(\0[ -~]){8}"  # a workbook, or UTF-16
# By how the file starts. Each reader is imported only when its format turns up.
FORMATS = {
    "OPUS": (rb"\n\n\xfe\xfe", "opus:read_opus"),
    "JCAMP-DX": (rb"(?i)(\s|\$\$.*)*+## ?TITLE *=|(?s:.*)## ?JCAMP-?DX *=", "jcamp_dx:read_jcamp"),
    "SPC": (rb"(?s)(?!PK\x03\x04).[KLM].{0,60}\0", "spc:read_spc"),
}


def read_curves(given: Measurement) -> Iterator[tuple[Measurement, Curve] | InputError]:
    """Each spectrum with its item, part and columns; what a file states outranks what was given. Not for pictures."""
    file = given.file
    if "header" in given.files:
        curves: Sequence[Curve | InputError] | None = open_cube(file, given.files["header"]).spectra() or []
    else:
        curves = _instrument_file(file)
    if curves is None:
        from exemplar.readers.spectra.text import read_columns, read_rows

        if (rows := read_rows(given)) is not None:
            yield from rows
            return
        curves = read_columns(file, given.columns)
    if not curves:
        raise InputError("it holds no single spectrum", file.name)
    for part, curve in enumerate(curves, 1):
        if isinstance(curve, InputError):
            yield curve
            continue
        if curve.auxiliary:
            continue
        own = replace(given, columns={**given.columns, **curve.columns})
        if len(curves) > 1:
            item = f"{given.item}, spectrum {part}" + (f" ({curve.name[:60]})" if curve.name else "")
            own = replace(own, item=curve.columns.get("specimen") or item, part=part)
        yield own, curve


def _instrument_file(file: File) -> list[Curve] | None:
    if is_header(file.path):
        raise InputError("this is an ENVI header; give its data file with it, under the same name", file.name)
    start = start_of(file.path)
    for name, (signature, reader) in FORMATS.items():
        if not re.match(signature, plain_start(start) if name == "JCAMP-DX" else start):
            continue
        if file.path.stat().st_size > MOST_BYTES:
            raise InputError(f"a file of spectra may hold at most {MOST_BYTES // 1_000_000} MB", file.name)
        read = resolve_name(f"{__package__}.{reader}")
        try:
            return list(read(file))
        except InputError as error:
            raise InputError(error.cause, file.name) from None
        except Exception as error:  # On damaged bytes these libraries raise anything, bare Exception included.
            raise InputError(f"this {name} file is damaged, or of a form that is not read", file.name) from error
    if file.name.casefold().endswith(CUBE_ENDINGS) or (b"\0" in start and not re.match(TABLE_WITH_ZEROS, start)):
        raise InputError(
            "this is not OPUS, SPC, JCAMP-DX or a table; if it is an ENVI cube, give its .hdr file with it", file.name
        )
    return None
