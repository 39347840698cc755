"""Findings on planted features: five views of 40 numbers an image, and its camera's traits."""

from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.wood.kind import Wood
from exemplar.learning.storage import load_model, save_model
from exemplar.records import File, Measurement

TWINS, LONE, ABSENT = ("Una prima", "Una gemella"), "Altera sola", "Tertia absens"
KNOWN = (*TWINS, LONE, *(f"Gen{a}{b}a vulgaris" for a in "bcdfg" for b in "aeioulmnr"))
SPECIES = (*KNOWN, ABSENT)
CENTRES = np.random.default_rng(0).normal(0, 3, (len(SPECIES), 40))[[0, 0, *range(2, len(SPECIES))]]
HAND_LENS = np.random.default_rng(1).normal(0, 2, 40)


def image(species, seed, *, contrast=0.1, lens=False, **columns):
    number = SPECIES.index(species)
    rng = np.random.default_rng([number, seed])
    views = CENTRES[number] + rng.normal(0, 0.5, 40) + rng.normal(0, 1, (5, 40)) + lens * HAND_LENS
    camera = np.random.default_rng(number).normal(0, 0.1, 11) + rng.normal(0, 0.06, 11) + lens * (np.arange(11) == 6)
    features = {"views": views, "zooms": np.array([2.4, 1.8, 1.25, 0.6, -0.15]), "field": 300, "contrast": contrast}
    features |= {"camera": camera, "fingerprint": np.zeros(64)}
    key = 100 * number + seed
    return Measurement(f"{species} {seed}", {}, columns, features, id=key, content=str(hash((key, 7))))


def stock(species=KNOWN, seeds=range(6), **columns):
    return [image(name, seed, label=name, specimen=str(seed), **columns) for name in species for seed in seeds]


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    path = tmp_path_factory.mktemp("listing") / "listing.csv"
    path.write_text("taxon,appendix,source,date\nUna spp.,II,A test,2024-01-31\nAltera rara,I,,\n")
    return File(path.name, path)


@pytest.fixture(scope="module")
def timbers(bench, listing, tmp_path_factory):
    fitted = bench(stock(um_per_px="6"), listing=listing)
    save_model(fitted.fitted, path := tmp_path_factory.mktemp("model") / "model")
    fitted.fitted = load_model(path)
    return fitted


def test_a_match_names_the_listed_relative_that_it_cannot_exclude(timbers):
    finding = timbers.finding(image(LONE, 50))
    assert (finding.verdict, finding.shortlist) == ("match", (LONE,))
    assert finding.details["listing"]["absent_relatives"] == ["Altera rara"]
    assert "no clearance" in finding.statements[0]


def test_twins_give_their_genus_and_a_listed_shortlist(timbers):
    finding = timbers.finding(image(TWINS[0], 50))
    assert (finding.verdict, set(finding.shortlist)) == ("inconclusive", set(TWINS))
    assert (finding.details["taxon"]["name"], finding.details["listing"]["shortlist"]) == ("Una", "all")
    assert "genus Una" in finding.headline


def test_a_finding_carries_its_error_by_genus_and_of_listed_against_unlisted(timbers):
    values = {each.name: each.value for each in timbers.fitted.error.figures}
    assert values["accuracy"] < values["genus_accuracy"] == 1
    assert (values["wrong_genus"], values["listed_missed"], values["unlisted_accused"]) == (0, 0, 0)
    assert values["listed_found"] > 0.8


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("Una", "match"), ("una spp.", "match"), ("Altera", "no match"), ("Una cf. prima", "inconclusive")],
)
def test_a_claim_may_be_a_genus(timbers, claim, verdict):
    assert timbers.finding(image(TWINS[0], 50, label=claim), "verify").verdict == verdict


def test_a_poor_fit_excludes_only_what_was_taken_as_the_references_were(timbers):
    assert timbers.finding(image(ABSENT, 50)).verdict == "no match"
    finding = timbers.finding(image(LONE, 50, lens=True))
    assert (finding.verdict, finding.checks[0]) == ("inconclusive", "another camera")
    assert "differs from every reference in its colour." in finding.reason
    assert len(finding.shortlist) == len(KNOWN)


def test_a_few_images_from_a_second_camera_bring_its_shortlists_back(bench):
    second = stock(KNOWN[3:13], [20], lens=True, instrument="hand lens")
    both = bench(stock(KNOWN[:16], instrument="microscope") + second)
    stated, unstated = (both.finding(image(LONE, 50, lens=True, **each)) for each in ({"instrument": "Hand lens"}, {}))
    assert stated.shortlist[0] == LONE and len(stated.shortlist) < 4
    assert "another camera" in unstated.checks


def test_a_magnification_beyond_the_references_is_not_judged(timbers):
    finding = timbers.finding(image(LONE, 50, um_per_px="0.1"))
    assert (finding.verdict, finding.checks) == ("inconclusive", ("another magnification",))


def test_images_of_one_specimen_are_combined_without_the_strays(timbers):
    plank = [image(LONE, 50), image(LONE, 51), image(ABSENT, 52), image(LONE, 53, contrast=0)]
    whole = timbers.examine(*(replace(each, columns={"specimen": "plank"}) for each in plank)).findings[0].combined
    assert (whole.verdict, whole.details["images"], whole.details["counted"]) == ("match", 4, 2)
    assert whole.details["listing"]["shortlist"] == "none"


def test_faint_traits_are_still_ranked_by_their_bearing(timbers):
    middle, faint = CENTRES[:-1].mean(axis=0), image(LONE, 50)
    finding = timbers.finding(
        faint.measured({**faint.features, "views": middle + 0.3 * (faint.features["views"] - middle)})
    )
    assert finding.verdict != "match"
    assert (finding.candidates[0].label, finding.checks[0]) == (LONE, "leads only")


@pytest.mark.parametrize(("species", "count"), [(1, 1), (1, 8), (2, 1), (4, 1), (2, 2)])
def test_too_few_references_never_give_a_match(bench, species, count):
    finding = bench(stock(KNOWN[2 : 2 + species], range(count))).finding(image(LONE, 50))
    assert (finding.verdict, finding.candidates[0].label) == ("inconclusive", LONE)


def test_the_genus_is_no_evidence():
    assert Wood().blind(image(LONE, 50, genus="Una", um_per_px="6")).columns == {"um_per_px": "6"}
