"""The waits of a large paper collection: the first finding after one lot is added, and a review.

python benchmarks/paper_scale.py [--lots 5000] [--readings 20] [--reviewed 200000]
"""

import argparse
import json
import tempfile
from pathlib import Path

from harness import call, heading, row, run
from inputs import write_readings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lots", type=int, default=5000)
    parser.add_argument("--readings", type=int, default=20, help="of each lot")
    parser.add_argument("--reviewed", type=int, default=200_000, help="readings")
    given = parser.parse_args()
    heading("Wait", "Takes")
    with tempfile.TemporaryDirectory() as scratch:
        home, table, late = (Path(scratch, name) for name in ("home", "lots.csv", "late.csv"))
        write_readings(table, given.lots, given.readings, 0, questioned=1)
        write_readings(late, 1, given.readings, 1)
        late.write_text(late.read_text().replace("Simulated lot", "Simulated late lot"))

        def identify(title: str) -> object:
            cost, printed = run(home, "exemplar", "identify", "lots", table.with_name("lots-questioned.csv"), "--json")
            row(title, cost)
            return {name: value for name, value in json.loads(printed).items() if name != "provenance"}

        run(home, "exemplar", "add", "lots", table, "--kind", "paper")
        identify(f"the first finding among {given.lots:,} lots")
        identify("a later one")
        run(home, "exemplar", "add", "lots", late)
        updated = identify("the first after one lot is added")
        for model in home.glob("models/*/*.zip"):
            model.unlink()
        row("the same as after a full refit", updated == identify("a full refit"))

        write_readings(table, given.reviewed // given.readings, given.readings, 2)
        run(home, "exemplar", "add", "large", table, "--kind", "paper")
        row(f"a review of {given.reviewed:,} readings", call(home, "exemplar.review(lab, 'large')"))


if __name__ == "__main__":
    main()
