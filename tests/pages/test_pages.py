"""What holds for every page."""

import subprocess
import sys

import exemplar
from exemplar import kinds
from exemplar.resources import ROOT

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def test_every_page_opens_on_a_new_home_without_torch_and_leaves_the_address_alone():
    script = f"""
import sys
from tests.pages.conftest import App, Guard
Guard.standing = True
session = App("home")
for page in {PAGES!r}:
    assert session.open(page).test.page_link, page
    assert not session.address, page  # or Back would take two presses
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0


def test_an_unknown_record_in_the_address_is_an_error(app, fitted, sheet):
    exemplar.save_to_case(fitted, "12", exemplar.identify(fitted, "lots", sheet))
    session = app("home")
    for page, address, said in [
        ("examine", {"collection": "gone"}, "no collection 'gone'"),
        ("compare", {"kind": "coins"}, "no kind 'coins'"),
        ("library", {"collection": "lots", "tab": "attic"}, "no tab 'attic'"),
        ("methods", {"collection": "lots", "validation": "7"}, "no validation 7"),
        ("cases", {"case": "12", "finding": "2"}, "no finding 2"),
        ("cases", {"case": "12", "finding": "first"}, "no finding 'first'"),
    ]:
        assert said in session.open(page, **address).text


def test_a_new_home_offers_each_kind_alike_and_looks_up(app):
    page = app("home")
    count = len(kinds.kind_names())
    assert len(page.widgets("page_link", "Try the example")) == count
    assert sum("ex-picture" in each.proto.body and "<img" in each.proto.body for each in page.test.get("html")) == count
    assert "H202103" in page.type("Step", "1.60").type("Angle", "132.5").text
    assert page.follow("Use my own references").type("Name", "mill").click("Create").address["collection"] == "mill"
    assert "a subfolder for each lot" in page.text
    assert page.follow("New collection").widget("text_input", "Name").value == ""


def test_look_up_follows_what_is_typed(app):
    page = app("look_up").type("Step", "1,66").type("Angle", "132.4")
    assert page.text.index("H202112") < page.text.index("H202206")
    assert "must be a number" in page.type("Step", "wide").text
    assert "uninformative" in page.type("Step", "1.32").type("Angle", "360").text
    assert "13250" in page.type("Angle", "13250").text
    assert "H202103" not in page.text
    page.type("Step", "1.60").type("Angle", "132.5").click("Add a row").widgets("text_input", "Step")[1].set_value(
        "1.3"
    )
    assert "Angle (degrees) in row 2" in page.run().text
    assert "H202103" not in page.text


def test_a_kind_that_cannot_be_loaded_leaves_the_others_working(app, lab, monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "coin", "exemplar.kinds.rock.kind:Rock")
    exemplar.create(lab, "coins", "coin")
    monkeypatch.setitem(kinds.KINDS, "coin", "exemplar.kinds.missing:Coin")
    kinds.load_kind.cache_clear()
    page = app("home")
    assert "The kind coin could not be loaded" in page.text
    assert "Signature" in page.text
    assert page.open("look_up").widget("text_input", "Step")
    assert "could not be loaded" in page.open("library", collection="coins").text


def test_users_text_never_reaches_markdown(app, lots, sheet):
    label = "![x](http://127.0.0.1:9/x) <img src=x>"
    exemplar.merge(lots, "lots", ["B"], label)
    exemplar.fit(lots, "lots")
    exemplar.save_to_case(lots, label, exemplar.identify(lots, "lots", sheet), description=label)
    page = app("home")
    for visit in (
        lambda: page,
        lambda: page.open("look_up", collection="lots").type("Step", "1.7").type("Angle", "126"),
        lambda: page.open("examine", collection="lots").upload(sheet),
        lambda: page.open("library", collection="lots"),
        lambda: page.open("cases", case=label),
    ):
        assert label in visit().text
        assert not any("<img src=x" in each.proto.body for each in page.test.get("html"))
        assert not any("![x]" in each.label for each in (*page.test.button, *page.test.page_link))
        assert not [*page.test.markdown, *page.test.caption]


def test_a_kind_from_another_package_runs_through_the_pages(app_with_processes, lab, toy, write):
    exemplar.add_example(lab, "coin")
    exemplar.fit(lab, "simulated-coin")
    page = app_with_processes("examine", collection="simulated-coin")
    assert "Mean masses" in page.text
    assert page.upload(write("a.coin", "9.01")).text.index("West") < page.text.index("South")
    assert page.type("Tare", "2").text.index("South") < page.text.index("West")
    page.follow("Methods").click("Validate").click("Validate")
    assert page.text.count("It goes on if you leave") <= 1
    assert "higher" in page.wait_for("Right source named first").text
    assert "Approved" in page.follow("Open nearest").click("Approve").text
    assert page.follow("Library").widget("button", "Reference 1,")
    assert "mass (g)" in page.text


def test_a_backup_is_restored_only_after_a_tick(app_with_processes, lots):
    backup = exemplar.backup(lots, lots.inbox / "monday.zip")
    exemplar.create(lots, "later", "paper")
    page = app_with_processes("upkeep", tab="backups").set("selectbox", "A backup in the home", backup)
    assert page.widget("button", "Restore").disabled
    page.set("checkbox", "Replace all", True).click("Restore").wait_for("Restored")
    assert [each.name for each in exemplar.Lab().collections()] == ["lee2025", "lots"]
