"""The default method: frozen features of a pretrained backbone, under a light classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.shortlists.method import Scores
from exemplar.evidence.training import Floats, Indices, Training
from exemplar.kinds.backbones import BackboneMethod
from exemplar.kinds.cameras import Cameras
from exemplar.kinds.wood.methods.base import WoodMethod, WoodModel, checked_scores
from exemplar.kinds.wood.methods.classifier import Classifier, Tuning, closeness, pooled, tune
from exemplar.kinds.wood.methods.embedding import embed, pull_map
from exemplar.kinds.wood.methods.scale import Band, common_band, own_views
from exemplar.kinds.wood.reading import stated_scale
from exemplar.learning.weights import digest
from exemplar.options import Settings
from exemplar.records import Extractor, Measurement, Progress

EMBEDDING_VERSION = 2  # of views.py and embedding.py
LEADS = 3  # species that a second look puts first


@dataclass(frozen=True)
class FrozenModel(WoodModel):
    band: Band
    classifier: Classifier
    tuning: Tuning


class Look(NamedTuple):
    """How an image compares, through the views that suit it best."""

    views: Indices
    features: Floats
    ranking: Floats
    closeness: Floats
    second: bool = False  # it was ranked by its bearing, over a wider range of magnifications


class Frozen(BackboneMethod, WoodMethod[FrozenModel]):
    summary = (
        "A pretrained network describes the texture of each image, in grey and at several magnifications, and a linear "
        "discriminant tells the species apart. Each reference is described once, and nothing is trained for long."
    )
    citation = "Oquab et al. 2023, arXiv:2304.07193 (the network)"
    version = 2

    def extractor(self, settings: Settings) -> Extractor:
        key = f"wood-views-{EMBEDDING_VERSION}-{digest(settings['backbone'])}"
        return Extractor(key, partial(embed, backbone=settings["backbone"]))

    def fit(self, training: Training, settings: Settings, progress: Progress) -> FrozenModel:
        return _fit(training, None)

    def refit(self, model: FrozenModel, training: Training, settings: Settings) -> FrozenModel:
        return _fit(training, model.tuning)

    def score(self, model: FrozenModel, questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        scores = []
        for each, look in zip(questioned, _looks(model, questioned), strict=True):
            place, checks = model.classifier.place(look.features), list(_checks(model, each, look))
            scores.append(checked_scores(model, each, place, look.ranking, look.closeness, checks))
        return scores

    def drivers(self, model: FrozenModel, item: Measurement, source: int, settings: Settings) -> Floats:
        return pull_map(item, settings["backbone"], _looks(model, [item])[0].views, model.classifier.direction(source))


def _fit(training: Training, tuning: Tuning | None) -> FrozenModel:
    references, y, cameras = training.measurements, training.y, Cameras.of(training)
    main = np.flatnonzero([not cameras.is_other(each) for each in references])
    band = common_band([references[row] for row in main.tolist()])
    views = [each.features["views"][_choices(band, each)[0]] for each in references]
    if cameras.others:
        # Another camera's references join at the magnification that is most like their species under the main one.
        species, numbers = np.unique(y[main], return_inverse=True)
        first = Classifier.of([views[row] for row in main.tolist()], numbers)
        for row in np.setdiff1d(np.flatnonzero(np.isin(y, species)), main).tolist():
            tried = [references[row].features["views"][each] for each in _wider(band, references[row], usual=True)]
            views[row] = tried[first.bearings(pooled(tried))[:, np.searchsorted(species, y[row])].argmax()]
    classifier, ids = Classifier.of(views, y), np.array([each.id for each in references])
    places = classifier.place(pooled(views)).astype(np.float32)
    tuning = tuning or tune(views, y, training.groups)
    return FrozenModel(training.labels, cameras, y, ids, places, band, classifier, tuning)


def _choices(band: Band, item: Measurement) -> list[Indices]:
    return band.choices(item) or [own_views(item)]


def _wider(band: Band, item: Measurement, *, usual: bool = False) -> list[Indices]:
    """The finest view shows the camera most, and the coarsest ones meet a higher magnification."""
    first = _choices(band, item)[0]
    if band.knows(item):
        return [first]
    wider = [first[: max(1, len(first) - 1)], np.arange(max(1, len(item.features["views"]) - 2))]
    return [*wider, first] if usual else wider


def _looks(model: FrozenModel, items: Sequence[Measurement]) -> list[Look]:
    """One that fits no species at an unknown scale, or that comes from a further camera, gets a second look."""
    band, others = model.band, [model.cameras.is_other(each) for each in items]
    looks = _best(model, items, [_choices(band, each) for each in items], second=False)
    poor = (look.closeness.max() < model.tuning.poor for look in looks)
    rows = [row for row, fits_none in enumerate(poor) if others[row] or (fits_none and not band.knows(items[row]))]
    tried = [_wider(band, items[row], usual=others[row]) for row in rows]
    for row, look in zip(rows, _best(model, [items[row] for row in rows], tried, second=True), strict=True):
        if not others[row]:
            # The limits were set on distances, so its best bearings are only moved up beside its nearest species.
            leads, ranking = np.argsort(look.ranking, kind="stable")[-LEADS:], looks[row].ranking.copy()
            ranking[leads] = ranking.max() + 1e-3 * (1 + np.arange(len(leads)))
            look = look._replace(ranking=ranking, closeness=np.full_like(ranking, looks[row].closeness.max()))
        looks[row] = look
    return looks


def _best(
    model: FrozenModel, items: Sequence[Measurement], tried: Sequence[Sequence[Indices]], *, second: bool
) -> list[Look]:
    if not items:
        return []
    features = pooled([each.features["views"][views] for each, own in zip(items, tried, strict=True) for views in own])
    fits = closeness(*model.classifier.distances(features), model.tuning.balance)
    rows = zip(features, model.classifier.bearings(features) if second else fits, fits, strict=True)
    looks = ([Look(views, *next(rows), second) for views in own] for own in tried)
    return [max(own, key=lambda look: look.ranking.max()) for own in looks]


def _checks(model: FrozenModel, item: Measurement, look: Look) -> Iterator[Check]:
    band, stated, name = model.band, stated_scale(item), "another magnification"
    if look.second and not model.cameras.is_other(item):
        if look.views[0] < _choices(band, item)[0][0] and model.cameras.difference(item):
            yield Check.declining(name, "It fits best if taken to be magnified more than the references.")
        reason = "It fits no species closely, so the candidates are leads, ranked over a wider range of magnifications."
        yield Check("leads only", reason)
    if band.knows(item):
        scales = f"{stated:g} micrometres a pixel, against the references' {band.um_per_px:g}"
        if not band.choices(item):
            yield Check.declining(name, f"Its magnification is too far off to compare: it has {scales}.")
        elif stated != band.um_per_px:
            reason = f"It has {scales}, and was compared at the magnifications that they share."
            yield Check(name, reason, bars_exclusion=not band.is_covered(item))
    elif stated or band.um_per_px:
        lacking = "the references" if stated else "this image"
        yield Check("scale assumed", f"No scale is stated for {lacking}, so a like magnification was assumed.")
