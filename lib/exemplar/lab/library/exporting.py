"""A collection as a folder that `add` reads back whole."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.cases.sheets import to_csv
from exemplar.lab.home import Lab
from exemplar.lab.stated import PART
from exemplar.records import File
from exemplar.store import collections, measurements
from exemplar.store.files import safe_name, writing


def export(lab: Lab, collection: str, folder: str | Path) -> int:
    """Write the references in use to a new or empty folder: references.csv, and the originals. Returns how many."""
    lab.require("curator")
    now, folder = lab.collection(collection), Path(folder).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("an export needs a new or empty folder", str(folder))
    with lab.database.connect() as connection:
        rows, sources = measurements.select(connection, now), collections.sources(connection, now)
    attached = [option.name for option in load_kind(now.kind).columns if option.type == "file"]
    partial = folder.with_name(f".{os.urandom(8).hex()}.partial")
    written: dict[tuple[File, ...], str] = {}

    def write(files: Mapping[str, File], main: str) -> str:
        """A file goes into a folder of its own with its companions, under the names by which they find each other."""
        group = tuple(files.values())
        if group not in written:
            place = Path("files", hashlib.sha256("".join(file.sha256 for file in group).encode()).hexdigest()[:16])
            (partial / place).mkdir(parents=True, exist_ok=True)
            names = {role: place / safe_name(file.name.rpartition("/")[2]) for role, file in files.items()}
            for role, file in files.items():
                shutil.copyfile(lab.originals.require_sound(file).path, partial / names[role])
            written[group] = names[main].as_posix()
        return written[group]

    with writing(folder), ExitStack() as afterwards:
        afterwards.callback(shutil.rmtree, partial, ignore_errors=True)
        partial.mkdir(parents=True)
        table = []
        for each in measurements.decode(rows, lab.originals, sources):
            groups: dict[str, dict[str, File]] = {}
            for role, file in each.files.items():
                column = role.partition(".")[0]
                groups.setdefault(column if column in attached else "file", {})[role] = file
            paths = {column: write(files, column) for column, files in groups.items()}
            table.append({"label": each.label, **each.columns, **paths, PART: each.part})
        (partial / "references.csv").write_bytes(to_csv(table))
        folder.mkdir(exist_ok=True)
        for path in sorted(partial.iterdir()):
            path.rename(folder / path.name)
    return len(table)
