"""The paper's method: a whole vision transformer fine-tuned on the references."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from exemplar.errors import InputError
from exemplar.kinds.pictures import to_image
from exemplar.kinds.wood.methods.base import Scored, WoodMethod, guarded
from exemplar.learning.calibration import Calibration, Scores, calibrate
from exemplar.learning.discriminant import source_means
from exemplar.learning.splits import Indices, folds, specimen_groups
from exemplar.learning.weights import require_torch
from exemplar.options import Option, Settings
from exemplar.readers.images import load_image
from exemplar.records import Exhibit, Measurement, Model, Progress, References

PARTS = 7  # one for validation and one for the test are about 15% each
IMAGES_IN_MEMORY = 5000  # 1 GB


class Finetune(WoodMethod):
    summary = (
        "A pretrained vision transformer is trained further on the references, each shrunk to 224 pixels, in colour. "
        "It is slow without a GPU, and starts again whenever the collection changes."
    )
    citation = "Kilic (2025), BioResources 20(3), 6394-6405, doi:10.15376/biores.20.3.6394-6405"
    folds = 1
    options = (
        Option(
            "model",
            "Model",
            default="microsoft/swin-tiny-patch4-window7-224",
            help="A ViT, DeiT, BEiT or Swin model for 224 pixels: its hub name, such as google/vit-base-patch16-224, "
            "or a folder with config.json and model.safetensors.",
        ),
        Option("epochs", "Most epochs", "int", 10, "Training stops sooner once it no longer improves.", (), 1, 100),
        Option("augment", "Altered copies", "bool", True, "Add three flipped, turned and recoloured copies of each."),
    )

    def weights(self, settings: Settings) -> tuple[str, ...]:
        return (settings["model"],)

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        measurements = references.select()
        labels, classes = np.unique([each.label for each in measurements], return_inverse=True)
        groups, split = specimen_groups(measurements)
        if len(labels) < 2:
            raise InputError("fine-tuning needs references of at least two species")
        training, validation, test = three_way_split(classes, groups)

        require_torch()
        from exemplar.kinds.wood.methods import network as networks
        from exemplar.kinds.wood.methods.training import batches, train

        images = lru_cache(IMAGES_IN_MEMORY)(lambda index: _shrunk(measurements[index]))
        network = networks.pretrained(settings["model"], len(labels))
        history = train(
            network,
            images,
            classes,
            training,
            validation,
            epochs=settings["epochs"],
            copies=settings["augment"],
            progress=progress,
        )
        progress(1, "Scoring the held-out references")
        logits, features = networks.predict(network, batches(images, np.arange(len(classes))))
        places = _unit(features)
        means = _unit(source_means(places[training], classes[training], len(labels)))
        # The validation part only chose an epoch, and the test part alone is too small to set limits on.
        held_out = np.concatenate([validation, test])
        return {
            **networks.stored(network),
            **_limits(_scores(logits, places, means).rows(held_out), classes[held_out]).stored(),
            "labels": labels.tolist(),
            "split": split,
            "means": means,
            "ids": np.array([each.id for each in measurements]),
            "classes": classes,
            "places": places,
            "history": history,
            "tested": len(test),
            "tested_right": int((logits[test].argmax(axis=1) == classes[test]).sum()),
        }

    def score(self, model: Model, questioned: Sequence[Measurement], settings: Settings) -> Scored:
        require_torch()
        from exemplar.kinds.wood.methods.network import predict, restore
        from exemplar.kinds.wood.methods.training import batches

        images = batches(lambda index: _shrunk(questioned[index]), np.arange(len(questioned)))
        logits, features = predict(restore(model), images)
        places = _unit(features)
        return Scored(_scores(logits, places, model["means"]), places)

    def drivers(self, model: Model, measurement: Measurement, source: int, settings: Settings) -> NDArray[Any]:
        require_torch()
        from exemplar.kinds.wood.methods.network import class_activation, restore

        return class_activation(restore(model), np.asarray(_shrunk(measurement)), source)

    def model_exhibits(self, model: Model) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.charts import loss_curve

        return [loss_curve(model["history"], model["tested_right"], model["tested"])]


def three_way_split(classes: Indices, groups: Indices) -> tuple[Indices, Indices, Indices]:
    """Training, validation and test indices, about 70/15/15 by whole specimens. Every species is in the first."""
    parts = [tested for _, tested in folds(classes, groups, PARTS)]
    if not parts:
        raise InputError("fine-tuning needs a species with at least two specimens, so that one can be held out")
    everything, validation, test = np.arange(len(classes)), parts[0], parts[len(parts) // 2]
    test = test[np.isin(classes[test], np.delete(classes, np.concatenate([validation, test])))]
    return np.setdiff1d(everything, np.concatenate([validation, test])), validation, test


def _limits(scores: Scores, truth: Indices) -> Calibration:
    # The network has seen every species and pushed them apart, so none of them can stand in for a stranger.
    # Both limits therefore rest on how closely held-out references fit their own.
    far = calibrate(scores, truth, unknown=scores.rows([])).far
    return replace(guarded(calibrate(scores, truth), scores, truth), far=far)


def _shrunk(measurement: Measurement) -> Image.Image:
    from exemplar.kinds.wood.methods.network import SIDE

    return to_image(load_image(measurement, colour=True).pixels).resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def _unit(rows: NDArray[Any]) -> NDArray[Any]:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _scores(logits: NDArray[Any], places: NDArray[Any], means: NDArray[Any]) -> Scores:
    # Logits only compare species with each other; the angle to a species' mean says whether an image fits at all.
    return Scores(logits.astype(float), -np.log(np.maximum(1 - places @ means.T, 1e-9)))
