import subprocess
import sys
import time

import pytest

import exemplar
from exemplar.errors import InputError
from exemplar.evidence.shortlists.engine import Shortlisting
from exemplar.lab.jobs import jobs


@pytest.fixture
def coins(lab, toy):
    return exemplar.add_example(lab, "coin")


def ended(job):
    deadline = time.monotonic() + 120
    while (job := jobs.read_job(job.folder)).state == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    return job


def test_specimens_of_one_name_under_two_labels_stay_apart(lab, coins, write, tmp_path):
    for name in ("A/1/a", "A/1/b", "B/1/a", "B/2/a"):
        write(f"items/{name}.coin", "5")
    result = exemplar.identify(lab, "simulated-coin", tmp_path / "items")
    assert [each.specimen for each in result.questioned] == ["A/1", "A/1", "B/1", "2"]
    assert [each.readings for each in result.objects] == [(0, 1), (2,), (3,)]
    assert [len(each.finding.provenance["measurements"]) for each in result.objects] == [2, 1, 1]


def test_a_batch_goes_on_past_a_bad_item_and_stores_nothing(lab, coins, write, tmp_path):
    before = set(lab.home.glob("originals/*/*"))
    paths = [write("a.coin", "5"), write("b.coin", "torn"), tmp_path / "gone.coin", write("c.coin", "20")]
    first, second, third, fourth = exemplar.identify(lab, "simulated-coin", paths)
    assert (first.verdict, first.candidates[0].label, fourth.verdict) == ("match", "North", "no match")
    assert (str(second), str(third)) == ("b.coin: it holds no mass", "gone.coin: there is no such file")
    assert set(lab.home.glob("originals/*/*")) == before


def test_a_model_is_fitted_once_until_the_collection_changes(lab, coins, write, monkeypatch):
    fits, fit = [], Shortlisting.fit
    monkeypatch.setattr(Shortlisting, "fit", lambda *given, **named: fits.append(1) or fit(*given, **named))
    coin = write("a.coin", "11")
    assert [exemplar.identify(lab, "simulated-coin", coin)[0].verdict for _ in range(2)] == ["no match"] * 2
    exemplar.add(lab, "simulated-coin", coin, columns={"label": "East"})
    assert exemplar.identify(lab, "simulated-coin", coin)[0].candidates[0].label == "East"
    assert len(fits) == 2
    assert len(list(lab.home.glob("models/*/*"))) == 1


def test_a_collection_keeps_its_own_defaults_and_a_finding_its_own_settings(lab, coins, write):
    coin = write("a.coin", "14")
    exemplar.save_to_case(lab, "1", exemplar.identify(lab, "simulated-coin", coin))
    exemplar.configure(lab, "simulated-coin", {"tolerance": 0.6, "exclusion_rate": 0.01})
    settings = exemplar.identify(lab, "simulated-coin", coin)[0].provenance["settings"]
    assert (settings["tolerance"], settings["exclusion_rate"]) == (0.6, 0.01)
    with pytest.raises(InputError, match=r"at most 0\.03"):
        exemplar.configure(lab, "simulated-coin", {"exclusion_rate": 0.1})
    assert exemplar.reproduce(lab, "1", 1).agrees
    with pytest.raises(InputError, match="no setting 'tolernace'"):
        exemplar.identify(lab, "simulated-coin", coin, settings={"tolernace": 1})


def test_a_validation_is_kept(lots):
    done = exemplar.validate(lots, "lots")
    assert (done.split, done.figure("accuracy"), done.figure("unknown_match")) == ("specimen", 1, 0)
    assert exemplar.validations(lots, "lots") == [done] == [exemplar.validate(lots, "lots")]


def test_a_job_runs_as_its_user_and_can_be_cancelled(lots, home, write):
    order = {"collection": "lots", "paths": write("new.csv", "label,step_1,angle_1\nZ,1.5,10\n")}
    kim = exemplar.Lab(home, exemplar.User("kim", "examiner"))
    assert "needs the role curator" in ended(jobs.start(kim, "Adding", "add", "add", order)).text
    stopped = jobs.start(lots, "Adding", "add", "add", order)
    jobs.cancel(stopped)
    assert (ended(stopped).state, lots.collection("lots").revision) == ("cancelled", 1)
    assert ended(jobs.start(lots, "Adding", "add", "add", order)).result["added"] == 1
    assert [len(jobs.jobs(each, "add")) for each in (kim, lots)] == [1, 2]


def test_a_look_up_loads_no_heavy_library(lab):
    lab.prepare()
    script = (
        "import sys; from exemplar.cli import main; main('lookup lee2025 --step 1.6 --angle 132.5 --json'.split());"
        "assert not {'torch', 'polars', 'pandas', 'scipy', 'sklearn', 'altair', 'streamlit'} & set(sys.modules)"
    )
    assert b"H202103" in subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout
