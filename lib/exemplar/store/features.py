"""Features, stored by extractor and content, so that no reading is described twice."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import safetensors.numpy

from exemplar.records import Features
from exemplar.store.database import Connection

Layout = tuple[tuple[str, np.dtype[Any], tuple[int, ...]], ...]  # the name, type and shape of each array


def pack(readings: Sequence[Features]) -> list[bytes]:
    """Each as safetensors. The readings of a table share one header, which is made once."""
    packed = []
    for features in readings:
        header, order = _header(tuple([(name, array.dtype, array.shape) for name, array in features.items()]))
        packed.append(b"".join([header, *[features[name].tobytes() for name in order]]))
    return packed


@lru_cache(maxsize=64)
def _header(layout: Layout) -> tuple[bytes, list[str]]:
    """What safetensors writes before such arrays, and the order in which it writes them."""
    packed = safetensors.numpy.save({name: np.zeros(shape, dtype) for name, dtype, shape in layout})
    header = packed[: _header_size(packed)]
    return header, _stored_order(header)


def _header_size(packed: bytes) -> int:
    return 8 + int.from_bytes(packed[:8], "little")


def _stored_order(header: bytes) -> list[str]:
    entries = json.loads(header[8:])
    return sorted(entries, key=lambda name: entries[name]["data_offsets"])


def unpack(stored: Sequence[tuple[str, bytes]]) -> dict[str, Features]:
    """By content. Readings with one header are decoded together, and get views of one array."""
    groups: dict[bytes, dict[str, bytes]] = {}
    for content, packed in stored:
        groups.setdefault(packed[: _header_size(packed)], {})[content] = packed
    found: dict[str, Features] = {}
    for header, group in groups.items():
        model = safetensors.numpy.load(next(iter(group.values())))
        if len(group) == 1 or not all(each.size and each.ndim for each in model.values()):
            found |= {content: safetensors.numpy.load(packed) for content, packed in group.items()}
            continue
        names = _stored_order(header)
        fields = [("", f"V{len(header)}"), *((name, model[name].dtype, model[name].shape) for name in names)]
        records = np.frombuffer(b"".join(group.values()), fields)
        arrays = zip(*(np.array(records[name]) for name in names), strict=True)
        found |= zip(group, (dict(zip(names, each, strict=True)) for each in arrays), strict=True)
    return found


def fetch(connection: Connection, extractor: str, contents: Iterable[str]) -> list[tuple[str, bytes]]:
    """Content and packed features, of those that are stored."""
    # Finding the rows first keeps DuckDB from reading every stored array. One text binds far faster than a long list.
    return connection.execute(
        """SELECT content, arrays FROM features WHERE rowid IN (
            SELECT rowid FROM features WHERE extractor = ? AND content IN (SELECT unnest(string_split(?, ' '))))""",
        [extractor, " ".join(contents)],
    ).fetchall()


def fetch_every(connection: Connection, contents: Collection[str]) -> list[list[tuple[str, bytes]]]:
    """As `fetch`, for each extractor that has stored anything."""
    extractors = connection.execute("SELECT DISTINCT extractor FROM features ORDER BY 1").fetchall()
    return [fetch(connection, extractor, contents) for (extractor,) in extractors]
