"""A sixth kind, from outside the package: a coin's mint, from its mass in a .coin file."""

from typing import ClassVar

import altair as alt
import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Example, Kind, Method
from exemplar.options import Option
from exemplar.records import Candidate, Exhibit, Finding


class Nearest(Method):
    summary = "The mint whose mean mass is nearest."
    options = (Option("tolerance", "Tolerance (g)", "float", 0.2, minimum=0),)

    def fit(self, references, settings, progress):
        return {
            label: float(np.mean([each.features["mass"] for each in references.select(labels=[label])]))
            for label in references.sources
        }

    def examine(self, model, questioned, references, settings):
        findings = []
        for each in questioned:
            gaps = sorted((abs(mass - float(each.features["mass"][0])), label) for label, mass in model.items())
            verdict = "match" if gaps[0][0] <= settings["tolerance"] else "no match"
            candidates = tuple(Candidate(label, score=-gap) for gap, label in gaps)
            findings.append(Finding(each.item, verdict, f"The nearest mint is {gaps[0][1]}.", candidates))
        return findings


class Coin(Kind):
    title = "Coins"
    summary = "Name the mint that struck a coin."
    accepts = "A .coin file that holds a mass in grams."
    limits = ("Wear lightens a coin.",)
    source_word = "mint"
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
        rows = [{"mint": label, "mass": mass} for label, mass in examination.model.items()]
        chart = alt.Chart(alt.InlineData(rows)).mark_point().encode(x=alt.X("mass:Q", title="Mass (g)"), y="mint:N")
        return [Exhibit("Mean masses", chart)]

    def example(self, folder):
        for mint, mass in (("North", 5), ("South", 7), ("West", 9)):
            (folder / "mints" / mint).mkdir(parents=True)
            for number in range(3):
                (folder / "mints" / mint / f"{number}.coin").write_text(str(mass + number / 100))
        (folder / "found.coin").write_text("7.05")
        return Example(folder / "mints", {"A simulated coin of the South mint": folder / "found.coin"})
