import json
import sys
from pathlib import Path

import pytest

import exemplar
from exemplar import kinds
from exemplar.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The data folder beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own home."""
    monkeypatch.setenv("EXEMPLAR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves its script as __main__, which processes spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def lab(home):
    return exemplar.Lab(home)


HEADINGS = "label,date,specimen,step_1,step_2,step_3,angle_1,angle_2,angle_3\n"
LOTS = {"A": ("2020-01-10", 1.50, 130.0), "B": ("2021-01-10", 1.70, 126.0), "C": ("2022-01-10", 1.90, 122.0)}


def reading(label, specimen):
    """A row of a simulated sensor table, with three marks of the lot's own."""
    date, step, angle = LOTS[label]
    marks = (step, step + 0.1, step - 0.45, angle + 0.02 * specimen, angle - 75, angle - 35)
    return f"{label},{date},{label}{specimen}," + ",".join(f"{value:.2f}" for value in marks) + "\n"


@pytest.fixture
def write(tmp_path):
    """Write a file under the test's folder, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def lots_table(write):
    return write("lots.csv", HEADINGS + "".join(reading(label, n) for label in LOTS for n in range(4)))


@pytest.fixture
def sheet(write):
    """A questioned sheet of lot B."""
    return write("sheet.csv", HEADINGS.split(",", 2)[2] + reading("B", 5).split(",", 2)[2])


@pytest.fixture
def lots(lab, lots_table):
    """A lab with the collection "lots": three lots of four sheets."""
    exemplar.add(lab, "lots", lots_table, kind="paper")
    return lab


@pytest.fixture
def command(capsys):
    """Run a command with --json. Gives its exit status, its lines and its standard error."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return status, [json.loads(line) for line in printed.out.splitlines()], printed.err

    return run


@pytest.fixture
def toy(monkeypatch):
    """Install the kind in tests/toy as another package would, for this process and its jobs."""
    folder = Path(__file__).with_name("toy")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    kinds._installed.cache_clear()
    yield
    kinds._installed.cache_clear()
