"""Short visits to the database, which only one process may have open at a time."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from exemplar.errors import BusyError, ExemplarError

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection

WAIT_SECONDS = 60.0
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
    "python_enable_replacements": False,
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.RLock()  # threads take turns: a shared connection gives wrong answers
        self._connection: Connection | None = None
        self._after_commit: list[Callable[[], None]] = []
        self.memo: dict[Any, Any] = {}  # what was read, until the connection closes or writes; use it while connected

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
                    self.memo.clear()
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise ExemplarError(
                f"the database could not be read or written, so nothing was changed: {error}"
            ) from error
        finally:
            self._turn.release()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connect() as connection:
            self._after_commit = []
            connection.begin()
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            finally:
                self.memo.clear()
            connection.commit()
            for action in self._after_commit:
                action()

    def after_commit(self, action: Callable[[], None]) -> None:
        self._after_commit.append(action)

    def _open(self, deadline: float) -> Connection:
        while True:
            try:
                return duckdb.connect(self.path, config=CONFIG)
            except duckdb.IOException as error:
                if not any(words in str(error) for words in ("set lock", "already open", "another process")):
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


def _busy() -> BusyError:
    return BusyError(
        f"other work has held the database for {WAIT_SECONDS:g} seconds; nothing was changed, so try again"
    )
