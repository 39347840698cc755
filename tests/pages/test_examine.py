import io

import numpy as np
import pytest
from PIL import Image

import exemplar
from exemplar.kinds.signature.example.simulate import signed, slip
from exemplar.ui.examine.bench import Bench
from tests.conftest import HEADINGS, reading


def result_of(page):
    """The one that the page shows."""
    benches = [each for each in page.test.session_state.values() if isinstance(each, Bench)]
    return next(each.result._last[0][1] for each in benches if each.result._last)


def scan(steps, **saving):
    """Paper at 300 dpi, with marks of these steps in mm."""
    y, x = np.mgrid[:700, :700] * 25.4 / 300
    waves = sum(np.cos(2 * np.pi * (x * np.cos(n + 0.4) + y * np.sin(n + 0.4)) / step) for n, step in enumerate(steps))
    levels = 170 + 4 * waves + np.random.default_rng(int(steps[0] * 100)).normal(0, 4, x.shape)
    image, content = Image.fromarray(levels.astype(np.uint8)), io.BytesIO()
    image.resize((saving.pop("side", 700),) * 2).save(content, "PNG", **saving)
    return content.getvalue()


ONE, OTHER = (1.0, 1.4, 0.8), (1.2, 1.9, 0.65)


def test_an_examination_outlasts_other_pages_and_is_saved(app, fitted, sheet):
    page = app("examine", collection="lots").upload(sheet).type("Claimed date", "2019-05-01")
    before = page.text
    assert page.follow("Methods").follow("Library").follow("Examine").text == before
    assert page.widget("text_input", "Claimed date").value == "2019-05-01"
    assert not page.widgets("text_input", "Mark to isolate")
    assert "Saved to case 12" in page.type("Case number", "12").click("Save").text
    finding = exemplar.case(fitted, "12").findings[0].finding
    assert (finding.candidates[0].label, finding.provenance["settings"]["claimed_date"]) == ("B", "2019-05-01")


def test_the_answer_follows_the_claimed_date_which_stays_with_the_file(app, fitted, write):
    headings, row = HEADINGS.split(",", 2)[2].strip(), reading("C", 5).split(",", 2)[2].strip()
    page = app("examine", collection="lots").upload(write("sheet.csv", f"{headings}\n{row}"))
    for date, dating in (("2020-05-01", "predates"), ("2023-05-01", "possible")):
        assert result_of(page.type("Claimed date", date))[0].details["dating"] == dating
    assert "must be a date" in page.type("Claimed date", "2023-05-").text
    assert not page.test.download_button  # no answer is left standing for another date
    exemplar.fit(fitted, "lee2025")
    page.type("Claimed date", "2023-05-01").set("selectbox", "Collection", "lee2025")
    assert page.widget("text_input", "Claimed date").value == "2023-05-01"
    assert "sheet.csv" in page.text

    dated = write("dated.csv", f"claimed_date,{headings}\n2023-05-01,{row}\n2020-05-01,{row.replace('C5', 'C6')}\n")
    page = app("examine", collection="lots").upload(dated)
    assert [each.details["dating"] for each in result_of(page)] == ["possible", "predates"]
    assert result_of(page)[1].headline in page.text.partition("verdict:")[2]  # the alarming one is open


def test_values_given_before_a_file_hold_for_it_and_for_the_next(app, lab, write):
    rng, x = np.random.default_rng(0), np.arange(400, 700, 10)
    curves = {label: 0.4 + 0.3 * np.sin(x / width) for label, width in (("A", 20), ("B", 45))}
    rows = [
        f"{k},{k}{n}," + ",".join(map(str, y + rng.normal(0, 0.01, len(x))))
        for k, y in curves.items()
        for n in range(4)
    ]
    table = write("t.csv", "\n".join(["label,specimen," + ",".join(map(str, x)), *rows]))
    exemplar.add(lab, "inks", table, kind="spectrum", columns={"x_unit": "nm", "quantity": "reflectance"})
    exemplar.fit(lab, "inks")

    def spectrum(name, y):
        return write(name, "\n".join(f"{a} {b}" for a, b in zip(x, y, strict=True)))

    lamp = 1000 + 5 * x
    page = app("examine", collection="inks").upload(spectrum("white.txt", lamp), to="White reference")
    page.set("selectbox", "Unit of the x axis", "nm")
    page.upload(spectrum("one.txt", lamp * curves["B"])).upload(spectrum("two.txt", lamp * curves["A"]))
    result = result_of(page)
    assert [each.candidates[0].label for each in result] == ["B", "A"]
    assert [(each.files["white"].name, each.columns["x_unit"]) for each in result.questioned] == [
        ("white.txt", "nm")
    ] * 2
    assert len(result_of(page.set("checkbox", "These all show one object", True)).objects) == 1


def test_a_resolution_goes_only_to_the_file_that_lacks_one(app):
    page = app("compare").upload(("tagged.png", scan(ONE, dpi=(300, 300))), ("bare.png", scan(ONE, side=1050)))
    assert "bare.png" in page.text.partition("One thing is needed")[2]
    page.widgets("text_input", "Resolution")[-1].set_value("450")
    assert result_of(page.run())[0].verdict == "match"
    assert result_of(page.click("Undo").type("Resolution", "450"))[0].verdict == "match"


def test_compared_pages_keep_the_order_given_and_are_tied_to_their_files(app):
    names = ["title.png", "terms.png", "signatures.png", "annex.png", "Thumbs.db", "Title.png"]
    page = app("compare").upload(*((name, scan(OTHER if "sign" in name else ONE, dpi=(300, 300))) for name in names))
    finding = result_of(page)[0]
    assert [each["item"] for each in finding.details["pages"]] == [name for name in names if name != "Thumbs.db"]
    assert "age 3" in finding.reason
    assert "signatures.png" in finding.reason
    assert "age 2" in result_of(page.click("Put in order").click("Move signatures.png up").click("Done"))[0].reason


def test_a_wells_files_stay_with_that_well(app, lab, write):
    for name in ("north", "south"):
        for depth in (1850, 1900):
            Image.fromarray(np.random.default_rng(depth).integers(0, 255, (128, 128), np.uint8)).save(
                path := write(f"{name}/{name}_{depth}m.png", b"")
            )
        exemplar.add(lab, name, path.parent, kind="rock")
    exemplar.fit(lab, "north", method="texture")
    page = app("examine", collection="north").set("selectbox", "Method", "texture").upload(path)
    page.upload(write("old.csv", "formation,top_m\nChalk,1800\n"), to="Formation tops")
    page.upload(write("new.csv", "formation,top\nMarl,1800\n"), to="Formation tops")
    assert "Remove old.csv" not in [each.label.replace("\\", "") for each in page.test.button]
    assert "One thing is needed" in page.text
    page.widgets("selectbox", "Unit of log")[-1].set_value("m")
    assert result_of(page.run()).settings()["tops"].name == "new.csv"
    page.type("Casing shoe", "deep").type("Casing shoe", "1880m")
    assert result_of(page).settings()["tops"].name == "new.csv"
    assert result_of(page)[0].details["depth"] >= 1880
    page.set("selectbox", "Collection", "south")
    assert "new.csv" not in page.text
    assert page.widget("text_input", "Casing shoe").value == ""


def test_a_signature_opens_at_its_page_and_a_named_writer_is_not_overridden(app, lab, tmp_path, write):
    for number, writer in enumerate("AB"):
        for attempt in range(3):
            slip(signed(number, attempt)).save(write(f"references/{writer}/{attempt}.png", b""))
    exemplar.add(lab, "writers", tmp_path / "references", kind="signature")
    exemplar.fit(lab, "writers")
    last = slip(signed(1, 5))
    blank = Image.new(last.mode, last.size, "white")
    blank.save(tmp_path / "lease.pdf", save_all=True, append_images=[blank, last], resolution=300)
    page = app("examine", collection="writers").upload(tmp_path / "lease.pdf")
    assert "Choose the claimed writer" in page.text
    assert "--label" not in page.text
    assert page.widget("selectbox", "Picture").value == "lease.pdf, page 3"
    assert [each.item for each in result_of(page.set("selectbox", "Claimed writer", "A"))] == ["lease.pdf, page 3"]
    page.upload(write("list.csv", "file,label,page\nlease.pdf,B,3\n"))
    assert [each.label for each in result_of(page).questioned] == ["B"]
    assert "name their own writer" in page.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [("step_1,angle_1\n-1,10\n", "row 2"), (b"\x89PNG\r\n\x1a\n torn", "bad.csv"), ("", "empty")],
)
def test_a_bad_upload_is_named(app, fitted, write, content, cause):
    page = app("examine", collection="lots").upload(write("bad.csv", content))
    assert cause in page.text.partition("Could not be examined")[2]
    assert "bad.csv" in page.open("compare").upload(write("bad.csv", content)).text.partition("Could not be")[2]
