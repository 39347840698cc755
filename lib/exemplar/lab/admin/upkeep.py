"""An administrator's work: roles, and the integrity check."""

from pathlib import Path

from exemplar.errors import InputError
from exemplar.lab.admin.fonts import font_faults
from exemplar.lab.home import ROLES, Lab, User
from exemplar.records import Progress, quiet
from exemplar.store import audit, files, logs


def signed_in(name: str, home: str | Path | None = None) -> Lab:
    """The lab as a user whom a sign-in has named, with the role that they were given, if any."""
    lab = Lab(home)
    lab.prepare()
    name = name.strip().lower()
    lab.user = User(name, lab.database.cached(logs.roles).get(name, ""))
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
