"""Signatures: whether a questioned one is the claimed writer's natural signature, or a copy of another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer
from exemplar.evidence.ratios.claims import Claims, Enrolment, Noticed, Words
from exemplar.evidence.ratios.wording import DECISIVE_RATIO, VERBAL_SCALE
from exemplar.kinds.base import Example
from exemplar.kinds.columns import REGION
from exemplar.kinds.images import ImageKind
from exemplar.kinds.signature.wording import LIMITS, TERMS, interpreted
from exemplar.kinds.tasks.comparing import Compares
from exemplar.kinds.tasks.examining import Examination
from exemplar.options import Settings, YesNoColumn
from exemplar.records import Exhibit, Features, Finding, Flag, Measurement, Preview, References, Task, Trial

FORGERY = re.compile(r"(skilled[ _])?(forged|forgery|forgeries|forg|fakes?|imitations?)", re.IGNORECASE)
FORGERY_COLUMN = re.compile(r"(is_)?(forged|forgery|fake|authentic|genuine)(_\w+)?")


class Signature(ImageKind, Claims, Compares):
    title = "Signature"
    summary = "Weigh a questioned signature against a writer's genuine ones."
    accepts = "Scans of signatures or of signed pages (PNG, JPEG, TIFF, BMP or PDF), at 200 dpi or more."
    limits, terms = LIMITS, TERMS
    prompts: ClassVar[Mapping[Task, str]] = {
        "verify": "Is this the writer's natural signature?",
        "compare": "Is one of these signatures a copy of another?",
    }
    comparison = (
        "Each signature is shifted, turned and stretched to lie over each other one. Nobody signs twice alike, so two "
        "that then coincide are copies of one signature."
    )
    comparison_limits = (
        "A comparison does not say who signed, nor which of two copies is the original.",
        "Two scans of one sheet coincide too. A loose tracing may not.",
    )
    source_word, source_plural = "writer", "writers"
    words = Words("genuine signatures", "known forgeries", "other writers' own signatures")
    identifies = False
    version = 5
    methods: ClassVar[Mapping[str, str]] = {
        "strokes": "exemplar.kinds.signature.methods.strokes:Strokes",
        "harris-knn": "exemplar.kinds.signature.methods.harris:HarrisKnn",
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
        from exemplar.kinds.signature.reading.page import describe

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
        from exemplar.kinds.signature.reading.locating import Layout
        from exemplar.kinds.signature.reading.page import own_box
        from exemplar.readers.images import load_levels

        page = load_levels(measurement)
        found = Layout(page.pixels).suggestion()
        return replace(super().preview(measurement, longest), region=own_box(page, found.box) if found else None)

    def opening_part(self, parts: Sequence[Measurement]) -> int | None:
        from exemplar.kinds.signature.reading.page import signed_part

        return signed_part(parts)

    def propositions(self, label: str) -> tuple[str, str]:
        return f"this is a natural signature of {label}", f"this is not a natural signature of {label}"

    def question(self, task: Task, stated: Mapping[str, Any]) -> str:
        return f"Is this a natural signature of {stated['label']}?" if task == "verify" and stated.get("label") else ""

    def is_true(self, reference: Measurement) -> bool:
        from exemplar.kinds.signature.reading.writing import is_genuine

        return is_genuine(reference)

    def enrol(self, label: str, references: Sequence[Measurement]) -> Enrolment:
        from exemplar.kinds.signature.writers import writer_of

        return writer_of(label, references)

    def notice(self, questioned: Sequence[Measurement], enrolment: Enrolment) -> list[Noticed]:
        from exemplar.kinds.signature.checks import notice
        from exemplar.kinds.signature.writers import Writer

        assert isinstance(enrolment, Writer)
        return notice(questioned, enrolment)

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> list[Finding]:
        return [interpreted(answer.finding) for answer in answers]

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        from exemplar.kinds.signature.exhibits.finding import finding_exhibits

        return finding_exhibits(examination.answers[index])

    def compare(self, pages: Sequence[Measurement]) -> Finding:
        from exemplar.kinds.signature.comparing import compare

        return compare(pages)

    def compare_exhibits(self, pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
        from exemplar.kinds.signature.exhibits.finding import comparison_exhibits

        return comparison_exhibits(pages)

    def trial_exhibits(self, trials: Sequence[Trial], references: References) -> list[Exhibit]:
        from exemplar.kinds.signature.exhibits.tables import per_writer

        return [per_writer(trials)]

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        from exemplar.kinds.signature.review import review

        return review(references), []

    def example(self, folder: Path) -> Example:
        from exemplar.kinds.signature.example.simulate import write_example

        return write_example(folder)
