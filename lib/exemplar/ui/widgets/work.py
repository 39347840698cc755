"""Progress on a page: of a job, or of work that the page itself waits for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from exemplar.errors import DownloadNeededError
from exemplar.kinds.charts import SERIES
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.home import Lab
from exemplar.lab.jobs import jobs
from exemplar.lab.jobs.fitting import start_fit
from exemplar.lab.jobs.jobs import Job
from exemplar.records import File, Progress
from exemplar.ui.text import inert, notice, sentence, small
from exemplar.ui.widgets.downloads import download_file

POLL_SECONDS = 0.4


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def progress(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
        place.progress(min(max(fraction, 0.0), 1.0), inert(text))

    progress(0, "Reading")
    try:
        yield progress
    finally:
        place.empty()


def show_job(job: Job) -> None:
    """Its progress and a way to cancel it, or why it stopped."""
    if job.state == "running":
        _running(job)
    elif job.state != "done":
        cause = sentence(job.text) if job.state == "failed" else "It was cancelled, and nothing was changed."
        notice(cause, "bad", job.title)
        st.button("Dismiss", key=f"dismiss {job.folder.name}", on_click=jobs.dismiss, args=(job,))


def watch(lab: Lab, topic: str) -> list[Job]:
    """Show this user's jobs on a topic. Returns them all."""
    found = jobs.jobs(lab, topic)
    for job in found:
        show_job(job)
    return found


def finished(lab: Lab, topic: str) -> Job | None:
    """Like `watch`, for one job at a time: the latest, if it is done."""
    found = watch(lab, topic)
    return found[-1] if found and found[-1].state == "done" else None


def restart(lab: Lab, title: str, topic: str, action: str, **arguments: object) -> None:
    """Start a job in place of this topic's earlier ones, and draw the page again."""
    for job in jobs.jobs(lab, topic):
        jobs.dismiss(job)
    jobs.start(lab, title, topic, action, arguments)
    st.rerun()


def wait_for_model(lab: Lab, setup: Setup) -> None:
    """Go on if the method is fitted. Otherwise end the page with the progress of the job that fits it."""
    if job := start_fit(lab, setup):
        show_job(job)
        st.stop()


def offer_file(lab: Lab, label: str, topic: str, action: str, name: str, **arguments: object) -> None:
    """A button that has a job write a file, and then the button that downloads it."""
    if job := finished(lab, topic):
        download_file(f"Download {label}", Path(job.result), name, f"It is {job.result}")
        if name.endswith(".zip"):  # for the other lab to check
            small(f"Its SHA-256 is {File(name, Path(job.result)).sha256}")
    elif not jobs.jobs(lab, topic) and st.button(f"Make {label}", key=topic):
        restart(lab, f"Making {label}", topic, action, file=jobs.Output(f"made{Path(name).suffix}"), **arguments)


def offer_download(lab: Lab, need: DownloadNeededError) -> None:
    """Nothing is fetched until the user says so."""
    if job := finished(lab, "download"):
        jobs.dismiss(job)
        st.rerun()
    if not jobs.jobs(lab, "download"):
        where = "It can be downloaded from huggingface.co, once (usually about 100 MB). Nothing of yours is sent."
        offline = "On an offline machine, copy it into a folder: see Pretrained models in the manual."
        notice(f"{sentence(str(need))} {where} {offline}", "doubt")
        if st.button("Download the model", type="primary"):
            restart(lab, "Downloading", "download", "fetch_weights", name=need.name)


@st.fragment(run_every=POLL_SECONDS)
def _running(seen: Job) -> None:
    job = jobs.read_job(seen.folder) if seen.folder.exists() else None
    if job is None or job.state != "running":
        st.rerun()
    with st.container(border=True):
        small(f"{job.title}. It goes on if you leave this page.")
        st.progress(job.fraction, inert(job.text))
        if len(job.curve) > 1:
            _curve(job)
        if st.button("Cancel", key=f"cancel {job.folder.name}"):
            jobs.cancel(job)
            st.rerun()


def _curve(job: Job) -> None:
    axis = next(iter(job.curve[0]))
    rows = [{"x": point[axis], "curve": k, "value": v} for point in job.curve for k, v in point.items() if k != axis]
    encoding = {
        "x": {"field": "x", "type": "quantitative", "title": axis.capitalize(), "axis": {"tickMinStep": 1}},
        "y": {"field": "value", "type": "quantitative", "title": "Loss (lower is better)", "scale": {"zero": False}},
        "color": {"field": "curve", "type": "nominal", "title": None, "scale": {"range": SERIES}},
        "strokeDash": {"field": "curve", "type": "nominal", "title": None, "legend": {"symbolType": "stroke"}},
    }
    st.vega_lite_chart({"data": {"values": rows}, "mark": {"type": "line", "point": True}, "encoding": encoding})
