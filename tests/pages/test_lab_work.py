"""Controls that a lab uses now and then."""

import io

from PIL import Image

import exemplar
from exemplar.lab.library.tables import current_table, table_named


def test_a_changed_answer_is_flagged_renewed_and_moved(app, fitted, sheet):
    exemplar.save_to_case(fitted, "12", exemplar.identify(fitted, "lots", sheet))
    exemplar.describe_case(fitted, "13", title="The right one")
    exemplar.retire(fitted, "lots", [each.id for each in exemplar.references(fitted, "lots").rows if each.label == "B"])
    page = app("home").click("Examine again").open("cases", case="12", finding="1")
    assert "Flagged: its answer would change" in page.text
    page.click("Renew it").run()
    assert [each.withdrawn for each in exemplar.case(fitted, "12").findings] == [True, False]
    page.open("cases", case="12", finding="2", tab="edit").type("The right case's number", "13").click("Move it there")
    assert [each.finding.provenance["revision"] for each in exemplar.case(fitted, "13").findings] == [2]


def test_rows_are_pasted_or_taken_from_the_inbox(app, fitted, sheet):
    page = app("examine", collection="lots").set("button_group", "Take it from", "Paste")
    assert "It matches B" in page.type("Rows from", sheet.read_text().replace(",", "\t")).click("Read the rows").text
    (fitted.inbox / "sheet.csv").write_bytes(sheet.read_bytes())
    page = app("examine", collection="lots").set("button_group", "Take it from", "Inbox")
    assert "It matches B" in page.set("selectbox", "File or folder", "sheet.csv").text


def test_an_admin_sets_a_profile_and_a_role(app, lab):
    Image.new("RGB", (40, 20), "navy").save(logo := io.BytesIO(), "PNG")
    page = app("upkeep", tab="profile").type("Laboratory", "A simulated lab")
    page.upload(("logo.png", logo.getvalue()), to="Logo").click("Save the profile")
    assert (exemplar.profile(lab).name, exemplar.profile(lab).logo.name) == ("A simulated lab", "logo.png")
    page.open("upkeep", tab="roles").type("User", "kim@lab.example").click("Set the role")
    assert exemplar.roles(lab) == {"kim@lab.example": "examiner"}
    assert "font" in page.open("upkeep", tab="fonts").upload(("a.ttf", b"no"), to="A font").click("Add the font").text


def test_a_listing_is_imported_and_a_collection_scales_a_comparison(app, lab):
    fretboard, bead, _ = exemplar.add_example(lab, "spectrum").questioned.values()
    page = app("library", collection="simulated-spectrum", tab="tables")
    page.upload(("listing.csv", table_named("listing").template.encode()), to="Listing table").click("Use this table")
    assert current_table(lab, "listing").name == "listing.csv"
    assert "no verdict" in page.open("compare", kind="spectrum").upload(fretboard, bead).text
    assert "They differ" in page.set("selectbox", "Collection", "simulated-spectrum").text


def test_a_packed_case_is_opened(app, lab, sheet, lots_table, tmp_path):
    other = exemplar.Lab(tmp_path / "other")
    exemplar.add(other, "lots", lots_table, kind="paper")
    exemplar.save_to_case(other, "7", exemplar.identify(other, "lots", sheet))
    page = app("cases", tab="receive").upload(exemplar.pack_case(other, "7", tmp_path / "7.zip"), to="The case's file")
    assert "It has arrived whole" in page.click("Open it").text
    assert "It matches B" in page.open("cases", case="7").text
