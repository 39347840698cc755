"""The references of a collection. A change ends a row and writes its successor."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from exemplar.records import File, Measurement, Source
from exemplar.store.collections import AT_REVISION, Collection, to_json
from exemplar.store.database import Connection, given
from exemplar.store.files import Originals, cite

if TYPE_CHECKING:
    import polars as pl

FIELDS = "id, label, item, part, content, files, columns"
Row = tuple[Any, ...]


def select(
    connection: Connection,
    collection: Collection,
    *,
    labels: Iterable[str] | None = None,
    ids: Iterable[int] | None = None,
    retired: bool | None = False,
) -> list[Row]:
    """Rows for `decode`, which is slow enough to run after the connection is closed."""
    where, values = AT_REVISION, list[object]((collection.id, collection.revision))
    for column, chosen, form in (("label", labels, "TEXT"), ("id", ids, "BIGINT")):
        if chosen is not None:
            values.append(list(chosen))
            where += f" AND {column} IN (SELECT unnest(${len(values)}::{form}[]))"
    if retired is not None:
        where += f" AND retired = {retired}"
    return connection.execute(f"SELECT {FIELDS} FROM measurements WHERE {where} ORDER BY id", values).fetchall()


def page(
    connection: Connection, collection: Collection, search: str, retired: bool, offset: int, limit: int
) -> tuple[list[Row], int]:
    chosen = f"FROM measurements WHERE {AT_REVISION} AND retired = $3"
    values: list[object] = [collection.id, collection.revision, retired]
    if search:
        chosen += " AND contains(lower(item || ' ' || columns), lower($4))"
        values.append(search)
    rows = connection.execute(f"SELECT {FIELDS} {chosen} ORDER BY id LIMIT {limit:d} OFFSET {offset:d}", values)
    return rows.fetchall(), connection.execute(f"SELECT count(*) {chosen}", values).fetchall()[0][0]


def decode(rows: Iterable[Row], originals: Originals, sources: Mapping[str, Source] | None = None) -> list[Measurement]:
    """Measurements without their features; with their sources' columns, if those are given."""
    import msgspec

    shared: dict[str, Mapping[str, File]] = {}  # a table's rows all cite one file
    loads = msgspec.json.Decoder().decode
    return [
        Measurement(
            item,
            shared.get(files) or shared.setdefault(files, originals.files(loads(files))),
            {**sources[label].columns, **loads(columns)} if sources else loads(columns),
            {},
            part,
            id,
            content,
        )
        for id, label, item, part, content, files, columns in rows
    ]


def encode(measurements: Sequence[Measurement], *, without: Container[str] = ()) -> "pl.DataFrame":
    """Rows to store, `without` the columns that are kept with their sources."""
    import msgspec
    import polars as pl

    cited = {id(each.files): each.files for each in measurements}
    files = {key: to_json(cite(each)) for key, each in cited.items()}
    columns = ({k: v for k, v in each.columns.items() if k not in without} for each in measurements)
    return pl.DataFrame(
        [
            pl.Series("id", [each.id for each in measurements], pl.Int64),
            pl.Series("label", [each.label for each in measurements], pl.String),
            pl.Series("specimen", [each.specimen for each in measurements], pl.String),
            pl.Series("item", [each.item for each in measurements], pl.String),
            pl.Series("part", [each.part for each in measurements], pl.Int32),
            pl.Series("content", [each.content for each in measurements], pl.String),
            pl.Series("files", [files[id(each.files)] for each in measurements], pl.String),
            pl.Series("columns", list(map(msgspec.json.encode, columns)), pl.Binary).cast(pl.String),
        ]
    )


def insert(connection: Connection, made: Collection, chunks: Iterable["pl.DataFrame"]) -> None:
    """Store new references. Ids count from 1 in each collection, in the order given."""
    from exemplar.store import bulk

    last = connection.execute(
        "SELECT coalesce(max(id), 0) FROM measurements WHERE collection = ?", [made.id]
    ).fetchall()[0][0]

    def numbered(last: int) -> Iterator["pl.DataFrame"]:
        for rows in chunks:
            yield rows.drop("id").with_row_index("id", offset=last + 1)
            last += len(rows)

    statement = "INSERT INTO measurements SELECT ?, ?, NULL, id, false, * EXCLUDE (id) FROM given"
    bulk.insert(connection, statement, [made.id, made.revision], numbered(last))


def revise(connection: Connection, made: Collection, rows: "pl.DataFrame", *, retired: bool | None = None) -> None:
    """Replace stored references, by id. Each stays retired or in use unless `retired` says otherwise."""
    with given(connection, rows):
        connection.execute(
            """UPDATE measurements SET until = $2
            WHERE collection = $1 AND until IS NULL AND id IN (SELECT id FROM given)""",
            [made.id, made.revision],
        )
        connection.execute(
            """INSERT INTO measurements
            WITH old AS (SELECT id, retired FROM measurements WHERE collection = $1 AND until = $2)
            SELECT $1, $2, NULL, id, coalesce($3::BOOLEAN, old.retired), given.* EXCLUDE (id)
            FROM given JOIN old USING (id) ORDER BY id""",
            [made.id, made.revision, retired],
        )


def holders(connection: Connection, collection: Collection, contents: "pl.DataFrame") -> "pl.DataFrame":
    """Content, specimen and label of each reference, past or present, that is one of these readings."""
    import polars as pl

    found = """SELECT DISTINCT content, specimen, label FROM measurements SEMI JOIN given USING (content)
        WHERE collection = ?"""
    with given(connection, contents):
        return pl.DataFrame(connection.sql(found, params=[collection.id]))


def changed_since(connection: Connection, collection: Collection, ids: Iterable[int], seen: int) -> int:
    """The latest revision after `seen` that changed one of these references; 0 if none did."""
    return connection.execute(
        """SELECT coalesce(max(since), 0) FROM measurements
        WHERE collection = ? AND since > ? AND id IN (SELECT unnest(?::BIGINT[]))""",
        [collection.id, seen, list(ids)],
    ).fetchall()[0][0]


def versions(connection: Connection, collection: Collection, id: int) -> list[dict[str, Any]]:
    """Every state that a reference has had, oldest first."""
    rows = connection.execute(
        """SELECT since, time, actor, action, retired, columns FROM measurements
        JOIN audit ON audit.collection = measurements.collection AND revision = since
        WHERE measurements.collection = ? AND id = ? ORDER BY since""",
        [collection.id, id],
    ).fetchall()
    names = ("revision", "time", "actor", "action", "retired")
    return [{**json.loads(row[-1]), **dict(zip(names, row, strict=False))} for row in rows]
