"""A lab server as its users meet it, with a local OIDC provider."""

import json
import re

import pypdfium2
import pytest
from playwright.sync_api import expect

import exemplar
from exemplar.errors import NotAllowedError
from exemplar.kinds import load_kind
from exemplar.lab.admin.upkeep import signed_in
from exemplar.lab.cases.cases import case
from exemplar.lab.library.curating import create

CASE = "2027-014"
ERIN, CARL = "erin@lab.example", "carl@lab.example"
ACCOUNTS = {  # the provider's name for each: e-mail address, whether it is verified
    "erin": (ERIN, True),
    "carl": (CARL, True),
    "newcomer": ("newcomer@lab.example", True),
    "unverified": (CARL, False),
}


@pytest.fixture
def provider(program, start, free_port, own_hosts):
    port = free_port()
    command = [program("oidc-provider-mock"), "--port", str(port)]
    for name, (email, verified) in ACCOUNTS.items():
        command += ["--user-claims", json.dumps({"sub": name, "email": email, "email_verified": verified})]
    own_hosts.add("cdn.jsdelivr.net")  # the provider's page names a style sheet there; this browser cannot resolve it
    return start(command, port)


@pytest.fixture
def url(browser, provider, home, serve, free_port):
    lab, port = exemplar.Lab(), free_port()
    exemplar.set_role(lab, ERIN, "examiner")
    exemplar.set_role(lab, CARL, "curator")
    (home / "server.toml").write_text(f"""
        url = "http://127.0.0.1:{port}"
        [oidc]
        discovery_url = "{provider}/.well-known/openid-configuration"
        client_id = "exemplar"
        client_secret = "known to the provider"
    """)
    return serve(port)


def button(page, name):
    return page.get_by_role("button", name=name)


def sign_in(page, account):
    button(page, "Sign in").click()
    button(page, account).click()
    expect(button(page, "Sign out")).to_be_visible()


def sign_out(page):
    button(page, "Sign out").click()
    button(page, "End session").click()
    expect(button(page, "Sign in")).to_be_visible()


def open_page(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url(f"**/{name.lower()}*")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def open_review(page):
    open_page(page, "Cases")
    page.get_by_role("link", name=f"Open case {CASE}").click()
    page.get_by_role("tab", name="Review and report").click()


def expect_only(page, notice, label):
    """The whole window holds the title, a notice and one button."""
    expect(page.get_by_test_id("stMain")).to_have_text(f"Exemplar {notice} {label}", use_inner_text=True)


def test_a_lab_shares_a_case(url, new_page, upload, tmp_path):
    (contract,) = load_kind("paper").example(tmp_path / "example").documents.values()

    # The first request to a cold server is a deep link.
    erin = new_page()
    erin.goto(f"{url}/library")
    expect_only(erin, "Sign in to use Exemplar.", "Sign in")

    sign_in(erin, "erin")
    open_page(erin, "Compare")
    upload(erin.locator("input[type=file]"), contract)
    expect(erin.get_by_role("status").filter(has_text="verdict")).to_contain_text("page 3", ignore_case=True)
    # Pictures travel inside the page, so they have no address that could be passed on.
    erin.get_by_role("tab", name="The item").click()
    expect(erin.locator("svg image").first).to_have_attribute("href", re.compile("^data:image/"))
    button(erin, "Save to a case").click()
    erin.get_by_role("textbox", name="Case number").fill(CASE)
    erin.get_by_role("button", name="Save", exact=True).click()
    expect(erin.get_by_text(f"Saved to case {CASE}")).to_be_visible()
    expect(erin.get_by_role("textbox", name="Case number")).to_be_hidden()

    open_page(erin, "Library")
    expect(erin.get_by_text("Only a curator can change a collection.")).to_be_visible()
    expect(erin.get_by_role("tab", name="Import").or_(erin.get_by_text("New collection"))).to_have_count(0)
    with pytest.raises(NotAllowedError):
        create(signed_in(ERIN), "mine", "paper")

    open_review(erin)
    expect(erin.get_by_text("reviewed by a second person, who has not worked on it")).to_be_visible()
    expect(button(erin, "Sign off")).to_have_count(0)
    button(erin, "Make the draft").click()
    with erin.expect_download() as downloading:
        button(erin, "Download the draft").click()
    report = downloading.value
    with pypdfium2.PdfDocument(report.path()) as pdf:
        words = pdf[0].get_textpage().get_text_bounded()
    assert CASE in words
    assert ERIN in words
    assert erin.request.get(report.url).status == 200

    other = new_page()
    other.goto(f"{url}/cases?case={CASE}")
    expect_only(other, "Sign in to use Exemplar.", "Sign in")
    assert other.request.get(report.url).status == 403
    assert other.request.get(f"{url}/media/picture.png").status == 403
    assert other.request.get(url, headers={"Host": "other.example"}).status == 403
    for account, notice in (
        ("newcomer", "You are signed in as newcomer@lab.example, but you have no role. Ask an admin for one."),
        ("unverified", f"Your sign-in does not say that the e-mail address {CARL} is verified. Tell your admin."),
    ):
        sign_in(other, account)
        expect_only(other, notice, "Sign out")
        assert other.request.get(report.url).status == 403
        sign_out(other)

    sign_in(other, "carl")
    open_review(other)
    button(other, "Sign off").click()
    expect(other.get_by_text(f"reviewed by {CARL}")).to_be_attached()
    signed_off = case(exemplar.Lab(), CASE)
    assert (signed_off.status, signed_off.events[0].actor, signed_off.events[-1].actor) == ("signed off", ERIN, CARL)

    # A role that is taken away stops working in a page that is already open.
    exemplar.set_role(exemplar.Lab(), ERIN, "none")
    assert erin.request.get(report.url).status == 403
    erin.get_by_role("link", name="Library").click()
    expect_only(erin, f"You are signed in as {ERIN}, but you have no role. Ask an admin for one.", "Sign out")
