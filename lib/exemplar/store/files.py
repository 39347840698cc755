"""Originals, kept byte for byte under their SHA-256."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from exemplar.errors import ExemplarError, InputError
from exemplar.records import CitedFile, File
from exemplar.store.database import Connection

SHA256 = re.compile("[0-9a-f]{64}")
WINDOWS_DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
PARTIALS = ".exemplar-*.partial*"  # what `replacing` leaves if it is killed
SHARING_ATTEMPTS, SHARING_PAUSE_SECONDS = 100, 0.02

Value = TypeVar("Value")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Say in the user's words that a disk is full or a folder is read-only."""
    try:
        yield
    except OSError as error:
        raise ExemplarError(f"{path} could not be written: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path, *, durable: bool = True, via: Path | None = None) -> Iterator[Path]:
    """A path to write to, which becomes `path` only once it is whole. It lies beside it, or in the folder `via`."""
    partial = (via or path.parent) / f".exemplar-{os.urandom(8).hex()}.partial"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            if durable:
                with partial.open("r+b") as stream:
                    os.fsync(stream.fileno())
            patiently(lambda: partial.replace(path))
        finally:
            if partial.exists():
                partial.unlink()


def sweep(paths: Iterable[Path], seconds: float) -> None:
    """Remove those that have not changed for so long. A killed process left them behind."""
    for path in paths:
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > seconds:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def patiently(action: Callable[[], Value]) -> Value:
    """Windows refuses to replace a file while it is being read, and to open one while it is being replaced."""
    for _ in range(SHARING_ATTEMPTS):
        try:
            return action()
        except PermissionError:
            time.sleep(SHARING_PAUSE_SECONDS)
    return action()


def safe_name(name: str) -> str:
    """Users' text as one file name on any system."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[-200:].decode(errors="ignore").strip(". ") or "_"
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name


def cite(files: Mapping[str, File]) -> dict[str, CitedFile]:
    """Files as records name them."""
    return {role: {"name": file.name, "sha256": file.sha256} for role, file in files.items()}


class Originals:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sha256: str) -> Path:
        if not SHA256.fullmatch(sha256):
            raise ExemplarError(f"'{sha256}' is not the hash of a stored file; run `exemplar check`")
        return self.folder / sha256[:2] / sha256

    def file(self, cited: Mapping[str, Any]) -> File:
        return File(cited["name"], self.path(cited["sha256"]), cited["sha256"])

    def files(self, cited: Mapping[str, CitedFile]) -> dict[str, File]:
        return {role: self.file(each) for role, each in cited.items()}

    def keep(self, file: File) -> str:
        if not self.is_sound(file.sha256):
            with replacing(self.path(file.sha256)) as partial:
                shutil.copyfile(file.path, partial)
                if File("", partial).sha256 != file.sha256:
                    raise InputError("the file changed after it was read; try again", file.name)
        return file.sha256

    def keep_bytes(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        with replacing(self.path(sha256)) as partial:
            partial.write_bytes(content)
        return sha256

    def is_sound(self, sha256: str) -> bool:
        path = self.path(sha256)
        return path.is_file() and File("", path).sha256 == sha256

    def require_sound(self, file: File) -> File:
        if not self.is_sound(file.sha256):
            raise ExemplarError(f"the stored copy of {file.name} is missing or altered; restore it from a backup")
        return file


def register(connection: Connection, hashes: Iterable[str]) -> None:
    """List originals that records now rely on, for `check` and backups."""
    connection.execute("INSERT INTO originals SELECT unnest(?::TEXT[]) EXCEPT FROM originals", [list(hashes)])


def registered(connection: Connection) -> list[str]:
    return [sha256 for (sha256,) in connection.execute("FROM originals ORDER BY 1").fetchall()]
