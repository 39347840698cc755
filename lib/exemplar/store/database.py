"""Short visits to the database, which only one process may have open at a time."""

import errno
import os
import random
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from exemplar.errors import BusyError, ExemplarError

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection
Value = TypeVar("Value")

DATABASE, HEAD, ORIGINALS = "exemplar.duckdb", "audit-head.txt", "originals"  # in a home, and in its backup
WAIT_SECONDS = 60.0
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
    "python_enable_replacements": False,
}
# DuckDB tells these causes apart only in the words of its errors.
NO_LOCKS = ("locks are not supported", *map(os.strerror, (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)))
LOCKED = ("set lock", "already open", "another process")
DAMAGED = ("not a valid DuckDB database", "Corrupt database", "Corrupt WAL", "not read enough bytes", "Serialization")


class DamagedError(ExemplarError):
    """A home's database is missing or cannot be read."""

    def __init__(self, home: Path, state: str) -> None:
        super().__init__(
            f"the database of the home {home} is {state}. Bring back a backup with: exemplar restore FILE. "
            "To start afresh instead, move that folder away"
        )


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.head_file = path.with_name(HEAD)  # the latest audit hash, so that cutting entries off the end shows
        self.stand_in: Path | None = None  # an upgraded copy, read in place of a read-only file of an older format
        self.after_commit: Callable[[], None] | None = None  # for the transaction under way
        self._log = path.with_name(f"{path.name}.wal")
        self._turn = threading.RLock()  # threads take turns: a shared connection gives wrong answers
        self._connection: Connection | None = None
        self._writer: int | None = None  # the thread that is in a transaction
        self._cache: dict[Hashable, tuple[object, Any]] = {}

    @property
    def files(self) -> list[Path]:
        """Those that hold its contents, the write-ahead log first."""
        return [path for path in (self._log, self.path) if path.exists()]

    @property
    def writable(self) -> bool:
        return self.stand_in is None and all(os.access(path, os.W_OK) for path in (self.path.parent, *self.files))

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """The connection, closed again when the outermost user leaves. Never compute while holding it."""
        deadline = time.monotonic() + WAIT_SECONDS
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise _busy()
        try:
            if self._connection is not None:
                yield self._connection
                return
            with self._open(deadline) as self._connection:
                try:
                    yield self._connection
                finally:
                    self._connection = None
        except duckdb.Error as error:
            if _says(error, DAMAGED):
                raise DamagedError(self.path.parent, "damaged") from error
            if isinstance(error, duckdb.IOException | duckdb.TransactionException | duckdb.FatalException):
                cause = f"the database could not be read or written, so nothing was changed: {error}"
                raise ExemplarError(cause) from error
            raise
        finally:
            self._turn.release()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing. One inside another is part of it."""
        self.require_writable()
        with self.connect() as connection:
            if self._writer:
                yield connection
                return
            connection.begin()
            self.after_commit, self._writer = None, threading.get_ident()
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            finally:
                self._writer = None
                self._cache.clear()
            connection.commit()
            if self.after_commit:
                self.after_commit()

    def require_writable(self) -> None:
        if not self.writable:
            raise ExemplarError(f"the home {self.path.parent} is read-only, so nothing was changed")

    def cached(self, read: Callable[[Connection], Value]) -> Value:
        """What this module-level function reads, with no visit while nothing has been written by any process."""
        if self._writer == threading.get_ident():
            with self.connect() as connection:
                return read(connection)
        version, held = self._version(), self._cache.get(read)
        if held is None or held[0] != version:
            with self.connect() as connection:
                held = self._cache[read] = version, read(connection)
        return held[1]

    def copy_to(self, path: Path) -> None:
        """Reading the live file from Python would drop its lock."""
        with self.connect() as connection, attached(connection, path, "READ_WRITE"):
            connection.execute("COPY FROM DATABASE exemplar TO other; CHECKPOINT other")

    def _version(self) -> list[object]:
        # The audit head moves with each change. The files' times cover a writer that was killed before it moved it.
        version: list[object] = [self.stand_in]
        with suppress(OSError):
            version.append(self.head_file.read_bytes())
        for path in (self.path, self._log):
            with suppress(OSError):
                status = path.stat()
                version.append((status.st_ino, status.st_mtime_ns, status.st_size))
        return version

    def _open(self, deadline: float) -> Connection:
        home = self.path.parent
        if (self.head_file.exists() or (home / ORIGINALS).exists()) and not self.path.exists():
            raise DamagedError(home, "missing")
        while True:
            try:
                return duckdb.connect(self.stand_in or self.path, read_only=not self.writable, config=CONFIG)
            except duckdb.IOException as error:
                if _says(error, NO_LOCKS):
                    cause = "its file system has no file locks, as on some network shares; move it to a local disk"
                    raise ExemplarError(f"the home {home} cannot be used: {cause}") from error
                if not _says(error, LOCKED):
                    raise
                if time.monotonic() > deadline:
                    raise _busy() from error
                time.sleep(random.uniform(0.002, 0.02))


@cache
def database_at(path: Path) -> Database:
    """One object a file, so that all of a process's threads share its lock."""
    return Database(path)


@contextmanager
def given(connection: Connection, frame: "pl.DataFrame") -> Iterator[None]:
    """Make a frame visible to SQL as the table `given`."""
    connection.register("given", frame)
    try:
        yield
    finally:
        connection.unregister("given")


@contextmanager
def attached(connection: Connection, path: Path, mode: str) -> Iterator[None]:
    """Make a file visible to SQL as the database `other`."""
    quoted = str(path).replace("'", "''")  # ATTACH takes no parameters
    connection.execute(f"ATTACH '{quoted}' AS other ({mode})")
    try:
        yield
    finally:
        connection.execute("DETACH DATABASE IF EXISTS other")


def tables(connection: Connection) -> list[str]:
    listed = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'exemplar'"
    return [f'exemplar."{name}"' for (name,) in connection.execute(listed).fetchall()]


def read_through(connection: Connection) -> None:
    """Read every value, which makes DuckDB test each block against its checksum."""
    for table in tables(connection):
        connection.execute(f"SELECT max(hash(COLUMNS(*))) FROM {table}").fetchall()


def _says(error: Exception, phrases: tuple[str, ...]) -> bool:
    return any(phrase in str(error) for phrase in phrases)


def _busy() -> BusyError:
    return BusyError(
        f"other work has held the database for {WAIT_SECONDS:g} seconds; nothing was changed, so try again"
    )
