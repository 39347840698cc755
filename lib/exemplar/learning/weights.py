"""Pretrained weights: where they are, how they get here, and their hash. Only `fetch` touches the network."""

import hashlib
import io
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from exemplar.errors import DownloadNeededError, ExemplarError, InputError
from exemplar.records import Progress, quiet

# Nothing else is fetched or read: other weight formats are pickles, which can run code.
CONFIG, WEIGHTS = "config.json", "model.safetensors"


def require_torch() -> None:
    """Call before importing anything from the `vision` extra."""
    # Threads that spin while they wait make torch three times slower once other work shares the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if not all(find_spec(module) for module in ("torch", "transformers")):
        raise ExemplarError(
            "this method needs the vision extra, which is not installed; "
            "install Exemplar again with: pip install '.[vision]'"
        )


def locate(name: str) -> Path:
    """The folder of a model given as a folder or a hub name. EXEMPLAR_MODELS is searched before the hub's cache."""
    folders = [Path(name).expanduser()]
    if shelf := os.environ.get("EXEMPLAR_MODELS"):
        folders += [Path(shelf).expanduser() / part for part in (name, name.rpartition("/")[2]) if part]
    for folder in folders:
        if folder.is_dir():
            for needed in (CONFIG, WEIGHTS):
                if not (folder / needed).is_file():
                    raise InputError(
                        f"this model folder has no {needed}; only safetensors models are read", str(folder)
                    )
            return folder

    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, needed) for needed in (CONFIG, WEIGHTS)]
    except ValueError:
        raise InputError(f"'{name}' is neither a model folder nor a hub name such as facebook/dinov2-small") from None
    if not all(isinstance(path, str) for path in found):
        raise DownloadNeededError(f"the pretrained model {name} is not on this machine yet", name)
    return Path(str(found[0])).parent


def is_available(name: str) -> bool:
    try:
        locate(name)
    except DownloadNeededError:
        return False
    return True


def fetch(name: str, progress: Progress = quiet) -> None:
    """Download a model into the Hugging Face cache, unless it is here already."""
    if is_available(name):
        return
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        for needed in (CONFIG, WEIGHTS):
            hf_hub_download(name, needed, tqdm_class=_bar(name, progress))
    except RemoteEntryNotFoundError:
        raise InputError(f"{name} has no {needed}; only safetensors models are read") from None
    except Exception as error:  # The hub and its HTTP client share no base class.
        raise ExemplarError(
            f"the pretrained model {name} could not be downloaded. Check the connection, and the model's name. "
            f"On an offline machine, copy its {CONFIG} and {WEIGHTS} into a folder named "
            f"{name.rpartition('/')[2]}, and set EXEMPLAR_MODELS to the folder above that one"
        ) from error


def _bar(name: str, progress: Progress) -> Any:
    """A class of progress bar for the hub, which reports and draws nothing itself."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *where: Any, **what: Any) -> None:
            if (self.total or 0) > 1e6:
                progress(self.n / self.total, f"Downloading {name}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")

    return Bar


def digest(name: str) -> str:
    """SHA-256 of a model's weights."""
    path = locate(name) / WEIGHTS
    status = path.stat()
    return _sha256(path, status.st_size, status.st_mtime_ns)


@cache
def _sha256(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
