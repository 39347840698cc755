"""A home as one ZIP: a copy of the database, the originals that it cites, and the lab's fonts."""

import shutil
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from exemplar.errors import ExemplarError, InputError
from exemplar.records import File, Progress, quiet
from exemplar.store import audit
from exemplar.store.database import Database
from exemplar.store.files import Originals, registered, replacing
from exemplar.store.migrations import stored_format

DATABASE, ORIGINALS, FONTS, HEAD = "exemplar.duckdb", "originals", "fonts", "audit-head.txt"


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"  # ATTACH takes no parameters


def write_backup(database: Database, target: Path, progress: Progress = quiet, *, strict: bool = True) -> None:
    """Unless `strict`, a damaged original is copied as it is: a home that needs restoring may have some."""
    home = database.path.parent
    originals = Originals(home / ORIGINALS)
    with replacing(target) as partial, TemporaryDirectory(dir=partial.parent) as folder:
        copy = Path(folder) / DATABASE
        with database.connect() as connection:
            # Reading the live file from Python would drop its lock.
            connection.execute(f"ATTACH {_literal(copy)} AS backup")
            try:
                connection.execute("COPY FROM DATABASE exemplar TO backup; CHECKPOINT backup")
                hashes = registered(connection, "backup.")
            finally:
                connection.execute("DETACH DATABASE IF EXISTS backup")
            head = audit.head_file(database).read_bytes() if audit.head_file(database).exists() else b""
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.write(copy, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            if head:
                archive.writestr(HEAD, head)
            for font in sorted(path for path in (home / FONTS).glob("*") if path.is_file()):
                archive.write(font, f"{FONTS}/{font.name}")
            for done, sha256 in enumerate(hashes):
                progress(done / len(hashes), "Copying originals")
                file = originals.file({"name": sha256, "sha256": sha256})
                if strict:
                    originals.require_sound(file)
                if file.path.exists():
                    archive.write(file.path, f"{ORIGINALS}/{sha256}")


def read_backup(database: Database, source: Path, scratch: Path) -> None:
    """Replace the database's contents with a backup's, in one transaction, once every file is in place."""
    home = database.path.parent
    copy = Database(scratch / DATABASE)
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(home).free:
                raise ExemplarError("the disk has too little room for this backup; nothing was changed")
            archive.extract(DATABASE, scratch)
            if HEAD in archive.namelist():
                archive.extract(HEAD, scratch)
            with copy.connect() as connection:
                stored_format(connection)
                hashes, head = registered(connection), audit.head(connection)
            originals = Originals(home / ORIGINALS)
            for sha256 in hashes:
                originals.path(sha256)  # refuses a name that is no hash
                file = File(sha256, Path(archive.extract(f"{ORIGINALS}/{sha256}", scratch)))
                if file.sha256 != sha256:
                    raise InputError(f"the original {sha256} in this backup was altered", source.name)
                originals.keep(file)
                file.path.unlink()
            for name in archive.namelist():
                if name.startswith(f"{FONTS}/") and ".." not in name:
                    archive.extract(name, home)
    except (zipfile.BadZipFile, zlib.error, KeyError, duckdb.CatalogException) as error:
        raise InputError("this is not a whole Exemplar backup; nothing was changed", source.name) from error
    with database.connect() as connection:
        connection.execute(f"ATTACH {_literal(copy.path)} AS backup (READ_ONLY)")
        try:
            with database.transaction():
                tables = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'exemplar'"
                for (table,) in connection.execute(tables).fetchall():
                    connection.execute(f'DROP TABLE exemplar."{table}"')
                connection.execute("COPY FROM DATABASE backup TO exemplar")
        finally:
            connection.execute("DETACH backup")
        if audit.head_file(copy).exists():
            audit.head_file(copy).replace(audit.head_file(database))
        else:
            audit.write_head(database, *head)
