"""A home folder, and who is working in it."""

import getpass
import os
import shutil
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from exemplar.errors import ExemplarError, InputError, NotAllowedError
from exemplar.resources import ROOT
from exemplar.store import audit, collections
from exemplar.store.collections import Collection
from exemplar.store.database import database_at
from exemplar.store.files import Originals
from exemplar.store.migrations import migrate

ROLES = ("examiner", "curator", "admin")  # each may do what those before it may
BUNDLED = "lee2025"
SCRATCH_DAYS = 7


@dataclass(frozen=True)
class User:
    name: str
    role: str = ""
    signed_in: bool = True  # False for whoever has the machine itself


def default_home() -> Path:
    if named := os.environ.get("EXEMPLAR_HOME"):
        return Path(named)
    from platformdirs import user_data_path

    return user_data_path("exemplar", appauthor=False)


class Lab:
    """A home as one user sees it. By default the user is this machine's account, with every right."""

    def __init__(self, home: str | Path | None = None, user: User | None = None) -> None:
        self.home = Path(home or default_home()).expanduser().resolve()
        self.user = user or User(getpass.getuser(), "admin", signed_in=False)
        self.database = database_at(self.home / "exemplar.duckdb")
        self.originals = Originals(self.home / "originals")
        self.inbox = self.home / "inbox"
        self.cluster = os.environ.get("EXEMPLAR_CLUSTER", "")
        self._ready = False
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.inbox.mkdir(exist_ok=True)
        except OSError as error:
            raise ExemplarError(f"the home folder {self.home} cannot be used: {error.strerror}") from error

    def may(self, role: str) -> bool:
        return self.user.role in ROLES[ROLES.index(role) :]

    def require(self, role: str) -> None:
        """Every piece of work starts here."""
        if not self.may(role):
            raise NotAllowedError(f"this needs the role {role}, which {self.user.name} does not have")
        self.prepare()

    def prepare(self) -> None:
        """Bring the home up to date; a new one starts with the bundled collection."""
        if self._ready:
            return
        with self.database.connect() as connection:
            migrate(self.database, self._back_up)
            new = not audit.head(connection)[0]
        if new:
            from exemplar.lab.library.importing import add

            founder = Lab(self.home, User("Exemplar", "admin", signed_in=False))
            founder._ready = True
            credit = "Real readings from tables 1 to 3 of Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225."
            add(founder, BUNDLED, [ROOT / "db" / f"{BUNDLED}.csv"], kind="paper", note=credit)
        self._ready = True

    def collections(self, *, retired: bool = False) -> list[Collection]:
        """Those in use, or the retired ones."""
        self.require("examiner")
        with self.database.connect() as connection:
            return [each for each in collections.every(connection) if each.retired == retired]

    def collection(self, name: str, revision: int | None = None) -> Collection:
        """A collection as it is now, or as it was at a revision."""
        self.require("examiner")
        with self.database.connect() as connection:
            found = collections.find(connection, name)
            if found is None:
                names = ", ".join(each.name for each in collections.every(connection))
                raise InputError(f"there is no collection '{name}'; there are: {names}")
            if revision is not None and not 1 <= revision <= found.revision:
                raise InputError(f"the collection {found.name} has revisions 1 to {found.revision}")
            return collections.at_revision(connection, found, revision or found.revision)

    def _back_up(self, version: int) -> None:
        from exemplar.store.backups import write_backup

        write_backup(self.database, self.safety_copy(f"format-{version}"))

    def safety_copy(self, occasion: str) -> Path:
        return self.home / "backups" / f"{time.strftime('%Y%m%d-%H%M%S')}-{occasion}-{os.urandom(2).hex()}.zip"


class Scratch:
    """A private folder in the home that is removed once nothing refers to this object."""

    def __init__(self, lab: Lab) -> None:
        self._root = lab.home / "scratch"
        self._path = self._root / os.urandom(16).hex()
        weakref.finalize(self, shutil.rmtree, self._path, ignore_errors=True)

    @property
    def path(self) -> Path:
        if not self._path.exists():
            sweep(self._root)
            self._path.mkdir(parents=True)
        return self._path


def sweep(folder: Path) -> None:
    """Remove what a killed process left behind."""
    for left in folder.glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - left.stat().st_mtime > SCRATCH_DAYS * 86400:
                shutil.rmtree(left, ignore_errors=True)
