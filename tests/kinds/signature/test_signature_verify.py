import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from exemplar.errors import InputError
from exemplar.evidence.ratios.wording import VERBAL_SCALE, read_scale, strength, times
from exemplar.kinds.signature.example.simulate import BLUE, WHITE, imitated, signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.methods.harris import CORNERS, corners, vote
from exemplar.kinds.signature.reading.writing import Writing
from exemplar.records import HeldReferences


def turned(picture, degrees):
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=WHITE)


def relabelled(measurements, **columns):
    return [replace(each, columns={**each.columns, **columns}) for each in measurements]


@pytest.mark.parametrize(("strokes", "verdict"), [(signed(0, 50), "match"), (imitated(0, 50), "no match")])
def test_paper_pen_resolution_and_slope_leave_the_verdict_alone(enrol, measure, examine, strokes, verdict):
    scans = [slip(strokes), slip(strokes, dpi=600), slip(strokes, pen=BLUE, paper=(185, 185, 185))]
    findings = [examine(enrol(), measure(each)).findings[0] for each in (*scans, turned(scans[0], 15))]
    assert [each.verdict for each in findings] == [verdict] * 4
    assert np.ptp([each.details["score"] for each in findings[:3]]) < 0.03
    assert "CEDAR" in findings[0].statements[0]
    assert "support" in findings[0].reason
    json.dumps(findings[0].details, allow_nan=False)


def test_other_writers_and_the_order_of_references_change_nothing(enrol, measure, examine):
    questioned = measure(slip(signed(0, 50)))
    alone, among = (examine(each, questioned).findings[0] for each in (enrol(), enrol(1) + enrol()[::-1]))
    assert among == alone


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
    assert len({flag.ids for flag in Signature().review(HeldReferences(rescans))[0] if flag.retire}) == 2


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
    assert any("references disagree" in each.checks for each in findings)


def test_a_bare_squiggle_is_never_a_match(measure, examine):
    rng = np.random.default_rng(0)
    *references, questioned = (
        measure(slip([np.array([[0, 0], [10, -8], [20, 0], [30, -8]]) + rng.normal(0, 1.3, (4, 2))])) for _ in range(7)
    )
    assert examine(references, questioned).findings[0].verdict == "inconclusive"


def test_a_bad_claim_is_an_error_for_that_item_alone(enrol, examine):
    item = enrol(genuine=9)[8:]
    claims = [each for label in ("w0", "W0", "", "W1") for each in relabelled(item, label=label)]
    unknown, good, missing, forged = examine(enrol() + enrol(1, 0, 2), *claims).answers
    assert "no writer 'w0'; the nearest names are W0" in str(unknown)
    assert good.finding.verdict == "match"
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
    assert (voted.verdict, voted.details["log10_lr"], voted.details["leans_genuine"]) == ("inconclusive", None, False)
    assert "nearest signature is forged" in voted.reason
    assert math.isfinite(measured.details["log10_lr"])


def test_review_flags_a_stray_reference(enrol):
    [stray] = relabelled(enrol(1, 1), label="W0")
    assert [flag.ids for flag in Signature().review(HeldReferences([*enrol(), stray]))[0]] == [(stray.id,)]


@pytest.mark.parametrize("degrees", [45, 90, 180, 260])
def test_a_turned_signature_is_turned_back(enrol, measure, examine, degrees):
    [finding] = examine(enrol(), measure(turned(slip(signed(0, 50)), degrees))).findings
    assert (finding.verdict, finding.checks) == ("match", ("turned",))


def test_a_coarse_scan_is_declined(enrol, measure, examine):
    [finding] = examine(enrol(), measure(slip(signed(0, 50), dpi=72), "jpg")).findings
    assert (finding.verdict, finding.checks[0], finding.details["log10_lr"]) == ("inconclusive", "too coarse", None)


def test_coarse_references_are_left_out(enrol, measure, examine):
    coarse = [measure(slip(signed(0, attempt), dpi=72)) for attempt in range(20, 23)]
    mixed, alone = (examine(each, enrol(genuine=9)[8]).findings[0] for each in (coarse + enrol(), coarse))
    assert (mixed.verdict, mixed.details["references"]) == ("match", 8)
    assert (alone.verdict, alone.checks[0]) == ("inconclusive", "unusable references")


def test_a_reference_with_its_end_cut_off_is_a_copy(enrol, measure, examine):
    scan = slip(signed(0, 3))
    left, _, right, _ = ImageOps.invert(scan).getbbox()
    [finding] = examine(enrol(), measure(scan.crop((0, 0, 0.1 * left + 0.9 * right, scan.height)))).findings
    assert (finding.verdict, finding.tone, finding.details["copy_of"]) == ("inconclusive", "alarm", enrol()[3].item)


def test_a_strangers_references_do_not_let_the_stranger_in(enrol, examine):
    *strangers, questioned = relabelled(enrol(1, 4), label="W0")
    [finding] = examine(enrol(genuine=5) + strangers, questioned).findings
    assert (finding.verdict, finding.checks) == ("inconclusive", ("references disagree",))
    assert all(each.item in finding.reason for each in strangers)


def test_a_pen_that_shows_no_pressure_excludes_nobody(enrol, measure, examine):
    even = slip(signed(0, 50), dpi=600).convert("L").point(lambda level: 255 * (level > 235))
    assert examine(enrol(), measure(even)).findings[0].verdict != "no match"


def test_a_finding_names_its_proposition_and_its_error(enrol, measure, examine):
    sound, forged = examine(enrol(), enrol(genuine=9)[8], enrol(forged=1)[8]).findings
    assert (sound.tone, sound.details["supports"]) == ("sound", "this is a natural signature of W0")
    assert (forged.tone, forged.details["supports"]) == ("alarm", "this is not a natural signature of W0")
    assert forged.details["supports"] in forged.headline
    assert "disguised" in forged.reason
    figures = {each.name: each.value for each in sound.error.figures}
    assert 0 < figures["wrong_match"] < figures["unknown_match"] < 0.02
    assert 0 < figures["wrongly_excluded"] < 0.03


def test_readings_of_one_specimen_are_averaged_and_a_conflict_is_stated(enrol, measure, examine):
    scans = [measure(slip(signed(0, 50), dpi=dpi), specimen="deed") for dpi in (200, 300)]
    agreeing = examine(enrol(), *scans).findings
    whole = agreeing[0].combined
    assert (whole.item, whole.verdict) == ("deed", "match")
    assert whole.details["log10_lr"] <= max(each.details["log10_lr"] for each in agreeing)
    mixed = examine(enrol(), scans[0], *relabelled(enrol(forged=1)[8:], specimen="deed")).findings[0].combined
    assert (mixed.verdict, mixed.checks[0]) == ("inconclusive", "readings disagree")
