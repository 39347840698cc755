import time

import exemplar
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.jobs import jobs
from exemplar.lab.jobs.fitting import fitting_jobs, start_fit


def ended(job):
    deadline = time.monotonic() + 120
    while (job := jobs.read_job(job.folder)).state == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    return job


def test_an_import_is_followed_by_one_fit_that_serves_everyone(lots, lots_table, monkeypatch):
    order = {"collection": "new", "paths": [str(lots_table)], "kind": "paper"}
    assert ended(jobs.start(lots, "Importing", "import", "add", order)).state == "done"
    examiner = exemplar.Lab(lots.home, exemplar.User("kim", "examiner"))
    (fit,) = [job for job in jobs.everyones(lots) if job.action == "fit"]
    monkeypatch.delattr(jobs, "resume")  # no second job may start
    setup = Setup(examiner, examiner.collection("new"))
    waited_for = start_fit(examiner, setup)
    assert waited_for is None or (waited_for.folder == fit.folder and ended(fit).state == "done")
    assert setup.path.exists()
    assert start_fit(examiner, setup) is None
    assert fitting_jobs(examiner, setup.collection) == []


def test_a_restore_in_a_job_ends_every_job_but_itself(lots, tmp_path):
    backup = exemplar.backup(lots, tmp_path / "b.zip")
    jobs.start(lots, "Checking", "check", "check", {})
    job = ended(jobs.start(lots, "Restoring", "restore", "restore", {"file": backup, "force": True}))
    assert (job.state, [each.action for each in jobs.everyones(lots)]) == ("done", ["restore"])


def test_a_job_may_give_a_list_of_records(lots, sheet):
    exemplar.save_to_case(lots, "1", exemplar.identify(lots, "lots", sheet))
    exemplar.edit_source(lots, "lots", "A", {"manufacturer": "", "date": "2020-01-11"})
    job = ended(jobs.start(lots, "Examining again", "recall", "recall", {}))
    assert (job.state, [each["finding"] for each in job.result]) == ("done", [1])
