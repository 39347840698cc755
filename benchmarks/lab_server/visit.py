"""Use a lab server in Chromium, behind the manual's nginx configuration with TLS, in both sign-in modes.

python benchmarks/lab_server/visit.py [--root /]

Needs Debian's chromium, nginx, apache2-utils and glewlwyd; `--root` is where the last three were unpacked, if they are
not installed. Everything listens on loopback and is stopped again.
"""

import argparse
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright
from servers import PASSWORD, USERS, free_port, from_manual, glewlwyd, make_certificate, nginx, running, site

import exemplar

PATIENCE_MS = 120_000
UPLOAD_MEGABYTES = 5  # nginx refuses more than 1 unless it is told otherwise


@contextmanager
def serving(folder: Path, settings: str, port: int) -> Iterator[None]:
    lab = exemplar.Lab(folder / f"home-{port}")
    exemplar.set_role(lab, USERS["ada"], "admin")
    exemplar.set_role(lab, USERS["erin"], "examiner")
    (lab.home / "server.toml").write_text(settings)
    environment = os.environ | {"EXEMPLAR_HOME": str(lab.home), "SSL_CERT_FILE": str(folder / "fullchain.pem")}
    with running([sys.executable, "-m", "exemplar", "serve", "--port", port], port, env=environment):
        yield


def new_page(browser: Browser, **options: object) -> Page:
    context = browser.new_context(ignore_https_errors=True, **options)  # the certificate is self-signed
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def status(page: Page, address: str) -> int:
    return page.evaluate("async address => (await fetch(address)).status", address)


def use(url: str, signed_in: Callable[[str], Page]) -> tuple[Page, str]:
    """An admin, an examiner and someone without a role each visit. Returns the admin's page and backup link."""
    ada, erin, newcomer = map(signed_in, USERS)
    expect(newcomer.get_by_text(f"You are signed in as {USERS['newcomer']}, but you have no role")).to_be_visible()
    expect(erin.get_by_text(f"{USERS['erin']} (examiner)")).to_be_visible()
    expect(ada.get_by_text(f"{USERS['ada']} (admin)")).to_be_visible()

    erin.goto(f"{url}/examine?collection=lee2025")
    (uploader := erin.locator("input[type=file]").first).wait_for(state="attached")
    erin.wait_for_timeout(2000)  # Streamlit can drop a file that comes just as the uploader appears
    with erin.expect_response(lambda response: "upload_file" in response.url) as uploading:
        uploader.set_input_files({"name": "a.tif", "mimeType": "image/tiff", "buffer": bytes(UPLOAD_MEGABYTES << 20)})
    assert uploading.value.ok
    assert "max-age" in uploading.value.headers["strict-transport-security"]

    ada.goto(f"{url}/upkeep?tab=backups")
    button(ada, "Back up").click()
    button(ada, "Prepare it for download").click()
    with ada.expect_download() as downloading:
        ada.get_by_role("button", name="Save the backup").click()
    assert "exemplar.duckdb" in zipfile.ZipFile(downloading.value.path()).namelist()
    link = downloading.value.url
    assert [status(page, link) for page in (ada, erin, newcomer)] == [200, 403, 403]
    assert all(cookie["secure"] for cookie in ada.context.cookies(url))
    return ada, link


def with_proxy(browser: Browser, root: Path, folder: Path) -> None:
    outer, inner, secret, passwords = free_port(), free_port(), secrets.token_hex(32), folder / "exemplar.passwords"
    url = f"https://localhost:{outer}"
    passwords.touch()
    for name in USERS.values():
        subprocess.run([root / "usr/bin/htpasswd", "-iB", passwords, name], input=PASSWORD, text=True, check=True)
    lines = from_manual("nginx", "auth_basic", {"/etc/nginx": folder, "THE-SECRET": secret})
    settings = from_manual("toml", "[proxy]", {"https://exemplar.example.org": url, "THE-SECRET": secret})

    def signed_in(name: str) -> Page:
        credentials = {"username": USERS[name], "password": PASSWORD}
        # nginx must replace a name that the browser sends.
        page = new_page(browser, http_credentials=credentials, extra_http_headers={"X-Remote-User": USERS["ada"]})
        page.goto(url)
        return page

    with serving(folder, settings, inner), nginx(root, folder, site(folder, outer, inner, lines), outer):
        ada, _ = use(url, signed_in)
        assert ada.goto(f"http://127.0.0.1:{inner}").status == 403  # past the proxy
        assert new_page(browser).request.get(url).status == 401


def with_provider(browser: Browser, root: Path, folder: Path) -> None:
    outer, inner, provider_outer, provider_inner = (free_port() for _ in range(4))
    url, provider, secret = f"https://localhost:{outer}", f"https://127.0.0.1:{provider_outer}", secrets.token_hex(16)
    names = {"https://exemplar.example.org": url, "https://login.example.org": f"{provider}/api/oidc"}
    settings = from_manual("toml", "[oidc]", names | {"THE-CLIENT-SECRET": secret})
    sites = site(folder, outer, inner) + site(folder, provider_outer, provider_inner)

    def signed_in(name: str) -> Page:
        page = new_page(browser)
        page.goto(f"{url}/library")
        button(page, "Sign in").click()
        page.locator("#username").fill(name)
        page.locator("#password").fill(PASSWORD)
        page.locator("#loginbut").click()
        button(page, "Grant access").wait_for()
        for box in page.get_by_role("checkbox").all():
            box.check()
        button(page, "Grant access").click()
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{url}/**")
        return page

    with (
        glewlwyd(root, folder, provider_inner, provider, f"{url}/oauth2callback", secret),
        serving(folder, settings, inner),
        nginx(root, folder, sites, outer),
    ):
        ada, link = use(url, signed_in)
        button(ada, "Sign out").click()
        ada.wait_for_url(f"{provider}/**")
        ada.goto(url)
        expect(button(ada, "Sign in")).to_be_visible()
        assert status(ada, link) == 403


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=Path("/"))
    root = parser.parse_args().root
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        make_certificate(folder := Path(name))
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[rules, "--no-proxy-server"]
        )
        for mode in (with_provider, with_proxy):
            mode(browser, root, folder)
            print(f"{mode.__name__.replace('_', ' ')}: as the manual says")


if __name__ == "__main__":
    main()
