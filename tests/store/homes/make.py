"""Write a small home in the current format, for later releases to open. Run it once for each new format."""

import tempfile
import zipfile
from pathlib import Path

import exemplar
from exemplar.records import Flag
from exemplar.store.migrations import scripts
from tests.conftest import HEADINGS, LOTS, reading


def use_the_records_of_format_2(lab, reviewer, sheet, folder):
    exemplar.set_profile(lab, name="Simulated laboratory", address="Nowhere")
    exemplar.approve_method(lab, "simulated", exemplar.validate(lab, "simulated").number)
    exemplar.dismiss(lab, "simulated", Flag("A simulated doubt.", (2,)))
    exemplar.save_to_case(lab, "2", exemplar.identify(lab, "simulated", sheet))
    item = exemplar.CaseItem("sheet.csv", condition="Simulated", received="2027-01-04")
    exemplar.describe_case(lab, "2", customer="A simulated customer", opinion="A simulated opinion.", items=[item])
    exemplar.sign_off(reviewer, "2")
    exemplar.issue_report(lab, "2")
    received = exemplar.unpack(lab, exemplar.pack_case(lab, "2", folder / "case.zip"), name="3")
    exemplar.describe_collection(lab, received.collections[0], name="received")
    exemplar.retire_collection(lab, "received")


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
        use_the_records_of_format_2(lab, reviewer, sheet, Path(folder))
        with zipfile.ZipFile(Path(__file__).with_name(f"format-{len(scripts())}.zip"), "x", zipfile.ZIP_LZMA) as kept:
            for path in (home / "exemplar.duckdb", home / "audit-head.txt", *home.glob("originals/*/*")):
                kept.write(path, path.relative_to(home))


if __name__ == "__main__":
    main()
