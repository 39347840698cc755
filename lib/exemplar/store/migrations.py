"""Numbered SQL files that bring a home up to this release's format."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb

from exemplar.errors import ExemplarError
from exemplar.resources import ROOT
from exemplar.store.database import DATABASE, Connection, Database

FOLDER = ROOT / "db"


def scripts() -> list[Path]:
    return sorted(FOLDER.glob("[0-9][0-9][0-9]_*.sql"))


def stored_format(connection: Connection) -> int:
    """0 for an empty database."""
    try:
        return connection.execute("SELECT max(version) FROM migrations").fetchall()[0][0]
    except duckdb.CatalogException:
        return 0


def current_format() -> int:
    return len(scripts())


def migrate(database: Database, back_up: Callable[[str], object] | None = None) -> None:
    """Apply the missing scripts with their records in one transaction, after a backup of what was there."""
    with database.connect() as connection:
        version = stored_format(connection)
        if version > current_format():
            raise ExemplarError(
                f"this data was stored by a newer Exemplar (format {version}; this one reads up to "
                f"{current_format()}). It has not been touched; upgrade Exemplar to open it"
            )
        if not (missing := scripts()[version:]):
            return
        if not database.writable:
            _upgrade_a_copy(database)
            return
        if back_up and version:
            back_up(f"format-{version}")
        with database.transaction():
            connection.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL)")
            for number, script in enumerate(missing, version + 1):
                connection.execute(script.read_text(encoding="utf-8"))
                connection.execute("INSERT INTO migrations VALUES (?)", [number])


def _upgrade_a_copy(database: Database) -> None:
    """A home on read-only media stays as it is, and this process reads the copy."""
    folder = Path(tempfile.mkdtemp(prefix="exemplar-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Database(folder / DATABASE)
    database.copy_to(copy.path)
    migrate(copy)
    database.stand_in = copy.path
