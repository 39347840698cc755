"""A fitted model as one file, without pickle: loading it never runs code from the file."""

import json
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

# What skops does not trust by itself and the methods do store.
TRUSTED = ["sklearn.tree._tree.Tree", "xgboost.core.Booster", "xgboost.sklearn.XGBClassifier"]
OUTLINE = "model.json"


def save_model(model: object, path: Path) -> None:
    """Dataclasses, tuples, lists and dictionaries of arrays, JSON data and scikit-learn or XGBoost estimators."""
    with zipfile.ZipFile(path, "w") as archive:

        def outline(value: Any) -> Any:
            name = str(len(archive.filelist))
            if isinstance(value, np.ndarray):
                with archive.open(name, "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
                return {"array": name}
            if hasattr(value, "get_params"):
                import skops.io

                archive.writestr(name, skops.io.dumps(value))
                return {"estimator": name}
            if is_dataclass(value):
                own = {each.name: getattr(value, each.name) for each in fields(value) if each.init}
                return {"dataclass": f"{type(value).__module__}:{type(value).__qualname__}", "fields": outline(own)}
            if isinstance(value, Mapping):
                return {"items": [[outline(key), outline(each)] for key, each in value.items()]}
            if isinstance(value, tuple | list):
                parts = [outline(each) for each in value]
                return {"tuple": parts} if isinstance(value, tuple) else parts
            return value.item() if isinstance(value, np.generic) else value

        archive.writestr(OUTLINE, json.dumps(outline(model)))


def load_model(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:

        def filled(part: dict[str, Any]) -> Any:
            if "array" in part:
                with archive.open(part["array"]) as member:
                    return np.load(member, allow_pickle=False)
            if "estimator" in part:
                import skops.io

                return skops.io.loads(archive.read(part["estimator"]), trusted=TRUSTED)
            if "dataclass" in part:
                return _dataclass(part["dataclass"])(**part["fields"])
            return dict(part["items"]) if "items" in part else tuple(part["tuple"])

        return json.loads(archive.read(OUTLINE), object_hook=filled)


def _dataclass(name: str) -> Any:
    """Only a dataclass of a package that is already in use."""
    if name.split(":")[0].split(".")[0] not in sys.modules or not is_dataclass(found := resolve_name(name)):
        raise TypeError(f"a stored model names {name}, which is not a model")
    return found
