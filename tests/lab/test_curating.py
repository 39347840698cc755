import math

import pytest

import exemplar
from exemplar.errors import ConflictError, InputError, NotAllowedError, UnstatedError
from exemplar.kinds import load_kind
from exemplar.lab.library import browsing, curating, describing, reviewing
from exemplar.lab.references import StoredReferences
from exemplar.records import Flag

AWKWARD = [
    "![x](http://127.0.0.1:9/x)",
    '#import "x"',
    "'; DROP TABLE",
    "../a",
    "=1+1",
    "'=2",
    "1E5",
    "한지 İğ é",
    "-5",
]


def found(lab, step=1.7, angle=126):
    return [(row["label"], row["date"]) for row in exemplar.lookup(lab, "lots", step=step, angle=angle).rows]


def test_retiring_and_restoring_reach_the_look_up_and_keep_the_past(lots):
    exemplar.retire(lots, "lots", [5, 6, 7, 8])
    assert found(lots) == []
    assert exemplar.references(lots, "lots", retired=True).total == 4
    assert len(StoredReferences(lots, lots.collection("lots", 1)).select()) == 12
    exemplar.reinstate(lots, "lots", [5])
    assert found(lots) == [("B", "2021-01-10")]
    assert [each["retired"] for each in browsing.versions(lots, "lots", 5)] == [False, True, False]
    assert [entry.action for entry in exemplar.history(lots, "lots").rows] == ["restore", "retire", "add"]
    assert exemplar.check(lots) == []


def test_merging_renaming_and_redating(lots, lots_table):
    with pytest.raises(UnstatedError, match="A has 2020-01-10; B has 2021-01-10") as asked:
        exemplar.merge(lots, "lots", ["B"], "a")
    assert (asked.value.column, asked.value.choices) == ("date", ("2020-01-10", "2021-01-10"))
    exemplar.merge(lots, "lots", ["B"], "a", columns={"date": "2020-01-10"})
    assert "B: date from '2021-01-10' to '2020-01-10'" in exemplar.history(lots, "lots").rows[0].summary
    assert found(lots) == [("A", "2020-01-10")]
    assert exemplar.add(lots, "lots", lots_table).added == 0
    exemplar.merge(lots, "lots", ["A"], "AB")
    exemplar.edit_source(lots, "lots", "AB", {"date": "2020-02-02"})
    assert found(lots) == [("AB", "2020-02-02")]
    assert [(source.label, count) for source, count in exemplar.sources(lots, "lots").rows] == [("AB", 8), ("C", 4)]
    with pytest.raises(InputError, match="must be a date"):
        exemplar.edit_source(lots, "lots", "AB", {"date": "03/04/2021"})


def test_the_second_of_two_curators_is_told_and_nothing_is_lost(lots, home):
    kim, lee = (exemplar.Lab(home, exemplar.User(name, "curator")) for name in ("kim", "lee"))
    exemplar.edit(kim, "lots", {1: {"side": "top"}}, seen=1)
    with pytest.raises(ConflictError, match=r"kim changed this.*'top'"):
        exemplar.edit(lee, "lots", {1: {"side": "bottom"}}, seen=1)
    exemplar.edit(lee, "lots", {2: {"side": "bottom"}}, seen=1)
    assert [each.columns["side"] for each in exemplar.references(lots, "lots", limit=2).rows] == ["top", "bottom"]


def test_editing_a_column_that_changes_the_reading_measures_it_again(lab, toy, write):
    exemplar.add(lab, "coins", write("a.coin", "5"), kind="coin", columns={"label": "N"})
    exemplar.edit(lab, "coins", {1: {"tare": "0,5"}})
    masses = [StoredReferences(lab, lab.collection("coins", n)).select()[0].features["mass"][0] for n in (1, 2)]
    assert masses == [5, 4.5]


def test_features_and_index_are_made_again_for_a_new_extractor(lots, monkeypatch):
    monkeypatch.setattr(type(load_kind("paper")), "version", 999)
    assert found(lots) == [("B", "2021-01-10")]
    assert lots.collection("lots").indexed == "Paper 999"


def test_an_export_comes_back_whole_with_its_labels_as_text(lots, tmp_path):
    exemplar.edit(lots, "lots", {n: {"label": label, "Remark": label} for n, label in enumerate(AWKWARD, 1)})
    exemplar.retire(lots, "lots", [12])
    assert exemplar.export(lots, "lots", tmp_path / "out") == 11
    assert "'=1+1" in (tmp_path / "out" / "references.csv").read_text()
    exemplar.add(lots, "copy", tmp_path / "out", kind="paper")
    first, second = (StoredReferences(lots, lots.collection(name)).select() for name in ("lots", "copy"))
    assert [(each.columns, each.content) for each in first] == [(each.columns, each.content) for each in second]
    assert [each.label for each in second][: len(AWKWARD)] == AWKWARD
    with pytest.raises(InputError, match="empty folder"):
        exemplar.export(lots, "lots", tmp_path / "out")


def test_roles_are_enforced_in_the_library(lots, home, sheet, tmp_path):
    examiner, curator, nobody = (exemplar.Lab(home, exemplar.User("x", role)) for role in ("examiner", "curator", ""))
    assert exemplar.identify(examiner, "lots", sheet)[0].candidates[0].label == "B"
    refused = [
        lambda: exemplar.add(examiner, "lots", sheet),
        lambda: exemplar.retire(examiner, "lots", [1]),
        lambda: exemplar.edit_source(examiner, "lots", "A", {"date": ""}),
        lambda: exemplar.create(examiner, "new", "paper"),
        lambda: exemplar.configure(examiner, "lots", {}),
        lambda: exemplar.set_role(curator, "x", "admin"),
        lambda: exemplar.backup(curator, tmp_path / "b.zip"),
        lambda: exemplar.lookup(nobody, "lots", step=1, angle=1),
        lambda: exemplar.cases(nobody),
        lambda: exemplar.history(nobody),
        lambda: list(exemplar.inspect(nobody, sheet, kind="paper")),
    ]
    for attempt in refused:
        with pytest.raises(NotAllowedError):
            attempt()


def test_a_change_to_another_record_in_mid_edit_is_no_conflict(lots, monkeypatch):
    revise = curating.revise

    def overtaken(*arguments, **named):
        monkeypatch.undo()
        exemplar.retire(lots, "lots", [2])
        revise(*arguments, **named)

    monkeypatch.setattr(curating, "revise", overtaken)
    exemplar.edit(lots, "lots", {1: {"side": "top"}}, seen=1)
    assert [entry.action for entry in exemplar.history(lots, "lots").rows] == ["edit", "retire", "add"]


def test_a_retired_reference_keeps_the_reason_until_it_is_restored(lots):
    exemplar.retire(lots, "lots", iter([1]), reason="torn")
    assert exemplar.references(lots, "lots", retired=True).rows[0].columns["why_retired"] == "torn"
    exemplar.reinstate(lots, "lots", [1])
    assert "why_retired" not in exemplar.references(lots, "lots").rows[0].columns


def test_a_label_in_other_letter_case_joins_its_source(lots):
    exemplar.edit(lots, "lots", {1: {"label": "b"}, 2: {"label": "Ré"}, 3: {"label": "RE\u0301"}})
    assert [(s.label, n) for s, n in exemplar.sources(lots, "lots").rows] == [("A", 1), ("B", 5), ("C", 4), ("Ré", 2)]
    with pytest.raises(InputError, match="rename"):
        exemplar.edit(lots, "lots", {4: {"label": "a"}})
    exemplar.merge(lots, "lots", ["A"], "a")
    assert browsing.labels(lots, "lots") == ["B", "C", "Ré", "a"]


@pytest.mark.parametrize("exclude", ["the blue end", "0-100000"])
def test_defaults_that_would_break_an_examination_are_refused(lab, write, exclude):
    bands = range(400, 520, 5)
    rows = [
        f"S{n % 3}," + ",".join(f"{0.5 + 0.3 * math.sin(x / (9 + n % 3) + n / 50):.4f}" for x in bands)
        for n in range(12)
    ]
    table = write("spectra.csv", "\n".join(["label," + ",".join(f"{x} nm" for x in bands), *rows]))
    exemplar.add(lab, "woods", table, kind="spectrum", columns={"quantity": "reflectance"})
    with pytest.raises(InputError):
        exemplar.configure(lab, "woods", {"exclude": exclude})
    assert lab.collection("woods").revision == 1
    exemplar.configure(lab, "woods", {"exclude": "400-410"})
    assert "400-410" in lab.collection("woods").settings.values()


def test_a_dismissed_flag_stays_dismissed_until_its_reference_changes(lots, monkeypatch):
    flags = [Flag("It lies 3.1 bins off.", (1,), retire=True), Flag("It is a copy.", (1,)), Flag("Whose is it?", (2,))]
    monkeypatch.setattr(type(load_kind("paper")), "review", lambda kind, references: (flags, []))
    reviewing.dismiss(lots, "lots", flags[0], seen=1)
    exemplar.accept(lots, "lots", flags[2], label="c", seen=1)
    assert browsing.by_id(lots, "lots", [2])[0].label == "C"
    assert reviewing.open_flags(lots, "lots", flags, 1) == [flags[1]]
    flags[0] = Flag("It lies 2.9 bins off.", (1,), retire=True)
    assert exemplar.review(lots, "lots").dismissed == [flags[0]]
    exemplar.edit(lots, "lots", {1: {"label": "B"}})
    assert exemplar.review(lots, "lots").flags == flags
    assert exemplar.check(lots) == []


def test_a_renamed_or_retired_collection_still_serves_its_findings(lots, sheet):
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    renamed = describing.describe_collection(lots, "lots", name="Mill", note="From the mill.", seen=0)
    assert (renamed.name, renamed.note, renamed.revision) == ("Mill", "From the mill.", 1)
    with pytest.raises(ConflictError):
        describing.describe_collection(lots, "Mill", note="Other words.", seen=0)
    with pytest.raises(InputError, match="taken"):
        describing.describe_collection(lots, "lee2025", name="LOTS")
    describing.retire_collection(lots, "Mill", reason="superseded")
    assert [each.name for each in lots.collections()] == ["lee2025"]
    assert exemplar.reproduce(lots, "1", 1).agrees
    for use in (lambda: exemplar.retire(lots, "Mill", [1]), lambda: found(lots)):
        with pytest.raises(InputError, match="is retired"):
            use()
    describing.reinstate_collection(lots, "Mill")
    assert (found(lots), exemplar.check(lots)) == ([("B", "2021-01-10")], [])
