"""What every spectrum method shares: the grid, spectra that cover only part of it, and the verdict."""

import hashlib
from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.spectrum.axes import (
    Bands,
    axis_in,
    by_axis,
    collection_bands,
    covers,
    nearest_bands,
    on_bands,
    own_bands,
)
from exemplar.kinds.spectrum.outlines import fit_outlines, has_outline
from exemplar.kinds.spectrum.treatment import Recipe, treat
from exemplar.learning.calibration import Calibration, Scores
from exemplar.learning.splits import Indices, folds, specimen_groups
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Exhibit, Finding, Measurement, Model, Progress, References, quiet

EXCLUDE = Option("exclude", "Excluded bands", help="Ranges to leave out, in the collection's unit: 350-400, 1900-1950.")
LEAST_SHARE, LEAST_BANDS = 0.1, 10  # of the collection's range, below which a spectrum is declined
COARSER = 1.5  # a spectrum with bands this much wider is compared on its own bands
MOST_INNER = 3000  # references in the inner validation
REFITS_KEPT, AXES_KEPT = 4, 20
BATCH = 1000
UNKNOWN_RATE = 0.05  # look-alikes that a collection lacks are the usual danger, so this is stricter than for images

# Findings and their exhibits ask for the same refitted model in turn.
_refits: dict[tuple[str, bytes], Model] = {}


@dataclass(frozen=True)
class Training:
    """References as arrays."""

    bands: Bands
    spectra: Values
    labels: list[str]
    y: Indices  # into `labels`
    groups: Indices  # specimens

    @classmethod
    def of(cls, references: Sequence[Measurement], bands: Bands) -> "Training":
        labels, y = np.unique([each.label for each in references], return_inverse=True)
        return cls(bands, on_bands(references, bands), labels.tolist(), y, specimen_groups(references)[0])

    def folds(self, count: int) -> list[tuple[Indices, Indices]]:
        """Folds of whole specimens. A large collection lends whole sources, and at most 50 or so of each."""
        chosen = np.arange(len(self.y))
        if len(chosen) > MOST_INNER:
            rng = np.random.default_rng(SEED)
            specimen_order = rng.permutation(self.groups.max() + 1)[self.groups]
            order = np.lexsort((specimen_order, rng.permutation(len(self.labels))[self.y]))
            sources = np.split(order, np.flatnonzero(np.diff(self.y[order])) + 1)
            each = max(50, MOST_INNER // len(sources))
            chosen = np.concatenate([rows[:: -(-len(rows) // each)] for rows in sources])[:MOST_INNER]
        return [(chosen[train], chosen[test]) for train, test in folds(self.y[chosen], self.groups[chosen], count)]

    def inner(self, count: int) -> tuple[Indices, list[tuple[Indices, Indices]]]:
        """The references that `folds` uses, and its folds as places among those."""
        rounds = self.folds(count)
        rows = np.sort(np.concatenate(rounds[0])) if rounds else np.zeros(0, np.intp)
        return rows, [(np.searchsorted(rows, train), np.searchsorted(rows, test)) for train, test in rounds]

    def largest(self, count: int) -> Indices:
        """The sources with the most references."""
        return np.argsort(-np.bincount(self.y), kind="stable")[:count]


class SpectrumMethod(Method):
    options: ClassVar[tuple[Option, ...]] = (EXCLUDE,)

    @abstractmethod
    def learn(self, training: Training, settings: Settings, progress: Progress) -> Model:
        """The "recipe", the calibration, a sentence "chosen" that says what was fitted, and all that `score` needs."""

    @abstractmethod
    def score(self, model: Model, treated: Values) -> Scores: ...

    @abstractmethod
    def evidence(self, model: Model, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        """By band, how far one treated spectrum leans to the first of two sources, whose treated `means` are given."""

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        measurements = references.select()
        if not measurements:
            raise InputError("the collection has no references")
        bands = collection_bands(measurements, settings.get("exclude") or "")
        firsts = (measurements[group[0]] for group in by_axis(measurements)[:AXES_KEPT])
        axes = [axis_in(each, bands) for each in firsts]
        sampling = {"axes": np.concatenate(axes), "axis_ends": np.cumsum([len(x) for x in axes])}
        return self._fit(measurements, bands, settings, progress) | sampling

    def _fit(self, references: Sequence[Measurement], bands: Bands, settings: Settings, progress: Progress) -> Model:
        training = Training.of(references, bands)
        key = hashlib.sha256(training.spectra.data)
        key.update(
            repr((type(self), settings, training.labels, training.y.tolist(), training.groups.tolist())).encode()
        )
        own = {"labels": training.labels, "key": key.hexdigest()} | fit_outlines(training.spectra, training.y)
        return self.learn(training, settings, progress) | bands.stored() | own

    def suited(self, model: Model, item: Measurement, references: References, settings: Settings) -> Model:
        """The model for this item: fitted again, limits included, if the item lacks some bands or has wider ones."""
        bands = Bands.restore(model)
        x = axis_in(item, bands)
        own, shared = own_bands(x, bands.unit, bands.quantity), bands.only(covers(x, bands.x))
        if len(shared.x) and len(shared.x) > COARSER * (inside := _within(x, shared)).sum():
            shared = own.only(inside)
        if np.array_equal(shared.x, bands.x):
            return model
        if len(shared.x) < min(LEAST_BANDS, len(bands.x) - 1) or shared.span < LEAST_SHARE * bands.span:
            raise InputError(
                f"it covers {own} and the references cover {bands}, which leaves too little to compare", item.item
            )
        key = model["key"], shared.x.tobytes()
        refit = _refits.get(key) or self._fit(references.select(), shared, settings, quiet)
        if key not in _refits and len(_refits) >= REFITS_KEPT:
            _refits.clear()
        _refits[key] = refit
        return refit

    def compare(self, model: Model, spectra: Values) -> Scores:
        """The scores of spectra on the model's bands. One without its best source's outline is close to none."""
        scores = self.score(model, treated(model, spectra))
        closeness = scores.ranking if scores.closeness is None else scores.closeness
        return Scores(scores.ranking, np.where(has_outline(model, spectra, scores.best)[:, None], closeness, -np.inf))

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        answers: dict[int, Finding | InputError] = {}
        for group in by_axis(questioned):
            try:
                suited = self.suited(model, questioned[group[0]], references, settings)
            except InputError as error:
                for index in group:
                    answers[index] = refusal = copy(error)  # of the same type, so that a missing unit is asked for
                    refusal.file = questioned[index].item
                continue
            for start in range(0, len(group), BATCH):
                batch = group[start : start + BATCH]
                findings = self._findings(model, suited, [questioned[index] for index in batch])
                answers |= zip(batch, findings, strict=True)
        return [answers[index] for index in range(len(questioned))]

    def _findings(self, whole: Model, model: Model, items: Sequence[Measurement]) -> list[Finding]:
        bands, collection = Bands.restore(model), Bands.restore(whole)
        scores = self.compare(model, on_bands(items, bands))
        findings = Calibration.restore(model).findings([each.item for each in items], model["labels"], scores)
        statements = [f"Compared on {len(bands.x):,} bands from {bands}, as {bands.quantity}. {model['chosen']}"]
        if model is not whole:
            statements.append(
                f"The references hold {len(collection.x):,} bands from {collection}. The method and its limits were "
                "fitted again on those that this spectrum shares."
            )
        if (quantity := items[0].columns["quantity"]) != bands.quantity:
            statements.append(f"It was converted from {quantity} to {bands.quantity}.")
        if foreign := _is_foreign(whole, axis_in(items[0], bands)):
            statements.append(
                "Its bands are not those of the references, so it probably comes from another instrument. The error "
                "rates measured on the references do not cover that difference."
            )
        details = {"bands": len(bands.x), "range": [float(bands.x[0]), float(bands.x[-1])], "x_unit": bands.unit}
        return [
            replace(
                _undecided(finding) if foreign and finding.verdict == "no match" else finding,
                details=details,
                statements=(*statements, *_pixels(each)),
            )
            for each, finding in zip(items, findings, strict=True)
        ]

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.spectrum.study import study

        return study(self, references, settings, progress)


def treated(model: Model, spectra: Values) -> Values:
    return treat(spectra, Bands.restore(model), Recipe(**model["recipe"]))


def _within(x: Values, bands: Bands) -> NDArray[np.bool_]:
    return np.logical_or.reduce([(bands.x[run][0] <= x) & (x <= bands.x[run][-1]) for run in bands.runs])


def _is_foreign(model: Model, x: Values) -> bool:
    """Whether no reference was sampled like this, where the two overlap."""
    for axis in np.split(model["axes"], model["axis_ends"][:-1]):
        shared = axis[covers(x, axis)]
        if len(shared) and nearest_bands(x, shared)[1].mean() > 0.9:
            return False
    return True


def _undecided(finding: Finding) -> Finding:
    """Instruments can differ more than sources do, so a poor fit from another one excludes nothing."""
    return replace(
        finding,
        verdict="inconclusive",
        reason="It is unlike every reference, but it was measured on other bands, and a different instrument alone "
        "could explain that, so the order of the candidates cannot be trusted either. Measure it as the references "
        "were measured, or add references from its instrument.",
        candidates=tuple(replace(each, probability=None) for each in finding.candidates),
    )


def _pixels(item: Measurement) -> list[str]:
    if "pixels" not in item.features:
        return []
    used, saturated = item.features["pixels"]
    return [f"Its spectrum is the mean of {used:,} pixels; {saturated:,} saturated pixels were left out."]
