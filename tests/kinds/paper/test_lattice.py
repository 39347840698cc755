from dataclasses import replace

import numpy as np
import pytest

from exemplar.evidence.training import Training
from exemplar.kinds.paper.example.simulate import scan_features, simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.fabrics.catalogue import learn_catalogue
from exemplar.kinds.paper.fabrics.weighing import weigh, weigh_among
from exemplar.kinds.paper.marks import to_points, to_steps
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.learning.storage import load_model, save_model
from exemplar.records import Measurement


def firsts(examination):
    return [(each.verdict, each.candidates[0].label) for each in examination.findings]


def turned(reading, degrees, face=1):
    steps, angles = to_steps(reading.features["points"])
    return replace(reading, features={"points": to_points(steps, face * angles + degrees)})


def mirrored(reading):
    return turned(reading, 180, -1)


def simulated_lots(count, simulate=(simulate_sensed, simulate_scanned), readings=1):
    rng = np.random.default_rng(0)
    fabrics = [simulate_fabric(rng, weave=rng.uniform(90, 100)) for _ in range(count)]
    return fabrics, [
        Measurement("", columns={"label": str(lot)}, features=simulate[lot % len(simulate)](fabric, rng))
        for lot, fabric in enumerate(fabrics)
        for _ in range(readings)
    ]


@pytest.mark.parametrize("reference", [simulate_sensed, simulate_scanned])
@pytest.mark.parametrize("questioned", [simulate_sensed, simulate_scanned])
def test_either_instrument_finds_its_lot_among_either(mill, examine, reference, questioned):
    found = examine(mill.lots(simulate=reference), [mill.sheet(lot, questioned) for lot in (0, 3, 5, 10)])
    assert firsts(found)[:3] == [("match", "L0"), ("match", "L3"), ("match", "L5")]
    assert found.findings[3].verdict == "no match"
    assert found.findings[0].candidates[0].probability > 0.9
    assert len(found.findings[3].candidates) >= 3


def test_mirroring_and_reordering_change_nothing(mill, examine):
    sheets = [mill.sheet(lot % 8, shown=np.full(5, 0.6)) for lot in range(16)]
    shuffled = [replace(each, features={"points": mill.rng.permutation(each.features["points"])}) for each in sheets]
    findings = examine(mill.lots(), [*sheets, *map(mirrored, sheets), *shuffled]).findings
    assert findings[:16] == findings[16:32] == findings[32:]


def test_each_real_reading_finds_its_own_lot_when_mirrored(lee2025, examine):
    found = examine(lee2025, [mirrored(each) for each in lee2025])
    assert [label for _, label in firsts(found)] == [each.label for each in lee2025]


def test_floc_noise_never_picks_between_lots(lee2025, examine):
    april, july = (each.features["points"] for each in lee2025[-2:])
    swapped = Measurement("sheet", features={"points": np.concatenate([april[:3], july[4:]])})
    own, other, floc_only = examine(lee2025, [lee2025[-2], swapped, lee2025[9]]).findings
    assert own.verdict == other.verdict == floc_only.verdict == "inconclusive"
    assert own.details["indistinguishable"] == other.details["indistinguishable"] == ["H202304", "H202307"]


def test_floc_that_repeats_on_one_specimen_is_no_mark(mill):
    (reading,) = mill.lot("A", 0, count=1, columns={"specimen": "one sheet"}, shown=np.ones(5))
    patterns = learn_catalogue(Training.of([reading] * 6)).patterns
    assert np.abs(patterns.marks[patterns.seen]).min() > 65


def test_lots_of_one_fabric_are_named_together(mill, examine):
    (finding,) = examine(mill.lots() + mill.lot("Again", 2), [mill.sheet(2)]).findings
    assert finding.verdict == "inconclusive"
    assert set(finding.details["indistinguishable"]) == {"L2", "Again"}
    assert set(finding.shortlist) == {"L2", "Again"}


def test_either_side_of_a_twin_wire_lot_matches(mill, examine):
    found = examine(mill.lots(4) + mill.lot("Twin", 5, 7, count=16), [mill.sheet(5), mill.sheet(7)])
    assert firsts(found) == [("match", "Twin")] * 2


def test_a_sheet_with_no_telling_mark_is_inconclusive(mill, examine):
    blank = scan_features(np.empty((0, 2)))
    references = [*mill.lots(), Measurement("blank", columns={"label": "Blank"}, features=blank)]
    found = examine(references, [mill.sheet(0, shown=np.zeros(5)), Measurement("blank", features=blank)])
    assert [(each.verdict, each.details["window"]) for each in found.findings] == [("inconclusive", [])] * 2


@pytest.mark.parametrize("readings", [1, 6])
def test_a_single_lot_is_enough(mill, examine, readings):
    found = examine(mill.lot("Only", 1, count=readings, shown=np.ones(5)), [mill.sheet(1), mill.sheet(9)])
    assert [verdict for verdict, _ in firsts(found)] == ["match", "no match"]


@pytest.mark.parametrize("degrees", [1, -3, 90])
def test_a_reading_that_lay_askew_finds_its_lot(mill, examine, degrees):
    references = [turned(each, mill.rng.uniform(-2, 2)) for each in mill.lots()]
    found = examine(references, [turned(mill.sheet(lot), degrees) for lot in range(6)])
    assert firsts(found) == [("match", f"L{lot}") for lot in range(6)]


def test_two_lots_of_one_reading_match_few_sheets_of_other_lots(examine):
    rng, verdicts = np.random.default_rng(1), []
    for _ in range(10):
        readings = [simulate_sensed(simulate_fabric(rng), rng) for _ in range(22)]
        lots = [Measurement("", columns={"label": label}, features=readings.pop()) for label in "AB"]
        verdicts += [each.verdict for each in examine(lots, [Measurement("", features=f) for f in readings]).findings]
    assert verdicts.count("match") <= 0.02 * len(verdicts)


def test_the_index_finds_the_best_of_an_exhaustive_search(tmp_path):
    fabrics, references = simulated_lots(300)
    save_model(learn_catalogue(Training.of(references)), tmp_path / "model")
    catalogue, rng = load_model(tmp_path / "model"), np.random.default_rng(1)
    sheets = to_sheets(
        [simulate(each, rng) for simulate in (simulate_sensed, simulate_scanned) for each in fabrics[:15]]
    )
    every = weigh_among(sheets, catalogue, np.tile(np.arange(300), (30, 1)))
    assert [each.rows[0] for each in weigh(sheets, catalogue)] == [each.rows[0] for each in every]


def test_an_earlier_catalogue_and_further_processes_change_nothing(monkeypatch):
    references = simulated_lots(150, readings=3)[1]
    references += [replace(each, columns={"label": "Again"}) for each in references[:2]]
    whole = learn_catalogue(Training.of(references))
    earlier = learn_catalogue(Training.of(references[:-2]))
    updated = learn_catalogue(Training.of(references), earlier=earlier)
    assert updated.background is earlier.background
    for name in ("SHARE", "FEWEST_SHARES"):
        monkeypatch.setattr(f"exemplar.kinds.paper.fabrics.learning.{name}", {"SHARE": 200}.get(name, 1))
    for other in (updated, learn_catalogue(Training.of(references))):
        np.testing.assert_allclose(other.patterns.marks, whole.patterns.marks)
        np.testing.assert_allclose(other.patterns.chance, whole.patterns.chance)
        assert other.families.tolist() == whole.families.tolist()
