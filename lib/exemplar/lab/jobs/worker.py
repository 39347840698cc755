"""The process that runs one job."""

import json
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import exemplar
from exemplar.errors import ExemplarError, UnstatedError
from exemplar.lab.home import Lab, User
from exemplar.lab.jobs.fitting import fit_after
from exemplar.lab.jobs.jobs import read_json, write_json

REPORT_SECONDS = 0.2


def run(folder: Path) -> None:
    """A job's action is a function of the Python API."""
    order = read_json(folder / "job.json")
    state: dict[str, Any] = {"curve": []}
    reported = 0.0

    def progress(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
        nonlocal reported
        state.update(fraction=min(max(fraction, 0.0), 1.0), text=text)
        state["curve"] += [point] if point else []
        if point or time.monotonic() - reported > REPORT_SECONDS:
            write_json(folder / "state.json", state)
            reported = time.monotonic()

    try:
        lab = Lab(folder.parents[1], User(**order["user"]))
        result = getattr(exemplar, order["action"])(lab, **order["arguments"], progress=progress)
        state.update(state="done", result=json.loads(json.dumps(result, default=_plain)))
    except (ExemplarError, OSError) as error:
        state.update(state="failed", text=str(error))
        if isinstance(error, UnstatedError) and error.column:
            state["question"] = {"column": error.column, "choices": error.choices}
    else:
        fit_after(lab, order["action"], order["arguments"], result)  # first, so that a page finds the two together
    finally:
        write_json(folder / "state.json", state)


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return str(value) if isinstance(value, Path) else value.tolist()


if __name__ == "__main__":
    sys.stdin.read()
    run(Path(sys.argv[1]))
