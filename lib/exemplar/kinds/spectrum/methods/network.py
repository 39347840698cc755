"""The one-dimensional convolutional network of Su et al. (2025)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exemplar.evidence.training import Indices
from exemplar.kinds.spectrum.methods.classifiers import STEPS_SAID, Published
from exemplar.learning.weights import require_torch
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Progress

FILTERS, WIDTH = 64, 3
UPDATES, BATCH, RATE = 600, 64, 0.03


@dataclass(frozen=True)
class Trained:
    weights: list[Values]
    gain: float


class Network(Published):
    title = "CNN"
    summary = f"{STEPS_SAID} trains a network of 64 filters of width 3 with global average pooling."

    def train(self, x: Values, y: Indices, progress: Progress) -> Trained:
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
        return Trained([each.detach().numpy() for each in weights], float(gain))

    def decide(self, estimator: Trained, x: Values) -> Values:
        require_torch()
        import torch

        weights = [torch.tensor(each) for each in estimator.weights]
        inputs = torch.tensor(x * estimator.gain, dtype=torch.float32)
        return torch.cat([_forward(weights, batch) for batch in inputs.split(BATCH)]).double().numpy()


def _forward(weights: list[Any], x: Any) -> Any:
    import torch

    filters, filter_bias, output, output_bias = weights
    windows = torch.nn.functional.pad(x, (1, 1)).unfold(1, WIDTH, 1)
    return (windows @ filters + filter_bias).relu().mean(dim=1) @ output + output_bias
