"""What the two methods share: from scores to findings."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.wood.conclusions import combine, with_taxon
from exemplar.learning.calibration import Calibration, Scores
from exemplar.options import Settings
from exemplar.records import Exhibit, Finding, Measurement, Model, References

NEAREST = (3, 1, 1)  # references shown of the first candidates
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
    doubts: dict[int, str] = field(default_factory=dict)  # by row: why no verdict can be given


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
        calibration, labels = Calibration.restore(model), model["labels"]
        scored = self.score(model, questioned, settings)

        def judge(items: Sequence[str], scores: Scores) -> list[Finding]:
            findings = calibration.findings(items, labels, scores, word="species")
            return with_taxon(findings, scores, calibration, [references.sources[label] for label in labels])

        findings = judge([each.item for each in questioned], scored.scores)
        usable = np.ones(len(findings), bool)
        shared = (UNNAMED_SPECIMENS,) if model["split"] == "measurement" and calibration.sharpness else ()
        for row, finding in enumerate(findings):
            if questioned[row].features["contrast"] < BLANK:
                usable[row] = False
                finding = Finding(finding.item, "no match", "The image is blank: it shows no wood.", finding.candidates)
            elif row in scored.doubts:
                usable[row] = False
                finding = Finding(finding.item, "inconclusive", scored.doubts[row], finding.candidates)
            own = (scored.statements[row],) if row in scored.statements else ()
            findings[row] = replace(
                finding,
                details={**finding.details, "nearest": _nearest(model, scored.places[row], finding)},
                statements=(*finding.statements, *own, *shared),
            )
        return list(combine(findings, [each.specimen for each in questioned], scored.scores, usable, judge))


def _nearest(model: Model, place: NDArray[Any], finding: Finding) -> list[dict[str, Any]]:
    nearest = []
    for candidate, count in zip(finding.candidates, NEAREST, strict=False):
        own = np.flatnonzero(model["classes"] == model["labels"].index(candidate.label))
        order = np.argsort(np.linalg.norm(model["places"][own] - place, axis=1), kind="stable")
        nearest += [{"id": int(model["ids"][index]), "label": candidate.label} for index in own[order[:count]]]
    return nearest
