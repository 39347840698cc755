"""Features, stored by extractor and content, so that no reading is described twice."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import polars as pl
import safetensors.numpy

from exemplar.records import Features
from exemplar.store.database import Connection, given

POINTS = {"content": pl.String, "rank": pl.Int32, "x": pl.Float64, "y": pl.Float64}


def pack(features: Features) -> bytes:
    return safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in features.items()})


def unpack(packed: bytes) -> Features:
    return safetensors.numpy.load(packed)


class Staging:
    """Features on their way in, held on disk so that memory stays flat and the transaction short."""

    def __init__(self, folder: Path, extractor: str) -> None:
        self.folder, self.extractor = folder, extractor
        self._files: list[Path] = []
        self._points = [pl.DataFrame(schema=POINTS)]

    def add(self, features: Mapping[str, Features]) -> None:
        """Take the features of some readings, by content."""
        if features:
            self._files.append(self.folder / f"features-{len(self._files)}.arrow")
            frame = pl.DataFrame({"content": list(features), "arrays": [pack(each) for each in features.values()]})
            self._files[-1].write_bytes(frame.write_ipc(None).getbuffer())
            self._points.append(point_rows(features))

    @property
    def points(self) -> pl.DataFrame:
        return pl.concat(self._points)

    def commit(self, connection: Connection) -> None:
        for path in self._files:
            with given(connection, pl.read_ipc(path.read_bytes())):
                connection.execute(
                    """INSERT INTO features SELECT $1, content, arrays FROM given
                    WHERE content NOT IN (
                        SELECT content FROM features SEMI JOIN given USING (content) WHERE extractor = $1)""",
                    [self.extractor],
                )


def point_rows(features: Mapping[str, Features]) -> pl.DataFrame:
    sets = {content: each["points"] for content, each in features.items() if "points" in each}
    if not sets:
        return pl.DataFrame(schema=POINTS)
    counts = np.array([len(points) for points in sets.values()])
    owner = np.repeat(np.arange(len(sets)), counts)
    x, y = np.concatenate(list(sets.values())).T
    rank = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner] + 1
    return pl.DataFrame({"content": pl.Series(list(sets)).gather(owner), "rank": rank, "x": x, "y": y}, POINTS)


def fetch(connection: Connection, extractor: str, contents: Iterable[str]) -> list[tuple[str, bytes]]:
    """Content and packed features, of those that are stored."""
    with given(connection, pl.DataFrame({"content": list(contents)}, {"content": pl.String})):
        # Finding the rows first keeps DuckDB from reading every stored array.
        return connection.execute(
            """SELECT content, arrays FROM features
            WHERE rowid IN (SELECT features.rowid FROM features SEMI JOIN given USING (content) WHERE extractor = ?)""",
            [extractor],
        ).fetchall()
