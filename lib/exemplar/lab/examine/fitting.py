"""A method made ready on a collection: its settings, its pretrained weights and its fitted model."""

import hashlib
import json
import logging
import zipfile
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from exemplar.errors import DownloadNeededError, InputError
from exemplar.evidence.engine import RULE, Fitted, engine_for
from exemplar.kinds import load_kind
from exemplar.lab.doubts import keep_doubts
from exemplar.lab.home import Lab
from exemplar.lab.library.tables import current_table
from exemplar.lab.measuring import in_bulk
from exemplar.lab.references import StoredReferences
from exemplar.learning import weights
from exemplar.learning.storage import load_model, save_model
from exemplar.options import Option, Settings, settle
from exemplar.records import File, Progress, quiet
from exemplar.store.collections import Collection
from exemplar.store.files import replacing

log = logging.getLogger("exemplar")


def options_of(collection: Collection, method: str) -> tuple[list[Option], list[Option]]:
    """The kind's options and the method's, with the collection's own defaults."""
    kind = load_kind(collection.kind)

    def stored(options: tuple[Option, ...], prefix: str) -> list[Option]:
        return [replace(each, default=collection.settings.get(prefix + each.name, each.default)) for each in options]

    return stored(kind.options, ""), stored(kind.method(method).options, f"{method}.")


def with_files(options: list[Option], given: Settings) -> dict[str, Any]:
    """Checked settings, in which a path given for a file option has become a File."""
    settings = settle(options, given)
    for option in options:
        if option.type == "file" and isinstance(path := settings[option.name], str | Path):
            if not Path(path).is_file():
                raise InputError("there is no such file", str(path))
            settings[option.name] = File(Path(path).name, Path(path))
    return settings


class Setup:
    """A method with its settings, on a collection at one revision."""

    def __init__(
        self,
        lab: Lab,
        collection: Collection,
        method: str | None = None,
        settings: Settings | None = None,
        *,
        download: bool = True,
        progress: Progress = quiet,
        recorded: bool = False,  # the settings are a finding's, and defaults stored since then must not fill them in
    ) -> None:
        self.lab, self.collection, self.progress = lab, collection, progress
        if not recorded:
            collection.require_in_use()
        self.kind = load_kind(collection.kind)
        self.name = method or self.kind.default_method
        self.method = self.kind.method(self.name)
        own, fitted = options_of(replace(collection, settings={}) if recorded else collection, self.name)
        own += [replace(each, default=None if recorded else current_table(lab, each.name)) for each in self.kind.tables]
        options = [*own, *self.kind.view_options, *fitted]
        if unknown := {name for name, value in (settings or {}).items() if value is not None} - {
            o.name for o in options
        }:
            raise InputError(f"the method {self.name} has no setting '{min(unknown)}'")
        self.settings = with_files(options, settings or {})
        # What changes the model or its error rates. The others, such as a claimed date, never reach a fit.
        deciding = [*fitted, *(option for option in own if option.validated)]
        self.fitted_settings = {option.name: self.settings[option.name] for option in deciding}
        self.engine = engine_for(self.kind, self.method, self.settings)
        self.fitting_engine = engine_for(self.kind, self.method, settle(options, self.fitted_settings))
        if not collection.measurements:
            raise InputError(f"the collection {collection.name} has no references yet")
        for name in self.method.weights(self.settings):
            if not weights.is_available(name):
                if not download:
                    raise DownloadNeededError(f"the pretrained model {name} is not on this machine yet", name)
                fetch_weights(lab, name, progress=progress)

    @cached_property
    def weights(self) -> dict[str, str]:
        return {name: weights.digest(name) for name in self.method.weights(self.settings)}

    @cached_property
    def references(self) -> StoredReferences:
        return StoredReferences(self.lab, self.collection, self.method.extractor(self.settings), self.progress)

    def key(self, settings: Mapping[str, Any]) -> str:
        """A hash of these settings and of all else, bar the references, that decides the method's results."""
        parts = [RULE, self.name, self.method.version, self.kind.version, settings, self.weights]
        return hashlib.sha256(json.dumps(parts, sort_keys=True, default=lambda file: file.sha256).encode()).hexdigest()[
            :24
        ]

    @cached_property
    def path(self) -> Path:
        name = f"{self.collection.stamp[:16]}-{self.key(self.fitted_settings)}.zip"
        return self.lab.home / "models" / str(self.collection.id) / name

    def fitted(self) -> Fitted:
        """Fitted on first use, and kept until the collection changes."""
        try:
            return _loaded(self.path)
        except (FileNotFoundError, zipfile.BadZipFile):
            pass
        self.progress(0, "Fitting")
        earlier = next(self.path.parent.glob(f"*-{self.key(self.fitted_settings)}.zip"), None)
        quick = self.method.folds > 1  # a slow method's model is large, and it must collect its garbage meanwhile
        reused = _loaded(earlier) if earlier and quick else None
        references, doubts = self.references.select(), self.references.doubts
        if not references:
            raise InputError(
                f"no reference of {self.collection.name} can be read any more: {doubts[0].cause}", doubts[0].file
            )
        with in_bulk() if quick else nullcontext():
            model = self.fitting_engine.fit(references, self.progress, earlier=reused)
        keep_doubts(doubts, self.path)
        with replacing(self.path) as partial:
            save_model(model, partial)
            model = load_model(partial)  # the first answer must come from what later ones will load
        current = self.lab.collection(self.collection.name).stamp[:16]
        for stale in self.path.parent.glob("*.*"):
            if (
                stale.suffix in (".zip", ".json")
                and stale.stem != self.path.stem
                and not stale.name.startswith(current)
            ):
                stale.unlink(missing_ok=True)
        return model


_loaded = lru_cache(maxsize=3)(load_model)


def fit(
    lab: Lab,
    collection: str,
    *,
    method: str | None = None,
    settings: Settings | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> None:
    """Fit a method now, so that the next examination need not."""
    Setup(lab, lab.collection(collection), method, settings, download=download, progress=progress).fitted()


def needs(lab: Lab, collection: str) -> list[str]:
    """What a collection lacks before its default method can give a `match`, a sentence each."""
    found = lab.collection(collection)
    if not found.measurements:
        return ["Add references."]
    kind = load_kind(found.kind)
    method = kind.method(kind.default_method)
    engine = engine_for(kind, method, settle([*kind.options, *method.options], {}))
    return engine.needs(StoredReferences(lab, found).listed)


def fetch_weights(lab: Lab, name: str, *, progress: Progress = quiet) -> None:
    """Download a pretrained model by its hub name, into the usual Hugging Face cache."""
    lab.require("examiner")
    log.warning("Downloading the pretrained model %s from huggingface.co. This happens once.", name)
    progress(0, f"Downloading {name}")
    weights.fetch(name, progress)
