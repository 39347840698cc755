import hashlib
import json
import zipfile

import pytest

import exemplar
from exemplar.errors import InputError, NotAllowedError, UnstatedError
from exemplar.lab.exchange import manifest, unpacking
from exemplar.lab.references import StoredReferences


@pytest.fixture
def other(tmp_path):
    lab = exemplar.Lab(tmp_path / "other", exemplar.User("expert", "admin"))
    lab.prepare()
    return lab


def held(lab, name):
    return [
        (each.id, each.item, each.columns, each.content, each.file.name, each.file.sha256)
        for each in StoredReferences(lab, lab.collection(name)).select()
    ]


def everything(lab):
    files = sorted(path.name for path in lab.home.glob("originals/*/*"))
    return lab.collections(), exemplar.history(lab).total, exemplar.cases(lab).total, files


def test_a_collection_arrives_whole(lots, other, command, tmp_path):
    exemplar.describe_collection(lots, "lots", note="From the mill.")
    exemplar.retire(lots, "lots", [2])
    exemplar.edit(lots, "lots", {3: {"label": "=한지", "instrument": "Sensor 1"}})
    status, (line,), _ = command("pack", "--collection", "lots", file := tmp_path / "lots.zip")
    (listed,) = json.loads(zipfile.ZipFile(file).read(manifest.MANIFEST))["collections"]
    assert (status, listed["kind"], listed["origin"], listed["instruments"]) == (
        0,
        "paper",
        "From the mill.",
        ["Sensor 1"],
    )
    assert exemplar.unpack(other, file).sha256 == line["sha256"]
    assert held(other, "lots") == held(lots, "lots")
    assert other.collection("lots").note.startswith("From the mill. Received from")
    assert exemplar.lookup(other, "lots", step=1.7, angle=126).rows[0]["date"] == "2021-01-10"
    with pytest.raises(UnstatedError, match="already a collection lots"):
        exemplar.unpack(other, file)
    assert exemplar.unpack(other, file, name="theirs").collections == ("theirs",)
    assert exemplar.check(other) == exemplar.check(lots) == []
    with pytest.raises(NotAllowedError):
        exemplar.unpack(exemplar.Lab(other.home, exemplar.User("kim", "examiner")), file, name="mine")


def test_files_and_defaults_arrive_too(lab, other, toy, tmp_path):
    exemplar.add_example(lab, "coin")
    exemplar.edit(lab, "simulated-coin", {1: {"tare": "0.5"}})
    exemplar.unpack(other, exemplar.pack_collection(lab, "simulated-coin", tmp_path / "coins.zip"))
    assert held(other, "simulated-coin") == held(lab, "simulated-coin")


def test_a_case_reproduces_in_an_empty_home(lots, other, sheet, write, tmp_path):
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    exemplar.retire(lots, "lots", [5, 6, 7, 8])
    for collection in ("lots", "lee2025"):
        exemplar.save_to_case(lots, "1", exemplar.identify(lots, collection, sheet))
    misfiled = write("another customer.csv", sheet.read_text().replace("B5", "B6"))
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lee2025", misfiled))
    exemplar.remove_finding(lots, "1", 4, reason="misfiled")
    exemplar.sign_off(lots, "1", reviewer="Kim")
    file = exemplar.pack_case(lots, "1", tmp_path / "case.zip")
    with zipfile.ZipFile(file) as archive:
        assert not any(b"another customer" in archive.read(name) for name in archive.namelist())

    assert exemplar.unpack(other, file).case == "1"
    ours, theirs = exemplar.case(lots, "1"), exemplar.case(other, "1")
    for told in (lambda e: (e.time, e.actor, e.action), lambda e: e.data["summary"]):
        assert list(map(told, theirs.events)) == list(map(told, ours.record))
    assert [each.finding.reason for each in theirs.findings] == [each.finding.reason for each in ours.findings]
    assert [exemplar.reproduce(other, "1", number).differences for number in (1, 2, 3)] == [(), (), ()]
    assert (theirs.status, exemplar.check(other)) == ("received", [])
    assert {entry.actor for entry in exemplar.history(other, search="receive").rows} == {"expert"}
    with pytest.raises(NotAllowedError):
        exemplar.describe_case(other, "1", title="Ours now", amendment="none")


def rewritten(file, member, change, *, rehash=True):
    """With one member changed or added, as someone who knows the format could do it."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if isinstance(change, bytes):
        members[member] = change
    else:
        change(data := json.loads(members[member]))
        members[member] = json.dumps(data).encode()
    if rehash and member != manifest.MANIFEST:
        listed = json.loads(members[manifest.MANIFEST])
        listed["sha256"][member] = hashlib.sha256(members[member]).hexdigest()
        members[manifest.MANIFEST] = json.dumps(listed).encode()
    with zipfile.ZipFile(changed := file.with_name("changed.zip"), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return changed


def test_a_faulty_file_is_refused_and_adds_nothing(lots, other, sheet, tmp_path, monkeypatch):
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    file, before = exemplar.pack_case(lots, "1", tmp_path / "case.zip"), everything(other)
    original = manifest.original_member(hashlib.sha256(sheet.read_bytes()).hexdigest())
    listed, references, case = manifest.MANIFEST, manifest.references_member(0), manifest.CASE

    def saved(events):
        return events[0]["data"]["findings"][0]

    def refused(file, words):
        with pytest.raises(InputError, match=f"{words}.*nothing was added"):
            exemplar.unpack(other, file)
        assert everything(other) == before

    for member, change, words in [
        (original, b"other bytes", "was altered"),
        ("../outside", b"", "points outside"),
        (listed, b"[" * 100_000, "not sound JSON"),
        (listed, lambda data: data.update(format=2), "newer Exemplar"),
        (listed, lambda data: data["sha256"].update({"../../home/server.toml": "0" * 64}), "does not hold"),
        (listed, lambda data: data["collections"][0].update(kind="os:system"), "no kind"),
        (listed, lambda data: data["collections"][0].update(references=10**9), "<= 1000000"),
        (listed, lambda data: data["collections"][0]["sources"]["A"].update(date="soon"), "must be a date"),
        (listed, lambda data: data.update(sender="\ud800"), "not sound JSON"),
        (references, lambda data: data[0].update(id=2), "not the 12"),
        (references, lambda data: data[0].update(part=99), "read as a measurement"),
        (references, lambda data: data[0]["files"]["file"].update(sha256="../../exemplar.duckdb"), "not as Exemplar"),
        (references, lambda data: data[0]["files"]["file"].update(sha256="0" * 64), "does not hold"),
        (case, lambda data: data[0].update(time="2027-13-01T00:00:00Z"), "not as Exemplar"),
        (case, lambda data: data[0]["data"].update(title=7), "not as Exemplar"),
        (case, lambda data: saved(data)["finding"].update(verdict="guilty"), "not as Exemplar"),
        (case, lambda data: saved(data)["finding"]["provenance"].update(collection="lee2025"), "not as Exemplar"),
        (case, lambda data: saved(data).update(exhibits="../x"), "other than its hash"),
    ]:
        refused(rewritten(file, member, change), words)
    refused(rewritten(file, references, b"[]", rehash=False), "was altered")
    refused(rewritten(file, "run.py", b"", rehash=False), "does not list")
    refused(exemplar.backup(lots, tmp_path / "backup.zip"), "exemplar restore")
    refused(sheet, "damaged")

    chart = json.dumps([{"title": "", "caption": "", "chart": {"data": {"url": "file.csv"}}}]).encode()
    sha256 = hashlib.sha256(chart).hexdigest()
    fetching = rewritten(file, manifest.original_member(sha256), chart)
    refused(rewritten(fetching, case, lambda data: saved(data).update(exhibits=sha256)), "a chart of finding 1")

    monkeypatch.setattr(unpacking, "store_case", lambda *_: 1 / 0)  # after its collection, in the same transaction
    with pytest.raises(ZeroDivisionError):
        exemplar.unpack(other, file)
    assert everything(other)[:3] == before[:3]


def test_no_setting_can_name_a_file_or_a_model_here(lab, other, tmp_path):
    from exemplar.lab.exchange import received_cases

    exemplar.create(lab, "timbers", "wood")
    settings = {"finetune.model": str(tmp_path), "finetune.epochs": 3}
    file = exemplar.pack_collection(lab, "timbers", tmp_path / "timbers.zip")
    file = rewritten(file, manifest.MANIFEST, lambda data: data["collections"][0].update(settings=settings))
    assert "finetune.model" in exemplar.unpack(other, file).notes[0]
    assert other.collection("timbers").settings == {"finetune.epochs": 3}
    made = received_cases.Provenance("identify", "rock", {}, [], "well", 1, settings={"las": str(tmp_path / "a.las")})
    with pytest.raises(InputError, match="not as Exemplar"):
        received_cases._check_provenance(made, {"well": "rock"}, "finding 1")
