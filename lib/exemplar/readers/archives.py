"""ZIP files, unpacked within limits and never outside their folder."""

import shutil
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from charset_normalizer import from_bytes

from exemplar.errors import InputError
from exemplar.records import File

MAX_MEMBERS = 200_000
MAX_BYTES = 100_000_000_000
MAX_EXPANSION = 200  # times the ZIP's own size, once it unpacks to more than SMALL_BYTES
SMALL_BYTES = 200_000_000
UTF8_NAME = 0x800


def unpack(file: File, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file.path, metadata_encoding=_name_encoding(file)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_limits(file, members, folder)
            for member in members:
                name = PureWindowsPath(member.filename)  # takes either slash
                if name.anchor or ".." in name.parts:
                    raise InputError(f"the entry '{member.filename}' points outside the ZIP", file.name)
                target = folder.joinpath(*name.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except FileExistsError as error:
        raise InputError("two entries of this ZIP have one name", file.name) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError("this ZIP is damaged or encrypted", file.name) from error


def _name_encoding(file: File) -> str | None:
    with zipfile.ZipFile(file.path) as archive:
        names = [each.filename.encode("cp437") for each in archive.infolist() if not each.flag_bits & UTF8_NAME]
    match = from_bytes(b"\n".join(names), cp_isolation=["utf_8", "cp949", "cp850"], threshold=1.0).best()
    return match.encoding if match else None


def _check_limits(file: File, members: list[zipfile.ZipInfo], folder: Path) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS:
        raise InputError(f"a ZIP may hold at most {MAX_MEMBERS:,} files", file.name)
    if size > min(MAX_BYTES, max(SMALL_BYTES, MAX_EXPANSION * file.path.stat().st_size)):
        limit = f"{MAX_BYTES // 10**9} GB, and {MAX_EXPANSION} times its own size"
        raise InputError(f"a ZIP may unpack to at most {limit}; give the folder instead", file.name)
    if size > shutil.disk_usage(folder).free:
        raise InputError("the disk has too little room to unpack this ZIP", file.name)
