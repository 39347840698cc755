import io

import fastexcel
import pypdfium2
import pytest
import vl_convert
from PIL import ImageFont

import exemplar
from exemplar.errors import ConflictError, ExemplarError, InputError, NotAllowedError
from exemplar.lab.admin.upkeep import add_font
from exemplar.lab.cases.sheets import finding_rows, to_xlsx
from exemplar.lab.cases.typesetting import paragraphs, table, write_pdf
from exemplar.lab.exhibits import configured
from exemplar.lab.wording import settings_text


@pytest.fixture
def kim(lots, home):
    return exemplar.Lab(home, exemplar.User("kim", "examiner"))


@pytest.fixture
def lee(lots, home):
    return exemplar.Lab(home, exemplar.User("lee", "examiner"))


@pytest.fixture
def filed(kim, sheet):
    result = exemplar.identify(kim, "lots", sheet, settings={"claimed_date": "2020-01-10"})
    case = exemplar.save_to_case(kim, "7/27", result, description="A disputed will", notes="Folded twice")
    sheet.unlink()
    return case


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf))


def test_a_finding_reproduces_after_its_references_are_edited_and_retired(filed, lots):
    exemplar.edit_source(lots, "lots", "A", {"date": "2015-01-01"})
    exemplar.retire(lots, "lots", [5, 6, 7, 8])
    exemplar.fit(lots, "lots")
    assert exemplar.reproduce(lots, "7/27", 1).agrees
    today = exemplar.reproduce(lots, "7/27", 1, today=True)
    assert not today.agrees
    assert "B" not in [each.label for each in today.finding.candidates]


def test_sign_off_takes_a_second_person_and_later_changes_are_amendments(filed, kim, lee):
    with pytest.raises(NotAllowedError, match="second person"):
        exemplar.sign_off(kim, "7/27")
    with pytest.raises(NotAllowedError, match="own name"):
        exemplar.sign_off(kim, "7/27", reviewer="lee")
    assert exemplar.sign_off(lee, "7/27").status == "signed off"
    with pytest.raises(InputError, match="needs its reason"):
        exemplar.amend_finding(kim, "7/27", 1, notes="Folded once")
    case = exemplar.amend_finding(kim, "7/27", 1, notes="Folded once", amendment="Miscounted")
    assert (case.status, case.findings[0].notes) == ("amended, awaiting review", "Folded once")
    assert "from 'Folded twice' to 'Folded once'. Reason: Miscounted" in case.events[-1].data["summary"]
    assert case.events[0].data["findings"][0]["notes"] == "Folded twice"


def test_a_reviewer_cannot_sign_what_changed_under_them(filed, kim, lee):
    exemplar.describe_case(kim, "7/27", title="New", notes="")
    with pytest.raises(ConflictError, match="kim"):
        exemplar.sign_off(lee, "7/27", seen=filed.version)


def test_search(filed, kim):
    exemplar.describe_case(kim, "8/27", title="Timber", notes="")
    numbers = {words: [each.number for each in exemplar.cases(kim, words).rows] for words in ("", "WILL folded", "%")}
    assert numbers == {"": ["8/27", "7/27"], "WILL folded": ["7/27"], "%": []}


def test_a_report_prints_users_text_as_it_is(filed, kim, tmp_path):
    odd = """![x](http://127.0.0.1:9/x) #import "x" '; DROP TABLE ../a İğş é *a* $b$"""
    exemplar.describe_case(kim, "7/27", title=odd, notes="")
    text = text_of(exemplar.report(kim, "7/27", tmp_path / "r.pdf"))
    sha256 = filed.findings[0].finding.provenance["measurements"][0]["files"]["file"]["sha256"]
    for wanted in (
        odd,
        "Draft",
        "A disputed will",
        sha256,
        "Whole specimens were held out",
        "Match with a wrong source",
        "Limits",
    ):
        assert wanted in text
    assert "Could a document of 10 January 2020" in text
    assert "Match. The claimed date is possible" in text


def test_a_report_gives_each_finding_the_references_that_it_was_made_on(lots, sheet, tmp_path):
    before = lots.collection("lots").measurements
    for _ in range(2):
        exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    exemplar.retire(lots, "lots", [1])
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    text = text_of(exemplar.report(lots, "1", tmp_path / "r.pdf"))
    assert [text.count(f"References {count}, from") for count in (before, before - 1)] == [2, 1]


def test_a_report_writes_a_cell_as_the_page_does():
    [block] = table([{"Step": 1234.5, "Mirrored": True, "Note": None}])
    assert block["rows"] == [["1234.5", "yes", ""]]
    assert settings_text({"smooth": True, "cut_off": 0.123456789}) == "smooth: yes; cut off: 0.123456789"


def test_a_short_table_is_never_split_between_pages(lab, tmp_path):
    rows = [{"Figure": f"figure{number}"} for number in range(12)]
    write_pdf(lab, tmp_path / "r.pdf", "Title", "", [*paragraphs(*["A line."] * 37, "Its figures:"), *table(rows)])
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "r.pdf")]
    assert [page.count("figure") for page in pages] == [0, 13]


def test_a_chart_has_room_for_a_long_label():
    name = "Pterocarpus santalinus (wild, Andhra Pradesh)"
    chart = {"data": {"values": [{"name": name}]}, "mark": "point", "encoding": {"y": {"field": "name"}}}
    assert f">{name}<" in vl_convert.vegalite_to_svg(configured(chart))


def test_a_report_says_so_where_the_error_cannot_be_measured(lab, sheet, tmp_path):
    exemplar.save_to_case(lab, "1", exemplar.identify(lab, "lee2025", sheet))
    assert "is not known" in text_of(exemplar.report(lab, "1", tmp_path / "r.pdf"))


def test_only_a_font_is_kept_as_one(lab):
    with pytest.raises(InputError, match="not a TrueType"):
        add_font(lab, "a.ttf", b"junk")
    add_font(lab, "b.ttf", ImageFont.load_default(10).path.getvalue())
    assert [path.name for path in lab.home.glob("fonts/*")] == ["b.ttf"]


def test_a_missing_glyph_is_an_error_in_text_and_in_charts(filed, kim, lots, tmp_path):
    exemplar.describe_case(kim, "7/27", title="\U00016a70", notes="")
    with pytest.raises(ExemplarError, match="no font here can print"):
        exemplar.report(kim, "7/27", tmp_path / "r.pdf")
    exemplar.merge(lots, "lots", ["A"], "\U00016a70")  # appears in the confusion matrix alone
    with pytest.raises(ExemplarError, match="no font here can print"):
        exemplar.validation_report(lots, "lots", exemplar.validate(lots, "lots").number, tmp_path / "r.pdf")
    assert not (tmp_path / "r.pdf").exists()


def test_a_formula_stays_text_in_a_workbook(lots, sheet):
    exemplar.merge(lots, "lots", ["B"], "=1+1")
    book = fastexcel.read_excel(io.BytesIO(to_xlsx(finding_rows(exemplar.identify(lots, "lots", sheet)))).getvalue())
    assert book.load_sheet(0).to_polars()["candidate_1"][0] == "=1+1"
