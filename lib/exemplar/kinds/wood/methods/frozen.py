"""The default method: frozen features of a pretrained backbone under a light classifier."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.images import BackboneMethod
from exemplar.kinds.wood.methods.base import Scored, WoodMethod, guarded
from exemplar.kinds.wood.methods.classifier import (
    FOLDS,
    Classifier,
    fit_classifier,
    held_out,
    pooled,
    species_rounds,
)
from exemplar.kinds.wood.methods.scale import Band, common_band, own_views, stated_scale
from exemplar.learning.calibration import Calibration, Scores, calibrate
from exemplar.learning.discriminant import Floats, Integers
from exemplar.learning.splits import folds, specimen_groups
from exemplar.learning.stages import stage
from exemplar.learning.weights import digest
from exemplar.options import Settings
from exemplar.records import Exhibit, Extractor, Features, Measurement, Model, Progress, References, quiet

EMBEDDING_VERSION = 2  # of views.py and embedding.py
FOREIGN = (
    "It differs from the references more than their species differ from each other. It may be a very different "
    "timber, it may not show wood, or it may have been prepared or photographed in another way."
)
SECOND_LOOK = (
    "It fits no species, which another camera or magnification can cause. The candidates were therefore ranked "
    "over a wider range of magnifications, as leads only. Photograph it as the references were, or state both scales."
)


@dataclass(frozen=True)
class Rehearsal:
    """The references, each scored without its specimen, and the limits learned from that."""

    labels: list[str]
    classes: Integers
    split: str
    band: Band
    views: list[Floats]
    balance: float
    scores: Scores
    strangers: Scores  # each scored without its species
    calibration: Calibration
    foreign: float | None


@dataclass(frozen=True)
class Look:
    """How one questioned image compares. One that fits no species at an unknown scale gets a second look."""

    views: NDArray[np.intp]
    ranking: Floats
    remainder: float
    second: bool = False


def rehearse(measurements: Sequence[Measurement], progress: Progress = quiet) -> Rehearsal:
    if not measurements:
        raise InputError("the collection has no references yet")
    labels, classes = np.unique([each.label for each in measurements], return_inverse=True)
    groups, split = specimen_groups(measurements)
    band = common_band(measurements)
    views = [each.features["views"][_choices(band, each)[0]] for each in measurements]
    known = held_out(views, classes, folds(classes, groups, FOLDS), stage(progress, 0, 2))
    unknown = held_out(views, classes, species_rounds(classes), stage(progress, 1, 2))
    balance = known.balance(classes)
    scores, strangers = known.scores(balance), unknown.scores(balance)
    calibration = guarded(calibrate(scores, classes, unknown=strangers), scores, classes)
    foreign = unknown.foreign()
    return Rehearsal(labels.tolist(), classes, split, band, views, balance, scores, strangers, calibration, foreign)


class Frozen(BackboneMethod, WoodMethod):
    summary = (
        "A pretrained network describes the texture of each image, in grey and at several magnifications, and a linear "
        "discriminant tells the species apart. Each reference is described once, and nothing is trained for long."
    )
    citation = "Oquab et al. 2023, arXiv:2304.07193 (the network)"

    def extractor(self, settings: Settings) -> Extractor:
        def run(measurement: Measurement) -> Features:
            from exemplar.kinds.wood.methods.embedding import embed

            return embed(measurement, settings["backbone"])

        return Extractor(f"wood-views-{EMBEDDING_VERSION}-{digest(settings['backbone'])}", run)

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        measurements = references.select()
        rehearsal = rehearse(measurements, progress)
        classifier = fit_classifier(rehearsal.views, rehearsal.classes, len(rehearsal.labels))
        return {
            **classifier.stored(),
            **rehearsal.calibration.stored(),
            "labels": rehearsal.labels,
            "split": rehearsal.split,
            "band": asdict(rehearsal.band),
            "balance": rehearsal.balance,
            "foreign": rehearsal.foreign,
            "ids": np.array([each.id for each in measurements]),
            "classes": rehearsal.classes,
            "places": classifier.place(pooled(rehearsal.views)).astype(np.float32),
        }

    def score(self, model: Model, questioned: Sequence[Measurement], settings: Settings) -> Scored:
        classifier, band = Classifier.restore(model), Band(**model["band"])
        looks = [_look(model, each) for each in questioned]
        ranking = np.array([look.ranking for look in looks])
        features = pooled([each.features["views"][look.views] for each, look in zip(questioned, looks, strict=True)])
        scored = Scored(Scores(ranking, ranking), classifier.place(features))
        for row, (each, look) in enumerate(zip(questioned, looks, strict=True)):
            stated = stated_scale(each)
            scales = f"{stated or 0:g} micrometres a pixel, against the references' {band.um_per_px or 0:g}"
            if band.knows(each) and not band.choices(each):
                scored.rulings[row] = "inconclusive", f"Its magnification is too far off to compare: it has {scales}."
            elif model["foreign"] is not None and look.remainder > model["foreign"]:
                scored.rulings[row] = "no match", FOREIGN
            elif band.knows(each):
                if stated != band.um_per_px:
                    scored.statements[row] = f"It has {scales}, and was compared at the magnifications they share."
            elif look.second:
                scored.statements[row] = SECOND_LOOK
            elif stated or band.um_per_px:
                lacking = "the references" if stated else "this image"
                scored.statements[row] = f"No scale is stated for {lacking}, so a like magnification was assumed."
        return scored

    def drivers(self, model: Model, measurement: Measurement, source: int, settings: Settings) -> NDArray[Any]:
        from exemplar.kinds.wood.methods.embedding import pull_map

        direction = Classifier.restore(model).direction(source)
        return pull_map(measurement, settings["backbone"], _look(model, measurement).views, direction)

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.charts import closeness_chart

        rehearsal = rehearse(references.select(), progress)
        if rehearsal.calibration.close is None:
            return []
        return [closeness_chart(rehearsal.scores.fit, rehearsal.strangers.fit, rehearsal.calibration)]


def _choices(band: Band, measurement: Measurement) -> list[NDArray[np.intp]]:
    return band.choices(measurement) or [own_views(measurement)]


def _look(model: Model, measurement: Measurement) -> Look:
    classifier, band, limits = Classifier.restore(model), Band(**model["band"]), Calibration.restore(model)
    views = measurement.features["views"]
    choices = _choices(band, measurement)
    distances = classifier.distances(pooled([views[each] for each in choices]))
    scores = distances.scores(model["balance"])
    best = int(scores.fit.argmax())
    first = Look(choices[best], scores.ranking[best], float(distances.remainder[best]))
    if band.knows(measurement) or limits.close is None or limits.far is None or scores.fit[best] >= limits.far:
        return first
    # The finest view shows the camera most, and the coarsest ones meet a higher magnification.
    choices = [first.views[: max(1, len(first.views) - 1)], np.arange(max(1, len(views) - 2))]
    bearings = classifier.bearings(pooled([views[each] for each in choices]))
    chosen = int(bearings.max(axis=1).argmax())
    # The second look reorders the candidates; the best score, which decides the verdict, stays.
    ranking = bearings[chosen] - bearings[chosen].max() + scores.fit[best]
    return Look(choices[chosen], ranking, first.remainder, second=True)
