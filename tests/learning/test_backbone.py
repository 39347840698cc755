import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.learning import backbone
from exemplar.learning.backbone import normalise, patch_tokens

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

IMAGES = np.random.default_rng(0).random((2, 28, 70, 3), np.float32)


@pytest.fixture
def network(tmp_path):
    torch.manual_seed(0)
    config = transformers.Dinov2Config(hidden_size=16, num_hidden_layers=3, num_attention_heads=2, image_size=56)
    network = transformers.Dinov2Model(config).eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter.normal_(std=0.3)
    network.save_pretrained(tmp_path)
    return network


@pytest.mark.parametrize("library", [np, torch], ids=["as on a processor", "as on a GPU"])
def test_tokens_are_those_of_transformers(network, tmp_path, monkeypatch, library):
    monkeypatch.setattr(backbone, "_device", lambda: (library, "cpu"))
    expected = network(torch.as_tensor(normalise(IMAGES)), output_hidden_states=True).hidden_states
    tokens = patch_tokens(IMAGES, layers=(2, 1), backbone=str(tmp_path))
    assert tokens.shape == (2, 2, 2, 5, 16)
    for found, layer in zip(tokens, (2, 1), strict=True):
        np.testing.assert_allclose(found.reshape(2, 10, 16), expected[layer][:, 1:], atol=1e-3)


def test_grey_is_three_equal_channels(network, tmp_path):
    grey, colour = IMAGES[..., 0], IMAGES[..., [0, 0, 0]]
    first, second = (patch_tokens(each, layers=[3], backbone=str(tmp_path)) for each in (grey, colour))
    np.testing.assert_allclose(first, second, atol=1e-4)


def test_unsuitable_models_are_refused(network, tmp_path):
    with pytest.raises(InputError, match="needs 9 layers"):
        patch_tokens(IMAGES, layers=[9], backbone=str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        patch_tokens(IMAGES, layers=[1], backbone=str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "swin"}')
    with pytest.raises(InputError, match="DINOv2"):
        patch_tokens(IMAGES, layers=[1], backbone=str(tmp_path))
