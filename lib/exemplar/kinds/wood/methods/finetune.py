"""The paper's method: a whole vision transformer fine-tuned on the references."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from exemplar.errors import InputError
from exemplar.evidence.rounds import folds, specimen_rounds
from exemplar.evidence.shortlists.method import Scores
from exemplar.evidence.training import Distinct, Floats, Training
from exemplar.kinds.cameras import Cameras
from exemplar.kinds.fingerprints import fingerprint_of
from exemplar.kinds.pictures import to_image
from exemplar.kinds.wood.methods.base import WoodMethod, WoodModel, checked_scores, unit
from exemplar.learning.discriminant import source_means
from exemplar.learning.stages import stage
from exemplar.learning.weights import require_torch
from exemplar.options import Option, Settings
from exemplar.readers.images import load_image
from exemplar.records import Exhibit, Measurement, Progress, References

PARTS = 6  # the engine has held out a seventh, so one of these makes the paper's 70/15/15
IMAGES_IN_MEMORY = 5000  # 1 GB
TOO_FEW = "fine-tuning needs a species with at least three specimens: to train on, to choose an epoch and to test"


@dataclass(frozen=True)
class Finetuned(WoodModel):
    files: Mapping[str, NDArray[np.uint8]]  # of the network
    means: Floats  # each species' place
    history: Sequence[Mapping[str, float]]


class Finetune(WoodMethod[Finetuned]):
    summary = (
        "A pretrained vision transformer is trained further on the references, each shrunk to 224 pixels, in colour. "
        "It is slow without a GPU, and starts again whenever the collection changes."
    )
    citation = "Kilic (2025), BioResources 20(3), 6394-6405, doi:10.15376/biores.20.3.6394-6405"
    version = 2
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

    def fit(self, training: Training, settings: Settings, progress: Progress) -> Finetuned:
        references, y = training.measurements, training.y
        if len(training.labels) < 2:
            raise InputError("fine-tuning needs references of at least two species")
        if not (rounds := folds(y, training.groups, PARTS)):
            raise InputError(TOO_FEW)
        require_torch()
        from exemplar.kinds.wood.methods.network import predict, pretrained, stored
        from exemplar.kinds.wood.methods.training import batches, train

        images = lru_cache(IMAGES_IN_MEMORY)(lambda index: _shrunk(references[index]))
        network, (trained, validated) = pretrained(settings["model"], len(training.labels)), rounds[0]
        epochs, copies = settings["epochs"], settings["augment"]
        history = train(network, images, y, trained, validated, epochs=epochs, copies=copies, progress=progress)
        places = unit(predict(network, batches(images, np.arange(len(y))))[1])
        means = unit(source_means(places[trained], y[trained], len(training.labels)))
        ids = np.array([each.id for each in references])
        return Finetuned(training.labels, Cameras.of(training), y, ids, places, stored(network), means, history)

    def score(self, model: Finetuned, questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        require_torch()
        from exemplar.kinds.wood.methods.network import predict, restore
        from exemplar.kinds.wood.methods.training import batches

        images = batches(lambda index: _shrunk(questioned[index]), np.arange(len(questioned)))
        logits, features = predict(restore(model.files), images)
        # Logits only compare species with each other; the angle to a species' mean says whether an image fits at all.
        closeness = -np.log(np.maximum(1 - unit(features) @ model.means.T, 1e-9))
        rows = zip(questioned, unit(features), logits.astype(float), closeness, strict=True)
        return [checked_scores(model, *row) for row in rows]

    def drivers(self, model: Finetuned, item: Measurement, source: int, settings: Settings) -> Floats:
        require_torch()
        from exemplar.kinds.wood.methods.network import class_activation, restore

        return class_activation(restore(model.files), np.asarray(_shrunk(item)), source)

    def model_exhibits(self, model: Finetuned) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.charts import loss_curve

        return [loss_curve(model.history)]

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        """The paper's tables 3 and 4: one training without altered copies and one with them, on the same split."""
        from exemplar.kinds.wood.exhibits.charts import Run, runs_table

        training = Distinct.of(references.select(), fingerprint_of).training
        if not (rounds := specimen_rounds(training, 1, np.empty(0, np.intp))):
            raise InputError(TOO_FEW)
        kept, tested = training.only(rounds[0].train), [training.measurements[row] for row in rounds[0].test.tolist()]
        runs = []
        for copies in (False, True):
            start = time.perf_counter()
            model = self.fit(kept, {**settings, "augment": copies}, stage(progress, copies, 2))
            minutes = (time.perf_counter() - start) / 60
            runs.append(Run(copies, minutes, [model.labels[each.best] for each in self.score(model, tested, settings)]))
        return [runs_table(settings["model"], [each.label for each in tested], runs)]


def _shrunk(measurement: Measurement) -> Image.Image:
    from exemplar.kinds.wood.methods.network import SIDE

    return to_image(load_image(measurement, colour=True).pixels).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
