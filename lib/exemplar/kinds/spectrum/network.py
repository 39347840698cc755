"""The one-dimensional convolutional network of Su et al. (2025)."""

from typing import Any

import numpy as np

from exemplar.kinds.spectrum.classifiers import STEPS_SAID, Classifier
from exemplar.learning.splits import Indices
from exemplar.learning.weights import require_torch
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Model, Progress

FILTERS, WIDTH = 64, 3
UPDATES, BATCH, RATE = 600, 64, 0.03
PARAMETERS = ("filters", "filter_bias", "output", "output_bias")


class Network(Classifier):
    title = "CNN"
    summary = f"{STEPS_SAID} trains a network of 64 filters of width 3 with global average pooling."

    def train(self, x: Values, y: Indices, progress: Progress) -> Model:
        require_torch()
        import torch

        # One gain for all inputs lets one learning rate serve whichever steps are switched on.
        gain, count, rng = 1 / (x.std() or 1), int(y.max()) + 1, np.random.default_rng(SEED)
        shapes = (WIDTH, FILTERS), (FILTERS,), (FILTERS, count), (count,)
        weights = [
            torch.tensor(rng.normal(0, shape[0] ** -0.5, shape), dtype=torch.float32, requires_grad=True)
            for shape in shapes
        ]
        inputs, targets = torch.tensor(x * gain, dtype=torch.float32), torch.tensor(y)
        optimiser = torch.optim.Adam(weights, RATE)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, UPDATES)
        for update in range(UPDATES):
            batch = torch.tensor(rng.choice(len(y), min(BATCH, len(y)), replace=False))
            loss = torch.nn.functional.cross_entropy(_forward(weights, inputs[batch]), targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            if update % 20 == 0:
                point = {"epoch": update * len(batch) / len(y), "loss": loss.item()}
                progress(update / UPDATES, "Training the network", point)
        return {name: each.detach().numpy() for name, each in zip(PARAMETERS, weights, strict=True)} | {"gain": gain}

    def rank(self, model: Model, x: Values) -> Values:
        require_torch()
        import torch

        weights = [torch.tensor(model[name]) for name in PARAMETERS]
        inputs = torch.tensor(x * model["gain"], dtype=torch.float32)
        return torch.cat([_forward(weights, batch) for batch in inputs.split(BATCH)]).double().numpy()


def _forward(weights: list[Any], x: Any) -> Any:
    import torch

    filters, filter_bias, output, output_bias = weights
    windows = torch.nn.functional.pad(x, (1, 1)).unfold(1, WIDTH, 1)
    return (windows @ filters + filter_bias).relu().mean(dim=1) @ output + output_bias
