from dataclasses import replace

import altair as alt
import numpy as np
import pytest
import vl_convert
from PIL import Image

from exemplar.errors import InputError
from exemplar.evidence.engine import engine_for
from exemplar.evidence.validation import cross_validate
from exemplar.kinds.signature.example.simulate import signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.options import settle
from exemplar.records import HeldReferences, quiet

KIND = Signature()


def validate(references, name="strokes"):
    method = KIND.method(name)
    engine = engine_for(KIND, method, settle((*KIND.options, *method.options), {}))
    split, trials = cross_validate(engine, references, quiet)
    figures, exhibits = engine.figures(trials), KIND.trial_exhibits(trials, None) + engine.exhibits(trials)
    return split, trials, {each.name: each for each in figures}, {each.title: each for each in exhibits}


def test_validation_on_known_forgeries(enrol):
    split, trials, figures, exhibits = validate(enrol(0, 8, 4) + enrol(1, 8, 1) + enrol(2, 8, 1))
    assert (split, len(trials), sum(trial.truth is None for trial in trials)) == ("measurement", 30, 6)
    assert min(figures["accuracy"].value, figures["f1"].value) > 0.9
    assert figures["wrong_match"].value == 0
    assert figures["cllr_min"].value <= figures["cllr"].value < 0.4
    assert exhibits["Each writer"].body["Not genuine"].to_list() == [4, 1, 1]
    for title in ("DET plot", "Tippett plot"):
        assert "Known forgeries" in vl_convert.vegalite_to_svg(exhibits[title].body.to_dict())


def test_without_forgeries_other_writers_stand_in_and_it_says_so(enrol):
    split, _, figures, exhibits = validate(enrol(0, 5) + enrol(1, 5))
    assert "other writers" in split
    assert figures["eer"].value == 0
    assert all("not tested on known forgeries" in figures[name].label for name in ("wrong_match", "eer", "accuracy"))
    assert all("say nothing of" in each.caption for each in exhibits.values())


def test_one_writer_alone_has_no_false_claims_to_count(enrol):
    figures = validate(enrol())[2]
    assert figures["accuracy"].value == 1
    assert figures["wrong_match"].value is figures["cllr"].value is None


def test_a_specimen_is_held_out_whole(enrol):
    sheets = [replace(each, columns={**each.columns, "specimen": f"sheet {n // 4}"}) for n, each in enumerate(enrol())]
    split, trials, _, _ = validate(sheets)
    assert (split, {trial.finding.details["references"] for trial in trials}) == ("specimen", {4})


@pytest.mark.parametrize("count", [1, 3])
def test_too_few_signatures_cannot_be_validated(enrol, count):
    with pytest.raises(InputError, match="at least 4"):
        validate(enrol(genuine=count))


def test_the_papers_tables(enrol):
    references = enrol(0, 8, 4) + enrol(1, 8, 4)
    table = validate(references, "harris-knn")[3]["Each writer"].body
    assert table.columns[3:] == ["Precision (%)", "Recall (%)", "True-negative rate (%)", "Accuracy (%)"]
    [study] = KIND.method("harris-knn").study(HeldReferences(references), {}, quiet)
    assert study.body["k"].to_list() == [1, 3, 5] * 2


@pytest.mark.parametrize(("name", "count", "shown"), [("strokes", 8, 5), ("strokes", 1, 3), ("harris-knn", 8, 5)])
def test_exhibits(enrol, measure, examine, name, count, shown):
    questioned = measure(slip(signed(0, 50)), region="50,10,800,350")
    bodies = [each.body for each in KIND.exhibits(examine(enrol(0, count, 2), questioned, name=name), 0)]
    assert len(bodies) == shown
    assert all(max(body.size) <= 1400 for body in bodies if isinstance(body, Image.Image))
    assert all("Known forgeries" in body.to_json() for body in bodies if isinstance(body, alt.TopLevelMixin))


def test_the_region_that_differs_is_the_one_that_was_changed(enrol, measure, examine):
    first, second, flourish = signed(0, 50)
    upside_down = second * (1, -1) + (0, 2 * second[:, 1].mean())
    exhibits = KIND.exhibits(examine(enrol(), measure(slip([first, upside_down, flourish]))), 0)
    pixels = np.asarray(next(each.body for each in exhibits if each.title == "Regions that differ"), float)
    left, right = (half.sum() for half in np.array_split(pixels[..., 0] - pixels[..., 2], 2, axis=1))
    assert right > 1.5 * left


def test_the_example_shows_each_verdict(tmp_path, measure, examine):
    example = KIND.example(tmp_path)
    references = [measure(Image.open(path)) for path in sorted(example.references.glob("*writer A/genuine/*"))]
    findings = examine(references, *(measure(Image.open(path)) for path in example.questioned.values())).findings
    assert [each.verdict for each in findings] == ["match", "no match", "inconclusive"]
