import pytest

import exemplar
from exemplar.errors import InputError, NotAllowedError
from exemplar.lab import wording
from tests.conftest import HEADINGS, reading

COINS = "simulated-coin"


def retire(lab, label):
    exemplar.retire(lab, COINS, [each.id for each in exemplar.references(lab, COINS).rows if each.label == label])


def test_a_finding_reproduces_after_its_references_are_retired(filed, coins):
    retire(coins, "South")
    assert exemplar.reproduce(coins, "7/27", 1).agrees
    today = exemplar.reproduce(coins, "7/27", 1, today=True)
    assert (today.agrees, today.revision, today.rule_changed) == (False, 2, False)
    assert "South" not in [each.label for each in today.finding.candidates]


def test_a_change_outdates_every_finding_and_flags_those_whose_answer_changes(ready, coins, kim, examine):
    other = exemplar.save_to_case(kim, "8/27", examine(mass=9.05))
    assert exemplar.outdated(coins) == []
    exemplar.merge(coins, COINS, ["South"], "Quay")
    assert {each.case: "South" in each.causes[0] for each in exemplar.outdated(coins)} == {"7/27": True, "8/27": True}
    assert exemplar.outdated(coins, collection="lee2025") == []
    assert {each.case: bool(each.differences) for each in exemplar.recall(coins)} == {"7/27": True, "8/27": False}
    (flagged,) = exemplar.cases(kim, only="flagged").rows
    assert (flagged.number, flagged.status, flagged.finding(1).finding) == (
        "7/27",
        "signed off",
        ready.finding(1).finding,
    )
    assert "Quay" in wording.recheck_statement(flagged.finding(1))
    assert exemplar.case(kim, "8/27").version == other.version
    assert exemplar.recall(coins) == []
    exemplar.merge(coins, COINS, ["Quay"], "South")
    exemplar.recall(coins)
    assert exemplar.cases(kim, only="flagged").total == 0
    assert exemplar.check(coins) == []


def test_a_report_is_not_issued_on_a_finding_that_no_longer_holds(ready, coins, kim, lee, pages):
    retire(coins, "South")
    assert "Out of date: finding 1" in pages(kim)[0]
    with pytest.raises(InputError, match="flagged"):
        exemplar.issue_report(kim, "7/27")
    assert "Flagged" in pages(kim)[0]
    renewed = exemplar.renew_finding(kim, "7/27", 1, amendment="South was mislabelled")
    assert [(each.number, each.notes) for each in renewed.standing] == [(2, "Bent twice")]
    assert "South" not in renewed.finding(2).finding.shortlist
    exemplar.sign_off(lee, "7/27")
    assert exemplar.issue_report(kim, "7/27").number == "7/27/R1"


def test_an_upheld_finding_is_flagged_again_only_by_something_new(filed, coins, kim, lee, pages):
    exemplar.merge(coins, COINS, ["South"], "Quay")
    exemplar.recall(coins)
    with pytest.raises(InputError, match="flagged"):
        exemplar.sign_off(lee, "7/27")
    assert not exemplar.uphold_finding(kim, "7/27", 1, "The mint was only renamed").flagged
    assert "upholds the finding: The mint was only renamed" in pages(kim)[0]
    for label, flagged in (("Moor", False), ("Quay", True)):
        exemplar.merge(coins, COINS, [label], f"New {label}")
        exemplar.recall(coins)
        assert exemplar.case(kim, "7/27").flagged == flagged


def test_a_release_that_changes_a_method_outdates_findings_and_ends_its_approval(filed, coins, examine, monkeypatch):
    exemplar.approve_method(coins, COINS, exemplar.validate(coins, COINS).number)
    monkeypatch.setattr("exemplar_toy.Nearest.version", 2)
    assert [each.causes for each in exemplar.outdated(coins)] == [("A release has changed the method.",)]
    assert [each.current for each in exemplar.approvals(coins, COINS)] == [False]
    assert "has changed since it was approved" in examine()[0].statements[-1]


def test_a_finding_made_in_an_unapproved_way_says_so(coins, kim, examine, pages):
    def warned(**settings):
        return any("approved" in each for each in examine(settings=settings)[0].statements)

    validation = exemplar.validate(coins, COINS).number
    assert not warned(tolerance=0.3)
    with pytest.raises(NotAllowedError):
        exemplar.approve_method(kim, COINS, validation)
    exemplar.approve_method(coins, COINS, validation)
    assert (warned(), warned(tolerance=0.3)) == (False, True)
    exemplar.save_to_case(kim, "7/27", examine())
    exemplar.save_to_case(kim, "7/27", examine(settings={"tolerance": 0.3}))
    text = " ".join(pages(kim))
    assert "of finding 1 were approved by" in text and "No approval of the method and settings of finding 2" in text
    exemplar.withdraw_approval(coins, COINS, validation)
    assert not warned(tolerance=0.3)
    retire(coins, "Moor")
    with pytest.raises(InputError, match="validate again"):
        exemplar.approve_method(coins, COINS, validation)


def test_a_finding_of_the_old_rule_is_outdated_and_shows_both_answers(released, pages):
    saved = exemplar.case(released, "1").finding(1).finding
    (stale,) = exemplar.outdated(released)
    assert any("the rule" in cause for cause in stale.causes)
    again = exemplar.reproduce(released, "1", 1)
    said = " ".join(wording.reproduction_statements(again, today=False))
    assert all(
        text in said for text in ("The rule that makes a verdict has changed", saved.reason, again.finding.reason)
    )
    text = " ".join(pages(released, "1"))
    assert all(each in text for each in (saved.reason, *saved.statements, "Match with a wrong source"))


def test_a_corrected_date_flags_a_case_only_if_its_dating_changes(lots, write):
    sheet = write("sheet.csv", HEADINGS + reading("C", 5))
    early = exemplar.identify(lots, "lots", sheet, settings={"claimed_date": "2020-06-01"})
    assert early[0].details["dating"] == "predates"
    exemplar.save_to_case(lots, "1", early)
    exemplar.edit_source(lots, "lots", "A", {"date": "2019-12-01"})
    assert [each.differences for each in exemplar.recall(lots)] == [()]
    exemplar.save_to_case(lots, "2", exemplar.identify(lots, "lots", sheet, settings={"claimed_date": "2023-01-01"}))
    exemplar.edit_source(lots, "lots", "B", {"date": "2021-02-20"})
    assert "after 20 February 2021" in exemplar.recall(lots, case="2")[0].differences[0]
    exemplar.edit_source(lots, "lots", "C", {"date": "2020-03-01"})
    assert "dating was 'predates' and is now 'possible'" in exemplar.recall(lots, case="1")[0].differences[0]
