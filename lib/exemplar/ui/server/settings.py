"""How users sign in, as the home's server.toml says."""

import ipaddress
import re
import tomllib
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from exemplar.errors import ExemplarError, InputError
from exemplar.lab.home import default_home

SHORTEST_SECRET = 32
# The provider sets these claims. Others, such as preferred_username, are often the user's own choice.
IDENTITIES = ("email", "sub", "oid", "upn")


@dataclass(frozen=True)
class Oidc:
    url: str
    discovery_url: str
    client_id: str
    client_secret: str = field(repr=False)
    identity: str = "email"
    hours: int = 12

    def __post_init__(self) -> None:
        _require_tls("discovery_url", self.discovery_url)
        if self.identity not in IDENTITIES:
            raise ValueError(f"identity must be one of {', '.join(IDENTITIES)}")
        if self.hours < 1:
            raise ValueError("hours must be at least 1")


@dataclass(frozen=True)
class Proxy:
    url: str
    secret: str = field(repr=False)
    header: str = "X-Remote-User"
    sign_out_url: str = ""

    def __post_init__(self) -> None:
        if len(self.secret) < SHORTEST_SECRET:
            raise ValueError(f"secret must have at least {SHORTEST_SECRET} characters")
        if not re.fullmatch(r"[A-Za-z0-9-]+", self.header):
            raise ValueError("header must be a header's name, such as X-Remote-User")


SignIn = Oidc | Proxy
Section = TypeVar("Section", Oidc, Proxy)

_in_force: dict[Path, SignIn] = {}


def settings_file() -> Path:
    return default_home().expanduser().resolve() / "server.toml"


def sign_in() -> SignIn | None:
    """None for someone working alone. Once read it stays, so that losing the file never opens a running server."""
    file = settings_file()
    if file not in _in_force:
        try:
            _in_force[file] = _parse(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not file.is_symlink():
                return None
            raise InputError(f"this file cannot be read: {error.strerror}", str(file)) from error
        except ValueError as error:
            raise InputError(str(error), str(file)) from error
    return _in_force[file]


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def check_address(address: str | None) -> None:
    """Refuse to listen where others can connect, or where that is unknown, unless they must sign in."""
    if sign_in() is None and not is_loopback(address):
        raise ExemplarError(
            f"Exemplar does not start on {address or 'this server'} without sign-in, because others could reach it; "
            f"use the address 127.0.0.1, or set up sign-in in {settings_file()} as docs/server.md describes"
        )


def _parse(given: dict[str, Any]) -> SignIn:
    if set(given) not in ({"url", "oidc"}, {"url", "proxy"}):
        raise ValueError("this file must hold a url, then either an [oidc] or a [proxy] section, and nothing else")
    url = _origin(str(given["url"]))
    if "oidc" in given:
        return _section(Oidc, url, given["oidc"])
    return _section(Proxy, url, given["proxy"])


def _section(form: type[Section], url: str, given: Any) -> Section:
    name = f"[{form.__name__.lower()}]"
    known = {each.name: each for each in fields(form) if each.name != "url"}
    if not isinstance(given, dict):
        raise ValueError(f"{name} must be a section")
    for key, value in given.items():
        if key not in known:
            raise ValueError(f"{name} has no setting '{key}'; it has {', '.join(known)}")
        if type(value) is not known[key].type:
            raise ValueError(f"{key} must be {'a whole number' if known[key].type is int else 'text in quotes'}")
    if missing := [key for key, each in known.items() if each.default is MISSING and not given.get(key)]:
        raise ValueError(f"{name} needs {', '.join(missing)}")
    return form(url, **given)


def _origin(url: str) -> str:
    """The url as a browser writes it in an Origin header."""
    _require_tls("url", url)
    parts = urlsplit(url.lower())
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc or not url.isascii():
        raise ValueError("url must be a plain host with nothing after it, such as https://exemplar.example.org")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


def _require_tls(name: str, url: str) -> None:
    parts = urlsplit(url)
    if not ((parts.scheme == "https" and parts.hostname) or (parts.scheme == "http" and is_loopback(parts.hostname))):
        raise ValueError(f"{name} must start with https://")
