"""A small simulated collection of micrographs. Its names are invented."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from exemplar.kinds.base import Example
from exemplar.kinds.wood.example.simulate import Anatomy, section
from exemplar.records import SEED

UM_PER_PX, TREES, IMAGES = 6, 3, 2
# By genus and epithet.
SPECIES = {
    ("Annulata", "major"): Anatomy(260, 22, 330, 30, 0, 1),
    ("Annulata", "densa"): Anatomy(150, 70, 120, 12, 0, 1),
    ("Fasciata", "prima"): Anatomy(170, 6, 110, 14, 210, 0),
    ("Fasciata", "secunda"): Anatomy(110, 14, 110, 14, 120, 0),
    ("Diffusa", "minuta"): Anatomy(55, 110, 200, 20, 0, 0),
    ("Diffusa", "radiata"): Anatomy(95, 25, 420, 90, 0, 0),
    ("Sparsa", "grandis"): Anatomy(300, 3, 70, 10, 0, 0, fibre=26),
    ("Sparsa", "zonata"): Anatomy(70, 8, 500, 45, 420, 0, fibre=30),
}
RELATIVE = Anatomy(135, 9, 110, 14, 155, 0)  # between the two of Fasciata
STRANGER = Anatomy(30, 0, 260, 8, 0, 0, fibre=42)  # like a softwood


def write_example(folder: Path) -> Example:
    rng = np.random.default_rng(SEED)

    def write(name: str, rows: list[tuple[Anatomy, dict[str, str]]]) -> Path:
        (folder / name).mkdir()
        records = []
        for number, (anatomy, columns) in enumerate(rows, 1):
            file = f"{name}/simulated-{name}-{number:02d}.png"
            Image.fromarray(section(anatomy, rng, um_per_px=UM_PER_PX)).save(folder / file)
            records.append({"file": file, "um_per_px": UM_PER_PX, **columns})
        with (table := folder / f"simulated-{name}.csv").open("w", newline="", encoding="utf-8") as stream:
            writer = csv.DictWriter(stream, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
        return table

    references = []
    for number, ((genus, epithet), anatomy) in enumerate(SPECIES.items()):
        source = {
            "label": f"{genus} {epithet} (simulated)",
            "family": "Fasciataceae" if genus == "Fasciata" else "Porosaceae",
            "trade_name": "Simulated bandwood" if genus == "Fasciata" else "",
        }
        for tree in range(TREES):
            references += [
                (anatomy.of_a_tree(rng), {**source, "specimen": f"tree {number * TREES + tree + 1}"})
            ] * IMAGES
    plank = (SPECIES["Annulata", "major"].of_a_tree(rng), {"specimen": "simulated plank"})
    return Example(
        write("references", references),
        {
            "Three simulated sections of a plank of Annulata major": write("plank", [plank] * 3),
            "A simulated veneer of a Fasciata that is not in the collection": write("veneer", [(RELATIVE, {})]),
            "A simulated timber that is not in the collection": write("stranger", [(STRANGER, {})]),
        },
    )
