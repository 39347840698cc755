"""Frozen features of a DINOv2 vision transformer (Oquab et al. 2023, arXiv:2304.07193).

The forward pass is written out, in the operations that NumPy and torch share. It can then stop at a middle layer, and
torch, which takes longer to import than ten images take to describe, is needed only for a GPU.
"""

from __future__ import annotations

import json
import math
import shutil
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.learning import weights
from exemplar.options import Option

BACKBONE = Option(
    "backbone",
    "Backbone",
    default="facebook/dinov2-small",
    help="A pretrained DINOv2 model: its hub name, or a folder with config.json and model.safetensors.",
)
PATCH = 14
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TOKENS_A_BATCH = {"cpu": 700, "cuda": 50_000}  # on a processor, a batch's activations then stay in its cache

Array = Any  # of NumPy or of torch


def patch_tokens(images: NDArray[np.float32], *, layers: Sequence[int], backbone: str) -> NDArray[np.float32]:
    """The patch tokens after each of `layers` (from 1), of shape (layers, n, H / 14, W / 14, D).

    `images` is (n, H, W) or (n, H, W, 3) in 0..1, with sides that are multiples of 14. The tokens are a block's own
    output, without the model's final layer norm. Safe to call from several threads.
    """
    count, height, width = images.shape[:3]
    if height % PATCH or width % PATCH:
        raise ValueError(f"sides must be multiples of {PATCH}, not {width} x {height}")
    network = _load(backbone, weights.digest(backbone), max(layers), *_device())
    rows, columns = height // PATCH, width // PATCH
    result = np.empty((len(layers), count, rows, columns, network.width), np.float32)
    step = max(1, TOKENS_A_BATCH[network.device] // (rows * columns))
    for start in range(0, count, step):
        tokens = network.embed(normalise(images[start : start + step]))
        for layer in range(1, max(layers) + 1):
            tokens = network.block(tokens, layer - 1)
            if layer in layers:
                grid = tokens[:, 1:].reshape(len(tokens), rows, columns, -1)
                result[layers.index(layer), start : start + step] = network.xp.asarray(grid, device="cpu")
    return result


def normalise(images: NDArray[np.float32]) -> NDArray[np.float32]:
    """Grey or colour images in 0..1 as the (n, 3, H, W) array that ImageNet models expect."""
    channels = images[..., None] if images.ndim == 3 else images
    scaled = (channels - np.asarray(IMAGENET_MEAN, np.float32)) / np.asarray(IMAGENET_DEVIATION, np.float32)
    return scaled.astype(np.float32, copy=False).transpose(0, 3, 1, 2)


@cache
def _device() -> tuple[ModuleType, str]:
    """The array library and its device. NVIDIA's driver is looked for first, to spare other machines the import."""
    if shutil.which("nvidia-smi") and find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            return torch, "cuda"
    return np, "cpu"


@lru_cache(maxsize=2)
def _load(name: str, digest: str, depth: int, xp: ModuleType, device: str) -> _Dinov2:
    from safetensors import SafetensorError

    try:
        return _Dinov2(name, depth, xp, device)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"the model's files are damaged, incomplete or in bfloat16 ({error})", name) from error


class _Dinov2:
    """The first `depth` blocks."""

    def __init__(self, name: str, depth: int, xp: ModuleType, device: str) -> None:
        from safetensors import safe_open

        folder = weights.locate(name)
        config = json.loads((folder / weights.CONFIG).read_bytes())
        if config.get("model_type") != "dinov2" or config["patch_size"] != PATCH or config.get("use_swiglu_ffn"):
            raise InputError("the backbone must be a small, base or large DINOv2 model", name)
        if depth > config["num_hidden_layers"]:
            raise InputError(f"this method needs {depth} layers, and the model has {config['num_hidden_layers']}", name)
        self.xp, self.device = xp, device
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        needed = ("embeddings.", *(f"encoder.layer.{index}." for index in range(depth)))
        with safe_open(folder / weights.WEIGHTS, "numpy") as stored:
            keys = {key.removeprefix("dinov2."): key for key in stored.keys()}  # noqa: SIM118 (not a mapping)
            self.tensors = {
                name: self._placed(stored.get_tensor(key)) for name, key in keys.items() if name.startswith(needed)
            }

    def embed(self, pixels: NDArray[np.float32]) -> Array:
        count, channels, height, width = pixels.shape
        rows, columns = height // PATCH, width // PATCH
        patches = pixels.reshape(count, channels, rows, PATCH, columns, PATCH).transpose(0, 2, 4, 1, 3, 5)
        patches = self._placed(patches.reshape(count, rows * columns, -1))
        tokens = self._linear(patches, "embeddings.patch_embeddings.projection") + self._positions(rows, columns)
        first = self.tensors["embeddings.cls_token"] + self.tensors["embeddings.position_embeddings"][:, :1]
        return self.xp.concatenate([self.xp.tile(first, (count, 1, 1)), tokens], axis=1)

    def block(self, tokens: Array, index: int) -> Array:
        prefix = f"encoder.layer.{index}"
        attended = self._attention(self._norm(tokens, f"{prefix}.norm1"), f"{prefix}.attention")
        tokens = tokens + attended * self.tensors[f"{prefix}.layer_scale1.lambda1"]
        hidden = self._gelu(self._linear(self._norm(tokens, f"{prefix}.norm2"), f"{prefix}.mlp.fc1"))
        return tokens + self._linear(hidden, f"{prefix}.mlp.fc2") * self.tensors[f"{prefix}.layer_scale2.lambda1"]

    def _placed(self, values: NDArray[Any]) -> Array:
        return self.xp.asarray(values.astype(np.float32, copy=False), device=self.device)

    def _positions(self, rows: int, columns: int) -> Array:
        """The learned grid of positions, resized by bicubic interpolation along each axis in turn."""
        import cv2

        learned = self.tensors["embeddings.position_embeddings"][0, 1:]
        side = math.isqrt(len(learned))
        down, across = (
            self._placed(cv2.resize(np.eye(side), (side, length), interpolation=cv2.INTER_CUBIC))
            for length in (rows, columns)
        )
        return (across @ (down @ learned.reshape(side, -1)).reshape(rows, side, -1)).reshape(rows * columns, -1)

    def _linear(self, values: Array, name: str) -> Array:
        weight = self.tensors[f"{name}.weight"]
        result = values.reshape(-1, values.shape[-1]) @ weight.reshape(len(weight), -1).T
        result += self.tensors.get(f"{name}.bias", 0)
        return result.reshape(*values.shape[:-1], -1)

    def _norm(self, values: Array, name: str) -> Array:
        result = values - values.mean(axis=-1, keepdims=True)
        result /= self.xp.sqrt(self.xp.einsum("ntd,ntd->nt", result, result) / self.width + self.epsilon)[..., None]
        result *= self.tensors[f"{name}.weight"]
        result += self.tensors[f"{name}.bias"]
        return result

    def _attention(self, values: Array, name: str) -> Array:
        query, key, value = (
            self._linear(values, f"{name}.attention.{part}").reshape(*values.shape[:2], self.heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        shares = (query * query.shape[-1] ** -0.5) @ key.swapaxes(2, 3)
        shares -= self.xp.amax(shares, axis=-1, keepdims=True)
        self.xp.exp(self.xp.clip(shares, -60, None, out=shares), out=shares)  # subnormal numbers are very slow
        mixed = shares @ value / shares.sum(axis=-1, keepdims=True)
        return self._linear(mixed.swapaxes(1, 2).reshape(values.shape), f"{name}.output.dense")

    def _gelu(self, values: Array) -> Array:
        """NumPy has no fast erf. This least-squares fit of its tanh form is within 0.00004 of the exact function."""
        square = values * values
        self.xp.clip(square, None, 30, out=square)
        result = square * -3.5873235e-4
        result += 3.7050345e-2
        result *= square
        result += 0.79745847
        result *= values
        self.xp.tanh(result, out=result)
        result += 1
        result *= values
        result *= 0.5
        return result
