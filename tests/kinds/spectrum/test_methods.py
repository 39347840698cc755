from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import vl_convert

from exemplar.kinds.spectrum.example import WAVELENGTHS as X
from exemplar.kinds.spectrum.kind import Spectrum
from exemplar.kinds.spectrum.methods import classifiers, network
from exemplar.kinds.spectrum.methods.pipeline import oversampled
from exemplar.records import HeldReferences, quiet

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the vision extra is absent")
METHODS = [pytest.param(name, marks=needs_torch if name == "cnn" else ()) for name in Spectrum.methods]


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(network, "UPDATES", 100)
    monkeypatch.setattr(classifiers.Published, "folds", 2)


def first(findings):
    return [each.candidates[0].label for each in findings]


@pytest.mark.parametrize("name", METHODS)
def test_each_method_names_known_sources_and_matches_nothing_foreign(bench, name):
    questioned = bench.simulated([2] * 4, seed=1)
    foreign = [bench.spectrum(y) for y in (X * 0, X * 0 + 0.3, questioned[0].features["y"][::-1])]
    examination = bench.examine(bench.simulated([6, 6, 4, 2, 1]), questioned + foreign, name)
    assert first(examination.findings[:6]) == [each.label for each in questioned[:6]]
    assert [each.verdict for each in examination.findings[8:]] == ["no match"] * 3
    quality = examination.findings[0].details["hit_quality"]
    assert 95 < quality["0"] == max(quality.values())
    assert bench.kind.exhibits(examination, 0)[2].body.data["share"].sum() > 0


@pytest.mark.parametrize("name", METHODS)
def test_shuffled_labels_give_chance_and_no_match(bench, name):
    references, questioned = bench.simulated([15] * 4), bench.simulated([40] * 4, seed=1)
    rng = np.random.default_rng(0)
    labels = rng.permutation(["a"] * 18 + ["b"] * 16 + ["c"] * 14 + ["d"] * 12)
    shuffled = [
        replace(each, columns=each.columns | {"label": str(x)}) for each, x in zip(references, labels, strict=True)
    ]
    findings = bench.examine(shuffled, questioned, name).findings
    assert not any(each.verdict == "match" for each in findings)
    assert np.median([each.candidates[0].probability or 0 for each in findings]) < 0.45
    assert np.mean([len(each.shortlist) for each in findings]) > 3


def test_smote_sees_only_the_training_spectra(bench, monkeypatch):
    sizes = []
    monkeypatch.setattr(classifiers, "oversampled", lambda x, y: sizes.append(len(y)) or oversampled(x, y))
    bench.examine(bench.simulated([6, 4]), [], "svm")
    balanced = bench.fitted.model.learned.classifier
    assert (sizes, balanced.synthetic) == ([10, 5, 5], 2)
    bench.examine(bench.simulated([6, 4]), [], "svm", smote=False)
    assert bench.fitted.model.learned.classifier.steps.components == pytest.approx(balanced.steps.components)


def test_smote_draws_between_two_spectra_and_leaves_one_alone():
    x, y = oversampled(np.array([[0.0], [1], [2], [3], [10], [11], [50]]), np.array([0, 0, 0, 0, 1, 1, 2]))
    assert list(np.bincount(y)) == [4, 4, 1]
    assert ((x[y == 1] >= 10) & (x[y == 1] <= 11)).all()


@pytest.mark.parametrize("name", ["discriminant", "svm"])
def test_one_spectrum_a_source_ranks_but_never_matches(bench, name):
    [finding] = bench.examine(bench.simulated([1] * 7), bench.simulated([1], seed=1), name).findings
    assert (finding.verdict, finding.candidates[0].label, finding.candidates[0].probability) == (
        "inconclusive",
        "0",
        None,
    )


def test_a_source_with_two_looks_is_measured_to_its_nearest_reference(bench):
    rng = np.random.default_rng(0)
    bumps = 0.05 * np.exp(-(((X - np.array([[550], [850]])) / 20) ** 2))
    looks = [("a", (0, 0)), ("a", (1, 1)), ("b", (0, 1)), ("b", (1, 0))] * 8
    items = [bench.spectrum(X / 2000 + at @ bumps + rng.normal(0, 5e-4, len(X)), label=label) for label, at in looks]
    examination = bench.examine(items[4:], items[:4])
    assert "nearest reference" in examination.model.learned.summary
    assert first(examination.findings) == list("aabb")
    assert bench.kind.exhibits(examination, 0)[-2].body.data["share"].sum() > 0


def test_a_narrower_spectrum_is_compared_on_what_it_shares_or_declined(bench):
    y = bench.simulated([0, 1], seed=1)[0].features["y"]
    questioned = [bench.spectrum(y[part], X[part]) for part in (slice(30, 120), slice(None, None, 2), slice(8))]
    examination = bench.examine(bench.simulated([5] * 10), [*questioned, bench.spectrum(y, X + 2000)])
    (narrow, coarse), declined = examination.findings, bench.refused
    assert [(each.verdict, each.candidates[0].label) for each in (narrow, coarse)] == [("match", "1")] * 2
    assert (narrow.details["range"], coarse.details["bands"]) == ([X[30], X[119]], 76)
    assert ["too little to compare" in each.cause for each in declined] == [True, True]
    assert bench.kind.exhibits(examination, 0)[0].body.layer[0].data["x"].min() == X[30]


def test_a_featureless_spectrum_is_no_ink(bench, shared):
    inks = bench.load(shared / "spectra" / "seal-ink-ftir.csv", x_unit="cm-1", quantity="absorbance")
    x = inks[0].features["x"]
    blanks = [replace(inks[0], content="", features={"x": x, "y": y}) for y in (x * 0 + 0.05, x / 1e5)]
    assert [each.verdict for each in bench.examine(inks, blanks).findings] == ["no match"] * 2


def test_the_deciding_bands_are_those_that_differ(bench):
    rng, bump = np.random.default_rng(0), 0.02 * np.exp(-(((X - 700) / 15) ** 2))
    rows = [X / 2000 + bump * (index % 2) + rng.normal(0, 0.001, len(X)) for index in range(21)]
    items = [bench.spectrum(y, label=str(index % 2)) for index, y in enumerate(rows)]
    examination = bench.examine(items[1:], items[:1])
    exhibits = {each.title: each.body for each in bench.kind.exhibits(examination, 0)}
    assert (
        exhibits["The bands that decided"]
        .data.filter(abs(exhibits["The bands that decided"].data["start"] - 690) < 45)["share"]
        .sum()
        > 0.6
    )
    assert all("<path" in vl_convert.vegalite_to_svg(chart.to_json()) for chart in exhibits.values())


def test_the_study_compares_steps_on_the_references(bench, monkeypatch):
    monkeypatch.setattr("exemplar.kinds.spectrum.exhibits.study.Forest", classifiers.Svm)  # 35 forests are slow
    exhibits = bench.kind.method("discriminant").study(HeldReferences(bench.simulated([6, 5, 3])), {}, quiet)
    bodies = {each.title: each.body for each in exhibits}
    assert bodies["With and without each step"].row(0) == ("Every step", 100, 100)
    assert len(bodies["PCA after SMOTE"].data) - len(bodies["PCA before SMOTE"].data) == 4
    assert abs(bodies["What smoothing removes"].data["y"]).max() < 0.005
