"""A real Chromium and real servers, all on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_SECONDS = 120


@pytest.fixture(scope="session")
def program():
    """Find a program on PATH or beside Python. Its absence skips the test, but not in CI."""

    def find(name):
        if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
            return found
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture
def upload():
    def give(uploader, file):
        uploader.wait_for(state="attached")
        uploader.page.wait_for_timeout(1000)  # Streamlit can drop a file that comes just as the uploader appears
        uploader.set_input_files(file)

    return give


@pytest.fixture(scope="module")
def browser(program):
    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        # No name resolves, so neither a page nor Chromium itself can reach another machine by one.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        yield playwright.chromium.launch(executable_path=chromium, args=[rules, "--no-proxy-server"])


@pytest.fixture
def own_hosts():
    """The host and port of each server that the test has started."""
    return set()


@pytest.fixture
def new_page(browser, own_hosts):
    """Open a page with cookies of its own. The test fails if it requests anything from a stranger."""
    contexts, requested = [], []

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", lambda request: requested.append(request.url))
        page = context.new_page()
        page.on("websocket", lambda websocket: requested.append(websocket.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not [url for url in requested if urlsplit(url).netloc not in {"", *own_hosts}]


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return find


@pytest.fixture
def start(tmp_path, own_hosts):
    """Run a server's command, wait until it listens on the port, and stop it after the test. Gives its URL."""
    started = []

    def run(command, port):
        process = subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL)
        started.append(process)
        own_hosts.add(f"127.0.0.1:{port}")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}"
            time.sleep(0.1)
        return pytest.fail(f"{command} did not start")

    yield run
    for process in started:
        process.terminate()
    for process in started:
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@pytest.fixture
def serve(home, start, free_port):
    """Start the app on the test's home. Gives its URL."""

    def run(port=None):
        port = port or free_port()
        return start([sys.executable, "-m", "exemplar", "serve", "--port", str(port), "--no-browser"], port)

    return run
