"""A method's measured error on a collection. Every validation is kept."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from exemplar.errors import InputError
from exemplar.evidence.validation import cross_validate
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.provenance import cite_settings, figures_from_data, versions
from exemplar.lab.exhibits import freeze, keep_exhibits
from exemplar.lab.home import Lab
from exemplar.options import Settings
from exemplar.records import Figure, Progress, quiet
from exemplar.store import audit, files, logs


@dataclass(frozen=True)
class Validation:
    number: int  # of its audit entry
    time: str
    actor: str
    collection: str
    revision: int
    method: str
    settings: Mapping[str, Any]
    split: str
    tested: int
    figures: tuple[Figure, ...]
    exhibits: str  # the hash under which they are kept
    studied: bool  # they include the paper's own charts
    versions: Mapping[str, str]

    def figure(self, name: str) -> float | None:
        return next((each.value for each in self.figures if each.name == name), None)


def validate(
    lab: Lab,
    collection: str,
    *,
    method: str | None = None,
    settings: Settings | None = None,
    study: bool = False,
    download: bool = True,
    progress: Progress = quiet,
) -> Validation:
    """Hold references out and count the method's errors. `study` adds its paper's diagnostic charts."""
    setup = Setup(lab, lab.collection(collection), method, settings, download=download, progress=progress)
    return validation_of(setup, study=study)


def validations(lab: Lab, collection: str) -> list[Validation]:
    """All that were made of a collection, oldest first."""
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        return [_from_event(event) for event in logs.validations(connection, now)]


def validation_of(setup: Setup, *, study: bool = False) -> Validation:
    """The stored one where there is one: the same references, settings and seed give the same figures."""
    if (stored := stored_validation(setup)) and stored.studied >= study:
        return stored
    lab, kind, collection = setup.lab, setup.kind, setup.collection
    engine, key = setup.fitting_engine, setup.key(setup.fitted_settings)
    split, trials = cross_validate(engine, setup.references.select(), setup.progress)
    if not trials:
        raise InputError(f"the collection {collection.name} has too few references to hold any out")
    figures = [*engine.figures(trials), *kind.figures(trials, setup.references, engine.settings)]
    exhibits = [*kind.trial_exhibits(trials, setup.references), *engine.exhibits(trials)]
    if study:
        exhibits += setup.method.study(setup.references, engine.settings, setup.progress)
    kept = keep_exhibits(lab, map(freeze, exhibits))
    data = {
        "collection": collection.name,
        "revision": collection.revision,
        "method": setup.name,
        "settings": cite_settings(setup.fitted_settings),
        "split": split,
        "tested": len({trial.measurement.id for trial in trials}),
        "figures": [asdict(figure) for figure in figures],
        "exhibits": kept,
        "studied": study,
        "versions": versions(),
    }
    with lab.database.transaction() as connection:
        files.register(connection, [kept])
        logs.add_validation(connection, collection, key, data)
        summary = f"{setup.name} at revision {collection.revision}"
        audit.record(lab.database, lab.user.name, "validate", collection.name, summary, collection=collection.id)
        return _from_event(logs.validations(connection, collection, key)[-1])


def stored_validation(setup: Setup) -> Validation | None:
    key = setup.key(setup.fitted_settings)
    with setup.lab.database.connect() as connection:
        stored = logs.validations(connection, setup.collection, key)
    return _from_event(stored[-1]) if stored else None


def _from_event(event: logs.Event) -> Validation:
    figures = figures_from_data(event.data["figures"])
    return Validation(event.number, event.time, event.actor, **{**event.data, "figures": figures})
