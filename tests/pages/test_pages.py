import subprocess
import sys

import pytest

import exemplar
from exemplar import kinds
from exemplar.kinds.signature.simulate import signed, slip
from exemplar.resources import ROOT

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def test_every_page_opens_on_a_new_home_without_torch():
    script = f"""
import sys
from tests.pages.conftest import App, Guard
Guard.standing = True
assert all(App(page).test.header for page in {PAGES!r})
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0


def test_look_up_follows_what_is_typed(app):
    page = app("look_up").set("text_input", "Step", "1,66").set("text_input", "Angle", "132.4")
    assert page.text.index("H202112") < page.text.index("H202206")
    assert "must be a number" in page.set("text_input", "Step", "wide").text
    assert "uninformative" in page.set("text_input", "Step", "1.32").set("text_input", "Angle", "360").text


def test_examine_from_upload_to_case(app, lots, sheet):
    page = app("examine", collection="lots").upload(sheet).wait_for("Match")
    assert "has not been measured" in page.test.get("page_link")[0].proto.label
    page.widget("text_input", "Case number").set_value("12")
    assert "Saved to case 12" in page.click("Save").text
    assert exemplar.case(lots, "12").findings[0].finding.candidates[0].label == "B"
    assert "Case 12" in page.click("Open the case").text


def test_a_finding_quotes_only_a_validation_of_its_own_references(app, lots, sheet, monkeypatch):
    monkeypatch.setattr("exemplar.lab.examine.validating.versions", lambda: {"exemplar": "an earlier one"})
    exemplar.validate(lots, "lots")
    exemplar.fit(lots, "lots")
    page = app("examine", collection="lots").upload(sheet)
    assert "Match with a wrong source: 0.0%" in page.text
    assert "Match when the true source was left out" in app("methods", collection="lots").text.partition("In detail")[0]
    exemplar.retire(lots, "lots", [1])
    exemplar.fit(lots, "lots")
    assert "Measured error" not in page.run().wait_for("Match").text


def test_a_kind_that_cannot_be_loaded_leaves_the_others_working(app, lab, monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "coin", "exemplar.kinds.rock.kind:Rock")
    exemplar.create(lab, "coins", "coin")
    monkeypatch.setitem(kinds.KINDS, "coin", "exemplar.kinds.missing:Coin")
    kinds.load_kind.cache_clear()
    home = app("home")
    assert "The kind coin could not be loaded" in home.text
    assert home.widget("button", "Signature")
    assert "Type a step" in app("look_up").text
    assert "could not be loaded" in app("library", collection="coins").text


def test_the_home_pages_paper_buttons_open_a_paper_collection(app, lab):
    exemplar.create(lab, "well", "rock")
    assert app("home", collection="well").click("Examine a sheet").widget("selectbox", "Collection").value == "lee2025"


@pytest.mark.parametrize("name", ["examine", "methods"])
def test_an_empty_collection_leads_to_its_import(app, lab, name):
    exemplar.create(lab, "well", "rock")
    page = app(name, collection="well").click("Import references")
    assert "a subfolder for each depth" in page.text
    assert "Paste" not in page.test.segmented_control[0].options


@pytest.mark.parametrize("tab", ["References", "Sources", "Review"])
def test_an_empty_tab_says_where_references_come_from(app, lab, tab):
    exemplar.create(lab, "well", "rock")
    assert "adds them under Import" in app("library", collection="well", **{"library tab": tab}).text


def test_creating_a_collection_empties_its_form(app):
    page = app("library")
    page.widget("text_input", "Name").set_value("mill")
    assert "mill is ready" in page.click("Create").text
    assert page.widget("text_input", "Name").value == ""


def test_a_bad_default_does_not_hide_the_export(app, lab):
    exemplar.create(lab, "writers", "signature")
    page = app("library", collection="writers", **{"library tab": "Settings and export"})
    page.test.session_state["library tab"] = "Settings and export"
    assert "must be a number" in page.set("text_input", "Ratio needed", "lots").text
    assert page.widget("button", "Prepare the export")


def test_a_signature_without_a_claim_asks_for_its_writer(app, lab, tmp_path):
    for attempt in range(3):
        slip(signed(0, attempt)).save(tmp_path / f"{attempt}.png")
    exemplar.add(lab, "writers", [tmp_path / "0.png", tmp_path / "1.png"], kind="signature", columns={"label": "A"})
    exemplar.fit(lab, "writers")
    page = app("examine", collection="writers").upload(tmp_path / "2.png")
    assert "Choose the claimed writer" in page.text
    assert "--label" not in page.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [("step_1,angle_1\n-1,10\n", "row 2"), (b"\x89PNG\r\n\x1a\n torn", "bad.csv"), ("", "empty")],
)
def test_a_bad_upload_is_named(app, lots, write, content, cause):
    exemplar.fit(lots, "lots")
    assert cause in app("examine", collection="lots").upload(write("bad.csv", content)).wait_for("Could not be").text
    assert "bad.csv" in app("compare").upload(write("bad.csv", content)).text


def test_an_import_asks_about_an_ambiguous_date(app, lab, write):
    exemplar.create(lab, "new", "paper")
    page = app("library", collection="new", **{"library tab": "Import"})

    def stay():  # AppTest does not keep a tab open
        page.test.session_state["library tab"] = "Import"
        return page

    table = write("t.csv", "label,date,step_1,angle_1\nA,03/04/2021,1.5,130\n")
    assert "3 April 2021 or 4 March 2021" in stay().upload(table).text
    assert "2021-04-03" in stay().set("selectbox", "Date order", "day-first").text
    stay().click("Add to the collection").wait_for("Added 1")


def test_users_text_never_reaches_markdown(app, lots, sheet):
    label = "![x](http://127.0.0.1:9/x) <img src=x>"
    exemplar.merge(lots, "lots", ["B"], label)
    exemplar.fit(lots, "lots")
    exemplar.save_to_case(lots, label, exemplar.identify(lots, "lots", sheet), description=label)
    looked = app("look_up", collection="lots").set("text_input", "Step", "1.7").set("text_input", "Angle", "126")
    for page in (looked, app("examine", collection="lots").upload(sheet), app("cases")):
        assert label in page.text
        assert not any("<img" in each.proto.body for each in page.test.get("html"))
        assert not [*page.test.markdown, *page.test.caption]


def test_a_case_is_reproduced_and_signed_off(app, lots, sheet):
    exemplar.save_to_case(lots, "12", exemplar.identify(lots, "lots", sheet))
    page = app("cases").click("Reproduce").wait_for("the finding agrees")
    assert "second person" in page.click("Sign off").text
    page.widget("text_input", "Reviewer's name").set_value("Lee")
    assert "Signed off. Last changed" in page.click("Sign off").text


def test_a_kind_from_another_package_runs_through_the_pages(app, lab, toy, write):
    exemplar.add_example(lab, "coin")
    chosen = {"collection": "simulated-coin"}
    page = app("examine", **chosen).upload(write("a.coin", "9.1")).wait_for("The nearest mint is West")
    assert "Mean masses" in page.text
    assert "The nearest mint is South" in page.set("text_input", "Tare", "2").text
    page = app("methods", **chosen).click("Validate").click("Validate")
    assert page.text.count("It goes on if you leave") <= 1
    page.wait_for("Right source named first")
    assert len(app("library", **chosen).test.dataframe[0].value) == 9
