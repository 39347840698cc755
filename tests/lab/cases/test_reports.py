import hashlib

import pypdfium2
import pytest
import vl_convert

import exemplar
from exemplar.errors import ExemplarError, InputError, NotAllowedError
from exemplar.lab.cases.reports.blocks import paragraphs, table
from exemplar.lab.cases.reports.typesetting import typeset
from exemplar.lab.exhibits import configured
from exemplar.lab.wording import settings_text
from tests.conftest import HEADINGS, reading

COINS = "simulated-coin"
UNPRINTABLE = "\U00016a70"


def test_a_draft_needs_no_details_and_prints_users_text_as_it_is(filed, kim, pages):
    odd = """![x](http://127.0.0.1:9/x) #import "x" '; DROP TABLE ../a İğş é *a* $b$"""
    exemplar.describe_case(kim, "7/27", opinion=odd)
    printed, finding = pages(kim), filed.finding(1).finding
    assert all("Draft, case 7/27" in page for page in printed)
    assert all(each in printed[0] for each in (odd, "Which mint in the collection", finding.headline))
    sha256 = finding.provenance["measurements"][0]["files"]["file"]["sha256"]
    assert all(each in " ".join(printed[1:]) for each in ("A worn penny", sha256, finding.error.basis))


def test_a_method_and_its_limits_appear_once_and_each_revision_has_its_references(filed, coins, kim, examine, pages):
    exemplar.save_to_case(kim, "7/27", examine())
    exemplar.retire(coins, COINS, [1])
    exemplar.save_to_case(kim, "7/27", examine())
    text = " ".join(pages(kim))
    once = ("mean mass is nearest", "Wear lightens", "21 measurements of 7 mints", "20 measurements of 7 mints")
    assert [text.count(each) for each in once] == [1] * 4


def test_page_1_says_which_sheet_predates_its_paper(lots, write, pages):
    sheets = write("contract.csv", HEADINGS + reading("A", 5) + reading("C", 5))
    case = exemplar.save_to_case(
        lots, "1", exemplar.identify(lots, "lots", sheets, settings={"claimed_date": "2020-06-01"})
    )
    sound, backdated = (saved.finding.headline for saved in case.findings)
    first = pages(lots, "1")[0]
    assert sound in first and backdated in first and "predates" in backdated and first.count("predates") == 1


def test_a_report_says_on_page_1_where_the_error_cannot_be_measured(lab, sheet, pages):
    exemplar.save_to_case(lab, "1", exemplar.identify(lab, "lee2025", sheet))
    assert "How often such an answer is wrong is not known" in pages(lab, "1")[0]


def test_issuing_needs_the_details_and_a_sign_off(filed, ready, coins, kim):
    exemplar.describe_case(kim, "7/27", items=[exemplar.CaseItem("Q2", condition="Open")], amendment="Wrong item")
    exemplar.set_profile(coins, address="")
    with pytest.raises(InputError, match="name and address and the date of receipt of item Q2"):
        exemplar.issue_report(kim, "7/27")
    exemplar.set_profile(coins, address="2 Mint Street")
    exemplar.describe_case(kim, "7/27", items=ready.items, amendment="It was right")
    with pytest.raises(InputError, match="must be signed off"):
        exemplar.issue_report(kim, "7/27")


def test_an_issued_report_is_kept_and_a_later_one_replaces_it(ready, coins, kim, lee, pages, tmp_path):
    first, printed = exemplar.issue_report(kim, "7/27"), pages(kim)
    assert hashlib.sha256((tmp_path / "r.pdf").read_bytes()).hexdigest() == first.sha256
    assert first.sha256 in exemplar.history(coins).rows[0].summary
    assert all("Report 7/27/R1" in page and "Draft" not in page for page in printed)
    wanted = ("Assay Office", "1 Mint Street", "County Court", "Sealed", "1 December 2024", "Authorised by lee")
    assert all(each in printed[0] for each in wanted)
    with pytest.raises(InputError, match="issued already"):
        exemplar.issue_report(kim, "7/27")
    exemplar.describe_case(kim, "7/27", opinion="It is probably genuine.", amendment="Overstated")
    assert "Draft" in pages(kim)[0]
    exemplar.sign_off(lee, "7/27")
    assert exemplar.issue_report(kim, "7/27").replaces == first.number
    assert all(each in pages(kim)[0] for each in ("This replaces report 7/27/R1", "Reason: Overstated"))
    assert hashlib.sha256(exemplar.issued_pdf(kim, first)).hexdigest() == first.sha256
    coins.originals.path(first.sha256).write_bytes(b"%PDF")
    assert first.sha256 in exemplar.check(coins)[0]


def test_a_profile_is_an_admins_and_its_logo_is_a_picture(coins, kim):
    with pytest.raises(NotAllowedError):
        exemplar.set_profile(kim, name="Mine")
    with pytest.raises(InputError, match="not a PNG or JPEG"):
        exemplar.set_profile(coins, name="Assay Office", logo=b"<svg/>")
    assert exemplar.profile(kim) == exemplar.Profile()


def test_a_bullet_from_word_prints_and_deleted_text_blocks_nothing(filed, kim, pages):
    exemplar.amend_finding(kim, "7/27", 1, notes=f"Bent {UNPRINTABLE}")
    with pytest.raises(ExemplarError, match=r"no font here can print .*U\+16A70.* 'Finding 1: found.coin'"):
        pages(kim)
    exemplar.amend_finding(kim, "7/27", 1, notes="\uf0b7\tBent \ue123")
    text = " ".join(pages(kim))
    assert "notes: • Bent [U+E123]" in text and "Bent [U+16A70]" in text


def test_a_missing_glyph_in_a_chart_is_an_error(coins, tmp_path):
    exemplar.merge(coins, COINS, ["Moor"], UNPRINTABLE)  # appears in the confusion matrix alone
    with pytest.raises(ExemplarError, match=r"no font here can print .* a chart"):
        exemplar.validation_report(coins, COINS, exemplar.validate(coins, COINS).number, tmp_path / "r.pdf")
    assert not (tmp_path / "r.pdf").exists()


def test_a_report_writes_a_cell_as_the_page_does():
    [block] = table([{"Step": 1234.5, "Mirrored": True, "Note": None}])
    assert block["rows"] == [["1234.5", "yes", ""]]
    assert settings_text({"smooth": True, "cut_off": 0.123456789}) == "smooth: yes; cut off: 0.123456789"


def test_a_short_table_is_never_split_between_pages(lab):
    lab.prepare()
    rows = [{"Figure": f"figure{number}"} for number in range(12)]
    pdf = typeset(lab, "Title", "", exemplar.Profile(), [*paragraphs(*["A line."] * 40, "Its figures:"), *table(rows)])
    assert [page.get_textpage().get_text_range().count("figure") for page in pypdfium2.PdfDocument(pdf)] == [0, 13]


def test_a_chart_has_room_for_a_long_label():
    name = "Pterocarpus santalinus (wild, Andhra Pradesh)"
    chart = {"data": {"values": [{"name": name}]}, "mark": "point", "encoding": {"y": {"field": "name"}}}
    assert f">{name}<" in vl_convert.vegalite_to_svg(configured(chart))
