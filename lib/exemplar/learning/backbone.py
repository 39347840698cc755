"""Frozen features of a DINOv2 vision transformer (Oquab et al. 2023, arXiv:2304.07193).

The forward pass is written out here because it can then stop at a middle layer, and because importing
transformers takes longer than examining an image.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.learning import weights
from exemplar.options import Option

if TYPE_CHECKING:
    from torch import Tensor

BACKBONE = Option(
    "backbone",
    "Backbone",
    default="facebook/dinov2-small",
    help="A pretrained DINOv2 model: its hub name, or a folder with config.json and model.safetensors.",
)
PATCH = 14
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TOKENS_A_BATCH = 2048  # keeps a batch's activations in the processor's cache


def patch_tokens(images: NDArray[np.float32], *, layers: Sequence[int], backbone: str) -> NDArray[np.float32]:
    """The patch tokens after each of `layers` (from 1), of shape (layers, n, H / 14, W / 14, D).

    `images` is (n, H, W) or (n, H, W, 3) in 0..1, with sides that are multiples of 14. The tokens are a block's own
    output, without the model's final layer norm. Safe to call from several threads.
    """
    count, height, width = images.shape[:3]
    if height % PATCH or width % PATCH:
        raise ValueError(f"sides must be multiples of {PATCH}, not {width} x {height}")
    weights.require_torch()
    import torch

    network = _load(backbone, weights.digest(backbone))
    if max(layers) > network.depth:
        raise InputError(f"this method needs {max(layers)} layers, and the model has {network.depth}", backbone)
    rows, columns = height // PATCH, width // PATCH
    result = np.empty((len(layers), count, rows, columns, network.width), np.float32)
    step = max(1, TOKENS_A_BATCH // (rows * columns))
    with torch.inference_mode():
        for start in range(0, count, step):
            tokens = network.embed(normalise(images[start : start + step]))
            for layer in range(1, max(layers) + 1):
                tokens = network.block(tokens, layer - 1)
                if layer in layers:
                    grid = tokens[:, 1:].unflatten(1, (rows, columns))
                    result[layers.index(layer), start : start + step] = grid.numpy()
    return result


def normalise(images: NDArray[np.float32]) -> Tensor:
    """Grey or colour images in 0..1 as the (n, 3, H, W) tensor that ImageNet models expect."""
    import torch

    channels = images[..., None] if images.ndim == 3 else images
    scaled = (channels - np.asarray(IMAGENET_MEAN, np.float32)) / np.asarray(IMAGENET_DEVIATION, np.float32)
    return torch.from_numpy(scaled).float().permute(0, 3, 1, 2)


@lru_cache(maxsize=2)
def _load(name: str, digest: str) -> _Dinov2:
    from safetensors import SafetensorError

    try:
        return _Dinov2(name)
    except (SafetensorError, ValueError, KeyError) as error:
        raise InputError(f"the model's files are damaged or incomplete ({error})", name) from error


class _Dinov2:
    def __init__(self, name: str) -> None:
        from safetensors.torch import load_file

        folder = weights.locate(name)
        config = json.loads((folder / weights.CONFIG).read_bytes())
        if config.get("model_type") != "dinov2" or config["patch_size"] != PATCH or config.get("use_swiglu_ffn"):
            raise InputError("the backbone must be a small, base or large DINOv2 model", name)
        self.depth, self.heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        stored = load_file(folder / weights.WEIGHTS)
        self.tensors = {key.removeprefix("dinov2."): value.float() for key, value in stored.items()}
        self.width = self.tensors["embeddings.cls_token"].shape[-1]
        self.positions = lru_cache(maxsize=16)(self._positions)

    def _pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self.tensors[f"{name}.weight"], self.tensors.get(f"{name}.bias")

    def _positions(self, rows: int, columns: int) -> Tensor:
        import torch

        learned = self.tensors["embeddings.position_embeddings"]
        side = math.isqrt(learned.shape[1] - 1)
        grid = learned[:, 1:].unflatten(1, (side, side)).permute(0, 3, 1, 2)
        grid = torch.nn.functional.interpolate(grid, size=(rows, columns), mode="bicubic")
        return torch.cat([learned[:, :1], grid.flatten(2).mT], dim=1)

    def embed(self, pixels: Tensor) -> Tensor:
        import torch

        grid = torch.conv2d(pixels, *self._pair("embeddings.patch_embeddings.projection"), stride=PATCH)
        first = self.tensors["embeddings.cls_token"].expand(len(pixels), -1, -1)
        return torch.cat([first, grid.flatten(2).mT], dim=1) + self.positions(*grid.shape[2:])

    def block(self, tokens: Tensor, index: int) -> Tensor:
        from torch.nn import functional

        prefix = f"encoder.layer.{index}"

        def linear(values: Tensor, name: str) -> Tensor:
            # As a 1 x 1 convolution the product runs in oneDNN, which on AMD processors is twice as fast as MKL.
            weight, bias = self._pair(f"{prefix}.{name}")
            pixels = values[:, :, None].permute(0, 3, 1, 2)
            return functional.conv2d(pixels, weight[:, :, None, None], bias)[..., 0].mT

        def norm(values: Tensor, name: str) -> Tensor:
            return functional.layer_norm(values, (self.width,), *self._pair(f"{prefix}.{name}"), self.epsilon)

        normed = norm(tokens, "norm1")
        query, key, value = (
            linear(normed, f"attention.attention.{part}").unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens.addcmul(
            linear(attended, "attention.output.dense"), self.tensors[f"{prefix}.layer_scale1.lambda1"]
        )
        hidden = functional.gelu(linear(norm(tokens, "norm2"), "mlp.fc1"))
        return tokens.addcmul(linear(hidden, "mlp.fc2"), self.tensors[f"{prefix}.layer_scale2.lambda1"])
