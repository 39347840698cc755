"""The index of 2-D points behind look-ups."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from exemplar.kinds.base import Hit
from exemplar.records import Source
from exemplar.store.collections import Collection
from exemplar.store.database import Connection, Database, given

if TYPE_CHECKING:
    import polars as pl

SLACK = 1e-9  # a point exactly on the radius is inside it, whatever rounding did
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
            f"""SELECT {number} AS centre, label, measurement, rank, x, y,
                sqrt((x - {x:.17e}) ** 2 + (y - {y:.17e}) ** 2) AS distance
            FROM points WHERE collection = {self.collection.id} {ranked}
                AND x BETWEEN {x - reach:.17e} AND {x + reach:.17e}
                AND y BETWEEN {y - reach:.17e} AND {y + reach:.17e}"""
            for number, (x, y) in enumerate(centres)
        ]
        if not boxes:
            return []
        with self.database.connect() as connection:
            rows = connection.execute(
                f"""SELECT centre, label, unnest(min((distance, x, y, rank))), count(DISTINCT measurement)
                FROM ({" UNION ALL ".join(boxes)}) WHERE distance <= {reach:.17e}
                GROUP BY centre, label ORDER BY 3, 1, 2"""
            ).fetchall()
        return [Hit(*row) for row in rows]

    def sources(self, labels: Iterable[str]) -> Mapping[str, Source]:
        wanted = set(labels)
        with self.database.connect() as connection:
            rows = connection.execute(
                f"SELECT label, columns FROM sources WHERE collection = {self.collection.id} AND until IS NULL"
            ).fetchall()
        return {label: Source(label, json.loads(columns)) for label, columns in rows if label in wanted}

    def source_count(self) -> int:
        return self.collection.sources

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        every = self.collection.measurements * 10 // limit + 1  # whole readings, of about ten points each
        with self.database.connect() as connection:
            return connection.execute(
                f"""SELECT label, rank, x, y FROM points WHERE collection = {self.collection.id}
                AND ({every} = 1 OR hash(measurement) % {every} = 0) ORDER BY measurement, rank LIMIT {limit:d}"""
            ).fetchall()
