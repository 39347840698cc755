import json
import shutil
import zipfile
from pathlib import Path

import pytest

import exemplar
from exemplar.errors import ExemplarError, InputError
from exemplar.lab.library import reviewing
from exemplar.records import Flag
from exemplar.store import migrations

HOMES = sorted(Path(__file__).with_name("homes").glob("format-*.zip"))


def sql(lab, statement):
    with lab.database.connect() as connection:
        return connection.execute(statement).fetchall()


def contents(lab):
    references = [exemplar.references(lab, each.name).rows for each in lab.collections()]
    return (
        lab.collections(),
        [[(each.columns, each.content) for each in rows] for rows in references],
        exemplar.cases(lab),
    )


@pytest.fixture
def worked(lots, sheet):
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    exemplar.retire(lots, "lots", [1])
    exemplar.set_role(lots, "kim", "examiner")
    return lots


def test_one_changed_byte_is_found(worked, command, tmp_path):
    assert command("check")[0] == 0
    path = next(worked.home.glob("originals/*/*"))
    path.write_bytes(b"X" + path.read_bytes()[1:])
    status, (line,), _ = command("check")
    assert (status, line["faults"]) == (1, [f"the stored file {path.name} is missing or was altered"])
    with pytest.raises(ExemplarError, match="altered"):
        exemplar.backup(worked, tmp_path / "b.zip")
    assert not list(tmp_path.glob("*.zip"))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit SET actor = 'someone' WHERE number = 2",
        "DELETE FROM audit WHERE number = 3",
        "DELETE FROM audit WHERE number = 5; DELETE FROM roles",
        "UPDATE measurements SET label = 'C' WHERE id = 2",
        "UPDATE measurements SET until = NULL",
        "UPDATE sources SET columns = '{}'",
        "UPDATE case_events SET data = replace(data, 'match', 'no match')",
        "INSERT INTO roles VALUES (99, 'eve', 'admin')",
    ],
)
def test_an_altered_record_is_found_even_after_more_work(worked, statement):
    sql(worked, statement)
    assert exemplar.check(worked)
    exemplar.create(worked, "later", "paper")
    assert exemplar.check(worked)


def test_a_backup_restores_everything_but_not_over_other_work(worked, tmp_path):
    exemplar.backup(worked, tmp_path / "it's.zip")
    other = exemplar.Lab(tmp_path / "other")
    assert exemplar.restore(other, tmp_path / "it's.zip") is None
    assert contents(other) == contents(worked)
    assert (exemplar.check(other), exemplar.roles(other)) == ([], {"kim": "examiner"})
    assert exemplar.reproduce(other, "1", 1).agrees
    exemplar.create(other, "later", "paper")
    with pytest.raises(InputError, match="already holds work"):
        exemplar.restore(other, tmp_path / "it's.zip")
    kept = exemplar.restore(other, tmp_path / "it's.zip", force=True)
    assert contents(other) == contents(worked)
    exemplar.restore(other, kept, force=True)
    assert (other.collection("later").revision, exemplar.check(other)) == (1, [])


def test_a_damaged_backup_changes_nothing(worked, tmp_path):
    path = exemplar.backup(worked, tmp_path / "b.zip")
    before, content = contents(worked), bytearray(path.read_bytes())
    content[1000:1200] = b"\xff" * 200  # one flipped bit in a run of zeros can unpack to the same bytes
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a whole Exemplar backup"):
        exemplar.restore(worked, path, force=True)
    assert contents(worked) == before


def test_a_migration_takes_a_backup_first_and_a_newer_home_is_refused_untouched(lots, home, tmp_path, monkeypatch):
    released = migrations.FOLDER
    later = shutil.copytree(released, tmp_path / "db")
    script = later / "999_later.sql"
    monkeypatch.setattr(migrations, "FOLDER", later)
    script.write_text("CREATE TABLE later (x INTEGER); SELECT no_such_column")
    with pytest.raises(Exception, match="no_such_column"):
        exemplar.Lab(home).collections()
    script.write_text("CREATE TABLE later (x INTEGER)")
    assert exemplar.Lab(home).collection("lots").measurements == 12
    monkeypatch.setattr(migrations, "FOLDER", released)
    before = lots.database.path.read_bytes()
    with pytest.raises(ExemplarError, match="newer Exemplar"):
        exemplar.Lab(home).collections()
    assert lots.database.path.read_bytes() == before
    earlier = exemplar.Lab(tmp_path / "earlier")
    exemplar.restore(earlier, next(home.glob("backups/*.zip")))
    assert earlier.collection("lots").measurements == 12


def test_each_format_has_a_kept_home():
    assert len(HOMES) == len(migrations.scripts())


@pytest.mark.parametrize("kept", HOMES, ids=lambda path: path.stem)
def test_a_home_of_each_released_format_opens_whole(kept, home, tmp_path):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(home)
    lab = exemplar.Lab(home)
    assert exemplar.check(lab) == []
    assert [(each.name, each.measurements) for each in lab.collections()] == [("lee2025", 12), ("simulated", 11)]
    assert exemplar.lookup(lab, "simulated", step=1.7, angle=126).rows[0]["label"] == "B"
    assert exemplar.case(lab, "1").status == "signed off"
    assert exemplar.reproduce(lab, "1", 1).finding.candidates[0].label == "B"
    assert exemplar.validations(lab, "simulated")[0].figure("accuracy") == 1
    assert exemplar.report(lab, "1", tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("kept", HOMES[1:], ids=lambda path: path.stem)
def test_the_records_that_format_2_brought_are_kept(kept, home):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(home)
    lab = exemplar.Lab(home)
    assert (exemplar.profile(lab).name, len(exemplar.approvals(lab, "simulated"))) == ("Simulated laboratory", 1)
    assert reviewing.open_flags(lab, "simulated", [Flag("A simulated doubt.", (2,))], 2) == []
    assert exemplar.issued_pdf(lab, exemplar.case(lab, "2").current_report).startswith(b"%PDF")
    assert [each.name for each in lab.collections(retired=True)] == ["received"]
    assert exemplar.case(lab, "3").received_from == "Simulated laboratory"
    assert exemplar.reproduce(lab, "3", 1).finding.candidates[0].label == "B"


def test_migrating_keeps_saved_findings_word_for_word(home):
    with zipfile.ZipFile(HOMES[0]) as archive:
        archive.extractall(home)
    lab = exemplar.Lab(home)
    stored = json.loads(sql(lab, "SELECT data FROM case_events ORDER BY audit")[0][0])["findings"][0]["finding"]
    assert sql(lab, "SELECT max(version) FROM migrations") == [(1,)]
    found = exemplar.case(lab, "1").finding(1).finding
    assert (found.verdict, found.reason, found.details) == (stored["verdict"], stored["reason"], stored["details"])
    assert list(found.statements) == stored["statements"]
    assert [path.name.split("-")[2:4] for path in home.glob("backups/*")] == [["format", "1"]]
