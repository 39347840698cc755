"""Where app.py, pages/ and db/ are: inside the package in a wheel, beside lib/ in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE if (_PACKAGE / "db").is_dir() else _PACKAGE.parents[1]


def page_file(name: str) -> Path:
    return ROOT / "pages" / f"{name}.py"
