"""The paper's method, with tiny untrained networks."""

import numpy as np
import pytest
from PIL import Image

from exemplar.errors import InputError
from exemplar.kinds.base import Examination
from exemplar.kinds.wood.kind import Wood
from exemplar.kinds.wood.methods.finetune import Finetune, three_way_split
from exemplar.learning.storage import load_model, save_model
from exemplar.records import HeldReferences, quiet

transformers = pytest.importorskip("transformers")
training = pytest.importorskip("exemplar.kinds.wood.methods.training")

SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16, "patch_size": 56}
SHAPES = {
    "vit": SMALL,
    "deit": SMALL,
    "beit": SMALL,
    "swin": {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 1], "patch_size": 16},
}


def tiny(folder, architecture="vit", **changes):
    transformers.set_seed(0)
    config = transformers.AutoConfig.for_model(architecture, num_labels=5, **SHAPES[architecture], **changes)
    getattr(transformers, type(config).__name__.replace("Config", "ForImageClassification"))(config).save_pretrained(
        folder
    )
    return {"model": str(folder), "epochs": 3, "augment": False}


@pytest.fixture(scope="module")
def references(measure):
    rng = np.random.default_rng(0)
    return HeldReferences(
        [
            measure(rng.integers(level, level + 40, (64, 64), np.uint8), label=label, specimen=str(number))
            for label, level in (("dark", 20), ("pale", 200))
            for number in range(7)
        ]
    )


@pytest.mark.parametrize("architecture", SHAPES)
def test_each_architecture_learns_is_stored_and_explains_itself(references, tmp_path, architecture, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 1e-2)
    settings, points = tiny(tmp_path, architecture), []
    save_model(
        Finetune().fit(references, settings, lambda _, text, point=None: points.append(point)), tmp_path / "kept"
    )
    model, questioned = load_model(tmp_path / "kept"), references.measurements[::7]
    curve = [point for point in points if point]
    assert [point["epoch"] for point in curve] == [1, 2, 3]
    assert curve[-1]["training loss"] < curve[0]["training loss"]
    findings = Finetune().examine(model, questioned, references, settings)
    assert [each.candidates[0].label for each in findings] == ["dark", "pale"]
    exhibits = Wood().exhibits(Examination("finetune", model, settings, references, questioned, findings), 0)
    assert [exhibits[1].title, exhibits[-1].title] == ["Regions that drove the finding", "Fine-tuning"]
    assert np.ptp(Finetune().drivers(model, questioned[0], 0, settings)) > 0


def test_a_plateau_cuts_the_rate_and_then_stops_training(references, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "predict", lambda network, batches: (np.zeros((2, 2), np.float32), None))
    history = Finetune().fit(references, tiny(tmp_path) | {"epochs": 10}, quiet)["history"]
    assert [each["learning rate"] for each in history] == pytest.approx([1e-4, 1e-4, 1e-4, 1e-5])


def test_three_copies_are_made_of_each_training_image(references, tmp_path, monkeypatch):
    copied = []
    monkeypatch.setattr(training, "augment", lambda image, rng: copied.append(image) or image)
    Finetune().fit(references, tiny(tmp_path) | {"epochs": 1, "augment": True}, quiet)
    assert (len(copied), len(set(map(id, copied)))) == (30, 10)


def test_copies_differ_and_are_seeded():
    image = Image.new("RGB", (32, 32), (150, 90, 40))
    first, again, other = (training.augment(image, np.random.default_rng(seed)).tobytes() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("specimens", [2, 3, 20])
def test_the_split_keeps_specimens_whole_and_trains_on_every_species(specimens):
    groups = np.arange(7 * specimens).repeat(2)
    classes = groups // specimens
    parts = three_way_split(classes, groups)
    assert sorted(np.concatenate(parts)) == list(range(len(groups)))
    assert sum(len(set(groups[part])) for part in parts) == 7 * specimens
    assert set(classes[parts[0]]) == set(classes)
    assert [len(part) / len(groups) for part in parts] == pytest.approx([0.7, 0.15, 0.15], abs=0.02)


def test_unsuitable_models_and_collections_are_refused(references, tmp_path):
    with pytest.raises(InputError, match="224"):
        Finetune().fit(references, tiny(tmp_path, image_size=112), quiet)
    with pytest.raises(InputError, match="two species"):
        Finetune().fit(HeldReferences(references.measurements[:7]), {}, quiet)
    with pytest.raises(InputError, match="two specimens"):
        Finetune().fit(HeldReferences(references.measurements[::7]), {}, quiet)
