"""A sixth kind, from outside the package: a coin's mint, from its mass in a .coin file."""

from dataclasses import dataclass
from typing import ClassVar

import altair as alt
import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.kinds.base import Example, Kind
from exemplar.options import Option
from exemplar.records import Exhibit

MINTS = {"North": 5, "South": 7, "West": 9, "Hill": 3, "Port": 1, "Vale": 40, "Moor": 50}


@dataclass(frozen=True)
class Masses:
    labels: list[str]
    means: np.ndarray


class Nearest(Identifier):
    summary = "The mint whose mean mass is nearest."
    options = (Option("tolerance", "Tolerance (g)", "float", 0.2, minimum=0),)

    def fit(self, training, settings, progress):
        masses = [each.features["mass"][0] for each in training.measurements]
        return Masses(training.labels, np.bincount(training.y, masses) / np.bincount(training.y))

    def score(self, model, questioned, settings):
        return [
            Scores(-np.log(abs(model.means - each.features["mass"]) + settings["tolerance"])) for each in questioned
        ]


class Coin(Kind):
    title = "Coins"
    summary = "Name the mint that struck a coin."
    accepts = "A .coin file that holds a mass in grams."
    limits = ("Wear lightens a coin.",)
    source_word, source_plural = "mint", "mints"
    methods: ClassVar = {"nearest": "exemplar_toy:Nearest"}
    template = "label,file\nSimulated mint,a.coin\n"
    columns = (Option("tare", "Tare (g)", "float"),)

    def read(self, given):
        yield given

    def describe(self, measurement):
        try:
            mass = float(measurement.file.path.read_bytes())
        except ValueError:
            raise InputError("it holds no mass", measurement.file.name) from None
        return {"mass": np.array([mass - float(measurement.columns.get("tare", 0))])}

    def inspect(self, measurement):
        return {"mass_g": float(measurement.features["mass"][0])}

    def exhibits(self, examination, index):
        model = examination.model
        rows = [{"mint": label, "mass": mass} for label, mass in zip(model.labels, model.means.tolist(), strict=True)]
        chart = alt.Chart(alt.InlineData(rows)).mark_point().encode(x=alt.X("mass:Q", title="Mass (g)"), y="mint:N")
        return [Exhibit("Mean masses", chart)]

    def example(self, folder):
        for mint, mass in MINTS.items():
            (folder / "mints" / mint).mkdir(parents=True)
            for number in range(3):
                (folder / "mints" / mint / f"{number}.coin").write_text(str(mass + number * (1 + mass % 3 / 5) / 20))
        (folder / "found.coin").write_text("7.05")
        return Example(folder / "mints", {"A simulated coin of the South mint": folder / "found.coin"})
