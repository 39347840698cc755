"""The table here is a test's own, and no statement of the law."""

import pytest

from exemplar.errors import InputError
from exemplar.kinds.timber.columns import LISTING
from exemplar.kinds.timber.listing import read_listing
from exemplar.kinds.timber.protection import with_protection
from exemplar.kinds.timber.taxa import Taxon
from exemplar.records import Candidate, File, Finding, Source

HEADINGS = "Taxon,Appendix,Annotation,Populations,Family,Synonyms,Source,Date\n"
TABLE = HEADINGS + (
    "Dalbergia spp.,II,#15,,Leguminosae,,Test circular,25 November 2023\n"
    "Dalbergia nigra (Vell.) Allemão ex Benth.,I,,,,,,\n"
    "Dalbergia sissoo,not listed,,,,,,\n"
    "Pterocarpus erinaceus,II,,,Fabaceae,,,\n"
    "Diospyros spp.,II,#5,Madagascar,Ebenaceae,,,\n"
    "Gonystylus Teijsm. & Binn.,II,,,,,,\n"
    "Handroanthus serratifolius,II,,,,Tabebuia serratifolia,,\n"
    "Cyatheaceae,II,,,,,,\n"
)
SOURCES = {
    label: Source(label, columns)
    for label, columns in {
        "Pterocarpus macrocarpus": {"cites": "not listed"},
        "Dalbergia nigra": {},
        "Dalbergia latifolia": {},
        "Diospyros ebenum": {},
        "Tectona grandis": {"family": "Lamiaceae"},
        "Padauk": {"genus": "Pterocarpus"},
    }.items()
}


@pytest.fixture
def table(write):
    return lambda text=TABLE: File("cites.csv", write("cites.csv", text))


def concluded(file, *shortlist):
    candidates = tuple(map(Candidate, SOURCES))
    finding = Finding("plank", "inconclusive", "", candidates, shortlist=shortlist)
    (finding,) = with_protection([finding], SOURCES, {"listing": file})
    return finding.details.get("listing"), " ".join(finding.statements)


@pytest.mark.parametrize(
    ("taxon", "status", "appendices"),
    [
        (Taxon("Dalbergia nigra", "Dalbergia"), "listed", ["I"]),
        (Taxon("Dalbergia latifolia", "Dalbergia"), "listed", ["II"]),
        (Taxon("Dalbergia sissoo", "Dalbergia"), "not listed", []),
        (Taxon("Gonystylus bancanus", "Gonystylus"), "listed", ["II"]),
        (Taxon("Tabebuia serratifolia", "Tabebuia"), "listed", ["II"]),
        (Taxon("Alsophila rara", "Alsophila", ("Cyatheaceae",)), "listed", ["II"]),
        (Taxon("Alsophila rara", "Alsophila"), "unknown", ["II"]),
        (Taxon("", "Pterocarpus"), "unknown", ["II"]),
        (Taxon("Pterocarpus indicus", "Pterocarpus"), "not listed", []),
    ],
)
def test_the_narrowest_entry_holds_and_a_missing_rank_clears_nothing(table, taxon, status, appendices):
    found, entries = read_listing(table()).status(taxon)
    assert (found, [each.appendix for each in entries]) == (status, appendices)


def test_an_unlisted_match_names_the_listed_relatives_that_it_cannot_exclude(table):
    details, text = concluded(table(), "Pterocarpus macrocarpus")
    assert (details["shortlist"], details["absent_relatives"]) == ("none", ["Pterocarpus erinaceus", "Dalbergia spp."])
    assert "no clearance" in text and "Pterocarpus erinaceus (Appendix II)" in text
    assert "cites.csv, from Test circular, dated 2023-11-25" in text
    assert details["sha256"] == table().sha256


@pytest.mark.parametrize(
    ("shortlist", "share", "said"),
    [
        (("Dalbergia nigra", "Dalbergia latifolia"), "all", "Dalbergia latifolia, under Dalbergia spp. (Appendix II"),
        (("Dalbergia nigra", "Tectona grandis"), "some", "1 of its 2"),
        (("Diospyros ebenum",), "all", "only some populations"),
        (("Tectona grandis",), "none", "no clearance"),
        (("Tectona grandis", "Padauk"), "unknown", "cannot be checked for Padauk"),
        ((), "unknown", "no clearance"),
    ],
)
def test_a_finding_says_how_much_of_its_shortlist_is_listed(table, shortlist, share, said):
    details, text = concluded(table(), *shortlist)
    assert details["shortlist"] == share
    assert said in text


def test_a_curators_note_alone_is_no_clearance():
    details, text = concluded(None, "Pterocarpus macrocarpus")
    assert details is None
    assert "CITES note: not listed" in text and "no clearance" in text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("taxon,appendix,source\nDalbergia,II,x\n", "headed date"),
        (HEADINGS + "Dalbergia,,,,,,x,2024-01-31\n", "no appendix"),
        (HEADINGS + "D. nigra,I,,,,,x,2024-01-31\n", "written in full"),
        (HEADINGS + '"Dalbergia nigra, D. retusa",I,,,,,x,2024-01-31\n', "several taxa"),
        (HEADINGS + "Dalbergia,II,,,,,x,2024\n", "whole date"),
        (HEADINGS + "Dalbergia,II,,,,,x,01/02/2024\n", "write dates as"),
    ],
)
def test_a_table_with_a_doubtful_row_is_refused_whole(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_listing(table(text))


def test_the_template_can_be_imported_and_says_that_it_is_invented(table):
    shown = LISTING.show(table(LISTING.template))
    assert shown.body.height == 4
    assert "3 listed, from Invented" in shown.caption
