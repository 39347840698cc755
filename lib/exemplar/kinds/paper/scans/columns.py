"""Columns that change how a scan is measured."""

from exemplar.kinds.columns import REGION
from exemplar.options import Option

DPI = Option(
    "dpi",
    "Resolution (dpi)",
    "float",
    help="Pixels per inch of paper. Leave it empty to use the value that the scanner wrote in the file.",
    minimum=25,
    maximum=12800,
)
MIN_STEP = Option(
    "min_step_mm",
    "Smallest step (mm)",
    "float",
    help="The finest mark to look for. Leave it empty to use all that the scan's resolution allows.",
    minimum=0.1,
    maximum=10,
)
MAX_STEP = Option("max_step_mm", "Largest step (mm)", "float", 3.5, "The coarsest mark to look for.", (), 0.2, 10)
DUPLEX = Option(
    "duplex",
    "Fronts and backs alternate",
    help="For comparing pages: yes if each front is followed by its back, as in a duplex scan.",
    choices=("yes", "no"),
)

SCAN_COLUMNS = (DPI, REGION, MIN_STEP, MAX_STEP, DUPLEX)
