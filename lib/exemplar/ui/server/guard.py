"""The checks that stand before Streamlit: one as the server starts, and one for every request."""

import logging
import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from exemplar.errors import ExemplarError, NotAllowedError
from exemplar.ui.server import accounts, downloads, settings, visitors

# All that the sign-in screen needs: the empty shell under any page's name, its scripts, and the websocket,
# on which `admit` decides what is shown. Every other path needs a role.
PUBLIC = re.compile(
    r"/([\w-]+/?)?|/static/.*|/favicon\.(png|ico)|/manifest\.json|/auth/log(in|out)"
    r"|(/[\w-]+)?/_stcore/(health|host-config|stream)"
)
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
SHELL_SCRIPT = "'sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA='"  # the one inline script in Streamlit's page
POLICY = (  # charts compile their expressions with eval
    f"default-src 'self' data: blob:; script-src 'self' 'unsafe-eval' {SHELL_SCRIPT}; "
    "style-src 'self' 'unsafe-inline'; worker-src 'self' blob:; frame-src 'self'; object-src 'none'; "
    "base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
)

log = logging.getLogger(__name__)


class Guard:
    """ASGI middleware."""

    standing = False  # whether this process serves through a guard

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        Guard.standing = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._start(scope, receive, send)
            return
        try:
            sign_in = settings.sign_in()
            if sign_in is None:
                await _check_alone(scope)
            else:
                await _check_shared(scope, sign_in)
        except NotAllowedError as refusal:
            await _refuse(scope, 403, str(refusal))(scope, receive, send)
        except ExemplarError as error:
            log.error("%s", error)
            await _refuse(scope, 503, "Exemplar cannot answer now. The server's log says why.")(scope, receive, send)
        else:
            await self.app(scope, receive, _protect(send, scope["path"], sign_in))

    async def _start(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            settings.check_address(_listening_on(receive))
        except ExemplarError as error:
            await receive()
            await send({"type": "lifespan.startup.failed", "message": str(error)})
        else:
            await self.app(scope, receive, send)


def _listening_on(receive: Receive) -> str | None:
    """ASGI does not say where a server will listen. uvicorn, which `streamlit run` uses too, keeps it here."""
    config = getattr(getattr(receive, "__self__", None), "config", None)
    if getattr(config, "uds", None) or getattr(config, "fd", None) is not None:
        return None
    return getattr(config, "host", None)


async def _check_alone(scope: Scope) -> None:
    headers = Headers(scope=scope)
    addresses = [(scope.get(end) or [None])[0] for end in ("server", "client")]
    if not all(map(settings.is_loopback, addresses)) or any(name in headers for name in FORWARDING):
        raise NotAllowedError("Without sign-in, Exemplar serves only the machine that it runs on.")
    host = _host(headers)
    named = HOST.fullmatch(host)
    if not named or not settings.is_loopback(named[1] or named[2]):
        raise NotAllowedError("Exemplar does not answer to this host name.")
    _check_origin(headers, f"http://{host}", f"https://{host}")
    if not await run_in_threadpool(accounts.is_own, scope["client"], scope["server"]):
        raise NotAllowedError(
            "Another account on this machine started this Exemplar, and without sign-in only that account may use it."
        )


async def _check_shared(scope: Scope, sign_in: settings.SignIn) -> None:
    headers = Headers(scope=scope)
    if _host(headers) != sign_in.url.partition("://")[2]:
        raise NotAllowedError("Exemplar does not answer to this host name.")
    _check_origin(headers, sign_in.url)
    if isinstance(sign_in, settings.Proxy):
        visitors.named_by_proxy(sign_in, headers)
    if scope["path"] == "/auth/logout":
        visitors.sign_out(headers)
    if not PUBLIC.fullmatch(scope["path"]):
        downloads.check(scope["path"], await run_in_threadpool(visitors.lab_of, sign_in, headers))


def _host(headers: Headers) -> str:
    return ",".join(headers.getlist("host")).lower()


def _check_origin(headers: Headers, *own: str) -> None:
    if any(origin.lower() not in own for origin in headers.getlist("origin")):
        raise NotAllowedError("Exemplar does not answer other sites' pages.")


def _refuse(scope: Scope, status: int, reason: str) -> ASGIApp:
    if scope["type"] == "websocket":
        return WebSocketClose(1008)
    return PlainTextResponse(reason, status, {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})


def _protect(send: Send, path: str, sign_in: settings.SignIn | None) -> Send:
    async def protected(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"] = POLICY
            headers["Cross-Origin-Resource-Policy"] = "same-origin"
            headers["Referrer-Policy"] = "same-origin"
            headers["X-Content-Type-Options"] = "nosniff"
            if not PUBLIC.fullmatch(path):
                headers["Cache-Control"] = "no-store"
            if sign_in and sign_in.url.startswith("https:"):
                message["headers"] = [
                    (name, value + b"; Secure" if name == b"set-cookie" else value) for name, value in headers.raw
                ]
        await send(message)

    return protected
