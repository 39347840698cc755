from dataclasses import replace

import numpy as np
import pytest

from exemplar.evidence.checks import Check
from exemplar.evidence.validation import cross_validate
from exemplar.records import HeldReferences, quiet


def share(findings, verdict):
    return np.mean([each.verdict == verdict for each in findings])


def relabelled(each, **columns):
    return replace(each, columns=each.columns | columns)


@pytest.mark.parametrize(("gap", "sources", "least_right"), [(0.5, 12, 0), (1.5, 12, 0.2), (4, 7, 0.7), (1.5, 3, 0)])
def test_the_promises_hold_however_hard_the_job(world, gap, sources, least_right):
    known, labels, unknown = [], [], []
    for seed in range(8):
        planted = world(gap, seed)
        questioned = planted.readings(range(sources), 5)
        findings = planted.examine(planted.readings(range(sources), 5), questioned + planted.readings(range(60, 100)))
        known, unknown = known + findings[:-40], unknown + findings[-40:]
        labels += [each.label for each in questioned]
    right = np.array([each.candidates[0].label == label for each, label in zip(known, labels, strict=True)])
    matched = np.array([each.verdict == "match" for each in known])
    assert np.mean(matched & right) >= least_right
    assert np.mean(matched & ~right) <= 0.02
    assert share(unknown, "match") <= 0.05
    assert share(known, "no match") <= 0.03
    assert np.mean([label in each.shortlist for each, label in zip(known, labels, strict=True)]) >= 0.95
    unsure = [each for each in known + unknown if each.verdict != "match"]
    assert max(each.candidates[0].probability or 0 for each in unsure) <= 0.9


def test_few_sources_give_a_shortlist_and_say_what_to_add(world):
    planted = world(6)
    references = planted.readings(range(3), 8)
    finding, foreign = planted.examine(references, [*planted.readings([1]), planted.at(np.full(10, 1e3))])
    assert (finding.verdict, finding.shortlist) == ("inconclusive", ("1",))
    assert "at least 6" in finding.reason
    assert planted.engine().needs(references)[0] in finding.reason
    assert (foreign.verdict, foreign.shortlist) == ("no match", ())


def test_one_specimen_a_source_excludes_nothing(world):
    planted = world(6)
    references = [
        planted.at(each.features["x"] + planted.rng.normal(0, 0.05, 10), label=each.label, specimen="only")
        for each in planted.readings(range(8))
        for _ in range(5)
    ]
    findings = planted.examine(references, planted.readings(range(8)))
    assert not share(findings, "no match")
    assert all(str(source) in each.shortlist for source, each in enumerate(findings))


def test_stricter_rates_give_fewer_verdicts(world):
    planted = world(2)
    references, questioned = planted.readings(range(12), 6), planted.readings(range(20), 5)
    usual = planted.examine(references, questioned)
    strict = planted.examine(references, questioned, unknown_match_rate=0.005, exclusion_rate=0.003)
    assert share(strict, "match") < share(usual, "match")
    assert all(set(a.shortlist) <= set(b.shortlist) for a, b in zip(usual, strict, strict=True))


def test_rounded_copies_change_nothing_and_are_flagged(world):
    planted = world(8)
    references, questioned = planted.readings(range(8), 3), planted.readings(range(10))
    copies = [planted.at(each.features["x"].round(2), label=each.label) for each in references]
    alone, doubled = (planted.examine(each, questioned) for each in (references, references + copies))
    assert [(a.verdict, a.shortlist) for a in doubled[:8]] == [("match", (str(n),)) for n in range(8)]
    assert [each.verdict for each in doubled] == [each.verdict for each in alone]
    flags = planted.engine().review(references + copies, quiet)
    assert [len(flag.ids) for flag in flags if flag.retire and "copies" in flag.reason] == [1] * 24


def test_a_source_that_is_only_anothers_readings_cannot_be_told_from_it(world):
    planted = world(6)
    references = planted.readings(range(8), 4)
    twins = [relabelled(each, label="twin") for each in references[:4]]
    [finding] = planted.examine(references + twins, planted.readings([0]))
    assert (finding.verdict, set(finding.shortlist)) == ("inconclusive", {"0", "twin"})


def test_a_mislabel_is_flagged_with_its_mend(world):
    planted = world(6)
    references = planted.readings(range(4), 10)
    assert planted.engine().review(references, quiet) == []
    references[0] = relabelled(references[0], label="2")
    assert [flag.edits for flag in planted.engine().review(references, quiet)] == [{1: {"label": "0"}}]


def test_checks_bar_what_they_say(world):
    planted = world(6)
    references = planted.readings(range(8), 5)
    questioned = [*planted.readings([0], checked="yes"), planted.at(np.full(10, 1e3), checked="yes")]

    def outcome(**bars):
        findings = planted.examine(references, questioned, checks=(Check("named", "Because.", **bars),))
        assert all(each.checks == ("named",) for each in findings)
        assert all("Because." in " ".join((each.reason, *each.statements)) for each in findings)
        return [(each.verdict, len(each.shortlist)) for each in findings]

    assert outcome() == [("match", 1), ("no match", 0)]
    assert outcome(bars_match=True) == [("inconclusive", 1), ("no match", 0)]
    assert outcome(bars_exclusion=True) == [("match", 1), ("inconclusive", 8)]
    assert outcome(bars_exclusion=True, sources=("3", "4")) == [("match", 1), ("inconclusive", 2)]
    assert outcome(bars_match=True, bars_exclusion=True) == [("inconclusive", 8)] * 2


def test_a_match_elsewhere_does_not_exclude_a_claim_that_a_check_spares(world):
    planted, check = world(6), Check("named", "Because.", bars_exclusion=True, sources=("3",))
    items = [planted.readings([0], label=claim, checked="yes")[0] for claim in "34"]
    spared, other = planted.examine(planted.readings(range(8), 5), items, "verify", checks=(check,))
    assert (spared.verdict, other.verdict) == ("inconclusive", "no match")
    assert "The other 7" not in other.reason


def test_another_instrument_excludes_nothing(world):
    planted = world(6)
    shifted = [planted.at(np.full(10, 1e3), instrument=name) for name in ("first", "Second")]
    same, other = planted.examine(planted.readings(range(8), 5, instrument="First"), shifted)
    assert (same.verdict, other.verdict, other.checks) == ("no match", "inconclusive", ("another instrument",))
    assert "Second" in other.reason


def test_nothing_is_excluded_while_a_source_is_left_out(world):
    planted = world(6)
    references, engine = planted.readings(range(8), 5), planted.engine()
    fitted, item = engine.fit(references[5:], quiet), engine.subject.blind(planted.readings([0])[0])
    [answer] = engine.examine(fitted, "identify", [item], HeldReferences(references), quiet)
    assert (answer.finding.verdict, answer.finding.checks) == ("inconclusive", ("source left out",))


def test_an_object_gets_one_finding_and_its_disagreement_is_stated(world):
    planted = world(6)
    ink = [*planted.readings([2], 4, specimen="ink", label=""), planted.at(np.full(10, 1e3), specimen="ink")]
    mixed = planted.readings([1, 3], 2, specimen="mixed", label="")
    findings = planted.examine(planted.readings(range(8), 5), ink + mixed)
    assert [each.verdict for each in findings[:5]] == ["match"] * 4 + ["no match"]
    whole, both = findings[0].combined, findings[-1].combined
    assert (whole.item, whole.verdict, whole.shortlist) == ("ink", "match", ("2",))
    assert "1 gave no match and 4 matched 2" in whole.statements[0]
    assert (both.verdict, both.checks) == ("inconclusive", ("readings disagree",))
    assert {"1", "3"} <= set(both.shortlist)


def test_a_claim_is_supported_excluded_or_untestable(world):
    planted = world(6)
    claims = [(2, "2"), (2, "3"), (2, "nine"), (2, "even"), (3, "even"), (50, "even"), (50, "2"), (2, "")]
    items = [planted.readings([source], label=claim)[0] for source, claim in claims]
    *findings, unclaimed = planted.examine(planted.readings(range(8), 5), items, "verify")
    assert [each.verdict for each in findings] == [
        *("match", "no match", "inconclusive"),
        *("match", "no match", "inconclusive"),  # an absent source may belong to the claimed group
        "no match",
    ]
    assert "untestable" in findings[2].reason
    assert "no claimed source" in unclaimed.cause


def test_a_finding_carries_the_error_that_validation_finds(world):
    planted = world(1.5)
    references, engine = planted.readings(range(10), 10), planted.engine()
    carried = {each.name: each for each in planted.examine(references, planted.readings([0]))[0].error.figures}
    for figure in engine.figures(cross_validate(engine, references, quiet)[1]):
        low, high = carried[figure.name].interval
        assert low - 0.15 <= figure.value <= high + 0.15
    assert carried["unknown_match"].interval[1] > 0.2  # ten sources say little
