from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_scanned, simulate_sensed
from exemplar.kinds.paper.kind import Paper
from exemplar.kinds.paper.marks import to_points, to_steps
from exemplar.kinds.paper.marks.catalogue import Catalogue, Learner
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.marks.weighing import weigh
from exemplar.kinds.paper.methods.lattice import Lattice
from exemplar.learning.storage import load_model, save_model
from exemplar.records import HeldReferences, Measurement, quiet


def firsts(examination):
    return [(each.verdict, each.candidates[0].label) for each in examination.findings]


def mirrored(reading):
    steps, angles = to_steps(reading.features["points"])
    return replace(reading, features={"points": to_points(steps, 180 - angles)})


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
    assert {candidate.probability for each in found.findings for candidate in each.candidates} == {None}


def test_floc_noise_never_picks_between_lots(lee2025, examine):
    april, july = (each.features["points"] for each in lee2025[-2:])
    swapped = Measurement("sheet", features={"points": np.concatenate([april[:3], july[4:]])})
    own, other, floc_only = examine(lee2025, [lee2025[-2], swapped, lee2025[9]]).findings
    assert own.verdict == other.verdict == floc_only.verdict == "inconclusive"
    assert own.details["indistinguishable"] == other.details["indistinguishable"] == ["H202304", "H202307"]


def test_floc_that_repeats_on_one_specimen_is_no_mark(mill):
    (reading,) = mill.lot("A", 0, count=1, columns={"specimen": "one sheet"}, shown=np.ones(5))
    patterns = Learner([reading] * 6).catalogue().patterns
    assert np.abs(patterns.marks[patterns.seen]).min() > 65


def test_lots_of_one_fabric_are_named_together(mill, examine):
    (finding,) = examine(mill.lots() + mill.lot("Again", 2), [mill.sheet(2)]).findings
    assert finding.verdict == "inconclusive"
    assert set(finding.details["indistinguishable"]) == {"L2", "Again"}
    assert finding.candidates[0].probability == finding.candidates[1].probability


def test_either_side_of_a_twin_wire_lot_matches(mill, examine):
    found = examine(mill.lots(4) + mill.lot("Twin", 5, 7, count=16), [mill.sheet(5), mill.sheet(7)])
    assert firsts(found) == [("match", "Twin")] * 2


def test_a_sheet_with_no_telling_mark_is_inconclusive(mill, examine):
    blank = {"points": np.empty((0, 2)), "sigma": np.empty(0), "band": np.array([0.3, 3.0])}
    references = [*mill.lots(), Measurement("blank", columns={"label": "Blank"}, features=blank)]
    found = examine(references, [mill.sheet(0, shown=np.zeros(5)), Measurement("blank", features=blank)])
    assert [(each.verdict, each.details["window"]) for each in found.findings] == [("inconclusive", [])] * 2


@pytest.mark.parametrize("readings", [1, 6])
def test_a_single_lot_is_enough(mill, examine, readings):
    found = examine(mill.lot("Only", 1, count=readings, shown=np.ones(5)), [mill.sheet(1), mill.sheet(9)])
    assert [verdict for verdict, _ in firsts(found)] == ["match", "no match"]


def test_the_shortlist_holds_the_best_of_an_exhaustive_search(tmp_path):
    rng = np.random.default_rng(0)
    fabrics = [simulate_fabric(rng, weave=rng.uniform(90, 100)) for _ in range(300)]
    references = [
        Measurement("", columns={"label": str(lot)}, features=(simulate_sensed, simulate_scanned)[lot % 2](fabric, rng))
        for lot, fabric in enumerate(fabrics)
    ]
    save_model(Learner(references).catalogue().stored(), tmp_path / "model")
    catalogue = Catalogue.restore(load_model(tmp_path / "model"))
    for simulate in (simulate_sensed, simulate_scanned):
        for fabric in fabrics[:15]:
            sheet = to_sheets([simulate(fabric, rng)])
            assert weigh(sheet, catalogue).lots[0] == weigh(sheet, catalogue, np.arange(300)).lots[0]


def test_processes_give_what_one_process_gives(monkeypatch):
    rng = np.random.default_rng(4)
    references = HeldReferences(
        [
            Measurement("", columns={"label": str(lot), "specimen": str(n)}, features=simulate_sensed(fabric, rng))
            for lot, fabric in enumerate(simulate_fabric(rng) for _ in range(3))
            for n in range(2)
        ]
    )

    def results():
        patterns = Learner(references.select()).catalogue().patterns
        trials = Paper().trials(Lattice(), references, {}, quiet)[1]
        return patterns.chance.tolist(), [(trial.truth, trial.finding) for trial in trials]

    alone = results()
    for name in ("paper.marks.catalogue.SHARE", "paper.marks.catalogue.FEWEST_SHARES", "trials.FEWEST_SIDE_BY_SIDE"):
        monkeypatch.setattr(f"exemplar.kinds.{name}", 1)
    assert results() == alone
