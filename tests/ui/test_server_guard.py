"""The guard and the door, in this process, with made-up requests."""

import asyncio
import json
import time
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.datastructures import Headers
from starlette.responses import Response
from streamlit.runtime.context import ContextProxy, StreamlitHeaders
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest
from streamlit.web.server.starlette.starlette_app_utils import create_signed_value
from uvicorn.lifespan.on import LifespanOn

from exemplar.errors import NotAllowedError
from exemplar.lab.admin.upkeep import set_role
from exemplar.lab.home import Lab, User
from exemplar.ui.server import accounts, current_lab, downloads, visitors
from exemplar.ui.server.guard import Guard

HOST = "lab.example"
SECRET = "s" * 32
OIDC = f"""url = "https://{HOST}"
[oidc]
discovery_url = "https://login.example/found"
client_id = "a"
client_secret = "b"
"""
PROXY = f'url = "https://{HOST}"\n[proxy]\nsecret = "{SECRET}"\n'
PRIVATE = [
    "/media/abc.png",
    "/media/abc.pdf",
    "//media/abc.png",
    "/library/media/abc.png",
    "/_stcore/upload_file/session/file",
    "/_stcore/metrics",
    "/_stcore/agent/interact",
    "/app/static/a.png",
]


@pytest.fixture(autouse=True)
def own_account(monkeypatch):
    """These requests come over no connection, so the one from port 50000 stands for the server's own account."""
    monkeypatch.setattr(accounts, "is_own", lambda client, server: client[1] == 50000)


@pytest.fixture
def configure(home):
    def write(text):
        set_role(Lab(), "kim@lab.example", "examiner")
        (home / "server.toml").write_text(text)

    return write


def cookie(secret=visitors.COOKIE_SECRET, **claims):
    claims = {"email": "Kim@lab.example", "email_verified": True, "iat": time.time(), **claims}
    return "cookie", "_streamlit_user=" + create_signed_value(secret, "_streamlit_user", json.dumps(claims)).decode()


def proxied(name="kim@lab.example", secret=SECRET):
    return ("x-exemplar-secret", secret), ("x-remote-user", name)


def ask(path="/", *headers, host=HOST, **scope):
    """The status that the guard gives, and the headers. An accepted websocket counts as 200, a closed one as 403."""
    pairs = [("host", host), *headers] if host else headers
    raw = [(name.encode(), value.encode()) for name, value in pairs]
    ends = {"server": ("127.0.0.1", 8501), "client": ("127.0.0.1", 50000)}
    sent = []

    async def app(scope, receive, send):
        if scope["type"] == "websocket":
            await send({"type": "websocket.accept"})
        else:
            await Response("evidence", headers={"set-cookie": "a=b"})(scope, receive, send)

    async def send(message):
        sent.append(message)

    asyncio.run(Guard(app)({"type": "http", "path": path, "headers": raw, **ends, **scope}, None, send))
    status = sent[0].get("status") or {"websocket.accept": 200, "websocket.close": 403}[sent[0]["type"]]
    return SimpleNamespace(status=status, headers=Headers(raw=sent[0].get("headers", [])))


def starts(**where):
    """Whether uvicorn would go on to listen. Nothing is bound."""

    async def app(scope, receive, send):
        await receive()
        await send({"type": "lifespan.startup.complete"})

    lifespan = LifespanOn(uvicorn.Config(Guard(app), log_config=None, **where))
    asyncio.run(lifespan.startup())
    return not lifespan.startup_failed


@pytest.mark.parametrize("where", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"uds": "a.sock"}, {"fd": 0}])
def test_only_sign_in_lets_the_server_leave_loopback(where, configure):
    assert starts(host="127.0.0.1")
    assert not starts(**where)
    configure(PROXY)
    assert starts(**where)


def test_a_faulty_file_neither_starts_nor_serves(configure):
    configure("url = ")
    assert not starts(host="127.0.0.1")
    assert ask(host="localhost").status == 503


@pytest.mark.parametrize("host", ["localhost:8501", "LOCALHOST", "127.0.0.1:9000", "[::1]:8501"])
def test_someone_alone_needs_no_sign_in(host):
    assert ask("/media/abc.png", host=host).status == 200
    assert ask("/_stcore/stream", ("origin", f"http://{host}"), host=host, type="websocket").status == 200


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize("host", [HOST, "localhost.example", "127.0.0.1.example", "a@localhost", "0.0.0.0", None])
def test_a_foreign_host_is_refused_alone(kind, host):
    assert ask(host=host, type=kind).status == 403


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:3000", "null"])
def test_a_foreign_origin_is_refused(origin, configure):
    assert ask("/_stcore/stream", ("origin", origin), host="localhost:8501", type="websocket").status == 403
    configure(OIDC)
    assert ask("/_stcore/stream", ("origin", origin), cookie(), type="websocket").status == 403
    assert ask("/_stcore/stream", ("origin", f"https://{HOST}"), cookie(), type="websocket").status == 200


def test_other_machines_are_refused_alone():
    assert ask(host="localhost", client=("192.0.2.7", 1)).status == 403
    assert ask(host="localhost", server=("192.0.2.1", 8501)).status == 403
    assert ask(host="localhost", client=None).status == 403
    assert ask("/", ("x-forwarded-for", "192.0.2.7"), host="localhost").status == 403


def test_other_accounts_are_refused_alone():
    for path, kind in (("/", "http"), ("/_stcore/stream", "websocket"), *((path, "http") for path in PRIVATE)):
        assert ask(path, host="localhost", type=kind, client=("127.0.0.1", 50001)).status == 403


def test_a_download_is_for_the_user_who_was_offered_it(configure, monkeypatch):
    configure(PROXY)
    set_role(Lab(), "ada", "admin")
    media = MediaFileManager(MemoryMediaFileStorage("/media"))
    monkeypatch.setattr(downloads, "_manager", lambda: media)
    downloads.attribute_to(User("ada", "admin"))
    links = [
        media.add(b"a backup", "application/zip", "1", "b.zip", True),
        media.execute_deferred(media.add_deferred(lambda: b"made on a click", None, "2", "c.zip")),
    ]
    for link in links:
        assert [ask(link, *proxied(name)).status for name in ("ada", "kim@lab.example")] == [200, 403]
    set_role(Lab(), "ada", "examiner")
    assert ask(links[0], *proxied("ada")).status == 403


def test_a_server_answers_only_to_its_own_name(configure):
    configure(OIDC)
    assert [ask("/", cookie(), host=host).status for host in (HOST, "localhost", f"{HOST}:81")] == [200, 403, 403]
    assert ask("/", ("host", "other.example")).status == 403


def test_the_sign_in_screen_is_all_that_a_stranger_can_load(configure):
    configure(OIDC)
    for path in ("/", "/library", "/library/_stcore/health", "/static/js/a.js", "/auth/login", "/oauth2callback"):
        assert ask(path).status == 200, path
    for path in PRIVATE:
        assert ask(path).status == 403, path
        assert ask(path, cookie(email="new@lab.example")).status == 403, path
        assert ask(path, cookie()).status == 200, path


def test_a_cookie_must_be_ours_fresh_and_verified(configure):
    configure(OIDC)
    unsound = [
        cookie(secret="another server's"),
        ("cookie", "_streamlit_user=é.é.é"),
        cookie(iat=time.time() - 13 * 3600),
        cookie(email_verified=False),
        cookie(email_verified="false"),
        cookie(email_verified=None),
        cookie(email=None),
        cookie(email="\u212aim@lab.example"),
    ]
    assert {ask(PRIVATE[0], each).status for each in unsound} == {403}
    assert ask(PRIVATE[0], *proxied()).status == 403


def test_another_claim_can_name_the_user(configure):
    configure(OIDC + 'identity = "sub"')
    assert ask(PRIVATE[0], cookie(sub="kim@lab.example", email_verified=None)).status == 200
    assert ask(PRIVATE[0], cookie(sub="1234")).status == 403


def test_signing_out_or_losing_the_role_ends_access_at_once(configure):
    configure(OIDC)
    office, laptop = cookie(nonce="1"), cookie(nonce="2")
    ask("/auth/logout", office)
    assert [ask(PRIVATE[0], each).status for each in (office, laptop)] == [403, 200]
    set_role(Lab(), "kim@lab.example", "none")
    assert ask(PRIVATE[0], laptop).status == 403


def test_a_name_counts_only_from_the_proxy(configure):
    configure(PROXY)
    assert ask(PRIVATE[0], *proxied()).status == 200
    assert ask(PRIVATE[0], *proxied("new")).status == 403
    secret, name = proxied()
    for headers in ([], [name], [secret], proxied(secret="é"), proxied(""), [secret, name, name], [cookie()]):
        assert ask("/", *headers).status == 403
        assert ask("/_stcore/stream", *headers, type="websocket").status == 403


def test_losing_the_file_does_not_open_a_running_server(configure, home):
    configure(OIDC)
    assert ask().status == 200
    (home / "server.toml").unlink()
    assert ask(PRIVATE[0], host="localhost").status == 403
    with pytest.raises(NotAllowedError):
        current_lab()


def test_responses_keep_the_browser_at_home(configure):
    assert ask(host="localhost").headers["set-cookie"] == "a=b"
    configure(OIDC)
    headers = ask(PRIVATE[0], cookie()).headers
    assert headers["content-security-policy"].startswith("default-src 'self' data: blob:;")
    assert headers["cache-control"] == "no-store"
    assert headers["set-cookie"] == "a=b; Secure"


def test_a_page_served_without_the_guard_gets_no_lab(monkeypatch):
    monkeypatch.setattr("streamlit.runtime.exists", lambda: True)
    monkeypatch.setattr(Guard, "standing", False)
    with pytest.raises(NotAllowedError, match="does not run on its own"):
        current_lab()


@pytest.fixture
def visit(monkeypatch):
    """Run a small app again, as whoever the headers name."""

    def script():
        import streamlit as st

        from exemplar.ui.server import admit

        st.header(admit().user.role)

    monkeypatch.setattr(Guard, "standing", True)
    app = AppTest.from_function(script, default_timeout=60)

    def run(*headers):
        sent = StreamlitHeaders((name, value.encode().decode("latin-1")) for name, value in headers)
        monkeypatch.setattr(ContextProxy, "headers", sent)
        assert not app.run().exception
        return app

    return run


def test_someone_alone_is_let_straight_in(visit):
    app = visit()
    assert app.header[0].value == "admin"
    assert not app.button


def test_the_door_asks_for_a_sign_in_and_then_a_role(configure, visit):
    configure(OIDC)
    app = visit()
    assert ([button.label for button in app.button], len(app.header)) == (["Sign in"], 0)
    app = visit(cookie(email="new@lab.example"))
    assert "no role" in app.text[0].value
    assert ([button.label for button in app.button], len(app.header)) == (["Sign out"], 0)
    set_role(Lab(), "new@lab.example", "curator")
    app = visit(cookie(email="new@lab.example"))
    assert app.header[0].value == "curator"


def test_a_session_is_not_handed_on(configure, visit):
    name = "![김](http://127.0.0.1:9/x)"
    configure(PROXY)
    set_role(Lab(), name, "examiner")
    visit(*proxied()).session_state["finding"] = "Kim's"
    assert "finding" in visit(*proxied()).session_state
    app = visit(*proxied(name))
    assert app.header[0].value == "examiner"
    assert "finding" not in app.session_state


def test_a_fault_is_explained_without_its_details():
    def script():
        from exemplar.errors import BusyError
        from exemplar.ui.server import admission

        for error in (BusyError("try again"), KeyError("a private path")):
            assert admission.explain(error)

    mendable, own = (each.proto.body for each in AppTest.from_function(script).run(timeout=60).get("html"))
    assert "Try again." in mendable
    assert "a fault of its own" in own
    assert "private" not in own
