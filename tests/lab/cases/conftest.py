import io
import shutil
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

import exemplar

COINS = "simulated-coin"


@pytest.fixture
def coins(home, toy, tmp_path_factory):
    """A lab with a small collection and its fitted model, copied from one that is made once."""
    if not (made := tmp_path_factory.getbasetemp() / "coins").exists():
        exemplar.add_example(exemplar.Lab(made), "coin")
        exemplar.fit(exemplar.Lab(made), COINS)
    return exemplar.Lab(shutil.copytree(made, home))


@pytest.fixture
def kim(coins, home):
    return exemplar.Lab(home, exemplar.User("kim", "examiner"))


@pytest.fixture
def lee(coins, home):
    return exemplar.Lab(home, exemplar.User("lee", "examiner"))


@pytest.fixture
def examine(kim, write):
    """Identify a coin of the South mint, or one of another mass."""

    def run(name="found.coin", mass=7.04, **given):
        return exemplar.identify(kim, COINS, write(name, str(mass)), **given)

    return run


@pytest.fixture
def filed(kim, examine, tmp_path):
    case = exemplar.save_to_case(kim, "7/27", examine(), description="A worn penny", notes="Bent twice")
    (tmp_path / "found.coin").unlink()
    return case


@pytest.fixture
def ready(filed, coins, kim, lee):
    """The case, complete and signed off."""
    Image.new("RGB", (60, 20), "navy").save(logo := io.BytesIO(), "JPEG")
    exemplar.set_profile(coins, name="Assay Office", address="1 Mint Street", logo=logo.getvalue())
    item = exemplar.CaseItem("Q1", "A penny", "Sealed", "2024-12-01")
    exemplar.describe_case(kim, "7/27", customer="County Court", opinion="It is genuine.", items=[item])
    return exemplar.sign_off(lee, "7/27")


@pytest.fixture
def pages(tmp_path):
    """The text of each page of a case's report."""

    def read(lab, number="7/27", **given):
        pdf = pypdfium2.PdfDocument(exemplar.report(lab, number, tmp_path / "r.pdf", **given).read_bytes())
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]

    return read


@pytest.fixture
def released(home):
    """A home of Exemplar 0.2, with the signed-off case 1 on the collection "simulated"."""
    with zipfile.ZipFile(Path(__file__).parents[2] / "store" / "homes" / "format-1.zip") as kept:
        kept.extractall(home)
    return exemplar.Lab(home)
