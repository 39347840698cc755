"""Backing a home up, and bringing a backup back."""

import shutil
from pathlib import Path

from exemplar.errors import InputError
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.jobs.jobs import dismiss_others
from exemplar.records import Progress, quiet
from exemplar.store import audit
from exemplar.store.backups import replace_contents, set_aside, unpack_backup, write_backup
from exemplar.store.database import DamagedError, Database
from exemplar.store.files import writing
from exemplar.store.migrations import migrate


def backup(lab: Lab, file: str | Path, *, progress: Progress = quiet) -> Path:
    """Write the whole home to a new file. The app may be running."""
    lab.require("admin")
    target, scratch = Path(file).resolve(), Scratch(lab)
    if target.exists():
        raise InputError("this file exists, and a backup never replaces one; choose another name", str(file))
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        same_disk = lab.database.writable and lab.home.stat().st_dev == target.parent.stat().st_dev
    # Built in the home, a killed backup leaves nothing beside the target. One to another disk needs no room at home.
    write_backup(lab.database, target, scratch.path if same_disk else target.parent, progress)
    return target


def restore(lab: Lab, file: str | Path, *, force: bool = False, progress: Progress = quiet) -> Path | None:
    """Make the home what a backup holds. With `force` it replaces other work.

    Returns where what was replaced is kept: a backup of the other work, or a folder with a damaged database.
    """
    lab.require_role("admin")
    lab.database.require_writable()
    source, scratch = Path(file), Scratch(lab)
    if not source.is_file():
        raise InputError("there is no such file", str(file))
    try:
        lab.prepare()
        with lab.database.connect():  # held throughout, so that nobody's work slips in and is lost
            if (worked := _holds_work(lab)) and not force:
                raise InputError(f"the home {lab.home} already holds work; restore to an empty one, or add --force")
            kept = lab.back_up("before-restore") if worked else None
            replace_contents(lab.database, _made_ready(lab, source, scratch.path, progress))
            return kept
    except DamagedError:
        copy = _made_ready(lab, source, scratch.path / "again", progress)
        kept = lab.safety_copy("damaged").with_suffix("") if lab.database.files else None
        if kept:
            set_aside(lab.database, kept)
        replace_contents(lab.database, copy)
        return kept


def _holds_work(lab: Lab) -> bool:
    """More than the bundled collection, which is the first audit entry."""
    return lab.database.cached(audit.head)[0] > 1


def _made_ready(lab: Lab, source: Path, scratch: Path, progress: Progress) -> Database:
    """The backup's database in today's format and with the entry for this restore, so that both come in one step."""
    copy = unpack_backup(source, lab.home, scratch, progress)
    migrate(copy)
    with copy.transaction():
        audit.record(copy, lab.user.name, "restore backup", source.name, "the home was replaced")
    # These were made from the work that is about to be replaced.
    dismiss_others(lab)
    shutil.rmtree(lab.home / "models", ignore_errors=True)
    return copy
