"""Signed documents, through the lab."""

import pytest

import exemplar
from exemplar.kinds.signature.example.simulate import BLUE, letter, sign, signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.records import File, Measurement

UNSIGNED = (-900, 0)


@pytest.fixture
def signers(lab, enrol):
    exemplar.add(
        lab, "signers", [each.file.path for each in enrol(genuine=5)], kind="signature", columns={"label": "W0"}
    )
    return lambda paths, **given: exemplar.verify(lab, "signers", paths, label="W0", **given)


def saved(picture, path, **options):
    picture.save(path, dpi=picture.info["dpi"], **options)
    return path


def test_every_page_of_a_pdf_is_searched(signers, tmp_path):
    blank = letter(signed(0, 50), corner=UNSIGNED)
    path = saved(blank, tmp_path / "lease.pdf", save_all=True, append_images=[blank, letter(signed(0, 50))])
    [finding] = signers(path)
    assert (finding.item, finding.verdict) == ("lease.pdf, page 3", "match")
    assert Signature().opening_part(list(Signature().read(Measurement("lease", {"file": File("a.pdf", path)})))) == 3


def test_a_doubtful_box_gets_no_verdict_until_it_is_confirmed(signers, tmp_path):
    page = letter(signed(0, 50), corner=(250, 1400))
    sign(page, signed(1, 0), (950, 1850), dpi=200, pen=BLUE)
    path = saved(page, tmp_path / "two.bmp")
    result = signers(path)
    [doubted] = result
    assert (doubted.verdict, doubted.checks, doubted.details["log10_lr"]) == (
        "inconclusive",
        ("unconfirmed region",),
        None,
    )
    assert result.exhibits()[0].title == "On the page"
    [confirmed] = signers(path, columns={"region": ",".join(map(str, doubted.details["region"]))})
    assert confirmed.verdict == ("match" if doubted.details["region"][1] < 1700 else "no match")


@pytest.fixture
def pasted(tmp_path):
    """One signature twice, once shrunk to 90%, and another by the same hand."""
    first = slip(signed(0, 50))
    shrunk = first.resize((round(0.9 * first.width), round(0.9 * first.height)))
    return [
        saved(each, tmp_path / f"{name}.png")
        for name, each in zip("abc", (first, shrunk, slip(signed(0, 51))), strict=True)
    ]


def test_one_signature_in_two_documents_matches_in_neither(lab, signers, pasted):
    result = signers(pasted)
    assert [(each.verdict, each.tone, each.details["same_as"]) for each in result] == [
        ("inconclusive", "alarm", "b.png"),
        ("inconclusive", "alarm", "a.png"),
        ("match", "sound", None),
    ]
    assert "at 90% of its size" in result[1].reason
    exemplar.save_to_case(lab, "1", result, indices=[1])
    assert exemplar.reproduce(lab, "1", 1).agrees


def test_compare_groups_the_copies_and_says_nothing_of_the_writer(lab, pasted):
    both, some, none = (exemplar.compare(lab, paths, kind="signature") for paths in (pasted[:2], pasted, pasted[1:]))
    assert [(each[0].verdict, each[0].tone) for each in (both, some, none)] == [
        ("match", "alarm"),
        ("inconclusive", "alarm"),
        ("inconclusive", "open"),
    ]
    assert [row["group"] for row in some[0].details["pages"]] == [1, 1, 2]
    assert [len(each.exhibits()) for each in (both, none)] == [2, 2]
    assert "at least two" in exemplar.compare(lab, pasted[0], kind="signature")[0].reason


def test_signatures_are_shown_at_true_scale(signers, pasted):
    """The questioned one was scanned at 300 dpi, and the references at 200."""
    result = signers(pasted[0])
    sheet, overlay, *_ = result.exhibits()
    assert sheet.caption.count(".bmp") == 5
    for picture, mm_per_px in (
        (sheet.body.crop((8, 44, sheet.body.width // 2 - 8, sheet.body.height // 3 - 8)), sheet.mm_per_px),
        (overlay.layers["Questioned"], overlay.mm_per_px),
    ):
        left, _, right, _ = picture.convert("L").point(lambda level: level < 210).getbbox()
        assert (right - left) * mm_per_px == pytest.approx(
            result.questioned[0].features["size_px"][0] * 25.4 / 300, rel=0.03
        )
    assert len({each.size for each in overlay.layers.values()}) == 1
