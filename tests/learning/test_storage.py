import json
import zipfile

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from exemplar.evidence.shortlists.limits import Limits
from exemplar.learning.storage import load_model, save_model


def test_a_model_comes_back_whole(tmp_path):
    x, y = np.arange(20.0).reshape(10, 2), np.arange(10) // 5
    model = {"forest": RandomForestClassifier(3).fit(x, y), "boost": XGBClassifier(n_estimators=2).fit(x, y)}
    save_model(model | {"a.b": x, "labels": ["한", "b"], "cut": np.float64(0.5), "none": None}, tmp_path / "m")
    back = load_model(tmp_path / "m")
    assert (back["labels"], back["cut"], back["none"], back["a.b"].tolist()) == (["한", "b"], 0.5, None, x.tolist())
    assert all((back[name].predict_proba(x) == model[name].predict_proba(x)).all() for name in model)


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        save_model({"objects": np.array([object()])}, tmp_path / "m")


def test_dataclasses_and_tuples_keep_their_types(tmp_path):
    model = (Limits(near=1.5), {(True, 2): [-np.inf]})
    save_model(model, tmp_path / "m")
    assert load_model(tmp_path / "m") == model


@pytest.mark.parametrize("name", ["os:system", "antigravity:fly"])
def test_a_file_cannot_name_anything_but_a_model(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("model.json", json.dumps({"dataclass": name, "fields": {"items": []}}))
    with pytest.raises(TypeError, match="not a model"):
        load_model(tmp_path / "m")
