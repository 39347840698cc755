"""Features on their way in, held on disk so that memory stays flat and the transaction short."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exemplar.records import Features
from exemplar.store import bulk
from exemplar.store.database import Connection, given
from exemplar.store.features import pack
from exemplar.store.files import writing

# A staged point. `reading` counts the readings in the order of their staging.
POINT = np.dtype([("reading", "u4"), ("rank", "i4"), ("x", "f8"), ("y", "f8")])
BAND_POINTS = 100_000  # in memory at once
STRIPS = 64  # points are written in strips of x, each sorted by y
INCOMPRESSIBLE_BYTES = 4096  # of one reading; DuckDB would spend most of an import on saving a third of the space


class Staging:
    def __init__(self, folder: Path, extractor: str) -> None:
        self.folder, self.extractor = folder, extractor
        self._features: list[Path] = []
        self._points: list[Path] = []
        self._readings = 0
        self.largest = 0  # bytes, of one reading

    def add(self, features: Mapping[str, Features]) -> None:
        """Take the features of some readings, by content."""
        if not features:
            return
        arrays = pl.Series(pack(list(features.values())), dtype=pl.Binary)
        self.largest = max(self.largest, int(arrays.bin.size().to_numpy().max()))
        frame = pl.DataFrame({"content": list(features), "arrays": arrays}).with_row_index("reading", self._readings)
        self._features.append(path := self.folder / f"features-{len(self._features)}.arrow")
        with writing(path):
            path.write_bytes(frame.write_ipc(None).getbuffer())
            path.with_suffix(".contents").write_bytes(frame.drop("arrays").write_ipc(None).getbuffer())
            if len(points := _points_by_x(list(features.values()), self._readings)):
                self._points.append(path.with_suffix(".points"))
                self._points[-1].write_bytes(points.tobytes())
        self._readings += len(features)

    def commit(self, connection: Connection) -> None:
        """Store those that are not stored yet."""
        hashes, stored = [np.empty(0, "u8")], []
        for contents in self.contents():
            hashes.append(contents["content"].hash().to_numpy())
            with given(connection, contents):
                known = "SELECT reading FROM given SEMI JOIN (FROM features WHERE extractor = ?) USING (content)"
                stored.append(connection.execute(known, [self.extractor]).fetchnumpy()["reading"])
        # Were two contents to share a hash, the second one's features would merely be computed again when needed.
        wanted = pl.Series(np.concatenate(hashes)).is_first_distinct().to_numpy(writable=True)
        for readings in stored:
            wanted[readings] = False
        if self.largest > INCOMPRESSIBLE_BYTES:
            connection.execute("SET force_compression = 'uncompressed'")
        fresh = (chunk.filter(wanted[chunk["reading"].to_numpy()]) for chunk in bulk.chunks(self._features))
        bulk.insert(connection, "INSERT INTO features SELECT ?, content, arrays FROM given", [self.extractor], fresh)

    def contents(self) -> Iterator[pl.DataFrame]:
        """The `reading` and `content` of those staged."""
        return bulk.chunks([path.with_suffix(".contents") for path in self._features])

    @property
    def has_points(self) -> bool:
        return bool(self._points)

    def point_bands(self, owners: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """The points in the order of the index, a few strips at a time, joined to `owners` by its column `reading`."""
        owners = owners.sort("reading")
        counts = np.bincount(owners["reading"].to_numpy(), minlength=self._readings)
        firsts = np.cumsum(counts) - counts
        ends = np.array([_mapped(path)["x"][[0, -1]] for path in self._points])
        edges = np.linspace(ends.min(), ends.max(), STRIPS + 1)
        edges[-1] = np.inf
        starts = np.array([np.searchsorted(_mapped(path)["x"], edges) for path in self._points])
        bands = starts.sum(axis=0) // BAND_POINTS
        for low, high in pairwise([0, *np.flatnonzero(np.diff(bands[:-1])) + 1, STRIPS]):
            spans = zip(self._points, starts[:, low], starts[:, high], strict=True)
            points = np.concatenate(
                [np.fromfile(path, POINT, b - a, offset=a * POINT.itemsize) for path, a, b in spans]
            )
            y, strip = points["y"], np.searchsorted(edges[low:high], points["x"], "right")
            order = np.argsort(strip + np.arctan(y) / 4)  # by strip, then by y, in one quick sort
            points = points.take(order)
            copies, first = counts[points["reading"]], firsts[points["reading"]]
            point = np.repeat(np.arange(len(points)), copies)
            owner = np.arange(len(point)) + (first + copies - np.cumsum(copies))[point]
            yield owners[owner].with_columns(pl.Series(name, points[name][point]) for name in ("rank", "x", "y"))


def _mapped(path: Path) -> NDArray[np.void]:
    return np.memmap(path, POINT, "r")


def _points_by_x(features: Sequence[Features], first: int) -> NDArray[np.void]:
    sets = {index: each["points"] for index, each in enumerate(features, first) if "points" in each}
    counts = np.array([len(each) for each in sets.values()], int)
    points = np.empty(counts.sum(), POINT)
    if len(points):
        x, y = np.concatenate(list(sets.values())).T
        order, owner = np.argsort(x), np.repeat(np.arange(len(sets)), counts)
        points["x"], points["y"], points["reading"] = x[order], y[order], np.array(list(sets))[owner[order]]
        points["rank"] = order - (np.cumsum(counts) - counts)[owner[order]] + 1
    return points
