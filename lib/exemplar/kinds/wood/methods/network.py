"""A pretrained vision transformer with a new head: loading, keeping, scoring and explaining it."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForImageClassification, PreTrainedModel
from transformers.utils import logging

from exemplar.errors import InputError
from exemplar.learning import weights
from exemplar.learning.backbone import normalise
from exemplar.records import SEED

SIDE = 224
ARCHITECTURES = ("vit", "deit", "beit", "swin")

Batch = NDArray[np.uint8]  # (n, SIDE, SIDE, 3)

# A new head is what is wanted, and is no cause for a warning.
logging.set_verbosity_error()
logging.disable_progress_bar()


def pretrained(name: str, classes: int) -> PreTrainedModel:
    folder = weights.locate(name)
    try:
        config = AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        if config.model_type not in ARCHITECTURES or config.image_size != SIDE:
            raise InputError(f"fine-tuning takes a ViT, DeiT, BEiT or Swin model made for {SIDE} pixels", name)
        torch.manual_seed(SEED)
        return _load(folder, num_labels=classes, ignore_mismatched_sizes=True)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError("the model's files are damaged or incomplete", name) from error


def stored(network: PreTrainedModel) -> dict[str, NDArray[np.uint8]]:
    """The network's own files as arrays, which later versions of transformers can still read."""
    with TemporaryDirectory() as folder:
        network.save_pretrained(folder)
        return {name: np.fromfile(Path(folder, name), np.uint8) for name in (weights.CONFIG, weights.WEIGHTS)}


def restore(files: Mapping[str, NDArray[np.uint8]]) -> PreTrainedModel:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in (weights.CONFIG, weights.WEIGHTS):
            files[name].tofile(Path(folder, name))
        return _load(Path(folder), disable_mmap=True)


def _load(folder: Path, **options: Any) -> PreTrainedModel:
    network = AutoModelForImageClassification.from_pretrained(
        folder, local_files_only=True, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, **options
    )
    return network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def as_input(network: PreTrainedModel, batch: Batch) -> torch.Tensor:
    return torch.as_tensor(normalise(np.divide(batch, 255, dtype=np.float32)), device=network.device)


def predict(network: PreTrainedModel, batches: Iterable[Batch]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each image's logits, and the features that the head made them from."""
    features: list[torch.Tensor] = []
    head = network.eval().get_submodule("classifier")
    with torch.no_grad(), head.register_forward_pre_hook(lambda _, inputs: features.append(inputs[0].cpu().clone())):
        logits = [network(as_input(network, batch)).logits.cpu() for batch in batches]
    return torch.cat(logits).numpy(), torch.cat(features).numpy()


def class_activation(network: PreTrainedModel, image: NDArray[np.uint8], target: int) -> NDArray[np.float32]:
    """Each patch's pull towards one class: Grad-CAM (arXiv:1610.02391) on the input of the last layer or stage."""
    output = network.eval()(as_input(network, image[None]), output_hidden_states=True)
    tokens = output.hidden_states[-2]
    (gradient,) = torch.autograd.grad(output.logits[0, target], tokens)
    side = math.isqrt(tokens.shape[1])
    patches = slice(-side * side, None)  # after any class and distillation tokens
    return (tokens[0, patches] @ gradient[0, patches].mean(dim=0)).reshape(side, side).detach().cpu().numpy()
