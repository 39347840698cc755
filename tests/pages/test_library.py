import pytest

import exemplar
from exemplar.lab.jobs import jobs
from exemplar.lab.library import browsing


def reference(lab, id):
    return browsing.by_id(lab, "lots", [id])[0]


def test_an_edit_outlasts_a_colleagues_change_to_another_row(app, lots, colleague):
    page = app("library", collection="lots")
    assert "1.5 mm 130°" in page.text
    page.click("Reference 3,").type("Note", "creased")
    exemplar.retire(colleague, "lots", [1])
    page.run().click("Save changes")
    assert reference(lots, 3).columns["note"] == "creased"


def test_an_edit_of_the_same_row_is_refused_once_and_keeps_its_text(app, lots, colleague):
    page = app("library", collection="lots").click("Reference 3,").type("Note", "creased")
    exemplar.edit(colleague, "lots", {3: {"note": "torn"}})
    assert "Kim changed this" in page.run().click("Save changes").text
    assert (reference(lots, 3).columns["note"], page.widget("text_input", "Note").value) == ("torn", "creased")
    page.click("Save changes")
    assert reference(lots, 3).columns["note"] == "creased"


def test_retire_keeps_its_note_and_a_label_keeps_its_spelling(app, lots):
    page = app("library", collection="lots").click("Reference 2,").type("Note", "wet sheet").click("Retire")
    assert "wet sheet" in page.set("checkbox", "Retired", True).text
    page.set("checkbox", "Retired", False).click("Reference 3,").type("Label", "b").click("Save changes")
    assert reference(lots, 3).label == "B"


def test_merging_asks_which_date_to_keep(app, lots):
    page = app("library", collection="lots", tab="sources").set("checkbox", "Choose several", True)
    page.click("Choose A").click("Choose B").click("Merge")
    assert len(exemplar.sources(lots, "lots").rows) == 3
    page.set("selectbox", "Date to keep", "2021-01-10").click("Merge")
    assert exemplar.sources(lots, "lots").rows[0][0].columns["date"] == "2021-01-10"


def test_a_bad_default_is_refused_and_hides_nothing(app, lots):
    page = app("library", collection="lots", tab="settings").type("Wrong matches", "0.9").click("Save the defaults")
    assert "must be at most" in page.text
    assert not lots.collection("lots").settings
    assert page.widget("button", "Prepare the export")


def test_a_collection_is_renamed_retired_and_brought_back(app, lots):
    page = (
        app("library", collection="lots", tab="settings").type("Name", "mill").type("Where its", "The mill's archive")
    )
    assert page.click("Save the name").address["collection"] == "mill"
    assert lots.collection("mill").note == "The mill's archive"
    page.click("Retire mill")
    assert lots.collection("mill").retired
    assert page.click("Bring it back").address == {"collection": "mill"}


def test_a_review_decision_outlasts_the_session(app, lots, monkeypatch):
    flags = [{"reason": f"Doubt about {id}.", "ids": [id], "retire": True, "edits": {}} for id in (1, 2, 3)]
    result = {"revision": lots.collection("lots").revision, "flags": flags, "exhibits": []}
    job = jobs.Job(lots.home, "", "", "review", {}, {}, "done", result=result)
    monkeypatch.setattr("exemplar.ui.library.review.finished", lambda *_: job)
    page = app("library", collection="lots", tab="review").click("Keep as it is")
    page.type("Right label", "C").click("Relabel it")
    assert reference(lots, 2).label == "C"
    assert "Doubts to look at: 1. " in app("library", collection="lots", tab="review").text


@pytest.mark.parametrize("name", ["examine", "methods"])
def test_an_empty_collection_leads_to_its_import(app, lab, name):
    exemplar.create(lab, "well", "rock")
    page = app(name, collection="well").follow("Import references")
    assert "a subfolder for each depth" in page.text
    assert "Paste" not in page.test.segmented_control[0].options
    for tab in ("references", "sources", "review"):
        assert "adds them under Import" in page.open("library", collection="well", tab=tab).text


def test_an_import_asks_about_an_ambiguous_date(app, lab, write):
    exemplar.create(lab, "new", "paper")
    page = app("library", collection="new", tab="import")
    assert (
        "3 April 2021 or 4 March 2021"
        in page.upload(write("t.csv", "label,date,step_1,angle_1\nA,03/04/2021,1.5,130\n")).text
    )
    assert "2021-04-03" in page.set("selectbox", "Date order", "day-first").text
    page.click("Add to the collection").wait_for("Added 1")


def test_a_small_collection_says_what_it_needs_and_travels_as_one_file(app, lab, write):
    rows = [["label", *range(400, 700, 20)], ["A", *range(10, 25)], ["B", *range(25, 10, -1)]]
    table = write("t.csv", "\n".join(",".join(map(str, row)) for row in rows))
    exemplar.add(lab, "inks", table, kind="spectrum", columns={"x_unit": "nm", "quantity": "reflectance"})
    page = app("library", collection="inks", tab="settings").click("Make the collection's file")
    assert exemplar.needs(lab, "inks")[0] in page.text
    page.follow("New collection").upload(next(lab.home.glob("jobs/*/made.zip")), to="A file that").click("Open it")
    assert "One thing is needed" in page.text
    page.widgets("text_input", "Name")[-1].set_value("their inks")
    assert "2 references" in page.run().follow("Open their inks").text
