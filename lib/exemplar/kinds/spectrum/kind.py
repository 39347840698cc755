"""Spectra and hyperspectral cubes, of wood, paper or ink."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.kinds.base import Examination, Example, Kind
from exemplar.kinds.columns import REGION
from exemplar.options import Option
from exemplar.readers.spectra.curves import QUANTITIES, X_UNITS
from exemplar.records import Exhibit, Features, Flag, Measurement, Preview, References


class Spectrum(Kind):
    title = "Spectra"
    summary = "Tell a wood species, a paper or an ink from its spectrum or a hyperspectral cube."
    accepts = (
        "Tables with spectra in rows or columns, two-column text, JCAMP-DX, OPUS, SPC, "
        "or ENVI cubes and .spec files together with their .hdr headers."
    )
    limits = (
        "A spectrum shows the chemistry of a surface. Finish, moisture, weathering and sanding change it.",
        "Two instruments can differ more than two sources do, and a source that is missing from the collection may "
        "be matched to a close relative.",
    )
    methods: ClassVar[Mapping[str, str]] = {
        "discriminant": "exemplar.kinds.spectrum.tuned:Tuned",
        "svm": "exemplar.kinds.spectrum.classifiers:Svm",
        "forest": "exemplar.kinds.spectrum.classifiers:Forest",
        "logistic": "exemplar.kinds.spectrum.classifiers:Logistic",
        "cnn": "exemplar.kinds.spectrum.network:Network",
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

        units_of(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        features = measurement.features
        shown = {name: measurement.columns.get(name) for name in ("x_unit", "quantity")}
        counts = zip(("pixels", "saturated"), map(int, features.get("pixels", ())), strict=False)
        return shown | dict(counts) | {"x": features["x"].tolist(), "y": features["y"].tolist()}

    def preview(self, measurement: Measurement, longest: int) -> Preview | None:
        from exemplar.kinds.spectrum.cubes import colour_preview, picture_cube

        cube = picture_cube(measurement)
        return colour_preview(cube, longest) if cube else None

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.spectrum.exhibits import finding_exhibits
        from exemplar.kinds.spectrum.method import SpectrumMethod

        method = self.method(examination.method)
        assert isinstance(method, SpectrumMethod)
        return finding_exhibits(method, examination, index)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.spectrum.review import review

        return review(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.spectrum.example import write_example

        return write_example(folder)
