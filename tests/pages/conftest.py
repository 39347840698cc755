import html
import re
import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from exemplar.resources import page_file
from exemplar.ui.server.guard import Guard


class App:
    """A session of the app, with the text of its page."""

    def __init__(self, page, **state):
        self.test = AppTest.from_file(Path(__file__).with_name("shim.py"), default_timeout=120).run()
        self.test.switch_page(str(page_file(page)))
        for name, value in state.items():
            self.test.session_state[name] = value
        self.run()

    def run(self):
        self.test.run()
        assert not self.test.exception
        return self

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]*>", " ", " ".join(each.proto.body for each in self.test.get("html"))))

    def widget(self, form, label):
        return next(each for each in getattr(self.test, form) if each.label.startswith(label))

    def set(self, form, label, value):
        self.widget(form, label).set_value(value)
        return self.run()

    def click(self, label):
        self.widget("button", label).click()
        return self.run()

    def upload(self, *paths):
        self.test.file_uploader[0].set_value([(path.name, path.read_bytes(), "") for path in paths])
        return self.run()

    def wait_for(self, words):
        deadline = time.monotonic() + 120
        while "It goes on if you leave" in self.text and time.monotonic() < deadline:
            time.sleep(0.2)
            self.run()
        assert words in self.text
        return self


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(Guard, "standing", True)
    return App
