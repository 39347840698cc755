"""The training schedule of Kilic (2025), doi:10.15376/biores.20.3.6394-6405."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageEnhance, ImageOps
from transformers import PreTrainedModel

from exemplar.errors import ExemplarError
from exemplar.evidence.training import Indices
from exemplar.kinds.wood.methods.network import Batch, as_input, predict
from exemplar.records import SEED, Progress

BATCH = 8
LEARNING_RATE, WEIGHT_DECAY = 1e-4, 0.01
COPIES, TURN_DEG, JITTER = 3, 20, 0.2
# Epochs without a better validation loss: the rate is cut tenfold after the first number, and training ends after the
# second. The paper states no figure for the first.
PLATEAU, PATIENCE = 2, 3

Images = Callable[[int], Image.Image]


def augment(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A copy that is perhaps flipped, then turned, and changed in brightness, contrast, saturation and hue."""
    if rng.random() < 0.5:
        image = ImageOps.mirror(image)
    image = image.rotate(rng.uniform(-TURN_DEG, TURN_DEG), Image.Resampling.BILINEAR)
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(1 + rng.uniform(-JITTER, JITTER))
    hue, *rest = image.convert("HSV").split()
    shift = round(256 * rng.uniform(-JITTER, JITTER))
    return Image.merge("HSV", (hue.point(lambda level: (level + shift) % 256), *rest)).convert("RGB")


def batches(images: Images, indices: Indices) -> Iterator[Batch]:
    for start in range(0, len(indices), BATCH):
        yield np.stack([np.asarray(images(index)) for index in indices[start : start + BATCH]])


def train(
    network: PreTrainedModel,
    images: Images,
    classes: NDArray[np.intp],
    training: Indices,
    validation: Indices,
    *,
    epochs: int,
    copies: bool,
    progress: Progress,
) -> list[dict[str, float]]:
    """Train in place, ending on the weights of the lowest validation loss. Gives each epoch's losses and rate."""
    rng, count = np.random.default_rng(SEED), len(classes)
    optimiser = torch.optim.AdamW(network.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.1, patience=PLATEAU - 1, threshold=0)
    # Numbers from `count` up are copies, drawn afresh in each epoch.
    drawn = np.concatenate([training + copy * count for copy in range(1 + COPIES * copies)])
    steps, targets = math.ceil(len(drawn) / BATCH), torch.as_tensor(classes)

    def draw(number: int) -> Image.Image:
        return images(number) if number < count else augment(images(number % count), rng)

    history: list[dict[str, float]] = []
    best: dict[str, torch.Tensor] = {}
    lowest, best_epoch = math.inf, 0
    for epoch in range(1, epochs + 1):
        network.train()
        order, total = rng.permutation(drawn), 0.0
        for step, batch in enumerate(batches(draw, order)):
            progress((epoch - 1 + step / steps) / epochs, f"Epoch {epoch} of {epochs}, batch {step + 1} of {steps}")
            wanted = targets[order[step * BATCH : (step + 1) * BATCH] % count].to(network.device)
            loss = torch.nn.functional.cross_entropy(network(as_input(network, batch)).logits, wanted)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item() * len(batch)

        logits, _ = predict(network, batches(images, validation))
        held_out = torch.nn.functional.cross_entropy(torch.from_numpy(logits), targets[validation]).item()
        if not math.isfinite(held_out):
            raise ExemplarError("fine-tuning broke down: its loss is no longer a number. Try another model")
        point = {"epoch": epoch, "training loss": total / len(drawn), "validation loss": held_out}
        history.append(point | {"learning rate": optimiser.param_groups[0]["lr"]})
        progress(epoch / epochs, f"Epoch {epoch} of {epochs}: validation loss {held_out:.3f}", point)
        plateau.step(held_out)
        if held_out < lowest:
            lowest, best_epoch = held_out, epoch
            best = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
        elif epoch - best_epoch >= PATIENCE:
            break
    network.load_state_dict(best)
    return history
