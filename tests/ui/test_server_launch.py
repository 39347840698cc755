"""Every way of starting the app, from another folder."""

import os
import socket
import subprocess
import sys

import pytest

from exemplar.errors import ExemplarError
from exemplar.resources import ROOT
from exemplar.ui.server import serve

APP = str(ROOT / "app.py")


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        (["exemplar", "serve", "--port", "0", "--address", "0.0.0.0"], {}),
        (["streamlit", "run", APP, "--server.port", "0", "--server.address", "0.0.0.0"], {}),
        (["streamlit", "run", APP, "--server.port", "0"], {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"}),
        (["uvicorn", "--app-dir", str(ROOT), "app:app", "--port", "0", "--host", "0.0.0.0"], {}),
    ],
)
def test_no_launcher_leaves_loopback_without_sign_in(command, variables, tmp_path):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode
    assert "does not start on 0.0.0.0 without sign-in" in done.stderr
    assert "Traceback" not in done.stderr
    assert "External URL" not in done.stdout


def test_the_app_finds_its_options_even_if_streamlit_read_its_own_first(tmp_path):
    script = f"""
import runpy, streamlit as st
st.get_option("browser.gatherUsageStats")
runpy.run_path({APP!r})
print(st.get_option("browser.gatherUsageStats"), st.get_option("client.showErrorDetails"))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "none"]


def test_a_port_that_cannot_be_used_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ExemplarError, match="is in use"):
        serve(taken.getsockname()[1], None, False)
    with pytest.raises(ExemplarError, match="1 to 65535"):
        serve(70000, None, False)
