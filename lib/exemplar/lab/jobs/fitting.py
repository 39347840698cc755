"""Fitting in the background. One job serves everyone who waits for the same model."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from exemplar.errors import ExemplarError
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.lab.jobs.jobs import Job
from exemplar.lab.library.examples import example_name
from exemplar.store.collections import Collection, to_json


def fitting_jobs(lab: Lab, collection: Collection) -> list[Job]:
    """Anyone's that are fitting this revision, or that could not."""
    return [job for job in jobs.everyones(lab) if job.topic == _topic(collection) and job.state != "done"]


def start_fit(lab: Lab, setup: Setup) -> Job | None:
    """The job that is fitting this model or could not, started if there is none. None once the model is ready."""
    collection = setup.collection
    for job in jobs.everyones(lab):
        outdated = job.topic.startswith(f"fit {collection.id} ") and job.topic != _topic(collection)
        if outdated or (job.topic == _topic(collection) and job.state == "done"):
            jobs.dismiss(job)
    # Listed before the model is looked for, so that a job which ends in between is not started again.
    started = fitting_jobs(lab, collection)
    if setup.path.exists():
        return None
    order = {"collection": collection.name, "method": setup.name, "settings": setup.fitted_settings, "download": False}
    order = json.loads(to_json(order))
    same = (job for job in started if job.arguments == order)
    title = f"Fitting {setup.name} on {collection.name}"
    return next(same, None) or jobs.start(lab, title, _topic(collection), "fit", order)


def fit_after(lab: Lab, action: str, arguments: Mapping[str, Any], result: Any) -> None:
    """Follow an import with the default method's fit, so that the first examination need not wait for it."""
    match action:
        case "add":
            names = [result.collection]
        case "add_example":
            names = [example_name(arguments["kind"])]
        case "unpack" if not result.case:
            names = result.collections
        case _:
            names = []
    for name in names:
        with suppress(ExemplarError):  # such as a model still to download: Examine will say so
            start_fit(lab, Setup(lab, lab.collection(name), download=False))


def _topic(collection: Collection) -> str:
    return f"fit {collection.id} at {collection.revision}"
