"""Wood: the species of a timber, from micrographs and end-grain photographs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from exemplar.evidence.engine import Answer
from exemplar.kinds.base import Example
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.timber.subject import Timbers
from exemplar.options import Option, Settings
from exemplar.records import Exhibit, Features, Finding, Flag, Measurement, Preview, References, Task

if TYPE_CHECKING:
    from exemplar.evidence.training import Fingerprint

SCALE = Option(
    "um_per_px",
    "Micrometres a pixel",
    "float",
    help="The image's scale, if known. Images at other magnifications are then compared at a common one.",
    minimum=0.01,
    maximum=1000,
)


class Wood(ImageKind, Timbers):
    title = "Wood"
    summary = "Name the species of a timber from micrographs or end-grain photographs."
    accepts = "Micrographs or end-grain photographs (images or PDF), taken as the references were."
    limits = (
        "A finding compares the item only with the species in the collection. A close relative that the collection "
        "lacks can be taken for one of them.",
        "Anatomy often cannot separate the species of one genus, and it says nothing of where a tree grew.",
        "Error rates hold for images prepared and taken as the references were. They are higher with another camera, "
        "magnification or plane of cut, and where the references come from few trees.",
        "Whether a timber is listed is read from the lab's own table, by the names that the curator gave. A finding is "
        "no statement of the law, and no clearance.",
    )
    terms: ClassVar[Mapping[str, str]] = {
        "genus": "A group of closely related species, named by the first word of a Latin name.",
        "listed": "Named in the lab's table of protected taxa, by itself or through its genus or family.",
        "end grain": "The face that is cut across the trunk, which shows the vessels as pores.",
    }
    prompts: ClassVar[Mapping[Task, str]] = {
        "identify": "Which timber is it, and is it protected?",
        "verify": "Is it the declared species or genus?",
    }
    source_word = source_plural = "species"
    always_timber = True
    version = 2
    methods: ClassVar[Mapping[str, str]] = {
        "frozen": "exemplar.kinds.wood.methods.frozen:Frozen",
        "finetune": "exemplar.kinds.wood.methods.finetune:Finetune",
    }
    template = (
        "file,label,specimen,um_per_px,instrument,family,trade_name\n"
        "tree1-a.png,Dalbergia latifolia,tree 1,3.0,bench microscope,Fabaceae,Indian rosewood\n"
        "tree1-b.png,Dalbergia latifolia,tree 1,3.0,bench microscope,Fabaceae,Indian rosewood\n"
        "tree2-a.png,Tectona grandis,tree 2,3.0,bench microscope,Lamiaceae,Teak\n"
    )
    columns = (SCALE, REGION)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.wood.reading import describe_image

        return describe_image(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        width, height = measurement.features["size"].tolist()
        scale, contrast = SCALE.convert(measurement.columns.get(SCALE.name)), float(measurement.features["contrast"])
        return {"width_px": width, "height_px": height, SCALE.name: scale, "contrast": round(contrast, 4)}

    def preview(self, measurement: Measurement, longest: int) -> Preview:
        scale = SCALE.convert(measurement.columns.get(SCALE.name))
        return replace(super().preview(measurement, longest), mm_per_px=scale and scale / 1000)

    def fingerprint(self, measurement: Measurement) -> "Fingerprint | None":
        from exemplar.kinds.fingerprints import fingerprint_of

        return fingerprint_of(measurement)

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        return [
            replace(finding, details={**finding.details, "images": count})
            if (count := len(each.readings)) > 1
            else finding
            for each, finding in zip(answers, super().interpret(answers, references, settings), strict=True)
        ]

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.finding import finding_exhibits
        from exemplar.kinds.wood.methods.base import WoodMethod

        method = self.method(examination.method)
        assert isinstance(method, WoodMethod)
        return finding_exhibits(method, examination, index)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.wood.review import review

        return review(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.wood.example.collection import write_example

        return write_example(folder)
