"""What every rock method shares: references in order of depth, the open hole, and the checks of a photograph."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import ClassVar, Generic, TypeVar

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.checks import Check
from exemplar.evidence.shortlists.limits import FEWEST_SPECIMENS, upper_limit
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Floats, Indices, Training
from exemplar.kinds.cameras import Cameras
from exemplar.kinds.rock.surface import Surface, load_surface
from exemplar.kinds.rock.well import Well, open_hole
from exemplar.options import Settings
from exemplar.records import Extractor, Features, Measurement, Progress

Form = tuple[int, int]
Learned = TypeVar("Learned")

MAGNIFICATION = "another magnification"
SPLIT_RATE = 0.05  # how often pieces of one depth may be said to come from several


@dataclass(frozen=True)
class Arranged:
    """References as a method takes them. Sources are numbered from the top of the well."""

    well: Well
    form: Form  # in which the photographs are compared
    cameras: Cameras
    x: list[Floats]
    y: Indices
    groups: Indices


@dataclass(frozen=True)
class DepthModel(Generic[Learned]):
    well: Well
    form: Form
    cameras: Cameras
    levels: Indices  # each of the training's labels as its number in the well
    learned: Learned
    trails: Floats  # how far the true depth of each held-out reference trailed the best


@dataclass(frozen=True, kw_only=True)
class DepthScores(Scores):
    well: Well
    pieces: Floats  # (1, sources) from the top down; or a row for each piece, where they fell from several depths


class DepthMethod(Identifier[DepthModel[Learned]]):
    version = 2
    feature: ClassVar[str]  # the name of the array that `measure` gives

    @abstractmethod
    def key(self, settings: Settings) -> str:
        """Names the features, with each setting that changes them."""

    @abstractmethod
    def measure(self, surface: Surface, settings: Settings) -> Floats: ...

    @abstractmethod
    def tune(self, data: Arranged, settings: Settings, progress: Progress) -> tuple[Learned, Floats, Indices]:
        """What is learned, with the scores and the true sources of the references that were held out to tune it."""

    @abstractmethod
    def relearn(self, tuned: Learned, data: Arranged, settings: Settings) -> Learned: ...

    @abstractmethod
    def likeness(self, learned: Learned, x: Sequence[Floats]) -> Floats:
        """(items, sources): higher is more alike, and comparable between items."""

    def extractor(self, settings: Settings) -> Extractor:
        return Extractor(self.key(settings), partial(self._extract, settings=settings))

    def fit(self, training: Training, settings: Settings, progress: Progress) -> DepthModel[Learned]:
        data = self.arrange(training, settings)
        learned, scores, truth = self.tune(data, settings, progress)
        own = scores[np.arange(len(truth)), truth]
        return _model(training, data, learned, scores[own > -np.inf].max(axis=1) - own[own > -np.inf])

    def refit(self, model: DepthModel[Learned], training: Training, settings: Settings) -> DepthModel[Learned]:
        data = self.arrange(training, settings, model.form)
        return _model(training, data, self.relearn(model.learned, data, settings), model.trails)

    def arrange(self, training: Training, settings: Settings, form: Form | None = None) -> Arranged:
        references = training.measurements
        well, (reductions, channels) = Well.of(references), zip(*map(_form, references), strict=True)
        # One grey photograph among coloured ones would be known by its lack of colour.
        form = form or (Counter(reductions).most_common(1)[0][0], min(channels))
        formed = [self._in_form(each, form, settings) for each in references]
        x, y = [each.features[self.feature] for each in formed], np.array([well.index[each.label] for each in formed])
        return Arranged(well, form, Cameras.of(replace(training, measurements=formed)), x, y, training.groups)

    def adapt(self, model: DepthModel[Learned], item: Measurement) -> Settings:
        if _form(item)[1] < model.form[1]:
            raise InputError("the photograph is grey and the references are in colour; take it in colour")
        if _form(item)[0] < model.form[0]:
            load_surface(item, model.form)  # it may be too small once reduced
        return {}

    def score(self, model: DepthModel[Learned], questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        well = model.well
        if not (allowed := well.within(open_hole(settings))).any():
            held = well.name(well.spans.min(), well.spans.max())
            raise InputError(f"no reference lies between the casing shoe and the bit; the references run from {held}")
        formed, found = [self._in_form(each, model.form, settings) for each in questioned], list[Scores]()
        likeness = self.likeness(model.learned, [each.features[self.feature] for each in formed])
        for item, scores in zip(formed, likeness, strict=True):
            limited = np.where(allowed, scores, -np.inf)
            checks = tuple(_checks(model, item, int(scores.argmax()), int(limited.argmax())))
            found.append(DepthScores(limited[model.levels], checks=checks, well=well, pieces=limited[None]))
        return found

    def pool(self, model: DepthModel[Learned], readings: Sequence[Measurement], scores: Sequence[Scores]) -> Scores:
        """A tray of cavings may hold pieces from several depths, and their mean would lie where none came from."""
        mean = super().pool(model, readings, scores)
        pieces = np.concatenate([each.pieces for each in scores if isinstance(each, DepthScores)])
        # One odd-looking piece among several is no sign of another magnification.
        odd = sum(check.name == MAGNIFICATION for each in scores for check in each.checks)
        checks = tuple(check for check in mean.checks if check.name != MAGNIFICATION or 2 * odd >= len(scores))
        whole = DepthScores(mean.ranking, checks=checks, well=model.well, pieces=pieces.mean(axis=0)[None])
        if len(model.trails) < FEWEST_SPECIMENS:
            return whole
        limit = upper_limit(model.trails, np.arange(len(model.trails)), SPLIT_RATE / len(scores))
        possible = pieces >= pieces.max(axis=1, keepdims=True) - limit
        if possible.all(axis=0).any():
            return whole
        labels = tuple(model.well.labels[level] for level in np.flatnonzero(possible.any(axis=0)).tolist())
        reason = "No one depth fits all of its pieces, so they fell from several. Read each piece's own finding."
        split = Check("several depths", reason, bars_match=True, bars_exclusion=True, sources=labels)
        return replace(whole, ranking=pieces.max(axis=0)[model.levels], checks=(*checks, split), pieces=pieces)

    def _extract(self, measurement: Measurement, settings: Settings) -> Features:
        return {self.feature: self.measure(load_surface(measurement), settings)}

    def _in_form(self, measurement: Measurement, form: Form, settings: Settings) -> Measurement:
        if _form(measurement) == form:
            return measurement
        file = measurement.file
        kept = _remeasured(self.key(settings), file.sha256, measurement.part, measurement.columns.get("region"), form)
        if not kept:
            surface = load_surface(measurement, form)
            kept.update({self.feature: self.measure(surface, settings), "camera": surface.traits})
        return measurement.measured(kept)


def pairs_won(scores: Floats, truth: Indices) -> Floats:
    """For each item, the share of other depths that its own outscores; a tie is half. NaN where there is no choice."""
    own = scores[np.arange(len(truth)), truth][:, None]
    rivals = np.isfinite(scores).sum(axis=1) - 1
    won = (np.isfinite(scores) & (scores < own)).sum(axis=1) + ((scores == own).sum(axis=1) - 1) / 2
    return np.where(np.isfinite(own[:, 0]) & (rivals > 0), won / np.maximum(rivals, 1), np.nan)


@lru_cache(maxsize=2048)
def _remeasured(*key: object) -> dict[str, Floats]:
    """A place to keep features that were measured again in another form, so that folds do not repeat the work."""
    return {}


def _form(measurement: Measurement) -> Form:
    reduction, channels = measurement.features["form"].tolist()
    return reduction, channels


def _model(training: Training, data: Arranged, learned: Learned, trails: Floats) -> DepthModel[Learned]:
    levels = np.array([data.well.index[label] for label in training.labels])
    return DepthModel(data.well, data.form, data.cameras, levels, learned, trails)


def _checks(model: DepthModel[Learned], item: Measurement, best: int, best_inside: int) -> Iterator[Check]:
    if best != best_inside:
        reason = (
            f"It is more like {model.well.name(*model.well.spans[best])}, outside the open hole, than like any depth "
            "within it. Check the casing shoe and the bit, and whether this is an old piece that was circulated again."
        )
        spared = (model.well.labels[best_inside],)
        yield Check("outside the open hole", reason, bars_match=True, bars_exclusion=True, sources=spared)
    if difference := model.cameras.difference(item):
        reason = (
            f"It differs from every reference in {difference}. Another magnification or focus does that, as can a "
            "very different rock or something that is not rock, so a poor fit excludes no depth. Photograph it as the "
            "references were."
        )
        yield Check(MAGNIFICATION, reason, bars_exclusion=True)
