"""The spectra in a file, whose format is known by its content, since instruments choose all sorts of endings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

from exemplar.errors import InputError
from exemplar.readers.formats import WORKBOOK, format_of, refusal, start_of
from exemplar.readers.spectra.curves import EVERY, Curve, with_stated
from exemplar.readers.spectra.envi import CUBE_ENDINGS, open_cube
from exemplar.records import File, Measurement

MOST_BYTES = 500_000_000
NOT_TEXT = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\0{200}")


def read_curves(given: Measurement) -> Iterator[tuple[Measurement, Curve] | InputError]:
    """Each spectrum with its item, part and columns. Not for pictures."""
    file = given.file
    if "header" in given.files:
        curves: Sequence[Curve | InputError] | None = open_cube(given).spectra() or []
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
    several = sum(not (isinstance(each, Curve) and each.auxiliary) for each in curves) > 1
    for part, curve in enumerate(curves, 1):
        if isinstance(curve, InputError):
            yield curve
        elif not curve.auxiliary or given.columns.get("column") == EVERY:
            own = replace(
                given, columns=with_stated(given.columns, curve.columns), part=part if len(curves) > 1 else None
            )
            if several:
                item = f"{given.item}, spectrum {part}" + (f" ({curve.name[:60]})" if curve.name else "")
                own = replace(own, item=curve.columns.get("specimen") or item)
            yield own, curve


def _instrument_file(file: File) -> list[Curve] | None:
    """None for text and workbooks."""
    found, name = format_of(file), file.name.casefold()
    if found is None:
        start = start_of(file.path)
        binary = not start.startswith((b"\xff\xfe", b"\xfe\xff")) and NOT_TEXT.search(start)
        if name.endswith(CUBE_ENDINGS[:3]) or (binary and name.endswith(CUBE_ENDINGS)):
            raise InputError("this seems to be the data of an ENVI cube; give its .hdr file with it", file.name)
        if not binary or (len(NOT_TEXT.findall(start)) < 3 and b"\n" in start):
            return None
    elif found is WORKBOOK:
        return None
    if found is None or found.holds != "spectra" or not found.reader:
        raise refusal(file, "a spectrum")
    if file.path.stat().st_size > MOST_BYTES:
        raise InputError(f"a file of spectra may hold at most {MOST_BYTES // 1_000_000} MB", file.name)
    read = resolve_name(f"{__package__}.instruments.{found.reader}")
    try:
        return list(read(file))
    except InputError as error:
        raise InputError(error.cause, file.name) from None
    except Exception as error:  # On damaged bytes these libraries raise anything, bare Exception included.
        raise InputError(
            f"this seems to be {found.name}, but damaged or of a form that is not read", file.name
        ) from error
