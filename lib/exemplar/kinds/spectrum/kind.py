"""Spectra and hyperspectral cubes, of wood, paper or ink."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer
from exemplar.kinds.base import Example, Kind
from exemplar.kinds.columns import REGION
from exemplar.kinds.tasks.comparing import ComparesByCollection
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.timber.subject import Timbers
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import QUANTITIES, X_UNITS
from exemplar.records import Exhibit, Features, Finding, Flag, Measurement, Preview, References, Task

if TYPE_CHECKING:
    from exemplar.evidence.training import Fingerprint


class Spectrum(Kind, Timbers, ComparesByCollection):
    title = "Spectra"
    summary = "Tell a wood species, a paper or an ink from its spectrum or a hyperspectral cube."
    accepts = (
        "Tables or text with spectra in rows or columns; JCAMP-DX, OPUS, SPC, OMNIC, PerkinElmer, ASD, SVC, Spectral "
        "Evolution, Avantes, Ocean or Renishaw files; or ENVI cubes together with their .hdr headers."
    )
    version = 2
    limits = (
        "A spectrum shows the chemistry of a surface. Finish, moisture, weathering and sanding change it.",
        "Two instruments can differ more than two sources do, and a source that is missing from the collection may "
        "be matched to a close relative.",
    )
    comparison = (
        "The spectra are put on the bands that they share, and their first derivatives are correlated. How much of a "
        "difference matters is taken from replicate readings of each object, or from a collection's references."
    )
    comparison_limits = (
        "Objects that cannot be told apart need not have one origin: many products share a composition.",
        "Finish, moisture, weathering and another instrument can make objects of one origin differ.",
    )
    terms: ClassVar[Mapping[str, str]] = {
        "hit quality": "How well two spectra's slopes correlate, from 0 to 100. It does not decide the verdict.",
        "SNV": "Standard normal variate: each spectrum is scaled to the same mean and spread.",
        "Savitzky-Golay": "Smoothing by a parabola through each few neighbouring bands.",
        "shrinkage": "How far the method distrusts the fine detail of how references vary, from 0 to 1.",
    }
    prompts: ClassVar[Mapping[Task, str]] = {
        "identify": "Which source has this spectrum?",
        "verify": "Is it what it is declared to be?",
        "compare": "Are these the same material?",
    }
    methods: ClassVar[Mapping[str, str]] = {
        "discriminant": "exemplar.kinds.spectrum.methods.tuned:Tuned",
        "svm": "exemplar.kinds.spectrum.methods.classifiers:Svm",
        "forest": "exemplar.kinds.spectrum.methods.classifiers:Forest",
        "logistic": "exemplar.kinds.spectrum.methods.classifiers:Logistic",
        "cnn": "exemplar.kinds.spectrum.methods.network:Network",
    }
    template = (
        "label,specimen,x_unit,quantity,400,500,600,700,800,900,1000\n"
        "Simulated rosewood,R1,nm,reflectance,0.04,0.05,0.08,0.17,0.35,0.52,0.61\n"
        "Simulated rosewood,R2,nm,reflectance,0.04,0.05,0.09,0.18,0.36,0.54,0.62\n"
        "Simulated padauk,P1,nm,reflectance,0.03,0.04,0.14,0.38,0.58,0.68,0.71\n"
    )
    columns = (
        Option("x_unit", "Unit of the x axis", help="For files that do not state it.", choices=(*X_UNITS,), kept=True),
        Option(
            "quantity", "Quantity measured", help="For files that do not state it.", choices=(*QUANTITIES,), kept=True
        ),
        REGION,
        Option(
            "white", "White reference", "file", help="A reading of a white standard; it turns counts into reflectance."
        ),
        Option("dark", "Dark reference", "file", help="A reading with the lens covered; it is subtracted."),
        Option("saturation", "Saturation level", "float", help="Pixels that reach this stored value are left out."),
    )

    def gather(self, path: Path) -> Mapping[str, Path]:
        from exemplar.readers.spectra.envi import envi_files

        return envi_files(path)

    def read(self, given: Measurement) -> Iterator[Measurement | InputError]:
        from exemplar.kinds.spectrum.reading import read_measurements

        return read_measurements(given)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.spectrum.reading import describe_measurement

        return describe_measurement(measurement)

    def admit(self, measurement: Measurement) -> None:
        from exemplar.kinds.spectrum.axes import units_of
        from exemplar.kinds.spectrum.reading import check_assumed

        units_of(measurement)
        check_assumed(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        features = measurement.features
        shown = {name: measurement.columns.get(name) for name in ("x_unit", "quantity")}
        counts = zip(("pixels", "saturated"), map(int, features.get("pixels", ())), strict=False)
        return shown | dict(counts) | {"x": features["x"].tolist(), "y": features["y"].tolist()}

    def preview(self, measurement: Measurement, longest: int) -> Preview | None:
        from exemplar.kinds.spectrum.cubes import colour_preview, picture_cube

        cube = picture_cube(measurement)
        return colour_preview(cube, longest) if cube else None

    def fingerprint(self, measurement: Measurement) -> Fingerprint:
        from exemplar.kinds.spectrum.copies import fingerprint

        return fingerprint(measurement)

    def instrument(self, measurement: Measurement) -> str:
        from exemplar.kinds.spectrum.instruments import instrument_of

        return instrument_of(measurement)

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        from exemplar.kinds.spectrum.findings import described

        return super().interpret([replace(each, finding=described(each)) for each in answers], references, settings)

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.spectrum.exhibits.finding import finding_exhibits
        from exemplar.kinds.spectrum.methods.base import SpectrumMethod

        method = self.method(examination.method)
        assert isinstance(method, SpectrumMethod)
        return finding_exhibits(method, examination, index)

    def compare(self, pages: Sequence[Measurement], references: References | None = None) -> Finding:
        from exemplar.kinds.spectrum.compare import compare

        return compare(pages, references.select() if references else None)

    def compare_exhibits(self, pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
        from exemplar.kinds.spectrum.exhibits.comparison import comparison_exhibits

        return comparison_exhibits(pages, finding)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.spectrum.review import review

        return review(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.spectrum.example import write_example

        return write_example(folder)
