"""Write a small home in the current format, for later releases to open. Run it once for each new format."""

import tempfile
import zipfile
from pathlib import Path

import exemplar
from exemplar.store.migrations import scripts
from tests.conftest import HEADINGS, LOTS, reading


def main():
    with tempfile.TemporaryDirectory() as folder:
        table, sheet, home = (Path(folder, name) for name in ("lots.csv", "sheet.csv", "home"))
        table.write_text(HEADINGS + "".join(reading(label, n) for label in LOTS for n in range(4)))
        sheet.write_text(HEADINGS + reading("B", 5))
        lab, reviewer = (exemplar.Lab(home, exemplar.User(name, "admin")) for name in ("examiner", "reviewer"))
        exemplar.add(lab, "simulated", table, kind="paper", note="Simulated readings.")
        exemplar.save_to_case(lab, "1", exemplar.identify(lab, "simulated", sheet))
        exemplar.sign_off(reviewer, "1")
        exemplar.validate(lab, "simulated")
        exemplar.retire(lab, "simulated", [1])
        exemplar.set_role(lab, "reviewer", "examiner")
        with zipfile.ZipFile(Path(__file__).with_name(f"format-{len(scripts())}.zip"), "x", zipfile.ZIP_LZMA) as kept:
            for path in (home / "exemplar.duckdb", home / "audit-head.txt", *home.glob("originals/*/*")):
                kept.write(path, path.relative_to(home))


if __name__ == "__main__":
    main()
