"""Real connections on loopback, from this account and from another."""

import os
import socket
import subprocess
import sys

import pytest

from exemplar.ui.server import accounts

NOBODY = 65534
VISITOR = """import os, socket, sys
os.setuid(int(sys.argv[1]))
with socket.socket() as connection:
    connection.connect((b"127.0.0.1", int(sys.argv[2])))
    connection.recv(1)"""


@pytest.fixture(params=["linux", "darwin"], autouse=True)
def system(request, monkeypatch):
    """The way of macOS and Windows works on Linux too."""
    monkeypatch.setattr(accounts, "sys", type("sys", (), {"platform": request.param, "byteorder": sys.byteorder}))


def test_an_own_connection_counts_until_it_is_closed():
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as client:
        served, address = listener.accept()
        with served:
            assert accounts.is_own(address, served.getsockname())
            client.close()
            assert not accounts.is_own(address, served.getsockname())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")
def test_another_accounts_connection_does_not_count():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        with subprocess.Popen([sys.executable, "-c", VISITOR, str(NOBODY), str(listener.getsockname()[1])]):
            served, address = listener.accept()
            with served:
                assert not accounts.is_own(address, served.getsockname())
