"""What the two methods share: from scores to findings."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.base import Examination, Method
from exemplar.kinds.wood.conclusions import combine, with_taxon
from exemplar.learning.calibration import Calibration, Scores
from exemplar.options import Settings
from exemplar.records import Exhibit, Finding, Measurement, Model, References, Verdict

NEAREST = (3, 1, 1)  # references shown of the first candidates
WEAK_SHARE = 0.1
BLANK = 0.004  # contrast, as a share of white: one grey level in 255
UNNAMED_SPECIMENS = (
    "The references do not name several specimens for most species, so the limits were set by holding out single "
    "images. Wood of another tree varies more than that, and the probabilities may be too high."
)


@dataclass(frozen=True)
class Scored:
    scores: Scores
    places: NDArray[Any]  # in the space of the model's "places", where near means alike
    statements: dict[int, str] = field(default_factory=dict)  # by row
    rulings: dict[int, tuple[Verdict, str]] = field(default_factory=dict)  # by row: verdicts that overrule the scores


class WoodMethod(Method):
    """Its model holds a calibration, `labels` and `split`, and each reference's `ids`, `classes` and `places`."""

    @abstractmethod
    def score(self, model: Model, questioned: Sequence[Measurement], settings: Settings) -> Scored: ...

    @abstractmethod
    def drivers(self, model: Model, measurement: Measurement, source: int, settings: Settings) -> NDArray[Any]:
        """A grid over the measured region, positive where the image speaks for the source with this number."""

    def model_exhibits(self, model: Model) -> list[Exhibit]:
        return []

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        if not questioned:
            return []
        scored = self.score(model, questioned, settings)
        findings = _judge(model, references, [each.item for each in questioned], scored.scores)
        flattered = model["split"] == "measurement" and Calibration.restore(model).sharpness
        answers: list[Finding | InputError] = []
        for row, finding in enumerate(findings):
            if is_blank(questioned[row]):
                finding = Finding(finding.item, "no match", "The image is blank: it shows no wood.", finding.candidates)
            elif row in scored.rulings:
                finding = Finding(finding.item, *scored.rulings[row], finding.candidates)
            statements = (*finding.statements, scored.statements.get(row), UNNAMED_SPECIMENS if flattered else None)
            details = {**finding.details, "nearest": _nearest(model, scored.places[row], finding)}
            answers.append(replace(finding, details=details, statements=tuple(filter(None, statements))))
        return answers

    def combined(self, examination: Examination) -> list[Finding]:
        """The findings, each with the combined finding of its specimen where that has several images."""
        model, findings = examination.model, list(examination.findings)
        sizes = Counter(each.specimen for each in examination.questioned)
        shared = [n for n, each in enumerate(examination.questioned) if each.specimen and sizes[each.specimen] > 1]
        if not shared:
            return findings
        images = [examination.questioned[index] for index in shared]
        scored = self.score(model, images, examination.settings)
        rows_of = defaultdict(list)
        for row, image in enumerate(images):
            rows_of[image.specimen].append(row)
        for specimen, rows in rows_of.items():
            together = combine(
                specimen,
                [findings[shared[row]] for row in rows],
                scored.scores.rows(rows),
                [not is_blank(images[row]) and row not in scored.rulings for row in rows],
                partial(_judge, model, examination.references),
            )
            for row, finding in zip(rows, together, strict=True):
                findings[shared[row]] = finding
        return findings


def guarded(calibration: Calibration, held_out: Scores, classes: NDArray[Any]) -> Calibration:
    """With a match also needing a closer fit than the weakest tenth of the rightly named references.

    A collection holds few examples of a look-alike, so limits set against its own species alone are too easy.
    """
    right = held_out.fit[(held_out.best == classes) & np.isfinite(held_out.fit)]
    if calibration.close is None or not len(right):
        return calibration
    return replace(calibration, close=max(calibration.close, float(np.quantile(right, WEAK_SHARE, method="lower"))))


def is_blank(measurement: Measurement) -> bool:
    return bool(measurement.features["contrast"] < BLANK)


def _judge(model: Model, references: References, items: Sequence[str], scores: Scores) -> list[Finding]:
    calibration, sources = Calibration.restore(model), references.sources
    findings = calibration.findings(items, model["labels"], scores, word="species")
    return with_taxon(findings, scores, calibration, [sources[label] for label in model["labels"]])


def _nearest(model: Model, place: NDArray[Any], finding: Finding) -> list[dict[str, Any]]:
    nearest = []
    for candidate, count in zip(finding.candidates, NEAREST, strict=False):
        own = np.flatnonzero(model["classes"] == model["labels"].index(candidate.label))
        order = np.argsort(np.linalg.norm(model["places"][own] - place, axis=1), kind="stable")
        nearest += [{"id": int(model["ids"][index]), "label": candidate.label} for index in own[order[:count]]]
    return nearest
