"""The paper's method, with tiny untrained networks."""

import numpy as np
import pytest
from PIL import Image

from exemplar.errors import InputError
from exemplar.evidence.training import Training
from exemplar.kinds.wood.kind import Wood
from exemplar.kinds.wood.methods.finetune import Finetune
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
    return [
        measure(rng.integers(level, level + 40, (64, 64), np.uint8), label=label, specimen=str(number))
        for label, level in (("dark", 20), ("pale", 200))
        for number in range(7)
    ]


@pytest.mark.parametrize("architecture", SHAPES)
def test_each_architecture_learns_is_stored_and_explains_itself(bench, references, tmp_path, architecture, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 1e-2)
    settings, points = tiny(tmp_path, architecture), []
    tuned = bench(references, "finetune", lambda _, text, point=None: points.append(point), **settings)
    save_model(tuned.fitted, tmp_path / "kept")
    tuned.fitted = load_model(tmp_path / "kept")
    curve = [point for point in points if point]
    assert [point["epoch"] for point in curve] == [1, 2, 3]
    assert curve[-1]["training loss"] < curve[0]["training loss"]
    examination = tuned.examine(*references[::7])
    assert [each.candidates[0].label for each in examination.findings] == ["dark", "pale"]
    exhibits = Wood().exhibits(examination, 0)
    assert [exhibits[1].title, exhibits[-1].title] == ["Regions that drove the finding", "Fine-tuning"]
    assert np.ptp(Finetune().drivers(examination.model, references[0], 0, settings)) > 0


def test_a_plateau_cuts_the_rate_and_then_stops_training(references, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "predict", lambda network, batches: (np.zeros((3, 2), np.float32), None))
    history = Finetune().fit(Training.of(references), tiny(tmp_path) | {"epochs": 10}, quiet).history
    assert [each["learning rate"] for each in history] == pytest.approx([1e-4, 1e-4, 1e-4, 1e-5])


def test_three_copies_are_made_of_each_training_image(references, tmp_path, monkeypatch):
    copied = []
    monkeypatch.setattr(training, "augment", lambda image, rng: copied.append(image) or image)
    Finetune().fit(Training.of(references), tiny(tmp_path) | {"epochs": 1, "augment": True}, quiet)
    assert (len(copied), len(set(map(id, copied)))) == (33, 11)


def test_copies_differ_and_are_seeded():
    image = Image.new("RGB", (32, 32), (150, 90, 40))
    first, again, other = (training.augment(image, np.random.default_rng(seed)).tobytes() for seed in (0, 0, 1))
    assert first == again != other


def test_the_study_sets_both_trainings_beside_the_papers_tables(references, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 1e-2)
    (exhibit,) = Finetune().study(HeldReferences(references), tiny(tmp_path), quiet)
    own, published = exhibit.body[:2], exhibit.body[2:]
    assert own["Altered copies"].to_list() == ["no", "yes"]
    assert own.select("Precision", "Recall", "F1", "Accuracy").rows() == [(1, 1, 1, 1)] * 2
    assert published["Accuracy"].max() == 0.994
    assert "tested on 2 held-out" in exhibit.caption


def test_unsuitable_models_and_collections_are_refused(references, tmp_path):
    with pytest.raises(InputError, match="224"):
        Finetune().fit(Training.of(references), tiny(tmp_path, image_size=112), quiet)
    with pytest.raises(InputError, match="two species"):
        Finetune().fit(Training.of(references[:7]), {}, quiet)
    with pytest.raises(InputError, match="three specimens"):
        Finetune().fit(Training.of(references[::7]), {}, quiet)
