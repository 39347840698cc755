"""The index of 2-D points behind look-ups."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from exemplar.kinds.base import Hit
from exemplar.records import Source
from exemplar.store.collections import Collection
from exemplar.store.database import Connection, Database, given

if TYPE_CHECKING:
    import polars as pl

SLACK = 1e-9  # a point exactly on the radius is inside it, whatever rounding did
TIE = 1e-13  # of equally near points, the strongest is reported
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

    def near(self, centres: Sequence[tuple[float, float]], radius: float, rank: int | None = None) -> list[Hit]:
        reach = float(radius) + SLACK
        ranked = "" if rank is None else f"AND rank = {int(rank)}"
        # Numbers are written in, not bound: DuckDB then skips blocks by their ranges.
        boxes = [
            f"""SELECT {number} AS centre, label, rank, x, y,
                sqrt((x - {x:.17e}) * (x - {x:.17e}) + (y - {y:.17e}) * (y - {y:.17e})) AS distance,
                distance + rank * {TIE} AS nearness
            FROM points WHERE collection = {self.collection.id} {ranked}
                AND x BETWEEN {x - reach:.17e} AND {x + reach:.17e}
                AND y BETWEEN {y - reach:.17e} AND {y + reach:.17e}"""
            for number, (x, y) in enumerate(centres)
        ]
        if not boxes:
            return []
        with self.database.connect() as connection:
            rows = connection.execute(
                f"""SELECT centre, label, min(distance),
                    arg_min(x, nearness), arg_min(y, nearness), arg_min(rank, nearness), count(*)
                FROM ({" UNION ALL ".join(boxes)}) WHERE distance <= {reach:.17e}
                GROUP BY centre, label ORDER BY 3, 1"""
            ).fetchall()
        return list(map(Hit._make, rows))

    def sources(self, labels: Iterable[str]) -> Mapping[str, Source]:
        columns = _source_columns(self.database, self.collection.id, self.collection.stamp)
        return {label: _source(label, columns.get(label, "{}")) for label in labels}

    def source_count(self) -> int:
        return self.collection.sources

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        return _sample(self.database, self.collection.id, self.collection.stamp, self.collection.measurements, limit)


# A look-up is repeated at every key press, and these change only with the collection's stamp.
@lru_cache(maxsize=8)
def _source_columns(database: Database, collection: int, stamp: str) -> dict[str, str]:
    with database.connect() as connection:
        current = "SELECT label, columns FROM sources WHERE collection = ? AND until IS NULL"
        return dict(connection.execute(current, [collection]).fetchall())


@lru_cache(maxsize=100_000)
def _source(label: str, columns: str) -> Source:
    return Source(label, json.loads(columns))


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
