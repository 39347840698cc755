"""Long work in a process of its own, which outlives the page that started it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil

from exemplar.lab.home import KEPT_SECONDS, Lab
from exemplar.store.collections import to_json
from exemplar.store.files import patiently, replacing, sweep, writing

DYING_SECONDS = 10
# A job must outlive the window that Exemplar runs in. Windows has these flags in place of sessions.
DETACHED = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)


@dataclass(frozen=True)
class Job:
    folder: Path
    title: str
    topic: str  # where on the pages it belongs
    action: str
    arguments: Mapping[str, Any]
    user: Mapping[str, Any]
    state: str = "running"  # then done, failed or cancelled
    fraction: float = 0.0
    text: str = "Starting"
    curve: list[Mapping[str, float]] = field(default_factory=list)
    result: Any = None
    question: Mapping[str, Any] | None = None  # the column and choices of a value that it needed


@dataclass(frozen=True)
class Output:
    """As an argument: a file for the job to write, in its own folder."""

    name: str


def write_json(path: Path, data: object) -> None:
    with replacing(path, durable=False) as partial:
        partial.write_text(to_json(data), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(patiently(path.read_bytes))


def start(lab: Lab, title: str, topic: str, action: str, arguments: Mapping[str, Any]) -> Job:
    """Run a function of the Python API as this user."""
    lab.require("examiner")
    lab.database.require_writable()
    sweep((lab.home / "jobs").glob("*"), KEPT_SECONDS)
    folder = lab.home / "jobs" / f"{time.time_ns()}-{os.urandom(8).hex()}"

    def carried(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: carried(each) for name, each in value.items()}
        if isinstance(value, Output):
            return str(folder / value.name)
        if isinstance(value, Path) and value.is_relative_to(scratch := lab.home / "scratch"):
            # An upload would go with the browser session, so the job takes a copy.
            upload = value.relative_to(scratch)
            shutil.copytree(scratch / upload.parts[0], folder / upload.parts[0], dirs_exist_ok=True)
            return str(folder / upload)
        return str(value) if isinstance(value, Path) else value

    with writing(folder.parent):
        folder.mkdir(parents=True)
        return resume(lab, Job(folder, title, topic, action, {}, {}), carried(arguments))


def resume(lab: Lab, job: Job, arguments: Mapping[str, Any]) -> Job:
    """Run a job, or run it again, with the uploads that it has."""
    folder = job.folder
    (folder / "state.json").unlink(missing_ok=True)
    order = {
        "title": job.title,
        "topic": job.topic,
        "action": job.action,
        "arguments": arguments,
        "user": asdict(lab.user),
    }
    with (folder / "log.txt").open("wb") as log:
        command = [sys.executable, "-P", "-m", "exemplar.lab.jobs.worker", str(folder)]
        process = psutil.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, creationflags=DETACHED
        )
    write_json(folder / "job.json", order | {"process": [process.pid, process.create_time()]})
    process.stdin.close()  # the worker waits for this
    return read_job(folder)


def read_job(folder: Path) -> Job:
    order = read_json(folder / "job.json")
    alive = _process(order.pop("process")) is not None  # asked first: a worker writes its last state before it ends
    state = read_json(path) if (path := folder / "state.json").exists() else {}
    if not alive and state.get("state", "running") == "running":
        cancelled = (folder / "cancelled").exists()
        state = {"state": "cancelled"} if cancelled else {"state": "failed", "text": "the work stopped unexpectedly"}
    return Job(folder, **order, **state)


def jobs(lab: Lab, topic: str | None = None) -> list[Job]:
    """This user's jobs, oldest first."""
    return [job for job in everyones(lab) if job.user["name"] == lab.user.name and topic in (None, job.topic)]


def everyones(lab: Lab) -> list[Job]:
    found = []
    for order in sorted((lab.home / "jobs").glob("*/job.json")):
        with suppress(FileNotFoundError):  # dismissed in another tab
            found.append(read_job(order.parent))
    return found


def cancel(job: Job) -> None:
    """Stop it. What it had not committed is as if it had never run."""
    with suppress(FileNotFoundError, psutil.Error):
        (job.folder / "cancelled").touch()
        if process := _worker(job):
            for each in (process, *process.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            # It may be another process's child, which `wait` would take for running until that one collects it.
            deadline = time.monotonic() + DYING_SECONDS
            while _worker(job) and time.monotonic() < deadline:
                time.sleep(0.01)


def dismiss(job: Job) -> None:
    with suppress(FileNotFoundError):
        if read_job(job.folder).state == "running":  # one that is just leaving may have started another
            cancel(job)
    shutil.rmtree(job.folder, ignore_errors=True)


def dismiss_others(lab: Lab) -> None:
    """Dismiss everyone's jobs, but for the one that this process is running."""
    for job in everyones(lab):
        with suppress(FileNotFoundError):
            # On Windows, a virtual environment's Python is a launcher that starts the real one.
            if (worker := _worker(job)) is None or worker.pid not in (os.getpid(), os.getppid()):
                dismiss(job)


def _worker(job: Job) -> psutil.Process | None:
    return _process(read_json(job.folder / "job.json")["process"])


def _process(identity: list[Any]) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(identity[0])
        if abs(process.create_time() - identity[1]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
