"""Wood: the species of a timber, from micrographs and end-grain photographs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, cast

from exemplar.errors import InputError
from exemplar.kinds.base import Examination, Example
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.options import Option
from exemplar.records import Exhibit, Features, Finding, Flag, Measurement, References

if TYPE_CHECKING:
    from exemplar.kinds.wood.methods.base import WoodMethod

SHORTEST_SIDE = 64
LONGEST_ASPECT = 10


class Wood(ImageKind):
    title = "Wood"
    summary = "Name the species of a timber from micrographs or end-grain photographs."
    accepts = "Micrographs or end-grain photographs (PNG, JPEG, TIFF, BMP or PDF), taken as the references were."
    limits = (
        "A finding compares the item only with the species in the collection. A close relative that the collection "
        "lacks can be taken for one of them.",
        "Anatomy often cannot separate the species of one genus, and it says nothing of where a tree grew.",
        "Error rates hold for images prepared and taken as the references were. They are higher with another camera, "
        "magnification or plane of cut, and where the references come from few trees.",
        "Genus, family, trade name and CITES notes are the curator's entries. They are not checked against any list.",
    )
    source_word = "species"
    methods: ClassVar[Mapping[str, str]] = {
        "frozen": "exemplar.kinds.wood.methods.frozen:Frozen",
        "finetune": "exemplar.kinds.wood.methods.finetune:Finetune",
    }
    template = (
        "file,label,specimen,um_per_px,genus,family,trade_name,cites\n"
        "tree1-a.png,Dalbergia latifolia,tree 1,3.0,Dalbergia,Fabaceae,Indian rosewood,Appendix II\n"
        "tree1-b.png,Dalbergia latifolia,tree 1,3.0,Dalbergia,Fabaceae,Indian rosewood,Appendix II\n"
        "tree2-a.png,Tectona grandis,tree 2,3.0,Tectona,Lamiaceae,Teak,\n"
    )
    columns = (
        Option(
            "um_per_px",
            "Micrometres a pixel",
            "float",
            help="The image's scale, if known. Images at other magnifications are then compared at a common one.",
            minimum=0.01,
            maximum=1000,
        ),
        REGION,
    )
    source_columns = (
        Option("genus", "Genus", help="Named in a finding where the species is uncertain and the genus is not."),
        Option("family", "Family", help="Named in a finding where the genus is uncertain and the family is not."),
        Option("trade_name", "Trade name"),
        Option("cites", "CITES note", help="Shown whenever this species is a candidate."),
    )

    def describe(self, measurement: Measurement) -> Features:
        import numpy as np

        from exemplar.readers.images import load_levels, region_box

        levels = load_levels(measurement).pixels
        left, top, right, bottom = region_box(measurement, levels.shape)
        size = right - left, bottom - top
        if min(size) < SHORTEST_SIDE or max(size) > LONGEST_ASPECT * min(size):
            raise InputError(
                f"{size[0]} by {size[1]} pixels is too small or too narrow to show the anatomy; each side needs "
                f"{SHORTEST_SIDE} pixels and a tenth of the other's length",
                measurement.item,
            )
        stride = max(1, min(size) // 512)
        contrast = levels[top:bottom:stride, left:right:stride].std() / np.iinfo(levels.dtype).max
        return {"size": np.array(size), "field": np.array(min(levels.shape)), "contrast": np.array(contrast)}

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        from exemplar.kinds.wood.methods.scale import stated_scale

        width, height = measurement.features["size"].tolist()
        contrast = round(float(measurement.features["contrast"]), 4)
        return {"width_px": width, "height_px": height, "um_per_px": stated_scale(measurement), "contrast": contrast}

    def conclude(self, examination: Examination) -> Sequence[Finding]:
        from exemplar.kinds.wood.conclusions import with_notes

        sources = examination.references.sources
        return [with_notes(finding, sources) for finding in self._method(examination).combined(examination)]

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.finding import finding_exhibits

        return finding_exhibits(self._method(examination), examination, index)

    def overview(self, examination: Examination) -> list[Exhibit]:
        from exemplar.kinds.wood.exhibits.finding import specimen_table

        return specimen_table(examination.findings)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.wood.review import review

        return review(references.select())

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.wood.example.collection import write_example

        return write_example(folder)

    def _method(self, examination: Examination) -> "WoodMethod":
        return cast("WoodMethod", self.method(examination.method))
