"""The default method with its real backbone, on simulated sections."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from exemplar.evidence.training import Training
from exemplar.kinds.wood.example.collection import SPECIES
from exemplar.kinds.wood.example.simulate import section
from exemplar.kinds.wood.kind import Wood
from exemplar.kinds.wood.methods import embedding
from exemplar.kinds.wood.methods.frozen import Frozen
from exemplar.learning import weights
from exemplar.learning.backbone import BACKBONE
from exemplar.records import HeldReferences, quiet

SETTINGS = {"backbone": BACKBONE.default}
ANATOMY = {epithet: anatomy for (_, epithet), anatomy in SPECIES.items() if epithet in ("densa", "prima", "minuta")}


def cut(species, seed, **options):
    return section(ANATOMY[species], np.random.default_rng([seed, len(species), ord(species[0])]), **options)


@pytest.fixture(scope="module")
def embedded(measure):
    weights.fetch(BACKBONE.default)

    def run(pixels, **columns):
        measurement = measure(pixels, **columns)
        return replace(measurement, features=measurement.features | Frozen().extractor(SETTINGS).run(measurement))

    return run


@pytest.fixture(scope="module")
def references(embedded):
    return HeldReferences(
        [
            embedded(cut(name, tree), label=name, specimen=str(tree), um_per_px="6")
            for name in ANATOMY
            for tree in range(5)
        ]
    )


@pytest.fixture(scope="module")
def examine(bench, references, embedded):
    fitted = bench(references.measurements)
    return lambda *images, **columns: fitted.examine(*(embedded(each, **columns) for each in images))


def test_turn_flip_stain_and_light_do_not_matter(examine):
    plain = cut("prima", 9)
    stained = (255 - (255 - plain[..., None]) * np.array([0.3, 0.9, 0.6])) * np.linspace(0.6, 1, 300)[:, None, None]
    findings = examine(plain, np.rot90(plain)[::-1], stained.astype(np.uint8)).findings
    assert {each.candidates[0].label for each in findings} == {"prima"}
    assert findings[0].shortlist == ("prima",)
    assert findings[0].candidates == findings[1].candidates


def test_a_stated_scale_brings_another_magnification_closer(examine):
    magnified = cut("densa", 9, side=600, um_per_px=1.9)
    stated, misstated = (examine(magnified, um_per_px=scale).findings[0].candidates[0] for scale in ("1.9", "6"))
    assert stated.label == "densa"
    assert stated.score > misstated.score + 0.3


def test_what_is_not_wood_favours_no_species(examine):
    page = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(page).multiline_text((10, 10), "Bill of lading: forty planks of sawn timber, kiln dried\n" * 19)
    noise = np.random.default_rng(0).normal(200, 4, (300, 300)).astype(np.uint8)
    blank, *others = examine(np.full((300, 300), 255, np.uint8), noise, page).findings
    assert (blank.verdict, blank.checks) == ("inconclusive", ("blank image",))
    assert all(each.verdict != "match" and len(each.shortlist) in (0, 3) for each in others)


def test_another_magnification_that_is_not_stated_excludes_nothing(examine):
    (finding,) = examine(cut("minuta", 9, um_per_px=2)).findings
    assert (finding.verdict, len(finding.shortlist)) == ("inconclusive", 3)
    assert "size of its detail (magnification or focus)" in finding.reason


def test_the_map_marks_the_half_that_shows_the_species(examine):
    examination = examine(np.hstack([cut("prima", 9)[:, :150], cut("minuta", 9)[:, 150:]]))
    model, (questioned,) = examination.model, examination.questioned
    for species, sign in (("prima", 1), ("minuta", -1)):
        left, right = np.hsplit(Frozen().drivers(model, questioned, model.labels.index(species), SETTINGS), 2)
        assert sign * left.mean() > 0 > sign * right.mean()
    titles = [each.title for each in Wood().exhibits(examination, 0)]
    assert titles[:2] == ["Nearest references", "Regions that drove the finding"]


def test_fitting_embeds_nothing(references, monkeypatch):
    monkeypatch.delattr(embedding, "patch_tokens")
    assert Frozen().fit(Training.of(references.measurements), SETTINGS, quiet).labels == list(ANATOMY)


def test_features_do_not_depend_on_a_label(references, embedded):
    for name, values in embedded(cut("densa", 0), um_per_px="6").features.items():
        np.testing.assert_array_equal(values, references.measurements[0].features[name])


def test_review_finds_a_near_duplicate_and_a_blank(references, embedded):
    assert Wood().review(references) == ([], [])
    again = Image.fromarray(cut("densa", 0)[::-1]).rotate(8).crop((25, 20, 280, 275)).resize((300, 300))
    copy = embedded(again, label="densa", specimen="0")
    blank = embedded(np.zeros((300, 300), np.uint8), label="prima")
    flags, exhibits = Wood().review(HeldReferences([*references.measurements, copy, blank]))
    assert [(flag.ids, flag.retire, flag.edits) for flag in flags] == [
        ((blank.id,), True, {}),
        ((copy.id,), True, {}),
    ]
    assert len(exhibits) == 1


def test_the_example_is_complete_and_called_simulated(tmp_path):
    example = Wood().example(tmp_path)
    for table in (example.references, *example.questioned.values()):
        for row in csv.DictReader(table.read_text().splitlines()):
            assert (tmp_path / row["file"]).is_file()
            assert "simulated" in row["file"]
