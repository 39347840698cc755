"""A home folder, and who is working in it."""

import getpass
import os
import shutil
import tempfile
import time
import weakref
from dataclasses import dataclass
from pathlib import Path

from exemplar.errors import ExemplarError, InputError, NotAllowedError
from exemplar.store import collections
from exemplar.store.collections import Collection
from exemplar.store.database import DATABASE, ORIGINALS, Connection, DamagedError, database_at
from exemplar.store.files import Originals, sweep, writing
from exemplar.store.migrations import current_format, migrate, stored_format

ROLES = ("examiner", "curator", "admin")  # each may do what those before it may
KEPT_SECONDS = 7 * 86400  # for old jobs, and for scratch folders that a killed process left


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
        self.database = database_at(self.home / DATABASE)
        self.originals = Originals(self.home / ORIGINALS)
        self.inbox = self.home / "inbox"
        self.cluster = os.environ.get("EXEMPLAR_CLUSTER", "")
        self._ready = False
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.database.writable:
                self.inbox.mkdir(exist_ok=True)
        except OSError as error:
            raise ExemplarError(f"the home folder {self.home} cannot be used: {error.strerror}") from error

    def may(self, role: str) -> bool:
        return self.user.role in ROLES[ROLES.index(role) :]

    def require(self, role: str) -> None:
        """Every piece of work starts here."""
        self.require_role(role)
        self.prepare()

    def require_role(self, role: str) -> None:
        if not self.may(role):
            raise NotAllowedError(f"this needs the role {role}, which {self.user.name} does not have")

    def prepare(self) -> None:
        """Bring the home up to date; a new one starts with the bundled collection."""
        if not self._ready:
            stored, held = self.database.cached(_contents)
            if stored != current_format() or not held:
                self._set_up()
            self._ready = True

    def _set_up(self) -> None:
        migrate(self.database, self.back_up)
        used = self.database.head_file.exists()  # asked first, since another process may be setting it up too
        if not self.database.cached(_contents)[1]:
            if used:
                raise DamagedError(self.home, "empty, though work was done here")
            from exemplar.lab.library.storing import add_bundled

            scratch = Scratch(self)
            add_bundled(self.database, self.originals, scratch.path)

    def collections(self, *, retired: bool = False) -> list[Collection]:
        """Those in use, or the retired ones."""
        self.require("examiner")
        return [each for each in self.database.cached(_contents)[1] if each.retired == retired]

    def collection(self, name: str, revision: int | None = None) -> Collection:
        """A collection as it is now, or as it was at a revision. It may be retired, and the name a former one."""
        self.require("examiner")
        found = collections.named(self.database.cached(_contents)[1], name)
        if found is None:
            names = ", ".join(each.name for each in self.collections())
            raise InputError(f"there is no collection '{name}'; there are: {names}")
        if revision is None or revision == found.revision:
            return found
        if not 1 <= revision <= found.revision:
            raise InputError(f"the collection {found.name} has revisions 1 to {found.revision}")
        with self.database.connect() as connection:
            return collections.at_revision(connection, found, revision)

    def back_up(self, occasion: str) -> Path:
        """Keep the home as it is, damaged originals too, before a step that replaces its contents."""
        from exemplar.store.backups import write_backup

        scratch, kept = Scratch(self), self.safety_copy(occasion)
        write_backup(self.database, kept, scratch.path, strict=False)
        return kept

    def safety_copy(self, occasion: str) -> Path:
        return self.home / "backups" / f"{time.strftime('%Y%m%d-%H%M%S')}-{occasion}-{os.urandom(2).hex()}.zip"


def _contents(connection: Connection) -> tuple[int, list[Collection]]:
    """The format and the collections, in one visit."""
    stored = stored_format(connection)
    return stored, collections.every(connection) if stored == current_format() else []


class Scratch:
    """A private folder, removed once nothing refers to this object. It is in the home, unless that is read-only."""

    def __init__(self, lab: Lab) -> None:
        self._root, name = lab.home / "scratch", os.urandom(16).hex()
        self._path = self._root / name if lab.database.writable else Path(tempfile.gettempdir(), f"exemplar-{name}")
        weakref.finalize(self, shutil.rmtree, self._path, ignore_errors=True)

    @property
    def path(self) -> Path:
        if not self._path.exists():
            sweep(self._root.glob("*"), KEPT_SECONDS)
            with writing(self._path.parent):
                self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._path
