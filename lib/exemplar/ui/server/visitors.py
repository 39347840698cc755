"""Who sent a request. The guard and the pages both ask here."""

import hashlib
import hmac
import json
import secrets
import time
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from exemplar.errors import NotAllowedError
from exemplar.lab.admin.upkeep import signed_in
from exemplar.lab.home import Lab
from exemplar.ui.server.settings import Oidc, Proxy, SignIn

SECRET_HEADER = "X-Exemplar-Secret"
# New at every start: there is no key to keep safe, and a restart cannot revive a cookie that was signed out.
COOKIE_SECRET = secrets.token_urlsafe(32)

_signed_out: set[bytes] = set()


class SignedOutError(NotAllowedError):
    """Nobody is signed in."""


def lab_of(sign_in: SignIn, headers: Headers) -> Lab:
    """The lab as the sender sees it now, or a NotAllowedError that says why they see nothing."""
    name = named_by_proxy(sign_in, headers) if isinstance(sign_in, Proxy) else _named_by_provider(sign_in, headers)
    # Lower-casing folds a few letters, such as the Kelvin sign, onto those of another user's name.
    if not name.isprintable() or any(each.lower().isascii() and not each.isascii() for each in name):
        raise NotAllowedError("Your user name has characters that Exemplar does not accept.")
    lab = signed_in(name)
    if not lab.may("examiner"):
        raise NotAllowedError(f"You are signed in as {lab.user.name}, but you have no role. Ask an admin for one.")
    return lab


def named_by_proxy(proxy: Proxy, headers: Headers) -> str:
    """The proxy is known by its secret: its address may be shared with any other program on its machine."""
    if not hmac.compare_digest(headers.get(SECRET_HEADER, "").encode("latin-1"), proxy.secret.encode()):
        raise SignedOutError(f"Open Exemplar at {proxy.url}, through the lab's sign-in.")
    names = headers.getlist(proxy.header)
    name = names[0].encode("latin-1").decode(errors="replace").strip() if len(names) == 1 else ""
    if not name or "\ufffd" in name:
        raise SignedOutError(f"The lab's proxy did not name one user in {proxy.header}. Tell your admin.")
    return name


def sign_out(headers: Headers) -> None:
    """End this sign-in everywhere: in the browser's other tabs, and for any copy of its cookie."""
    if cookie := _cookie(headers):
        _signed_out.add(hashlib.sha256(cookie).digest())


def _named_by_provider(oidc: Oidc, headers: Headers) -> str:
    cookie = _cookie(headers)
    if not cookie or hashlib.sha256(cookie).digest() in _signed_out:
        raise SignedOutError("Sign in to use Exemplar.")
    claims: dict[str, Any] = json.loads(cookie)
    if time.time() > claims.get("iat", 0) + oidc.hours * 3600:
        raise SignedOutError("Your sign-in has run out. Sign in again.")
    name = claims.get(oidc.identity)
    if not isinstance(name, str) or not name.strip():
        raise NotAllowedError(f"Your sign-in gave no '{oidc.identity}' to know you by. Tell your admin.")
    if oidc.identity == "email" and claims.get("email_verified") not in (True, "true"):
        raise NotAllowedError(f"Your sign-in does not say that the e-mail address {name} is verified. Tell your admin.")
    return name


def _cookie(headers: Headers) -> bytes | None:
    cookies = cookie_parser("; ".join(headers.getlist("cookie")))

    def part(name: str) -> bytes | None:
        return decode_signed_value(COOKIE_SECRET, name, cookies[name].encode("latin-1")) if name in cookies else None

    return get_cookie_with_chunks(part, USER_COOKIE_NAME)
