"""The index of 2-D points behind look-ups."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.base import Nearest
from exemplar.store.collections import Collection
from exemplar.store.database import Connection, Database, given
from exemplar.store.grid import Grid, Points, nearest

if TYPE_CHECKING:
    import polars as pl

SLACK = 1e-9  # a point exactly on the radius is inside it, whatever rounding did
MOST_HELD = 3_000_000  # readings whose points a burst holds in memory, at about 270 bytes each
STRIPS = 64  # points are written in strips of x, each sorted by y


def index(connection: Connection, collection: Collection, points: "pl.DataFrame", *, since: int) -> None:
    """Bring the index up to date for references changed from revision `since` on, given their points by content."""
    changed = "FROM measurements WHERE collection = $1 AND since >= $2 AND until IS NULL"
    values = [collection.id, since]
    connection.execute(f"DELETE FROM points WHERE collection = $1 AND measurement IN (SELECT id {changed})", values)
    with given(connection, points):
        connection.execute(
            f"""INSERT INTO points SELECT $1, id, label, rank, x, y
            FROM given JOIN (SELECT id, label, content {changed} AND NOT retired) USING (content)
            ORDER BY floor(x / (SELECT nullif(max(x) - min(x), 0) / {STRIPS} FROM given)), y""",
            values,
        )


def mark_indexed(connection: Connection, collection: Collection, extractor: str) -> None:
    connection.execute("UPDATE collections SET indexed = ? WHERE id = ?", [extractor, collection.id])


class StoredPoints:
    """A `PointIndex` over a collection's current references."""

    def __init__(self, database: Database, collection: Collection) -> None:
        self.database, self.collection = database, collection
        self._grid: Grid | None = None

    def hold(self) -> None:
        """Keep the points in memory, for a burst of look-ups."""
        if self._grid is None and 0 < self.collection.measurements <= MOST_HELD:
            self._grid = Grid(self._fetch("true"))

    def near(self, centres: Sequence[tuple[float, float]], radius: float, rank: int | None = None) -> Nearest:
        reach = float(radius) + SLACK
        if self._grid:
            around = [self._grid.around(x, y, reach) for x, y in centres]
        else:
            around = [self._fetch(_boxes(centres, reach))] * len(centres)
        return nearest(around, centres, reach, rank, len(self.source_column("label")))

    def source_column(self, name: str) -> NDArray[np.object_]:
        return _source_column(self.database, self.collection.id, self.collection.stamp, name)

    def source_count(self) -> int:
        return self.collection.sources

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        return _sample(self.database, self.collection.id, self.collection.stamp, self.collection.measurements, limit)

    def _fetch(self, where: str) -> Points:
        with self.database.connect() as connection:
            found = connection.execute(
                f"""WITH listed AS (
                    SELECT label, (row_number() OVER (ORDER BY label) - 1)::INTEGER AS source FROM sources
                    WHERE collection = {self.collection.id} AND until IS NULL)
                SELECT source, rank::SMALLINT, x, y FROM points JOIN listed USING (label)
                WHERE collection = {self.collection.id} AND ({where})"""
            ).fetchnumpy()
        return Points(*map(np.asarray, found.values()))


def _boxes(centres: Sequence[tuple[float, float]], reach: float) -> str:
    """Numbers are written in, not bound: DuckDB then skips blocks by their ranges."""

    def between(axis: str, *values: float) -> str:
        return f"{axis} BETWEEN {min(values) - reach:.17e} AND {max(values) + reach:.17e}"

    boxes = " OR ".join(f"{between('x', x)} AND {between('y', y)}" for x, y in centres)
    return f"{between('y', *(y for _, y in centres))} AND ({boxes})"


# A look-up is repeated at every key press, and these change only with the collection's stamp.
@lru_cache(maxsize=24)
def _source_column(database: Database, collection: int, stamp: str, name: str) -> NDArray[np.object_]:
    with database.connect() as connection:
        values = connection.execute(
            """SELECT list(if($2 = 'label', label, columns->>$2) ORDER BY label) FROM sources
            WHERE collection = $1 AND until IS NULL""",
            [collection, name],
        ).fetchall()[0][0]
    return np.array(values or [], dtype=object)


@lru_cache(maxsize=8)
def _sample(
    database: Database, collection: int, stamp: str, readings: int, limit: int
) -> list[tuple[str, int, float, float]]:
    every = readings * 10 // limit + 1  # whole readings, of about ten points each
    with database.connect() as connection:
        return connection.execute(
            """SELECT label, rank, x, y FROM points WHERE collection = ? AND hash(measurement) % ? = 0
            ORDER BY measurement, rank LIMIT ?""",
            [collection, every, limit],
        ).fetchall()
