"""The index of 2-D points behind look-ups."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.tasks.lookup import Nearest
from exemplar.store.collections import AT_REVISION, Collection
from exemplar.store.database import Connection, Database, given
from exemplar.store.grid import Grid, Points, nearest

if TYPE_CHECKING:
    from exemplar.store.staging import Staging

SLACK = 1e-9  # a point exactly on the radius is inside it, whatever rounding did
MOST_HELD = 3_000_000  # readings whose points are held in memory, at about 270 bytes each
COLLECTIONS_HELD = 3


def index(connection: Connection, collection: Collection, staging: "Staging", *, since: int) -> None:
    """Bring the index up to date for references changed from revision `since` on, given their features."""
    import polars as pl

    from exemplar.store.bulk import insert

    changed = "FROM measurements WHERE collection = $1 AND since >= $2 AND until IS NULL"
    values, found = [collection.id, since], []
    connection.execute(f"DELETE FROM points WHERE collection = $1 AND measurement IN (SELECT id {changed})", values)
    for contents in staging.contents() if staging.has_points else ():
        with given(connection, contents):
            owners = f"SELECT reading, id, label FROM given JOIN (SELECT * {changed} AND NOT retired) USING (content)"
            found.append(pl.DataFrame(connection.sql(owners, params=values)).cast({"label": pl.Categorical}))
    if found:
        bands = staging.point_bands(pl.concat(found).unique("id"))  # a reading may have been staged twice
        insert(connection, "INSERT INTO points SELECT ?, id, label, rank, x, y FROM given", [collection.id], bands)


def mark_indexed(connection: Connection, collection: Collection, extractor: str) -> None:
    connection.execute("UPDATE collections SET indexed = ? WHERE id = ?", [extractor, collection.id])


class StoredPoints:
    """A `PointIndex` over a collection's current references."""

    def __init__(self, database: Database, collection: Collection) -> None:
        self.database, self.collection = database, collection
        self._visits = 0
        self._grid: Grid | None = None
        self._columns: dict[str, NDArray[np.object_]] = {}
        self._samples: dict[int, list[tuple[str, int, float, float]]] = {}

    @property
    def is_held(self) -> bool:
        return self._grid is not None

    def count_visit(self) -> bool:
        """Whether to hold the points now. A command makes one look-up; a second means that more will follow."""
        self._visits += 1
        return self._visits > 1 and 0 < self.collection.measurements <= MOST_HELD

    def hold(self, points: Points) -> None:
        self._grid = Grid(points)

    def near(self, centres: Sequence[tuple[float, float]], radius: float, rank: int | None = None) -> Nearest:
        reach = float(radius) + SLACK
        if self._grid:
            around = [self._grid.around(x, y, reach) for x, y in centres]
        else:
            around = [self.fetch(_boxes(centres, reach))] * len(centres)
        return nearest(around, centres, reach, rank, len(self.source_column("label")))

    def source_column(self, name: str) -> NDArray[np.object_]:
        if name not in self._columns:
            with self.database.connect() as connection:
                values = connection.execute(
                    f"""SELECT list(if($3 = 'label', label, columns->>$3) ORDER BY label)
                    FROM sources WHERE {AT_REVISION}""",
                    [self.collection.id, self.collection.revision, name],
                ).fetchall()[0][0]
            self._columns[name] = np.array(values or [], dtype=object)
        return self._columns[name]

    def source_count(self) -> int:
        return self.collection.sources

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        if limit not in self._samples:
            every = self.collection.measurements * 10 // limit + 1  # whole readings, of about ten points each
            with self.database.connect() as connection:
                self._samples[limit] = connection.execute(
                    """SELECT label, rank, x, y FROM points WHERE collection = ? AND hash(measurement) % ? = 0
                    ORDER BY measurement, rank LIMIT ?""",
                    [self.collection.id, every, limit],
                ).fetchall()
        return self._samples[limit]

    def fetch(self, where: str = "true") -> Points:
        with self.database.connect() as connection:
            found = connection.execute(
                f"""WITH listed AS (
                    SELECT label, (row_number() OVER (ORDER BY label) - 1)::INTEGER AS source FROM sources
                    WHERE collection = {self.collection.id} AND until IS NULL)
                SELECT source, rank::SMALLINT, x, y FROM points JOIN listed USING (label)
                WHERE collection = {self.collection.id} AND ({where})"""
            ).fetchnumpy()
        return Points(*map(np.asarray, found.values()))


_recent: dict[tuple[Database, int], StoredPoints] = {}  # the last used is last
_recent_turn = threading.Lock()


def points_of(database: Database, collection: Collection) -> StoredPoints:
    """One object for all of a process's look-ups in a collection, until that changes."""
    with _recent_turn:
        found = _recent.pop(key := (database, collection.id), None)
        _recent[key] = found if found and found.collection == collection else StoredPoints(database, collection)
        if len(_recent) > COLLECTIONS_HELD:
            del _recent[next(iter(_recent))]
        return _recent[key]


def _boxes(centres: Sequence[tuple[float, float]], reach: float) -> str:
    """Numbers are written in, not bound: DuckDB then skips blocks by their ranges."""

    def between(axis: str, *values: float) -> str:
        return f"{axis} BETWEEN {min(values) - reach:.17e} AND {max(values) + reach:.17e}"

    boxes = " OR ".join(f"{between('x', x)} AND {between('y', y)}" for x, y in centres)
    return f"{between('y', *(y for _, y in centres))} AND ({boxes})"
