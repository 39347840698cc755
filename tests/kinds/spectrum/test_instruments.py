from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.spectrum.copies import fingerprint


@pytest.fixture
def poplars(bench, shared):
    return [
        bench.load(shared / "spectra" / f"poplar-{name}.csv", x_unit="nm", quantity="absorbance")
        for name in ("asd", "phazir")
    ]


def named_rightly(findings, items):
    return np.mean([each.candidates[0].label == item.label for each, item in zip(findings, items, strict=True)])


def test_an_untaught_instrument_is_ranked_but_neither_matched_nor_excluded(bench, poplars):
    asd, phazir = poplars
    findings = bench.examine(asd, phazir).findings
    assert {(each.verdict, len(each.shortlist)) for each in findings} == {("inconclusive", 2)}
    assert all("another instrument" in each.checks for each in findings)
    assert named_rightly(findings, phazir) >= named_rightly(bench.examine(asd, phazir, "svm").findings, phazir)


def test_ten_pieces_on_both_instruments_teach_their_difference(bench, poplars):
    asd, phazir = poplars
    both = sorted({each.specimen for each in asd})[::4][:10]
    taught = [replace(each, id=100 + each.id) for each in phazir if each.specimen in both]
    others = [each for each in phazir if each.specimen not in both]
    findings = bench.examine(asd + taught, others).findings
    assert named_rightly(findings, others) >= 0.95
    assert all(item.label in each.shortlist for each, item in zip(findings, others, strict=True))
    assert np.mean([len(each.shortlist) == 1 for each in findings]) > 0.5
    assert len(bench.fitted.model.bands.x) == len(asd[0].features["x"])


@pytest.mark.parametrize(
    ("written", "scale"),
    [("%.3f", 1), ("%.4f", 1), ("%.3g", 1), ("%.5g", 1), ("%.2e", 1), ("%.1f", 100), ("%.0f", 1e4)],
)
def test_a_rounded_copy_is_known_and_a_replicate_is_not(bench, written, scale):
    original, replicate = bench.simulated([2])
    copy = fingerprint(bench.spectrum(np.array([float(written % (scale * each)) for each in original.features["y"]])))
    assert np.abs(fingerprint(original).values - copy.values).max() <= copy.tolerance
    assert np.abs(fingerprint(replicate).values - copy.values).max() > copy.tolerance
