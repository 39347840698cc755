import json

import pytest

import exemplar
from exemplar import CaseItem
from exemplar.errors import ConflictError, InputError, NotAllowedError
from exemplar.lab import wording


def test_sign_off_takes_a_second_person_and_later_changes_are_amendments(filed, kim, lee):
    with pytest.raises(NotAllowedError, match="second person"):
        exemplar.sign_off(kim, "7/27")
    with pytest.raises(NotAllowedError, match="own name"):
        exemplar.sign_off(kim, "7/27", reviewer="lee")
    signed = exemplar.sign_off(lee, "7/27", seen=filed.version)
    assert (signed.status, signed.sign_off.data["summary"]) == ("signed off", "version 1 reviewed by lee")
    with pytest.raises(InputError, match="needs its reason"):
        exemplar.amend_finding(kim, "7/27", 1, notes="Bent once")
    case = exemplar.amend_finding(kim, "7/27", 1, notes="Bent once", amendment="Miscounted")
    assert (case.status, case.findings[0].notes) == ("amended, awaiting review", "Bent once")
    assert "from 'Bent twice' to 'Bent once'. Reason: Miscounted" in case.events[-1].data["summary"]
    assert case.events[0].data["findings"][0]["notes"] == "Bent twice"


def test_a_reviewer_cannot_sign_what_changed_under_them(filed, kim, lee):
    exemplar.describe_case(kim, "7/27", title="New")
    with pytest.raises(ConflictError, match="kim"):
        exemplar.sign_off(lee, "7/27", seen=filed.version)


def test_the_named_examiner_cannot_be_the_named_reviewer(filed, coins):
    exemplar.describe_case(coins, "7/27", examiner="A. Kim")
    with pytest.raises(NotAllowedError, match="second person"):
        exemplar.sign_off(coins, "7/27", reviewer="a. kim")


def test_a_save_that_changes_nothing_is_not_work(filed, kim, lee):
    before = exemplar.describe_case(kim, "7/27", notes="One\nTwo", items=[CaseItem("Q1")])
    exemplar.describe_case(lee, "7/27", title="", notes="One\r\nTwo ", items=[CaseItem("Q1 ")])
    assert exemplar.amend_finding(lee, "7/27", 1, notes="Bent twice", withdrawn=False) == before
    assert exemplar.sign_off(lee, "7/27").status == "signed off"


def test_a_returned_case_waits_for_its_examiner_and_then_for_review(filed, kim, lee):
    def listed(lab, only):
        return [each.number for each in exemplar.cases(lab, only=only).rows]

    exemplar.describe_case(kim, "empty", title="No findings")
    assert (listed(lee, "to review"), listed(kim, "to review")) == (["7/27"], [])
    returned = exemplar.return_case(lee, "7/27", "Weigh it again")
    assert (returned.status, returned.comments, listed(lee, "to review")) == ("returned", "Weigh it again", [])
    exemplar.amend_finding(kim, "7/27", 1, notes="Weighed again")
    assert (listed(lee, "to review"), listed(kim, "open")) == (["7/27"], ["7/27", "empty"])
    assert exemplar.sign_off(lee, "7/27").comments == ""
    assert (listed(lee, "to review"), listed(kim, "open")) == ([], ["empty"])


def test_search(filed, kim):
    exemplar.describe_case(kim, "8/27", title="Timber", customer="Customs")
    words = ("", "PENNY bent", "customs", "%")
    found = [[each.number for each in exemplar.cases(kim, each).rows] for each in words]
    assert found == [["8/27", "7/27"], ["7/27"], ["8/27"], []]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ([CaseItem("")], "needs a name"),
        ([CaseItem("q1"), CaseItem("Q1")], "two items"),
        ([CaseItem("Q1", received="03/04/2021")], "a date such as"),
        ([CaseItem("Q1", received="2999-01-01")], "in the future"),
    ],
)
def test_a_bad_item_opens_no_case(lab, items, cause):
    with pytest.raises(InputError, match=cause):
        exemplar.describe_case(lab, "1", title="A title", items=items)
    assert exemplar.cases(lab).total == 0


def test_an_object_is_one_finding_whose_record_grows_with_its_readings(kim, write):
    def saved(count):
        files = [write(f"{count}/{n}.coin", str(7.02 + n / 1000)) for n in range(count)]
        result = exemplar.identify(kim, "simulated-coin", files, columns={"specimen": "Q1"})
        case = exemplar.save_to_case(kim, str(count), result, indices=[1, 2])
        (only,) = case.findings
        assert (only.finding, len(only.readings)) == (result.findings[0].combined, count)
        return len(json.dumps(case.events[0].data))

    assert saved(40) < 8 * saved(5)
    assert exemplar.reproduce(kim, "40", 1).agrees


def test_a_misfiled_finding_leaves_the_case_its_report_and_its_record(filed, coins, kim, examine, pages):
    exemplar.save_to_case(kim, "7/27", examine("stranger.coin", 9.04), notes="Private")
    exemplar.save_to_case(kim, "7/27", examine("third.coin", 5.04))
    exemplar.amend_finding(kim, "7/27", 2, notes="Very private")
    left = exemplar.move_finding(coins, "7/27", 2, "8/27")
    assert [each.number for each in left.findings] == [1, 3]
    for text in (" ".join(pages(kim)), json.dumps([each.data for each in left.record])):
        assert "stranger" not in text and "private" not in text.casefold()
    arrived = exemplar.case(kim, "8/27")
    assert (arrived.finding(1).actor, arrived.finding(1).notes) == ("kim", "Very private")
    assert not arrived.may_review("kim")
    assert arrived.hashes - left.hashes
    assert exemplar.reproduce(kim, "8/27", 1).agrees
    assert [each.number for each in exemplar.remove_finding(kim, "7/27", 1, reason="A trial").findings] == [3]
    assert exemplar.check(coins) == []


def test_a_refused_move_changes_neither_case(ready, kim, examine):
    before = exemplar.save_to_case(kim, "8/27", examine())
    with pytest.raises(InputError, match="needs its reason"):
        exemplar.move_finding(kim, "8/27", 1, "7/27")
    assert (exemplar.case(kim, "8/27"), exemplar.case(kim, "7/27")) == (before, ready)


def test_a_withdrawal_is_recorded_in_words(filed, kim):
    case = exemplar.amend_finding(kim, "7/27", 1, withdrawn=True)
    assert (case.standing, wording.case_record(case)[-1]["What"]) == ([], "finding 1: withdrawn")
