"""Writing more rows than should be in memory at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from exemplar.store.database import Connection

CHUNK_BYTES = 4_000_000
FRUGAL_FROM = 30_000  # rows
FRUGAL_BYTES = 64_000_000
VECTOR_ROWS = 2048  # DuckDB works on so many at a time, and needs room for several such vectors


def chunks(paths: Sequence[Path]) -> Iterator[pl.DataFrame]:
    """The frames in these Arrow files, joined until each has about CHUNK_BYTES."""
    held: list[bytes] = []
    for path in paths:
        held.append(path.read_bytes())
        if sum(map(len, held)) >= CHUNK_BYTES or path == paths[-1]:
            yield pl.concat(map(pl.read_ipc, held))
            held = []


def insert(connection: Connection, statement: str, values: Sequence[object], frames: Iterable[pl.DataFrame]) -> None:
    """Run a statement that reads the frames, in order, as the table `given`. They may not use the connection.

    It is one statement, since DuckDB writes full row groups to disk only within one; between many it holds them all.
    """
    import pyarrow as pa

    tables = (frame.to_arrow() for frame in frames)
    if (first := next(tables, None)) is None:
        return
    batches = (batch for table in chain([first], tables) for batch in table.to_batches())
    connection.register("given", _Stream(pa.RecordBatchReader.from_batches(first.schema, batches)))
    try:
        connection.execute(statement, values)
    finally:
        connection.unregister("given")


class _Stream:
    """Hides the reader's class. DuckDB would put a scanner around it, which reads ahead without limit."""

    def __init__(self, reader: Any) -> None:
        self.__arrow_c_stream__, self.__arrow_c_schema__ = reader.__arrow_c_stream__, reader.schema.__arrow_c_schema__


@contextmanager
def frugal(connection: Connection, rows: int, row_bytes: int) -> Iterator[None]:
    """While many rows are written, DuckDB keeps to a small memory and spills the rest of the transaction to disk."""
    if rows < FRUGAL_FROM:
        yield
        return
    limit = FRUGAL_BYTES + 8 * VECTOR_ROWS * row_bytes
    # Without vacuuming, the checkpoint leaves the new row groups as they are, and does not compress them all again.
    settings = {"threads": 2, "write_buffer_row_group_count": 1, "max_vacuum_tasks": 0, "memory_limit": f"'{limit}B'"}
    connection.execute(";".join(f"SET {name} = {value}" for name, value in settings.items()))
    yield  # after an error the transaction takes no statement, and the settings end with the connection
    connection.execute("RESET memory_limit")
