"""Paper: date a sheet from the marks that the paper machine's forming fabric left in it.

After Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer
from exemplar.evidence.rates import RATES
from exemplar.evidence.training import Fingerprint
from exemplar.kinds.base import Example, Kind
from exemplar.kinds.paper.lookup.query import QUERY, look_up
from exemplar.kinds.paper.marks import fingerprint, is_scan, list_marks
from exemplar.kinds.paper.scans.columns import SCAN_COLUMNS
from exemplar.kinds.tasks.comparing import Compares
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.tasks.lookup import LooksUp, Lookup, PointIndex
from exemplar.options import Option, Settings
from exemplar.records import (
    Exhibit,
    Features,
    Figure,
    File,
    Finding,
    Flag,
    Measurement,
    Preview,
    References,
    Task,
    Trial,
)

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pdf", ".heic", ".webp")
CLAIMED_DATE = Option("claimed_date", "Claimed date", "date", help="The date that the document bears.")


class Paper(Kind, LooksUp, Compares):
    title = "Paper"
    summary = "Find the production lots that match a sheet's wire marks, and whether a document's date is possible."
    accepts = (
        "Scans from an ordinary flatbed or in transmitted light (PNG, JPEG, TIFF or PDF), "
        "or a formation sensor's table (CSV, TSV or xlsx, with step_1, angle_1 and so on)."
    )
    prompts: ClassVar[Mapping[Task, str]] = {
        "lookup": "Which lots show this mark? Try a step of 1.60 mm at 132.5 degrees.",
        "identify": "When was this paper made, and is the document's date possible?",
        "verify": "Is this sheet from the lot that is claimed for it?",
        "compare": "Are all these pages on the same paper?",
    }
    terms: ClassVar[Mapping[str, str]] = {
        "forming fabric": "The woven belt on which a paper machine forms the sheet. Mills replace it every few months.",
        "wire mark": "A faint pattern of regular stripes that the forming fabric leaves in the paper.",
        "step": "The spacing of a mark's stripes, in mm.",
        "lattice": "The regular net on which a fabric's marks lie, described by two spacings and a shear.",
        "shear": "How many degrees the fabric's two main sets of lines are off square.",
        "lot": "Paper that one mill made at one time.",
        "telling mark": "A mark that most other lots in the collection lack.",
        "floc": "Chance clumps of fibres. A sensor lists them like marks, but they differ from sheet to sheet.",
        "bin": "The finest difference that the formation sensor shows: 0.02 mm or 0.7 degrees at a step of 1.6 mm.",
        "production window": "The period in which paper with these marks may have been made.",
    }
    limits = (
        "Wire marks identify a forming fabric, not a lot. Every lot made on that fabric shows the same marks, and a "
        "mill may return to a fabric that it used before.",
        "Dating assumes that the sheet's manufacturer is among the references, and that it did not use this very "
        "fabric at an earlier time from which no lot was sampled.",
        "Paper can be stored for years. A date after the production window is always possible.",
    )
    comparison = (
        "Each page's wire marks are measured from the spectrum of its bare paper, with the print masked. Pages are "
        "laid on each other at any turn and on either face, and pages are grouped by the marks that they "
        "share and the clear marks that they lack. The use of wire marks to tell papers apart follows Lee et al. 2025, "
        "doi:10.15376/biores.20.4.9208-9225."
    )
    comparison_limits = (
        "Pages of one group show the same forming fabric, which many lots and reams can share.",
        "Different paper does not by itself show that a page was swapped, or when.",
        "Reflected light shows one face, and the two faces of a sheet can differ. A page whose surface differs is "
        "called different paper only where both faces of a sheet were scanned.",
        "A page with too few marks is set apart, not called different.",
    )
    version = 2
    source_word, source_plural = "lot", "lots"
    instruments_differ = False  # a mark's step is a length, whatever measured it
    finds_misfits = True
    methods: ClassVar[Mapping[str, str]] = {
        "lattice": "exemplar.kinds.paper.methods.lattice:Lattice",
        "univariate": "exemplar.kinds.paper.methods.univariate:Univariate",
        "tree": "exemplar.kinds.paper.methods.trees:Tree",
        "forest": "exemplar.kinds.paper.methods.trees:Forest",
        "xgboost": "exemplar.kinds.paper.methods.trees:Boosted",
    }
    template = (
        "label,manufacturer,date,specimen,side,"
        "step_1,step_2,step_3,step_4,step_5,angle_1,angle_2,angle_3,angle_4,angle_5\n"
        "Simulated lot A,Simulated mill,2021-03-01,sheet 1,,1.32,1.32,1.62,1.71,1.10,179.4,360.0,131.4,52.0,93.9\n"
        "Simulated lot A,Simulated mill,2021-03-01,sheet 2,,1.32,1.32,1.71,1.62,2.95,179.4,360.0,128.0,48.6,17.4\n"
        "Simulated lot B,Simulated mill,2021-09-01,sheet 3,,1.32,1.32,1.55,1.78,3.12,179.4,360.0,133.5,56.3,74.1\n"
    )

    meanings: ClassVar[Mapping[str, str]] = {"side": "Which face was measured, such as front or back"}

    columns = SCAN_COLUMNS
    source_columns = (
        Option("manufacturer", "Manufacturer", help="Lots are dated against others of the same manufacturer."),
        Option("date", "Production date", "date", past=True),
    )
    options = (CLAIMED_DATE, *RATES)
    view_options = (
        Option("mark", "Mark to isolate", "int", 1, "For a scan: the mark whose pattern is drawn alone.", minimum=1),
    )
    query = QUERY

    def read(self, given: Measurement) -> Iterator[Measurement | InputError]:
        if _is_image(given.file):
            from exemplar.readers.images import image_pages

            return image_pages(given)
        from exemplar.kinds.paper.reading import read_readings

        return read_readings(given)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.paper.scans.measure import measure

        return measure(measurement)

    def admit(self, measurement: Measurement) -> None:
        CLAIMED_DATE.convert(measurement.columns.get(CLAIMED_DATE.name))

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        marks = {"marks": list_marks(measurement.features)}
        if not is_scan(measurement.features):
            return marks
        from exemplar.kinds.paper.scans.weave import describe_scan

        return marks | describe_scan(measurement.features)

    def preview(self, measurement: Measurement, longest: int) -> Preview | None:
        from exemplar.readers.images import preview_image

        return preview_image(measurement, longest) if _is_image(measurement.file) else None

    def fingerprint(self, measurement: Measurement) -> Fingerprint | None:
        return fingerprint(measurement.features)

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        from exemplar.kinds.paper.dating.chronicle import date_findings

        return date_findings(answers, references.sources, settings)

    def figures(self, trials: Sequence[Trial], references: References, settings: Settings) -> list[Figure]:
        from exemplar.kinds.paper.dating.figures import dating_figures

        return dating_figures(trials)

    def question(self, task: Task, stated: Mapping[str, Any]) -> str:
        from exemplar.kinds.paper.dating.wording import spelled

        if task == "identify" and (date := stated.get(CLAIMED_DATE.name)):
            return f"Could this paper have existed on {spelled(date)}, the date that the document bears?"
        return {"identify": "When was this paper made?", "compare": self.prompts["compare"]}.get(task, "")

    def offers(self, option: Option, measurement: Measurement) -> bool:
        return is_scan(measurement.features)

    def overview(self, examination: Examination) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.overview import overview

        return overview(examination)

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.sheet import finding_exhibits

        exhibits, sheet = finding_exhibits(examination, index), examination.questioned[index]
        if is_scan(sheet.features):
            from exemplar.kinds.paper.scans.pictures import scan_exhibits

            exhibits += scan_exhibits(sheet, examination.settings.get("mark") or 1)
        return exhibits

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.paper.review.lots import review

        return review(references)

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.paper.example.mill import write_example

        return write_example(folder)

    def look_up(self, query: Settings, index: PointIndex) -> Lookup:
        return look_up(query, index)

    def lookup_exhibits(self, query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
        from exemplar.kinds.paper.lookup.maps import lookup_maps

        return lookup_maps(query, result, index)

    def compare(self, pages: Sequence[Measurement]) -> Finding:
        from exemplar.kinds.paper.scans.compare import compare

        return compare(pages)

    def compare_exhibits(self, pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
        from exemplar.kinds.paper.scans.compare import compare_exhibits

        return compare_exhibits(pages, finding)


def _is_image(file: File) -> bool:
    """By content, or by name so that a damaged image is refused as an image and not as a table."""
    from exemplar.readers.images import is_image

    return is_image(file) or file.name.casefold().endswith(IMAGE_ENDINGS)
