import hashlib

import pytest

from exemplar.errors import DownloadNeededError, ExemplarError, InputError
from exemplar.learning import weights

hub = pytest.importorskip("huggingface_hub")


def model_folder(folder, content=b"weights", name=weights.WEIGHTS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / weights.CONFIG).write_text("{}")
    (folder / name).write_bytes(content)
    return folder


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(hub, "hf_hub_download", refuse)


def test_a_folder_stands_for_a_hub_name(tmp_path):
    folder = model_folder(tmp_path / "mine")
    weights.fetch(str(folder))
    assert weights.locate(str(folder)) == folder


@pytest.mark.parametrize("place", ["maker/model", "model"])
def test_hub_names_are_found_in_the_models_folder(tmp_path, monkeypatch, place):
    monkeypatch.setenv("EXEMPLAR_MODELS", str(tmp_path))
    assert not weights.is_available("maker/model")
    folder = model_folder(tmp_path / place)
    assert weights.locate("maker/model") == folder


def test_the_digest_follows_the_weights(tmp_path):
    for content in (b"first", b"the second"):
        assert weights.digest(str(model_folder(tmp_path, content))) == hashlib.sha256(content).hexdigest()


def test_pickled_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match="only safetensors"):
        weights.locate(str(model_folder(tmp_path, name="pytorch_model.bin")))


def test_a_mistyped_folder_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(InputError, match="neither a model folder"):
        weights.is_available(str(tmp_path / "absent"))


def test_a_missing_model_is_asked_for_and_a_failed_download_explains_offline_use():
    with pytest.raises(DownloadNeededError):
        weights.digest("maker/model")
    with pytest.raises(ExemplarError, match="EXEMPLAR_MODELS"):
        weights.fetch("maker/model")


def test_a_download_reports_how_far_it_is(monkeypatch, capsys):
    def download(name, file, tqdm_class):
        with tqdm_class(total=8e6 if file == weights.WEIGHTS else 500, mininterval=0) as bar:
            bar.update(bar.total / 4)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    heard = []
    weights.fetch("maker/model", lambda *said: heard.append(said))
    assert heard[-1] == (0.25, "Downloading maker/model: 2 of 8 MB")
    assert not capsys.readouterr().err


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(ExemplarError, match="vision extra"):
        weights.require_torch()
