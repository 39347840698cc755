"""Methods that pool a piece's views, and learn which differences mean another depth and which only another view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solveh_banded
from scipy.special import log_softmax

from exemplar.evidence.rounds import Round, folds
from exemplar.evidence.training import Floats, Indices
from exemplar.kinds.backbones import BackboneMethod
from exemplar.kinds.rock.methods.base import Arranged, DepthMethod
from exemplar.kinds.rock.methods.views import backbone_statistics, cut_views, texture_statistics
from exemplar.kinds.rock.surface import Surface
from exemplar.kinds.rock.well import Well
from exemplar.learning import weights
from exemplar.learning.discriminant import Discriminant, fit_discriminant
from exemplar.options import Settings
from exemplar.records import Progress

FOLDS = 6
MOST_HELD_OUT = 2400
VIEW_WEIGHT = 0.3  # of the variance between views, beside that between references of one depth
SHRINKAGE = 0.2
# Cracks and stains make a piece unusual in ways that say nothing of its depth. They count a little, since a foreign
# object differs in those ways too.
REMAINDER_WEIGHT = 0.1
# A featureless piece is near every depth, so a fit counts for more the farther the piece lies from the well's average
# rock, up to a squared distance for each axis. Both were chosen by cross-validation among a real core's references.
MIDDLE_WEIGHT, DISTINCT = 0.75, 8
PULLS = (0.01, 0.5, 2.0, 8.0)  # how many references' worth a neighbouring depth counts; the best is chosen by fitting
TEMPERATURES = np.geomspace(0.003, 1, 24)  # at which the pulls are compared
ALL_VIEWS_UP_TO = 1000  # references; more show the effect of a view well enough with one view each


@dataclass(frozen=True)
class Pooled:
    scale: Floats  # of each feature
    discriminant: Discriminant
    pull: float


class _Pooled(DepthMethod[Pooled]):
    feature = "views"

    def tune(self, data: Arranged, settings: Settings, progress: Progress) -> tuple[Pooled, Floats, Indices]:
        views, y, well = np.array(data.x), data.y, data.well
        rounds = folds(y, data.groups, FOLDS)
        # With one specimen a depth, the test is whether its neighbours alone can place it.
        if sparse := 2 * sum(len(test) for _, test in rounds) < len(y):
            tests = (y % FOLDS == fold for fold in range(FOLDS))
            rounds = [Round(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests if 0 < test.mean() < 1]
        held_out, truth = [np.empty((len(PULLS), 0, len(well.labels)))], y[:0]
        for number, (train, test) in enumerate(rounds):
            progress(number / (len(rounds) + 1), "Choosing how far neighbouring depths support each other")
            tested, (scale, fitted) = test[: MOST_HELD_OUT // FOLDS], _fit(views[train], y[train], well)
            held = views[tested].mean(axis=1) / scale
            held_out.append(np.array([_scores(_pulled(fitted, y[train], well, pull), held) for pull in PULLS]))
            truth = np.append(truth, y[tested])
        by_pull = np.concatenate(held_out, axis=1)
        best = int(np.argmin([_log_loss(each, truth) for each in by_pull]))
        kept = slice(0 if sparse else None)
        return _learn(data, PULLS[best]), by_pull[best, kept], truth[kept]

    def relearn(self, tuned: Pooled, data: Arranged, settings: Settings) -> Pooled:
        return _learn(data, tuned.pull)

    def likeness(self, learned: Pooled, x: Sequence[Floats]) -> Floats:
        return _scores(learned.discriminant, np.array(x).mean(axis=1) / learned.scale)


class Frozen(BackboneMethod, _Pooled):
    summary = (
        "Describes the rock by the early layers of a pretrained vision network, in tiles at eight turns and under "
        "changed light. It compares that with each depth by discriminant analysis, in which neighbouring depths "
        "support each other."
    )
    citation = "Oquab et al. 2023, arXiv:2304.07193 (the network)"

    def key(self, settings: Settings) -> str:
        return f"rock-frozen-1-{weights.digest(settings['backbone'])}"

    def measure(self, surface: Surface, settings: Settings) -> Floats:
        return backbone_statistics(cut_views(surface), backbone=settings["backbone"])


class Texture(_Pooled):
    summary = (
        "Like the default, but describes the rock by its contrast at eight scales. It needs no pretrained network, "
        "and is less accurate."
    )

    def key(self, settings: Settings) -> str:
        return "rock-texture-1"

    def measure(self, surface: Surface, settings: Settings) -> Floats:
        return texture_statistics(cut_views(surface))


def smooth_along(means: Floats, counts: Indices, depths: Floats, *, spacing: float, pull: float) -> Floats:
    """Each depth's mean drawn towards its neighbours', as if the rock changed by a random walk down the hole.

    `depths` ascend. A depth with no references is interpolated, and a wide gap passes on little.
    """
    if len(means) == 1:
        return means
    links = pull * spacing / np.maximum(np.diff(depths), spacing / 4)
    diagonal = counts + np.append(links, 0) + np.append(0, links)
    return solveh_banded(np.array([np.append(0, -links), diagonal]), counts[:, None] * np.nan_to_num(means))


def _learn(data: Arranged, pull: float) -> Pooled:
    scale, fitted = _fit(np.array(data.x), data.y, data.well)
    return Pooled(scale, _pulled(fitted, data.y, data.well, pull), pull)


def _scores(fitted: Discriminant, x: Floats) -> Floats:
    remainder = REMAINDER_WEIGHT * fitted.remainder(x)[:, None]
    from_middle = (fitted.project(x) ** 2).sum(axis=1, keepdims=True).clip(max=DISTINCT * fitted.axes.shape[1])
    return MIDDLE_WEIGHT * np.log1p(from_middle + remainder) - np.log1p(fitted.distances(x) + remainder)


def _fit(views: Floats, y: Indices, well: Well) -> tuple[Floats, Discriminant]:
    """Each feature's scale, and the discriminant of the scaled features."""
    means = views.mean(axis=1, keepdims=True, dtype=np.float64)
    if len(views) > ALL_VIEWS_UP_TO:
        one = np.take_along_axis(views, (np.arange(len(views)) % views.shape[1])[:, None, None], axis=1) - means
        changes = np.concatenate([one, -one], axis=1)
    else:
        changes = views - means
    scale = np.sqrt(means.var(axis=(0, 1)) + changes.var(axis=(0, 1))) + 1e-6
    rows = ((means + np.sqrt(VIEW_WEIGHT) * changes) / scale).reshape(-1, len(scale))
    return scale, fit_discriminant(rows, y.repeat(changes.shape[1]), count=len(well.labels), shrinkage=SHRINKAGE)


def _pulled(fitted: Discriminant, y: Indices, well: Well, pull: float) -> Discriminant:
    counts = np.bincount(y, minlength=len(well.labels))
    return replace(fitted, means=smooth_along(fitted.means, counts, well.middles, spacing=well.spacing, pull=pull))


def _log_loss(scores: Floats, truth: Indices) -> float:
    """At the temperature that suits these scores."""
    return min(-float(log_softmax(scores / each, axis=1)[np.arange(len(truth)), truth].sum()) for each in TEMPERATURES)
