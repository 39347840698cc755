import re

import pytest

from exemplar.errors import InputError
from exemplar.resources import ROOT
from exemplar.ui.server.settings import Oidc, Proxy, sign_in

URL = 'url = "https://lab.example"\n'
PROXY = f'[proxy]\nsecret = "{"s" * 32}"\n'
OIDC = '[oidc]\ndiscovery_url = "https://login.example"\nclient_id = "a"\nclient_secret = "b"\n'


def read(home, text):
    home.mkdir()
    (home / "server.toml").write_text(text, encoding="utf-8")
    return sign_in()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "either an"),
        (PROXY, "must hold a url"),
        (URL + PROXY + OIDC, "either an"),
        ("url = \n", "line 1"),
        (URL + "proxy = 1", "must be a section"),
        (URL.replace("https", "http") + PROXY, "url must start with https"),
        ('url = "https://lab.example/exemplar"\n' + PROXY, "nothing after it"),
        (URL + '[proxy]\nsecret = "short"', "at least 32"),
        (URL + PROXY + 'header = "X User"', "a header's name"),
        (URL + '[oidc]\nclient_id = "a"', "needs discovery_url, client_secret"),
        (URL + OIDC.replace("https", "http"), "discovery_url must start with https"),
        (URL + OIDC + 'identity = "preferred_username"', "one of email"),
        (URL + OIDC + 'hours = "8"', "whole number"),
        (URL + OIDC + "hours = 0", "at least 1"),
        (URL + OIDC + "hour = 8", "no setting 'hour'"),
    ],
)
def test_a_fault_is_named_with_the_file(home, text, cause):
    with pytest.raises(InputError, match=rf"server\.toml: .*{cause}"):
        read(home, text)


def test_an_unreadable_file_is_not_taken_for_none(home):
    home.mkdir()
    assert sign_in() is None
    (home / "server.toml").symlink_to("unmounted.toml")
    with pytest.raises(InputError, match="cannot be read"):
        sign_in()


def test_the_url_is_written_as_a_browser_sends_it(home):
    assert read(home, '\ufeffurl = "https://Lab.Example:443/"\n' + PROXY).url == "https://lab.example"


@pytest.mark.parametrize(("place", "form"), [(0, Oidc), (1, Proxy)])
def test_the_manual_s_examples_are_read(home, place, form):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "server.md").read_text(encoding="utf-8"), re.DOTALL)
    assert isinstance(read(home, examples[place].replace("THE-SECRET", "s" * 64)), form)
