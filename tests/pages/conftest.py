import html
import re
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import exemplar
from exemplar.lab.home import Lab
from exemplar.lab.jobs import worker
from exemplar.resources import page_file
from exemplar.ui.server.guard import Guard


def plain(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)


class App:
    """A session of the app, with the text of its page."""

    def __init__(self, page, **address):
        self.test = AppTest.from_file(Path(__file__).with_name("shim.py"), default_timeout=120)
        self.test._bidi_component_manager = BidiComponentManager()  # or each session searches every package for some
        self.open(page, **address)

    def open(self, page, **address):
        self.test.switch_page(str(page_file(page)))
        self.test.query_params = address
        return self.run()

    def run(self):
        self.test.run()
        assert not len(self.test.exception)
        return self

    @property
    def text(self):
        bodies = " ".join(each.proto.body for each in self.test.get("html") if "<style>" not in each.proto.body)
        words = html.unescape(re.sub("<[^>]*>", " ", re.sub("</?abbr[^>]*>", "", bodies)))
        return " ".join([*words.split(), *(plain(each.value) for each in self.test.toast)])

    @property
    def address(self):
        return self.test.query_params

    def widgets(self, form, label):
        found = [each for each in getattr(self.test, form) if plain(each.label).startswith(label)]
        return sorted(found, key=lambda each: plain(each.label) != label)

    def widget(self, form, label):
        assert self.widgets(form, label), f"no {form} '{label}' on: {self.text}"
        return self.widgets(form, label)[0]

    def set(self, form, label, value):
        self.widget(form, label).set_value(value)
        return self.run()

    def type(self, label, value):
        return self.set("text_input" if self.widgets("text_input", label) else "text_area", label, value)

    def click(self, label):
        self.widget("button", label).click()
        return self.run()

    def follow(self, label):
        link = self.widget("page_link", label).proto
        return self.open(link.page or "home", **dict(parse_qsl(link.query_string)))

    def upload(self, *paths, to="Files to add"):
        files = [path if isinstance(path, tuple) else (path.name, path.read_bytes()) for path in paths]
        return self.set("file_uploader", to, [(*file, "") for file in files])

    def wait_for(self, words):
        deadline = time.monotonic() + 120
        while "It goes on if you leave" in self.text and time.monotonic() < deadline:
            time.sleep(0.3)
            self.run()
        assert words in self.text
        return self


@pytest.fixture
def app_with_processes(monkeypatch):
    monkeypatch.setattr(Guard, "standing", True)
    return App


@pytest.fixture
def app(app_with_processes, monkeypatch):
    """Its jobs run at once and in this process, which saves each a few seconds of imports."""

    def run_here(command, **_):
        stdin = SimpleNamespace(close=lambda: worker.run(Path(command[-1])))
        return SimpleNamespace(pid=2**22 + 1, create_time=lambda: 0, stdin=stdin)  # no process has this number

    monkeypatch.setattr("psutil.Popen", run_here)
    return App


@pytest.fixture
def fitted(lots):
    """So that no page starts a job to fit it."""
    exemplar.fit(lots, "lots")
    return lots


@pytest.fixture
def colleague(lab):
    return Lab(lab.home, exemplar.User("Kim", "curator"))
