"""The simulated example of each kind."""

import json
import os
import shutil
from pathlib import Path

from exemplar.kinds import load_kind
from exemplar.kinds.base import Example
from exemplar.lab.home import Lab
from exemplar.records import Progress, quiet
from exemplar.store.files import writing

NOTE = "Simulated data, for trying Exemplar out. It is no evidence about any real object."


def example_name(kind: str) -> str:
    return f"simulated-{kind}"


def example_files(lab: Lab, kind: str) -> Example | None:
    """None until the example has been added."""
    folder = lab.home / "examples" / kind
    if not (folder / "example.json").exists():
        return None
    references, *groups = json.loads((folder / "example.json").read_text(encoding="utf-8"))
    return Example(
        folder / references, *({caption: folder / name for caption, name in each.items()} for each in groups)
    )


def add_example(lab: Lab, kind: str, *, progress: Progress = quiet) -> Example:
    """Add the collection simulated-KIND, and write items to try against it into the home."""
    from exemplar.lab.library.importing import add

    lab.require("curator")
    if example_files(lab, kind) is None:
        progress(0, "Simulating")
        with writing(lab.home):
            _simulate(lab, kind)
    example = example_files(lab, kind)
    assert example is not None
    add(lab, example_name(kind), example.references, kind=kind, note=NOTE, progress=progress)
    return example


def _simulate(lab: Lab, kind: str) -> None:
    simulate = load_kind(kind).example
    partial = lab.home / "examples" / f".{os.urandom(8).hex()}"
    partial.mkdir(parents=True)

    def name(path: Path) -> str:
        return path.relative_to(partial).as_posix()

    try:
        made = simulate(partial)
        groups = [{caption: name(path) for caption, path in each.items()} for each in (made.questioned, made.documents)]
        (partial / "example.json").write_text(json.dumps([name(made.references), *groups]), encoding="utf-8")
        if example_files(lab, kind) is None:
            partial.rename(partial.with_name(kind))
    finally:
        shutil.rmtree(partial, ignore_errors=True)
