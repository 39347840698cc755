"""Rock: the depth that a caving fell from, by its likeness to cuttings of known depth."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from exemplar.kinds.base import Examination, Example, Method
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.kinds.rock.depths import MEANINGS, with_depth
from exemplar.options import Option, Settings
from exemplar.readers.units import DEPTH_COLUMN, METRES, depth_column
from exemplar.records import Exhibit, Features, Figure, Flag, Measurement, Progress, References, Trial


class Rock(ImageKind):
    title = "Rock"
    summary = "Estimate the depth that a caving fell from, by comparing it with cuttings of known depth."
    accepts = (
        "Photographs (PNG, JPEG or TIFF), all at one magnification and image size. References need a depth, "
        "from a table or from a name such as well_2450m_01.jpg."
    )
    limits = (
        "A depth is found only where the well has references. Beds that look alike cannot be told apart, "
        "so read every interval and not only the likeliest depth.",
        "The caving and the references must be prepared alike (washed, wet or dry) and photographed at one "
        "magnification and image size.",
        "A reference's depth is taken as given. Errors of lag time, and cavings mixed into the cuttings, "
        "pass into the finding.",
        "Logs and formation tops are shown for corroboration. They do not change the probabilities.",
    )
    source_word = "depth"
    methods: ClassVar[Mapping[str, str]] = {
        "frozen": "exemplar.kinds.rock.methods.pooled:Frozen",
        "texture": "exemplar.kinds.rock.methods.pooled:Texture",
        "gabor-threshold": "exemplar.kinds.rock.methods.galvis:GaborThreshold",
        "gabor-l2": "exemplar.kinds.rock.methods.galvis:GaborL2",
    }
    template = (
        "file,specimen,depth_m,top_m,base_m\n"
        "photos/a1.jpg,bag 1,2450,,\n"
        "photos/a2.jpg,bag 2,2450,,\n"
        "photos/b1.jpg,bag 3,,2455,2460\n"
    )
    meanings = MEANINGS
    large_columns = DEPTH_COLUMN.pattern
    columns = (
        Option(
            "depth_unit",
            "Depth unit",
            help="The unit of depths that are written as bare numbers.",
            choices=tuple(METRES),
            kept=True,
        ),
        REGION,
    )
    options = (
        Option("casing_shoe", "Casing shoe", help="Rules out the cased hole above it. With its unit: 2400m or 7870ft."),
        Option("bit", "Bit depth", help="Rules out what was not yet drilled. With its unit: 2900m or 9510ft."),
    )
    view_options = (
        Option("las", "Well log (LAS or table)", "file", help="Adds its caliper and gamma ray to the depth track."),
        Option("tops", "Formation tops", "file", help="A table with a formation and the depth of its top in each row."),
        Option(
            "log_unit",
            "Unit of log and tops",
            help="Used only where the log or the table of tops states no unit of depth.",
            choices=tuple(METRES),
        ),
    )

    def rename_column(self, name: str, unit: str) -> str:
        return depth_column(name, unit)

    def as_reference(self, measurement: Measurement) -> Measurement:
        return with_depth(measurement)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.rock.surface import load_surface

        surface = load_surface(measurement)
        return {
            "form": np.array(surface.form),
            "extent": np.array(surface.mask.shape[::-1]) * surface.reduction,
            "rock_share": np.array([surface.mask.mean()]),
        }

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        (reduction, channels), (width, height) = (measurement.features[name].tolist() for name in ("form", "extent"))
        return {
            "width_px": width,
            "height_px": height,
            "rock_share": round(float(measurement.features["rock_share"][0]), 3),
            "reduction": reduction,
            "colour": channels == 3,
        }

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.finding import finding_exhibits

        return finding_exhibits(self.method(examination.method), examination, index)

    def overview(self, examination: Examination) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.finding import overview_exhibits

        return overview_exhibits(self.method(examination.method), examination)

    def trials(
        self, method: Method, references: References, settings: Settings, progress: Progress
    ) -> tuple[str, list[Trial]]:
        from exemplar.kinds.rock.assessment import depth_trials

        return depth_trials(self, method, references, settings, progress)

    def assess(self, trials: Sequence[Trial], references: References) -> tuple[list[Figure], list[Exhibit]]:
        from exemplar.kinds.rock.assessment import assess_depths

        return assess_depths(trials, references)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.rock.review import review_well

        return review_well(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.rock.example.simulate import write_example

        return write_example(folder)
