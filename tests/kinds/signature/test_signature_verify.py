import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from exemplar.errors import InputError
from exemplar.kinds.signature.harris import CORNERS, corners, vote
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.simulate import BLUE, WHITE, imitated, signed, slip
from exemplar.kinds.signature.wording import VERBAL_SCALE, read_scale, strength, times
from exemplar.kinds.signature.writing import Writing
from exemplar.records import HeldReferences


def turned(picture, degrees):
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=WHITE)


def relabelled(measurements, **columns):
    return [replace(each, columns={**each.columns, **columns}) for each in measurements]


@pytest.mark.parametrize(("strokes", "verdict"), [(signed(0, 50), "match"), (imitated(0, 50), "no match")])
def test_paper_pen_resolution_and_slope_leave_the_verdict_alone(enrol, measure, examine, strokes, verdict):
    scans = [slip(strokes), slip(strokes, dpi=600), slip(strokes, pen=BLUE, paper=(185, 185, 185))]
    findings = examine(enrol(), *map(measure, [*scans, turned(scans[0], 15)])).findings
    assert [each.verdict for each in findings] == [verdict] * 4
    assert np.ptp([each.details["score"] for each in findings[:3]]) < 0.03
    assert "CEDAR" in findings[0].statements[0]
    assert "support" in findings[0].reason
    json.dumps(findings[0].details, allow_nan=False)


def test_other_writers_and_the_order_of_references_change_nothing(enrol, measure, examine):
    questioned = measure(slip(signed(0, 50)))
    alone, among = (examine(each, questioned).findings[0] for each in (enrol(), enrol(1) + enrol()[::-1]))
    assert among.details["score"] == pytest.approx(alone.details["score"], abs=1e-4)


@pytest.mark.parametrize("name", Signature.methods)
@pytest.mark.parametrize("count", [1, 2])
def test_too_few_references_are_inconclusive_and_forgeries_do_not_count(enrol, measure, examine, name, count):
    [finding] = examine(enrol(genuine=count, forged=4), measure(slip(signed(0, 50))), name=name).findings
    assert (finding.verdict, finding.details["log10_lr"], finding.details["references"]) == (
        "inconclusive",
        None,
        count,
    )
    assert math.isfinite(finding.details["score"])


def test_rescans_of_one_signature_count_once(measure, examine):
    rescans = [measure(slip(signed(0, 0), dpi=dpi)) for dpi in (200, 300, 400)]
    [finding] = examine(rescans, measure(slip(signed(0, 50)))).findings
    assert (finding.verdict, finding.details["references"]) == ("inconclusive", 1)
    assert [flag.ids for flag in Signature().review(HeldReferences(rescans))[0] if flag.retire] == [
        (each.id,) for each in rescans[1:]
    ]


@pytest.mark.parametrize("name", Signature.methods)
@pytest.mark.parametrize("degrees", [0, -20])
def test_a_tracing_is_never_a_match(enrol, measure, examine, name, degrees):
    rng = np.random.default_rng(0)
    strokes = [(each + rng.normal(0, 0.05, each.shape)) * (1.15, 1.05) for each in signed(0, 2)]
    [finding] = examine(enrol(forged=3), measure(turned(slip(strokes, pen=BLUE), degrees)), name=name).findings
    assert (finding.verdict, finding.details["copy_of"]) == ("inconclusive", enrol()[2].item)
    assert "likely tracing or copy" in finding.reason


def test_references_by_many_hands_give_no_verdict(enrol, measure, examine):
    mixed = relabelled([enrol(writer, 1)[0] for writer in range(1, 7)], label="W0")
    findings = examine(mixed, *(measure(slip(signed(writer, 50))) for writer in (0, 8, 9))).findings
    assert "match" not in [each.verdict for each in findings]
    assert any("differ from each other" in each.reason for each in findings)


def test_a_bare_squiggle_is_never_a_match(measure, examine):
    rng = np.random.default_rng(0)
    *references, questioned = (
        measure(slip([np.array([[0, 0], [10, -8], [20, 0], [30, -8]]) + rng.normal(0, 1.3, (4, 2))])) for _ in range(7)
    )
    assert examine(references, questioned).findings[0].verdict == "inconclusive"


def test_a_bad_claim_is_an_error_for_that_item_alone(enrol, examine):
    item = enrol(genuine=9)[8:]
    claims = [each for label in ("w0", "W0", "", "W1") for each in relabelled(item, label=label)]
    unknown, good, missing, forged = examine(enrol() + enrol(1, 0, 2), *claims).findings
    assert "no writer 'w0'; the nearest names are W0" in str(unknown)
    assert good.verdict == "match"
    assert "no claimed writer" in str(missing)
    assert "only known forgeries" in str(forged)


def test_enrolled_forgeries_recalibrate_within_their_own_bounds(enrol, measure, examine):
    references, questioned = (
        [each for writer in range(3) for each in enrol(writer, 8, 7)],
        measure(slip(signed(0, 50))),
    )
    own, shipped = (examine(references, questioned, calibration=c).findings[0] for c in ("collection", "shipped"))
    assert "21 known forgeries of 3 writers in this collection" in own.statements[0]
    assert 0 < own.details["log10_lr"] <= math.log10(22)
    assert "CEDAR" in shipped.statements[0]
    assert own.details["score"] == shipped.details["score"]


def test_the_lab_sets_the_words_and_the_ratio_needed(enrol, examine):
    given = {"verbal_scale": "slight to 2, ample", "decisive_ratio": 10_000}
    [finding] = examine(enrol(), enrol(genuine=9)[8], **given).findings
    assert (finding.verdict, finding.details["strength"]) == ("inconclusive", "ample")


def test_the_default_scale():
    scale = read_scale(VERBAL_SCALE.default)
    assert [strength(ratio, scale) for ratio in (0.5, -1.5, 2.5, 3.5, 5)] == [
        "weak",
        "moderate",
        "moderately strong",
        "strong",
        "very strong",
    ]
    assert [times(ratio) for ratio in (0.999, -1, 3.1)] == ["9.9", "10", "1,200"]


@pytest.mark.parametrize("text", ["weak to 100; strong to 10", "10; 100", ";", "weak; strong", "weak to 1"])
def test_a_faulty_scale_is_refused(text):
    with pytest.raises(InputError, match="verbal scale"):
        read_scale(text)


def test_corners_have_a_fixed_number_and_order(enrol, measure):
    for each in (enrol()[0], measure(slip([np.array([[0.0, 0], [15, -9], [30, 0]])]))):
        points = corners(Writing.of(each))
        assert points.shape == (CORNERS, 2)
        assert (np.diff(points[:, 0]) >= 0).all()


@pytest.mark.parametrize("k", [1, 3, 5])
def test_the_vote_is_that_of_the_k_nearest(k):
    for gaps in np.random.default_rng(k).uniform(1, 9, (50, 12)):
        assert (vote(gaps[:7], gaps[7:], k)[0] > 0) == ((np.argsort(gaps)[:k] < 7).sum() > k / 2)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_harris_votes_only_where_forgeries_are_enrolled(enrol, measure, examine, distance):
    forgery = measure(slip(imitated(0, 1), dpi=200, pen=BLUE))
    voted, measured = (
        examine(enrol(forged=count), forgery, name="harris-knn", distance=distance).findings[0] for count in (4, 0)
    )
    assert (voted.verdict, voted.details["log10_lr"]) == ("no match", None)
    assert math.isfinite(measured.details["log10_lr"])


def test_review_flags_a_stray_reference(enrol):
    [stray] = relabelled(enrol(1, 1), label="W0")
    assert [flag.ids for flag in Signature().review(HeldReferences([*enrol(), stray]))[0]] == [(stray.id,)]
