"""Signatures: whether the claimed writer wrote a questioned one, or another person imitated it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.kinds.base import Examination, Example, Method
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.kinds.signature.wording import DECISIVE_RATIO, VERBAL_SCALE
from exemplar.options import Settings, YesNoColumn
from exemplar.records import Exhibit, Features, Figure, Flag, Measurement, Preview, Progress, References, Trial

FORGERY = re.compile(r"(skilled[ _])?(forged|forgery|forgeries|forg|fakes?|imitations?)", re.IGNORECASE)
FORGERY_COLUMN = re.compile(r"(is_)?(forged|forgery|fake|authentic|genuine)(_\w+)?")


class Signature(ImageKind):
    title = "Signature"
    summary = "Weigh a questioned signature against a writer's genuine ones."
    accepts = "Scans of signatures or of signed pages (PNG, JPEG, TIFF, BMP or PDF), at 200 dpi or more."
    limits = (
        "Only the shape of the strokes is compared. Pen pressure, the order of strokes, indentations and the ink "
        "itself need the original and an examiner.",
        "The alternative weighed is a freehand imitation by another person. Disguise, illness, age, haste or an "
        "awkward posture can make a genuine signature look like one.",
        "A genuine signature can be pasted or traced onto a document. That is noticed only if its model is among the "
        "references.",
        "The shipped calibration rests on volunteers' Latin and Devanagari signatures and on volunteers' imitations. "
        "Other scripts, references from other years and practised forgers may give more errors.",
    )
    source_word = "writer"
    tasks = ("verify",)
    version = 2
    methods: ClassVar[Mapping[str, str]] = {
        "strokes": "exemplar.kinds.signature.directions:StrokeDirections",
        "harris-knn": "exemplar.kinds.signature.harris:HarrisKnn",
    }
    template = (
        "file,label,specimen,genuine,page,region\n"
        "cheque-1.png,A. Writer,cheque 1,yes,,\n"
        'lease.pdf,A. Writer,lease,yes,3,"1200,2650,2100,3000"\n'
        "imitation-1.png,A. Writer,imitation 1,no,,\n"
    )
    columns = (REGION,)
    yes_no_columns = (
        YesNoColumn(
            "genuine",
            "Genuine or a known forgery",
            ("genuine_yes_no", "genuine_y_n", "is_genuine"),
            {"genuine": True, "forged": False, "forgery": False},
            {"genuine": True, "forged": False},
        ),
    )
    options = (VERBAL_SCALE, DECISIVE_RATIO)

    def as_reference(self, measurement: Measurement) -> Measurement:
        """A reference is genuine unless it says otherwise, so no note or folder may speak of forgery instead."""
        if "genuine" not in measurement.columns:
            for name, text in measurement.columns.items():
                if FORGERY_COLUMN.fullmatch(name) or FORGERY.fullmatch(text):
                    raise InputError(
                        f"'{text[:40]}' under {name} does not settle whether it is genuine; say yes or no in a column "
                        "headed genuine, or put it in a folder named genuine or forged",
                        measurement.item,
                    )
        return measurement

    def describe(self, measurement: Measurement) -> Features:
        from exemplar.kinds.signature.page import describe

        return describe(measurement)

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        features = measurement.features
        width, height = features["size_px"].tolist()
        return {
            "region": features["region"].tolist(),
            "width_px": round(width),
            "height_px": round(height),
            "stroke_width_px": round(float(features["stroke_px"]), 1),
        }

    def preview(self, measurement: Measurement, longest: int) -> Preview:
        from exemplar.kinds.signature.page import suggest_box
        from exemplar.readers.images import load_levels

        suggestion = suggest_box(load_levels(measurement).pixels)
        return replace(super().preview(measurement, longest), region=suggestion[0] if suggestion else None)

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.signature.exhibits import finding_exhibits
        from exemplar.kinds.signature.verifier import Verifier

        method = self.method(examination.method)
        assert isinstance(method, Verifier)
        return finding_exhibits(method, examination, index)

    def trials(
        self, method: Method, references: References, settings: Settings, progress: Progress
    ) -> tuple[str, list[Trial]]:
        from exemplar.kinds.signature.validation import hold_out

        return hold_out(method, references, settings, progress)

    def assess(self, trials: Sequence[Trial], references: References) -> tuple[list[Figure], list[Exhibit]]:
        from exemplar.kinds.signature.validation import assess

        return assess(trials)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.signature.review import review

        return review(references), []

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.signature.simulate import write_example

        return write_example(folder)
