"""Starting the server."""

import errno
import os
import runpy
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.middleware import Middleware
from streamlit import config

from exemplar.errors import ExemplarError, InputError
from exemplar.lab.home import Lab
from exemplar.resources import ROOT
from exemplar.ui.server import settings, visitors
from exemplar.ui.server.admission import explain
from exemplar.ui.server.guard import Guard

PORTS = range(8501, 8601)
APP = ROOT / "app.py"


def app_options() -> dict[str, Any]:
    """The arguments for `st.App`. app.py makes that call itself, because `streamlit run` looks for it in the text."""
    if config._main_script_path is None:
        # An import may have made Streamlit read its options before it knew that config.toml is beside app.py.
        config._main_script_path = str(APP)
        config.get_config_options(force_reparse=True)
    options: dict[str, Any] = {"middleware": [Middleware(Guard)], "on_script_error": explain}
    sign_in = None
    with suppress(InputError):  # the guard says this as the server starts, with no traceback
        sign_in = settings.sign_in()
    if isinstance(sign_in, settings.Oidc):
        auth = {
            "redirect_uri": f"{sign_in.url}/oauth2callback",
            "cookie_secret": visitors.COOKIE_SECRET,
            "client_id": sign_in.client_id,
            "client_secret": sign_in.client_secret,
            "server_metadata_url": sign_in.discovery_url,
        }
        options["secrets"] = {"auth": auth}
    return options


def serve(port: int | None, address: str | None, open_browser: bool) -> None:
    """Run the app until it is stopped. Someone alone who names no port gets the first free one."""
    address = address or os.environ.get("STREAMLIT_SERVER_ADDRESS") or "127.0.0.1"
    settings.check_address(address)
    sign_in = settings.sign_in()
    Lab().prepare()
    ports = range(port, port + 1) if port is not None else PORTS[:1] if sign_in else PORTS
    with _listen(address, ports) as listener, suppress(KeyboardInterrupt):
        app = runpy.run_path(str(APP))["app"]
        local = f"http://{f'[{address}]' if ':' in address else address}:{listener.getsockname()[1]}"
        url = sign_in.url if sign_in else local
        where = url if url == local else f"{url} (listening on {local})"
        print(f"Exemplar is at {where}. Press Ctrl+C to stop it.", file=sys.stderr, flush=True)
        if open_browser and not sign_in:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        options = uvicorn.Config(
            app,
            host=address,
            log_level="warning",
            proxy_headers=False,
            ws_max_size=config.get_option("server.maxWidgetStateSize") * 2**20,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(options)
        server.run([listener])
        if not server.started:
            raise ExemplarError("the server did not start; the lines above say why")


def _listen(address: str, ports: range) -> socket.socket:
    if not 0 <= ports[0] <= 65535:
        raise InputError(f"a port is a number from 1 to 65535, and {ports[0]} is not")
    for port in ports:
        try:
            return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise ExemplarError(f"Exemplar cannot listen on {address}, port {port}: {error.strerror}") from error
    raise ExemplarError(f"the port {ports[0]} is in use, perhaps by another Exemplar; choose another with --port")
