"""A fitted model as one file, without pickle: loading it never runs code from the file."""

import json
import zipfile
from pathlib import Path

import numpy as np

from exemplar.records import Model

# What skops does not trust by itself and the methods do store.
TRUSTED = ["sklearn.tree._tree.Tree", "xgboost.core.Booster", "xgboost.sklearn.XGBClassifier"]


def save_model(model: Model, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in model.items():
            if isinstance(value, np.ndarray | np.generic):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            elif hasattr(value, "get_params"):
                import skops.io

                archive.writestr(f"{name}.skops", skops.io.dumps(value))
            else:
                archive.writestr(f"{name}.json", json.dumps(value, default=lambda number: number.tolist()))


def load_model(path: Path) -> Model:
    model: Model = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            name, _, form = member.rpartition(".")
            with archive.open(member) as stream:
                if form == "npy":
                    model[name] = np.load(stream, allow_pickle=False)[()]
                elif form == "skops":
                    import skops.io

                    model[name] = skops.io.loads(stream.read(), trusted=TRUSTED)
                else:
                    model[name] = json.load(stream)
    return model
