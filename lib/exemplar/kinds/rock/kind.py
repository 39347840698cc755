"""Rock: the depth that a caving fell from, by its likeness to cuttings of known depth."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from exemplar.evidence.engine import Answer
from exemplar.evidence.rates import RATES
from exemplar.kinds.base import Example
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.kinds.rock.cavings import CAVING_OPTIONS
from exemplar.kinds.rock.depths import MEANINGS, depth_in_columns, one_depth, source_name, with_depth
from exemplar.kinds.tasks.examining import Examination
from exemplar.options import Option, Settings
from exemplar.readers.units import DEPTH_COLUMN, METRES, depth_column
from exemplar.records import Exhibit, Features, Figure, Finding, Flag, Measurement, References, Source, Task, Trial

if TYPE_CHECKING:
    from exemplar.evidence.shortlists.judging import Weighing
    from exemplar.evidence.training import Fingerprint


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
        "Logs are only drawn beside the finding, and a caving's shape is the examiner's own observation. Neither "
        "changes a probability.",
    )
    terms: ClassVar[Mapping[str, str]] = {
        "caving": "A piece that fell from the wall of the hole, and was not cut by the bit.",
        "90% intervals": "Stretches of the hole that held the true depth of nine in ten held-out references.",
        "open hole": "The part of the well below the casing shoe and above the bit, from which a caving can fall.",
        "caliper": "A log of the hole's diameter.",
    }
    prompts: ClassVar[Mapping[Task, str]] = {
        "identify": "Where did this caving fall from?",
        "verify": "Is it from the depth that is claimed?",
    }
    source_word, source_plural = "depth", "depths"
    version = 2
    exports: ClassVar[Mapping[str, str]] = {".las": "Depth probabilities (LAS)"}
    methods: ClassVar[Mapping[str, str]] = {
        "frozen": "exemplar.kinds.rock.methods.pooled:Frozen",
        "texture": "exemplar.kinds.rock.methods.pooled:Texture",
        "gabor-threshold": "exemplar.kinds.rock.methods.galvis:GaborThreshold",
        "gabor-l2": "exemplar.kinds.rock.methods.galvis:GaborL2",
    }
    template = (
        "file,specimen,depth_m,top_m,base_m,lithology\n"
        "photos/a1.jpg,bag 1,2450,,,grey shale\n"
        "photos/a2.jpg,bag 2,2450,,,grey shale\n"
        "photos/b1.jpg,bag 3,,2455,2460,fine sandstone\n"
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
            noted=False,
        ),
        REGION,
    )
    options = (
        Option(
            "casing_shoe",
            "Casing shoe",
            help="Rules out the cased hole above it. With its unit: 2400m or 7870ft.",
            check=one_depth,
        ),
        Option(
            "bit",
            "Bit depth",
            help="Rules out what was not yet drilled. With its unit: 2900m or 9510ft.",
            check=one_depth,
        ),
        Option(
            "tops", "Formation tops", "file", help="A table of formations and their tops, for the probability of each."
        ),
        Option(
            "log_unit",
            "Unit of log and tops",
            help="Used only where the log or the table of tops states no unit of depth.",
            choices=tuple(METRES),
        ),
        *CAVING_OPTIONS,
        *RATES,
    )
    view_options = (
        Option("las", "Well log (LAS or table)", "file", help="Adds its caliper and gamma ray to the depth track."),
        Option("gamma_curve", "Gamma-ray curve", help="Its name in the log, if that is not a usual one."),
        Option("caliper_curve", "Caliper curve", help="Its name in the log, if that is not a usual one."),
    )

    def rename_column(self, name: str, unit: str) -> str:
        return depth_column(name, unit)

    def as_reference(self, measurement: Measurement) -> Measurement:
        return with_depth(measurement)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.rock.surface import describe_surface

        return describe_surface(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        (reduction, channels), (width, height) = (measurement.features[name].tolist() for name in ("form", "extent"))
        return {
            "width_px": width,
            "height_px": height,
            "rock_share": round(float(measurement.features["rock_share"][0]), 3),
            "reduction": reduction,
            "colour": channels == 3,
        }

    def fingerprint(self, measurement: Measurement) -> "Fingerprint | None":
        from exemplar.kinds.fingerprints import fingerprint_of

        return fingerprint_of(measurement)

    def source_name(self, source: Source) -> str:
        return source_name(source)

    def source_position(self, source: Source) -> float:
        depth = depth_in_columns(source.columns)
        return depth.metres[0] if depth and depth.unit else 0

    def learn(self, held_out: Sequence[tuple[Measurement, "Weighing"]]) -> Any:
        from exemplar.kinds.rock.findings.intervals import calibrate_depths
        from exemplar.kinds.rock.methods.base import DepthScores

        return calibrate_depths([(each, own.scores) for each, own in held_out if isinstance(own.scores, DepthScores)])

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        from exemplar.kinds.rock.findings.placing import depth_findings

        return depth_findings(answers, settings)

    def figures(self, trials: Sequence[Trial], references: References, settings: Settings) -> list[Figure]:
        from exemplar.kinds.rock.findings.figures import depth_figures

        return depth_figures(trials)

    def trial_exhibits(self, trials: Sequence[Trial], references: References) -> list[Exhibit]:
        from exemplar.kinds.rock.findings.figures import depth_scatter

        return depth_scatter(trials)

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.finding import finding_exhibits

        return finding_exhibits(examination, index)

    def overview(self, examination: Examination) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.finding import overview_exhibits

        return overview_exhibits(examination)

    def case_exhibits(self, findings: Sequence[Finding]) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.timeline import timeline

        return timeline(findings)

    def export(self, examination: Examination, ending: str) -> bytes:
        from exemplar.kinds.rock.findings.las import probability_log
        from exemplar.kinds.rock.findings.placing import cavings_of
        from exemplar.kinds.rock.well import open_hole

        return probability_log(
            cavings_of(examination.findings), examination.model.well, open_hole(examination.settings)
        )

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.rock.review import review_well

        return review_well(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.rock.example.simulate import write_example

        return write_example(folder)
