"""What the two methods share: the checks of an image, and the references that it is most like."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Floats, Indices
from exemplar.kinds.cameras import Cameras
from exemplar.kinds.wood.reading import is_blank
from exemplar.options import Settings
from exemplar.records import Exhibit, Measurement

NEAREST = (3, 1, 1)  # references shown of the first candidates
BLANK = Check.declining("blank image", "The image is blank: it shows no wood.")


@dataclass(frozen=True)
class WoodModel:
    labels: Sequence[str]
    cameras: Cameras
    # Of each reference.
    y: Indices
    ids: Indices
    places: Floats  # in a space where near means alike


Model = TypeVar("Model", bound=WoodModel)


class WoodMethod(Identifier[Model]):
    @abstractmethod
    def drivers(self, model: Model, item: Measurement, source: int, settings: Settings) -> Floats:
        """A grid over the measured region, positive where the image speaks for the source with this number."""

    def model_exhibits(self, model: Model) -> list[Exhibit]:
        return []


def checked_scores(
    model: WoodModel,
    item: Measurement,
    place: Floats,
    ranking: Floats,
    closeness: Floats | None = None,
    checks: Sequence[Check] = (),
) -> Scores:
    """With the checks of the image, beside the method's own."""
    if is_blank(item):
        checks = [BLANK]
    elif difference := model.cameras.difference(item):
        reason = (
            f"It differs from every reference in {difference}. Another camera does that, as can a very different "
            "timber or something that is not wood, so a poor fit excludes no species. Photograph it as the references "
            "were, or add references from its camera and state the instrument of each image."
        )
        checks = [Check("another camera", reason, bars_exclusion=True), *checks]
    nearest = list(_nearest(model, place, np.argsort(-ranking, kind="stable").tolist()))
    return Scores(ranking, closeness, tuple(checks), {"nearest": nearest})


def unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def _nearest(model: WoodModel, place: Floats, order: Sequence[int]) -> Iterable[dict[str, object]]:
    for source, count in zip(order, NEAREST, strict=False):
        own = np.flatnonzero(model.y == source)
        for row in own[np.argsort(np.linalg.norm(model.places[own] - place, axis=1), kind="stable")[:count]]:
            yield {"id": int(model.ids[row]), "label": model.labels[source]}
