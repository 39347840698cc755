"""Verdicts on planted features: three views of 40 numbers an image."""

from dataclasses import replace
from string import ascii_letters

import numpy as np
import pytest

from exemplar.kinds.base import Examination
from exemplar.kinds.wood.kind import Wood
from exemplar.kinds.wood.methods.frozen import Frozen
from exemplar.learning.storage import load_model, save_model
from exemplar.records import HeldReferences, Measurement, quiet

CENTRES = dict(zip(ascii_letters, np.random.default_rng(0).normal(0, 3, (52, 40)), strict=True))
KNOWN = ascii_letters.replace("x", "")
CENTRES["b"] = CENTRES["a"]
TAXA = {"a": {"genus": "Una", "cites": "Appendix II"}, "b": {"genus": "una"}, "c": {"genus": "Altera"}}


def image(species, seed, contrast=0.1, **columns):
    rng = np.random.default_rng([ord(species), seed])
    views = CENTRES[species] + rng.normal(0, 0.5, 40) + rng.normal(0, 1, (3, 40))
    views = views[[0, 0, 0, 1, 2]]
    features = {"views": views, "zooms": np.array([2.4, 1.8, 1.25, 0.6, -0.15]), "field": 300, "contrast": contrast}
    return Measurement(f"{species}{seed}", columns=columns, features=features, id=100 * ord(species) + seed)


def examine(questioned, taxa=TAXA, species=KNOWN, count=8, folder=None, **columns):
    references = HeldReferences(
        [
            image(name, seed, **{"label": name, "specimen": str(seed), **taxa.get(name, {}), **columns})
            for name in species
            for seed in range(count)
        ]
    )
    model = Frozen().fit(references, {}, quiet)
    if folder:
        save_model(model, folder / "model")
        model = load_model(folder / "model")
    findings = Frozen().examine(model, questioned, references, {})
    return Wood().conclude(Examination("frozen", model, {}, references, questioned, findings))


def test_known_twin_and_unknown_species_get_their_verdicts_from_a_stored_model(tmp_path):
    findings = examine([image("c", 50), image("a", 50), image("x", 50)], folder=tmp_path)
    assert [each.verdict for each in findings] == ["match", "inconclusive", "no match"]
    assert findings[0].candidates[0].label == "c"


@pytest.mark.parametrize(
    ("taxa", "named"),
    [
        (TAXA, ("genus", "Una")),
        (
            {"a": {"genus": "Una", "family": "Unaceae"}, "b": {"genus": "Dua", "family": "Unaceae"}},
            ("family", "Unaceae"),
        ),
        ({"a": {"genus": "Una"}, "c": {"genus": "Una"}}, None),
        ({name: {"family": "Unaceae"} for name in KNOWN}, None),
    ],
)
def test_the_genus_or_family_is_named_only_where_the_evidence_singles_it_out(taxa, named):
    (finding,) = examine([image("a", 50)], taxa)
    taxon = finding.details.get("taxon")
    assert (taxon and (taxon["rank"], taxon["name"])) == named


def test_a_candidates_note_is_shown():
    (finding,) = examine([image("a", 50)])
    assert finding.details["notes"]["a"]["cites"] == "Appendix II"
    assert any("CITES note: Appendix II" in each for each in finding.statements)


def test_images_of_one_specimen_are_combined_without_the_strays():
    plank = [image("c", 50), image("c", 51), image("x", 52), image("c", 53, contrast=0)]
    *together, alone = examine([*(replace(each, columns={"specimen": "plank"}) for each in plank), image("d", 50)])
    assert [each.verdict for each in together] == ["match", "match", "no match", "no match"]
    for each in together:
        whole = each.details["combined"]
        assert (whole["verdict"], whole["images"], whole["counted"]) == ("match", 4, 2)
    assert "combined" not in alone.details
    assert Wood().overview(Examination("frozen", {}, {}, None, [], together))[0].body.height == 1


def test_images_that_match_different_species_are_not_outvoted():
    findings = examine([image(name, 50 + seed, specimen="plank") for seed, name in enumerate("ccccd")])
    assert findings[0].details["combined"]["verdict"] == "inconclusive"


def test_a_magnification_beyond_the_references_is_not_judged():
    (finding,) = examine([image("c", 50, um_per_px="0.1")], um_per_px="6")
    assert finding.verdict == "inconclusive"
    assert "magnification" in finding.reason


@pytest.mark.parametrize(("species", "count"), [("c", 1), ("c", 8), ("cd", 1), ("cdef", 1), ("cd", 2)])
def test_too_few_references_never_give_a_match(species, count):
    (finding,) = examine([image("c", 50)], species=species, count=count)
    assert finding.verdict != "match"
    assert (finding.candidates[0].label, finding.candidates[0].probability) == ("c", None)


def test_two_species_still_turn_a_stranger_away():
    assert [each.verdict for each in examine([image("c", 50), image("x", 50)], species="cd")] == ["match", "no match"]


def test_a_finding_says_when_single_images_were_held_out():
    assert any("another tree" in each for each in examine([image("c", 50)], specimen="")[0].statements)


def test_faint_traits_are_excluded_but_still_ranked_by_their_bearing():
    middle, faint = np.mean([CENTRES[name] for name in KNOWN], axis=0), image("c", 50)
    views = middle + 0.3 * (faint.features["views"] - middle)
    (finding,) = examine([replace(faint, features={**faint.features, "views": views})])
    assert (finding.verdict, finding.candidates[0].label) == ("no match", "c")
    assert any("as leads only" in each for each in finding.statements)


def test_an_image_foreign_to_every_species_is_excluded_for_that_reason():
    foreign = image("x", 50)
    foreign.features["views"] *= 5
    (finding,) = examine([foreign], species="cdefgh")
    assert finding.verdict == "no match"
    assert "may not show wood" in finding.reason
