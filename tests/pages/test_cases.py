import pytest

import exemplar


@pytest.fixture
def result(fitted, sheet):
    return exemplar.identify(fitted, "lots", sheet)


@pytest.fixture
def case(fitted, result):
    exemplar.save_to_case(fitted, "12", result, description="the will")
    return exemplar.save_to_case(fitted, "12", result, description="the codicil")


def test_among_dozens_of_cases_only_the_named_one_is_shown_or_signed(app, fitted, colleague, result):
    with fitted.database.connect():
        for number in range(30):
            exemplar.describe_case(colleague, f"C-{number:02}", title=f"Matter {number}.")
    for number in ("C-01", "C-10"):
        exemplar.save_to_case(colleague, number, result)
    page = app("cases", case="C-01")
    assert "Matter 1." in page.text
    assert "There is no case 'C-0'" in page.open("cases", case="C-0").text
    assert "Matter" not in page.text

    page.open("cases").test.pagination[0].set_value(2)
    page.run().follow("Open case C-05").open("cases", case="C-05", tab="details").type("Notes", "half written")
    exemplar.describe_case(colleague, "C-99", title="A new one")
    assert page.run().widget("text_area", "Notes").value == "half written"
    assert (
        page.open("home").open("cases", case="C-05", tab="details").widget("text_area", "Notes").value == "half written"
    )

    page.open("cases", case="C-01", tab="review").click("Sign off")
    assert (page.address["case"], page.widgets("button", "Sign off")) == ("C-01", [])
    assert [each.number for each in exemplar.cases(fitted).rows if each.was_signed_off] == ["C-01"]


def test_a_change_that_the_reviewer_has_not_read_is_not_signed(app, fitted, colleague, case):
    page = app("cases", case="12", tab="review")
    exemplar.describe_case(colleague, "12", opinion="It is a forgery.")
    assert "Kim: describe case" in page.type("Reviewer's name", "Lee").text
    assert "Kim changed this case" in page.click("Sign off").text
    assert not exemplar.case(fitted, "12").was_signed_off
    page.click("I have read this").click("Sign off")
    assert "reviewed by Lee" in exemplar.case(fitted, "12").sign_off.data["summary"]


def test_todays_answer_goes_when_the_references_change(app, fitted, case):
    page = app("cases", case="12", finding="1", tab="record").click("Try today's references").wait_for("say the same")
    exemplar.retire(fitted, "lots", [5, 6, 7, 8])
    assert "say the same" not in page.run().text
    assert "2 saved findings relied on references" in page.text


def test_withdrawing_a_finding_leaves_it_open(app, fitted, case):
    page = app("cases", case="12", finding="2", tab="edit").set("checkbox", "Withdrawn", True).click("Save the change")
    assert "This finding was withdrawn" in page.text
    assert page.widget("text_input", "Description").value == "the codicil"
    assert [each.number for each in exemplar.case(fitted, "12").standing] == [1]


def test_saving_never_suggests_a_case_and_a_misfiled_finding_can_leave(app, fitted, case, sheet):
    page = app("cases", case="12").open("examine", collection="lots").upload(sheet)
    assert page.widget("text_input", "Case number").value == ""
    assert "It is added to case 12" in page.type("Case number", "12").text
    assert page.click("Save").widget("text_input", "Case number").value == ""
    assert page.follow("Open case 12").follow("Finding 3").address == {"case": "12", "finding": "3"}
    page.open("cases", case="12", finding="3", tab="edit").type("Reason", "misfiled").click("Remove it")
    assert [each.number for each in exemplar.case(fitted, "12").findings] == [1, 2]
    assert page.address == {"case": "12"}


def test_saving_nothing_is_no_work_and_a_word_bullet_blocks_no_report(app, fitted, colleague, result, tmp_path):
    exemplar.save_to_case(colleague, "12", result)
    page = app("cases", case="12", tab="details")
    assert "Nothing was changed" in page.click("Save").text
    assert exemplar.case(fitted, "12").may_review(fitted.user.name)
    page.type("Notes", "\uf0b7 torn corner").click("Save")
    assert "torn corner" in exemplar.case(fitted, "12").notes
    assert exemplar.report(fitted, "12", tmp_path / "12.pdf").read_bytes().startswith(b"%PDF")


def test_a_case_goes_from_its_details_to_an_issued_report(app, fitted, case):
    page = (
        app("upkeep", tab="profile")
        .type("Laboratory", "County lab")
        .type("Address", "1 High St")
        .click("Save the profile")
    )
    page.open("cases", case="12").follow("Write them").type("Your opinion", "Both are of lot B.")
    page.type("Customer", "The court").type("What the customer asked", "Which lot?").type("Examiner's name", "Ada")
    page.type("Item", "Q1").type("Description", "A will").type("Condition", "Good").type("Received", "2024-01-02")
    page.click("Save").open("cases", case="12").follow("Review")
    assert "second person" in page.click("Sign off").text
    page.type("Reviewer's name", "Lee").type("Reviewer's comments", "Say why.").click("Return with comments")
    assert "The reviewer returned it: Say why." in page.open("cases", case="12").text
    page.open("cases", case="12", tab="review").type("Reviewer's name", "Lee").click("Sign off")
    page.click("Issue the report").wait_for("Issued by")
    assert "has changed since" not in page.text
    assert page.widget("download_button", "Download report 12/R1")


def test_home_lists_a_flagged_case_and_its_finding_can_be_upheld(app, fitted, case):
    exemplar.merge(fitted, "lots", ["B"], "B2")
    exemplar.recall(fitted)
    page = app("home")
    assert "Flagged: 1" in page.text
    page.follow("Open case 12").follow("See the finding").type("Your reason", "Only renamed").click("Uphold it")
    assert [each.flagged for each in exemplar.case(fitted, "12").findings] == [False, True]
