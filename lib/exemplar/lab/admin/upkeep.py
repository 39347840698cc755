"""An administrator's work: roles, backups and the integrity check."""

import shutil
from pathlib import Path

from exemplar.errors import InputError
from exemplar.lab.admin.fonts import add_font as add_font
from exemplar.lab.admin.fonts import font_faults
from exemplar.lab.home import ROLES, Lab, Scratch, User
from exemplar.records import Progress, quiet
from exemplar.store import audit, files, logs
from exemplar.store.backups import read_backup, write_backup


def signed_in(name: str, home: str | Path | None = None) -> Lab:
    """The lab as a user whom a sign-in has named, with the role that they were given, if any."""
    lab = Lab(home)
    lab.prepare()
    with lab.database.connect() as connection:
        lab.user = User(name.strip().lower(), logs.roles(connection).get(name.strip().lower(), ""))
    return lab


def roles(lab: Lab) -> dict[str, str]:
    lab.require("admin")
    with lab.database.connect() as connection:
        return logs.roles(connection)


def set_role(lab: Lab, name: str, role: str) -> None:
    """Give a user a role; "none" takes it away."""
    lab.require("admin")
    name = name.strip().lower()
    if not name or role not in (*ROLES, "none"):
        raise InputError(f"give a user's name and one of the roles {', '.join(ROLES)} or none")
    if lab.user.signed_in and name == lab.user.name:
        raise InputError("you cannot change your own role; ask another admin")
    with lab.database.transaction() as connection:
        logs.set_role(connection, name, "" if role == "none" else role)
        audit.record(lab.database, lab.user.name, "role", name, role)


def check(lab: Lab, *, progress: Progress = quiet) -> list[str]:
    """Every stored file, audit entry and record that is not as it was written. Empty when all is sound."""
    lab.require("admin")
    faults = audit.faults(lab.database) + font_faults(lab)
    with lab.database.connect() as connection:
        hashes = files.registered(connection)
    for done, sha256 in enumerate(hashes):
        progress(done / len(hashes), "Checking stored files")
        if not lab.originals.is_sound(sha256):
            faults.append(f"the stored file {sha256} is missing or was altered")
    return faults


def backup(lab: Lab, file: str | Path, *, progress: Progress = quiet) -> Path:
    """Write the whole home to a new file. The app may be running."""
    lab.require("admin")
    target = Path(file).resolve()
    if target.exists():
        raise InputError("this file exists, and a backup never replaces one; choose another name", str(file))
    write_backup(lab.database, target, progress)
    return target


def restore(lab: Lab, file: str | Path, *, force: bool = False) -> Path | None:
    """Make the home what a backup holds. With `force` it replaces other work, of which it returns a backup."""
    lab.require("admin")
    if not Path(file).is_file():
        raise InputError("there is no such file", str(file))
    scratch, kept = Scratch(lab), None
    with lab.database.connect() as connection:  # held throughout, so that nobody's work slips in and is lost
        if audit.head(connection)[0] > 1:
            if not force:
                raise InputError(f"the home {lab.home} already holds work; restore to an empty one, or add --force")
            kept = lab.safety_copy("before-restore")
            write_backup(lab.database, kept, strict=False)
        read_backup(lab.database, Path(file), scratch.path)
        Lab(lab.home).prepare()
        with lab.database.transaction():
            audit.record(lab.database, lab.user.name, "restore backup", Path(file).name, "the home was replaced")
    shutil.rmtree(lab.home / "models", ignore_errors=True)
    return kept
