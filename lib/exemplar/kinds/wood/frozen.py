"""The default method: frozen features of a pretrained backbone under a light classifier."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.wood.classifier import (
    Classifier,
    fit_classifier,
    held_out,
    pooled,
    species_rounds,
    specimen_rounds,
)
from exemplar.kinds.wood.method import Scored, WoodMethod
from exemplar.kinds.wood.scale import Band, common_band, own_views, stated_scale
from exemplar.learning.backbone import BACKBONE
from exemplar.learning.calibration import Calibration, Scores, calibrate
from exemplar.learning.discriminant import Floats, Integers
from exemplar.learning.splits import specimen_groups
from exemplar.learning.weights import digest
from exemplar.options import Settings
from exemplar.records import Exhibit, Extractor, Features, Measurement, Model, Progress, References, quiet

EMBEDDING_VERSION = 1  # of views.py and embedding.py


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


def rehearse(measurements: Sequence[Measurement], progress: Progress = quiet) -> Rehearsal:
    if not measurements:
        raise InputError("the collection has no references yet")
    labels, classes = np.unique([each.label for each in measurements], return_inverse=True)
    groups, split = specimen_groups(measurements)
    band = common_band(measurements)
    views = [each.features["views"][_choices(band, each)[0]] for each in measurements]
    known = held_out(views, classes, specimen_rounds(classes, groups), lambda done, *text: progress(done / 2, *text))
    unknown = held_out(views, classes, species_rounds(classes), lambda done, *text: progress((1 + done) / 2, *text))
    balance = known.balance(classes)
    scores, strangers = known.scores(balance), unknown.scores(balance)
    calibration = calibrate(scores, classes, unknown=strangers)
    return Rehearsal(labels.tolist(), classes, split, band, views, balance, scores, strangers, calibration)


class Frozen(WoodMethod):
    summary = (
        "A pretrained network describes the texture of each image, in grey and at several magnifications, and a linear "
        "discriminant tells the species apart. Each reference is described once, and nothing is trained for long."
    )
    citation = "Backbone: Oquab et al. (2023), DINOv2, arXiv:2304.07193"
    options = (BACKBONE,)

    def weights(self, settings: Settings) -> tuple[str, ...]:
        return (settings["backbone"],)

    def extractor(self, settings: Settings) -> Extractor:
        def run(measurement: Measurement) -> Features:
            from exemplar.kinds.wood.embedding import embed

            return embed(measurement, settings["backbone"])

        return Extractor(f"wood-views-{EMBEDDING_VERSION}-{digest(settings['backbone'])}", run, parallel=False)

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
            "ids": np.array([each.id for each in measurements]),
            "classes": rehearsal.classes,
            "places": classifier.place(pooled(rehearsal.views)).astype(np.float32),
        }

    def score(self, model: Model, questioned: Sequence[Measurement], settings: Settings) -> Scored:
        classifier, band = Classifier.restore(model), Band(**model["band"])
        features = pooled([each.features["views"][_best_views(model, each)] for each in questioned])
        scored = Scored(classifier.distances(features).scores(model["balance"]), classifier.place(features))
        for row, each in enumerate(questioned):
            stated = stated_scale(each)
            if stated and band.um_per_px:
                scales = f"{stated:g} micrometres a pixel, against the references' {band.um_per_px:g}"
                if not band.choices(each):
                    scored.doubts[row] = f"Its magnification is too far from theirs to compare: it has {scales}."
                elif stated != band.um_per_px:
                    scored.statements[row] = f"It has {scales}, and was compared at the magnifications they share."
            elif stated or band.um_per_px:
                lacking = "the references" if stated else "this image"
                scored.statements[row] = f"No scale is stated for {lacking}, so a like magnification was assumed."
        return scored

    def drivers(self, model: Model, measurement: Measurement, source: int, settings: Settings) -> NDArray[Any]:
        from exemplar.kinds.wood.embedding import pull_map

        direction = Classifier.restore(model).direction(source)
        return pull_map(measurement, settings["backbone"], _best_views(model, measurement), direction)

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.wood.charts import closeness_chart

        rehearsal = rehearse(references.select(), progress)
        if rehearsal.calibration.close is None:
            return []
        return [closeness_chart(rehearsal.scores.fit, rehearsal.strangers.fit, rehearsal.calibration)]


def _choices(band: Band, measurement: Measurement) -> list[NDArray[np.intp]]:
    return band.choices(measurement) or [own_views(measurement)]


def _best_views(model: Model, measurement: Measurement) -> NDArray[np.intp]:
    choices = _choices(Band(**model["band"]), measurement)
    if len(choices) == 1:
        return choices[0]
    features = pooled([measurement.features["views"][each] for each in choices])
    return choices[int(Classifier.restore(model).distances(features).scores(model["balance"]).fit.argmax())]
