from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import vl_convert

from exemplar.errors import InputError
from exemplar.kinds.spectrum.example import WAVELENGTHS as X
from exemplar.kinds.spectrum.kind import Spectrum, classifiers, network
from exemplar.kinds.spectrum.methods.pipeline import oversampled
from exemplar.records import HeldReferences, quiet

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the vision extra is absent")
METHODS = [pytest.param(name, marks=needs_torch if name == "cnn" else ()) for name in Spectrum.methods]


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(network, "UPDATES", 100)


def first(findings):
    return [each.candidates[0].label for each in findings]


@pytest.mark.parametrize("name", METHODS)
def test_each_method_names_known_sources_and_matches_nothing_foreign(bench, name):
    questioned = bench.simulated([2] * 4, seed=1)
    foreign = [bench.spectrum(y) for y in (X * 0, X * 0 + 0.3, questioned[0].features["y"][::-1])]
    examination = bench.examine(bench.simulated([6, 6, 4, 2, 1]), questioned + foreign, name)
    assert first(examination.findings[:6]) == [each.label for each in questioned[:6]]
    assert [each.verdict for each in examination.findings[8:]] == ["no match"] * 3
    assert sum(each.probability for each in examination.findings[0].candidates) == pytest.approx(1)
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
    assert np.median([each.candidates[0].probability for each in findings]) < 0.45


def test_smote_sees_only_the_training_spectra(bench, monkeypatch):
    sizes = []
    monkeypatch.setattr(classifiers, "oversampled", lambda x, y: sizes.append(len(y)) or oversampled(x, y))
    model = bench.examine(bench.simulated([6, 3]), [], "svm").model
    assert sizes == [6, 6, 6, 9]
    assert model["synthetic"] == 3
    plain = bench.examine(bench.simulated([6, 3]), [], "svm", smote=False).model
    assert plain["components"] == pytest.approx(model["components"])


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


def test_the_order_of_references_does_not_change_who_is_named(bench):
    references, questioned = bench.simulated([4] * 5), bench.simulated([3] * 5, seed=1)
    assert first(bench.examine(references, questioned).findings) == first(
        bench.examine(references[::-1], questioned).findings
    )


def test_a_large_collection_sets_its_limits_against_every_source(bench, monkeypatch):
    for module in ("method", "tuned"):
        monkeypatch.setattr(f"exemplar.kinds.spectrum.{module}.MOST_INNER", 20)
    examination = bench.examine(bench.simulated([5] * 30), questioned := bench.simulated([1] * 30, seed=1))
    assert first(examination.findings) == [each.label for each in questioned]
    assert examination.model["calibration"]["trials"] == 30


def test_a_source_with_two_looks_is_measured_to_its_nearest_reference(bench):
    rng = np.random.default_rng(0)
    bumps = 0.05 * np.exp(-(((X - np.array([[550], [850]])) / 20) ** 2))
    looks = [("a", (0, 0)), ("a", (1, 1)), ("b", (0, 1)), ("b", (1, 0))] * 8
    items = [bench.spectrum(X / 2000 + at @ bumps + rng.normal(0, 5e-4, len(X)), label=label) for label, at in looks]
    examination = bench.examine(items[4:], items[:4])
    assert "nearest reference" in examination.model["chosen"]
    assert first(examination.findings) == list("aabb")
    assert bench.kind.exhibits(examination, 0)[-2].body.data["share"].sum() > 0


def test_a_narrower_spectrum_is_compared_on_what_it_shares_or_declined(bench):
    y = bench.simulated([0, 1], seed=1)[0].features["y"]
    questioned = [bench.spectrum(y[part], X[part]) for part in (slice(30, 120), slice(None, None, 2), slice(8))]
    examination = bench.examine(bench.simulated([5] * 5), [*questioned, bench.spectrum(y, X + 2000)])
    narrow, coarse, *declined = examination.findings
    assert [(each.verdict, each.candidates[0].label) for each in (narrow, coarse)] == [("match", "1")] * 2
    assert (narrow.details["range"], coarse.details["bands"]) == ([X[30], X[119]], 76)
    assert all(isinstance(each, InputError) and "too little to compare" in each.cause for each in declined)
    assert bench.kind.exhibits(examination, 0)[0].body.data["x"].min() == X[30]


def test_another_instrument_is_neither_matched_wrongly_nor_excluded(bench, shared):
    asd, phazir = (
        bench.load(shared / "spectra" / f"poplar-{name}.csv", x_unit="nm", quantity="absorbance")
        for name in ("asd", "phazir")
    )
    for item, finding in zip(phazir, bench.examine(asd, phazir).findings, strict=True):
        assert finding.verdict == "inconclusive" or (finding.verdict, *first([finding])) == ("match", item.label)
        assert "another instrument" in finding.statements[-1]


def test_a_featureless_spectrum_is_no_ink(bench, shared):
    inks = bench.load(shared / "spectra" / "seal-ink-ftir.csv", x_unit="cm-1", quantity="absorbance")
    x = inks[0].features["x"]
    blanks = [replace(inks[0], features={"x": x, "y": y}) for y in (x * 0 + 0.05, x / 1e5)]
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


def test_review_finds_a_wrong_label(bench):
    references = bench.simulated([10] * 4)
    assert bench.kind.review(HeldReferences(references))[0] == []
    references[0] = replace(references[0], columns=references[0].columns | {"label": "2"})
    assert [flag.edits for flag in bench.kind.review(HeldReferences(references))[0]] == [{1: {"label": "0"}}]
