"""Paper: date a sheet from the marks that the paper machine's forming fabric left in it.

After Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.kinds.base import Examination, Example, Kind, Lookup, Method, PointIndex
from exemplar.kinds.paper.lookup.query import look_up
from exemplar.kinds.paper.marks import is_scan, list_marks
from exemplar.kinds.paper.scans.columns import SCAN_COLUMNS
from exemplar.options import Option, Settings
from exemplar.records import Exhibit, Features, File, Finding, Flag, Measurement, Preview, Progress, References, Trial

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pdf")


class Paper(Kind):
    title = "Paper"
    summary = "Find the production lots that match a sheet's wire marks, and whether a document's date is possible."
    accepts = (
        "A formation sensor's table (CSV, TSV or xlsx, with step_1, angle_1 and so on), "
        "or scans made in transmitted light (PNG, JPEG, TIFF or PDF)."
    )
    limits = (
        "Wire marks identify a forming fabric, not a lot. Every lot made on that fabric shows the same marks, and a "
        "mill may return to a fabric that it used before.",
        "Dating assumes that the sheet's manufacturer is among the references, and that the fabric was not used "
        "between or before the sampled lots without appearing in one of them.",
        "Paper can be stored for years. A date after the production window is always possible.",
    )
    comparison = (
        "Each page's wire marks are measured from the spectrum of its bare paper, with the print masked. Every two "
        "pages are laid on each other at any turn and on either face, and pages are grouped by the marks that they "
        "share and the clear marks that they lack. The use of wire marks to tell papers apart follows Lee et al. 2025, "
        "doi:10.15376/biores.20.4.9208-9225."
    )
    comparison_limits = (
        "Pages of one group show the same forming fabric, which many lots and reams can share.",
        "Different paper does not by itself show that a page was swapped, or when.",
        "Marks show only in transmitted light. A page with too few of them is set apart, not called different.",
    )
    source_word = "lot"
    tasks = ("lookup", "identify", "compare")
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

    columns = SCAN_COLUMNS
    source_columns = (
        Option("manufacturer", "Manufacturer", help="Lots are dated against others of the same manufacturer."),
        Option("date", "Production date", "date"),
    )
    options = (Option("claimed_date", "Claimed date", "date", help="The date that the document bears."),)
    view_options = (
        Option("mark", "Mark to isolate", "int", 1, "For a scan: the mark whose pattern is drawn alone.", minimum=1),
    )
    query = (
        Option("step", "Step (mm)", "float", help="The spacing of a mark.", minimum=0.05, maximum=100, many=True),
        Option("angle", "Angle (degrees)", "float", help="The direction of a mark; 180 is the same as 0.", many=True),
        Option("rank", "Rank", "int", help="Find the first mark at this rank only. Empty: any rank.", minimum=1),
        Option(
            "tolerance",
            "Tolerance (bins)",
            "float",
            1.5,
            "One bin of the sensor is 0.02 mm or 0.7 degrees at a step of 1.6 mm.",
            minimum=0.1,
            maximum=10,
        ),
    )

    def read(self, given: Measurement) -> Iterator[Measurement | InputError]:
        if _is_image(given.file):
            from exemplar.readers.images import image_pages

            return image_pages(given)
        from exemplar.kinds.paper.reading import read_readings

        return read_readings(given)

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.paper.scans.measure import measure

        return measure(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        return {"marks": list_marks(measurement.features)}

    def preview(self, measurement: Measurement, longest: int) -> Preview | None:
        from exemplar.readers.images import preview_image

        return preview_image(measurement, longest) if _is_image(measurement.file) else None

    def conclude(self, examination: Examination) -> Sequence[Finding]:
        from exemplar.kinds.paper.dating.chronicle import date_findings

        return date_findings(examination)

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.sheet import finding_exhibits

        exhibits, sheet = finding_exhibits(examination, index), examination.questioned[index]
        if is_scan(sheet.features):
            from exemplar.kinds.paper.scans.pictures import scan_exhibits

            exhibits += scan_exhibits(sheet, examination.settings.get("mark") or 1)
        return exhibits

    def trials(
        self, method: Method, references: References, settings: Settings, progress: Progress
    ) -> tuple[str, list[Trial]]:
        from exemplar.kinds.trials import hold_out

        return hold_out(self, method, references, settings, progress, concluded=False, side_by_side=True)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.paper.review.lots import review

        return review(references)

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.paper.example.mill import write_example

        return write_example(folder)

    def look_up(self, query: Settings, index: PointIndex) -> Lookup:
        return look_up(query, index)

    def lookup_exhibits(self, query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.maps import lookup_maps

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
