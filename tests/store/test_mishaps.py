"""A home that is deleted from, damaged, read-only, full or on a share."""

import errno
import os
import zipfile
from pathlib import Path

import duckdb
import pytest

import exemplar
from exemplar.errors import ExemplarError
from exemplar.lab.admin import fonts
from exemplar.lab.jobs import jobs
from exemplar.store import audit, files


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overwrite(path):
    path.write_bytes(b"not a database" * 1000)


def scratch_a_block(path):
    content = bytearray(path.read_bytes())
    for start in range(12_388 + 2**18, len(content), 2**18):
        content[start] ^= 1
    path.write_bytes(content)


def empty(path):
    path.unlink()
    duckdb.connect(path).close()


@pytest.mark.parametrize("harm", [Path.unlink, overwrite, scratch_a_block, empty])
def test_a_lost_database_stops_work_until_a_backup_is_restored(lots, harm, command, tmp_path):
    backup = exemplar.backup(lots, tmp_path / "b.zip")
    head = lots.database.head_file.read_bytes()
    harm(lots.database.path)
    status, _, said = command("check")
    assert (status, "exemplar restore FILE" in said, lots.database.head_file.read_bytes()) == (2, True, head)
    lab = exemplar.Lab(lots.home)
    kept = exemplar.restore(lab, backup, force=True)
    assert kept is None if harm is Path.unlink else (kept / "exemplar.duckdb").exists()
    assert (exemplar.check(lab), lab.collection("lots").measurements) == ([], 12)
    assert exemplar.history(lab).rows[0].action == "restore backup"


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_restore_that_stops_at_any_move_of_the_head_raises_no_alarm(lots, writes, tmp_path, monkeypatch):
    backup = exemplar.backup(lots, tmp_path / "b.zip")
    exemplar.create(lots, "later", "paper")
    write_head, allowed = audit.write_head, iter(range(writes))

    def stopping(database, heads):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        write_head(database, heads)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(audit, "write_head", stopping)
        exemplar.restore(lots, backup, force=True)
    assert exemplar.check(lots) == []
    assert exemplar.history(lots).rows[0].action == ("restore backup" if writes == 2 else "create")


def test_a_restore_drops_the_jobs_of_discarded_work(lots, tmp_path):
    backup, folder = exemplar.backup(lots, tmp_path / "b.zip"), lots.home / "jobs" / "1"
    order = {"title": "", "topic": "report 1", "action": "report", "arguments": {}, "user": {"name": "kim"}}
    jobs.write_json(folder / "job.json", order | {"process": [os.getpid(), 0]})
    exemplar.restore(lots, backup, force=True)
    assert not folder.exists()


def test_a_backup_in_the_making_is_not_beside_its_target(lots, write, tmp_path):
    left = write("shelf/.exemplar-00.partial", "from a backup to another disk that was killed")
    os.utime(left, (0, 0))
    beside = []
    exemplar.backup(lots, left.with_name("b.zip"), progress=lambda *_: beside.extend(left.parent.iterdir()))
    assert (beside, [path.name for path in left.parent.iterdir()]) == ([], ["b.zip"])


@pytest.mark.parametrize("kept", sorted(Path(__file__).with_name("homes").glob("*.zip")), ids=lambda path: path.stem)
def test_a_read_only_home_is_listed_checked_and_backed_up_untouched(kept, home, tmp_path, monkeypatch):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(home)
    before, access = snapshot(home), os.access
    # Permissions do not bind root, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not Path(path).is_relative_to(home))
    lab = exemplar.Lab(home)
    assert (lab.collection("simulated").measurements, exemplar.check(lab)) == (11, [])
    backup = exemplar.backup(lab, tmp_path / "b.zip")
    with pytest.raises(ExemplarError, match="is read-only"):
        exemplar.retire(lab, "simulated", [2])
    assert snapshot(home) == before
    exemplar.restore(other := exemplar.Lab(tmp_path / "other"), backup)
    assert exemplar.case(other, "1").number == "1"


def test_a_full_disk_is_said_plainly(lots, tmp_path, monkeypatch):
    def full(*arguments, **named):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "mkdir", full)
    for work in (lambda: exemplar.backup(lots, tmp_path / "b.zip"), lambda: jobs.start(lots, "", "", "check", {})):
        with pytest.raises(ExemplarError, match="could not be written: No space left"):
            work()


@pytest.mark.parametrize("cause", [os.strerror(errno.ENOLCK), "File locks are not supported for this file system"])
def test_a_share_without_locks_is_named_at_once(lab, cause, monkeypatch):
    def refuse(*arguments, **named):
        raise duckdb.IOException(f'IO Error: Could not set lock on file "x": {cause}')

    monkeypatch.setattr(duckdb, "connect", refuse)
    with pytest.raises(ExemplarError, match="has no file locks"):
        lab.collections()


def test_a_file_that_is_being_read_is_replaced_once_the_reader_leaves(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def as_on_windows(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    jobs.write_json(tmp_path / "state.json", {"state": "done"})
    assert jobs.read_json(tmp_path / "state.json") == {"state": "done"}


def test_no_file_is_named_as_a_windows_device():
    names = ["CON", "aux.csv", "nul .tar.gz", "Com1", "console.csv", "a/b"]
    assert list(map(files.safe_name, names)) == ["_CON", "_aux.csv", "_nul .tar.gz", "_Com1", "console.csv", "a_b"]


def test_fonts_are_listed_audited_and_checked(lab):
    from PIL import ImageFont

    fonts.add_font(lab, "Lab.ttf", ImageFont.load_default(10).font_bytes)
    assert [(each.name, each.family, each.actor) for each in fonts.fonts(lab)] == [
        ("Lab.ttf", "Aileron Regular", lab.user.name)
    ]
    (lab.home / "fonts" / "Lab.ttf").write_bytes(b"other")
    assert exemplar.check(lab) == ["the font Lab.ttf is missing or was altered"]
    fonts.remove_font(lab, "Lab.ttf")
    assert (fonts.fonts(lab), exemplar.check(lab)) == ([], [])
    assert [entry.action for entry in exemplar.history(lab, limit=2).rows] == ["remove font", "add font"]
