"""A home as one ZIP: a copy of the database, the originals that it cites, and the lab's fonts."""

import shutil
import zipfile
import zlib
from pathlib import Path

import duckdb

from exemplar.errors import ExemplarError, InputError
from exemplar.records import File, Progress, quiet
from exemplar.store import audit
from exemplar.store.database import DATABASE, HEAD, ORIGINALS, DamagedError, Database, attached, read_through, tables
from exemplar.store.files import PARTIALS, Originals, registered, replacing, safe_name, sweep, writing

FONTS = "fonts"
ABANDONED_SECONDS = 3600  # after which a partial backup that has not grown is taken for a killed one's


def write_backup(
    database: Database, target: Path, workspace: Path, progress: Progress = quiet, *, strict: bool = True
) -> None:
    """Build it in `workspace`, a folder on the target's disk.

    Unless `strict`, a damaged original is copied as it is: a home that needs restoring may have some.
    """
    home = database.path.parent
    originals = Originals(home / ORIGINALS)
    sweep(target.parent.glob(PARTIALS), ABANDONED_SECONDS)
    with replacing(target, via=workspace) as partial, zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
        copy = Database(partial.with_name(f"{partial.name}-database"))
        try:
            with database.connect() as connection:
                database.copy_to(copy.path)
                head, hashes = audit.read_head(database), registered(connection)
            archive.write(copy.path, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        finally:
            for path in copy.files:
                path.unlink()
        if head:
            archive.writestr(HEAD, "".join(f"{line}\n" for line in head))
        for font in sorted(path for path in (home / FONTS).glob("[!.]*") if path.is_file()):
            archive.write(font, f"{FONTS}/{font.name}")
        for done, sha256 in enumerate(hashes):
            progress(done / len(hashes), "Copying originals")
            file = originals.file({"name": sha256, "sha256": sha256})
            if strict:
                originals.require_sound(file)
            if file.path.exists():
                archive.write(file.path, f"{ORIGINALS}/{sha256}")


def unpack_backup(source: Path, home: Path, scratch: Path, progress: Progress = quiet) -> Database:
    """A backup's database, in the scratch folder. Its originals join the home's, where they harm nothing."""
    copy, originals = Database(scratch / DATABASE), Originals(home / ORIGINALS)
    try:
        with writing(home), zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(home).free:
                raise ExemplarError("the disk has too little room for this backup; nothing was changed")
            archive.extract(DATABASE, scratch)
            with copy.connect() as connection:
                read_through(connection)
                hashes = registered(connection)
            archive.extractall(scratch, [name for name in archive.namelist() if name.startswith((HEAD, f"{FONTS}/"))])
            for done, sha256 in enumerate(hashes):
                progress(done / len(hashes), "Unpacking originals")
                originals.path(sha256)  # refuses a name that is no hash
                file = File(sha256, Path(archive.extract(f"{ORIGINALS}/{sha256}", scratch / "unpacked")))
                if file.sha256 != sha256:
                    raise InputError(f"the original {sha256} in this backup was altered", source.name)
                originals.keep(file)
                file.path.unlink()
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, duckdb.CatalogException, DamagedError) as error:
        raise InputError("this is not a whole Exemplar backup; nothing was changed", source.name) from error
    return copy


def replace_contents(database: Database, copy: Database) -> None:
    """Make the database what an unpacked backup is, in one step. It need not exist."""
    home = database.path.parent
    for font in copy.path.with_name(FONTS).glob("*"):
        with replacing(home / FONTS / safe_name(font.name)) as partial:
            shutil.copyfile(font, partial)
    # Both heads hold for the moment, so that `check` passes on whichever trail a kill leaves.
    if heads := audit.read_head(database):
        audit.write_head(database, [*heads, *audit.read_head(copy)])
    if database.path.exists():
        with database.connect() as connection, attached(connection, copy.path, "READ_ONLY"), database.transaction():
            for table in tables(connection):
                connection.execute(f"DROP TABLE {table}")
            connection.execute("COPY FROM DATABASE other TO exemplar")
    else:
        with replacing(database.path) as partial:
            copy.path.replace(partial)
    audit.write_head(database, audit.read_head(copy))


def set_aside(database: Database, folder: Path) -> None:
    """Move a damaged database out of the way. A specialist may still get something out of it."""
    with writing(folder):
        folder.mkdir(parents=True)
        if database.head_file.exists():
            shutil.copyfile(database.head_file, folder / HEAD)
        for path in reversed(database.files):  # without its log, the file might open as an older, sound home
            path.replace(folder / path.name)
