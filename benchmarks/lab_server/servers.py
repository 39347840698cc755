"""nginx as the manual sets it up, and the OIDC provider Glewlwyd, each in a folder of its own and on loopback."""

import json
import re
import secrets
import shutil
import socket
import sqlite3
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "server.md").read_text()
USERS = {"ada": "ada@example.org", "erin": "erin@example.org", "newcomer": "newcomer@example.org"}
PASSWORD = secrets.token_hex(12)
TYPES = {".html": "text/html", ".css": "text/css", ".js": "application/javascript", ".json": "application/json"}


def from_manual(language: str, holding: str, replacements: dict[str, object]) -> str:
    """The one block of the manual that holds these words, with only its names, ports and secrets changed."""
    (block,) = [each for each in re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL) if holding in each]
    for old, new in replacements.items():
        assert old in block, old
        block = block.replace(old, str(new))
    return block


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command: Sequence[object], port: int, **options: object) -> Iterator[None]:
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} did not start"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def make_certificate(folder: Path) -> None:
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -keyout key.pem -out fullchain.pem"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    subprocess.run(["openssl", "rsa", "-in", "key.pem", "-pubout", "-out", "public.pem"], cwd=folder, check=True)


def site(folder: Path, port: int, upstream: int, inside_location: str = "") -> str:
    changes = {"listen 443": f"listen 127.0.0.1:{port}", "exemplar.example.org": "localhost", ":8501": f":{upstream}"}
    changes |= {"/etc/ssl/exemplar": folder, "location / {\n": "location / {\n" + inside_location}
    return from_manual("nginx", "ssl_certificate", changes)


@contextmanager
def nginx(root: Path, folder: Path, sites: str, port: int) -> Iterator[None]:
    spools = "".join(f"{each}_temp_path {folder};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    head = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{head} http {{ access_log off; {spools}\n{sites} }}")
    with running([root / "usr/sbin/nginx", "-e", "stderr", "-c", folder / "nginx.conf"], port):
        yield


@contextmanager
def glewlwyd(root: Path, folder: Path, port: int, url: str, callback: str, secret: str) -> Iterator[None]:
    """A new provider that is reached at `url`, with the USERS and Exemplar as its client."""
    share, modules, pages = root / "usr/share", root / "usr/lib/glewlwyd", folder / "pages"
    shutil.copytree(share / "glewlwyd/webapp", pages, ignore=shutil.ignore_patterns("config.json"))
    shutil.copy(root / "etc/glewlwyd/config-2.7.json/config.json", pages)
    with closing(sqlite3.connect(folder / "glewlwyd.db")) as database:
        database.executescript((share / "dbconfig-common/data/glewlwyd/install/sqlite3").read_text())
    types = ",".join(f'{{extension="{ending}" mime_type="{name}"}}' for ending, name in TYPES.items())
    (folder / "glewlwyd.conf").write_text(f"""
        port={port} bind_address="127.0.0.1" external_url="{url}" login_url="login.html" api_prefix="api"
        log_mode="console" log_level="ERROR" cookie_secure=0 session_key="GLEWLWYD" session_expiration=3600
        admin_scope="g_admin" profile_scope="g_profile" hash_algorithm="SHA512"
        user_module_path="{modules}/user" client_module_path="{modules}/client"
        user_auth_scheme_module_path="{modules}/scheme" plugin_module_path="{modules}/plugin"
        static_files_path="{pages}/" static_files_mime_types=({types})
        database={{type="sqlite3" path="{folder}/glewlwyd.db"}}
    """)
    with running([root / "usr/bin/glewlwyd", "-c", folder / "glewlwyd.conf"], port):
        _register(port, folder, url, callback, secret)
        yield


def _register(port: int, folder: Path, url: str, callback: str, secret: str) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())

    def send(path: str, data: object, method: str = "POST") -> None:
        address, headers = f"http://127.0.0.1:{port}/api/{path}", {"Content-Type": "application/json"}
        opener.open(urllib.request.Request(address, json.dumps(data).encode(), headers, method=method)).close()

    send("auth/", {"username": "admin", "password": "password"})  # as the new database has it
    scopes = ["openid", "email", "profile"]
    for scope in scopes:
        described = {"name": scope, "display_name": scope, "password_required": True, "password_max_age": 0}
        send(*(("scope/openid", described, "PUT") if scope == "openid" else ("scope/", described)))
    verified = {"name": "email_verified", "user-property": "user-code", "type": "boolean", "mandatory": True}
    oidc = {
        "iss": f"{url}/api/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": (folder / "key.pem").read_text(),
        "cert": (folder / "public.pem").read_text(),
        "auth-type-code-enabled": True,
        "pkce-allowed": True,
        "allowed-scope": scopes,
        "email-claim": "mandatory",
        "claims": [verified | {"boolean-value-true": "yes", "boolean-value-false": "no"}],
        "session-management-allowed": True,
        "session-cookie-name": "GLEWLWYD_OIDC",
        "session-cookie-expiration": 3600,
    }
    send("mod/plugin/", {"module": "oidc", "name": "oidc", "display_name": "OIDC", "parameters": oidc})
    for name, email in USERS.items():
        send("user/", {"username": name, "email": email, "password": PASSWORD, "scope": scopes, "user-code": "yes"})
    client = {"client_id": "exemplar", "name": "Exemplar", "confidential": True, "password": secret, "scope": []}
    client |= {"redirect_uri": [callback], "post_logout_redirect_uri": callback, "authorization_type": ["code"]}
    send("client/", client | {"token_endpoint_auth_method": ["client_secret_basic"]})
