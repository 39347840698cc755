"""Numbered SQL files that bring a home up to this release's format."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from exemplar.errors import ExemplarError
from exemplar.resources import ROOT
from exemplar.store.database import Connection, Database

FOLDER = ROOT / "db"


def scripts() -> list[Path]:
    return sorted(FOLDER.glob("[0-9][0-9][0-9]_*.sql"))


def stored_format(connection: Connection, catalog: str = "") -> int:
    """The format of a database, 0 for an empty one. One from a newer release is refused."""
    try:
        version: int = connection.execute(f"SELECT max(version) FROM {catalog}migrations").fetchall()[0][0]
    except duckdb.CatalogException:
        return 0
    if version > len(scripts()):
        raise ExemplarError(
            f"this data was stored by a newer Exemplar (format {version}; this one reads up to {len(scripts())}). "
            "It has not been touched; upgrade Exemplar to open it"
        )
    return version


def migrate(database: Database, back_up: Callable[[int], object]) -> None:
    """Apply what is missing, each script with its record in one transaction, after a backup of what was there."""
    with database.connect() as connection:
        version = stored_format(connection)
        missing = scripts()[version:]
        if version and missing:
            back_up(version)
        for number, script in enumerate(missing, version + 1):
            with database.transaction():
                connection.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL)")
                connection.execute(script.read_text(encoding="utf-8"))
                connection.execute("INSERT INTO migrations VALUES (?)", [number])
