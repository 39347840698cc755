"""ZIP files, unpacked within limits and never outside their folder."""

import errno
import lzma
import shutil
import struct
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from types import MappingProxyType

from exemplar.errors import InputError
from exemplar.readers.encodings import ENCODING, answered, guessed
from exemplar.readers.names import disk_names
from exemplar.records import File

MAX_MEMBERS = 200_000
MAX_BYTES = 100_000_000_000
MAX_EXPANSION = 200  # times the ZIP's own size, once it unpacks to more than SMALL_BYTES
SMALL_BYTES = 200_000_000
NAME_ENCODING = "name_encoding"  # its own question: Windows writes names in a DOS encoding, and tables in another
NAME_ENCODINGS = ("cp850", "cp852", "cp857", "cp866", "cp932", "cp949", "gb18030", "big5hkscs", "cp1252")
UTF8_NAME = 0x800
# A ZIP of over 65,535 entries ends with this record, a locator of 20 bytes and the plain record of 22.
LONG_END = struct.Struct("<4s28xQ16x42x")
# What zipfile and its decompressors raise for damaged bytes.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError)


def unpack(file: File, folder: Path, stated: Mapping[str, str] = MappingProxyType({})) -> None:
    """Names are put on disk by `disk_names`. `stated` may answer a question about their encoding."""
    _check_count(file, _stated_count(file))
    try:
        with zipfile.ZipFile(file.path, metadata_encoding=_name_encoding(file, stated)) as archive:
            _check_count(file, len(archive.infolist()))
            members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
            _check_size(file, members, folder)
            for member, name in zip(members, disk_names(_paths(file, members)), strict=True):
                target = folder / name
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (*DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault, not the ZIP's
            raise
        raise InputError("this ZIP is damaged or encrypted", file.name) from error


def _paths(file: File, members: list[zipfile.ZipInfo]) -> list[str]:
    paths = [PureWindowsPath(member.filename) for member in members]  # takes either slash
    if outside := next((path for path in paths if path.anchor or ".." in path.parts), None):
        raise InputError(f"the entry '{outside}' points outside the ZIP", file.name)
    names = [path.as_posix() for path in paths]
    if len(set(names)) < len(names):
        raise InputError("two entries of this ZIP have one name", file.name)
    return names


def _name_encoding(file: File, stated: Mapping[str, str]) -> str:
    with zipfile.ZipFile(file.path) as archive:
        names = [each.orig_filename for each in archive.infolist() if not each.flag_bits & UTF8_NAME]
    written = [name.encode("cp437") for name in names]
    decoding = answered(guessed([b" ".join(written)], NAME_ENCODINGS), {ENCODING: stated.get(NAME_ENCODING, "")})
    decoding.confirm((name.decode(decoding.encoding) for name in written), file.name, NAME_ENCODING)
    return decoding.encoding


def _stated_count(file: File) -> int:
    """The entries that a large ZIP says it has, since listing them takes seconds; 0 for any other."""
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - LONG_END.size))
        signature, count = LONG_END.unpack(stream.read().ljust(LONG_END.size))
    return count if signature == b"PK\x06\x06" else 0


def _check_count(file: File, count: int) -> None:
    if count > MAX_MEMBERS:
        raise InputError(f"a ZIP may hold at most {MAX_MEMBERS:,} files and folders", file.name)


def _check_size(file: File, members: list[zipfile.ZipInfo], folder: Path) -> None:
    size = sum(member.file_size for member in members)
    if size > min(MAX_BYTES, max(SMALL_BYTES, MAX_EXPANSION * file.path.stat().st_size)):
        limit = f"{MAX_BYTES // 10**9} GB, and {MAX_EXPANSION} times its own size"
        raise InputError(f"a ZIP may unpack to at most {limit}; give the folder instead", file.name)
    if size > shutil.disk_usage(folder).free:
        raise InputError("the disk has too little room to unpack this ZIP", file.name)
